package posix

import (
	"os"
	"syscall"
)

var (
	confined bool
	// kernelName returns the system's name, release and version.
	kernelName = askKernelName
	hostName   = os.Hostname
)

// Names are what a confined process cannot ask the kernel.
type Names struct {
	Kernel []string
	Host   string
}

// NamesFor returns those that a guest of a system may know.
func NamesFor(system System) Names {
	names := Names{Kernel: kernelName()}
	if system.Network != nil {
		names.Host, _ = hostName() // it then has none
	}
	return names
}

// Confine says, before any runtime starts, that the kernel will neither tell
// this process its names nor change the mode and times of an open file for it.
func Confine(names Names) {
	confined = true
	kernelName = func() []string { return names.Kernel }
	hostName = func() (string, error) { return names.Host, nil }
}

// Errno returns the number by which a guest would know an error.
func Errno(err error) syscall.Errno { return syscall.Errno(errnoOf(err)) }

// byName changes an open file through the name that it was opened by, if that still leads to it.
func (p *process) byName(d *description, change func(files FileSystem, name string) error) error {
	if d == nil || d.file == nil || p.System.Files == nil || !isAt(d.file, p.System.Files, d.file.Name()) {
		return os.ErrPermission
	}
	return change(p.System.Files, d.file.Name())
}
