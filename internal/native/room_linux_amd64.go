package native

import (
	"fmt"
	"math"
	"os"

	"golang.org/x/sys/unix"
)

// limitOf returns the bytes of a resource that ulimit allows, or math.MaxInt for any number.
func limitOf(resource int) int {
	var limit unix.Rlimit
	_ = unix.Getrlimit(resource, &limit) // fails only for a bad address
	return int(min(limit.Cur, math.MaxInt))
}

// StackLimit returns the bytes that ulimit -s allows, or math.MaxInt for any number.
func StackLimit() int { return limitOf(unix.RLIMIT_STACK) }

// Room returns how many more bytes the process may map: of any kind, by ulimit -v, and with Map,
// by ulimit -d too. Without such limits both are far more than there are addresses.
func Room() (addresses, data int) {
	addresses, data = limitOf(unix.RLIMIT_AS), limitOf(unix.RLIMIT_DATA)
	if min(addresses, data) == math.MaxInt {
		return addresses, data
	}
	var allPages, dataPages, other int
	sizes, _ := os.ReadFile("/proc/self/statm") // without it, nothing counts as taken
	_, _ = fmt.Sscan(string(sizes), &allPages, &other, &other, &other, &other, &dataPages)
	addresses = max(addresses-allPages*PageBytes, 0)
	return addresses, min(max(data-dataPages*PageBytes, 0), addresses)
}

// PhysicalMemory returns the machine's bytes of memory.
func PhysicalMemory() int {
	var info unix.Sysinfo_t
	_ = unix.Sysinfo(&info) // fails only for a bad address
	return int(info.Totalram) * int(info.Unit)
}
