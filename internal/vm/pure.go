package vm

import (
	"sync/atomic"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/ilgen"
	"github.com/ilk/ilk/internal/native"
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

// An answer never changes, so that replacing one in the cache is a single store.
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
func (rt *Runtime) pureBody(owner *types.Type, name string, sig *types.Signature, run Func) *types.Body {
	params := sig.Arguments()
	slots, word := rt.data.Alloc(8<<answerSlotBits, 8), rt.Loader.Known.IntPtr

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
	b.Emit(`ldloc.0; ldloc.1; ldc.i4.3; mul; add; conv.i8; ldc.i8 $; mul; ldc.i4 $; shr.un
		ldc.i4.3; shl; ldc.i8 $; add; conv.i; ldind.i; stloc.2
		ldloc.2; brfalse ask
		ldloc.2; ldind.i; ldloc.0; bne.un ask
		ldloc.2; ldc.i4.8; add; ldind.i; ldloc.1; bne.un ask
		ldloc.2; ldc.i4 16; add; ldobj $; ret
		ask:`, int64(answerMixer), 64-answerSlotBits, slots, sig.Result)
	b.LoadArgs(0, len(params))
	b.Emit("call $; ret", rt.NewFunc(owner, name, sig, answering(slots, params, run)))
	return b.Body()
}

// answering returns run, made to leave its result in the cache.
func answering(slots native.Addr, params []*types.Type, run Func) Func {
	var answers memo[question, native.Addr]
	var kept atomic.Int64
	return func(c *Call) {
		var q question
		for i, t := range params {
			if q[i] = c.Addr(i); askedByClass(t) {
				q[i] = q[i].Load()
			} else if t.Shape().Size < 8 {
				q[i] = narrow(abi.I32, q[i])
			}
		}
		at, known := answers.find(q)
		if !known {
			if run(c); kept.Add(1) > maxAnswers {
				return
			}
			at = c.data.Alloc(answerBytes, 8)
			*native.At[answer](at) = answer{q, c.results[0]}
			answers.get(q, func() native.Addr { return at })
		}
		slots.Add(8 * q.slot()).Store(at)
		c.Return(native.At[answer](at).result)
	}
}

// NewPure is NewFunc for a pure function.
func (rt *Runtime) NewPure(owner *types.Type, name string, sig *types.Signature, run Func) *types.Method {
	return rt.NewStub(owner, name, sig, rt.pureBody(owner, name+"Slow", sig, run))
}
