package gpu

import (
	"fmt"
	"reflect"

	"github.com/ebitengine/purego"
)

// driverLibrary is a variable for the sake of tests.
var driverLibrary = "libcuda.so.1"

// loadDriver binds each field of a driver to the function that its tag names.
// The library stays loaded: it has threads of its own.
func loadDriver() (*driver, error) {
	library, err := purego.Dlopen(driverLibrary, purego.RTLD_NOW|purego.RTLD_LOCAL)
	if err != nil {
		return nil, fmt.Errorf("cannot load NVIDIA's driver: %w", err)
	}
	d := new(driver)
	for field, function := range reflect.ValueOf(d).Elem().Fields() {
		address, err := purego.Dlsym(library, field.Tag.Get("c"))
		if err != nil {
			return nil, fmt.Errorf("NVIDIA's driver is too old: %w", err)
		}
		purego.RegisterFunc(function.Addr().Interface(), address)
	}
	return d, nil
}
