package metadata_test

import (
	"bytes"
	"errors"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/ilk/ilk/internal/cil"
	"github.com/ilk/ilk/internal/ilasm"
	md "github.com/ilk/ilk/internal/metadata"
)

// sample returns an image that has rows in nearly every table.
func sample(t testing.TB) *md.Image {
	t.Helper()
	const path = "../ilasm/dis/testdata/everything.il"
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	data, err := ilasm.Assemble(path, text)
	if err != nil {
		t.Fatal(err)
	}
	img, err := md.Parse("sample.dll", data)
	if err != nil {
		t.Fatal(err)
	}
	return img
}

func TestSample(t *testing.T) {
	img := sample(t)
	if err := walk(img); err != nil {
		t.Fatal(err)
	}
	if name := img.MethodName(img.EntryPoint.RID()); name != "main" {
		t.Errorf("the entry point is %s", name)
	}
	if data := img.ResourceData(img.ManifestResource(1).Offset); string(data) != "hi\n" {
		t.Errorf("the resource holds %q", data)
	}
	rva, _ := img.FieldRVA(2)
	if !bytes.HasPrefix(img.DataAt(rva), []byte{1, 2, 3, 4, 5}) || !img.SectionAt(rva).Writable {
		t.Errorf("the field's data is % X, in %+v", img.DataAt(rva), img.SectionAt(rva))
	}
	body, _ := cil.ParseBody(img.DataAt(img.MethodDef(2).RVA))
	ldstr, _ := cil.Decode(body.Code, 0x42)
	if units := img.UserString(ldstr.Token()).Units(); !slices.Equal(units, []uint16{0xD800, 'A'}) {
		t.Errorf("the literal is %X", units)
	}
}

func TestNotAnAssembly(t *testing.T) {
	good := sample(t).Data
	replace := func(old, with string) []byte { return bytes.Replace(good, []byte(old), []byte(with), 1) }
	native := bytes.Clone(good)
	native[bytes.Index(good, []byte("PE\x00\x00"))+24+92] = 14 // the number of data directories
	for want, data := range map[string][]byte{
		"not a PE file":                 []byte("\x7FELF"),
		"the DOS header is truncated":   good[:10],
		"the PE signature is missing":   replace("PE\x00\x00", "NE\x00\x00"),
		"with no .NET metadata":         native,
		"the file is truncated":         good[:len(good)/2],
		"metadata signature is missing": replace("BSJB", "XXXX"),
		"has no tables":                 replace("#~", "#?"),
	} {
		_, err := md.Parse("a.dll", data)
		if err == nil || !strings.HasPrefix(err.Error(), "a.dll: ") || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

// tryDamaged reads all of data, which may fail only with a FormatError.
func tryDamaged(t *testing.T, data []byte) (failed bool) {
	img, err := md.Parse("damaged.dll", data)
	if err == nil {
		err = walk(img)
	}
	if format := (*md.FormatError)(nil); err != nil && !errors.As(err, &format) {
		t.Fatalf("got %v, want a FormatError", err)
	}
	return err != nil
}

func TestTruncated(t *testing.T) {
	img := sample(t)
	needed := bytes.Index(img.Data, img.Metadata) + len(img.Metadata)
	for size := range img.Data {
		if !tryDamaged(t, img.Data[:size:size]) && size < needed {
			t.Fatalf("the first %d bytes pass for an image", size)
		}
	}
}

func TestCorrupted(t *testing.T) {
	data := sample(t).Data
	failures := 0
	for i, saved := range data {
		for _, b := range []byte{0, 0x7F, 0xFF, saved + 1} {
			if data[i] = b; tryDamaged(t, data) {
				failures++
			}
		}
		data[i] = saved
	}
	if failures < 1000 {
		t.Errorf("only %d kinds of damage were noticed", failures)
	}
}

func FuzzImage(f *testing.F) {
	data := sample(f).Data
	f.Add(data)
	f.Add(bytes.Replace(data, []byte("#~"), []byte("#-"), 1)) // tables that need not be sorted
	f.Fuzz(func(t *testing.T, data []byte) { tryDamaged(t, data) })
}
