//go:build !(linux && amd64)

package confine

import "errors"

// A Process is a confined child. There are none on this platform.
type Process struct{}

func Start(Config) (*Process, error) { return nil, errors.ErrUnsupported }
func (*Process) Kill(error)          {}
func (*Process) Wait() error         { return errors.ErrUnsupported }
func Seal(Grants) error              { return errors.ErrUnsupported }
