//go:build !static

package main

import "github.com/ilk/ilk/internal/dynlink"

var linker, finishLibraries = dynlink.Linker(), dynlink.Finish

func init() { dynlink.FitThreads() }
