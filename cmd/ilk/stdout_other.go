//go:build !linux

package main

import (
	"errors"
	"os"
)

// keepStdout is not reached where no program can run.
func keepStdout(bool) (*os.File, error) { return nil, errors.ErrUnsupported }
