package vm

import (
	"sync"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/ilgen"
	"github.com/ilk/ilk/internal/link"
	"github.com/ilk/ilk/internal/native"
	"github.com/ilk/ilk/internal/target"
	"github.com/ilk/ilk/internal/types"
)

// A pure function is one in Go whose answers native code looks up in a cache.
// It takes at most two words, and its result is a word that never moves. That
// depends only on the arguments or, for an object that is not a type, on its class.

const (
	answerSlotBits = 8
	maxAnswers     = 1 << 14             // since a program may ask about every pair of its types
	answerMixer    = -0x61C8864680B583EB // 2^64 over the golden ratio
)

type question [2]native.Addr

// An answer changes only while the world is stopped, so that replacing one in the cache is a single store.
type answer struct {
	question
	result native.Addr
}

const answerBytes = 24

func (q question) slot() int {
	return int(uint64(int64(q[0]+3*q[1])*answerMixer) >> (64 - answerSlotBits))
}

// askedByClass reports whether the class of an argument of type t stands for the argument.
func askedByClass(t *types.Type) bool { return t.IsReference() && !t.IsCore("System", "RuntimeType") }

// pureBody returns IL that calls run only if the cache lacks the answer.
func (g *Guest) pureBody(u *link.Unit, owner *types.Type, name string, sig *types.Signature, run Func) *types.Body {
	params := sig.Arguments()
	slots, word := u.Alloc(8<<answerSlotBits, 8), g.Loader.Known.IntPtr
	cache := g.answerCaches.getIn(u, slots, func() *answerCache { return &answerCache{unit: u, slots: slots} })

	var b ilgen.Builder
	b.Locals(word, word, word) // the question, and an answer
	for i, t := range params {
		switch {
		case askedByClass(t):
			b.Emit("ldarg $; ldind.i; stloc $", i, i)
		case t.Shape().Size < 8:
			b.Emit("ldarg $; conv.u; stloc $", i, i)
		default:
			b.Emit("ldarga $; ldind.i; stloc $", i, i)
		}
	}
	b.Emit(`ldloc.0; ldloc.1; ldc.i4.3; mul; add; conv.i8; ldc.i8 $mixer; mul; ldc.i4 $shift; shr.un
		ldc.i4.3; shl; conv.i; ldsfld $slots; add; ldind.i; stloc.2
		ldloc.2; brfalse ask
		ldloc.2; ldind.i; ldloc.0; bne.un ask
		ldloc.2; ldc.i4.8; add; ldind.i; ldloc.1; bne.un ask
		ldloc.2; ldc.i4 16; add; ldobj $result; ret
		ask:`, ilgen.Named{
		"mixer": int64(answerMixer), "shift": 64 - answerSlotBits, "slots": g.newAddress(owner, "Answers", slots),
		"result": sig.Result,
	})
	b.LoadArgs(0, len(params))
	b.Emit("call $; ret", g.newNative(u, owner, name, sig, implementation{run: cache.answering(params, run)}))
	return b.Body()
}

// An answerCache has what one pure function has answered since a unit was last freed.
type answerCache struct {
	unit  *link.Unit
	slots native.Addr

	mu      sync.Mutex
	answers map[question]native.Addr
	spare   []native.Addr
}

// answering returns run, made to leave its result in the cache.
func (cache *answerCache) answering(params []*types.Type, run Func) Func {
	return func(c *Call) {
		var q question
		for i, t := range params {
			if q[i] = c.Addr(i); askedByClass(t) {
				q[i] = q[i].Load()
			} else if t.Shape().Size < 8 {
				q[i] = target.Narrow(abi.I32, q[i])
			}
		}
		at := cache.find(q)
		if at == 0 {
			run(c)
			at = cache.add(answer{q, c.results[0]})
		}
		if at != 0 {
			cache.slots.Add(8 * q.slot()).Publish(at)
			c.Return(native.At[answer](at).result)
		}
	}
}

func (cache *answerCache) find(q question) native.Addr {
	cache.mu.Lock()
	defer cache.mu.Unlock()
	return cache.answers[q]
}

// add returns where an answer is kept, or 0 if there are too many.
func (cache *answerCache) add(a answer) native.Addr {
	cache.mu.Lock()
	defer cache.mu.Unlock()
	at := cache.answers[a.question]
	if at != 0 || len(cache.answers) == maxAnswers {
		return at
	}
	if last := len(cache.spare) - 1; last >= 0 {
		at, cache.spare = cache.spare[last], cache.spare[:last]
	} else {
		at = cache.unit.Alloc(answerBytes, 8)
	}
	if cache.answers == nil {
		cache.answers = map[question]native.Addr{}
	}
	*native.At[answer](at), cache.answers[a.question] = a, at
	return at
}

// empty needs the world stopped.
func (cache *answerCache) empty() {
	cache.mu.Lock()
	defer cache.mu.Unlock()
	for q, at := range cache.answers {
		cache.slots.Add(8 * q.slot()).Store(0)
		cache.spare = append(cache.spare, at)
	}
	clear(cache.answers)
}

// NewPure is NewFunc for a pure function.
func (g *Guest) NewPure(owner *types.Type, name string, sig *types.Signature, run Func) *types.Method {
	return g.NewStub(owner, name, sig, g.pureBody(owner.Unit, owner, name+"Slow", sig, run))
}
