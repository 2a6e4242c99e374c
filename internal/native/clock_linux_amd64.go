package native

import (
	"bytes"
	"debug/elf"
	"slices"
	"sync"

	"golang.org/x/sys/unix"
)

// ClockFunction returns the address of the clock_gettime that the kernel maps
// into every process, or 0 if there is none.
func ClockFunction() Addr { return clockFunction() }

var clockFunction = sync.OnceValue(func() Addr {
	// The image does not give its size, but the reader touches only what the headers name.
	const imageKey, maxImageBytes = 33, 1 << 20
	vector, _ := unix.Auxv()
	i := slices.IndexFunc(vector, func(entry [2]uintptr) bool { return entry[0] == imageKey })
	if i < 0 {
		return 0
	}
	base := Addr(vector[i][1])
	image, err := elf.NewFile(bytes.NewReader(base.Bytes(maxImageBytes)))
	if err != nil {
		return 0
	}
	symbols, _ := image.DynamicSymbols()
	for _, s := range symbols {
		if s.Name == "__vdso_clock_gettime" {
			return base + Addr(s.Value-image.Progs[0].Vaddr)
		}
	}
	return 0
})
