package interop

import (
	"fmt"
	"slices"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/ilgen"
	"github.com/ilk/ilk/internal/target"
	"github.com/ilk/ilk/internal/types"
	"github.com/ilk/ilk/internal/vm"
)

// A callee emits a call to a function of a signature, whose arguments are on the stack.
type callee func(result *types.Type, params []*types.Type)

// importBody is the IL of a DllImport. The function's address is kept in a static field.
func importBody(g *vm.Guest, m *types.Method) *types.Body {
	s := newStub(g, m.Owner, importedBy(m), false)
	address := g.Loader.NewStatic("<Address>"+m.Name, g.Loader.Known.IntPtr)
	link := g.NewFunc(m.Owner, "<Link>", g.Loader.NewSignature(nil, nil), func(c *vm.Call) {
		c.Tie()
		if slot := c.Static(address).Addr; slot.Load() == 0 {
			slot.Store(findImport(c.Thread, m))
		}
	})
	return s.write(0, func() {
		s.Emit("ldsfld $address; call $thread; ldc.i4 $tied; add; ldind.i; and; brtrue linked; call $link; linked:",
			ilgen.Named{"address": address, "thread": g.ThreadBlockMethod(), "tied": abi.ThreadTied, "link": link})
		s.call(s.functionAt(func() { s.Emit("ldsfld $", address) }))
	})
}

// boundImportBody converts the arguments of a function that ilk supplies in place of one of .NET's.
func boundImportBody(g *vm.Guest, m *types.Method) *types.Body {
	s := newStub(g, m.Owner, importedBy(m), false)
	return s.write(0, func() {
		s.call(func(result *types.Type, params []*types.Type) {
			s.Emit("call $", g.BoundAs(m, g.Loader.NewSignature(nil, result, params...)))
		})
	})
}

// indirectBody is the IL of a call to the function whose address load pushes.
func indirectBody(g *vm.Guest, owner *types.Type, f function, firstArg int, load func(*stub)) *types.Body {
	s := newStub(g, owner, f, false)
	return s.write(firstArg, func() {
		tie := g.NewFunc(owner, "<Tie>", g.Loader.NewSignature(nil, nil), func(c *vm.Call) { c.Tie() })
		s.Emit("call $thread; ldc.i4 $tied; add; ldind.i; brtrue tied; call $tie; tied:",
			ilgen.Named{"thread": g.ThreadBlockMethod(), "tied": abi.ThreadTied, "tie": tie})
		s.call(s.functionAt(func() { load(s) }))
	})
}

// functionAt is the callee whose address load pushes.
func (s *stub) functionAt(load func()) callee {
	return func(result *types.Type, params []*types.Type) {
		load()
		s.Emit("call $", s.NativeCall(result, params...))
	}
}

// call emits the rest of a stub that calls C.
func (s *stub) call(to callee) {
	work := func() {
		for _, p := range s.all() {
			s.send(p)
		}
		s.invoke(to)
		for _, p := range s.all() {
			s.receive(p)
		}
	}
	if slices.ContainsFunc(s.all(), func(p *parameter) bool { return p.steps[release] != nil }) {
		s.TryFinally(work, func() {
			for _, p := range s.all() {
				s.do(release, p)
			}
		})
	} else {
		work()
	}
	if s.returned != nil {
		s.Emit("ldloc $", s.returned.managed)
	}
	s.Emit("ret")
}

func (s *stub) send(p *parameter) {
	s.do(prepare, p)
	switch {
	case p.number <= 0, p.isNumber(): // passing the argument itself keeps the commonest stubs short enough to inline
		return
	case p.isShared():
		p.home = s.Pinned(p.typ.ByRef())
		s.Emit("ldarg $; stloc $", p.source, p.home)
		return
	case !p.byRef:
		s.Emit("ldarg $; stloc $", p.source, p.managed)
	case p.in:
		s.Emit("ldarg $source; ldobj $type; stloc $managed", ilgen.Named{"source": p.source, "type": p.typ, "managed": p.managed})
	}
	s.run(p.opening(toNative, reserveNative), p.site())
}

func (s *stub) receive(p *parameter) {
	if p.typ.IsReference() && !p.isResult() {
		s.Emit("ldloc $; call $", p.managed, s.keepAlive())
	}
	s.do(afterCall, p)
	switch {
	case !p.out || p.isShared():
	case p.isResult():
		s.do(toManaged, p)
	case !p.byRef:
		s.do(updateManaged, p)
	default:
		if p.in {
			s.do(releaseManaged, p)
		}
		s.do(toManaged, p)
		s.Emit("ldarg $source; ldloc $managed; stobj $type", ilgen.Named{"source": p.source, "managed": p.managed, "type": p.typ})
	}
}

// An argument is one word that goes to C, and the IL that pushes it.
type argument struct {
	typ  *types.Type
	push string
}

// arguments lists the words of a call, in the order that puts each where C wants it.
func (s *stub) arguments(resultInMemory bool) []argument {
	var byArea [abi.AreaCount][]argument
	var places target.CPlacer
	known, address := &s.Loader.Known, pointer(steps{})
	add := func(f *form, typ *types.Type, push string, variable int) {
		at := f.place(&places)[0].Area
		byArea[at] = append(byArea[at], argument{typ, fmt.Sprintf(push, variable)})
	}
	if resultInMemory {
		at := places.ResultAddress().Area
		byArea[at] = append(byArea[at], argument{known.IntPtr, fmt.Sprintf("ldloca %d; conv.u", s.returned.home)})
	}
	for _, p := range s.all() {
		switch {
		case p.isResult() && !s.throwsHResult:
		case p.isShared():
			add(&address, known.IntPtr, "ldloc %d; conv.u", p.home)
		case p.byRef || p.isResult():
			add(&address, known.IntPtr, "ldloca %d; conv.u", p.home)
		case p.isNumber():
			add(&p.form, p.typ, "ldarg %d", p.source)
		case p.typ.Underlying().IsPrimitive():
			add(&p.form, p.homeType, "ldloc %d", p.home)
		default:
			for i, at := range p.place(&places) {
				load := "; ldind.i8"
				if at.Area == abi.FloatRegisters {
					load = "; ldind.r8"
				}
				byArea[at.Area] = append(byArea[at.Area], argument{s.wordType(at.Area), offsetBy(p.site().raw, i*wordBytes) + load})
			}
		}
	}
	for range places.Fillers() {
		byArea[abi.IntRegisters] = append(byArea[abi.IntRegisters], argument{known.Int32, "ldc.i4.0"})
	}
	return slices.Concat(byArea[:]...)
}

func (s *stub) wordType(a abi.Area) *types.Type {
	if a == abi.FloatRegisters {
		return s.Loader.Known.Double
	}
	return s.Loader.Known.Int64
}

// invoke makes the call, and leaves the result in its home.
func (s *stub) invoke(to callee) {
	result, keep := s.resultRegisters()
	args := s.arguments(result == nil && s.returned != nil)
	if s.setsLastError {
		s.Emit("ldc.i4.0; call $", s.CoreMethod(marshalClass, "SetLastSystemError", 1))
	}
	var params []*types.Type
	for _, a := range args {
		s.Emit(a.push)
		params = append(params, a.typ)
	}
	to(result, params)
	if s.setsLastError {
		s.Emit("call $; call $", s.CoreMethod(marshalClass, "GetLastSystemError", 0), s.CoreMethod(marshalClass, "SetLastPInvokeError", 1))
	}
	keep()
}

// resultRegisters returns the type of what C returns in registers, or nil, and what emits the IL that takes it from the stack.
func (s *stub) resultRegisters() (*types.Type, func()) {
	p, known := s.returned, &s.Loader.Known
	switch {
	case s.throwsHResult:
		return known.Int64, func() { s.Emit("conv.i4; call $", s.CoreMethod(marshalClass, "ThrowExceptionForHR", 1)) }
	case p == nil || p.classify() == nil:
		return nil, func() {}
	case p.homeType.Scalar().IsFloat():
		return p.homeType, func() { s.Emit("stloc $", p.home) }
	case p.homeType.Scalar().Widened() == abi.I32: // C leaves the rest of the register as it pleases
		return known.Int64, func() { s.Emit("conv.i4; stloc $", p.home) }
	}
	areas := p.classify()
	typ := s.wordType(areas[0])
	if len(areas) > 1 {
		typ = s.pair(typ, s.wordType(areas[1]))
	}
	return typ, func() {
		s.Emit("stloc $words; ldloca $home; ldloc $words; stobj $type", ilgen.Named{"words": s.Local(typ), "home": p.home, "type": typ})
	}
}
