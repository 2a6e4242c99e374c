//go:build !linux

package codecache

import "os"

// Open finds nothing here.
func (Disk) Open(string) *os.File { return nil }

// Map finds nothing here.
func Map(int) File { return File{} }
