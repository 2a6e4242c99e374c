package cil

import (
	"encoding/hex"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/ilk/ilk/internal/metadata"
	"github.com/ilk/ilk/internal/testenv"
)

func fromHex(t testing.TB, s string) []byte {
	t.Helper()
	b, err := hex.DecodeString(strings.ReplaceAll(s, " ", ""))
	if err != nil {
		t.Fatal(err)
	}
	return b
}

func TestEveryOpcodeEncodesAndDecodes(t *testing.T) {
	count := 0
	for op := range Opcode(NumOpcodes) {
		if !op.Valid() {
			continue
		}
		count++
		if got, _ := ByName(op.String()); got != op {
			t.Errorf("ByName(%q) = %v", op, got)
		}
		size := op.Size() + op.Operand().Size()
		in, err := Decode(append(op.Append(nil), make([]byte, 9)...), 0)
		if err != nil || in.Op != op || in.Next != size {
			t.Errorf("%v: decoded %+v, %v", op, in, err)
		}
		if _, err := Decode(append(op.Append(nil), make([]byte, 9)...)[:size-1], 0); err == nil {
			t.Errorf("%v decodes without its last byte", op)
		}
	}
	if count != 219 {
		t.Errorf("%d opcodes, want 219", count)
	}
}

// The long form is derived from the name here, and from the numbering in Canonical.
func TestCanonical(t *testing.T) {
	const arg = 77
	for op := range Opcode(NumOpcodes) {
		if !op.Valid() {
			continue
		}
		want := Inst{Op: op, Arg: arg}
		if dot := strings.LastIndexByte(op.String(), '.'); dot >= 0 {
			long, _ := ByName(op.String()[:dot])
			switch suffix := op.String()[dot+1:]; {
			case suffix == "s":
				want.Op = long
			case suffix == "m1":
				want = Inst{Op: long, Arg: -1}
			case len(suffix) == 1 && suffix[0] <= '9':
				want = Inst{Op: long, Arg: int64(suffix[0] - '0')}
			}
		}
		if got := (Inst{Op: op, Arg: arg}).Canonical(); got != want {
			t.Errorf("%v: got %+v, want %+v", op, got, want)
		}
	}
}

func TestOperands(t *testing.T) {
	for code, want := range map[string]Inst{
		"1F FF":                     {LdcI4S, 0, 2, -1},
		"11 FF":                     {LdlocS, 0, 2, 255},
		"FE09 FFFF":                 {Ldarg, 0, 4, 65535},
		"20 00000080":               {LdcI4, 0, 5, math.MinInt32},
		"21 00000000 00000080":      {LdcI8, 0, 9, math.MinInt64},
		"22 0000C0FF":               {LdcR4, 0, 5, 0xFFC00000},
		"2B FE":                     {BrS, 0, 2, 0},
		"38 01000000 00 2A":         {Br, 0, 5, 6},
		"72 01000070":               {Ldstr, 0, 5, 0x70000001},
		"45 00000000 2A":            {Switch, 0, 5, 0},
		"45 01000000 F7FFFFFF 2A00": {Switch, 0, 9, 1},
	} {
		if got, err := Decode(fromHex(t, code), 0); got != want || err != nil {
			t.Errorf("%s: got %+v, %v; want %+v", code, got, err, want)
		}
	}
	code := fromHex(t, "00 45 02000000 F2FFFFFF 01000000 00 2A")
	in, _ := Decode(code, 1)
	if a, b := in.SwitchTarget(code, 0), in.SwitchTarget(code, 1); a != 0 || b != 15 {
		t.Errorf("switch targets are %d and %d, want 0 and 15", a, b)
	}
	for _, code := range []string{"22 0000C03F", "23 00000000 0000F83F"} {
		if in, _ := Decode(fromHex(t, code), 0); in.Float() != 1.5 {
			t.Errorf("%s: got %v, want 1.5", code, in.Float())
		}
	}
}

func TestMalformedCode(t *testing.T) {
	for code, want := range map[string]string{
		"":                     "IL_0000: control runs past the end of the method",
		"24":                   "IL_0000: unknown opcode 24",
		"FE":                   "IL_0000: unknown opcode FE",
		"FEFF":                 "IL_0000: unknown opcode FE FF",
		"20 00":                "IL_0000: ldc.i4 is truncated",
		"2B 00":                "IL_0000: br.s jumps out of the method",
		"2B FD":                "IL_0000: br.s jumps out of the method",
		"45 FFFFFFFF":          "IL_0000: switch is truncated",
		"45 01000000 00000080": "IL_0000: switch jumps out of the method",
	} {
		if _, err := Decode(fromHex(t, code), 0); err == nil || err.Error() != want {
			t.Errorf("%s: got %v, want %s", code, err, want)
		}
	}
}

// fatBody has locals, a small section with a catch, then a fat one with a filter.
const fatBody = "1B30 0300 06000000 02000011 00000000002A 0000" +
	"81 10 0000  0000 0000 01 0100 02 05000001" +
	"41 1C0000  01000000 00000000 03000000 04000000 02000000 03000000"

func TestParseBody(t *testing.T) {
	for text, want := range map[string]Body{
		"0A 002A": {Code: []byte{0, 0x2A}, MaxStack: 8},
		fatBody: {Code: []byte{0, 0, 0, 0, 0, 0x2A}, MaxStack: 3, InitLocals: true, LocalSig: 0x11000002, Clauses: []Clause{
			{Kind: ClauseCatch, TryEnd: 1, HandlerStart: 1, HandlerEnd: 3, Class: 0x01000005},
			{Kind: ClauseFilter, TryEnd: 3, FilterStart: 3, HandlerStart: 4, HandlerEnd: 6},
		}},
	} {
		data := fromHex(t, text)
		if got, err := ParseBody(data); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("got %+v, %v; want %+v", got, err, want)
		}
		for size := range data {
			if _, err := ParseBody(data[:size]); err == nil {
				t.Errorf("the first %d bytes of %s parse", size, text)
			}
		}
	}
}

func TestMalformedBody(t *testing.T) {
	for _, c := range []struct {
		at    int
		value byte
		want  string
	}{
		{0, 0x18, "malformed header"},
		{1, 0x20, "malformed header"},
		{11, 0x02, "malformed header"},
		{7, 0xFF, "truncated"},
		{24, 3, "clause 0 has the unknown kind 0x3"},
		{28, 7, "clause 0 lies outside the method"},
		{60, 6, "clause 1 lies outside the method"},
	} {
		data := fromHex(t, fatBody)
		data[c.at] = c.value
		if _, err := ParseBody(data); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("byte %d = %#x: got %v, want %q", c.at, c.value, err, c.want)
		}
	}
}

func FuzzBody(f *testing.F) {
	f.Add(fromHex(f, fatBody))
	f.Add(fromHex(f, "2E 45 01000000 F7FFFFFF 2BF5"))
	f.Fuzz(func(t *testing.T, data []byte) {
		body, _ := ParseBody(data)
		for _, c := range body.Clauses {
			if max(c.TryEnd, c.HandlerEnd, c.FilterStart) > len(body.Code) {
				t.Fatalf("clause %+v is outside the code", c)
			}
		}
		for offset := range body.Code {
			if in, err := Decode(body.Code, offset); err == nil && (in.Next <= offset || in.Next > len(body.Code)) {
				t.Fatalf("instruction %+v is outside the code", in)
			}
		}
	})
}

func eachBody(t testing.TB, path string, visit func(*metadata.Image, metadata.MethodDef, Body)) {
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	img, err := metadata.Parse(path, data)
	if err != nil {
		t.Fatal(err)
	}
	for rid := range img.AllRows(metadata.TableMethodDef).All() {
		if def := img.MethodDef(rid); def.RVA != 0 {
			body, err := ParseBody(img.DataAt(def.RVA))
			if err != nil {
				t.Fatalf("%s: %s: %v", path, def.Name, err)
			}
			visit(img, def, body)
		}
	}
}

// stackEffect returns how many entries an instruction pops and pushes.
func stackEffect(img *metadata.Image, def metadata.MethodDef, in Inst) (pops, pushes int) {
	info, tok := in.Op.Info(), in.Token()
	if info.Pops != Varies {
		return int(info.Pops), int(info.Pushes)
	}
	if tok.Table() == metadata.TableMethodSpec {
		tok = img.MethodSpec(tok.RID()).Method
	}
	blob := def.Signature
	switch tok.Table() {
	case metadata.TableMethodDef:
		blob = img.MethodDef(tok.RID()).Signature
	case metadata.TableMemberRef:
		blob = img.MemberRef(tok.RID()).Signature
	case metadata.TableStandAloneSig:
		blob, pops = img.StandAloneSig(tok.RID()), 1
	}
	sig := img.Sig(blob)
	h := sig.MethodHeader()
	if sig.SkipCustomMods(); sig.Peek() != metadata.ElemVoid {
		pushes = 1
	}
	switch {
	case in.Op == Ret:
		return pushes, 0
	case in.Op == Newobj:
		return h.Params, 1
	case h.Conv.HasThis():
		pops++
	}
	return pops + h.Params, pushes
}

// The compiler's code is the judge of the table: by its stack effects and flows, every method must balance.
func TestFrameworkStacksBalance(t *testing.T) {
	paths, _ := filepath.Glob(filepath.Join(testenv.Framework(t), "*.dll"))
	methods := 0
	for _, path := range paths {
		eachBody(t, path, func(img *metadata.Image, def metadata.MethodDef, body Body) {
			methods++
			if in, ok := balances(t, img, def, body); !ok {
				t.Fatalf("%s: %s: the stack is unbalanced at IL_%04x %v", path, def.Name, in.Offset, in.Op)
			}
		})
	}
	if methods < 100_000 {
		t.Errorf("read only %d methods", methods)
	}
}

func balances(t *testing.T, img *metadata.Image, def metadata.MethodDef, body Body) (Inst, bool) {
	depths := slices.Repeat([]int{-1}, len(body.Code)+1)
	ok := true
	reach := func(offset, depth int) {
		ok = ok && (depths[offset] < 0 || depths[offset] == depth)
		depths[offset] = depth
	}
	for _, c := range body.Clauses {
		if c.Kind == ClauseCatch || c.Kind == ClauseFilter {
			reach(c.HandlerStart, 1)
		}
		if c.Kind == ClauseFilter {
			reach(c.FilterStart, 1)
		}
	}
	for offset := 0; offset < len(body.Code); {
		in, err := Decode(body.Code, offset)
		if err != nil {
			t.Fatalf("%s: %s: %v", img.Name, def.Name, err)
		}
		pops, pushes := stackEffect(img, def, in)
		depths[offset] = max(depths[offset], 0)
		depth := depths[offset] - pops + pushes
		if in.Op.Flow().FallsThrough() {
			reach(in.Next, depth)
		}
		if in.Op.Operand().IsBranch() {
			reach(in.Target(), depth)
		}
		for i := 0; in.Op == Switch && i < int(in.Arg); i++ {
			reach(in.SwitchTarget(body.Code, i), depth)
		}
		if !ok || depth < pushes || depth > body.MaxStack || in.Op.Flow() == FlowReturn && depth != 0 {
			return in, false
		}
		offset = in.Next
	}
	return Inst{}, true
}

func BenchmarkDecodeCoreLib(b *testing.B) {
	var codes [][]byte
	size := 0
	eachBody(b, filepath.Join(testenv.Framework(b), "System.Private.CoreLib.dll"), func(_ *metadata.Image, _ metadata.MethodDef, body Body) {
		codes, size = append(codes, body.Code), size+len(body.Code)
	})
	b.SetBytes(int64(size))
	b.ReportAllocs()
	for b.Loop() {
		for _, code := range codes {
			for offset := 0; offset < len(code); {
				in, err := Decode(code, offset)
				if err != nil {
					b.Fatal(err)
				}
				offset = in.Canonical().Next
			}
		}
	}
}
