package importer

import (
	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/jit/ir"
)

func (im *emitter) newValue(op ir.Op, t ir.Type, args ...*ir.Value) *ir.Value {
	v := im.f.NewValue(op, t, args...)
	v.Pos = im.pos
	return v
}

// emit folds v, adds it to the current block if it is still needed, and
// returns the value that stands for it.
func (im *emitter) emit(v *ir.Value) *ir.Value {
	t := v.Type
	if folded := im.f.Fold(v); folded != v || v.Op.Is(ir.Floats) {
		return im.retyped(folded, t)
	}
	if im.borrows && v.Op.Is(ir.Writes) {
		im.ownStack()
	}
	return im.block.Append(v)
}

// retyped makes sure that a floating address which stands for an I64 has that
// type, since arithmetic takes its type from its operands.
func (im *emitter) retyped(v *ir.Value, t ir.Type) *ir.Value {
	if t != abi.I64 || v.Type == t || !v.Op.Is(ir.Floats) {
		return v
	}
	number := im.f.NewValue(v.Op, t)
	number.Aux, number.Int = v.Aux, v.Int
	return number
}

func (im *emitter) param(index int, t ir.Type) *ir.Value {
	v := im.newValue(ir.Param, t)
	v.Int = int64(index)
	return im.block.Append(v)
}

func (im *emitter) effect(op ir.Op, args ...*ir.Value) { im.emit(im.newValue(op, abi.Void, args...)) }

func (im *emitter) unary(op ir.Op, t ir.Type, a *ir.Value) *ir.Value {
	return im.emit(im.newValue(op, t, a))
}

// binary emits an operation whose result has the type of a.
func (im *emitter) binary(op ir.Op, a, b *ir.Value) *ir.Value {
	return im.emit(im.newValue(op, a.Type, a, b))
}

func (im *emitter) compare(cond ir.Cond, a, b *ir.Value) *ir.Value {
	v := im.newValue(ir.Compare, abi.I32, a, b)
	v.Cond = cond
	return im.emit(v)
}

// choose gives yes if a cond b, else no.
func (im *emitter) choose(cond ir.Cond, a, b, yes, no *ir.Value) *ir.Value {
	v := im.newValue(ir.Select, yes.Type, a, b, yes, no)
	v.Cond = cond
	return im.emit(v)
}

// check throws for the given reason unless a cond b.
func (im *emitter) check(cond ir.Cond, a, b *ir.Value, failure abi.Failure) {
	v := im.newValue(ir.Check, abi.Void, a, b)
	v.Cond, v.Int = cond, int64(failure)
	im.emit(v)
}

func knownNonNull(v *ir.Value) bool {
	return v.Flags&ir.NonNull != 0 || v.Op == ir.SlotAddr || v.Op == ir.Symbol
}

func (im *emitter) nullCheck(v *ir.Value) {
	if !knownNonNull(v) {
		im.effect(ir.NullCheck, v)
	}
}

func (im *emitter) int32(n int64) *ir.Value { return im.f.Const(abi.I32, n) }
func (im *emitter) int64(n int64) *ir.Value { return im.f.Const(abi.I64, n) }
func (im *emitter) null() *ir.Value         { return im.f.Const(abi.Ref, 0) }

// displace adds a number of bytes, an I64, to an address.
func (im *emitter) displace(op ir.Op, base, bytes *ir.Value, flags ir.Flags) *ir.Value {
	t := abi.I64
	if base.Type.IsTraced() {
		t = abi.ByRef
	}
	v := im.newValue(op, t, base, bytes)
	v.Flags = flags
	return im.emit(v)
}

// scale multiplies an I64 by the size of an element.
func (im *emitter) scale(index *ir.Value, size int32) *ir.Value {
	if size == 1 {
		return index
	}
	return im.binary(ir.Mul, index, im.int64(int64(size)))
}
