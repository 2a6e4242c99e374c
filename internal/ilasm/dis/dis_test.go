package dis_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/ilk/ilk/internal/cil"
	"github.com/ilk/ilk/internal/ilasm"
	"github.com/ilk/ilk/internal/ilasm/dis"
	md "github.com/ilk/ilk/internal/metadata"
	"github.com/ilk/ilk/internal/testenv"
)

func read(t testing.TB, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func parse(t testing.TB, data []byte) *md.Image {
	t.Helper()
	img, err := md.Parse("test.dll", data)
	if err != nil {
		t.Fatal(err)
	}
	return img
}

func assemble(t testing.TB, text []byte) *md.Image {
	t.Helper()
	data, err := ilasm.Assemble("test.il", text)
	if err != nil {
		t.Fatal(err)
	}
	return parse(t, data)
}

func disassemble(t testing.TB, img *md.Image) []byte {
	t.Helper()
	var text bytes.Buffer
	if err := dis.Write(&text, img); err != nil {
		t.Fatal(err)
	}
	return text.Bytes()
}

func sameLines(t *testing.T, got, want []string) {
	t.Helper()
	for i := range min(len(got), len(want)) {
		if got[i] != want[i] {
			t.Fatalf("line %d:\n got %s\nwant %s", i+1, got[i], want[i])
		}
	}
	if len(got) != len(want) {
		t.Fatalf("got %d lines, want %d", len(got), len(want))
	}
}

func lines(text []byte) []string {
	return strings.Split(strings.ReplaceAll(string(text), "\r\n", "\n"), "\n")
}

// Each file in testdata is written exactly as it disassembles.
func TestTextSurvives(t *testing.T) {
	paths, _ := filepath.Glob("testdata/*.il")
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			text := read(t, path)
			sameLines(t, lines(disassemble(t, assemble(t, text))), lines(text))
		})
	}
}

// definitions counts the rows that img defines, described without row numbers or addresses.
// It reads the tables directly, to notice what the text leaves out.
func definitions(t *testing.T, img *md.Image) map[string]int {
	rows := map[string]int{}
	for table := range md.Table(md.NumTables) {
		switch table {
		case md.TableTypeRef, md.TableMemberRef, md.TableTypeSpec, md.TableMethodSpec, md.TableStandAloneSig:
			continue // an image may hold references that nothing uses
		}
		for rid := range img.AllRows(table).All() {
			if table == md.TableParam && img.Param(rid) == (md.Param{Sequence: img.Param(rid).Sequence}) {
				continue // says nothing
			}
			rows[describeRow(t, img, table, rid)]++
		}
	}
	return rows
}

func sameDefinitions(t *testing.T, rebuilt, original *md.Image) {
	excess := definitions(t, rebuilt)
	for row, count := range definitions(t, original) {
		excess[row] -= count
	}
	maps.DeleteFunc(excess, func(_ string, count int) bool { return count == 0 })
	for _, row := range slices.Sorted(maps.Keys(excess))[:min(len(excess), 10)] {
		t.Errorf("%+d: %.200s", excess[row], row)
	}
}

func describeRow(t *testing.T, img *md.Image, table md.Table, rid uint32) string {
	row := table.String()
	for i, column := range md.Schema[table].Columns {
		switch v := img.Cell(table, rid, i); {
		case column.Name == "RVA" && table == md.TableMethodDef && v != 0:
			body, err := cil.ParseBody(img.DataAt(v))
			if err != nil {
				t.Fatal(err)
			}
			row += fmt.Sprint(" body ", len(body.Code), len(body.Clauses), body.MaxStack, body.InitLocals)
		case column.Name == "RVA" || column.Name == "Signature":
		case column.Name == "Offset" && table == md.TableManifestResource:
			row += fmt.Sprintf(" %X", img.ResourceData(v))
		case column.Kind == md.ColumnString:
			row += fmt.Sprintf(" %q", img.StringAt(v))
		case column.Kind == md.ColumnBlob:
			row += fmt.Sprintf(" (%X)", img.BlobAt(v))
		case column.Kind == md.ColumnCoded:
			tok, _ := column.Coded.Decode(v)
			row += " " + tok.Table().String()
		case column.Kind == md.ColumnUint16 || column.Kind == md.ColumnUint32:
			row += fmt.Sprintf(" %#x", v)
		}
	}
	return row
}

// Set ILK_ROUND_TRIP to a file pattern to try other assemblies.
func TestAssembliesSurvive(t *testing.T) {
	paths, _ := filepath.Glob(os.Getenv("ILK_ROUND_TRIP"))
	if paths == nil {
		names := []string{"System.Linq", "System.Runtime", "System.Console", "System.Private.CoreLib"}
		if testing.Short() {
			names = names[:3]
		}
		for _, name := range names {
			paths = append(paths, filepath.Join(testenv.Framework(t), name+".dll"))
		}
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			original := parse(t, read(t, path))
			text := disassemble(t, original)
			rebuilt := assemble(t, text)
			sameLines(t, lines(disassemble(t, rebuilt)), lines(text))
			sameDefinitions(t, rebuilt, original)
		})
	}
}

// tryDamaged disassembles data, which may fail only with a FormatError.
func tryDamaged(t *testing.T, data []byte) (failed bool) {
	img, err := md.Parse("damaged.dll", data)
	if err == nil {
		err = dis.Write(io.Discard, img)
	}
	if format := (*md.FormatError)(nil); err != nil && (!errors.As(err, &format) || format.File != "damaged.dll") {
		t.Fatalf("got %v, want a FormatError that names the file", err)
	}
	return err != nil
}

func TestDamagedImages(t *testing.T) {
	data := assemble(t, read(t, "testdata/everything.il")).Data
	failures := 0
	for i, saved := range data {
		for _, b := range []byte{0xFF, saved + 1} {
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

func FuzzWrite(f *testing.F) {
	f.Add(assemble(f, read(f, "testdata/everything.il")).Data)
	f.Fuzz(func(t *testing.T, data []byte) { tryDamaged(t, data) })
}

type fullDisk struct{}

func (fullDisk) Write([]byte) (int, error) { return 0, io.ErrShortWrite }

func TestWriteError(t *testing.T) {
	if err := dis.Write(fullDisk{}, assemble(t, read(t, "testdata/everything.il"))); !errors.Is(err, io.ErrShortWrite) {
		t.Errorf("got %v", err)
	}
}

func BenchmarkCoreLib(b *testing.B) {
	img := parse(b, read(b, filepath.Join(testenv.Framework(b), "System.Private.CoreLib.dll")))
	for b.Loop() {
		if err := dis.Write(io.Discard, img); err != nil {
			b.Fatal(err)
		}
	}
}

// The text has only full names, so a wrong split would survive unnoticed.
func TestNamespacesOfGeneratedNames(t *testing.T) {
	img := assemble(t, read(t, "testdata/generated.il"))
	outer := img.FindType("<StartupCode$a.b>", "$Main")
	if outer == 0 || img.FindNested(outer, "", "<System.IDisposable.Dispose>d__1") == 0 {
		t.Errorf("got %+v and %+v", img.TypeDef(2), img.TypeDef(3))
	}
}
