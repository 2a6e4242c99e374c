package write_test

import (
	"bytes"
	"debug/pe"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/ilk/ilk/internal/cil"
	"github.com/ilk/ilk/internal/metadata"
	"github.com/ilk/ilk/internal/metadata/write"
)

func finish(t *testing.T, b *write.Builder) ([]byte, *metadata.Image) {
	t.Helper()
	data, err := b.Image()
	if err != nil {
		t.Fatal(err)
	}
	img, err := metadata.Parse("test.dll", data)
	if err != nil {
		t.Fatal(err)
	}
	return data, img
}

// The values are the examples of ECMA-335 II.23.2.
func TestCompressedIntegers(t *testing.T) {
	for v, want := range map[uint32]string{3: "03", 0x7F: "7F", 0x80: "8080", 0x3FFF: "BFFF", 0x4000: "C0004000", write.MaxUint: "DFFFFFFF"} {
		if got := fmt.Sprintf("%X", write.AppendUint(nil, v)); got != want {
			t.Errorf("unsigned %d: got %s, want %s", v, got, want)
		}
	}
	for v, want := range map[int32]string{
		3: "06", -3: "7B", 64: "8080", -64: "01", 8192: "C0004000", -8192: "8001", write.MaxInt: "DFFFFFFE", write.MinInt: "C0000001",
	} {
		if got := fmt.Sprintf("%X", write.AppendInt(nil, v)); got != want {
			t.Errorf("signed %d: got %s, want %s", v, got, want)
		}
	}
}

func TestWideTablesAreSortedAndReadBack(t *testing.T) {
	const fields = 70000
	b := write.New("wide.dll")
	b.Data = make([]byte, fields)
	for i := range uint32(fields) {
		name := fmt.Sprint("field", i+1)
		b.Add(metadata.TableField, 0, b.String(name), b.Blob([]byte(name)))
		b.Add(metadata.TableFieldRVA, i, fields-i)
		b.Data[i] = byte(fields - i)
	}
	_, img := finish(t, b)
	for _, rid := range []uint32{1, 65536, fields} {
		f, want := img.Field(rid), fmt.Sprint("field", rid)
		rva, _ := img.FieldRVA(rid)
		if f.Name != want || string(f.Signature) != want || img.DataAt(rva)[0] != byte(rid) {
			t.Errorf("row %d: got %v with data %d", rid, f, img.DataAt(rva)[0])
		}
	}
}

func TestBodiesReadBack(t *testing.T) {
	bodies := []cil.Body{
		{Code: make([]byte, 63), MaxStack: 8},
		{Code: make([]byte, 64), MaxStack: 8},
		{Code: []byte{1}, MaxStack: 2},
		{Code: []byte{1}, MaxStack: 8, InitLocals: true},
		{Code: make([]byte, 5), LocalSig: metadata.MakeToken(metadata.TableStandAloneSig, 1), Clauses: []cil.Clause{
			{Kind: cil.ClauseFilter, TryEnd: 1, FilterStart: 1, HandlerStart: 2, HandlerEnd: 3},
			{Kind: cil.ClauseCatch, TryEnd: 3, HandlerStart: 3, HandlerEnd: 5, Class: metadata.MakeToken(metadata.TableTypeRef, 9)},
		}},
	}
	b := write.New("bodies.dll")
	var rvas []uint32
	for i := range bodies {
		rvas = append(rvas, b.Body(&bodies[i]))
	}
	_, img := finish(t, b)
	for i, rva := range rvas {
		if got, err := cil.ParseBody(img.DataAt(rva)); err != nil || !reflect.DeepEqual(got, bodies[i]) {
			t.Errorf("body %d: got %+v, %v", i, got, err)
		}
	}
}

func TestAnotherReaderAcceptsTheFile(t *testing.T) {
	b := write.New("library.dll")
	b.Data = []byte{1}
	data, _ := finish(t, b)
	file, err := pe.NewFile(bytes.NewReader(data))
	if err != nil {
		t.Fatal(err)
	}
	if imports, err := file.ImportedSymbols(); fmt.Sprint(imports) != "[_CorDllMain:mscoree.dll]" {
		t.Errorf("imports: got %v, %v", imports, err)
	}
	if s := file.Section(".sdata"); s == nil || s.Characteristics&pe.IMAGE_SCN_MEM_WRITE == 0 {
		t.Error("the data is not writable")
	}
}

func TestModuleIDFollowsContent(t *testing.T) {
	id := func(name string) [16]byte {
		_, img := finish(t, write.New(name))
		return img.Module().Mvid
	}
	if first, again, other := id("a"), id("a"), id("b"); first != again || first == other {
		t.Errorf("got %X, %X again, and %X for another module", first, again, other)
	}
}

func TestMisuseIsAnError(t *testing.T) {
	class := func(rid uint32) uint32 { return uint32(metadata.MakeToken(metadata.TableTypeDef, rid)) }
	for want, misuse := range map[string]func(*write.Builder){
		"has 3 columns, not 1": func(b *write.Builder) { b.Add(metadata.TableField, 0) },
		"cannot hold 65536":    func(b *write.Builder) { b.Add(metadata.TableField, 1<<16, 0, 0) },
		"cannot refer to":      func(b *write.Builder) { b.Add(metadata.TableConstant, 0, class(1), 0) },
		"holds a zero byte":    func(b *write.Builder) { b.String("a\x00") },
		"more than 16 MiB":     func(b *write.Builder) { b.UserString(make([]byte, 16<<20)); b.UserString(nil) },
		"not added in order": func(b *write.Builder) {
			b.Add(metadata.TableGenericParam, 0, 0, class(2), 0)
			b.Add(metadata.TableGenericParam, 0, 0, class(1), 0)
		},
	} {
		b := write.New("bad.dll")
		misuse(b)
		if _, err := b.Image(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
