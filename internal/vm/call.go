package vm

import (
	"math"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/native"
	"github.com/ilk/ilk/internal/target"
	"github.com/ilk/ilk/internal/types"
)

// Call is a call from guest code to a Func. Arguments are numbered from 0,
// `this` first. The collector keeps them up to date, so read a reference again
// after anything that allocates, blocks or runs guest code, and set a
// reference as the result only after the last such thing.
type Call struct {
	*Thread
	Method *types.Method

	layout    *abi.Call
	registers *target.Context
	results   [abi.MaxParts]native.Addr
	mayChange bool // see MayChange
}

// Part returns one of the Parts of a struct argument. For a struct that has
// none, part 0 is its address.
func (c *Call) Part(arg, part int) native.Addr {
	l := &c.layout.Args[int(c.layout.First[arg])+part]
	if l.Memory != nil {
		return native.AddrOf(c.registers.Locate(l))
	}
	return *c.registers.Locate(l)
}

// Addr returns a pointer, byref, native int or 64-bit argument, or the first part of a struct.
func (c *Call) Addr(arg int) native.Addr { return c.Part(arg, 0) }

// Object returns a reference argument.
func (c *Call) Object(arg int) abi.Object { return c.Addr(arg) }

// Int returns a signed argument of at most 32 bits.
func (c *Call) Int(arg int) int { return int(int32(c.Addr(arg))) }

// Int64 returns a 64-bit argument.
func (c *Call) Int64(arg int) int64 { return int64(c.Addr(arg)) }

// Bool returns a bool or BOOL argument.
func (c *Call) Bool(arg int) bool { return c.Int(arg) != 0 }

// Float64 returns a double argument.
func (c *Call) Float64(arg int) float64 { return math.Float64frombits(uint64(c.Addr(arg))) }

// Float32 returns a float argument.
func (c *Call) Float32(arg int) float32 { return math.Float32frombits(uint32(c.Addr(arg))) }

// QCallType returns the type of a QCallTypeHandle argument, or nil if that is null.
func (c *Call) QCallType(arg int) *types.Type {
	if handle := c.Part(arg, 1); handle != 0 {
		return c.Loader.TypeOf(handle)
	}
	return nil
}

// QCallModule returns the module of a QCallModule or QCallAssembly argument.
func (c *Call) QCallModule(arg int) *types.Module { return c.Loader.ModuleByID(int(c.Part(arg, 1))) }

// Boxed returns an argument of a value type as the box instruction would.
func (c *Call) Boxed(arg int, valueType *types.Type) abi.Object {
	box, shape := c.New(valueType), valueType.Shape()
	if shape.InMemory() {
		c.CopyValue(box+abi.FieldsOffset, c.Addr(arg), shape)
	}
	for i, part := range shape.Parts {
		storePart(box+abi.FieldsOffset, part, c.Part(arg, i))
	}
	if valueType.NullableOf() != nil {
		return c.Box(valueType, box+abi.FieldsOffset)
	}
	return box
}

// ReturnBoxed sets a reference result to o, and any other to the value in the box o.
func (c *Call) ReturnBoxed(o abi.Object) {
	switch result := c.Method.Sig().Result; {
	case result.IsReference():
		c.Return(o)
	case result.Shape().InMemory():
		c.CopyValue(c.ResultBuffer(), o+abi.FieldsOffset, result.Shape())
	default:
		AppendParts(c.results[:0], result.Shape(), o+abi.FieldsOffset)
	}
}

// Return sets the result to a word, or to the Parts of a struct. A result that
// is not set is zero.
func (c *Call) Return(parts ...native.Addr) { copy(c.results[:], parts) }

// ReturnInt sets an integer result of any size.
func (c *Call) ReturnInt(n int) { c.results[0] = native.Addr(n) }

// ReturnBool sets a bool or BOOL result.
func (c *Call) ReturnBool(b bool) { c.results[0] = Bool(b) }

// ReturnFloat64 sets a double result.
func (c *Call) ReturnFloat64(f float64) { c.results[0] = native.Addr(math.Float64bits(f)) }

// ReturnFloat32 sets a float result.
func (c *Call) ReturnFloat32(f float32) { c.results[0] = native.Addr(math.Float32bits(f)) }

// ResultBuffer returns where to write a struct result that has no Parts.
func (c *Call) ResultBuffer() native.Addr { return c.registers.ResultBuffer() }

// Bool returns b as guest code sees it.
func Bool(b bool) native.Addr {
	if b {
		return 1
	}
	return 0
}

// finish returns to the caller.
func (c *Call) finish() {
	for i := range c.layout.Results {
		l := &c.layout.Results[i]
		*c.registers.Locate(l) = target.Narrow(l.Kind, c.results[i])
	}
	c.registers.PopArguments(c.layout)
}
