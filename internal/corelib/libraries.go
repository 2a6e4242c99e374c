package corelib

import (
	"github.com/ilk/ilk/internal/corelib/posix"
	"github.com/ilk/ilk/internal/native"
	"github.com/ilk/ilk/internal/vm"
)

// GrantLibraries lets rt load native libraries, unless linker is nil. It must come before any guest code runs.
func GrantLibraries(rt *vm.Runtime, linker native.Linker) {
	if linker != nil {
		rt.SetLinker(linker)
		posix.UseCMalloc(rt.Guest)
	}
}
