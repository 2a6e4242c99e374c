package vm

import (
	"sync"
	"sync/atomic"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/link"
	"github.com/ilk/ilk/internal/native"
	"github.com/ilk/ilk/internal/target"
	"github.com/ilk/ilk/internal/types"
)

const dispatchTableBytes = native.DispatchBuckets * abi.DispatchEntryBytes

// What a dispatch table holds for a cast's selector. Zero means not known yet.
const (
	castSucceeds = 1
	castFails    = 2
)

// vacated stands in a dispatch table for a selector that was freed. No call asks for it.
const vacated = ^uint32(0)

// dispatcher fills vtables and dispatch tables as calls need them. Until then
// all types share one of each, in which every lookup misses.
type dispatcher struct {
	lazyVirtuals, emptyTable native.Addr

	selectors memo[*types.Method, abi.Request]
	selected  registry[*types.Method] // by selector number; nil for a cast's

	mu sync.Mutex // for writing any table
}

func (d *dispatcher) init(g *Guest) {
	thunks := make([]byte, abi.LazyVirtuals*target.ThunkAlign)
	for slot := range abi.LazyVirtuals {
		target.AppendRequest(thunks[slot*target.ThunkAlign:slot*target.ThunkAlign], abi.ServiceVirtual.With(slot))
	}
	first := g.Permanent().CopyCode(thunks, target.ThunkAlign)
	d.lazyVirtuals = g.Data(8*abi.LazyVirtuals, 8)
	for slot := range abi.LazyVirtuals {
		d.lazyVirtuals.Add(8 * slot).Store(first.Add(slot * target.ThunkAlign))
	}
	d.emptyTable = g.Data(dispatchTableBytes, abi.DispatchEntryBytes)
}

// Selector returns the key under which dispatch tables hold the virtual method m.
func (rt *Runtime) Selector(m *types.Method) abi.Request {
	return rt.dispatch.selectors.getIn(m.Unit, m, func() abi.Request { return rt.dispatch.newSelector(m.Unit, m) })
}

func (d *dispatcher) newSelector(u *link.Unit, m *types.Method) abi.Request {
	return abi.ServiceDispatch.With(d.selected.add(u, m))
}

// Implementation returns the method that a virtual call of m reaches on an
// object of the given class. For a value type it is one that takes the box.
func (g *Guest) Implementation(class *types.Type, m *types.Method) *types.Method {
	target := class.Resolve(m)
	if target == nil && m.Owner.Kind == types.Class && m.Args == nil && m.Slot() < class.NumVirtuals() {
		target = class.Virtual(m.Slot()) // what callvirt finds in a class that does not derive from m's
	}
	if target == nil || target.IsAbstract() {
		message := "Entry point was not found: '" + class.FullName() + "' has no implementation of '" + m.String() + "'."
		panic(&types.Error{Kind: types.EntryPointNotFound, Message: message})
	}
	return g.Unboxing(target)
}

// ImplementationOn is Implementation for an object that may be an IDynamicInterfaceCastable.
// Asking that runs guest code. As on .NET, its answer may be kept for its whole class.
func (t *Thread) ImplementationOn(o abi.Object, m *types.Method) *types.Method {
	class := t.TypeOf(o)
	if m.IsVirtual() && class.AnswersCastsTo(m.Owner) {
		provider := t.askObject("GetInterfaceImplementation", o, t.TypeObject(m.Owner).Addr)
		class = t.Loader.TypeOf(t.FieldOf(provider, "m_handle").Load())
	}
	return t.Implementation(class, m)
}

func (t *Thread) resolveVirtual(a *activation, slot int) {
	class := t.receiver(a)
	if slot >= class.NumVirtuals() {
		t.Throw("System.EntryPointNotFoundException", "Entry point was not found: a virtual call names a method that '%s' does not inherit.", class.FullName())
	}
	target := t.method(t.Unboxing(class.Virtual(slot)))
	code := t.codeFor(a, target)
	size := 8 * min(class.NumVirtuals(), abi.LazyVirtuals)

	d, table := &t.dispatch, class.Table()
	d.mu.Lock()
	defer d.mu.Unlock()
	if table.Virtuals == d.lazyVirtuals {
		native.AddrOf(&table.Virtuals).Publish(class.Unit.Copy(d.lazyVirtuals.Bytes(size), 8))
	}
	at := table.Virtuals.Add(8 * slot)
	target.follow(at)
	if class.Unit != target.Unit {
		class.Unit.OnFree(func() { target.unfollow(at) })
	}
	a.registers.EnterCallee(code)
}

func (t *Thread) resolveSelector(a *activation, selector abi.Request) {
	class, m := t.receiver(a), t.dispatch.selected.all()[selector.Payload()]
	a.args = m.Sig().Call()
	target := t.method(t.ImplementationOn(*a.registers.Argument(0), m))
	code := t.codeFor(a, target)
	if target.Unit.Collectible() && class.AnswersCastsTo(m.Owner) { // with any implementation that it likes
		class.Unit.Keep(target.Unit)
	}
	if entry := t.addEntry(class, m.Unit, selector, target.follow); entry != nil {
		link.Tie(class.Unit, m.Unit, func() { target.unfollow(native.AddrOf(&entry.Target)) })
	}
	a.registers.EnterCallee(code)
}

// addEntry has fill set the target for a selector of a unit in class's dispatch table, and
// returns the entry, or nil if there was one. Other threads may be reading the table meanwhile.
func (g *Guest) addEntry(class *types.Type, u *link.Unit, selector abi.Request, fill func(target native.Addr)) *native.DispatchEntry {
	d := &g.dispatch
	d.mu.Lock()
	defer d.mu.Unlock()
	entry := d.placeFor(class, selector)
	if entry == nil {
		return nil
	}
	fill(native.AddrOf(&entry.Target))
	atomic.StoreUint32(&entry.Selector, uint32(selector))
	if u.Collectible() && u != class.Unit {
		link.Tie(class.Unit, u, func() { entry.Selector = vacated })
	}
	return entry
}

// placeFor returns an unused entry in the chain of a selector, or nil if that has one.
func (d *dispatcher) placeFor(class *types.Type, selector abi.Request) (unused *native.DispatchEntry) {
	table := class.Table()
	if table.Dispatch == d.emptyTable {
		native.AddrOf(&table.Dispatch).Publish(class.Unit.Alloc(dispatchTableBytes, abi.DispatchEntryBytes))
	}
	for at := table.Dispatch.Add(int(selector.Bucket())); ; {
		entry := native.At[native.DispatchEntry](at)
		switch entry.Selector {
		case uint32(selector):
			return nil
		case 0, vacated:
			unused = entry
		}
		if entry.Next == 0 && unused != nil {
			return unused
		} else if entry.Next == 0 {
			atomic.StoreInt32(&entry.Next, int32(class.Unit.Alloc(abi.DispatchEntryBytes, abi.DispatchEntryBytes)-at))
		}
		at = at.Add(int(entry.Next))
	}
}

// rememberCast leaves the answer to a cast where generated code finds it.
func (g *Guest) rememberCast(class, target *types.Type, ok bool) {
	answer := native.Addr(castFails)
	if ok {
		answer = castSucceeds
	}
	if target.Handle()&abi.TypeDescTag == 0 {
		selector := &target.Table().CastSelector
		if atomic.LoadUint32(selector) == 0 {
			atomic.CompareAndSwapUint32(selector, 0, uint32(g.dispatch.newSelector(target.Unit, nil)))
		}
		g.addEntry(class, target.Unit, abi.Request(atomic.LoadUint32(selector)), func(at native.Addr) { at.Store(answer) })
	}
}
