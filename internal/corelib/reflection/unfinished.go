package reflection

import "github.com/ilk/ilk/internal/vm"

// TryResolving returns the failure to load, if any, that f meets once the program has supplied what it can.
func TryResolving(c *vm.Call, f func()) error { return call{c}.tryResolving(f) }
