//go:build static

package main

import "github.com/ilk/ilk/internal/native"

// With the tag static the command needs no C library, and its programs load no native one.
var linker native.Linker

func finishLibraries() {}
