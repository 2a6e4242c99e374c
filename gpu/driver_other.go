//go:build !linux

package gpu

import (
	"fmt"
	"runtime"
)

func loadDriver() (*driver, error) {
	return nil, fmt.Errorf("NVIDIA's driver is unsupported on %s: it needs linux", runtime.GOOS)
}
