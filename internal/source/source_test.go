package source_test

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ilk/ilk/internal/link"
	"github.com/ilk/ilk/internal/metadata"
	"github.com/ilk/ilk/internal/source"
	"github.com/ilk/ilk/internal/testenv"
	"github.com/ilk/ilk/internal/types"
)

const program = "testdata/places.cs"

func readFile(t *testing.T, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func load(t *testing.T, path string) *types.Module {
	t.Helper()
	img, err := metadata.Parse(path, readFile(t, path))
	if err != nil {
		t.Fatal(err)
	}
	return &types.Module{Name: "places", Image: img, Unit: new(link.Unit)}
}

func method(m *types.Module, token metadata.Token) *types.Method {
	return &types.Method{Owner: &types.Type{Module: m}, Token: token}
}

func given(pdb []byte) *source.Finder {
	return source.NewFinder(func(*types.Module) ([]byte, error) { return pdb, nil })
}

func TestPositionsAreDotnets(t *testing.T) {
	for _, kind := range []string{"portable", "embedded"} {
		assembly := testenv.CompileWithPDB(t, program, kind)
		out, err := testenv.SDK(t).Command(assembly).Output()
		if err != nil || bytes.Count(out, []byte("\n")) != 11 {
			t.Fatalf("%v: %s", err, out)
		}
		module, finder := load(t, assembly), source.NewFinder(source.OnDisk)
		for want := range strings.Lines(string(out)) {
			var token, offset int
			if _, err := fmt.Sscan(want, &token, &offset); err != nil {
				t.Fatal(err)
			}
			p, ok := finder.Position(method(module, metadata.Token(token)), offset)
			if !ok {
				t.Fatalf("%s: nothing for %s: %v", kind, want, finder.Problem(module))
			}
			if got := fmt.Sprintln(token, offset, p.Line, p.Column, p.File.Path); got != want {
				t.Errorf("%s: got %swant %s", kind, got, want)
			}
		}
	}
}

func TestTextIsWhatWasCompiled(t *testing.T) {
	const text = "\uFEFF// größe\r\nSystem.Console.WriteLine(1);\r\n"
	path := filepath.Join(t.TempDir(), "edited.cs")
	write := func(text string) {
		if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	lines := func(assembly string) string {
		module := load(t, assembly)
		p, _ := source.NewFinder(source.OnDisk).Position(method(module, module.Image.EntryPoint), 0)
		_, err := p.File.Lines()
		return fmt.Sprintf("%v|%s|%s|%v", p, p.File.Line(1), p.File.Line(p.Line), err)
	}
	write(text)
	assembly := testenv.CompileWithPDB(t, path, "portable")
	const found = "edited.cs:2|// größe|System.Console.WriteLine(1);|<nil>"
	for now, want := range map[string]string{
		text: found, strings.ReplaceAll(text, "\r", ""): found, "\n" + text: "edited.cs:2|||" + path + " has changed since it was compiled",
	} {
		write(now)
		if got := lines(assembly); got != want {
			t.Errorf("%q: got %s, want %s", now, got, want)
		}
	}
	write(text + strings.Repeat("// long enough to be compressed\n", 50))
	assembly = testenv.CompileWithPDB(t, path, "embedded", "-embed")
	write("")
	if got := lines(assembly); got != found {
		t.Errorf("from the PDB: got %s", got)
	}
}

func TestProblems(t *testing.T) {
	assembly := testenv.CompileWithPDB(t, program, "portable")
	module, pdb := load(t, assembly), readFile(t, source.PDBPath(assembly))
	if err := given(nil).Problem(module); !errors.Is(err, source.ErrNoPDB) {
		t.Errorf("with none: %v", err)
	}
	for want, data := range map[string][]byte{
		"another build": load(t, testenv.CompileWithPDB(t, program, "embedded", "-optimize-")).Image.EmbeddedPDB(),
		"Windows PDB":   []byte("Microsoft C/C++ MSF 7.00\r\n"),
		"truncated":     pdb[:len(pdb)/2],
	} {
		if err := given(data).Problem(module); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
	random, refused := rand.New(rand.NewPCG(1, 2)), 0
	for range 3000 {
		damaged := bytes.Clone(pdb)
		damaged[random.IntN(len(pdb)/10)*random.IntN(10)] = byte(random.Uint32())
		finder := given(damaged)
		for rid := range module.Image.AllRows(metadata.TableMethodDef).All() {
			if p, ok := finder.Position(method(module, metadata.MakeToken(metadata.TableMethodDef, rid)), 20); ok {
				p.File.Line(p.Line)
			}
		}
		if finder.Problem(module) != nil {
			refused++
		}
	}
	if refused == 0 {
		t.Error("no damage was noticed")
	}
}
