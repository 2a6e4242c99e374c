package abi

import (
	"slices"
	"testing"
)

var convention = Convention{
	IntArgs: []Reg{7, 6, 2, 1, 8, 9, 10, 12}, IntResults: [MaxParts]Reg{0, 2, 1, 6}, VectorArgs: 8, Buffer: 3, StackAlign: 16,
}

func TestStructsTravelAsPartsUntilRegistersRunOut(t *testing.T) {
	span := &Shape{Size: 16, Align: 8, Parts: []Part{{0, ByRef}, {8, I32}}}
	large := &Shape{Size: 44, Align: 4}
	c := convention.NewCall([]*Shape{Ref.Shape(), span, span, F64.Shape(), span, large, span}, large)
	want := []Location{
		{Kind: Ref, Reg: 7}, {Kind: ByRef, Reg: 6}, {Kind: I32, Reg: 2}, {Kind: ByRef, Reg: 1}, {Kind: I32, Reg: 8},
		{Kind: F64, Reg: 0}, {Kind: ByRef, Reg: 9}, {Kind: I32, Reg: 10},
		{Kind: ByRef, Reg: OnStack, Memory: large},
		{Kind: ByRef, Reg: 12}, {Kind: I32, Reg: OnStack, Offset: 48},
		{Kind: I64, Reg: convention.Buffer},
	}
	if !slices.Equal(c.Args, want) {
		t.Errorf("arguments\n got %v\nwant %v", c.Args, want)
	}
	if first := []int32{0, 1, 3, 5, 6, 8, 9}; !slices.Equal(c.First, first) {
		t.Errorf("First = %v, want %v", c.First, first)
	}
	if c.StackBytes != 64 || c.Buffer != large || len(c.Results) != 0 {
		t.Errorf("got %d stack bytes, buffer %v, results %v", c.StackBytes, c.Buffer, c.Results)
	}
}

func TestResultsUseBothRegisterFiles(t *testing.T) {
	c := convention.NewCall(nil, &Shape{Size: 24, Parts: []Part{{0, F64}, {8, Ref}, {16, F32}, {20, U8}}})
	want := []Location{{Kind: F64, Reg: 0}, {Kind: Ref, Reg: 0}, {Kind: F32, Reg: 1}, {Kind: U8, Reg: 2}}
	if !slices.Equal(c.Results, want) {
		t.Errorf("got %v, want %v", c.Results, want)
	}
}
