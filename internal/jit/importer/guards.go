package importer

import (
	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/jit/ir"
	"github.com/ilk/ilk/internal/jit/profile"
	"github.com/ilk/ilk/internal/native"
	"github.com/ilk/ilk/internal/types"
)

const (
	maxGuesses = 2
	// A guess must cover one in so many of the runs that were counted.
	leastShare = 5
)

// A guess is a way to make a call that is right if a word has a certain value.
type guess struct {
	value *ir.Value
	call  func()
}

// A dispatch is a call whose target depends on one word.
type dispatch struct {
	sig    *types.Signature
	key    *ir.Value
	reason string
	// guess returns the call for a value of key, or one with no value.
	guess    func(native.Addr) guess
	fallback func()
}

// An arm is a path through a guarded call that has got as far as its result.
type arm struct {
	block  *ir.Block
	result operand
}

// callVirtual calls m on the receiver's class.
func (im *Importer) callVirtual(m *types.Method) {
	sig := m.Sig()
	fallback := func() { im.call(im.virtualCallee(m), sig, nil) }
	if im.profile == nil {
		fallback()
		return
	}
	depth := len(im.stack) - numParams(sig)
	this := im.convert(im.stack[depth], abi.Ref)
	im.dispatch(dispatch{
		sig: sig, key: im.tableOf(this), reason: ReasonClass, fallback: fallback,
		guess: func(handle native.Addr) guess {
			class := im.rt.GuessedClass(handle)
			var target *types.Method
			if class == nil || attempt(func() { target = im.settledTarget(m, class, true) }) != nil || target == nil {
				return guess{}
			}
			return guess{im.handle(class), func() {
				im.stack[depth] = im.guessedReceiver(this, class, target)
				im.callMethod(target, false)
			}}
		},
	})
}

// guessedReceiver returns `this` for the path on which the object is known to be of a class.
func (im *Importer) guessedReceiver(object *ir.Value, class *types.Type, target *types.Method) operand {
	if target.Owner.IsValueType() {
		return operand{v: im.addressValue(address{base: object, offset: abi.FieldsOffset, nonNull: true}), kind: abi.ByRef}
	}
	// The fact needs a value of its own. The optimizer folds the copy away.
	known := im.block.Append(im.newValue(ir.Cast, abi.Ref, object))
	im.declareExact(known, class)
	return scalar(known)
}

// invokeDelegate expands a delegate's Invoke.
func (im *Importer) invokeDelegate(m *types.Method) bool {
	sig := m.Sig()
	depth := len(im.stack) - len(im.top(numParams(sig)))
	fields := address{base: im.convert(im.stack[depth], abi.Ref)}
	code := im.loadScalar(fields.plus(abi.DelegateCode), abi.I64)
	fields.nonNull = true
	passTarget := func() { im.stack[depth] = scalar(im.loadScalar(fields.plus(abi.DelegateTarget), abi.Ref)) }
	fallback := func() {
		passTarget()
		im.call(ir.Callee{Dispatch: ir.Indirect}, sig, code)
	}
	if im.profile == nil || im.prefix.tail {
		fallback()
		return true
	}
	im.dispatch(dispatch{
		sig: sig, key: code, reason: ReasonTarget, fallback: fallback,
		guess: func(entry native.Addr) guess {
			target := im.rt.GuessedTarget(entry)
			if target == nil || !sameParameters(target.Sig(), sig) {
				return guess{}
			}
			return guess{im.f.SymbolAddr(im.rt.Entry(target)), func() {
				passTarget()
				im.callDirect(target)
			}}
		},
	})
	return true
}

// sameParameters reports whether two signatures differ only in the classes of objects.
func sameParameters(a, b *types.Signature) bool {
	alike := func(s, t *types.Type) bool { return s == t || s.Scalar() != abi.Void && s.Scalar() == t.Scalar() }
	if numParams(a) != numParams(b) || !alike(a.Result, b.Result) {
		return false
	}
	for i := range numParams(a) {
		if !alike(paramType(a, i), paramType(b, i)) {
			return false
		}
	}
	return true
}

// dispatch makes a call by testing for the commonest targets first. If there
// have been no others, a trap stands for them.
func (im *Importer) dispatch(d dispatch) {
	if im.probing() {
		im.countValue(d.key)
	}
	s := im.counts()
	seen, total := s.Values()
	im.ownStack()
	stack := im.stacks.clone(im.stack)
	var arms []arm
	run := func(call func()) {
		im.stack = append(im.stack[:0], stack...)
		if call(); im.block != nil {
			arms = append(arms, im.endArm(d.sig))
		}
	}
	left := total
	for _, entry := range seen[:min(len(seen), maxGuesses)] {
		count := int(entry.Count)
		if count*leastShare < total && len(seen) > maxGuesses {
			break
		}
		if g := d.guess(entry.Value); g.value != nil {
			otherwise := im.guard(d.key, g.value, count, left)
			run(g.call)
			left -= count
			im.enter(otherwise)
		}
	}
	im.stack = append(im.stack[:0], stack...)
	if !im.trapsOtherwise(s, left, total, d.reason) {
		run(d.fallback)
	}
	im.joinArms(arms, d.sig.Result)
}

// guard goes on in a block where a equals b, and returns the block for when it does not.
func (im *Importer) guard(a, b *ir.Value, count, total int) (otherwise *ir.Block) {
	equal, otherwise := im.newBlock(), im.newBlock()
	equal.Weight *= float32(count) / float32(total)
	otherwise.Weight -= equal.Weight
	from := im.end(ir.Branch, a, b)
	from.Last().Cond = ir.Equal
	setOdds(from.Last(), count, total)
	from.Link(equal)
	from.Link(otherwise)
	im.enter(equal)
	return otherwise
}

// trapsOtherwise ends the block with a trap that makes the call again, if no guess has left anything out.
func (im *Importer) trapsOtherwise(s *profile.Site, left, total int, reason string) bool {
	if left == total || !im.isUnseen(s, left, total) {
		return false
	}
	im.block.Cold = true
	// constrained. has already changed the stack.
	if im.prefix.constrained != nil {
		return false
	}
	b := im.trap(im.block, int(im.pos.ILOffset), s, reason)
	if b != nil {
		im.end(ir.Jump).Link(b)
	}
	return b != nil
}

func (im *Importer) endArm(sig *types.Signature) arm {
	im.ownStack()
	a := arm{block: im.block}
	if sig.Result != im.loader.Known.Void {
		a.result = im.pop()
	}
	// What lies below the arguments is the same on every path.
	im.belowCall = append(im.belowCall[:0], im.stack...)
	return a
}

func (im *Importer) joinArms(arms []arm, result *types.Type) {
	if im.block = nil; len(arms) == 0 {
		return
	}
	hasResult, o := result != im.loader.Known.Void, arms[0].result
	im.block, im.initialized = arms[0].block, nil
	im.stack = append(im.stack[:0], im.belowCall...)
	if len(arms) > 1 {
		end := im.newBlock()
		var home address
		if end.Weight = 0; hasResult {
			home = im.temporary(result, "result of a guarded call")
		}
		for _, a := range arms {
			if im.block = a.block; hasResult {
				im.store(home, result, a.result)
			}
			end.Weight += a.block.Weight
			im.end(ir.Jump).Link(end)
		}
		if im.enter(end); hasResult {
			o = im.settle(operand{v: home.base, typ: result, inSlot: true})
		}
	}
	if hasResult {
		im.push(o)
	}
}

// skipIfGuessed goes to the end of k if the object has the class that the cast
// to t has mostly met. With mustPass, it does so only for a class that passes.
func (im *Importer) skipIfGuessed(k fork, object *ir.Value, t *types.Type, mustPass bool) {
	seen, total := im.counts().Values()
	if len(seen) == 0 || int(seen[0].Count)*leastShare < total {
		return
	}
	class, result := im.rt.GuessedClass(seen[0].Value), object
	if class == nil {
		return
	}
	if !class.CanCastTo(t) {
		if mustPass || class.AnswersCastsTo(t) {
			return
		}
		result = im.null()
	}
	from := im.block
	im.skipIf(k, ir.Equal, im.tableOfNonNull(object), im.handle(class), result)
	setOdds(from.Last(), int(seen[0].Count), total)
}
