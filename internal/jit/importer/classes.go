package importer

import (
	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/codeinfo"
	"github.com/ilk/ilk/internal/jit/ir"
	"github.com/ilk/ilk/internal/types"
)

// A fact is what the importer knows of a value that the IR does not say.
type fact struct {
	class *types.Type // of an object
	exact bool
	// preexists marks a value that was an argument when the frame was made.
	preexists bool

	place // of a call
	// declined is one more than the number of telling arguments that a call had
	// when it was last turned down for inlining.
	declined uint8
}

// A factTable has a fact for the few values that need one.
type factTable struct {
	facts []fact
	index []int32 // by value ID: one more than an index in facts
}

func (t *factTable) reset() { t.facts, t.index = t.facts[:0], t.index[:0] }

func (t *factTable) of(v *ir.Value) fact {
	if int(v.ID) >= len(t.index) || t.index[v.ID] == 0 {
		return fact{}
	}
	return t.facts[t.index[v.ID]-1]
}

// fact returns v's fact, to be changed before the next call.
func (im *emitter) fact(v *ir.Value) *fact {
	t := &im.facts
	if missing := int(v.ID) + 1 - len(t.index); missing > 0 {
		t.index = append(t.index, make([]int32, missing)...)
	}
	if t.index[v.ID] == 0 {
		t.facts = append(t.facts, fact{})
		t.index[v.ID] = int32(len(t.facts))
	}
	return &t.facts[t.index[v.ID]-1]
}

// noteCall records what inlining will want to know of the place of a call.
func (im *framer) noteCall(v *ir.Value) {
	known := im.fact(v)
	known.weight = im.block.Weight
	if b := im.current; b != nil {
		known.inLoop, known.inFilter = b.inLoop, b.inFilter
	}
	if s := im.site; s != nil {
		known.inLoop, known.inFilter = known.inLoop || s.inLoop, known.inFilter || s.inFilter
	}
}

// declare notes that v, if it is an object, is null or a t. Either may be nil.
func (im *emitter) declare(v *ir.Value, t *types.Type) {
	if im.opts.Optimize && v != nil && v.Type == abi.Ref && t != nil && im.fact(v).class == nil {
		im.fact(v).class = t
	}
}

func (im *emitter) declareExact(v *ir.Value, t *types.Type) {
	if im.opts.Optimize {
		*im.fact(v) = fact{class: t, exact: true}
	}
}

// classOf returns what is known of an object's class. Only what was seen being
// made is exact: Unsafe.As can put any object in a variable of a sealed type.
func (im *emitter) classOf(v *ir.Value) (class *types.Type, exact bool) {
	switch {
	case v == nil:
	case v.Op == ir.New || v.Op == ir.NewArray:
		class, exact = v.Symbol().Of.(*types.Type)
	case v.Op == ir.Symbol && v.Symbol().Kind == codeinfo.SymbolObject && v.Int == 0:
		class = im.rt.FrozenClass(v.Symbol().Addr)
		exact = class != nil
	default:
		known := im.facts.of(v)
		class, exact = known.class, known.exact
	}
	return class, exact
}

const (
	collections  = "System.Collections.Generic"
	defaultField = "<Default>k__BackingField"
)

// defaultComparer reads the field at once, so that the call which follows knows its receiver and needs no guess.
func (im *Importer) defaultComparer(m *types.Method) bool {
	f := m.Owner.Field(defaultField)
	if f == nil || !im.opts.Optimize {
		return false
	}
	im.push(im.loadStatic(f))
	return true
}

// noteDefaultComparer gives v its class if f holds the default comparer of a
// value type. The class library picks that class by reflection, by these rules.
func (im *emitter) noteDefaultComparer(v *ir.Value, f *types.Field) {
	owner := f.Owner
	if f.Name != defaultField || owner.Module != im.loader.Core || owner.Namespace != collections {
		return
	}
	var contract string
	switch owner.Name {
	case "EqualityComparer`1":
		contract = "IEquatable`1"
	case "Comparer`1":
		contract = "IComparable`1"
	default:
		return
	}
	t, prefix := owner.Args[0], "Generic"
	switch {
	case !t.IsValueType() || t.NullableOf() != nil:
		return
	case t.IsEnum():
		prefix = "Enum"
	case !t.CanCastTo(im.loader.CoreType("System", contract).Instantiate(t)):
		return
	}
	if class := im.loader.Core.FindType(collections, prefix+owner.Name); class != nil {
		im.declareExact(v, class.Instantiate(t))
	}
}
