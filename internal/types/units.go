package types

import (
	"cmp"
	"slices"
	"unsafe"

	"github.com/ilk/ilk/internal/link"
)

// A type or method belongs to the youngest unit among those of its parts, which
// then keeps the others. So List<T> goes when T does.

// CollectibleReference is the message for a reference that would keep its target from ever being unloaded.
const CollectibleReference = "A non-collectible assembly may not reference a collectible assembly."

// What each costs in Go's heap, with its usual share of layouts, signatures and tables.
const (
	typeBytes   = 2 * int(unsafe.Sizeof(Type{}))
	methodBytes = 3 * int(unsafe.Sizeof(Method{}))
	fieldBytes  = 2 * int(unsafe.Sizeof(Field{}))
	moduleBytes = 1 << 10
)

// unitFor returns the unit of something that is made of parts, and of something in first.
func unitFor(first *link.Unit, parts ...*Type) *link.Unit {
	unit := first
	for _, part := range parts {
		unit = link.Younger(unit, part.Unit)
	}
	unit.Keep(first)
	for _, part := range parts {
		unit.Keep(part.Unit)
	}
	return unit
}

// number gives v its ID for as long as unit lasts. The loader must be locked.
func number[T any](l *Loader, r *registry[T], unit *link.Unit, v *T, id *int, bytes int) {
	r.add(v, id)
	unit.Charge(bytes)
	if unit.Collectible() {
		l.onFree(unit, func() { r.remove(*id) })
	}
}

func (l *Loader) numberType(t *Type) { number(l, &l.types, t.Unit, t, &t.ID, typeBytes) }

func (l *Loader) numberMethod(m *Method) { number(l, &l.methods, m.Unit, m, &m.ID, methodBytes) }

func (l *Loader) numberField(f *Field) { number(l, &l.fields, f.Owner.Unit, f, &f.ID, fieldBytes) }

// onFree has forget called, with the loader locked, when unit is freed.
func (l *Loader) onFree(unit *link.Unit, forget func()) {
	unit.OnFree(func() {
		l.mu.Lock()
		defer l.mu.Unlock()
		forget()
	})
}

func (l *Loader) forgetConstructed(hash uint32, t *Type) {
	l.constructed.Remove(hash, t.ID)
	if t.nesting > DeepNesting {
		l.deepTypes--
	}
}

func (l *Loader) forgetModule(m *Module) {
	at, _ := l.indexOf(m.ID)
	l.modules = slices.Delete(l.modules, at, at+1)
	delete(l.byImage, m.Image)
}

// indexOf returns the place that a module's ID has, or would have, in the list.
func (l *Loader) indexOf(id int) (int, bool) {
	return slices.BinarySearchFunc(l.modules, id, func(m *Module, id int) int { return cmp.Compare(m.ID, id) })
}
