package interop

import (
	"fmt"
	"slices"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/ilgen"
	"github.com/ilk/ilk/internal/types"
	"github.com/ilk/ilk/internal/vm"
)

const marshalDirectiveException = interopServices + ".MarshalDirectiveException"

// A stub is the IL that stands between guest code and C, in one direction.
type stub struct {
	writer
	layouter
	function
	owner *types.Type
	fromC bool

	parameters []*parameter
	returned   *parameter // nil for void
}

func newStub(g *vm.Guest, owner *types.Type, f function, fromC bool) *stub {
	return &stub{writer: writer{guest: g}, layouter: layouter{Guest: g, verbatim: f.unconverted}, function: f, owner: owner, fromC: fromC}
}

// write returns the IL that emit writes or, for a signature that cannot cross, IL that says why.
// In a call to C, the parameters are the arguments from firstArg on.
func (s *stub) write(firstArg int, emit func()) *types.Body {
	why := refused(func() { s.plan(firstArg) })
	if why == "" {
		emit()
	} else {
		s.throw(marshalDirectiveException, string(why))
	}
	return s.Builder.Body()
}

// check throws now what the stub would when it runs.
func (s *stub) check(t *vm.Thread) {
	why := refused(func() { s.plan(0) })
	if why != "" {
		t.Throw(marshalDirectiveException, "%s", why)
	}
}

// plan gives each parameter its form and its locals.
func (s *stub) plan(firstArg int) {
	switch {
	case s.verbatim && s.setsLastError:
		panic(refusal("Setting SetLastError to 'true' is not supported when runtime marshalling is disabled."))
	case s.verbatim && s.throwsHResult:
		panic(refusal("Setting PreserveSig to false for a P/Invoke is not supported when runtime marshalling is disabled."))
	case s.verbatim && s.localeAt >= 0:
		panic(refusal("The LCIDConversionAttribute is not supported when runtime marshalling is disabled."))
	case s.localeAt > len(s.params):
		panic(refusal("The value of the LCID conversion attribute must not exceed the number of parameters."))
	}
	s.cleanup = fmt.Sprint("ldloca ", s.Local(s.Loader.Known.Object))
	for i, t := range s.params {
		s.parameters = append(s.parameters, s.newParameter(1+i, t))
	}
	for i, p := range s.parameters {
		s.settle(p, fmt.Sprintf("parameter #%d", p.number))
		switch {
		case !s.fromC:
			p.source = firstArg + i
		case p.byRef:
			p.source = s.Local(s.Loader.Known.IntPtr)
		default:
			p.source = p.home
		}
	}
	if s.localeAt >= 0 {
		s.parameters = slices.Insert(s.parameters, s.localeAt, s.localeParameter())
	}
	if s.result != s.Loader.Known.Void {
		s.returned = s.newParameter(0, s.result)
		s.settle(s.returned, "return value")
	}
}

func (s *stub) newParameter(number int, t *types.Type) *parameter {
	p := &parameter{directive: s.directives[number], number: number, typ: t, byRef: t.Kind == types.ByRef, fromC: s.fromC}
	if p.byRef {
		p.typ = t.Elem
	}
	if p.isResult() && p.byRef && !s.verbatim && p.typ.Scalar() == abi.Void && hasLayout(p.typ) && s.structure(p.typ).blittable {
		p.typ, p.byRef = s.Loader.Known.IntPtr, false // the one kind of byref that .NET returns
	}
	if p.isResult() {
		p.in, p.out = false, true
	} else if !p.in && !p.out {
		p.in, p.out = true, p.byRef || isStringBuilder(p.typ)
	}
	return p
}

func (s *stub) settle(p *parameter, name string) {
	why := refused(func() { p.form = s.formOf(p) })
	if why != "" {
		panic(refusal(fmt.Sprintf("Cannot marshal '%s': %s", name, why)))
	}
	if !p.isShared() {
		p.homeType = s.homeTypeOf(p)
		p.managed, p.home = s.Local(p.typ), s.Local(p.homeType)
	}
}

// localeParameter is the argument that LCIDConversionAttribute adds.
func (s *stub) localeParameter() *parameter {
	const culture = "System.Globalization.CultureInfo"
	p := &parameter{number: -1, typ: s.Loader.Known.Int32, homeType: s.Loader.Known.Int32, home: s.Local(s.Loader.Known.Int32)}
	p.form = scalar(abi.I32, steps{prepare: il("{raw}; call $current; callvirt $number; stind.i4",
		ilgen.Named{"current": s.CoreMethod(culture, "get_CurrentCulture", 0), "number": s.CoreMethod(culture, "get_LCID", 0)})})
	return p
}

// homeTypeOf gives a scalar a type of its own size, and anything else whole words.
func (s *stub) homeTypeOf(p *parameter) *types.Type {
	switch known := &s.Loader.Known; {
	case p.blittable && p.typ.Scalar() != abi.Void:
		return p.typ
	case p.typ.Underlying().IsPrimitive() && p.size == 1:
		return known.Byte
	case p.typ.Underlying().IsPrimitive():
		return known.Int32
	}
	return s.block(max(p.words(), p.homeWords))
}

// do emits one of p's operations.
func (s *stub) do(op operation, p *parameter) { s.run(p.steps[op], p.site()) }

// all lists the parameters, and the result last.
func (s *stub) all() []*parameter {
	if s.returned == nil {
		return s.parameters
	}
	return append(slices.Clip(s.parameters), s.returned)
}

func (s *stub) keepAlive() *types.Method { return s.CoreMethod("System.GC", "KeepAlive", 1) }

// pair is a struct of two values, which ilk returns in the same registers as C does.
func (s *stub) pair(first, second *types.Type) *types.Type {
	return s.CoreType("System.Collections.Generic.KeyValuePair`2").Instantiate(first, second)
}

// block is a type of so many words, which the collector does not look at.
func (s *stub) block(words int) *types.Type {
	if words == 1 {
		return s.Loader.Known.Int64
	}
	half := s.block(words / 2)
	if words%2 == 0 {
		return s.pair(half, half)
	}
	return s.pair(s.pair(half, half), s.Loader.Known.Int64)
}
