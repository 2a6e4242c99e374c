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

// A Mark says how far a loader has got.
type Mark struct {
	Modules  int // how many it has loaded, unloaded ones too. That is the ID of the last
	Failures int // how often a reference has led nowhere
}

// Mark returns the counts so far.
func (l *Loader) Mark() Mark { return Mark{int(l.lastModule.Load()), int(l.failures.Load())} }
