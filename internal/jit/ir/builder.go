package ir

import "github.com/ilk/ilk/internal/abi"

// An Emitter is a place for new values.
type Emitter interface {
	// Emit folds v, adds it if it is still needed, and returns the value that stands for it.
	Emit(v *Value) *Value
}

// A Builder makes values and hands them to an Emitter.
type Builder struct {
	Func *Func
	Emitter
}

// Int32 returns a constant.
func (b Builder) Int32(n int64) *Value { return b.Func.Const(abi.I32, n) }

// Int64 returns a constant.
func (b Builder) Int64(n int64) *Value { return b.Func.Const(abi.I64, n) }

// Op emits an operation that needs nothing but its arguments.
func (b Builder) Op(op Op, t Type, args ...*Value) *Value {
	return b.Emit(b.Func.NewValue(op, t, args...))
}

// OpWith emits an operation that has an Int.
func (b Builder) OpWith(op Op, t Type, n int64, args ...*Value) *Value {
	v := b.Func.NewValue(op, t, args...)
	v.Int = n
	return b.Emit(v)
}

// Binary emits an operation whose result has the type of x.
func (b Builder) Binary(op Op, x, y *Value) *Value { return b.Op(op, x.Type, x, y) }

// Test emits an operation that begins by comparing its first two arguments.
func (b Builder) Test(op Op, t Type, cond Cond, args ...*Value) *Value {
	v := b.Func.NewValue(op, t, args...)
	v.Cond = cond
	return b.Emit(v)
}

// Compare gives 1 if x cond y, else 0.
func (b Builder) Compare(cond Cond, x, y *Value) *Value { return b.Test(Compare, abi.I32, cond, x, y) }

// Choose gives yes if x cond y, else no.
func (b Builder) Choose(cond Cond, x, y, yes, no *Value) *Value {
	return b.Test(Select, yes.Type, cond, x, y, yes, no)
}

// Check throws for the given reason unless x cond y.
func (b Builder) Check(cond Cond, x, y *Value, failure abi.Failure) {
	v := b.Func.NewValue(Check, abi.Void, x, y)
	v.Cond, v.Int = cond, int64(failure)
	b.Emit(v)
}

// Narrow returns x as a load of the given kind would, had x been stored.
func (b Builder) Narrow(kind abi.Kind, x *Value) *Value {
	if !kind.IsSmall() {
		return x
	}
	v := b.Func.NewValue(Narrow, abi.I32, x)
	v.Mem = kind
	return b.Emit(v)
}

// Displace adds a number of bytes, an I64, to an address.
func (b Builder) Displace(address, bytes *Value) *Value {
	if address.Type.IsTraced() {
		return b.Op(Add, abi.ByRef, address, bytes)
	}
	return b.Op(Add, abi.I64, address, bytes)
}

// Load reads a value of the given kind at address+offset.
func (b Builder) Load(kind abi.Kind, address *Value, offset int64, flags Flags) *Value {
	v := b.Func.NewValue(Load, kind.Widened(), address)
	v.Mem, v.Int, v.Flags = kind, offset, flags
	return b.Emit(v)
}

// Store writes x, which is no reference, as the given kind at address+offset.
func (b Builder) Store(kind abi.Kind, address *Value, offset int64, flags Flags, x *Value) {
	v := b.Func.NewValue(Store, abi.Void, address, x)
	v.Mem, v.Int, v.Flags = kind, offset, flags
	b.Emit(v)
}

// An Appender is an Emitter that adds values at the end of a block.
type Appender struct {
	Func  *Func
	Block *Block
	Pos   Pos
}

// Emit implements Emitter.
func (a *Appender) Emit(v *Value) *Value {
	v.Pos = a.Pos
	if folded := a.Func.Fold(v); folded != v {
		return folded
	}
	return a.Block.Append(v)
}
