package reflection

import (
	"cmp"
	"slices"
	"strings"

	"github.com/ilk/ilk/internal/metadata"
	"github.com/ilk/ilk/internal/native"
	"github.com/ilk/ilk/internal/types"
)

// lookUpType serves Assembly.GetType. A dynamic assembly has only the types that were created without a fault.
func (c call) lookUpType(find func(*types.Module, []string) *types.Type, text func(native.Addr) string) {
	const result = 4
	m := c.module(0)
	err := c.tryResolving(func() { c.setType(result, find(m, c.typePath(text))) })
	if err != nil && !m.Image.IsDynamic() {
		c.ThrowError(err)
	}
}

// typePath reads the name of a top-level type and those of the types nested in it.
func (c call) typePath(text func(native.Addr) string) []string {
	path := []string{text(c.Addr(1))}
	for _, name := range native.Slice[native.Addr](c.Addr(2), c.Int(3)) {
		path = append(path, text(name))
	}
	return path
}

// findType follows a path of names, outermost first. It returns nil if there is no such type.
func findType(m *types.Module, path []string) *types.Type {
	t := m.FindType(metadata.SplitName(path[0]))
	for _, name := range path[1:] {
		if t != nil {
			t = cmp.Or(t.Nested("", name), t.Nested(metadata.SplitName(name)))
		}
	}
	return t
}

// findTypeFolding is findType without regard to letter case.
func findTypeFolding(m *types.Module, path []string) (t *types.Type) {
	var outer metadata.Token
	for _, want := range path {
		var found metadata.Token
		for _, table := range []metadata.Table{metadata.TableTypeDef, metadata.TableExportedType} {
			for rid := range m.Image.AllRows(table).All() {
				tok := metadata.MakeToken(table, rid)
				if found == 0 && strings.EqualFold(metadata.JoinName(m.Image.TypeName(tok)), want) && m.Image.Enclosing(tok) == outer {
					found = tok
				}
			}
		}
		if found == 0 {
			return nil
		}
		if outer == 0 {
			t = m.FindType(m.Image.TypeName(found))
		} else {
			t = t.Nested(m.Image.TypeName(found))
		}
		m, outer = t.Module, t.Token
	}
	return t
}

func forwardedType(c call) {
	m := c.module(0)
	if row := m.Image.ExportedType(c.token(1).RID()); row.Implementation.Table() == metadata.TableAssemblyRef {
		c.setType(2, m.FindType(row.Namespace, row.Name))
	} else {
		// The library adds nested types itself, and counts one that is left out as a failure.
		c.setType(2, findType(m, exportedPath(m.Image, c.token(1))))
	}
}

func exportedPath(img *metadata.Image, tok metadata.Token) (path []string) {
	for ; tok != 0 && len(path) <= int(img.Rows(metadata.TableExportedType)); tok = img.Enclosing(tok) {
		path = slices.Insert(path, 0, metadata.JoinName(img.TypeName(tok)))
	}
	return path
}
