package posix

import (
	"testing"
	"testing/fstest"
)

func TestProcessorQuota(t *testing.T) {
	const groups, top = "proc/self/cgroup", "sys/fs/cgroup/"
	for _, test := range []struct {
		files map[string]string
		want  int
	}{
		{nil, 0},
		{map[string]string{groups: "0::/\n", top + "cpu.max": "max 100000\n"}, 0},
		{map[string]string{groups: "0::/\n", top + "cpu.max": "50000 100000\n"}, 1},
		{map[string]string{groups: "0::/a.slice/b\n", top + "a.slice/b/cpu.max": "150000 100000\n"}, 2},
		{map[string]string{groups: "1:cpu:/\n0::/\n", top + "cpu/cpu.cfs_quota_us": "-1\n", top + "cpu/cpu.cfs_period_us": "100000\n"}, 0},
		{map[string]string{
			groups: "4:cpuset:/docker/1\n3:cpu,cpuacct:/docker/1\n", top + "cpu,cpuacct/cpu.cfs_quota_us": "100000\n", top + "cpu,cpuacct/cpu.cfs_period_us": "100000\n",
		}, 1},
	} {
		root := fstest.MapFS{}
		for name, text := range test.files {
			root[name] = &fstest.MapFile{Data: []byte(text)}
		}
		if got := ProcessorQuota(root); got != test.want {
			t.Errorf("%q: got %d, want %d", test.files, got, test.want)
		}
	}
}
