package main

import (
	"os"
	"syscall"
)

// peakMegabytes returns the largest resident set that a finished process had.
func peakMegabytes(state *os.ProcessState) float64 {
	return float64(state.SysUsage().(*syscall.Rusage).Maxrss) / 1024
}
