package importer_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/ilk/ilk/internal/corelib/builtin"
	"github.com/ilk/ilk/internal/ilasm"
	"github.com/ilk/ilk/internal/jit/importer"
	"github.com/ilk/ilk/internal/metadata"
	"github.com/ilk/ilk/internal/types"
)

const preamble = `
.assembly extern mscorlib {}
.assembly test {}
.class sealed Pair extends [mscorlib]System.ValueType { .field public int32 a .field public int64 b }
.class abstract Shape extends [mscorlib]System.Object {
	.field public int32 sides
	.method public specialname rtspecialname instance void .ctor() { ret }
	.method public virtual abstract instance int32 Area() {}
}
.method static int32 Id(int32 x) { ldarg.0 ret }
.method static vararg void Any() { ret }
`

// assemble loads IL on the built-in core, and returns its global method M. In
// the text, semicolons stand for line breaks.
func assemble(t testing.TB, text string) (*fakeRuntime, *types.Method) {
	t.Helper()
	core := must(metadata.Parse("core", must(builtin.Assembly())))
	rt := newRuntime(t, core, func(string) (*metadata.Image, error) { return core, nil })
	image, err := ilasm.Assemble("test.il", []byte(preamble+strings.ReplaceAll(text, ";", "\n")))
	if err != nil {
		t.Fatal(err)
	}
	return rt, rt.Add(must(metadata.Parse("test", image))).GlobalType().Method("M", -1)
}

func method(body string) string {
	return ".method static int32 M(int32 n, object o) { .locals init (int32 i, valuetype Pair p);" + body + ";}"
}

func TestInvalidIL(t *testing.T) {
	const catch = " catch [mscorlib]System.Object "
	for _, c := range []struct{ body, want string }{
		{"nop; pop", "IL_0001: the stack has 0 values where 1 are needed"},
		{"ret", "the stack has 0 values"},
		{"call int32 Id(int32); ret", "the stack has 0 values"},
		{"ldc.i4.0; dup; ret", "IL_0002: ret leaves 1 values"},
		{".maxstack 1;" + strings.Repeat("ldnull;", 17) + "throw", "beyond .maxstack 1"},
		{"nop", "runs past the end"},
		{"ldarg.0; brtrue.s L; L: ldarg.0; brfalse.s L", "runs past the end"},
		{".emitbyte 0x24", "unknown opcode 24"},
		{".emitbyte 0x20", "ldc.i4 is truncated"},
		{"br.s 9", "jumps out of the method"},
		{"br.s 1; ldc.i4 5; ret", "IL_0003 is not the start of an instruction"},
		{"ldarg.1; br.s L; volatile.; L: ldind.i4; ret", "is not the start of an instruction"},
		{"ldarg.2; ret", "no argument 2"},
		{"ldloca.s 2; pop; ldc.i4.0; ret", "no local 2"},
		{".emitbyte 0x28; .emitbyte 0xFF; .emitbyte 0; .emitbyte 0; .emitbyte 0x06; ret", "token 0x060000FF is bad"},
		{".emitbyte 0x8C; .emitbyte 1; .emitbyte 0; .emitbyte 0; .emitbyte 0x06; ret", "token 0x06000001 is bad"},
		{".emitbyte 0x72; .emitbyte 1; .emitbyte 0; .emitbyte 0; .emitbyte 0x02; ret", "token 0x02000001 is bad"},

		{"ldarg.0; brtrue.s L; ldc.i4.1; L: ldc.i4.0; ret", "with 0 and with 1 values"},
		{"L: ldc.i4.1; br.s L", "with 0 and with 1 values"},
		{"ldarg.0; brtrue.s A; ldc.i4.1; br.s B; A: ldc.r8 1; B: ret", "paths join with int32 and with float64"},
		{"ldarg.0; brtrue.s A; ldloc.1; br.s B; A: ldnull; B: throw", "paths join with Pair and with an object"},

		{"ldc.r8 1; ret", "found float64 where int32 is needed"},
		{"ldloc.1; ret", "found Pair where int32 is needed"},
		{"ldc.i4.0; stloc.1", "found int32 where Pair is needed"},
		{"ldc.r4 1; ldc.i4.1; add; ret", "float32 and int32 cannot be operands"},
		{"ldloc.1; dup; ceq; ret", "Pair and Pair cannot be operands"},
		{"ldc.r8 1; dup; and; ret", "found float64 where an integer is needed"},
		{"ldc.r8 1; ldc.i4.1; shl; ret", "found float64 where an integer is needed"},
		{"ldc.r8 1; brtrue.s L; L: ret", "neither true nor false"},
		{"ldarg.0; ckfinite; ret", "a floating-point number is needed"},
		{"ldc.r8 1; ldind.i4; ret", "an address is needed"},
		{"ldarg.0; ldlen; ret", "an object is needed"},
		{"ldarg.1; ldarg.1; ldelem.i4; ret", "an integer is needed"},
		{"ldloc.1; ldfld int32 Shape::sides; ret", "Pair has no field"},
		{"ldarg.0; dup; localloc; pop; ret", "localloc has more than its size"},
		{"ldsfld int32 Shape::sides; ret", "is not static"},
		{"ldarg.1; unbox Shape; ret", "not a value type"},
		{"sizeof void; ret", "no values of type"},

		{"ldarg.0; .emitbyte 0x6F; .emitbyte 1; .emitbyte 0; .emitbyte 0; .emitbyte 0x06; ret", "callvirt names the static method"},
		{"ldarg.0; newobj instance int32 Shape::Area(); ret", "is not a constructor"},
		{"jmp int32 Id(int32)", "a method of the same signature"},
		{"call vararg void Any(); ldc.i4.0; ret", "vararg calling convention is not supported"},
		{"arglist; pop; ldc.i4.0; ret", "arglist is not supported"},
		{"ldarg.0; tail. call int32 Id(int32); nop; ret", "must be followed by ret"},
		{"ldarg.0; dup; tail. call int32 Id(int32); ret", "a tail call leaves 1 values"},
		{"tail. ldarg.0; ret", "tail. cannot precede ldarg"},
		{"volatile. ldarg.0; ret", "volatile. cannot precede"},
		{"unaligned. 1 ldarg.0; ret", "unaligned. cannot precede"},
		{"ldnull; call int32 Id(int32); ret", "found an object where int32 is needed"},
		{"ldnull; ldarg.0; call bool [mscorlib]System.Object::ReferenceEquals(object, object); ret", "found int32 where an object is needed"},
		{"readonly. ldarg.0; ret", "readonly. cannot precede"},
		{"constrained. int32 ldarg.0; ret", "constrained. cannot precede"},
		{"ldarg.1; unaligned. 3 ldind.i4; ret", "unaligned. takes 1, 2 or 4"},

		{"rethrow", "rethrow is outside a catch"},
		{"endfinally", "endfinally is not directly inside"},
		{"ldc.i4.0; endfilter", "endfilter is outside"},
		{".try { ldc.i4.0; ret } finally { endfinally }", "ret is inside a try"},
		{".try { br.s L } finally { endfinally } L: ldc.i4.0; ret", "leaves a try block without leave"},
		{".try { nop } finally { endfinally }", "without an exception"},
		{".try { leave.s L } finally { leave.s L } L: ldc.i4.0; ret", "by the wrong instruction"},
		{"br.s A; .try { nop; A: leave.s L } finally { endfinally } L: ldc.i4.0; ret", "middle of a try block"},
		{"ldnull; .try { leave.s L } finally { endfinally } L: ldc.i4.0; ret", "not empty on entry to the try"},
		{"br.s A; .try { leave.s L } finally { A: endfinally } L: ldc.i4.0; ret", "without an exception"},
		{".try { leave.s L }" + catch + "{ pop; ldc.i4.8; localloc; leave.s L } L: ldc.i4.0; ret", "localloc is inside a handler"},
		{"A: nop; B: leave.s L; C: leave.s L; D: endfinally; E: endfinally; L: ldc.i4.0; ret;" +
			".try A to C fault handler D to E; .try B to D fault handler E to L", "not properly nested"},
		{"A: leave.s L; B: endfinally; L: ldc.i4.0; ret; .try A to L fault handler B to L", "not properly nested"},
		{"A: leave.s L; B: endfinally; C: endfinally; L: ldc.i4.0; ret; .try A to B fault handler B to C; .try A to B fault handler B to C", "not properly nested"},
		{"A: nop; B: leave.s L; C: endfinally; D: endfinally; L: ldc.i4.0; ret; .try B to C fault handler D to L; .try A to C fault handler C to D", "not properly nested"},
		{".try { leave.s L } filter { pop; .try { leave.s A } fault { endfinally } A: ldc.i4.1; endfilter } { throw } L: ldc.i4.0; ret", "not properly nested"},
		{"ldc.i4 5; ret; endfinally; .try 0 to 2 fault handler 6 to 7", "does not cover whole instructions"},
	} {
		rt, m := assemble(t, method(c.body))
		for _, optimize := range []bool{false, true} {
			var failure *types.Error
			err := new(compiler).run(rt, m, importer.Options{Optimize: optimize})
			if !errors.As(err, &failure) || failure.Kind != types.InvalidProgram ||
				!strings.Contains(failure.Message, m.String()) || !strings.Contains(failure.Message, c.want) {
				t.Errorf("%s\ngot  %v\nwant an invalid program with %q", c.body, err, c.want)
				break
			}
		}
	}
}

func TestClausesAreLimited(t *testing.T) {
	for want, test := range map[string]struct {
		most int
		body func(n int) string
	}{
		"more than 65535 exception clauses": {65535, func(n int) string {
			return "ldc.i4.0; ret;" + strings.Repeat(".try { throw } fault { endfinally }", n)
		}},
		"nested more than 1024 deep": {1024, func(n int) string {
			text := "A: leave L; B0: ;"
			for i := range n {
				text += fmt.Sprintf(".try A to B%d fault { endfinally } B%d: ;", i, i+1)
			}
			return text + "L: ldc.i4.0; ret"
		}},
	} {
		compile := func(n int) error {
			rt, m := assemble(t, method(test.body(n)))
			return new(compiler).run(rt, m, importer.Options{})
		}
		if err := compile(test.most); err != nil {
			t.Error(err)
		}
		if err := compile(test.most + 1); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestLoadFailuresCountOnlyWhereReachable(t *testing.T) {
	const missing = "brtrue.s L; call void [mscorlib]System.Missing::Method(); L: ldc.i4.0; ret"
	rt, m := assemble(t, method("ldc.i4.1;"+missing))
	if err := new(compiler).runAll(rt, m); err != nil {
		t.Errorf("unreachable: %v", err)
	}
	rt, m = assemble(t, method("ldarg.0;"+missing))
	var failure *types.Error
	if err := new(compiler).runAll(rt, m); !errors.As(err, &failure) || failure.Kind != types.TypeLoad {
		t.Errorf("reachable: got %v, want a failure to load the type", err)
	}
}

// TestDamagedIL changes bytes of real methods. Each must then be rejected, or give well-formed IR.
func TestDamagedIL(t *testing.T) {
	rt := frameworkRuntime(t)
	random := rand.New(rand.NewPCG(1, 2))
	var c compiler
	failures := 0
	for _, m := range closedMethods(rt.Core, rt.Known.Int32) {
		if int(m.Token.RID())%*every != 0 {
			continue
		}
		for range *damage {
			body := *m.Body()
			body.Code = slices.Clone(body.Code)
			at := random.IntN(len(body.Code))
			if body.Code[at] = byte(random.Uint32()); random.IntN(2) == 0 {
				body.Code[at] = body.Code[random.IntN(len(body.Code))]
			}
			var failure *types.Error
			var format *metadata.FormatError
			err := c.runAll(rt, rt.NewMethod(m.Owner, "Damaged", m.Sig(), &body))
			if err != nil && !errors.As(err, &failure) && !errors.As(err, &format) {
				t.Errorf("%v with %#x at IL_%04x: %v", m, body.Code[at], at, err)
				if failures++; failures == 10 {
					t.FailNow()
				}
			}
		}
	}
}
