package amd64_test

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	"github.com/ilk/ilk/internal/jit/amd64"
	"github.com/ilk/ilk/internal/jit/amd64/asm"
	"github.com/ilk/ilk/internal/jit/backend"
	"github.com/ilk/ilk/internal/listing"
)

func row(name string) int64 {
	op, _ := asm.Find(name)
	return op.Encode(0)
}

// Each test gives a method, and instructions that its listing must have in a row.
func TestSelection(t *testing.T) {
	for name, test := range map[string]struct{ ir, want string }{
		"scaled index": {`func (ref, i32 -> i32)
entry:
  a = param ref #0
  n = param i32 #1
  i = add i32 n, 1
  w = extendu i64 i
  s = shl i64 w, 2
  p = add byref a, s
  x = load.i32 i32 p #16
  return x`, "add esi, 1; mov eax, dword ptr [rdi+4*rsi+0x10]"},

		"one load for a sum that is also an address": {`func (byref, i64 -> i64)
entry:
  p = param byref #0
  i = param i64 #1
  t = load.i64 i64 p
  e = add i64 i, t
  x = load.i64 i64 e
  y = xor i64 e, x
  return y`, "mov rax, qword ptr [rdi]; lea rcx, [rsi+rax]"},

		"update in place": {`func ()
entry:
  x = load.i64 i64 static("S", 0x2000)
  y = add i64 x, 1L
  store.i64 static("S", 0x2000), y
  return`, "add qword ptr [0x2000], 1"},

		"type test": {`func (ref)
entry:
  o = param ref #0
  t = load.i64 i64 o faults
  check.eq t, type("T", 0x3000) #arraytype
  return`, "cmp qword ptr [rdi], 0x3000; jne SHORT"},

		"sum that keeps its operands": {`func (i64, i64 -> i64)
entry:
  a = param i64 #0
  b = param i64 #1
  c = add i64 a, b
  d = xor i64 c, a
  e = xor i64 d, b
  return e`, "lea rax, [rdi+rsi]"},

		"constant from the pool": {`func (f64 -> f64)
entry:
  x = param f64 #0
  y = mul f64 1.5, x
  return y`, "vmulsd xmm0, xmm0, qword ptr [reloc @RWD00]"},

		"interface tail call": {`func (ref)
entry:
  o = param ref #0
  tailcall selector 262 "I:F" (ref) o`, "mov rax, qword ptr [rdi]; mov rax, qword ptr [rax+0x48]; cmp dword ptr [rax+0x10], 262; jne SHORT"},

		"vector test and branch": {fmt.Sprintf(`func (byref)
entry:
  p = param byref #0
  v = load.v256 v256 p
  k = vector v256 1L, 2L, 3L, 4L
  d = machine v256 k, v #%d
  z = machine i32 d, d, %d #%d
  check.ne z, 0 #index
  return`, row("vpxor"), asm.Equal, row("vptest")), "vptest ymm0, ymm0; jne SHORT"},
	} {
		t.Run(name, func(t *testing.T) {
			f, listed := parse(t, "%s", test.ir), &listing.Method{Name: "M"}
			f.Optimized = true
			code, err := new(amd64.Compiler).Compile(f, backend.Options{Verify: true, Listing: listed})
			if err != nil {
				t.Fatal(err)
			}
			var lines []string
			var listedBytes []byte
			for _, b := range listed.Blocks {
				for _, in := range b.Instructions {
					lines, listedBytes = append(lines, in.Mnemonic+" "+in.Operands), append(listedBytes, in.Bytes...)
				}
			}
			if !strings.Contains(strings.Join(lines, "; "), test.want) {
				t.Errorf("want %q in\n%v", test.want, listed)
			}
			if !bytes.HasPrefix(code.Bytes, listedBytes) || len(listed.Data) == 0 && len(listedBytes) != len(code.Bytes) {
				t.Errorf("the listing has %x, and the code %x", listedBytes, code.Bytes)
			}
		})
	}
}

func TestUnsupportedOperationIsNamed(t *testing.T) {
	f := parse(t, "func (v128 -> v128)\nentry:\n x = param v128 #0\n y = add v128 x, x\n return y")
	if _, err := new(amd64.Compiler).Compile(f, backend.Options{}); err == nil || !strings.Contains(err.Error(), "add on v128") {
		t.Errorf("got %v", err)
	}
}

func BenchmarkBaseline(b *testing.B) {
	text := "func (ref -> i32)\nslot this ref home -8\nslot n i32 home -12\nentry:\n o = param ref #0\n store.ref &this, o\n poll\n"
	for i := range 8 {
		text += fmt.Sprintf(` o%[1]d = load.ref ref &this
 x%[1]d = load.i32 i32 o%[1]d #8 faults
 n%[1]d = load.i32 i32 &n
 s%[1]d = add i32 x%[1]d, n%[1]d
 c%[1]d = call "F" (ref, i32 -> i32) o%[1]d, s%[1]d
 r%[1]d = result i32 c%[1]d #0
 store.i32 &n, r%[1]d
 branch.lt r%[1]d, 0 -> done, next%[1]d
next%[1]d:
`, i)
	}
	f := parse(b, "%s jump -> done\ndone:\n return 0", text)
	var c amd64.Compiler
	b.ReportAllocs()
	for b.Loop() {
		must(c.Compile(f, backend.Options{}))
	}
}
