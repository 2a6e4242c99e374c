//go:build cgo

package dynlink

// runDestructors has nothing to do, since C's start-up code gave that work to atexit.
func (linker) runDestructors() {}
