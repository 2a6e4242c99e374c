package vm

import (
	"sync"
	"sync/atomic"

	"github.com/ilk/ilk/internal/native"
	"github.com/ilk/ilk/internal/target"
	"github.com/ilk/ilk/internal/types"
)

// C may keep a callback for longer than its runtime lasts, so they are never
// freed. One whose runtime has ended, or whose code is unloaded, returns zero.
var callbackArenas = sync.OnceValues(func() (data, code *native.Arena) {
	data, _ = native.NewArena() // a runtime has made both kinds already
	code, _ = native.NewCodeArena()
	return data, code
})

var (
	lastOwner atomic.Uintptr
	// owners has, by native.Callback's Owner, each live runtime that has made a callback.
	owners sync.Map
)

// NewCallback returns a C function that calls code with a *native.CallbackFrame and argument.
func (g *Guest) NewCallback(code *types.Method, argument native.Addr) native.Addr {
	if _, known := owners.LoadOrStore(g.owner, g); !known {
		go g.dismissVisitors()
	}
	data, thunks := callbackArenas()
	callback := native.Callback{Routine: native.CallbackRoutine(), Code: g.Entry(code).Addr, Argument: argument, Owner: g.owner}
	at := data.Copy(native.BytesOf(&callback), 8)
	code.Unit.OnDeath(func() { native.At[native.Callback](at).Owner = 0 })
	return thunks.Copy(target.AppendCallback(nil, at), target.ThunkAlign)
}

// IsUnmanagedCallersOnly reports whether m's function pointer is a C function.
func IsUnmanagedCallersOnly(m *types.Method) bool {
	return m.IsStatic() && m.HasAttribute("System.Runtime.InteropServices", "UnmanagedCallersOnlyAttribute")
}

// unmanagedEntry returns the C function for a method that is UnmanagedCallersOnly, or else 0.
func (g *Guest) unmanagedEntry(m *types.Method) native.Addr {
	interop := g.config.Bindings.Interop
	if interop == nil || !IsUnmanagedCallersOnly(m) {
		return 0
	}
	return g.NewCallback(interop.Callback(g, m), 0)
}

// strays numbers the threads that C has started, as they first call back.
var strays strayThreads

type strayThreads struct {
	once   sync.Once
	err    error
	linker native.Linker
	key    func() native.Addr // of the thread-specific value that holds the number
	last   atomic.Uintptr
}

func (s *strayThreads) admit(linker native.Linker) error {
	s.once.Do(func() {
		s.linker, s.key = linker, sync.OnceValue(s.newKey)
		s.err = native.AdmitC(linker, func(frame *native.CallbackFrame) { serveCallback(frame, s.number(frame)) })
	})
	return s.err
}

func (s *strayThreads) call(name string, args ...native.Addr) native.Addr {
	return s.linker.Call(s.linker.Function(name), args...)
}

func (s *strayThreads) newKey() native.Addr {
	data, _ := callbackArenas()
	key := data.Alloc(8, 8)
	s.call("pthread_key_create", key, s.linker.Export(func(number native.Addr) {
		for _, g := range owners.Range {
			if t := g.(*Guest).takeVisitor(number); t != nil {
				t.discard()
			}
		}
	}))
	return key.Load()
}

// number returns 0 for one of Go's threads, whose end nothing announces.
func (s *strayThreads) number(frame *native.CallbackFrame) native.Addr {
	number := s.call("pthread_getspecific", s.key())
	if number == 0 && frame.Goroutine == 0 {
		number = native.Addr(s.last.Add(1))
		s.call("pthread_setspecific", s.key(), number)
	}
	return number
}

// serveCallback runs a callback that did not arrive on a thread of its runtime.
// A numbered thread of C's gets the same guest thread each time.
func serveCallback(frame *native.CallbackFrame, number native.Addr) {
	callback := native.At[native.Callback](frame.Callback)
	owner, alive := owners.Load(callback.Owner)
	if !alive {
		return
	}
	g := owner.(*Guest)
	t := g.takeVisitor(number)
	if t == nil {
		var err error
		if t, err = g.newThread(0); err != nil {
			g.Terminate(err)
			return
		}
		t.enter(func() { g.config.Bindings.Interop.Adopt(t) })
	}
	t.enter(func() {
		if callback.Owner != 0 { // the code may have been unloaded while this thread waited to enter
			word := t.Loader.Known.IntPtr
			t.InvokeAt(callback.Code, t.Loader.NewSignature(nil, nil, word, word).Call(), native.AddrOf(frame), callback.Argument)
		}
	})
	if number == 0 || !g.keepVisitor(number, t) {
		t.discard()
	}
}

// visitors holds the guest threads of C's threads, between their calls.
type visitors struct {
	mu   sync.Mutex
	idle map[native.Addr]*Thread
}

func (g *Guest) takeVisitor(number native.Addr) *Thread {
	v := &g.visitors
	v.mu.Lock()
	defer v.mu.Unlock()
	t := v.idle[number]
	delete(v.idle, number)
	return t
}

func (g *Guest) keepVisitor(number native.Addr, t *Thread) bool {
	v := &g.visitors
	v.mu.Lock()
	defer v.mu.Unlock()
	if g.Err() != nil || v.idle[number] != nil {
		return false
	}
	if v.idle == nil {
		v.idle = map[native.Addr]*Thread{}
	}
	v.idle[number] = t
	return true
}

// dismissVisitors waits for the runtime's end, and lets go of what C's threads hold of it.
func (g *Guest) dismissVisitors() {
	<-g.Done()
	owners.Delete(g.owner)
	v := &g.visitors
	v.mu.Lock()
	defer v.mu.Unlock()
	for _, t := range v.idle {
		t.discard()
	}
	v.idle = nil
}
