package posix

import (
	"encoding/binary"
	"slices"
	"strings"
	"unicode/utf16"

	"github.com/ilk/ilk/internal/native"
	"github.com/ilk/ilk/internal/vm"
)

// bindEnvironment adds the Win32 functions through which the library reads variables even on Unix.
func bindEnvironment(l library) {
	l.Import("GetEnvironmentVariableW", getVariable)
	l.Import("SetEnvironmentVariableW", setVariable)
	l.Import("GetEnvironmentStringsW", func(c *vm.Call) {
		p := processOf(c)
		p.mu.Lock()
		defer p.mu.Unlock()
		block, _ := binary.Append(nil, binary.LittleEndian, wide(strings.Join(p.System.Environ, "\x00")+"\x00\x00"))
		c.Return(p.memory.copyOut(block))
	})
	l.Import("FreeEnvironmentStringsW", func(c *vm.Call) {
		processOf(c).memory.deallocate(c.Addr(0))
		c.ReturnBool(true)
	})
}

func wide(text string) []uint16 { return utf16.Encode([]rune(text)) }

func defines(name string) func(string) bool {
	return func(entry string) bool {
		return len(entry) > len(name) && entry[len(name)] == '=' && strings.HasPrefix(entry, name) && !strings.Contains(name, "=")
	}
}

// Getenv returns the value of a variable, or "" if there is none.
func (s System) Getenv(name string) string {
	if i := slices.IndexFunc(s.Environ, defines(name)); i >= 0 {
		return s.Environ[i][len(name)+1:]
	}
	return ""
}

// getVariable returns the length of the value or, if that does not fit, the size that it needs.
func getVariable(c *vm.Call) {
	const errorNotFound = 203
	p, name := processOf(c), c.Addr(0).WideString()
	p.mu.Lock()
	defer p.mu.Unlock()
	i := slices.IndexFunc(p.System.Environ, defines(name))
	if i < 0 {
		c.SetErrno(errorNotFound)
		return
	}
	value := wide(p.System.Environ[i][len(name)+1:] + "\x00")
	if len(value) > c.Int(2) {
		c.ReturnInt(len(value))
		return
	}
	c.ReturnInt(copy(native.Slice[uint16](c.Addr(1), len(value)), value) - 1)
}

func setVariable(c *vm.Call) {
	p, name := processOf(c), c.Addr(0).WideString()
	p.mu.Lock()
	defer p.mu.Unlock()
	p.System.Environ = slices.DeleteFunc(slices.Clone(p.System.Environ), defines(name))
	if c.Addr(1) != 0 {
		p.System.Environ = append(p.System.Environ, name+"="+c.Addr(1).WideString())
	}
	c.ReturnBool(true)
}
