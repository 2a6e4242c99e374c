package capacity

import (
	"fmt"
	"maps"
	"testing"
	"testing/fstest"
)

const (
	mib      = 1 << 20
	physical = 16 << 30
	top      = "sys/fs/cgroup/"

	unifiedMount = "30 24 0:26 / /sys/fs/cgroup rw,nosuid shared:4 - cgroup2 cgroup2 rw,nsdelegate\n"
	// A container of version 1 is shown only its own group.
	containerMounts = `41 36 0:33 /docker/1 /sys/fs/cgroup/cpu,cpuacct ro - cgroup cgroup rw,cpu,cpuacct
42 36 0:34 /docker/1 /sys/fs/cgroup/cpuset ro - cgroup cgroup rw,cpuset
43 36 0:35 /docker/1 /sys/fs/cgroup/memory ro - cgroup cgroup rw,memory
44 36 0:36 / /sys/fs/cgroup/unified ro - cgroup2 cgroup2 rw
`
	noLimit = "9223372036854771712\n"
)

type files map[string]string

func (f files) root(memberships, mounts string) fstest.MapFS {
	all := files{"proc/self/cgroup": memberships, "proc/self/mountinfo": mounts, "proc/meminfo": "MemTotal:    16777216 kB\nMemFree:   100 kB\nMemAvailable:    16776192 kB\n"}
	maps.Copy(all, f)
	root := fstest.MapFS{}
	for name, text := range all {
		root[name] = &fstest.MapFile{Data: []byte(text)}
	}
	return root
}

func mebibytes(n int) string { return fmt.Sprintln(n * mib) }

func TestMachine(t *testing.T) {
	const inDocker = "4:cpuset:/docker/1\n3:cpu,cpuacct:/docker/1\n2:memory:/docker/1/job\n0::/\n"
	for name, test := range map[string]struct {
		memberships, mounts     string
		files                   files
		processors, total, load int
	}{
		"no groups":                 {total: physical, load: mib},
		"no limits":                 {"0::/\n", unifiedMount, files{top + "cpu.max": "max 100000\n", top + "memory.max": "max\n"}, 0, physical, mib},
		"more than the machine has": {"0::/\n", unifiedMount, files{top + "memory.max": mebibytes(1 << 20)}, 0, physical, mib},
		"version 2": {"0::/\n", unifiedMount, files{
			top + "cpu.max": "50000 100000\n", top + "memory.max": mebibytes(512),
			top + "memory.current": mebibytes(100), top + "memory.stat": "active_file 1\ninactive_file " + mebibytes(30),
		}, 1, 512 * mib, 70 * mib},
		"an outer group is tighter": {"0::/a.slice/b:c\n", unifiedMount, files{
			top + "a.slice/b:c/cpu.max": "800000 100000\n", top + "a.slice/cpu.max": "150000 100000\n",
			top + "a.slice/b:c/memory.max": mebibytes(900), top + "a.slice/memory.max": mebibytes(300), top + "a.slice/memory.current": mebibytes(9),
		}, 2, 300 * mib, 9 * mib},
		"a folder with a space": {"0::/a\n", `30 24 0:26 / /my\040groups rw - cgroup2 none rw`, files{"my groups/a/memory.max": mebibytes(64)}, 0, 64 * mib, 0},
		"version 1, with no limits": {inDocker, containerMounts, files{
			top + "cpu,cpuacct/cpu.cfs_quota_us": "-1\n", top + "cpu,cpuacct/cpu.cfs_period_us": "100000\n", top + "memory/memory.limit_in_bytes": noLimit,
		}, 0, physical, mib},
		"version 1, nested": {inDocker, containerMounts, files{
			top + "cpu,cpuacct/cpu.cfs_quota_us": "100000\n", top + "cpu,cpuacct/cpu.cfs_period_us": "100000\n",
			top + "memory/memory.limit_in_bytes": mebibytes(800), top + "memory/job/memory.limit_in_bytes": mebibytes(200),
			top + "memory/job/memory.usage_in_bytes": mebibytes(50), top + "memory/job/memory.stat": "inactive_file 1\ntotal_inactive_file " + mebibytes(20),
		}, 1, 200 * mib, 30 * mib},
		"version 1, limited from out of sight": {inDocker, containerMounts, files{
			top + "memory/job/memory.limit_in_bytes": noLimit, top + "memory/job/memory.stat": "hierarchical_memory_limit " + mebibytes(400),
		}, 0, 400 * mib, 0},
	} {
		m := NewMachine(test.files.root(test.memberships, test.mounts), physical)
		b := m.ForProgram(Settings{})
		if got, want := [...]int{m.ProcessorQuota(), b.Terms().Total, b.Load()}, [...]int{test.processors, test.total, test.load}; got != want {
			t.Errorf("%s: processors, memory and load are %d, want %d", name, got, want)
		}
	}
}
