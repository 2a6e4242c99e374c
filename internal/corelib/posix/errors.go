package posix

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"syscall"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/ilgen"
	"github.com/ilk/ilk/internal/types"
	"github.com/ilk/ilk/internal/vm"
)

// The library numbers errors from portableBase, much in the order of their names.
const (
	portableBase        = 0x10000
	portableNonstandard = 0x1FFFF
	// Two errors have no errno, and go by the negatives of these.
	portableHostNotFound = 0x20001
	portableSocketError  = 0x20002
)

// linuxErrors gives Linux's number for each of the library's.
var linuxErrors = [...]uint8{
	0x01: 7, 13, 98, 99, 97, 11, 114, 9, 74, 16, 125, 10, 103, 111, 104,
	0x10: 35, 89, 33, 122, 17, 14, 27, 113, 43, 84, 115, 4, 22, 5, 106, 21,
	0x20: 40, 24, 31, 90, 72, 36, 100, 102, 101, 23, 105, 0, 19, 2, 8, 37,
	0x30: 67, 12, 42, 92, 28, 0, 0, 38, 107, 20, 39, 131, 88, 95, 25, 6,
	0x40: 75, 130, 1, 32, 71, 93, 91, 34, 30, 29, 3, 116, 0, 110, 26, 18,
	0x5E: 94, 0x60: 96, 0x6C: 108, 0x70: 112, 61,
}

func bindErrors(l library) {
	// Address is IL that turns the address of a field of the thread into that of the variable.
	threadVariable := func(getter, setter string, offset int32, address string) {
		l.IL(getter, func(g *vm.Guest, _ *types.Method, code *ilgen.Builder) {
			code.Emit("call $; ldc.i4 $; add;"+address+"; ldind.i4; ret", g.ThreadBlockMethod(), offset)
		})
		l.IL(setter, func(g *vm.Guest, _ *types.Method, code *ilgen.Builder) {
			code.Emit("call $; ldc.i4 $; add;"+address+"; ldarg.0; stind.i4; ret", g.ThreadBlockMethod(), offset)
		})
	}
	const marshal = "System.Runtime.InteropServices.Marshal::"
	threadVariable("::"+prefix+"GetErrNo", "::"+prefix+"SetErrNo", abi.ThreadErrnoAt, "ldind.i")
	threadVariable(marshal+"GetLastPInvokeError", marshal+"SetLastPInvokeError", abi.ThreadLastError, "")

	l.plain("ConvertErrorPlatformToPal", func(c *vm.Call) { c.ReturnInt(portableError(c.Int(0))) })
	l.plain("ConvertErrorPalToPlatform", func(c *vm.Call) {
		if i := c.Int(0) - portableBase; uint(i) < uint(len(linuxErrors)) && linuxErrors[i] != 0 {
			c.ReturnInt(int(linuxErrors[i]))
		} else if c.Int(0) == portableHostNotFound || c.Int(0) == portableSocketError {
			c.ReturnInt(-c.Int(0))
		} else if c.Int(0) != 0 {
			c.ReturnInt(-1)
		}
	})
	l.plain("StrErrorR", func(c *vm.Call) {
		putString(c.Addr(1), c.Int(2), describeErrno(c.Int(0)))
		c.Return(c.Addr(1))
	})
}

func portableError(errno int) int {
	if errno == 0 {
		return 0
	}
	if i := slices.Index(linuxErrors[:], uint8(errno)); i >= 0 && int(uint8(errno)) == errno {
		return portableBase + i
	}
	return portableNonstandard
}

// describeErrno is strerror, whose words Go has in lower case.
func describeErrno(errno int) string {
	switch text := syscall.Errno(errno).Error(); {
	case errno == 0:
		return "Success"
	case errno == -portableHostNotFound:
		return "Name or service not known"
	case errno == -portableSocketError:
		return "Unknown socket error"
	case strings.HasPrefix(text, "errno "):
		return fmt.Sprint("Unknown error ", errno)
	default:
		return strings.ToUpper(text[:1]) + text[1:]
	}
}

func errnoOf(err error) int32 {
	errno := syscall.EIO
	switch {
	case errors.As(err, &errno):
	case errors.Is(err, fs.ErrNotExist):
		errno = syscall.ENOENT
	case errors.Is(err, fs.ErrExist):
		errno = syscall.EEXIST
	case errors.Is(err, fs.ErrPermission):
		errno = syscall.EACCES
	case errors.Is(err, fs.ErrClosed):
		errno = syscall.EBADF
	}
	return int32(errno)
}
