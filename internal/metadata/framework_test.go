package metadata_test

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	md "github.com/ilk/ilk/internal/metadata"
	"github.com/ilk/ilk/internal/testenv"
)

func open(t testing.TB, path string) *md.Image {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	img, err := md.Parse(path, data)
	if err != nil {
		t.Fatal(err)
	}
	return img
}

func coreLib(t testing.TB) *md.Image {
	return open(t, filepath.Join(testenv.Framework(t), "System.Private.CoreLib.dll"))
}

func TestFrameworkIsConsistent(t *testing.T) {
	paths, _ := filepath.Glob(filepath.Join(testenv.Framework(t), "*.dll"))
	if len(paths) < 100 {
		t.Fatalf("found only %d assemblies", len(paths))
	}
	for _, path := range paths {
		img := open(t, path)
		if asm, _ := img.Assembly(); asm.Name+".dll" != filepath.Base(path) {
			t.Errorf("%s is named %s", path, asm.Name)
		}
		if err := walk(img); err != nil {
			t.Error(err)
		}
	}
}

func TestCoreLib(t *testing.T) {
	img := coreLib(t)
	if asm, _ := img.Assembly(); asm.Version.String() != "10.0.0.0" || !img.IsDLL || img.EntryPoint != 0 {
		t.Errorf("version %v, DLL %v, entry point %v", asm.Version, img.IsDLL, img.EntryPoint)
	}
	list := img.FindType("System.Collections.Generic", "List`1")
	if base := img.TypeDef(list.RID()).Extends; base != img.FindType("System", "Object") {
		t.Errorf("List extends %v", base)
	}
	if p := img.GenericParams(list); p.Len() != 1 || img.GenericParam(p.First).Name != "T" {
		t.Errorf("List has the type parameters %v", p)
	}
	enumerator := img.FindNested(list, "", "Enumerator")
	if !slices.Contains(img.NestedClasses(list.RID()), enumerator.RID()) || img.FindType("", "Enumerator") != 0 {
		t.Errorf("List.Enumerator is %v", enumerator)
	}
	span := img.FindType("System", "Span`1")
	for tok, want := range map[md.Token]bool{span: true, list: false} {
		if _, got := img.FindAttribute(tok, "System.Runtime.CompilerServices", "IsByRefLikeAttribute"); got != want {
			t.Errorf("%v has IsByRefLike: %v", tok, got)
		}
	}
}

func TestForwardedType(t *testing.T) {
	img := open(t, filepath.Join(testenv.Framework(t), "System.Runtime.dll"))
	outer := img.FindType("System", "Environment")
	if to := img.AssemblyRef(img.ExportedType(outer.RID()).Implementation.RID()); to.Name != "System.Private.CoreLib" {
		t.Errorf("Environment is forwarded to %s", to.Name)
	}
	if nested := img.FindNested(outer, "", "SpecialFolder"); nested.Table() != md.TableExportedType {
		t.Errorf("Environment.SpecialFolder is %v", nested)
	}
}

func readMethod(img *md.Image, rid uint32) {
	sig := img.Sig(img.MethodDef(rid).Signature)
	for range sig.MethodHeader().Params + 1 {
		sig.SkipType()
	}
	img.TypeDef(img.MethodOwner(rid))
	img.FindAttribute(md.MakeToken(md.TableMethodDef, rid), "System.Runtime.CompilerServices", "IntrinsicAttribute")
}

func TestAccessorsDoNotAllocate(t *testing.T) {
	img := coreLib(t)
	allocs := testing.AllocsPerRun(5, func() {
		for rid := range img.Methods(img.FindType("System", "String").RID()).All() {
			readMethod(img, rid)
		}
	})
	if allocs != 0 {
		t.Errorf("%v allocations", allocs)
	}
}

func BenchmarkParse(b *testing.B) {
	data := coreLib(b).Data
	b.ReportAllocs()
	for b.Loop() {
		if _, err := md.Parse("", data); err != nil {
			b.Fatal(err)
		}
	}
}

func BenchmarkFirstFindType(b *testing.B) {
	data := coreLib(b).Data
	for b.Loop() {
		img, _ := md.Parse("", data)
		img.FindType("System", "Object")
	}
}

func BenchmarkReadMethod(b *testing.B) {
	img := coreLib(b)
	for i := uint32(0); b.Loop(); i++ {
		readMethod(img, i%img.Rows(md.TableMethodDef)+1)
	}
}
