//go:build !(linux && amd64)

package dynlink

import "github.com/ilk/ilk/internal/native"

// Linker returns nil here, where no guest runs.
func Linker() native.Linker { return nil }

// Finish has nothing to do here.
func Finish() {}

// FitThreads has nothing to do here.
func FitThreads() {}
