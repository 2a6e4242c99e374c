package importer_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/ilk/ilk/internal/jit/importer"
	"github.com/ilk/ilk/internal/jit/ir"
	"github.com/ilk/ilk/internal/types"
)

// outline lists the calls in f, each with its note, and the operations of interest.
func outline(f *ir.Func) string {
	var words []string
	for _, b := range f.Blocks {
		for _, v := range b.Values {
			switch v.Op {
			case ir.Call, ir.TailCall:
				word := v.Op.String()
				if m, ok := v.Callee().Method.(*types.Method); ok {
					word += " " + m.Name
				}
				if note := v.Callee().Note; note != "" {
					word += " (" + note + ")"
				}
				words = append(words, word)
			case ir.Trap:
				words = append(words, "trap ("+v.Args[0].Frame().Resume.(*importer.Point).Reason+")")
			case ir.New, ir.Branch, ir.Check, ir.Move, ir.Barrier, ir.InitType, ir.NullCheck:
				word := v.Op.String()
				if v.Flags&ir.Volatile != 0 {
					word = "volatile " + word
				}
				words = append(words, word)
			}
		}
	}
	return strings.Join(words, ", ")
}

const (
	typeOf  = "; call class [mscorlib]System.Type [mscorlib]System.Type::GetTypeFromHandle(valuetype [mscorlib]System.RuntimeTypeHandle);"
	equals  = "call bool [mscorlib]System.Type::op_Equality(class [mscorlib]System.Type, class [mscorlib]System.Type);"
	orCall  = "brtrue.s L; ldc.i4.0; call int32 Id(int32); ret; L: ldc.i4.1; ret"
	callF   = "ldarg.0; call int32 F(int32); ret"
	classes = `
.class Square extends Shape {
	.method public specialname rtspecialname instance void .ctor() { ret }
	.method public virtual instance int32 Area() { ldc.i4.4 ret }
}
.class sealed Tile extends Square {}
.class sequential sealed Large extends [mscorlib]System.ValueType { .size 100 .field public static valuetype Large one }`
)

func TestBaselineExpansions(t *testing.T) {
	for _, c := range []struct{ name, body, want string }{
		{"equal types", "ldtoken int32" + typeOf + "ldtoken int32" + typeOf + equals + orCall, ""},
		{"unequal types", "ldtoken int32" + typeOf + "ldtoken Pair" + typeOf + equals + orCall, "call Id"},
		{"GetType", "ldarg.1; callvirt instance class [mscorlib]System.Type object::GetType(); ldtoken Pair" + typeOf + equals + "ret", ""},
		{"box and test", "ldarg.0; box int32;" + orCall, ""},
		{"box and cast", "ldarg.0; box int32; isinst Pair;" + orCall, "call Id"},
		{"box and unbox", "ldarg.0; box int32; isinst int32; unbox.any int32; ret", ""},
		{"constant divisor", "ldarg.0; ldc.i4.7; div; ret", ""},
		{"unknown divisor", "ldarg.0; dup; div; ret", "check, check"},
		{"tail call", "ldarg.0; tail. call int32 Id(int32); ret", "tailcall Id"},
		{"tail call that throws", "ldarga.s 0; tail. constrained. typedref callvirt instance int32 object::GetHashCode(); ret", "new, call .ctor, call Throw (never returns)"},
		{"store to the heap", "ldarg.1; ldarg.1; stind.ref; ldc.i4.0; ret", "barrier"},
		{"store to the frame", "ldarga.s 1; ldarg.1; stind.ref; ldc.i4.0; ret", ""},
		{"struct copied once", "ldsfld valuetype Large Large::one; ldarg.1; pop; .locals (valuetype Large l); stloc l; ldc.i4.0; ret", "move"},
		{"volatile struct", "volatile. ldsfld valuetype Large Large::one; pop; ldc.i4.0; ret", "volatile move"},
		{"struct kept from a store", "ldsfld valuetype Large Large::one; ldarg.1; ldc.i4.0; stind.i4; .locals (valuetype Large l); stloc l; ldc.i4.0; ret", "move, move"},
	} {
		rt, m := assemble(t, classes+method(c.body))
		var k compiler
		if err := k.run(rt, m, importer.Options{}); err != nil {
			t.Errorf("%s: %v", c.name, err)
		} else if got := outline(&k.f); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func TestInlining(t *testing.T) {
	costly := strings.Repeat("ldarg.0; mul;", 40)
	for _, c := range []struct{ name, callee, body, want string }{
		{"nested", "{ ldarg.0; call int32 Id(int32); ret }", callF, ""},
		{"constant prunes", "{ ldarg.0; brfalse.s L; ldarg.0;" + costly + "ret; L: ldc.i4.0; ret }", "ldc.i4.0; call int32 F(int32); ret", ""},
		{"costly", "{ ldarg.0;" + costly + "ret }", callF, "call F (too costly)"},
		{"costly in a loop", "{ ldarg.0;" + costly + "ret }", "L: ldarg.0; call int32 F(int32); brtrue.s L; ldc.i4.0; ret", "branch"},
		{"modest", "{ ldarg.0;" + strings.Repeat("ldarg.0; mul;", 12) + "ret }", callF, "call F (too costly)"},
		{"large", "{ ldarg.0;" + costly + costly + "ret }", callF, "call F (too large)"},
		{"asked for", "aggressiveinlining { ldarg.0;" + costly + costly + "ret }", callF, ""},
		{"forbidden", "noinlining { ldarg.0; ret }", callF, "call F (marked NoInlining)"},
		{"synchronized", "synchronized { ldarg.0; ret }", callF, "call F (synchronized)"},
		{"recursive", "{" + callF + "}", callF, "call F (recursive)"},
		{"catch", "{ .try { leave.s L } catch object { leave.s L } L: ldarg.0; ret }", callF, "call F (has exception handlers)"},
		{"finally", "{ .try { leave.s L } finally { endfinally } L: ldarg.0; ret }", callF, "call ResumeUnwind (never returns)"},
		{"finally in a filter", "{ .try { leave.s L } finally { endfinally } L: ldarg.0; ret }",
			".try { leave.s L } filter { pop; ldarg.0; call int32 F(int32); endfilter } { leave.s L } L: ldc.i4.0; ret",
			"call F (has exception handlers), call EndFilter (never returns)"},
		{"tail call", "{ ldarg.0; tail. call int32 Id(int32); ret }", callF, ""},
		{"localloc", "{ ldarg.0; localloc; ldind.i4; ret }", callF, "call F (needs a frame of its own)"},
		{"invalid", "{ pop; ret }", callF, "call F (cannot be imported)"},
		{"only throws", "{ ldnull; throw }", "ldarg.0; call int32 F(int32); call int32 F(int32); ret", "call F (never returns)"},
		{"new object", "", "newobj instance void Square::.ctor(); callvirt instance int32 Shape::Area(); ret", "new"},
		{"sealed class", "", ".locals (class Tile t); ldloc t; callvirt instance int32 Shape::Area(); ret", "nullcheck"},
		{"after a cast", "", "ldarg.1; castclass Tile; callvirt instance int32 Shape::Area(); ret", "branch, branch, call ThrowCast (never returns), nullcheck"},
		{"open class", "", ".locals (class Square s); ldloc s; callvirt instance int32 Shape::Area(); ret", "call Area (virtual)"},
	} {
		text := classes + method(c.body)
		if c.callee != "" {
			text += ".method static int32 F(int32 x) " + c.callee
		}
		rt, m := assemble(t, text)
		var k compiler
		if err := k.run(rt, m, importer.Options{Optimize: true}); err != nil {
			t.Errorf("%s: %v", c.name, err)
		} else if got := outline(&k.f); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		} else if k.InlineCalls(&k.f) {
			t.Errorf("%s: a second round changed more", c.name)
		}
	}
}

func TestEntryExposesOnlyKeptAddresses(t *testing.T) {
	rt, m := assemble(t, method(`.locals (int32& kept);
		ldloca.s i; stloc kept; ldloca.s p; ldarg.0; stfld int32 Pair::a;
		L: ldloca.s p; ldfld int32 Pair::a; brtrue.s L; ldloc.0; ret`))
	var k compiler
	if err := k.run(rt, m, importer.Options{}); err != nil {
		t.Fatal(err)
	}
	if err := k.run(rt, m, importer.Options{Optimize: true, Entry: k.entries()[0]}); err != nil {
		t.Fatal(err)
	}
	var exposed []bool
	for _, s := range k.f.Slots {
		if exposed = append(exposed, s.Exposed); s.Home == 0 {
			t.Errorf("slot %d has no home", s.ID)
		}
	}
	if want := []bool{false, false, true, false, false}; !slices.Equal(exposed, want) {
		t.Errorf("exposed: got %v, want %v", exposed, want)
	}
}

func TestNeedsOptimizer(t *testing.T) {
	const allocate, loop = "ldc.i4.8; localloc; pop;", "L: ldarg.0; brtrue.s L;"
	for body, want := range map[string]bool{allocate: false, loop: false, "ldc.i4.s 15; pop;" + loop: false, allocate + loop: true} {
		if _, m := assemble(t, method(body+"ldc.i4.0; ret")); importer.NeedsOptimizer(m.Body()) != want {
			t.Errorf("%s: want %v", body, want)
		}
	}
}
