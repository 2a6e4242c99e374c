package types

import (
	"sync"
	"sync/atomic"

	"github.com/ilk/ilk/internal/metadata"
)

// growth is what a module needs if its image is dynamic.
type growth struct {
	slots sync.Map // stands for all the module's caches, by token
	// noGlobals is the global type until that is finished. Dynamic methods belong to it.
	noGlobals atomic.Pointer[Type]
}

func growingSlot[T any](g *growth, tok metadata.Token) *atomic.Pointer[T] {
	slot, ok := g.slots.Load(tok)
	if !ok {
		slot, _ = g.slots.LoadOrStore(tok, new(atomic.Pointer[T]))
	}
	return slot.(*atomic.Pointer[T])
}

func (m *Module) emptyGlobalType() *Type {
	if t := m.growth.noGlobals.Load(); t != nil {
		return t
	}
	t := m.newDefinition(globalTypeToken)
	t.shared = new(shared)
	return m.register(&m.growth.noGlobals, t)
}

// unfinished refuses a type that its TypeBuilder has not created yet.
func (m *Module) unfinished(tok metadata.Token) *Error {
	err := m.missingType(metadata.JoinName(m.Image.TypeName(tok)))
	err.Referrer, err.Reference = m, tok
	return err
}
