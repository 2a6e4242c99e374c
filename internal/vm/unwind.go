package vm

import (
	"bytes"
	"cmp"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/codeinfo"
	"github.com/ilk/ilk/internal/metadata"
	"github.com/ilk/ilk/internal/native"
	"github.com/ilk/ilk/internal/target"
	"github.com/ilk/ilk/internal/types"
)

// A destination is the handler that the first pass chose: its frame's depth in
// the stack, and its clause. A finally carries it as its unwinding token, so
// that an abandoned throw leaves nothing behind to clean up.
type destination native.Addr

// outOfActivation is the destination of an exception that goes back to Go.
const outOfActivation destination = 0

func (t *Thread) destinationOf(f frame, clause int32) destination {
	return destination(t.stackTop()-f.pointer)<<32 | destination(clause)
}

// A tracing says what a throw does to the exception's stack trace.
type tracing uint8

const (
	newTrace       tracing = iota
	continuedTrace         // it goes on from what it has
	rethrownTrace          // the same, but it has the throwing frame already
)

// raise throws from where a stopped.
func (t *Thread) raise(a *activation, thrown abi.Object, how tracing) {
	a.args = nil
	t.Keep(&thrown)
	if how == newTrace && t.isException(thrown) {
		t.beginTrace(thrown)
	}
	t.ContinueTrace = false
	to := t.findHandler(a, &thrown, how)
	t.recordTrace(&thrown)
	if to == outOfActivation && a.outermost {
		t.unhandled(thrown)
	}
	t.unwind(a, thrown, to)
}

// findHandler is the first pass, which runs filters but changes no frame.
func (t *Thread) findHandler(a *activation, thrown *abi.Object, how tracing) destination {
	traced, announced := how == rethrownTrace, how == continuedTrace
	for f := range t.frames(a) {
		if f.pointer == a.filterFrame {
			break
		}
		if !traced {
			t.trace = append(t.trace, f.address)
		}
		if !announced {
			t.announce(thrown)
		}
		traced, announced = false, true
		for i := f.clause; i != codeinfo.NoClause; i = f.code.Clauses[i].Outer {
			if t.handles(f, &f.code.Clauses[i], thrown) {
				return t.destinationOf(f, i)
			}
		}
		if t.calledByC(f) { // whose frames cannot be unwound
			t.recordTrace(thrown)
			t.unhandled(*thrown)
		}
	}
	return outOfActivation
}

// announce offers an exception to Config.FirstChance. As on .NET, one that leaves a handler is fatal.
func (t *Thread) announce(thrown *abi.Object) {
	if t.config.FirstChance == nil {
		return
	}
	t.announcing++
	defer func() { t.announcing-- }()
	escaped := t.Try(func() {
		t.config.FirstChance(t, func() abi.Object {
			t.recordTrace(thrown)
			return t.wrap(*thrown)
		})
	})
	if escaped != nil {
		t.unhandled(escaped.Object)
	}
}

func (t *Thread) handles(f frame, clause *codeinfo.Clause, thrown *abi.Object) bool {
	if clause.Kind == codeinfo.Finally {
		return false
	}
	if clause.Kind == codeinfo.Filter {
		t.recordTrace(thrown)
		return t.runFilter(f, clause, t.asSeenBy(f, *thrown))
	}
	return t.TypeOf(t.asSeenBy(f, *thrown)).CanCastTo(t.Loader.TypeOf(clause.Class))
}

// runFilter takes an exception that leaves the filter for a no.
func (t *Thread) runFilter(f frame, clause *codeinfo.Clause, thrown abi.Object) bool {
	stack := target.AlignStack(t.freeStack())
	ctx := target.ContextBelow(stack)
	enterHandler(ctx, f, clause.Filter, stack, thrown, outOfActivation)
	a := t.push(ctx)
	a.filterFrame = f.pointer
	t.run(a)
	return a.escaped == nil && a.call.Int(0) == 1
}

func endFilter(c *Call) {
	a := c.top()
	a.args, a.finished = nil, true
}

// unwind is the second pass. It goes as far as the next handler to run.
func (t *Thread) unwind(a *activation, thrown abi.Object, to destination) {
	a.args = nil
	for f := range t.frames(a) {
		if f.pointer == a.filterFrame {
			break
		}
		for i := f.clause; i != codeinfo.NoClause; i = f.code.Clauses[i].Outer {
			clause := &f.code.Clauses[i]
			if t.destinationOf(f, i) == to {
				thrown = t.asSeenBy(f, thrown)
			} else if clause.Kind != codeinfo.Finally {
				continue
			}
			enterHandler(a.registers, f, clause.Handler, f.restingStack(), thrown, to)
			return
		}
	}
	a.finished, a.escaped = true, &Exception{Object: thrown, tracing: continuedTrace}
}

func enterHandler(ctx *target.Context, f frame, pc int32, stack native.Addr, thrown abi.Object, to destination) {
	ctx.Jump(f.code.start.Add(int(pc)), f.pointer, stack)
	*ctx.Argument(0), *ctx.Argument(1) = thrown, native.Addr(to)
}

func (f frame) restingStack() native.Addr {
	if f.code.SavedStack != 0 {
		return f.pointer.Add(int(f.code.SavedStack)).Load()
	}
	return f.pointer.Add(-int(f.code.FrameBytes))
}

// asSeenBy wraps a thrown object that is no Exception if f's assembly asks for
// that, as those of C# do, and otherwise unwraps one.
func (t *Thread) asSeenBy(f frame, thrown abi.Object) abi.Object {
	module := f.code.method.Owner.Module
	if t.TypeOf(thrown).IsCore("System.Runtime.CompilerServices", "RuntimeWrappedException") && !wrapsThrows(module) {
		return cmp.Or(t.FieldOf(thrown, "_wrappedException").Load(), thrown)
	}
	if t.isException(thrown) || !wrapsThrows(module) {
		return thrown
	}
	passed := t.trace
	t.trace = nil
	defer func() { t.trace = passed }()
	return t.wrap(thrown)
}

func wrapsThrows(m *types.Module) bool {
	assembly := metadata.MakeToken(metadata.TableAssembly, 1)
	attribute, ok := m.Image.FindAttribute(assembly, "System.Runtime.CompilerServices", "RuntimeCompatibilityAttribute")
	return ok && bytes.Contains(attribute.Value, []byte("WrapNonExceptionThrows\x01"))
}
