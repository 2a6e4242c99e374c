// Package intrinsic has the library methods that are a few operations on the values
// of their arguments: mathematics, bits and portable vectors. It knows nothing of IL or of the target.
package intrinsic

import (
	"strings"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/jit/ir"
	"github.com/ilk/ilk/internal/metadata"
	"github.com/ilk/ilk/internal/types"
)

// A Site is the place of a call.
type Site interface {
	ir.Emitter
	// ThrowUnless throws a new exception, of a class in System, unless a cond b.
	ThrowUnless(cond ir.Cond, a, b *ir.Value, class string)
}

// A Call is a call of a static method that is being expanded.
type Call struct {
	ir.Builder
	Site   Site
	Method *types.Method
	// Args has the values of the arguments, with a struct's parts in its place.
	Args []*ir.Value
	// Results has the parts of the result, once it is known.
	Results []*ir.Value
}

// An Expansion computes a call's result. Having emitted nothing, it may report false to leave that to the method's IL.
type Expansion func(c *Call) bool

// Return sets the parts of the result, and reports true.
func (c *Call) Return(parts ...*ir.Value) bool {
	c.Results = append(c.Results[:0], parts...)
	return true
}

// Constant is the expansion that always gives the same truth.
func Constant(truth bool) Expansion {
	return func(c *Call) bool {
		if truth {
			return c.Return(c.Int32(1))
		}
		return c.Return(c.Int32(0))
	}
}

// A Set has the expansions of methods by their names, all overloads alike.
type Set map[string]Expansion

// NewSet merges sets in which a key may be several names, with spaces between.
func NewSet(groups ...Set) Set {
	set := Set{}
	for _, group := range groups {
		for names, expand := range group {
			for name := range strings.FieldsSeq(names) {
				set[name] = expand
			}
		}
	}
	return set
}

// A Lane is the type of a vector's elements.
type Lane struct {
	Kind   abi.Kind // in memory
	Signed bool     // for an integer
}

var lanesByElement = map[metadata.ElementType]Lane{
	metadata.ElemI1: {abi.I8, true}, metadata.ElemU1: {abi.U8, false},
	metadata.ElemI2: {abi.I16, true}, metadata.ElemU2: {abi.U16, false},
	metadata.ElemI4: {abi.I32, true}, metadata.ElemU4: {abi.I32, false},
	metadata.ElemI8: {abi.I64, true}, metadata.ElemU8: {abi.I64, false},
	metadata.ElemI: {abi.I64, true}, metadata.ElemU: {abi.I64, false},
	metadata.ElemR4: {Kind: abi.F32}, metadata.ElemR8: {Kind: abi.F64},
}

// LaneOf returns t as a lane, whose kind is Void if vectors cannot hold a t.
func LaneOf(t *types.Type) Lane {
	if t.IsEnum() {
		return Lane{}
	}
	return lanesByElement[t.Element()]
}

// VectorType returns the type of the one register that holds a t, or Void.
func VectorType(t *types.Type) ir.Type {
	if t.Kind != types.Struct || t.Shape() == nil {
		return abi.Void
	}
	if parts := t.Shape().Parts; len(parts) == 1 && parts[0].Kind.IsVector() {
		return parts[0].Kind
	}
	return abi.Void
}
