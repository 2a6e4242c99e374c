package interop

import (
	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/ilgen"
	"github.com/ilk/ilk/internal/target"
	"github.com/ilk/ilk/internal/types"
	"github.com/ilk/ilk/internal/vm"
)

// callbackStub makes the Code of a native.Callback. Receiver pushes what comes before the arguments, and target is then called.
func callbackStub(g *vm.Guest, target *types.Method, describe func() function, receiver func(*stub)) *types.Method {
	word := g.Loader.Known.IntPtr
	return g.NewDeferredStub(target.Owner, "<Callback>", g.Loader.NewSignature(nil, nil, word, word), func() *types.Body {
		s := newStub(g, target.Owner, describe(), true)
		return s.write(0, func() { s.callBack(target, receiver) })
	})
}

func (s *stub) callBack(target *types.Method, receiver func(*stub)) {
	s.readFrame()
	for _, p := range s.all() {
		s.accept(p)
	}
	receiver(s)
	for _, p := range s.parameters {
		switch {
		case p.isShared():
			s.Emit("ldloc $", p.source)
		case p.byRef:
			s.Emit("ldloca $", p.managed)
		default:
			s.Emit("ldloc $", p.managed)
		}
	}
	if target.IsStatic() {
		s.Emit("call $", target)
	} else {
		s.Emit("callvirt $", target)
	}
	if s.returned != nil {
		s.Emit("stloc $", s.returned.managed)
	}
	for _, p := range s.all() {
		s.answer(p)
	}
	s.writeResult()
	s.Emit("ret")
}

// addressOf pushes the address of an argument's word, given the native.CallbackFrame in argument 0.
func (s *stub) addressOf(at abi.Place) {
	area, offset := target.CallbackArguments(at.Area), at.Index*wordBytes
	if at.Area == abi.Stack {
		s.Emit("ldarg.0; ldc.i4 $; add; ldind.i; ldc.i4 $; add", area, offset)
	} else {
		s.Emit("ldarg.0; ldc.i4 $; add", area+offset)
	}
}

// readFrame fills in each parameter's source or home. All come first, since any may be an array's length.
func (s *stub) readFrame() {
	var places target.CPlacer
	address := pointer(steps{})
	if s.returned != nil && s.returned.classify() == nil {
		places.ResultAddress()
	}
	for _, p := range s.parameters {
		switch {
		case p.byRef:
			s.addressOf(address.place(&places)[0])
			s.Emit("ldind.i; stloc $", p.source)
		case p.typ.Scalar() != abi.Void && !p.typ.IsReference():
			s.addressOf(p.place(&places)[0])
			s.Emit("ldobj $; stloc $", p.homeType, p.home)
		default:
			for i, at := range p.place(&places) {
				s.Emit("ldloca $; ldc.i4 $; add", p.home, i*wordBytes)
				s.addressOf(at)
				s.Emit("ldind.i8; stind.i8")
			}
		}
	}
}

func (s *stub) accept(p *parameter) {
	s.do(prepare, p)
	if p.isShared() {
		return
	}
	if p.byRef && p.in {
		s.Emit("ldloca $home; ldloc $source; ldc.i4 $size; cpblk", ilgen.Named{"home": p.home, "source": p.source, "size": p.size})
	}
	s.run(p.opening(toManaged, reserveManaged), p.site())
}

func (s *stub) answer(p *parameter) {
	switch {
	case !p.out || p.isShared():
	case p.isResult():
		s.do(toNative, p)
	case !p.byRef:
		s.do(updateNative, p)
	default:
		if p.in {
			s.do(release, p)
		}
		s.do(toNative, p)
		s.Emit("ldloc $source; ldloca $home; ldc.i4 $size; cpblk", ilgen.Named{"source": p.source, "home": p.home, "size": p.size})
	}
	s.do(releaseManaged, p)
}

func (s *stub) writeResult() {
	p := s.returned
	switch {
	case p == nil:
	case p.classify() == nil:
		s.Emit("ldarg.0; ldc.i4 $; add", target.CallbackResults(abi.IntRegisters))
		s.addressOf(new(target.CPlacer).ResultAddress())
		s.Emit("ldind.i; dup; ldloca $; ldc.i4 $; cpblk; stind.i", p.home, p.size)
	case p.homeType.Scalar().Widened() == abi.I32:
		s.Emit("ldarg.0; ldc.i4 $; add; ldloc $; stind.i4", target.CallbackResults(abi.IntRegisters), p.home)
	case p.homeType.Scalar() == abi.F32:
		s.Emit("ldarg.0; ldc.i4 $; add; ldloc $; stind.r4", target.CallbackResults(abi.FloatRegisters), p.home)
	default:
		var places target.CPlacer
		for i, at := range p.place(&places) {
			s.Emit("ldarg.0; ldc.i4 $register; add; ldloca $home; ldc.i4 $offset; add; ldind.i8; stind.i8", ilgen.Named{
				"register": target.CallbackResults(at.Area) + at.Index*wordBytes, "home": p.home, "offset": i * wordBytes,
			})
		}
	}
}
