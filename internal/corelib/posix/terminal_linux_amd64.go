package posix

import (
	"os"

	"golang.org/x/sys/unix"

	"github.com/ilk/ilk/internal/native"
	"github.com/ilk/ilk/internal/vm"
)

// A nil file's descriptor is invalid, so these need no case for one.

func termios(f *os.File) (*unix.Termios, error) {
	return unix.IoctlGetTermios(int(f.Fd()), unix.TCGETS)
}

func isTerminal(f *os.File) bool {
	_, err := termios(f)
	return err == nil
}

func hasInput(f *os.File) bool {
	n, _ := unix.Poll([]unix.PollFd{{Fd: int32(f.Fd()), Events: unix.POLLIN}}, 0)
	return n > 0
}

// readKeys returns what undoes it, or nil if f is no terminal.
func readKeys(f *os.File, minChars, deciseconds uint8, breakIsInput bool) func() {
	saved, err := termios(f)
	if err != nil {
		return nil
	}
	keys := *saved
	keys.Iflag &^= unix.IXON | unix.IXOFF | unix.ICRNL | unix.INLCR | unix.IGNCR
	keys.Lflag &^= unix.ECHO | unix.ICANON | unix.IEXTEN
	if keys.Lflag |= unix.ISIG; breakIsInput {
		keys.Lflag &^= unix.ISIG
	}
	keys.Cc[unix.VMIN], keys.Cc[unix.VTIME] = minChars, deciseconds
	_ = unix.IoctlSetTermios(int(f.Fd()), unix.TCSETS, &keys) // reading works either way
	return func() { _ = unix.IoctlSetTermios(int(f.Fd()), unix.TCSETS, saved) }
}

func bindHostTerminal(l library) {
	l.onFile("GetWindowSize", func(c *vm.Call, f *os.File) (int, error) {
		size, err := unix.IoctlGetWinsize(int(f.Fd()), unix.TIOCGWINSZ)
		*native.At[unix.Winsize](c.Addr(1)) = *size
		return 0, err
	})
	// The library numbers the control characters as Linux does.
	l.plain("GetControlCharacters", func(c *vm.Call) {
		settings, _ := termios(processOf(c).fileOf(0)) // all disabled, if there is no terminal
		values := c.Addr(1).Bytes(c.Int(2))
		for i, name := range native.Slice[int32](c.Addr(0), len(values)) {
			values[i] = settings.Cc[name]
		}
		*native.At[byte](c.Addr(3)) = 0
	})
}
