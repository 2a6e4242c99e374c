package native

import "golang.org/x/sys/unix"

// populate makes a range ready to be written, for little more than half the cost of a fault on each page.
func populate(a Addr, size int) { _ = unix.Madvise(a.Bytes(size), unix.MADV_POPULATE_WRITE) } // an old kernel leaves it to the faults
