package shim

import (
	"errors"
	"slices"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/types"
	"github.com/ilk/ilk/internal/vm"
)

// Files and variables are reached through the class library, so that the guest's
// grants, working directory and environment apply.

// Attempt runs f, and turns an exception into an error with its message.
func Attempt(c *vm.Call, f func()) (err error) {
	c.Scoped(func() {
		if e := c.Try(f); e != nil {
			err = errors.New(vm.GoString(c.InvokeVirtual(c.CoreMethod("System.Exception", "get_Message", 0), e.Object)))
		}
	})
	return err
}

// ReadFile returns the contents of one of the guest's files.
func ReadFile(c *vm.Call, path string) (data []byte, err error) {
	err = Attempt(c, func() {
		data = slices.Clone(vm.BytesIn(c.Invoke(c.CoreMethod("System.IO.File", "ReadAllBytes", 1), c.NewString(path))))
	})
	return data, err
}

// WriteFile replaces one of the guest's files.
func WriteFile(c *vm.Call, path string, data []byte) error {
	return Attempt(c, func() {
		write := c.CoreType("System.IO.File").FindMethod("WriteAllBytes", c.Loader.Known.String, c.Loader.Known.Byte.Vector())
		name := c.NewString(path)
		c.Keep(&name)
		contents := c.NewBytes(data)
		c.Invoke(write, name, contents)
	})
}

// FileExists reports whether the guest can see a file.
func FileExists(c *vm.Call, path string) bool {
	return uint8(c.Invoke(c.CoreMethod("System.IO.File", "Exists", 1), c.NewString(path))) != 0
}

// Variable returns one of the guest's environment variables, or null.
func Variable(c *vm.Call, name string) abi.Object {
	return c.Invoke(c.CoreMethod("System.Environment", "GetEnvironmentVariable", 1), c.NewString(name))
}

// Class returns a type of the assembly that declares the method being called.
func Class(c *vm.Call, namespace, name string) *types.Type {
	return c.Method.Owner.Module.FindType(namespace, name)
}
