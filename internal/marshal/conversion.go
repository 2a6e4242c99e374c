package marshal

import (
	"sync"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/native"
	"github.com/ilk/ilk/internal/plain"
	"github.com/ilk/ilk/internal/vm"
)

// A cell is a guest value while Go has it: the bits of a primitive, enum or pointer; a
// reference; or the box of a struct. For a span it is the array or string that the
// span covers, and for a byref an array of one. A Nullable goes to the guest in a box
// of its own type, and comes back as the box instruction leaves it.
type cell = native.Addr

// A conversion reads one message, and writes one, on a guest thread.
type conversion struct {
	*Binder
	t *vm.Thread
	plain.Reader
	in, out *plain.Message
	depth   int
	// charged is how much of out counts against the memory limit, and paused how long it was at the last pause.
	charged, paused int

	// free is storage for the cells that must outlast an allocation, and is used as a stack.
	free    []cell
	storage [128]cell
	words   []native.Addr
}

var conversions = sync.Pool{New: func() any { return &conversion{words: make([]native.Addr, 0, 32)} }}

// convert runs body. If that fails or throws, the handles in out are released.
func (b *Binder) convert(t *vm.Thread, in, out *plain.Message, body func(*conversion) error) (err error) {
	c := conversions.Get().(*conversion)
	c.Binder, c.t, c.Reader, c.in, c.out, c.free = b, t, plain.Reader{Data: in.Data}, in, out, c.storage[:]
	succeeded, charged := false, &c.charged
	defer func() {
		if charged != nil {
			b.rt.Charge(-*charged)
		}
		if !succeeded {
			for _, handle := range out.Handles {
				b.env.Release(handle)
			}
			out.Reset()
		}
	}()
	t.Scoped(func() { err = body(c) })
	succeeded = err == nil
	// After a throw the thread may still have roots in c, which therefore is not used again.
	if c.charged+c.paused == 0 {
		c.Binder, c.t, c.Data, c.in, c.out, charged = nil, nil, nil, nil, nil, nil
		conversions.Put(c)
	}
	return err
}

// run is convert for a body that needs no message, and cannot fail.
func (b *Binder) run(t *vm.Thread, body func(*conversion)) {
	var none plain.Message
	_ = b.convert(t, &none, &none, func(c *conversion) error {
		body(c)
		return nil
	})
}

// cells returns zeroed cells that last until the scope ends. They are no roots.
func (c *conversion) cells(n int) []cell {
	if n > len(c.free) {
		c.free = make([]cell, max(n, len(c.storage)))
	}
	taken := c.free[:n:n]
	c.free = c.free[n:]
	clear(taken)
	return taken
}

// keep returns a root that holds o until the scope ends.
func (c *conversion) keep(o abi.Object) *abi.Object {
	if len(c.free) == 0 {
		c.free = make([]cell, len(c.storage))
	}
	root := &c.free[0]
	*root, c.free = o, c.free[1:]
	c.t.Keep(root)
	return root
}

// hold stores a value in a cell, which becomes a root if it has to.
func (c *conversion) hold(in *cell, v *variable, value cell) {
	*in = value
	if v.traced {
		c.t.Keep(in)
	}
}

// nested runs f in a scope of its own, one level down in a value.
func (c *conversion) nested(f func()) error {
	if c.depth == plain.MaxDepth {
		return plain.ErrTooDeep
	}
	free := c.free
	c.depth++
	c.t.Scoped(f)
	c.depth--
	c.free = free
	return nil
}

// step is how far an answer grows between two checks. A few objects can stand for a vast one, by sharing.
const step = 1 << 20

// makeRoom refuses an answer that would grow too large. It may collect, and then leaves in place the object at an address.
func (c *conversion) makeRoom(bytes int, inUse native.Addr) error {
	if size := len(c.out.Data) + bytes; size >= c.charged+step {
		return c.charge(size, inUse)
	}
	return nil
}

// startOf returns 0 for no elements.
func startOf[T any](elements []T) native.Addr {
	if len(elements) == 0 {
		return 0
	}
	return native.AddrOf(&elements[0])
}

func (c *conversion) charge(size int, inUse native.Addr) error {
	if size > plain.MaxBytes {
		return plain.ErrTooLarge
	}
	more := size - c.charged
	c.charged = size
	if c.rt.Charge(more) {
		c.t.Scoped(func() {
			c.t.Pin(inUse)
			c.t.CheckMemory()
		})
	}
	return c.rt.Err()
}

// pause lets the collector run, throws if the call has been cancelled, and counts the answer so far. It returns value, which may have moved.
func (c *conversion) pause(v *variable, value cell) (cell, error) {
	held := c.cells(1)
	c.hold(&held[0], v, value)
	c.paused = len(c.out.Data)
	c.t.Blocking(func() {})
	if source := c.env.Token(c.t); source != 0 && *native.At[int32](c.t.FieldOf(source, "_state")) != 0 {
		c.t.Throw("System.OperationCanceledException", "")
	}
	err := c.makeRoom(0, 0)
	return held[0], err
}
