package dynlink

import (
	"sync"

	"github.com/ebitengine/purego"

	"github.com/ilk/ilk/internal/native"
)

// Linker returns the process's linker.
func Linker() native.Linker { return linker{} }

type linker struct{}

var functions sync.Map // name to address

func (linker) Function(name string) native.Addr {
	address, ok := functions.Load(name)
	if !ok {
		found, err := purego.Dlsym(purego.RTLD_DEFAULT, name)
		if err != nil {
			panic(err) // only standard functions are asked for
		}
		address, _ = functions.LoadOrStore(name, native.Addr(found))
	}
	return address.(native.Addr)
}

func (linker) Call(function native.Addr, args ...native.Addr) native.Addr {
	var words [native.CIntArgs]uintptr
	for i, arg := range args {
		words[i] = uintptr(arg)
	}
	result, _, _ := purego.SyscallN(uintptr(function), words[:len(args)]...)
	return native.Addr(result)
}

func (linker) Export(f func(native.Addr)) native.Addr { return native.Addr(purego.NewCallback(f)) }

// Finish does what C's exit would before the process ends: it runs the
// functions that libraries gave to atexit, then their destructors, and flushes their streams.
func Finish() {
	var l linker
	l.Call(l.Function("__cxa_finalize"), 0)
	l.runDestructors()
	l.Call(l.Function("fflush"), 0)
}

// FitThreads makes the system's threads small if ulimit leaves little room. With the C library loaded,
// each that Go starts would reserve 8 MiB of stack, which guests do not run on, and 64 MiB for malloc.
func FitThreads() {
	const plenty, stackBytes, arenaMax = 64 << 30, 1 << 20, -8
	if _, room := native.Room(); room > plenty {
		return
	}
	var l linker
	attributes := l.Call(l.Function("calloc"), 1, native.PageBytes)
	defer l.Call(l.Function("free"), attributes)
	l.Call(l.Function("pthread_attr_init"), attributes)
	l.Call(l.Function("pthread_attr_setstacksize"), attributes, stackBytes)
	l.Call(l.Function("pthread_setattr_default_np"), attributes)
	if mallopt, err := purego.Dlsym(purego.RTLD_DEFAULT, "mallopt"); err == nil { // musl has no arenas
		l.Call(native.Addr(mallopt), native.Addr(0).Add(arenaMax), 1)
	}
}
