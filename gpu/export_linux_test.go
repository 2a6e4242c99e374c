package gpu

import "testing"

// UseDriver makes a library the driver for the rest of a test.
func UseDriver(t testing.TB, path string) {
	was := driverLibrary
	driverLibrary = path
	t.Cleanup(func() { driverLibrary = was })
}
