package heap

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/native"
)

// A node mirrors an object. The object's header holds the node's id.
type node struct {
	id          uint32
	shape       *shape
	length      int
	refs        map[int]*node // by offset
	fixedAt     abi.Object    // where it must be, if it never moves
	finalizable bool
}

// isTagged reports whether the object's last word is data, and so holds the id too.
func (n *node) isTagged() bool {
	return !n.shape.isArray() || n.length > 0 && n.shape.table.ComponentSize() != wordBytes
}

type modelRoot struct {
	node   *node
	addr   native.Addr
	offset int
	pinned bool
}

type modelHandle struct {
	kind          HandleKind
	addr          native.Addr
	target, value *node
	pinnedAt      abi.Object
}

// A model makes the same random changes to a heap and to a Go graph.
type model struct {
	*fixture
	rand    *rand.Rand
	threads []*native.Thread
	nodes   []*node
	roots   [48]modelRoot
	handles []*modelHandle
	strays  [4]native.Addr
}

func (m *model) VisitRoots(v *Visitor) {
	for i := range m.roots {
		switch r := &m.roots[i]; {
		case r.pinned:
			v.Pin(r.addr)
		case r.offset == 0:
			v.Ref(&r.addr)
			v.Ref(&r.addr)
		default:
			v.Interior(&r.addr)
			v.Interior(&r.addr)
		}
	}
	for i := range m.strays {
		v.Interior(&m.strays[i])
	}
}

func (r *modelRoot) object() abi.Object { return r.addr.Add(-r.offset) }

func (m *model) anyRoot() *modelRoot { return &m.roots[m.rand.IntN(len(m.roots))] }

func (m *model) hold(n *node, o abi.Object) {
	r := modelRoot{node: n, addr: o, pinned: n != nil && m.rand.IntN(30) == 0}
	if n != nil && m.rand.IntN(3) == 0 {
		size := abi.SizeOf(o)
		r.offset = []int{m.rand.IntN(size), size - abi.HeaderBytes}[m.rand.IntN(2)]
		r.addr = o.Add(r.offset)
	}
	*m.anyRoot() = r
}

func (m *model) allocate() {
	n := &node{id: uint32(len(m.nodes)), shape: m.shapes[m.rand.IntN(len(m.shapes))], refs: map[int]*node{}}
	if stride := n.shape.table.ComponentSize(); n.shape.isArray() {
		n.length = m.rand.IntN([]int{100, 100, 100, 3000, 3000, 3000, 40_000, 100_000, 200_000, 700_000}[m.rand.IntN(10)]) / stride
	}
	var flags Flags
	if m.rand.IntN(40) == 0 {
		flags = Pinned
	}
	thread := m.threads[m.rand.IntN(len(m.threads))]
	o := m.heap.Alloc(thread, n.shape.table, n.length, flags)
	if o == 0 {
		m.heap.Backoff(thread)
		m.collect(false)
		o = m.heap.Alloc(thread, n.shape.table, n.length, flags|Force)
	}
	body := (o - abi.HeaderBytes).Bytes(abi.SizeOf(o))
	if slices.Max(body[:8]) != 0 || slices.Max(body[20:]) != 0 {
		m.Fatalf("a new %s is not zeroed", n.shape.name)
	}
	if flags == Pinned || len(body) >= fixedObjectBytes {
		n.fixedAt = o
	} else if m.heap.Generation(o) != 0 {
		m.Fatalf("a new %s is not young", n.shape.name)
	}
	*header(o) = n.id
	if n.isTagged() {
		n.shape.tagOf(o).Store(native.Addr(n.id))
	}
	if n.finalizable = m.rand.IntN(25) == 0; n.finalizable {
		m.heap.RegisterFinalizer(o)
	}
	m.nodes = append(m.nodes, n)
	m.hold(n, o)
}

func header(o abi.Object) *uint32 { return native.At[uint32](o.Add(abi.HashOffset)) }

func (m *model) link() {
	from, to := m.anyRoot(), m.anyRoot()
	if from.node == nil {
		return
	}
	s := from.node.shape
	if len(s.refs) == 0 || s.isArray() && from.node.length == 0 {
		return
	}
	offset := s.refs[m.rand.IntN(len(s.refs))] * wordBytes
	if s.isArray() {
		offset += abi.ElementsOffset + m.rand.IntN(from.node.length)*s.table.ComponentSize()
	}
	slot := from.object().Add(offset)
	switch m.rand.IntN(5) {
	case 0:
		m.hold(from.node.refs[offset], slot.Load())
		return
	case 1:
		slot.Store(to.object())
		m.heap.WroteRange(slot, wordBytes)
	default:
		m.heap.WriteRef(slot, to.object())
	}
	from.node.refs[offset] = to.node
}

func (m *model) changeHandles() {
	if len(m.handles) > 30 {
		i := m.rand.IntN(len(m.handles))
		m.heap.FreeHandle(m.handles[i].addr)
		m.handles = slices.Delete(m.handles, i, i+1)
	}
	target, value := m.anyRoot(), m.anyRoot()
	h := &modelHandle{kind: HandleKind(m.rand.IntN(int(handleKindCount))), target: target.node, pinnedAt: target.object()}
	if h.kind == Dependent {
		h.addr, h.value = m.heap.NewDependentHandle(target.object(), value.object()), value.node
	} else {
		h.addr = m.heap.NewHandle(h.kind, 0)
		m.heap.WriteRef(h.addr, target.object())
	}
	m.handles = append(m.handles, h)
}

// reach adds to set all that the given nodes keep alive.
func (m *model) reach(set map[*node]bool, work []*node) {
	for len(work) > 0 {
		n := work[len(work)-1]
		if work = work[:len(work)-1]; n == nil || set[n] {
			continue
		}
		set[n] = true
		for _, child := range n.refs {
			work = append(work, child)
		}
		for _, h := range m.handles {
			if h.kind == Dependent && h.target == n {
				work = append(work, h.value)
			}
		}
	}
}

// collect checks that nothing live is lost and, if exact, that nothing dead is kept.
func (m *model) collect(exact bool) {
	var roots, dying []*node
	for _, r := range m.roots {
		roots = append(roots, r.node)
	}
	for _, h := range m.handles {
		if h.kind == Strong || h.kind == PinnedHandle {
			roots = append(roots, h.target)
		}
	}
	strong, revived := map[*node]bool{}, map[*node]bool{}
	m.reach(strong, slices.Clone(roots))
	for _, n := range m.nodes {
		if n.finalizable && !strong[n] {
			dying = append(dying, n)
		}
	}
	m.reach(revived, append(roots, dying...))

	m.strays = [4]native.Addr{}
	if !exact {
		m.strays = [4]native.Addr{m.heap.start.Add(m.rand.IntN(16 << 20)), m.heap.start + m.heap.size - 1, poison, 8}
	}
	kind := Young
	if exact {
		kind = Blocking
	} else if m.rand.IntN(2) == 0 {
		m.catchUp()
	}
	m.heap.Collect(m, kind, time.Now())

	seen := map[*node]abi.Object{}
	for _, r := range m.roots {
		m.compare(seen, r.node, r.object())
	}
	for _, h := range m.handles {
		alive := revived[h.target]
		if h.kind == Weak {
			alive = strong[h.target]
		}
		m.checkHandle(seen, h, alive, exact)
	}
	for o := m.nextFinalizable(); o != 0; o = m.nextFinalizable() {
		n := m.nodes[*header(o)]
		if !slices.Contains(dying, n) || !n.finalizable {
			m.Fatalf("object %d is wrongly finalized", n.id)
		}
		n.finalizable = false
		m.compare(seen, n, o)
	}
	if exact && slices.ContainsFunc(dying, func(n *node) bool { return n.finalizable }) {
		m.Fatal("a dead object is not finalized")
	}
}

func (m *model) checkHandle(seen map[*node]abi.Object, h *modelHandle, alive, exact bool) {
	o := h.addr.Load()
	if !alive && (exact || o == 0) {
		h.target, h.value = nil, nil
	}
	if o == 0 && h.target == nil && h.kind == Dependent && !exact {
		return
	}
	m.compare(seen, h.target, o)
	m.compare(seen, h.value, (h.addr + DependentOffset).Load())
	if h.kind == PinnedHandle && o != h.pinnedAt {
		m.Fatal("a pinned handle's object moved")
	}
}

func (m *model) compare(seen map[*node]abi.Object, n *node, o abi.Object) {
	if at, ok := seen[n]; ok || n == nil || o == 0 {
		if at != o || !ok && n != nil {
			m.Fatalf("found %#x, want %#x for %+v", o, at, n)
		}
		return
	}
	seen[n] = o
	if *header(o) != n.id || abi.TableOf(o) != n.shape.table || n.shape.isArray() && abi.Length(o) != n.length {
		m.Fatalf("object %d (%s) at %#x is damaged", n.id, n.shape.name, o)
	}
	if n.fixedAt != 0 && n.fixedAt != o {
		m.Fatalf("object %d (%s) moved", n.id, n.shape.name)
	}
	if n.isTagged() && n.shape.tagOf(o).Load() != native.Addr(n.id) {
		m.Fatalf("object %d (%s) lost its last word", n.id, n.shape.name)
	}
	for offset, child := range n.refs {
		m.compare(seen, child, o.Add(offset).Load())
	}
}

func (m *model) step() {
	switch n := m.rand.IntN(1000); {
	case n < 400:
		m.allocate()
	case n < 930:
		m.link()
	case n < 970:
		m.changeHandles()
	case n < 980:
		if r := m.anyRoot(); r.node != nil {
			m.heap.SuppressFinalizer(r.object())
			r.node.finalizable = false
		}
	case n < 985:
		m.heap.Detach(m.threads[0])
		m.heap.Attach(m.threads[0])
	case n < 998:
		m.collect(false)
	default:
		m.collect(true)
	}
}

func TestAgainstModel(t *testing.T) {
	for seed := range uint64(6) {
		stress, restless := seed%3 == 2, seed%2 == 1
		t.Run(fmt.Sprintf("seed=%d,stress=%t,restless=%t", seed, stress, restless), func(t *testing.T) {
			m := &model{fixture: newFixture(t, Config{Stress: stress, Restless: restless, Verify: true}), rand: rand.New(rand.NewPCG(seed, 0))}
			m.threads = []*native.Thread{m.thread, new(native.Thread), nil}
			m.heap.Attach(m.threads[1])
			steps := 6000
			if stress {
				steps = 800
			}
			for range steps {
				m.step()
			}
			m.collect(true)
		})
	}
}
