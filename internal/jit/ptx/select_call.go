package ptx

import (
	"slices"
	"strconv"
	"strings"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/jit/ir"
	"github.com/ilk/ilk/internal/types"
)

// The IR passes a struct as its parts, or by its address. PTX, like CUDA C++,
// has one parameter for each value, and these functions go between the two.

// paramOf returns which parameter a Param is of, and which part of it.
func (s *selector) paramOf(v *ir.Value) (index int, part abi.Part) {
	first := s.f.Call.First
	for index+1 < len(first) && int64(first[index+1]) <= v.Int {
		index++
	}
	if shape := s.method.Sig().Arguments()[index].Shape(); !shape.InMemory() {
		part = shape.Parts[v.Int-int64(first[index])]
	}
	return index, part
}

// keepResultInFrame makes the buffer for a large result a slot, the last, which a return copies out.
func (s *selector) keepResultInFrame() {
	call := s.f.Call
	if call.Buffer == nil {
		return
	}
	isBuffer := func(v *ir.Value) bool { return v.Op == ir.Param && v.Int == int64(len(call.Args)-1) }
	buffer := s.f.SlotAddr(s.f.NewSlot(call.Buffer), 0)
	for _, b := range s.f.Blocks {
		b.Values = slices.DeleteFunc(b.Values, isBuffer)
		for _, v := range b.Values {
			for i, a := range v.Args {
				if isBuffer(a) {
					v.Args[i] = buffer
				}
			}
		}
	}
}

func (s *selector) prologue() {
	calls := false
	for _, b := range s.f.Blocks {
		for _, v := range b.Values {
			calls = calls || v.Op == ir.Call
			for _, a := range v.Args {
				if a.Op != ir.SlotAddr || s.slots[a.Slot()] != nil {
					continue
				}
				// The importer counts on these being null at first.
				for _, word := range a.Slot().Shape.Traced {
					s.store(placeOf(s.memoryOf(a)).plus(int64(word.Offset)), word.Kind, number(0))
				}
			}
		}
	}
	if !s.module.guardsStack || s.entry && !calls {
		return
	}
	// The address of a variable tells how deep the stack is.
	mark := s.compute("AddressOf", named(s.newLocal(8).name))
	if s.entry {
		s.floor = s.plus(mark, -recursionBytes)
		return
	}
	s.floor = s.compute("ld.param.u64", named(floorName))
	s.faultIf(s.compute("setp.lt.s64", mark, s.floor), abi.FailStackOverflow.Exception(), ir.Pos{})
}

// A parameter is a variable in the state space .param.
type parameter struct {
	place
	shape *abi.Shape
	// parts is nil for a struct that is passed by its address.
	parts  []abi.Part
	scalar bool
}

// newParameter describes one of a function, where a small integer has been extended.
func newParameter(name string, t *types.Type) parameter {
	shape := t.Shape()
	if t.Scalar() != abi.Void {
		shape = t.Scalar().Widened().Shape()
	}
	return parameter{place{space: inParam, address: named(name), align: lowestBit(int64(shape.Align))}, shape, shape.Parts, t.Scalar() != abi.Void}
}

func (s *selector) selectParam(v *ir.Value) {
	index, part := s.paramOf(v)
	if part.Kind == abi.Void {
		return
	}
	p := newParameter(paramName(index), s.method.Sig().Arguments()[index])
	if p.scalar && !s.isKernel() {
		part = p.parts[0]
	}
	s.loadWords(s.words(v), p.plus(int64(part.Offset)), part.Kind)
	s.enterGlobal(v)
}

// enterGlobal gives a pointer that the host has passed its address within global memory.
func (s *selector) enterGlobal(v *ir.Value) {
	if s.factOf(v).space == inGlobal {
		s.emit("cvta.to.global.u64", s.specific(v), s.of(v))
	}
}

func (s *selector) selectReturn(v *ir.Value) {
	if t := s.method.Sig().Result; t.Shape() != nil {
		result := newParameter(resultName, t)
		if s.f.Call.Buffer != nil {
			buffer := placeOf(s.memoryOf(s.f.SlotAddr(s.f.Slots[len(s.f.Slots)-1], 0)))
			s.copyBytes(result.place, &buffer, int64(result.shape.Size))
		}
		for i, part := range result.parts {
			s.storeWords(result.plus(int64(part.Offset)), part.Kind, s.words(v.Args[i]))
		}
	}
	s.emit("ret")
}

func (s *selector) declare(name string, t *types.Type) parameter {
	p := newParameter(name, t)
	if p.scalar {
		s.emit("DeclareScalar."+classOf(t.Scalar()).String(), p.address)
	} else {
		s.emit("DeclareStruct", p.address, number(int64(p.shape.Align)), number(int64(p.shape.Size)))
	}
	return p
}

func (s *selector) selectCall(v *ir.Value) {
	callee := s.module.callee(v)
	s.emit("CallStart")
	var names []string
	for i, t := range callee.method.Sig().Arguments() {
		names = append(names, "$argument"+strconv.Itoa(i))
		p, first := s.declare(names[i], t), int(v.Callee().Call.First[i])
		if p.shape.InMemory() {
			from := s.locate(v, first, int64(p.shape.Align))
			s.copyBytes(p.place, &from, int64(p.shape.Size))
		}
		for j, part := range p.parts {
			s.storeWords(p.plus(int64(part.Offset)), part.Kind, s.words(v.Args[first+j]))
		}
	}
	if s.module.guardsStack {
		names = append(names, "$limit")
		s.store(s.declare("$limit", s.method.Owner.Loader().Known.Int64).place, abi.I64, s.floor)
	}
	arguments := named(strings.Join(names, ", "))
	if t := callee.method.Sig().Result; t.Shape() == nil {
		s.emit("call", named(callee.name), arguments)
	} else {
		result := s.declare("$returned", t)
		s.emit("CallWithResult", result.address, named(callee.name), arguments)
		s.takeResult(v, result)
	}
	s.emit("CallEnd")
}

func (s *selector) takeResult(call *ir.Value, result parameter) {
	if result.shape.InMemory() {
		s.copyBytes(s.locate(call, len(call.Args)-1, int64(result.shape.Align)), &result.place, int64(result.shape.Size))
		return
	}
	for _, v := range call.Block.Values {
		if v.Op == ir.Result && v.Args[0] == call {
			part := result.parts[v.Int]
			s.loadWords(s.words(v), result.plus(int64(part.Offset)), part.Kind)
		}
	}
}
