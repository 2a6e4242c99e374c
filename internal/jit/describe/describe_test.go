package describe_test

import (
	"reflect"
	"testing"

	"github.com/ilk/ilk/internal/jit/describe"
	"github.com/ilk/ilk/internal/jit/ir"
	"github.com/ilk/ilk/internal/listing"
)

func TestVariables(t *testing.T) {
	f, err := ir.Parse(`func (i32 -> i32) optimized
scope 0 "M"
slot pair struct(16, 8){ref@0, i32@8} declared "Pair" note "copy" promoted ref@0 (null) promoted i32@8 (v3)
slot kept i32 local 0 exposed
slot n i32 argument 0 promoted i32@0 (v1, v2)
entry:
  v1 = param i32 #0
  jump -> body
body: weight 4
  v2 = add i32 v1, v1
  store.i32 &kept, v2
  v3 = mul i32 v2, 3
  return v3
`)
	if err != nil {
		t.Fatal(err)
	}
	m := &listing.Method{Tier: "opt"}
	describe.Method(m, f, describe.Machine{
		Name: "M1", FramePointer: "fp",
		Slot:  func(s *ir.Slot) int32 { return map[int32]int32{1: -4}[s.ID] },
		Value: func(v *ir.Value) string { return map[int32]string{1: "r1", 2: "r2", 3: "r3"}[v.ID] },
	})
	want := []listing.Variable{
		{Name: "arg0", Type: "int", Tracked: 1, Refs: 6, WeightedRefs: 21, Home: "registers"},
		{Name: "loc0", Type: "int", Refs: 1, WeightedRefs: 4, Home: "[fp-0x04]", Notes: []string{"do-not-enreg[X]", "addr-exposed"}},
		{Name: "tmp1", Type: "struct", StructBytes: 16, Notes: []string{`"copy"`, "<Pair>"}},
		{Name: "tmp2", Type: "ref", Notes: []string{`"field V02 (fldOffset=0x0)"`, "P-INDEP"}},
		{Name: "tmp3", Type: "int", Tracked: 2, Refs: 2, WeightedRefs: 8, Home: "r3", Notes: []string{`"field V02 (fldOffset=0x8)"`, "P-INDEP"}},
	}
	if !reflect.DeepEqual(m.Variables, want) {
		t.Errorf("got:\n%v\nwant:\n%v", m, &listing.Method{Variables: want})
	}
}

func TestLaterPhiJoinsItsVariable(t *testing.T) {
	f, err := ir.Parse(`func (i32 -> i32) optimized
scope 0 "M"
slot n i32 argument 0 promoted i32@0 (start)
slot i i32 local 0 promoted i32@0 (next)
entry:
  start = param i32 #0
  jump -> body
body: from entry, body weight 4
  now = phi i32 start, next
  next = add i32 now, 1
  branch.lt now, 9 -> body, done
done:
  return 0
`)
	if err != nil {
		t.Fatal(err)
	}
	m := new(listing.Method)
	describe.Method(m, f, describe.Machine{Slot: func(*ir.Slot) int32 { return 0 }, Value: func(*ir.Value) string { return "r1" }})
	if n, i := m.Variables[0], m.Variables[1]; n.Refs != 1 || i.Refs != 3 {
		t.Errorf("got:\n%v", m)
	}
}
