package opt

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/jit/ir"
)

var update = flag.Bool("update", false, "rewrite the expectations in testdata")

func passNamed(t *testing.T, name string) *pass {
	for _, s := range pipeline {
		if i := slices.IndexFunc(s.passes, func(p *pass) bool { return p.name == name }); i >= 0 {
			return s.passes[i]
		}
	}
	t.Fatalf("there is no pass %q", name)
	return nil
}

// TestPasses reads archives whose first line names passes, and whose files come
// in pairs: a function, and what those passes make of it.
func TestPasses(t *testing.T) {
	paths, err := filepath.Glob("testdata/*.txtar")
	if err != nil || len(paths) == 0 {
		t.Fatal("no archives", err)
	}
	for _, path := range paths {
		archive, err := txtar.ParseFile(path)
		if err != nil {
			t.Fatal(err)
		}
		var passes []*pass
		names, _, _ := strings.Cut(string(archive.Comment), "\n")
		for name := range strings.FieldsSeq(names) {
			passes = append(passes, passNamed(t, name))
		}
		for pair := range slices.Chunk(archive.Files, 2) {
			t.Run(strings.TrimSuffix(filepath.Base(path), ".txtar")+"/"+pair[0].Name, func(t *testing.T) {
				var o Optimizer
				f := mustParse(t, string(pair[0].Data))
				o.start(f, Options{Verify: true, Lower: func(*ir.Func) bool { return false }})
				if _, err := o.runPasses(passes); err != nil {
					t.Fatal(err)
				}
				if got, want := f.String(), strings.ReplaceAll(string(pair[1].Data), "\r", ""); *update {
					pair[1].Data = []byte(got)
				} else if got != want {
					t.Errorf("got\n%s\nwant\n%s", got, want)
				}
			})
		}
		if *update {
			if err := os.WriteFile(path, txtar.Format(archive), 0o666); err != nil {
				t.Fatal(err)
			}
		}
	}
}

const storedConstant = "func (-> i32)\nslot s i32\nb:\nstore.i32 &s, 1\nx = load.i32 i32 &s\nreturn x"

func TestDisabledPassesDoNotRun(t *testing.T) {
	var ran []string
	err := new(Optimizer).Run(mustParse(t, storedConstant), Options{
		Disabled: []string{"promote"},
		After:    func(pass string, _ *ir.Func) { ran = append(ran, pass) },
	})
	if want := []string{"memory", "deadcode", "layout"}; err != nil || !slices.Equal(ran, want) {
		t.Errorf("ran %v, %v; want %v", ran, err, want)
	}
}

func TestFaultNamesItsPass(t *testing.T) {
	for want, inline := range map[string]func(*ir.Func) bool{
		"pass inline: lost": func(*ir.Func) bool { panic("lost") },
		"after pass inline": func(f *ir.Func) bool { f.Entry().Last().SetArgs(); return true },
	} {
		err := new(Optimizer).Run(mustParse(t, storedConstant), Options{Inline: inline, Verify: true})
		if err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestInliningRepeatsWhileItGains(t *testing.T) {
	for gains, want := range map[int]int{2: 3, 1000: pipeline[1].rounds + pipeline[2].rounds} {
		calls := 0
		err := new(Optimizer).Run(mustParse(t, storedConstant), Options{Inline: func(f *ir.Func) bool {
			if calls++; calls > gains {
				return false
			}
			f.Entry().InsertBeforeLast(f.NewValue(ir.Thread, abi.I64))
			return true
		}})
		if err != nil || calls != want {
			t.Errorf("with %d gains: %d calls, %v; want %d", gains, calls, err, want)
		}
	}
}

// hugeFunctions repeat a piece of code, in which %[1]d is its number and %[2]d the next one's.
var hugeFunctions = map[string]string{
	"straight": "p%[1]d:\nx%[1]d = load.i32 i32 &s\ny%[1]d = mul i32 x%[1]d, n\nstore.i32 &s, y%[1]d\njump -> p%[2]d\n",
	"diamonds": "p%[1]d:\nbranch.ne n, %[1]d -> p%[2]d, q%[1]d\nq%[1]d:\ncall \"F\" ()\nstore.i32 &s, %[1]d\njump -> p%[2]d\n",
	"exits":    "p%[1]d:\nstore.i32 &s, %[1]d\nbranch.eq n, %[1]d -> end, p%[2]d\n",
	"loops":    "p%[1]d:\nx%[1]d = load.i32 i32 &s\nbranch.lt x%[1]d, n -> q%[1]d, p%[2]d\nq%[1]d:\npoll\ny%[1]d = add i32 x%[1]d, 1\nstore.i32 &s, y%[1]d\njump -> p%[1]d\n",
}

func hugeFunction(piece string, count int) string {
	var text strings.Builder
	text.WriteString("func (i32 -> i32)\nslot s i32\nentry:\nn = param i32 #0\nstore.i32 &s, n\njump -> p0\n")
	for i := range count {
		fmt.Fprintf(&text, piece, i, i+1)
	}
	fmt.Fprintf(&text, "p%d:\njump -> end\nend:\nr = load.i32 i32 &s\nreturn r\n", count)
	return text.String()
}

// A block with very many edges does not keep them in order.
func TestManyEdgesKeepTheirArguments(t *testing.T) {
	const count = 200
	// Every other exit turns out never to be taken, and the rest go through a block that ends up empty.
	const piece = "p%[1]d:\nstore.i32 &s, -%[1]d\nx%[1]d = load.i32 i32 &s\nbranch.gt x%[1]d, 0 -> end, q%[1]d\n" +
		"q%[1]d:\nbranch.eq n, %[1]d -> r%[1]d, p%[2]d\nr%[1]d:\nstore.i32 &s, %[2]d\njump -> end\n"
	f := mustParse(t, hugeFunction(piece, count))
	if err := new(Optimizer).Run(f, Options{Verify: true}); err != nil {
		t.Fatal(err)
	}
	for n := range int64(count) {
		if got, want := new(machine).run(f, n), fmt.Sprintf("return [%d]", n+1); !slices.Equal(got, []string{want}) {
			t.Errorf("got %v, want %s", got, want)
		}
	}
}

func BenchmarkHugeFunctions(b *testing.B) {
	for name, piece := range hugeFunctions {
		for _, count := range []int{2000, 20000} {
			text := hugeFunction(piece, count)
			b.Run(fmt.Sprint(name, "/", count), func(b *testing.B) {
				var o Optimizer
				for b.Loop() {
					b.StopTimer()
					f := mustParse(b, text)
					b.StartTimer()
					if err := o.Run(f, Options{}); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}
