package posix

import (
	"fmt"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/ilk/ilk/internal/native"
	"github.com/ilk/ilk/internal/vm"
)

// The system refuses noDescriptor, so these need no case for it.

func termios(fd int) (*unix.Termios, error) {
	return unix.IoctlGetTermios(fd, unix.TCGETS)
}

func isTerminal(fd int) bool {
	_, err := termios(fd)
	return err == nil
}

func inBackground(fd int) bool {
	foreground, err := unix.IoctlGetUint32(fd, unix.TIOCGPGRP)
	return err == nil && int(foreground) != unix.Getpgrp()
}

func hasInput(fd int) bool {
	n, _ := unix.Poll([]unix.PollFd{{Fd: int32(fd), Events: unix.POLLIN}}, 0)
	return n > 0
}

// readKeys returns what undoes it, or nil if fd is no terminal.
func readKeys(fd int, minChars, deciseconds uint8, breakIsInput bool) func() {
	saved, err := termios(fd)
	if err != nil {
		return nil
	}
	keys := *saved
	keys.Iflag &^= unix.IXON | unix.IXOFF | unix.ICRNL | unix.INLCR | unix.IGNCR
	keys.Lflag &^= unix.ECHO | unix.ICANON | unix.IEXTEN
	keys.Lflag |= unix.ISIG
	if breakIsInput {
		keys.Lflag &^= unix.ISIG
	}
	keys.Cc[unix.VMIN], keys.Cc[unix.VTIME] = minChars, deciseconds
	_ = unix.IoctlSetTermios(fd, unix.TCSETS, &keys) // reading works either way
	return func() { _ = unix.IoctlSetTermios(fd, unix.TCSETS, saved) }
}

func bindTerminal(l library) {
	bindTerminalQueries(l)
	l.call("SetKeypadXmit", func(c *vm.Call, p *process) (int, error) {
		fd, sequence := c.Int(0), []byte(c.Addr(1).CString())
		p.terminal.change(func() { p.terminal.keypad = func() { _ = p.writeAll(fd, sequence) } })
		return 0, p.writeAll(fd, sequence)
	})
	l.callOr("IsATty", 0, func(c *vm.Call, p *process) (int, error) {
		if !isTerminal(p.systemDescriptor(c.Int(0))) {
			return 0, unix.ENOTTY
		}
		return 1, nil
	})
	l.plain("InitializeConsoleBeforeRead", func(c *vm.Call) {
		p := processOf(c)
		p.terminal.beginRead(p.systemDescriptor(0), uint8(c.Int(0)), uint8(c.Int(1)))
	})
	l.plain("UninitializeConsoleAfterRead", func(c *vm.Call) { processOf(c).terminal.endRead() })
	l.plain("UninitializeTerminal", func(c *vm.Call) { processOf(c).terminal.restore() })
	l.plain("GetSignalForBreak", func(c *vm.Call) {
		breakIsInput, _ := processOf(c).terminal.state()
		c.ReturnBool(!breakIsInput)
	})
	l.plain("SetSignalForBreak", func(c *vm.Call) {
		t, stdin := &processOf(c).terminal, processOf(c).systemDescriptor(0)
		t.change(func() { t.input, t.taken, t.breakIsInput = stdin, true, !c.Bool(0) })
		c.ReturnBool(true)
	})
	l.call("ReadStdin", func(c *vm.Call, p *process) (int, error) {
		buffer := c.Addr(0).Bytes(c.Int(1))
		if _, timed := p.terminal.state(); timed {
			return readOnce(p.systemDescriptor(0), buffer)
		}
		return p.read(0, buffer)
	})
	l.plain("StdinReady", func(c *vm.Call) {
		p := processOf(c)
		p.terminal.beginRead(p.systemDescriptor(0), 1, 0)
		c.ReturnBool(hasInput(p.systemDescriptor(0)))
		p.terminal.endRead()
	})
	// These expand the parameters of terminfo strings, whose formats Go's fmt shares.
	printf := func(c *vm.Call, arg any) {
		text := fmt.Sprintf(strings.Replace(c.Addr(2).CString(), "%i", "%d", 1), arg)
		putString(c.Addr(0), c.Int(1), text)
		c.ReturnInt(len(text))
	}
	l.plain("SNPrintF_1I", func(c *vm.Call) { printf(c, c.Int(3)) })
	l.plain("SNPrintF_1S", func(c *vm.Call) { printf(c, c.Addr(3).CString()) })
}

func bindTerminalQueries(l library) {
	l.onFile("GetWindowSize", func(c *vm.Call, fd int) (int, error) {
		size, err := unix.IoctlGetWinsize(fd, unix.TIOCGWINSZ)
		*native.At[unix.Winsize](c.Addr(1)) = *size
		return 0, err
	})
	// The library numbers the control characters as Linux does.
	l.plain("GetControlCharacters", func(c *vm.Call) {
		settings, _ := termios(processOf(c).systemDescriptor(0)) // all disabled, if there is no terminal
		values := c.Addr(1).Bytes(c.Int(2))
		for i, name := range native.Slice[int32](c.Addr(0), len(values)) {
			values[i] = settings.Cc[name]
		}
		*native.At[byte](c.Addr(3)) = 0
	})
}
