// Package nativelib lets a guest load native libraries:
//
//	rt, err := ilk.New(ilk.Config{NativeLibraries: nativelib.Grant()})
//
// A program that imports it is linked dynamically with the system's C library,
// with or without cgo. Native code is bound by none of a guest's other grants
// and limits: it can do whatever the process can.
package nativelib

import (
	"github.com/ilk/ilk"
	"github.com/ilk/ilk/internal/dynlink"
)

// Grant returns the value for [ilk.Config.NativeLibraries].
func Grant() ilk.NativeLibraries { return dynlink.Linker() }
