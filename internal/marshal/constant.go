package marshal

import (
	"encoding/binary"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/csharp"
	"github.com/ilk/ilk/internal/metadata"
	"github.com/ilk/ilk/internal/plain"
	"github.com/ilk/ilk/internal/types"
)

// defaultFor returns a function that gives the value of a parameter that has no argument.
func (b *Binder) defaultFor(m *types.Method, param csharp.Param) func(*conversion) cell {
	t, img := param.Type, m.Owner.Module.Image
	if t.Kind == types.ByRef {
		param.Type = t.Elem
		value, v := b.defaultFor(m, param), variableOf(t.Elem)
		return func(c *conversion) cell { return c.reference(v, value(c)) }
	}
	v := variableOf(t)
	if param.Token == 0 {
		return func(c *conversion) cell { return c.zero(v) }
	}
	if attribute, ok := img.FindAttribute(param.Token, "System.Runtime.CompilerServices", "DecimalConstantAttribute"); ok {
		args := img.Arguments(attribute)
		d := decimal{scale: args.Byte(), sign: minus * uint8(oneIf(args.Byte() != 0)), high: args.Uint32()}
		d.low = uint64(args.Uint32())<<32 | uint64(args.Uint32())
		own := variableOf(b.rt.CoreType("System.Decimal"))
		return func(c *conversion) cell {
			box := c.t.New(own.typ)
			*decimalAt(box) = d
			return c.widen(v, own, box)
		}
	}
	constant, _ := img.ConstantOf(param.Token)
	return b.constant(v, constant)
}

// constant returns a function that gives a constant, or default(T) for the zero Constant.
func (b *Binder) constant(v *variable, constant metadata.Constant) func(*conversion) cell {
	if constant.Type == metadata.ElemString && v.scalar == abi.Ref {
		return func(c *conversion) cell {
			o := c.t.AllocString(len(constant.Value) / 2)
			for i := range abi.Chars(o) {
				abi.Chars(o)[i] = binary.LittleEndian.Uint16(constant.Value[2*i:])
			}
			return o
		}
	}
	kind := scalarKinds[constant.Type]
	if kind == plain.Invalid || v.scalar == abi.Void && v.nullable == nil {
		return func(c *conversion) cell { return c.zero(v) }
	}
	r, own := plain.Reader{Data: constant.Value}, variableOf(b.rt.Loader.Primitive(constant.Type))
	bits := cell(r.Scalar(kind))
	return func(c *conversion) cell { return c.widen(v, own, bits) }
}

// widen turns a value of its own type into one of a variable that is of that type, its Nullable, or object.
func (c *conversion) widen(to, own *variable, value cell) cell {
	switch {
	case to.nullable != nil:
		return c.wrap(to, value)
	case to.scalar == abi.Ref:
		return c.box(own, value)
	}
	return value
}

// reference returns a byref to a new variable that holds a value.
func (c *conversion) reference(v *variable, value cell) cell {
	held := c.cells(1)
	c.hold(&held[0], v, value)
	array := c.t.NewArray(v.typ.Vector(), 1, 0)
	c.store(v, abi.Elements(array), held[0])
	return array
}
