package target_test

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// knowX86 matches the files that may: the target, the back end, the assembly,
// and the tools that read or describe x86 code.
var knowX86 = regexp.MustCompile(`^(internal/(target|jit/amd64|native|listing)/|cmd/ilk/isa\.go)|_(amd64|test)\.go$`)

// x86Layouts are the names in package native whose meaning depends on the processor.
var x86Layouts = []string{"Context", "CIntArgs", "CFloatArgs"}

func TestOnlyTheTargetKnowsX86(t *testing.T) {
	module, checked := os.DirFS("../.."), 0
	err := fs.WalkDir(module, ".", func(name string, _ fs.DirEntry, err error) error {
		if err != nil || path.Ext(name) != ".go" || knowX86.MatchString(name) {
			return err
		}
		source, err := fs.ReadFile(module, name)
		if err != nil {
			return err
		}
		file, err := parser.ParseFile(token.NewFileSet(), name, source, parser.SkipObjectResolution)
		for _, use := range x86Uses(file) {
			t.Errorf("%s uses %s, and should ask package target", name, use)
		}
		checked++
		return err
	})
	if err != nil || checked == 0 {
		t.Fatalf("checked %d files: %v", checked, err)
	}
}

func x86Uses(file *ast.File) (uses []string) {
	ast.Inspect(file, func(node ast.Node) bool {
		switch n := node.(type) {
		case *ast.ImportSpec:
			if strings.Contains(n.Path.Value, "/amd64") {
				uses = append(uses, n.Path.Value)
			}
		case *ast.SelectorExpr:
			from, _ := n.X.(*ast.Ident)
			if from != nil && from.Name == "native" && slices.Contains(x86Layouts, n.Sel.Name) {
				uses = append(uses, "native."+n.Sel.Name)
			}
		}
		return true
	})
	return uses
}
