package vm

import (
	"slices"
	"sync"

	"github.com/ilk/ilk/internal/ilgen"
	"github.com/ilk/ilk/internal/link"
	"github.com/ilk/ilk/internal/native"
	"github.com/ilk/ilk/internal/types"
)

// A pure function is one in Go whose answers native code looks up in a cache. Its result and its
// outputs never move, and depend only on the question that its arguments make up: see pureForm.

const (
	answerSlotBits = 8
	maxAnswers     = 1 << 14             // since a program may ask about every pair of its types
	answerMixer    = -0x61C8864680B583EB // 2^64 over the golden ratio
)

// hashOf is a polynomial in answerMixer.
func hashOf(question []native.Addr) uint64 {
	var sum, factor int64 = 0, 1
	for _, word := range question {
		factor *= answerMixer
		sum += int64(word) * factor
	}
	return uint64(sum)
}

// pureBody returns IL that calls run only if the cache lacks the answer.
func (g *Guest) pureBody(u *link.Unit, owner *types.Type, name string, sig *types.Signature, run Func) *types.Body {
	form := pureFormOf(sig)
	slots, word := u.Alloc(8<<answerSlotBits, 8), g.Loader.Known.IntPtr
	cache := g.answerCaches.getIn(u, slots, func() *answerCache { return &answerCache{unit: u, slots: slots, form: form} })

	var b ilgen.Builder
	b.Locals(slices.Repeat([]*types.Type{word}, len(form.asked))...)
	answer, factor := b.Local(word), int64(1)
	form.writeQuestion(&b)
	b.Emit("ldc.i8 0")
	for i := range form.asked {
		factor *= answerMixer
		b.Emit("ldloc $; conv.i8; ldc.i8 $; mul; add", i, factor)
	}
	b.Emit(`ldc.i4 $shift; shr.un; ldc.i4.3; shl; conv.i; ldsfld $slots; add; ldind.i; dup; stloc $answer; brfalse ask`,
		ilgen.Named{"shift": 64 - answerSlotBits, "slots": g.newAddress(owner, "Answers", slots), "answer": answer})
	for i := range form.asked {
		b.Emit("ldloc $; ldc.i4 $; add; ldind.i; ldloc $; bne.un ask", answer, 8*i, i)
	}
	form.writeDelivery(&b, answer)
	b.Emit("ask:")
	b.LoadArgs(0, len(sig.Arguments()))
	b.Emit("call $; ret", g.newNative(u, owner, name, sig, implementation{run: cache.answering(run)}))
	return b.Body()
}

// An answerCache has what one pure function has answered since a unit was last freed.
// An answer changes only while the world is stopped, so that replacing one in a slot is a single store.
type answerCache struct {
	unit  *link.Unit
	slots native.Addr
	form  *pureForm

	mu      sync.Mutex
	answers map[uint64]native.Addr // by their hashes
	spare   []native.Addr
}

// MayChange keeps what a pure function answers now out of its cache.
func (c *Call) MayChange() { c.mayChange = true }

// answering returns run, made to leave its answer in the cache.
func (cache *answerCache) answering(run Func) Func {
	return func(c *Call) {
		var room [8]native.Addr
		question, whole := cache.form.question(c, room[:0])
		hash := hashOf(question)
		at := cache.find(hash)
		if at != 0 && slices.Equal(native.Slice[native.Addr](at, len(question)), question) {
			cache.form.deliver(c, at)
		} else {
			c.mayChange = !whole
			run(c)
			at = cache.add(c, hash, question)
		}
		if at != 0 {
			cache.slotOf(hash).Publish(at)
		}
	}
}

func (cache *answerCache) slotOf(hash uint64) native.Addr {
	return cache.slots.Add(8 * int(hash>>(64-answerSlotBits)))
}

func (cache *answerCache) find(hash uint64) native.Addr {
	cache.mu.Lock()
	defer cache.mu.Unlock()
	return cache.answers[hash]
}

// add returns where the answer that c has given is kept, or 0 if it is not.
func (cache *answerCache) add(c *Call, hash uint64, question []native.Addr) (at native.Addr) {
	cache.mu.Lock()
	defer cache.mu.Unlock()
	if c.mayChange || cache.answers[hash] != 0 || len(cache.answers) == maxAnswers {
		return 0
	}
	if last := len(cache.spare) - 1; last >= 0 {
		at, cache.spare = cache.spare[last], cache.spare[:last]
	} else {
		at = cache.unit.Alloc(cache.form.bytes, 8)
	}
	if cache.answers == nil {
		cache.answers = map[uint64]native.Addr{}
	}
	cache.form.record(c, question, at)
	cache.answers[hash] = at
	return at
}

// empty needs the world stopped.
func (cache *answerCache) empty() {
	cache.mu.Lock()
	defer cache.mu.Unlock()
	for hash, at := range cache.answers {
		cache.slotOf(hash).Store(0)
		cache.spare = append(cache.spare, at)
	}
	clear(cache.answers)
}

// NewPure is NewFunc for a pure function.
func (g *Guest) NewPure(owner *types.Type, name string, sig *types.Signature, run Func) *types.Method {
	return g.NewStub(owner, name, sig, g.pureBody(owner.Unit, owner, name+"Slow", sig, run))
}
