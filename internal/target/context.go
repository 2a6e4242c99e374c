package target

import (
	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/native"
	cpu "github.com/ilk/ilk/internal/target/amd64"
)

// Context is the registers of a guest thread that has left native code, on its
// stack. Go sends the thread anywhere by editing them before it resumes.
//
// It is no alias, because Go inlines no method from a package that the caller does not import itself.
type Context struct{ cpu cpu.Context }

// ContextBelow places a context whose stack pointer is stack. Its other registers hold whatever lay there.
func ContextBelow(stack native.Addr) *Context {
	return native.At[Context](native.AddrOf(cpu.ContextBelow(stack)))
}

// PC returns where the thread goes on. In place of a callee, that is the return address.
func (c *Context) PC() native.Addr { return c.cpu.PC() }

// Frame returns the frame pointer.
func (c *Context) Frame() native.Addr { return c.cpu.Frame() }

// Stack returns the stack pointer as it will be at PC, with any stack arguments still there.
func (c *Context) Stack() native.Addr { return c.cpu.Stack() }

// Request returns what the thread left native code for.
func (c *Context) Request() abi.Request { return c.cpu.Request() }

// Answer sets the result of a slow path.
func (c *Context) Answer(result native.Addr) { c.cpu.Answer(result) }

// Argument returns the register of a call's nth integer or reference.
func (c *Context) Argument(n int) *native.Addr { return c.cpu.Argument(n) }

// ResultBuffer returns where a callee is to write a result in memory.
func (c *Context) ResultBuffer() native.Addr { return c.cpu.ResultBuffer() }

// Register returns an integer register that a stack map or frame state names.
func (c *Context) Register(r abi.Reg) *native.Addr { return c.cpu.Register(r) }

// Registers returns all the integer registers.
func (c *Context) Registers() []native.Addr { return c.cpu.Registers() }

// Vector returns the bytes of a vector register, lowest lane first.
func (c *Context) Vector(r abi.Reg) []byte { return c.cpu.Vector(r) }

// Locate returns the first word of an argument or result.
func (c *Context) Locate(l *abi.Location) *native.Addr { return c.cpu.Locate(l) }

// PopArguments does what a callee must before it returns.
func (c *Context) PopArguments(call *abi.Call) { c.cpu.PopArguments(call) }

// CallFromGo makes the thread call code, and leave with abi.ServiceReturn when that returns.
func (c *Context) CallFromGo(code native.Addr) { c.cpu.CallFromGo(code) }

// EnterCallee makes a thread that was about to return to PC call code from there instead.
func (c *Context) EnterCallee(code native.Addr) { c.cpu.EnterCallee(code) }

// Jump makes the thread go on at pc, in a frame that is on its stack.
func (c *Context) Jump(pc, frame, stack native.Addr) { c.cpu.Jump(pc, frame, stack) }
