//go:build !linux

package channel

import (
	"errors"
	"os"
)

// Pair needs Linux.
func Pair(Limits) (c *Conn, inherited [sockets]*os.File, err error) {
	return nil, inherited, errors.ErrUnsupported
}

// Inherit needs Linux.
func Inherit(int) *Conn { return nil }
