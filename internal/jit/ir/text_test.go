package ir

import (
	"strings"
	"testing"
)

// everything uses each part of the text form, as String writes it.
const everything = `func (ref, [byref, i32], [], memory(40, 8){ref@8} -> [f64, u8]) optimized
scope 0 "Outer"
scope 1 "Inner" @0:12
slot s0 struct(16, 8){ref@0, i32@8} local 2 home -16 declared "Pair" promoted i32@8 (v3, 7)
slot s1 byref exposed pinned note "why"
region r0 catch class type("E") handler b3 outer r1
region r1 filtered filter b4 handler b5
b0: in r0 weight 2.5
  v0 = param ref #0
  v3 = load.u16 i32 v0 #8 faults volatile invariant nonnegative @1:4
  check.ult -3, v3 #index
  v128 = newarray ref type("S", 0x1000) 5L #2 nonnull text
  move memory(24, 8){byref@16} &s0+8, static("F")-4
  v9 = call virtual 3 "M" note "virtual" (ref -> f32) object("text")
  v10 = result f32 v9 #0
  v11 = call selector 266 "I" (ref, v128) null, v128(0x0)
  v12 = call indirect (-> memory(64, 8){}) &s0, entry("G")
  v13 = call "D" via cell("D", 0x2000) ()
  switch v3 -> b2, b1, b1
b1: from b2, b0, b0
  v14 = phi f64 1e+100, -0.0, -0.0
  v15 = add f64 v14, f64(0x7ff8000000000000)
  return v15, 1
b2:
  branch.une v10, 0.1f -> b1, b6
b6: cold
  v16 = state {0, 1 i32@4} &s0, v3 #9
  v17 = state {} #2
  countdown counter("C") v16
  trap v17
b3:
  v20 = param ref #0
  tailcall "T" (byref) byref(0x0)
b4:
  unreachable
b5:
  unreachable
`

func mustParse(t *testing.T, text string) *Func {
	t.Helper()
	f, err := Parse(text)
	if err != nil {
		t.Fatalf("%v\n%s", err, text)
	}
	return f
}

func TestTextRoundTrips(t *testing.T) {
	pasted := "\ufeff" + strings.NewReplacer("\n", " // note\r\n", "  ", "\u00a0\t").Replace(everything)
	for _, text := range []string{everything, pasted} {
		f := mustParse(t, text)
		if err := f.Verify(); err != nil {
			t.Error(err)
		}
		if got := f.String(); got != everything {
			t.Errorf("got\n%s", got)
		}
	}
}

func TestParseErrors(t *testing.T) {
	for text, want := range map[string]string{
		"":                                   `expected "func"`,
		"func (i33)":                         `line 1, column 7: "i33" is not a kind`,
		"func ()\nreturn":                    "line 2, column 1: a value needs a block",
		"func ()\nb:\nb:":                    "line 3, column 1: b is defined twice",
		"func ()\nb:\n  frob":                `line 3, column 3: "frob" is not an operation`,
		"func ()\nb:\n  return x":            "line 3, column 10: there is no value x",
		"func ()\nb:\n  return 5000000000":   "5000000000 is out of range",
		"func ()\nb: from b\n  return":       "line 2, column 4: these are not the edges",
		"func ()\nslot s struct(4,4){i64@0}": "i64@0 lies outside its shape",
	} {
		if _, err := Parse(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}

func TestTextSizeIsLimited(t *testing.T) {
	text := everything + strings.Repeat(" ", maxTextBytes-len(everything))
	mustParse(t, text)
	if _, err := Parse(text + " "); err == nil || err.Error() != "the text is larger than 16 MiB" {
		t.Errorf("got %v", err)
	}
}

func FuzzParse(f *testing.F) {
	f.Add(everything)
	f.Fuzz(func(t *testing.T, text string) {
		parsed, err := Parse(text)
		if err != nil || parsed.Verify() != nil {
			return
		}
		if printed := parsed.String(); mustParse(t, printed).String() != printed {
			t.Errorf("does not read back:\n%s", printed)
		}
	})
}

func TestVerifyRejects(t *testing.T) {
	for body, want := range map[string]string{
		"x = add i32 1, 2":                                        "no terminator",
		"jump -> b0":                                              "the entry has predecessors",
		"branch.eq 1, 2 -> b1\nb1:\nreturn":                       "cannot have 1 successors",
		"x = add i32 1\nreturn":                                   "wants 2 arguments",
		"x = add i32 1, 2L\nreturn":                               "wrong types",
		"store.f32 0L, 1.0\nreturn":                               "wrong types",
		"return 1":                                                "wants 0 arguments",
		"nullcheck ref(8)\nreturn":                                "must be zero",
		"x = neg i32 y\ny = neg i32 1\nreturn":                    "does not dominate",
		"poll\nx = param i32 #0\nreturn":                          "is not first",
		"call \"F\" (i32) 1L\nreturn":                             "argument 0 is i64, not i32",
		"c = call \"F\" (-> i32)\npoll\nx = result i32 c\nreturn": "does not follow its call",
		"jump -> b1\nb1:\nx = phi i32 1, 2\nreturn":               "an argument for each predecessor",
		"branch.eq 1, 2 -> b1, b1\nb1:\nx = phi i32 1, 2\nreturn": "has two arguments for b0",
		"x = thread i64\nreturn\nregion r finally handler h\nh:\nnullcheck x\nunreachable": "does not dominate",
	} {
		if err := mustParse(t, "func (i32)\nb0:\n"+body).Verify(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", body, err, want)
		}
	}
}
