package codeinfo

import (
	"reflect"
	"testing"

	"github.com/ilk/ilk/internal/abi"
)

func TestPackedTablesUnpackToTheSame(t *testing.T) {
	want := &Code{
		FrameBytes: 1 << 30, SavedStack: -8,
		Roots:      []Root{{-16, abi.Ref, false}, {-24, abi.ByRef, true}},
		Live:       []Root{{-32, abi.ByRef, false}},
		Safepoints: []Safepoint{{PC: 5, LiveEnd: 1, RefRegs: 1 << 31}, {PC: 70000, LiveStart: 1, LiveEnd: 1, ByRefRegs: 6, State: 1}},
		Spans:      []Span{{PC: 0, Clause: NoClause}, {PC: 9, Clause: 1, ILOffset: 300}, {PC: 20, ILOffset: 2}},
		Clauses:    []Clause{{Kind: Filter, Outer: NoClause, Handler: 40, Filter: 30}, {Kind: Catch, Class: 1 << 40, Handler: 50}},
		Scopes:     []Scope{{Method: Name("M"), Parent: -1}},
	}
	if got := want.Pack().Unpack(Name("M")); !reflect.DeepEqual(got, want) {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
}
