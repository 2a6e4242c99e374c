package interop

import (
	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/types"
	"github.com/ilk/ilk/internal/vm"
)

// callbackStub makes the Code of a native.Callback. Receiver pushes what comes before the arguments, and target is then called.
func callbackStub(rt *vm.Runtime, target *types.Method, describe func() *function, receiver func(*stub)) *types.Method {
	word := rt.Loader.Known.IntPtr
	return rt.NewDeferredStub(target.Owner, "<Callback>", rt.Loader.NewSignature(nil, nil, word, word), func() *types.Body {
		s := newStub(rt, target.Owner, describe(), true)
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
			s.step(p, "ldloc $source")
		case p.byRef:
			s.step(p, "ldloca $managed")
		default:
			s.step(p, "ldloc $managed")
		}
	}
	if target.IsStatic() {
		s.Emit("call $", target)
	} else {
		s.Emit("callvirt $", target)
	}
	if s.returned != nil {
		s.step(s.returned, "stloc $managed")
	}
	for _, p := range s.all() {
		s.answer(p)
	}
	s.writeResult()
	s.destroyCleanupList()
	s.Emit("ret")
}

// addressOf pushes the address of an argument's word, given the native.CallbackFrame in argument 0.
func (s *stub) addressOf(at place) {
	switch offset := at.index * wordBytes; at.area {
	case intRegisters:
		s.Emit("ldarg.0; ldc.i4 $; add", abi.CallbackInts+offset)
	case floatRegisters:
		s.Emit("ldarg.0; ldc.i4 $; add", abi.CallbackFloats+offset)
	case stack:
		s.Emit("ldarg.0; ldc.i4 $; add; ldind.i; ldc.i4 $; add", abi.CallbackStack, offset)
	}
}

// readFrame fills in each parameter's source or home. All come first, since any may be an array's length.
func (s *stub) readFrame() {
	var places placer
	pointer := number(abi.I64)
	if s.returned != nil && s.returned.classify() == nil {
		places.place(&pointer)
	}
	for _, p := range s.parameters {
		switch {
		case p.byRef:
			s.addressOf(places.place(&pointer)[0])
			s.step(p, "ldind.i; stloc $source")
		case p.home == p.typ && p.blittable:
			s.addressOf(places.place(&p.form)[0])
			s.step(p, "ldobj $home; dup; stloc $source; stloc $raw")
		case p.home.Scalar().Widened() == abi.I32:
			s.addressOf(places.place(&p.form)[0])
			s.step(p, "ldobj $home; stloc $raw")
		default:
			for i, at := range places.place(&p.form) {
				s.Emit("ldloca $; ldc.i4 $; add", p.operands["raw"], i*wordBytes)
				s.addressOf(at)
				s.Emit("ldind.i8; stind.i8")
			}
		}
	}
}

func (s *stub) accept(p *parameter) {
	s.step(p, p.prepare)
	if p.isShared() {
		return
	}
	p.operands["size"] = p.size
	if p.byRef && p.in {
		s.step(p, "ldloca $raw; ldloc $source; ldc.i4 $size; cpblk")
	}
	s.step(p, p.reserve(p.toManaged, p.reserveManaged))
}

func (s *stub) answer(p *parameter) {
	switch {
	case !p.out || p.isShared():
	case p.isResult():
		s.step(p, p.toNative)
	case !p.byRef:
		s.step(p, p.updateNative)
	default:
		if p.in {
			s.step(p, p.release)
		}
		s.step(p, p.toNative)
		s.step(p, "ldloc $source; ldloca $raw; ldc.i4 $size; cpblk")
	}
	s.step(p, p.releaseManaged)
}

func (s *stub) writeResult() {
	p := s.returned
	switch {
	case p == nil:
	case p.classify() == nil:
		s.Emit("ldarg.0; ldc.i4 $; add", abi.CallbackIntResults)
		s.addressOf(place{intRegisters, 0})
		s.Emit("ldind.i; dup; ldloca $; ldc.i4 $; cpblk; stind.i", p.operands["raw"], p.size)
	case p.home.Scalar().Widened() == abi.I32:
		s.Emit("ldarg.0; ldc.i4 $; add; ldloc $; stind.i4", abi.CallbackIntResults, p.operands["raw"])
	case p.home.Scalar() == abi.F32:
		s.Emit("ldarg.0; ldc.i4 $; add; ldloc $; stind.r4", abi.CallbackFloatResults, p.operands["raw"])
	default:
		var places placer
		for i, at := range places.place(&p.form) {
			results := [...]int{intRegisters: abi.CallbackIntResults, floatRegisters: abi.CallbackFloatResults}[at.area]
			s.Emit("ldarg.0; ldc.i4 $; add; ldloca $; ldc.i4 $; add; ldind.i8; stind.i8", results+at.index*wordBytes, p.operands["raw"], i*wordBytes)
		}
	}
}
