//go:build !linux

package main

import (
	"math"
	"os"
)

// peakMegabytes is not measured where ilk runs no code.
func peakMegabytes(*os.ProcessState) float64 { return math.NaN() }
