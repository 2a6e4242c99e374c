package native

import "golang.org/x/sys/unix"

// MakeReadOnly makes a write to a mapping fault.
func MakeReadOnly(data []byte) error { return unix.Mprotect(data, unix.PROT_READ) }
