package posix

import (
	"os"
	"syscall"
)

var (
	confined bool
	// kernelName returns the system's name, release and version.
	kernelName = askKernelName
)

// Confine says, before any runtime starts, that the kernel will neither change the mode
// and times of an open file for this process nor tell it its name, which is this one.
func Confine(kernel []string) {
	confined, kernelName = true, func() []string { return kernel }
}

// KernelName returns what Confine takes.
func KernelName() []string { return kernelName() }

// Errno returns the number by which a guest would know an error.
func Errno(err error) syscall.Errno { return syscall.Errno(errnoOf(err)) }

// byName changes an open file through the name that it was opened by, if that still leads to it.
func (p *process) byName(d *description, change func(files FileSystem, name string) error) error {
	if d == nil || d.file == nil || p.System.Files == nil || !isAt(d.file, p.System.Files, d.file.Name()) {
		return os.ErrPermission
	}
	return change(p.System.Files, d.file.Name())
}
