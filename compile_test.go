package ilk_test

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/ilk/ilk"
)

func TestSourceIsCompiled(t *testing.T) {
	guestPath(t) // for the SDK
	ctx, config := t.Context(), ilk.Config{Isolate: *isolated}
	library, warnings, err := ilk.Compile(ctx, config, "\uFEFFpublic static class Tax\r\n{\r\n"+
		"    public static decimal On(decimal net) { int unused; return net > 0 ? net * 0.20m : throw new ArgumentException(); }\r\n}")
	want := ilk.Diagnostic{File: "source.cs", Line: 3, Column: 49, Code: "CS0168", Message: "The variable 'unused' is declared but never used", Warning: true}
	if err != nil || !slices.Equal(warnings, []ilk.Diagnostic{want}) {
		t.Fatalf("got %v, %v", warnings, err)
	}
	var out strings.Builder
	rt := newRuntime(t, ilk.Config{Stdout: &out})
	thrown, _ := errors.AsType[*ilk.Exception](must(rt.LoadBytes(library)).Call(ctx, "Tax.On", nil, 0))
	if thrown == nil || thrown.Frames[0].File != "./source.cs" || thrown.Frames[0].Line != 3 {
		t.Errorf("got %#v", thrown)
	}

	files := fstest.MapFS{
		"-main.cs":       {Data: []byte("Console.Write(Tax.On(Prices.Tea));")},
		"more/prices.cs": {Data: []byte("static class Prices\n{ public const decimal Tea = 5 }")},
		"obj/old.cs":     {Data: []byte("not C#")},
		"tax.dll":        {Data: library},
	}
	_, _, err = ilk.CompileFS(ctx, config, files)
	if d, ok := errors.AsType[ilk.Diagnostic](err); !ok || d.Error() != "more/prices.cs(2,32): error CS1002: ; expected" {
		t.Errorf("got %v", err)
	}
	files["more/prices.cs"].Data = []byte("static class Prices { public const decimal Tea = 5; }")
	program, warnings, err := ilk.CompileFS(ctx, config, files)
	if err != nil || warnings != nil {
		t.Fatalf("got %v, %v", warnings, err)
	}
	if code, err := must(rt.LoadBytes(program)).Main(ctx); code != 0 || err != nil || out.String() != "1.00" {
		t.Errorf("got %d, %v and %q", code, err, out.String())
	}
	_, _, err = ilk.CompileFS(ctx, config, fstest.MapFS{})
	expectError(t, err, "no .cs file")
}
