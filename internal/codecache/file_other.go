//go:build !linux

package codecache

import (
	"errors"
	"time"
)

// No code runs here, so there is none to keep.

func mapPrivate(string) (File, time.Time) { return File{}, time.Time{} }

// Close has nothing to unmap.
func (File) Close() {}

func (File) shed() {}

func appendPrivate(string, []byte) error { return errors.ErrUnsupported }
