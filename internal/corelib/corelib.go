// Package corelib supplies what the .NET class library asks of a runtime: its
// internal calls, the imports of its native library, and a program's start and end.
package corelib

import (
	"sync"

	"github.com/ilk/ilk/internal/corelib/compress"
	"github.com/ilk/ilk/internal/corelib/crypto"
	"github.com/ilk/ilk/internal/corelib/crypto/certs"
	"github.com/ilk/ilk/internal/corelib/crypto/keys"
	"github.com/ilk/ilk/internal/corelib/crypto/shim"
	"github.com/ilk/ilk/internal/corelib/crypto/ssl"
	"github.com/ilk/ilk/internal/corelib/emit"
	"github.com/ilk/ilk/internal/corelib/floats"
	"github.com/ilk/ilk/internal/corelib/globalization"
	"github.com/ilk/ilk/internal/corelib/interop"
	"github.com/ilk/ilk/internal/corelib/posix"
	"github.com/ilk/ilk/internal/corelib/reflection"
	"github.com/ilk/ilk/internal/corelib/text"
	"github.com/ilk/ilk/internal/corelib/threading"
	"github.com/ilk/ilk/internal/vm"
)

// System is all that a guest can reach outside its runtime.
type System = posix.System

// Attach gives g its outside world. It must come before any guest code runs.
func Attach(g *vm.Guest, system System) {
	posix.Attach(g, system)
	globalization.Attach(g, system.Environ)
}

// Bindings returns the bindings for Microsoft.NETCore.App 10.
func Bindings() *vm.Bindings { return bindings() }

var bindings = sync.OnceValue(func() *vm.Bindings {
	b := new(vm.Bindings)
	for _, bind := range [...]func(*vm.Bindings){
		bindObjects, bindArrays, bindGC, bindHandles, bindExceptions, bindProgram, bindDiagnostics,
		bindSignals, globalization.Bind, text.Bind,
		floats.Bind, threading.Bind, posix.Bind, reflection.Bind, interop.Bind, emit.Bind, compress.Bind,
		shim.Bind, crypto.Bind, keys.Bind, certs.Bind, ssl.Bind,
	} {
		bind(b)
	}
	return b
})
