//go:build !(linux && amd64)

package native

import (
	"fmt"
	"io"
	"math"
	"os"
	"runtime"
	"sync"
	"time"
)

// Elsewhere than on linux/amd64 no code runs, but the tools that only load and
// compile still need memory that stays put. They get it from Go's heap.

var mappings sync.Map // Addr to []byte

// Map returns zeroed, writable memory.
func Map(size int) (Addr, error) {
	b := make([]byte, size)
	mappings.Store(AddrOfBytes(b), b)
	return AddrOfBytes(b), nil
}

func mapAt(_ Addr, size int) (Addr, error) { return Map(size) }

// MapStack is Map here.
func MapStack(size int) (Addr, error) { return Map(size) }

// MapTable is Map here.
func MapTable(size int) (Addr, error) { return Map(size) }

// Commit has no effect here.
func Commit(Addr, int) error { return nil }

// Room has no limit here.
func Room() (addresses, data int) { return math.MaxInt, math.MaxInt }

// StackLimit is unknown here.
func StackLimit() int { return 0 }

// PhysicalMemory is unknown here.
func PhysicalMemory() int { return 0 }

// Unmap releases a mapping.
func Unmap(a Addr, _ int) { mappings.Delete(a) }

// Discard zeroes the range.
func Discard(a Addr, size int) { clear(a.Bytes(size)) }

// YieldProcessor has no effect here.
func YieldProcessor() {}

// PreferHugePages has no effect here.
func PreferHugePages(Addr, int) {}

// Guard is unsupported here.
func Guard(Addr, int) error { return Supported() }

// MapFile reads a file.
func MapFile(path string) ([]byte, error) { return os.ReadFile(path) }

// MapOpenFile reads a file.
func MapOpenFile(f *os.File) ([]byte, error) { return io.ReadAll(f) }

// KeepCodeIn has no effect here.
func KeepCodeIn(int) {}

// UnmapFile has no effect here.
func UnmapFile([]byte) {}

func mapCode(_ Addr, size int) (executable, writable Addr, err error) {
	executable, err = Map(size)
	return executable, executable, err
}

func (*space) leaveParent() {}

// Supported says why guest code cannot run on this machine.
func Supported() error {
	return fmt.Errorf("running programs is unsupported on %s/%s: it needs linux/amd64", runtime.GOOS, runtime.GOARCH)
}

// Prepare is unsupported here.
func Prepare() (*Stubs, error) { return nil, Supported() }

// SampleCount is always 0 here.
func SampleCount() int { return 0 }

// ClaimSamples has none to claim here.
func ClaimSamples(int, []Addr) {}

// StartSampling is unsupported here.
func StartSampling() (stop func() ([]Sample, time.Duration), err error) { return nil, Supported() }

// Goroutine is unreachable here, since Prepare fails.
func Goroutine() uintptr { panic(Supported()) }

// CoroutineRoutines is unreachable here, since Prepare fails.
func CoroutineRoutines() (enter, suspend Addr) { panic(Supported()) }

// Resume is unreachable here, since Prepare fails.
func Resume(*Thread) { panic(Supported()) }

// ClockFunction finds none here.
func ClockFunction() Addr { return 0 }

// CallbackRoutine has no address here.
func CallbackRoutine() Addr { return 0 }

// AddStack is unreachable here, since Prepare fails.
func AddStack(*Thread, int) { panic(Supported()) }

// RemoveStack is unreachable here, since Prepare fails.
func RemoveStack(*Thread, int) { panic(Supported()) }

// AdmitC is unsupported here.
func AdmitC(Linker, func(*CallbackFrame)) error { return Supported() }

// IsGuestCode is unreachable here, since Prepare fails.
func IsGuestCode(Addr) bool { panic(Supported()) }

// FenceAllThreads is unreachable here, since Prepare fails.
func FenceAllThreads() { panic(Supported()) }
