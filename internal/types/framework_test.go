package types_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/ilk/ilk/internal/cil"
	"github.com/ilk/ilk/internal/link"
	"github.com/ilk/ilk/internal/metadata"
	"github.com/ilk/ilk/internal/testenv"
	"github.com/ilk/ilk/internal/types"
)

func readImage(path string) (*metadata.Image, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	return metadata.Parse(path, data)
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func newLoader(t testing.TB, core *metadata.Image, find func(string) (*metadata.Image, error)) *types.Loader {
	units := must(link.NewSet())
	t.Cleanup(units.Close)
	return must(types.NewLoader(types.Config{Unit: units.Permanent, Core: core, Find: find}))
}

func frameworkLoader(t testing.TB) *types.Loader {
	dir := testenv.Framework(t)
	find := func(name string) (*metadata.Image, error) { return readImage(filepath.Join(dir, name+".dll")) }
	return newLoader(t, must(find("System.Private.CoreLib")), find)
}

func try(f func()) (err error) {
	defer types.Catch(&err)
	f()
	return nil
}

func join[T any](list []T, word func(T) any) string {
	var words []string
	for _, item := range list {
		if w := word(item); w != nil && w != "" {
			words = append(words, fmt.Sprint(w))
		}
	}
	return strings.Join(words, " ")
}

// describe gives the facts that testdata/describe.cs prints.
func describe(t *types.Type, fact string) any {
	switch fact {
	case "refuses int":
		return map[bool]string{true: "True"}[try(t.CheckConstraints) != nil]
	case "name":
		t.CheckConstraints()
		return t.Format(types.WithNamespace | types.WithFullArgs | types.WithAssembly)
	case "flags":
		return fmt.Sprintf("%x", t.Table().Flags&0xA11F1230)
	case "interfaces":
		return join(t.Interfaces(), func(i *types.Type) any { return i.Display() })
	case "base size":
		return t.Table().BaseSize
	case "virtuals":
		return t.NumVirtuals()
	case "size":
		return t.Shape().Size
	case "offsets":
		return join(t.Fields(), func(f *types.Field) any {
			if f.IsStatic() {
				return nil
			} else if t.IsValueType() {
				return f.Offset()
			}
			return f.Offset() - 8
		})
	}
	return join(t.Interfaces(), func(i *types.Type) any {
		return join(i.Methods(), func(m *types.Method) any {
			if !m.IsVirtual() || m.IsFinal() {
				return nil
			} else if impl := t.Resolve(m); impl != nil {
				return uint32(impl.Token)
			}
			return 0
		})
	})
}

func TestAgreesWithCoreCLR(t *testing.T) {
	l := frameworkLoader(t)
	program := testenv.Compile(t, filepath.Join("testdata", "describe.cs"))
	l.Add(must(readImage(program)))
	t.Setenv("DOTNET_MaxVectorTBitWidth", "256") // the size of Vector<T> in ilk
	output := must(exec.Command(filepath.Join(testenv.DotnetRoot(t), "dotnet"), program, "describe", "System.Private.CoreLib",
		"System.Linq", "System.Collections.Immutable", "System.Runtime.Numerics", "System.Private.Xml").Output())
	facts, wrong := 0, map[string]int{}
	for line := range strings.Lines(string(output)) {
		columns := strings.Split(strings.TrimRight(line, "\r\n"), "\t")
		typ := l.Load(columns[0]).Type(metadata.Token(must(strconv.Atoi(columns[1]))), types.Context{})
		args := make([]*types.Type, len(typ.Args))
		for i := range args {
			args[i] = l.Known.Int32
		}
		typ = typ.Instantiate(args...)
		fact, want := columns[2], columns[3]
		var got string
		if err := try(func() { got = fmt.Sprint(describe(typ, fact)) }); got != want {
			if wrong[fact]++; wrong[fact] <= 12 {
				t.Errorf("%v: %s: %v\n got %.300s\nwant %.300s", typ, fact, err, got, want)
			}
		}
		facts++
	}
	if facts < 20000 || len(wrong) > 0 {
		t.Errorf("of %d facts, these are wrong: %v", facts, wrong)
	}
}

// Loading in several threads at once must give them all the same objects.
func TestLoadsEveryMember(t *testing.T) {
	l := frameworkLoader(t)
	var found [3][]any
	var group sync.WaitGroup
	for i := range found {
		group.Go(func() {
			for _, module := range []*types.Module{l.Core, l.Load("System.Linq.Expressions")} {
				for rid := range module.Image.AllRows(metadata.TableTypeDef).All() {
					typ := module.Type(metadata.MakeToken(metadata.TableTypeDef, rid), types.Context{})
					if err := try(func() { found[i] = loadMembers(found[i], typ) }); err != nil {
						t.Errorf("%v: %v", typ, err)
					}
				}
			}
		})
	}
	group.Wait()
	for i, item := range found[0] {
		if found[1][i] != item || found[2][i] != item {
			t.Fatalf("%v is not canonical", item)
		}
	}
}

func loadMembers(found []any, typ *types.Type) []any {
	found = append(found, typ, typ.Handle())
	for _, f := range typ.Fields() {
		found = append(found, f, f.Type())
	}
	for _, m := range typ.Methods() {
		found = append(found, m, m.Sig().Call())
		for _, tok := range memberTokens(m) {
			member := m.Body().Tokens.Member(tok)
			if denial := m.Body().Denial(tok, member); denial != nil {
				panic(denial)
			}
			found = append(found, member)
		}
	}
	return found
}

func BenchmarkStartUp(b *testing.B) {
	core := frameworkLoader(b).Core.Image
	for b.Loop() {
		units := must(link.NewSet())
		l := must(types.NewLoader(types.Config{Unit: units.Permanent, Core: core}))
		for _, m := range l.CoreType("System.Collections.Generic", "Dictionary`2").Instantiate(l.Known.String, l.Known.Int32).Methods() {
			for _, tok := range memberTokens(m) {
				if callee, ok := m.Body().Tokens.Member(tok).(*types.Method); ok {
					callee.Sig().Call()
					callee.Owner.Handle()
				}
			}
		}
		units.Close()
	}
}

// memberTokens lists the types, methods and fields that m's code names.
func memberTokens(m *types.Method) (tokens []metadata.Token) {
	for body, offset := m.Body(), 0; body != nil && offset < len(body.Code); {
		in := must(cil.Decode(body.Code, offset))
		if kind := in.Op.Operand(); kind >= cil.OperandMethod && kind <= cil.OperandToken {
			tokens = append(tokens, in.Token())
		}
		offset = in.Next
	}
	return tokens
}

// The framework is valid, so the checks that only other code gets must accept it.
func TestValidationAcceptsFramework(t *testing.T) {
	dir := testenv.Framework(t)
	find := func(name string) (*metadata.Image, error) {
		img, err := readImage(filepath.Join(dir, name+".dll"))
		if err == nil {
			img.ReadyToRun = false
		}
		return img, err
	}
	l := newLoader(t, must(find("System.Private.CoreLib")), find)
	for _, path := range must(filepath.Glob(filepath.Join(dir, "*.dll"))) {
		module := l.Load(strings.TrimSuffix(filepath.Base(path), ".dll"))
		for rid := range module.Image.AllRows(metadata.TableTypeDef).All() {
			typ := module.Type(metadata.MakeToken(metadata.TableTypeDef, rid), types.Context{})
			if err := try(func() { loadMembers(nil, typ) }); err != nil {
				t.Errorf("%v: %v", typ, err)
			}
		}
	}
}
