package protocol

import "syscall"

// Status is what the system knows of a file.
type Status = syscall.Stat_t
