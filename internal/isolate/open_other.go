//go:build !linux

package isolate

import (
	"errors"
	"os"

	"github.com/ilk/ilk/internal/corelib/posix"
	"github.com/ilk/ilk/internal/isolate/protocol"
)

const openPath = 0

func openGranted(posix.FileSystem, protocol.FileCall) (*os.File, error) {
	return nil, errors.ErrUnsupported
}
