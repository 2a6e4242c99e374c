// Package confine runs a second copy of this program that can reach nothing but the files it is handed.
//
// The copy starts under Landlock, with no capabilities and no environment. Once it has
// called Seal, it has no system call that takes a path, makes a socket or names another process.
package confine

import (
	"fmt"
	"os"
	"time"

	"github.com/ilk/ilk/internal/confine/enter"
)

// A confined process inherits so many sockets, from FirstSocket on, and then an empty file in memory.
const (
	Sockets     = 3
	FirstSocket = enter.FirstFile
	MemoryFile  = FirstSocket + Sockets
)

// Grants say what a process may do with descriptors that its parent sends it later.
type Grants struct {
	Locks   bool // on files
	Network bool
}

// Usage is what a process holds, as the kernel tells its parent.
type Usage struct {
	// Memory counts private pages, swapped ones too, page tables and the memory file.
	Memory  int
	Threads int
	CPU     time.Duration
}

// Config says how to start a process.
type Config struct {
	Grants
	// Sockets are the child's ends. Start closes them.
	Sockets [Sockets]*os.File
	// Judge is asked every few milliseconds, and must not block. An error ends the process.
	Judge func(Usage) error
}

// An ExitError says that a process ended without being killed by its parent.
type ExitError struct{ Status, Output string }

func (e *ExitError) Error() string {
	if e.Output == "" {
		return "its process ended with " + e.Status
	}
	return fmt.Sprintf("its process ended with %s: %q", e.Status, e.Output)
}

// Inside reports whether this is a process that Start has made.
func Inside() bool { return os.Getenv(enter.Variable) == enter.Entered }
