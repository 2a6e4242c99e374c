package interop

import (
	"fmt"
	"maps"
	"strings"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/ilgen"
	"github.com/ilk/ilk/internal/types"
	"github.com/ilk/ilk/internal/vm"
)

// A stub is the IL that stands between guest code and C, in one direction.
type stub struct {
	ilgen.Builder
	layouter
	*function
	verbatim bool
	owner    *types.Type
	fromC    bool

	parameters  []*parameter
	returned    *parameter // nil for void
	cleanup     int        // the local that holds a CleanupWorkListElement
	usesCleanup bool
}

// A parameter is an argument or the result, as it crosses.
type parameter struct {
	directive
	marshaler
	number       int         // from 1; the result's is 0
	typ          *types.Type // without its byref
	byRef, fromC bool
	// source is the argument that holds it or, in a call from C, the local that holds what C passed.
	source int
}

func (p *parameter) isResult() bool { return p.number == 0 }

// isLent reports whether C gets the value only for the length of a call, and cannot replace it.
func (p *parameter) isLent() bool { return !p.fromC && !p.byRef && !p.isResult() }

// isShared reports whether both sides work on the same variable.
func (p *parameter) isShared() bool { return p.byRef && p.blittable }

func newStub(rt *vm.Runtime, owner *types.Type, f *function, fromC bool) *stub {
	return &stub{layouter: layouter{Runtime: rt, verbatim: f.verbatim}, function: f, verbatim: f.verbatim, owner: owner, fromC: fromC}
}

// write returns the IL that emit writes or, for a signature that cannot cross, IL that says why.
// In a call to C, the parameters are the arguments from firstArg on.
func (s *stub) write(firstArg int, emit func()) *types.Body {
	if why := refused(func() { s.plan(firstArg) }); why != "" {
		var b ilgen.Builder
		exception := s.CoreType(interopServices + ".MarshalDirectiveException")
		b.Emit("ldstr $; newobj $; throw", string(why), exception.FindMethod(".ctor", s.Loader.Known.String))
		return b.Body()
	}
	emit()
	return s.Builder.Body()
}

// plan gives each parameter its marshaler.
func (s *stub) plan(firstArg int) {
	switch {
	case s.verbatim && s.setsLastError:
		panic(refusal("Setting SetLastError to 'true' is not supported when runtime marshalling is disabled."))
	case s.verbatim && s.throwsHResult:
		panic(refusal("Setting PreserveSig to false for a P/Invoke is not supported when runtime marshalling is disabled."))
	}
	s.cleanup = s.Local(s.Loader.Known.Object)
	for i, t := range s.params {
		p := s.newParameter(1+i, t)
		p.source = firstArg + i
		if s.fromC && (p.byRef || p.typ.Scalar() == abi.Void || p.typ.IsReference()) {
			p.source = s.Local(s.Loader.Known.IntPtr)
		} else if s.fromC {
			p.source = s.Local(p.typ)
		}
		s.parameters = append(s.parameters, p)
	}
	for _, p := range s.parameters {
		s.assignMarshaler(p, fmt.Sprintf("parameter #%d", p.number))
	}
	if s.result != s.Loader.Known.Void {
		s.returned = s.newParameter(0, s.result)
		s.assignMarshaler(s.returned, "return value")
	}
}

func (s *stub) newParameter(number int, t *types.Type) *parameter {
	p := &parameter{directive: s.directives[number], number: number, typ: t, byRef: t.Kind == types.ByRef, fromC: s.fromC}
	if p.byRef {
		p.typ = t.Elem
	}
	if p.isResult() {
		p.in, p.out = false, true
	} else if !p.in && !p.out {
		p.in, p.out = true, p.byRef || isStringBuilder(p.typ)
	}
	return p
}

func (s *stub) assignMarshaler(p *parameter, name string) {
	if why := refused(func() { p.marshaler = s.marshalerFor(p) }); why != "" {
		panic(refusal(fmt.Sprintf("Cannot marshal '%s': %s", name, why)))
	}
	operands := ilgen.Named{"type": p.typ, "source": p.source, "cleanup": s.cleanup, "keepAlive": s.CoreMethod("System.GC", "KeepAlive", 1)}
	if !p.isShared() {
		operands["managed"], operands["raw"], operands["home"] = s.Local(p.typ), s.Local(p.home), p.home
	}
	maps.Copy(operands, p.operands)
	p.operands = operands
}

// step emits IL with p's operands.
func (s *stub) step(p *parameter, il string) {
	if strings.Contains(il, "@") {
		il = strings.ReplaceAll(il, "@", s.Label())
	}
	s.Emit(il, p.operands)
}

// all lists the parameters, and the result last.
func (s *stub) all() []*parameter {
	if s.returned == nil {
		return s.parameters
	}
	return append(s.parameters[:len(s.parameters):len(s.parameters)], s.returned)
}

func (s *stub) destroyCleanupList() {
	if s.usesCleanup {
		s.Emit("ldloca $; call $", s.cleanup, s.CoreMethod(stubHelpersClass, "DestroyCleanupList", 1))
	}
}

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
