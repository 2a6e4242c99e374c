package capacity

import "sync/atomic"

var serving atomic.Bool

// NoteServing records that the process has accepted a connection.
func NoteServing() { serving.Store(true) }

// IsServing reports whether it has. Such a process lasts, so its memory matters more than a little time spent once.
func IsServing() bool { return serving.Load() }
