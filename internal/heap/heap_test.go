package heap

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/native"
)

func TestObjectsAge(t *testing.T) {
	f := newFixture(t, Config{Verify: true})
	f.pushTree(3)
	var generations []int
	for range 4 {
		generations = append(generations, f.heap.Generation(f.stack[0]))
		f.collect(Young)
		if live := f.heap.Stats().LiveBytes; live != 15*40 {
			t.Errorf("%d bytes are live, want %d", live, 15*40)
		}
	}
	if want := []int{0, 1, 2, 2}; !slices.Equal(generations, want) {
		t.Errorf("generations are %v, want %v", generations, want)
	}
	if got := f.thread.Allocated; got != 15*40 {
		t.Errorf("the thread allocated %d bytes, want %d", got, 15*40)
	}
}

func TestFullCollectionCompactsInPlace(t *testing.T) {
	f := newFixture(t, Config{Verify: true})
	for range 1000 {
		f.pushTree(7)
	}
	f.collect(Blocking)
	before := f.heap.Stats()
	for i := range f.stack {
		if i%4 != 0 {
			f.stack[i] = 0
		}
	}
	f.collect(Blocking)
	after := f.heap.Stats()
	if after.LiveBytes != 250*255*40 || f.heap.usedRegions*regionBytes > after.LiveBytes*5/4 {
		t.Errorf("%d live bytes take %d regions", after.LiveBytes, f.heap.usedRegions)
	}
	if after.CommittedBytes > before.CommittedBytes {
		t.Errorf("the heap grew from %d to %d bytes", before.CommittedBytes, after.CommittedBytes)
	}
	for i := 0; i < len(f.stack); i += 4 {
		if n := countTree(f.stack[i]); n != 255 {
			t.Fatalf("tree %d has %d nodes", i, n)
		}
	}
}

func TestLimit(t *testing.T) {
	const limit = 16 << 20
	for _, length := range []int{100, 40_000, 120_000, 1<<20 - 32} {
		f := newFixture(t, Config{MaxBytes: limit})
		for o := f.alloc(f.bytes, length); o != 0; o = f.alloc(f.bytes, length) {
			f.stack = append(f.stack, o)
		}
		if held := len(f.stack) * f.bytes.SizeFor(length); held > limit || held < limit*3/4 {
			t.Errorf("arrays of %d filled %d of %d bytes", length, held, limit)
		}
		f.stack = nil
		for range 4 * limit / length {
			if f.alloc(f.bytes, length) == 0 {
				t.Fatalf("arrays of %d are not freed", length)
			}
		}
	}
}

func TestLargeObjectsArePackedAcrossRegions(t *testing.T) {
	f := newFixture(t, Config{})
	for i := range 400 {
		f.stack = append(f.stack, f.alloc(f.bytes, 128<<10))
		if o := f.alloc(f.bytes, 256<<10); i%4 == 0 {
			f.stack = append(f.stack, o)
		}
		f.pushTree(10)
	}
	f.collect(Blocking)
	for range 200 {
		f.stack = append(f.stack, f.alloc(f.bytes, 128<<10))
	}
	f.collect(Blocking)
	if large := f.heap.Latest().After[LargeSpace]; large.FreeBytes > large.Bytes/3 {
		t.Errorf("large objects take %+v", large)
	}
}

func TestEdenReusesTheSpaceAroundPins(t *testing.T) {
	f := newFixture(t, Config{})
	var pins []native.Addr
	for i := range 3000 {
		pins = append(pins, f.heap.NewHandle(PinnedHandle, f.alloc(f.bytes, 256)))
		bytesOf(pins[i].Load())[255] = byte(i)
		for range 100 {
			f.alloc(f.bytes, 1000)
		}
	}
	if committed := f.heap.Stats().CommittedBytes; committed > 2*smallEdenBytes {
		t.Errorf("3000 small pins keep %d bytes", committed)
	}
	for i, pin := range pins {
		if bytesOf(pin.Load())[255] != byte(i) {
			t.Fatalf("pinned object %d is damaged", i)
		}
	}
}

func TestBlockingCollectionGivesSparsePinnedRegionsToEden(t *testing.T) {
	f := newFixture(t, Config{Verify: true})
	f.pushTree(0)
	for i := range 8 * leastToDemote {
		o := f.alloc(f.pair, 0)
		f.heap.NewHandle(PinnedHandle, o)
		f.heap.RegisterFinalizer(o)
		f.heap.WriteRef(o+left, (f.stack[0] + left).Load())
		f.heap.WriteRef(f.stack[0]+left, o)
		f.heap.WriteRef(f.statics[i%len(f.statics)], o)
		for range 3 {
			f.alloc(f.bytes, 80_000)
		}
		f.collect(Young)
		f.collect(Blocking)
	}
	if used, nodes := f.heap.usedRegions, countTree(f.stack[0]); used > 2*leastToDemote || nodes != 1+8*leastToDemote {
		t.Errorf("%d objects take %d regions", nodes, used)
	}
}

func TestYoungCollectionPassesOverUnchangedStatics(t *testing.T) {
	f := newFixture(t, Config{Verify: true})
	for round := range 2 {
		f.heap.WriteRef(f.statics[round], f.alloc(f.leaf, 0))
		for _, want := range []int{len(f.statics), len(f.statics), 0} {
			if f.collect(Young); f.heap.visitor.seen != want {
				t.Fatalf("it looked at %d statics, want %d", f.heap.visitor.seen, want)
			}
		}
		if abi.TableOf(f.statics[round].Load()) != f.leaf {
			t.Error("a static lost its object")
		}
	}
}

func TestAddressSpaceIsBounded(t *testing.T) {
	for _, bytes := range []int{24 << 20, 100 << 20, 1300 << 20} {
		h := newFixture(t, Config{AddressBytes: bytes}).heap
		if limit := h.Stats().MaxBytes; h.mappingBytes > bytes || limit < bytes/2 {
			t.Errorf("within %d bytes it maps %d, for objects of %d", bytes, h.mappingBytes, limit)
		}
	}
}

func TestIdleThreadsLeaveEdenFree(t *testing.T) {
	f := newFixture(t, Config{})
	for i := range 1000 {
		thread := new(native.Thread)
		f.heap.Attach(thread)
		if f.heap.Alloc(thread, f.pair, 0, 0) == 0 {
			t.Fatalf("a collection is due after %d threads made an object each", i)
		}
	}
	if committed := f.heap.Stats().CommittedBytes; committed > minEdenBytes {
		t.Errorf("they take %d bytes", committed)
	}
}

func TestEdenGrowsOnlyForSurvivors(t *testing.T) {
	f := newFixture(t, Config{})
	for range 2000 {
		f.stack = []abi.Object{f.alloc(f.bytes, 20_000)}
	}
	if f.heap.edenBudget != minEdenBytes {
		t.Errorf("eden is %d bytes though little survives", f.heap.edenBudget)
	}
	if f.pushTree(17); f.heap.edenBudget == minEdenBytes {
		t.Error("eden did not grow though everything survives")
	}
}

func TestEdenStaysSmallWhileCollectionsAreRare(t *testing.T) {
	const work, took = 100_000, 2 * time.Millisecond
	for apart, want := range map[time.Duration]int{time.Minute: minEdenBytes, -time.Minute: 2 * minEdenBytes} {
		h := newFixture(t, Config{}).heap
		h.edenBytes, h.edenOpened = h.edenBudget, time.Now().Add(-apart)
		h.resizeEden(work, 0, took)
		if h.edenBudget != want {
			t.Errorf("with collections %v apart, eden is %d bytes, want %d", apart, h.edenBudget, want)
		}
	}
}

func TestStressMovesAndPoisons(t *testing.T) {
	f := newFixture(t, Config{Stress: true})
	f.pushTree(0)
	for _, kind := range []Kind{Young, Young, Blocking, Blocking} {
		was := f.stack[0]
		f.collect(kind)
		if f.stack[0] == was || was.Load() != poison {
			t.Errorf("the object went from %#x to %#x and left %#x", was, f.stack[0], was.Load())
		}
	}
	if f.heap.Alloc(f.thread, f.pair, 0, 0) != 0 || f.thread.AllocLimit != 0 {
		t.Error("allocated without a collection")
	}
}

func TestVerifierFindsMissedBarrier(t *testing.T) {
	f := newFixture(t, Config{Verify: true})
	f.pushTree(0)
	f.collect(Blocking)
	(f.stack[0] + left).Store(f.alloc(f.pair, 0))
	defer func() {
		if got := fmt.Sprint(recover()); !strings.Contains(got, "missed the write barrier") {
			t.Errorf("got %s", got)
		}
	}()
	f.collect(Young)
}

func TestFinalizerKinds(t *testing.T) {
	var f *fixture
	f = newFixture(t, Config{FinalizerOf: func(table *abi.MethodTable) Finalizer {
		return map[*abi.MethodTable]Finalizer{f.bytes: CriticalFinalizer, f.leaf: HandleFinalizer}[table]
	}})
	owner, handle := f.alloc(f.leaf, 0), f.heap.NewHandle(Weak, 0)
	(owner + abi.FieldsOffset).Store(handle | 1)
	f.heap.RegisterFinalizer(owner)
	f.heap.RegisterFinalizer(f.alloc(f.bytes, 1))
	f.heap.RegisterFinalizer(f.alloc(f.pair, 0))
	f.collect(Young)
	for _, want := range []*abi.MethodTable{f.pair, f.bytes} {
		if o := f.nextFinalizable(); o == 0 || abi.TableOf(o) != want {
			t.Fatal("finalizers are out of order")
		}
	}
	if f.nextFinalizable() != 0 || f.heap.NewHandle(Weak, 0) != handle {
		t.Error("the collector did not free a dead object's handle by itself")
	}
}

func TestFinalizerRunsAsOftenAsRegistered(t *testing.T) {
	for steps, want := range map[string]int{"r": 1, "rr": 2, "rs": 0, "rsr": 1, "s": 0, "rcs": 0, "rcr": 2} {
		f := newFixture(t, Config{})
		o := f.alloc(f.pair, 0)
		handle := f.heap.NewHandle(WeakTrackResurrection, o)
		for _, step := range steps + "c" {
			switch step {
			case 'r':
				f.heap.RegisterFinalizer(handle.Load())
			case 's':
				f.heap.SuppressFinalizer(handle.Load())
			case 'c':
				f.collect(Young)
			}
		}
		runs := 0
		for f.nextFinalizable() != 0 {
			runs++
		}
		if runs != want {
			t.Errorf("after %q the finalizer runs %d times, want %d", steps, runs, want)
		}
	}
}

func TestYoungCollectionPassesOverWhatIsOld(t *testing.T) {
	f := newFixture(t, Config{Verify: true})
	var handles []native.Addr
	for i := range 5000 {
		o := f.alloc(f.pair, 0)
		f.heap.RegisterFinalizer(o)
		handles = append(handles, f.heap.NewHandle(HandleKind(i%int(Dependent)), o))
	}
	for range maxPinnedAge + 2 {
		f.collect(Young)
	}
	f.heap.WriteRef(handles[Strong], f.alloc(f.leaf, 0))
	f.collect(Young)
	if abi.TableOf(handles[Strong].Load()) != f.leaf {
		t.Error("an old handle lost its young object")
	}
	if seen := f.heap.visitor.seen; seen > 2*cardBytes/handleBytes {
		t.Errorf("it looked at %d roots and handles, though one card was dirty", seen)
	}
	if ready, aged := f.heap.PendingFinalizers(), f.heap.finalizers.aged; ready != 2500 || aged != ready {
		t.Errorf("it passes over %d of the %d objects that await finalization, want all 2500", aged, ready)
	}
}

func TestThreadsShareFreeHandles(t *testing.T) {
	f := newFixture(t, Config{})
	other := new(native.Thread)
	f.heap.Attach(other)
	f.heap.RestockHandles(other, 10)
	stock := slices.Clone(other.FreeHandles.Items[:10])
	if slices.Contains(stock, f.heap.NewHandle(Weak, 0)) {
		t.Error("a handle in a thread's stock was handed out")
	}
	f.heap.Detach(other)
	if !slices.Contains(stock, f.heap.NewHandle(Weak, 0)) {
		t.Error("a thread took its stock with it")
	}
}

func BenchmarkTrees(b *testing.B) {
	for _, depth := range []int{4, 10, 16} {
		b.Run(fmt.Sprint("depth=", depth), func(b *testing.B) {
			f := newFixture(b, Config{})
			f.pushTree(18)
			for b.Loop() {
				f.pushTree(depth)
				f.stack = f.stack[:1]
			}
			s := f.heap.Stats()
			b.ReportMetric(float64(s.TotalPause)/float64(s.AllocatedBytes/40), "paused-ns/node")
			b.ReportMetric(float64(s.CommittedBytes>>20), "MiB")
		})
	}
}

func BenchmarkFullCollection(b *testing.B) {
	f := newFixture(b, Config{})
	f.pushTree(18)
	b.SetBytes(40 << 19)
	for b.Loop() {
		f.collect(Blocking)
	}
}

func BenchmarkNew(b *testing.B) {
	newFixture(b, Config{})
	for b.Loop() {
		h, err := New(Config{})
		if err != nil {
			b.Fatal(err)
		}
		h.Close()
	}
}
