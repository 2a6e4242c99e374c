package marshal

import (
	"fmt"
	"math"
	"strconv"

	"github.com/ilk/ilk/internal/csharp"
	"github.com/ilk/ilk/internal/metadata"
	"github.com/ilk/ilk/internal/plain"
	"github.com/ilk/ilk/internal/types"
)

var scalarKinds = map[metadata.ElementType]plain.Kind{
	metadata.ElemBoolean: plain.Bool, metadata.ElemChar: plain.Uint16,
	metadata.ElemI1: plain.Int8, metadata.ElemI2: plain.Int16, metadata.ElemI4: plain.Int32, metadata.ElemI8: plain.Int64,
	metadata.ElemU1: plain.Uint8, metadata.ElemU2: plain.Uint16, metadata.ElemU4: plain.Uint32, metadata.ElemU8: plain.Uint64,
	metadata.ElemI: plain.Int, metadata.ElemU: plain.Uintptr, metadata.ElemPtr: plain.Uintptr,
	metadata.ElemR4: plain.Float32, metadata.ElemR8: plain.Float64,
}

// scalarKind returns the kind of a primitive, enum or pointer, or Invalid.
func scalarKind(t *types.Type) plain.Kind { return scalarKinds[t.Underlying().Element()] }

// A number is a scalar with its bits extended.
type number struct {
	kind plain.Kind
	bits uint64
}

func (n number) float() float64 {
	if n.kind == plain.Float32 {
		return float64(math.Float32frombits(uint32(n.bits)))
	}
	return math.Float64frombits(n.bits)
}

func (n number) String() string {
	switch {
	case n.kind.IsFloat():
		return strconv.FormatFloat(n.float(), 'g', -1, 8*n.kind.Size())
	case n.kind.IsSigned():
		return strconv.FormatInt(int64(n.bits), 10)
	}
	return strconv.FormatUint(n.bits, 10)
}

// converts reports whether any value of one kind of scalar can be one of another.
func converts(from, to plain.Kind) bool {
	return from.IsScalar() && to.IsScalar() && (from == plain.Bool) == (to == plain.Bool) && (to.IsFloat() || !from.IsFloat())
}

// sameBits reports whether two kinds of number have the same values, written alike.
func sameBits(a, b plain.Kind) bool {
	return converts(a, b) && a != plain.Bool && a.Size() == b.Size() && a.IsSigned() == b.IsSigned() && a.IsFloat() == b.IsFloat()
}

// as returns n's bits in another kind, and whether that can hold it. Only a float is rounded.
func (n number) as(to plain.Kind) (uint64, bool) {
	switch negative := n.kind.IsSigned() && int64(n.bits) < 0; {
	case n.kind == to:
		return n.bits, true
	case !to.IsFloat():
		return n.bits, to.Extend(n.bits) == n.bits && negative == (to.IsSigned() && int64(n.bits) < 0)
	case n.kind.IsFloat():
		rounded := floatOf(to, n.float())
		return rounded.bits, math.IsInf(rounded.float(), 0) == math.IsInf(n.float(), 0)
	case negative:
		rounded := floatOf(to, float64(int64(n.bits)))
		return rounded.bits, int64(rounded.float()) == int64(n.bits)
	}
	rounded := floatOf(to, float64(n.bits))
	return rounded.bits, rounded.float() < 1<<64 && uint64(rounded.float()) == n.bits
}

func floatOf(kind plain.Kind, f float64) number {
	if kind == plain.Float32 {
		return number{kind, uint64(math.Float32bits(float32(f)))}
	}
	return number{kind, math.Float64bits(f)}
}

// unusual makes long win over native int, and either over an enum, and ushort over char.
func unusual(t *types.Type) int {
	k := &t.Loader().Known
	return oneIf(!t.IsPrimitive() || t == k.IntPtr || t == k.UIntPtr || t == k.Char)
}

func (b *Binder) numberCost(s *plain.Shape, to *types.Type) int {
	kind, rank := scalarKind(to), resignFit
	switch {
	case b.naturalType(s, 0) == to:
		return exactFit + oneIf(s.Kind == plain.Int)
	case s.Kind.IsSigned() == kind.IsSigned() && s.Kind.IsUnsigned() == kind.IsUnsigned():
		rank = resizeFit
	case kind.IsFloat():
		rank = floatFit
	}
	return rank - 2*kind.Size() + unusual(to)
}

func (b *Binder) numberIn(p *inbound, s *plain.Shape, to *types.Type) error {
	if isDecimal(to) && s.Kind != plain.Bool {
		decimalIn(p, s, to)
		return nil
	}
	from, kind := s.Kind, scalarKind(to)
	if !converts(from, kind) {
		return cannotUse(s, to)
	}
	p.cost, p.leaf = b.numberCost(s, to), true
	if from == kind {
		p.read = func(c *conversion) (cell, error) { return cell(c.Scalar(from)), nil }
		return nil
	}
	p.judge = func(_ *conversion, r plain.Reader) int {
		n := number{from, r.Scalar(from)}
		switch bits, fits := n.as(kind); {
		case !fits:
			return noFit
		case from == plain.Int && to == b.known.Int32:
			return exactFit
		case from.IsFloat() && (number{kind, bits}).float() != n.float():
			return roundedFit
		}
		return p.cost
	}
	p.read = func(c *conversion) (cell, error) {
		n := number{from, c.Scalar(from)}
		bits, fits := n.as(kind)
		if !fits {
			return 0, fmt.Errorf("cannot use the %s %v as %s", s.Name, n, csharp.Name(to))
		}
		return cell(bits), nil
	}
	return nil
}

func (b *Binder) numberOut(s *plain.Shape, from *types.Type) (writer, error) {
	if isDecimal(from) && s.Kind != plain.Bool {
		return decimalAsNumber(s), nil
	}
	kind := scalarKind(from)
	if !converts(kind, s.Kind) {
		return nil, cannotStore(from, s)
	}
	return func(c *conversion, value cell) error {
		n := number{kind, kind.Extend(uint64(value))}
		bits, fits := n.as(s.Kind)
		if !fits {
			return fmt.Errorf("cannot store the %s %v in %s", csharp.Name(from), n, withArticle(s.Name))
		}
		c.out.AppendScalar(s.Kind, bits)
		return nil
	}, nil
}
