package listing_test

import (
	"strings"
	"testing"

	"github.com/ilk/ilk/internal/listing"
)

func TestLayout(t *testing.T) {
	m := &listing.Method{
		Name: "C:M(int):this", Tier: "opt", Header: []string{"optimized code"},
		FrameBytes: 16, PrologBytes: 1, AllocatedBytes: 32,
		Variables: []listing.Variable{
			{Name: "this", Type: "ref", Tracked: 1, Refs: 15, WeightedRefs: 13, Home: "rdi", Notes: []string{"this", "<C>"}},
			{Name: "loc0", Type: "struct", StructBytes: 8, Refs: 2, WeightedRefs: 0.5, Home: listing.FrameAddress("rbp", -8)},
			{Name: "tmp1", Type: "int"},
		},
		Data: []listing.Data{
			{Label: listing.DataLabel(0), Directive: "dq", Rows: []string{"3FE0000000000000h"}, Comment: "0.5"},
			{Label: listing.DataLabel(8), Directive: "dd", Rows: []string{"1", "2"}},
		},
	}
	m.Blocks = []listing.Block{
		{Label: m.Label(0), Weight: 1, Instructions: []listing.Instruction{{Mnemonic: "push", Operands: "rbp", Bytes: []byte{0x55}, Cost: 1}}},
		{Label: m.Label(1), Weight: 0.5, Instructions: []listing.Instruction{
			{Mnemonic: "call", Operands: "rax", Comment: "virtual", Bytes: []byte{0xff, 0xd0}, Cost: 3},
			{Mnemonic: "ret", Bytes: []byte{0xc3}, Cost: 1},
		}},
	}
	want := strings.NewReplacer("$", "", "→", "\t").Replace(`; Assembly listing for method C:M(int):this (opt)
; optimized code
; Final local variable assignments
;
;  V00 this         [V00,T00] ( 15, 13   )     ref  ->  rdi         this <C>
;  V01 loc0         [V01    ] (  2,  0.50)  struct ( 8) [rbp-0x08] $
;* V02 tmp1         [V02    ] (  0,  0   )     int  ->  zero-ref   $
;
; Lcl frame size = 16

G_M61862_IG01:
       push     rbp
→→→→→→;; size=1 bbWeight=1 PerfScore 1.00
G_M61862_IG02:
       call     rax      ; virtual
       ret      $
→→→→→→;; size=3 bbWeight=0.50 PerfScore 2.00
RWD00  →dq→3FE0000000000000h→;          0.5
RWD08  →dd→1
       →dd→2

; Total bytes of code 4, prolog size 1, PerfScore 3.00, instruction count 3, allocated bytes for code 32 (MethodHash=35d50e59) for method C:M(int):this (opt)
; ============================================================

`)
	if got := m.String(); got != want {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
}

func TestPattern(t *testing.T) {
	const (
		push  = "Shop.Ring`1[int]:Push(int):this"
		most  = "Shop.Till+Drawer:Max[Shop.Coin](Shop.Coin,int[]):Shop.Coin"
		ctor  = "Program:.ctor():this"
		local = "Program:<Main>g__Sum|0_0(byref):int"
	)
	for pattern, want := range map[string][]string{
		"*": {push, most, ctor, local}, "*:*": {push, most, ctor, local},
		"Push": {push}, "Ring:Push": {push}, "Ring`1:P*": {push}, "Shop.Ring`1[int]:Push": {push}, "Ring::Push": {push},
		"Max": {most}, "Drawer:*": {most}, "Till+Drawer:Max[Shop.Coin]": {most}, "Max(*,int[])": {most},
		"Shop.*:*": {push, most}, "Push\u00a0.ctor\r\n": {push, ctor}, "*Sum*": {local}, "Program:*": {ctor, local},
		push: {push}, most: {most}, local: {local}, "Push(int):this": {push},
		"": nil, "Pus": nil, "ing:Push": nil, "Ring`1[long]:Push": nil, "Push(long)": nil, "this": nil, "*byref*": nil,
		"Coin:*": nil, "([\xff": nil,
	} {
		var got []string
		for _, name := range []string{push, most, ctor, local} {
			if listing.ParsePattern(pattern).Matches(name) {
				got = append(got, name)
			}
		}
		if strings.Join(got, " ") != strings.Join(want, " ") {
			t.Errorf("%q matches %q, want %q", pattern, got, want)
		}
	}
}
