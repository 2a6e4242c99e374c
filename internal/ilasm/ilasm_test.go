package ilasm_test

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"github.com/ilk/ilk/internal/ilasm"
	md "github.com/ilk/ilk/internal/metadata"
	"github.com/ilk/ilk/internal/testenv"
)

func read(t testing.TB, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func assemble(t testing.TB, src string) []byte {
	t.Helper()
	image, err := ilasm.Assemble("test.il", []byte(src))
	if err != nil {
		t.Fatal(err)
	}
	return image
}

func load(t testing.TB, src string) *md.Image {
	t.Helper()
	img, err := md.Parse("test.dll", assemble(t, src))
	if err != nil {
		t.Fatal(err)
	}
	return img
}

// check compares values as fmt prints them, and bytes in hexadecimal.
func check(t *testing.T, what string, got, want any) {
	t.Helper()
	if b, ok := got.([]byte); ok {
		got = fmt.Sprintf("% X", b)
	}
	if fmt.Sprint(got) != fmt.Sprint(want) {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func TestRunsOnDotnet(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("the program calls libc")
	}
	dotnet, dir := filepath.Join(testenv.DotnetRoot(t), "dotnet"), t.TempDir()
	const config = `{"runtimeOptions": {"framework": {"name": "Microsoft.NETCore.App", "version": "10.0.0"}}}`
	if err := errors.Join(
		os.WriteFile(filepath.Join(dir, "tour.dll"), assemble(t, read(t, "testdata/tour.il")), 0o666),
		os.WriteFile(filepath.Join(dir, "tour.runtimeconfig.json"), []byte(config), 0o666),
	); err != nil {
		t.Fatal(err)
	}
	out, err := exec.Command(dotnet, filepath.Join(dir, "tour.dll")).CombinedOutput()
	check(t, "exit", err, nil)
	check(t, "output", string(out), read(t, "testdata/tour.out"))
}

func TestSavedAndPastedTextGivesTheSameImage(t *testing.T) {
	clean := read(t, "testdata/tour.il")
	want := assemble(t, clean)
	for name, src := range map[string]string{
		"again":             clean,
		"byte-order mark":   "\uFEFF" + clean,
		"CRLF":              strings.ReplaceAll(clean, "\n", "\r\n"),
		"CR":                strings.ReplaceAll(clean, "\n", "\r"),
		"tabs":              strings.ReplaceAll(clean, "  ", "\t"),
		"no-break spaces":   strings.NewReplacer("  ", "\u00A0 ", "68 69", "68\u00A069").Replace(clean),
		"semicolons":        strings.NewReplacer("ret\n", "ret;\n", "}\n", "};\n").Replace(clean),
		"Latin-1 comments":  "// caf\xE9\n/* \xFF */" + clean,
		"no final new line": clean + "// end",
	} {
		if !bytes.Equal(assemble(t, src), want) {
			t.Errorf("%s: the image differs", name)
		}
	}
}

func TestPastedSample(t *testing.T) {
	// Inside a string literal a no-break space is data, so literals are left out.
	literals := regexp.MustCompile(`"[^"\n]*"`)
	image := func(name string) []byte {
		return assemble(t, literals.ReplaceAllString(read(t, testenv.Sample(t, name)), `""`))
	}
	if !bytes.Equal(image("tailcall-interface-conservestack.il"), image("tailcall-pasted-nbsp.il")) {
		t.Error("the images differ")
	}
}

func FuzzAssemble(f *testing.F) {
	f.Add(read(f, "testdata/tour.il"))
	f.Add(read(f, "dis/testdata/everything.il"))
	f.Add(everyMember)
	f.Add(manifest)
	for _, c := range errorCases {
		f.Add(strings.Replace(c.src, "‸", "", 1))
	}
	f.Fuzz(func(t *testing.T, src string) {
		image, err := ilasm.Assemble("fuzz.il", []byte(src))
		if err == nil {
			if _, err := md.Parse("fuzz.dll", image); err != nil {
				t.Fatalf("the image is unreadable: %v", err)
			}
		} else if e := (*ilasm.Error)(nil); !errors.As(err, &e) || e.Line < 1 || e.Column < 1 {
			t.Fatalf("the error has no place: %v", err)
		}
	})
}

// library returns a class library of the given number of classes.
func library(classes int) []byte {
	var src strings.Builder
	for i := range classes {
		src.WriteString(strings.ReplaceAll(`
.class public auto ansi beforefieldinit Library.Stack# extends [System.Runtime]System.Object
{
  .field private object[] _items
  .field private int32 _count#

  // Adds an item, growing the array when it is full.
  .method public hidebysig instance void Push(object item) cil managed
  {
    .maxstack 4
    .locals init (int32 count)
    ldarg.0
    ldfld      int32 Library.Stack#::_count#
    stloc      count
    ldloc.0
    ldc.i4     1024
    blt.s      Store
    ldstr      "Stack # is full."
    newobj     instance void [System.Runtime]System.InvalidOperationException::.ctor(string)
    throw
  Store:
    ldarg.0
    ldfld      object[] Library.Stack#::_items
    ldloc.0
    ldarg      item
    stelem.ref
    ret
  }

  .method public hidebysig specialname instance int32 get_Count() cil managed
  {
    ldarg.0
    ldfld      int32 Library.Stack#::_count#
    ret
  }
}`, "#", fmt.Sprint(i)))
	}
	return []byte(src.String())
}

func TestLargeModule(t *testing.T) {
	const classes = 17000 // enough for wide heap offsets and coded indexes
	img := load(t, string(library(classes)))
	last := img.FindType("Library", fmt.Sprint("Stack", classes-1))
	check(t, "last class", last.RID(), classes+1)
	check(t, "its base", typeName(img, img.TypeDef(last.RID()).Extends), "[System.Runtime]System.Object")
	check(t, "its field", img.Field(img.Fields(last.RID()).End-1).Name, fmt.Sprint("_count", classes-1))
}

func BenchmarkAssemble(b *testing.B) {
	src := library(200)
	b.SetBytes(int64(len(src)))
	b.ReportAllocs()
	for b.Loop() {
		if _, err := ilasm.Assemble("library.il", src); err != nil {
			b.Fatal(err)
		}
	}
}
