//go:build !linux

package codecache

import (
	"errors"
	"time"
)

// No code runs here, so there is none to keep.

func mapPrivate(string) ([]byte, time.Time, func()) { return nil, time.Time{}, func() {} }

func appendPrivate(string, []byte) error { return errors.ErrUnsupported }
