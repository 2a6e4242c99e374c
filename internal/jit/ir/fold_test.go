package ir

import (
	"strings"
	"testing"
)

// The optimizer's tests judge integer folding against an interpreter. These
// cases pin down the canonical forms, floating point and memory.
var foldCases = [][2]string{
	{"x = add i32 2147483647, 1", "-2147483648"},
	{"x = shru i32 -1, 33", "2147483647"},
	{"x = div i32 -2147483648, -1", "div i32 -2147483648, -1"},
	{"x = rem i64 1L, 0L", "rem i64 1L, 0L"},
	{"x = byteswap i32 0x12345680", "-2141834222"},
	{"x = leadingzeros i32 0", "32"},
	{"x = trailingzeros i32 0", "32"},
	{"x = popcount i32 -1", "32"},
	{"x = addchecked i32 2147483647, 1", "addchecked i32 2147483647, 1"},
	{"x = subcheckedu i32 1, 2", "subcheckedu i32 1, 2"},
	{"x = mul i32 8, v0", "shl i32 v0, 3"},
	{"y = add i32 v0, 5; x = sub i32 y, 5", "v0"},
	{"y = load.u8 i32 v1; x = narrow.i16 i32 y", "load.u8 i32 v1"},
	{"y = extend i64 v0; x = truncate i32 y", "v0"},

	{"x = add f32 0.1f, 0.2f", "0.3f"},
	{"x = add f64 0.1, 0.2", "0.30000000000000004"},
	{"x = add f64 v2, 0.0", "add f64 v2, 0.0"},
	{"x = div f64 0.0, 0.0", "div f64 0.0, 0.0"},
	{"x = div f64 v2, 4.0", "mul f64 v2, 0.25"},
	{"x = div f64 v2, 3.0", "div f64 v2, 3.0"},
	{"x = neg f32 0.0f", "-0.0f"},
	{"x = round f64 2.5", "2.0"},
	{"x = round f64 -0.5 #2", "-0.0"},
	{"x = floattoint i32 1e30", "2147483647"},
	{"x = floattoint i64 -1e30", "-9223372036854775808L"},
	{"x = floattoint i32 f64(0x7ff8000000000000)", "0"},
	{"x = floattouint i32 -1.5", "0"},
	{"x = floattouint i64 1e19", "-8446744073709551616L"},
	{"x = uinttofloat f64 -1", "4.294967295e+09"},
	{"x = inttofloat f32 0x4000004000000001L", "4.6116866e+18f"},
	{"x = bitcast i32 -2.0f", "-1073741824"},

	{"x = compare.eq i32 v2, v2", "compare.eq i32 v2, v2"},
	{"x = compare.ne i32 f64(0x7ff8000000000000), 1.0", "0"},
	{"x = compare.une i32 f64(0x7ff8000000000000), 1.0", "1"},
	{"y = compare.lt i32 v2, 1.0; x = compare.eq i32 y, 0", "compare.uge i32 v2, 1.0"},
	{"x = compare.ult i32 null, v1", "compare.ne i32 v1, null"},
	{`x = compare.eq i32 type("A"), type("B")`, "0"},
	{"y = compare.lt i32 v0, 3; check.ne y, 0 #index", "check.lt v0, 3 #index"},
	{"y = and i32 v0, 7; check.ult y, 8 #index", "nothing"},
	{"y = or i32 v0, 257; check.ne y, 0 #overflow", "nothing"},
	{"y = and i32 v0, 7; z = or i32 v0, y; x = compare.ne i32 z, 0", "compare.ne i32 v4, 0"},

	{"x = add byref &s0, 4L", "&s0+4"},
	{"x = cast i64 v1", "cast i64 v1"},
	{"x = cast byref &s0", "&s0"},
	{"x = add i64 v1, 0L", "add i64 v1, 0L"},
	{"y = add byref v1, 16L; x = load.i32 i32 y #4 faults", "load.i32 i32 v1 #20 faults"},
	{"y = add byref v1, 40000L; x = load.i32 i32 y faults", "load.i32 i32 v3 faults"},
	{"x = load.i32 i32 &s0 faults", "load.i32 i32 &s0"},
	{"y = narrow.u16 i32 v0; store.u8 v1, y", "store.u8 v1, v0"},
	{`barrier static("S")`, `barrier static("S")`},
	{`barrier &s0`, "nothing"},
	{`y = new ref type("T") #24; barrier y #8`, "barrier v3 #8"},
	{`y = new ref type("T") #24; nullcheck y`, "nothing"},
	{`y = new ref type("T") #24; x = load.i64 i64 y faults`, `type("T")`},
	{`y = newarray ref type("T") 3L #4; x = load.i32 i32 y #8`, "3"},
	{`y = newarray ref type("T") 3L #2 text; x = load.i64 i64 y #8`, "load.i64 i64 v3 #8"},
}

func TestFold(t *testing.T) {
	const head = "func (i32, ref, f64)\nslot s0 i64\nb:\nv0 = param i32 #0\nv1 = param ref #1\nv2 = param f64 #2\n"
	for _, c := range foldCases {
		f := mustParse(t, head+strings.ReplaceAll(c[0], "; ", "\n"))
		got := "nothing"
		if v := f.Fold(f.Entry().Last()); v != nil && v.Op == Param {
			got = v.Name()
		} else if v != nil {
			got = strings.TrimPrefix(v.String(), v.Name()+" = ")
		}
		if got != c[1] {
			t.Errorf("%s: got %s, want %s", c[0], got, c[1])
		}
	}
}
