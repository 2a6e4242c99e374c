package ptx

import (
	"slices"
	"strings"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/jit/ir"
)

// A place is an address, as an access names it.
type place struct {
	space   space
	address operand
	// align is a power of two that divides it.
	align    int64
	volatile bool
}

func (p place) plus(offset int64) place {
	p.address.offset += offset
	p.align = lowestBit(p.align | offset)
	return p
}

func placeOf(v *variable) place {
	return place{space: v.space, address: named(v.name), align: int64(v.align)}
}

// locate returns the place that access reaches through its argument i. Unless its
// flags say otherwise, that is taken to be a multiple of natural.
func (s *selector) locate(access *ir.Value, i int, natural int64) place {
	var offset int64
	if access.Op == ir.Load || access.Op == ir.Store {
		offset = access.Int
	}
	base, offset := withoutOffset(access.Args[i], offset)
	known := s.factOf(base)
	p := place{space: known.space, align: known.multiple}
	if base.Op == ir.Symbol || base.Op == ir.SlotAddr {
		p, offset, natural = placeOf(s.memoryOf(base)), offset+base.Int, 1
	} else if claimed := access.Flags.Alignment(); claimed != 0 {
		natural = claimed
	}
	switch {
	case p.address.text != "":
	case p.space == inParam:
		index, _ := s.paramOf(base)
		p.address, natural = named(paramName(index)), 1
	case p.space.isSpecific():
		p.address = s.specific(base)
	case base.Op == ir.Const:
		p.address = s.compute("mov.b64", s.of(base))
	default:
		p.address = s.of(base)
	}
	p = p.plus(offset)
	p.align = max(p.align, natural)
	p.volatile = access.Flags&ir.Volatile != 0 && p.space != inLocal && p.space != inParam
	return p
}

// storedType names a kind as a store does. A load that extends the sign has s for u.
func storedType(k abi.Kind) string {
	if k.IsFloat() {
		return sized("f", k)
	}
	return sized("u", k)
}

func (p place) qualify(name, typ string) string {
	if p.volatile {
		name += ".volatile"
	}
	return name + p.space.String() + "." + typ
}

func (s *selector) loadWords(to []operand, p place, kind abi.Kind) {
	if kind.IsVector() {
		kind = abi.I64
	}
	for i, word := range to {
		s.load(word, p.plus(8*int64(i)), kind)
	}
}

func (s *selector) storeWords(p place, kind abi.Kind, from []operand) {
	if kind.IsVector() {
		kind = abi.I64
	}
	for i, word := range from {
		s.store(p.plus(8*int64(i)), kind, word)
	}
}

// load reads in pieces what is not aligned, which would end the kernel.
func (s *selector) load(to operand, p place, kind abi.Kind) {
	size := int64(kind.Size())
	if p.align >= size {
		typ := storedType(kind)
		if kind == abi.I8 || kind == abi.I16 {
			typ = sized("s", kind)
		}
		s.emit(p.qualify("ld", typ), to, p.address).align = p.align
		return
	}
	whole := ir.IntegerOfSize(max(size, 4))
	var bits operand
	for at := int64(0); at < size; at += p.align {
		piece := s.newReg(b32)
		if s.load(piece, p.plus(at), ir.IntegerOfSize(p.align)); whole == abi.I64 {
			piece = s.compute("cvt.u64.u32", piece)
		}
		if at > 0 {
			piece = s.compute(sized("or.b", whole), bits, s.compute(sized("shl.b", whole), piece, number(8*at)))
		}
		bits = piece
	}
	switch {
	case kind.IsFloat():
		s.bitcast(to, bits, bits.class)
	case kind == abi.I16:
		s.narrow(to, bits, kind)
	default:
		s.move(to, bits)
	}
}

func (s *selector) store(p place, kind abi.Kind, from operand) {
	size := int64(kind.Size())
	if p.align >= size {
		s.emit(p.qualify("st", storedType(kind)), p.address, from).align = p.align
		return
	}
	whole := ir.IntegerOfSize(max(size, 4))
	if kind.IsFloat() {
		bits := s.newReg(classOf(whole))
		s.bitcast(bits, from, classOf(kind))
		from = bits
	}
	for at := int64(0); at < size; at += p.align {
		piece := from
		if at > 0 {
			piece = s.compute(sized("shr.u", whole), from, number(8*at))
		}
		if whole == abi.I64 {
			piece = s.compute("cvt.u32.u64", piece)
		}
		s.store(p.plus(at), ir.IntegerOfSize(p.align), piece)
	}
}

func (s *selector) selectMemory(v *ir.Value) {
	if v.Flags&ir.Faults != 0 || v.Op == ir.NullCheck {
		if s.checkNull(v.Args[0], v); v.Op == ir.Move {
			s.checkNull(v.Args[1], v)
		}
	}
	// A volatile write releases, and a volatile read acquires.
	volatile := v.Flags&ir.Volatile != 0
	if volatile && v.Op.Is(ir.Writes) {
		s.emit("fence.acq_rel.gpu")
	}
	switch natural := min(int64(v.Mem.Size()), 8); v.Op {
	case ir.Load:
		s.loadWords(s.words(v), s.locate(v, 0, natural), v.Mem)
		s.enterGlobal(v)
	case ir.Store:
		s.storeWords(s.locate(v, 0, natural), v.Mem, s.words(v.Args[1]))
	case ir.Move:
		from := s.locate(v, 1, 1)
		s.copyBytes(s.locate(v, 0, 1), &from, int64(v.Shape().Size))
	case ir.Zero:
		s.copyBytes(s.locate(v, 0, 1), nil, int64(v.Shape().Size))
	case ir.StackAlloc:
		s.allocate(v)
	case ir.Fence:
		s.emit("fence.sc.gpu")
	case ir.AtomicAdd, ir.AtomicSwap, ir.AtomicCompareSwap:
		s.emit("fence.sc.gpu")
		s.atomic(v, sized(map[ir.Op]string{ir.AtomicAdd: "add.u", ir.AtomicSwap: "exch.b", ir.AtomicCompareSwap: "cas.b"}[v.Op], v.Type))
		s.emit("fence.sc.gpu")
	}
	if volatile && v.Op.Is(ir.Reads) {
		s.emit("fence.acq_rel.gpu")
	}
}

// checkNull tests the pointer that an address was computed from, so that one test serves many accesses.
func (s *selector) checkNull(address, user *ir.Value) {
	if s.factOf(address).valid {
		return
	}
	for address.Op == ir.Add || address.Op == ir.Sub {
		base := s.baseOf(address)
		if base == nil || base.Op == ir.Const {
			break
		}
		address = base
	}
	if !slices.ContainsFunc(s.nonNull[address], func(b *ir.Block) bool { return s.graph.Dominates(b, user.Block) }) {
		s.nonNull[address] = append(s.nonNull[address], user.Block)
		s.faultIf(s.compute("setp.lt.u64", s.of(address), number(abi.NullPageBytes)), abi.FailNull.Exception(), user.Pos)
	}
}

// maxUnrolledPieces is the most accesses in which a block is copied without a loop.
const maxUnrolledPieces = 32

// copyBytes writes zeros if from is nil. The two blocks are the same or apart.
func (s *selector) copyBytes(to place, from *place, size int64) {
	step, inRegister := to.align, to.space != inParam
	if from != nil {
		step, inRegister = min(step, from.align), inRegister && from.space != inParam
	}
	if size <= maxUnrolledPieces*min(step, 8) || !inRegister {
		s.copyUnrolled(to, from, size)
		return
	}
	looped, top, done := size-size%step, s.newLabel(), s.newReg(b64)
	advance := func(p *place, by operand) *place {
		if p == nil {
			return nil
		}
		moved, start := *p, operand{reg: p.address.reg}
		if start.n == 0 {
			start = s.compute("AddressOf", named(p.address.text))
		}
		moved.address.reg, moved.address.text, moved.align = s.compute("add.s64", start, by).reg, "", step
		return &moved
	}
	s.move(done, number(0))
	s.label(top)
	s.copyUnrolled(*advance(&to, done), advance(from, done), step)
	s.emit("add.s64", done, done, number(step))
	s.emitIf(s.compute("setp.lt.u64", done, number(looped)), "bra", named(top))
	s.copyUnrolled(*advance(&to, done), advance(from, done), size-looped)
}

// copyUnrolled reads widestAccess bytes before it writes them, so that both can be merged.
func (s *selector) copyUnrolled(to place, from *place, size int64) {
	type piece struct {
		at    int64
		kind  abi.Kind
		value operand
	}
	var batch []piece
	for at := int64(0); at < size; {
		width := min(to.plus(at).align, 8)
		if from != nil {
			width = min(width, from.plus(at).align)
		}
		for width > size-at {
			width /= 2
		}
		p := piece{at, ir.IntegerOfSize(width), number(0)}
		if from != nil {
			p.value = s.newReg(classOf(p.kind))
			s.load(p.value, from.plus(at), p.kind)
		}
		if batch, at = append(batch, p), at+width; at == size || at-batch[0].at >= widestAccess {
			for _, p := range batch {
				s.store(to.plus(p.at), p.kind, p.value)
			}
			batch = batch[:0]
		}
	}
}

// allocate gives stackalloc a part of the frame, which has a fixed size.
func (s *selector) allocate(v *ir.Value) {
	var loops ir.Loops
	loops.Compute(&s.graph)
	size := v.Args[0]
	switch {
	case size.Op != ir.Const:
		s.module.refuse(v, "stackalloc a size that is not constant")
	case loops.Of(v.Block) != nil || loops.Irreducible:
		s.module.refuse(v, "stackalloc in a loop")
	case uint64(size.Int) > maxLocalBytes:
		s.module.refuse(v, "stackalloc %d bytes; the most is %d", uint64(size.Int), maxLocalBytes)
	}
	block := s.newLocal(max(int(size.Int), widestAccess))
	s.copyBytes(placeOf(block), nil, size.Int)
	s.emit("AddressOf", s.specific(v), named(block.name))
	s.emit("cvta.local.u64", s.of(v), s.specific(v))
}

// atomic emits an operation such as "add.u32". A thread's own memory has no atomics, and needs none.
func (s *selector) atomic(v *ir.Value, operation string) {
	p, old := s.locate(v, 0, int64(v.Type.Size())), s.of(v)
	operands := []operand{old, p.address}
	// A comparand comes first.
	for _, a := range slices.Backward(v.Args[1:]) {
		operands = append(operands, s.of(a))
	}
	if p.space == inGlobal || p.space == inShared {
		s.emit("atom"+p.space.String()+"."+operation, operands...)
		return
	}
	done, private := s.newLabel(), s.newLabel()
	if p.space != inLocal {
		s.emitIf(s.compute("isspacep.local", s.of(v.Args[0])), "bra", named(private))
		s.emit("atom."+operation, operands...)
		s.emit("bra", named(done))
		s.label(private)
	}
	s.load(old, p, v.Type)
	next := operands[len(operands)-1]
	switch name, typ, _ := strings.Cut(operation, "."); {
	case name == "cas":
		next = s.compute("selp."+typ, next, old, s.compute(sized("setp.eq.u", v.Type), old, operands[2]))
	case name == "add" && v.Type.IsFloat():
		next = s.compute("add.rn."+typ, old, next)
	case name == "add":
		next = s.compute(sized("add.s", v.Type), old, next)
	case name != "exch":
		next = s.compute(operation, old, next)
	}
	s.store(p, v.Type, next)
	s.label(done)
}
