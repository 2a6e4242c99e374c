// Package capacity finds how much of the machine a process may use, and deals the memory out to runtimes.
package capacity

import (
	"io/fs"
	"os"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/ilk/ilk/internal/native"
)

// A Machine is the processors and memory that a process has, within its control groups.
type Machine struct {
	root        fs.FS
	physical    int
	cpu, memory hierarchy
	container   atomic.Pointer[container]
	shared      atomic.Int64 // the bytes that embedded guests hold together
}

// A container is the group with the tightest limit on memory. Its folder is empty if there is none.
type container struct {
	folder string
	bytes  int
}

// This returns the machine on which the process runs.
var This = sync.OnceValue(func() *Machine { return NewMachine(os.DirFS("/"), native.PhysicalMemory()) })

// NewMachine reads the files of a machine that has so many bytes of memory.
func NewMachine(root fs.FS, physical int) *Machine {
	memberships, mounts := read(root, "proc/self", "cgroup"), read(root, "proc/self", "mountinfo")
	m := &Machine{root: root, physical: physical, cpu: findHierarchy("cpu", memberships, mounts), memory: findHierarchy("memory", memberships, mounts)}
	m.findContainer()
	return m
}

func (m *Machine) findContainer() {
	tightest := container{bytes: m.physical}
	consider := func(folder string, bytes int) {
		if bytes > 0 && bytes < tightest.bytes {
			tightest = container{folder, bytes}
		}
	}
	for _, group := range m.memory.groups {
		consider(group, number(read(m.root, group, m.byVersion("memory.limit_in_bytes", "memory.max"))))
	}
	if groups := m.memory.groups; len(groups) > 0 && !m.memory.unified { // this covers the groups that are not shown
		consider(groups[0], figure(read(m.root, groups[0], "memory.stat"), "hierarchical_memory_limit"))
	}
	m.container.Store(&tightest)
}

func (m *Machine) byVersion(first, second string) string {
	if m.memory.unified {
		return second
	}
	return first
}

// ProcessorQuota returns how many processors' time the process may use, rounded up, or 0 if there is no limit.
func (m *Machine) ProcessorQuota() (least int) {
	for _, group := range m.cpu.groups {
		var quota, period string
		if m.cpu.unified {
			quota, period, _ = strings.Cut(read(m.root, group, "cpu.max"), " ")
		} else {
			quota, period = read(m.root, group, "cpu.cfs_quota_us"), read(m.root, group, "cpu.cfs_period_us")
		}
		if q, p := number(quota), number(period); q > 0 && p > 0 && (least == 0 || q < least*p) {
			least = (q + p - 1) / p
		}
	}
	return least
}

// load returns the bytes in use, without the cached files that the system would drop first.
func (m *Machine) load() int {
	if group := m.container.Load().folder; group != "" {
		used := number(read(m.root, group, m.byVersion("memory.usage_in_bytes", "memory.current")))
		return max(used-figure(read(m.root, group, "memory.stat"), m.byVersion("total_inactive_file", "inactive_file")), 0)
	}
	info := read(m.root, "proc", "meminfo")
	return (figure(info, "MemTotal:") - figure(info, "MemAvailable:")) << 10
}

// unreclaimable returns the bytes of a container that no file backs. The kernel kills to keep them under the limit.
func (m *Machine) unreclaimable(c *container) int {
	stat := read(m.root, c.folder, "memory.stat")
	return figure(stat, m.byVersion("total_rss", "anon")) + figure(stat, m.byVersion("total_shmem", "shmem"))
}
