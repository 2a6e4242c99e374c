package types

import (
	"iter"

	"github.com/ilk/ilk/internal/metadata"
)

// These find again, by their rows, what another process has loaded and checked.

// Definition returns the type in a row of the TypeDef table.
func (m *Module) Definition(rid uint32) *Type {
	return m.typeDef(metadata.MakeToken(metadata.TableTypeDef, rid))
}

// FieldAt returns the field of t for one of its rows of the Field table.
func (t *Type) FieldAt(rid uint32) *Field { return t.field(rid) }

// BoundReferences yields the references that have been followed so far, and where each has led.
func (m *Module) BoundReferences() iter.Seq2[metadata.AssemblyRef, *Module] {
	return func(yield func(metadata.AssemblyRef, *Module) bool) {
		for rid := range m.Image.AllRows(metadata.TableAssemblyRef).All() {
			target := cached(m, &m.assemblyRefs, metadata.MakeToken(metadata.TableAssemblyRef, rid)).Load()
			if target != nil && !yield(m.Image.AssemblyRef(rid), target) {
				return
			}
		}
	}
}

// ModuleCount returns how many modules have been loaded, unloaded ones too. That is the ID of the last.
func (l *Loader) ModuleCount() int {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.lastModule
}
