package vm

import (
	"sync/atomic"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/native"
	"github.com/ilk/ilk/internal/target"
	"github.com/ilk/ilk/internal/types"
)

// serve does what the guest left native code for, and readies a.registers to go on.
func (t *Thread) serve(a *activation) {
	ctx := a.registers
	request, operands := ctx.Request(), t.block.Operands
	switch request.Service() {
	case abi.ServiceBinding:
		t.callBinding(a, t.bound.all()[request.Payload()])
	case abi.ServiceCompile, abi.ServiceLink, abi.ServiceVirtual, abi.ServiceDispatch, abi.ServiceHot, abi.ServiceTrap:
		t.serveCode(a)
	case abi.ServiceLongBlock:
		t.serveLongBlock(a, request.Payload() != 0)
	case abi.ServicePoll:
		t.poll(ctx)
	case abi.ServiceNew:
		ctx.Answer(t.allocate(native.At[abi.MethodTable](operands[0]), 0, 0))
	case abi.ServiceNewArray:
		if class := t.Loader.TypeOf(operands[0]); class == t.Loader.Known.String {
			ctx.Answer(t.AllocString(int(operands[1])))
		} else {
			ctx.Answer(t.NewArray(class, int(operands[1]), 0))
		}
	case abi.ServiceInitType:
		t.Initialize(t.Loader.TypeOf(operands[0]))
	case abi.ServiceFault:
		t.fault(a, operands[0])
	case abi.ServiceCallback:
		t.Blocking(func() { serveCallback(native.At[native.CallbackFrame](*ctx.Argument(0)), 0) })
	case abi.ServiceNativeFault:
		t.nativeFault(ctx)
	case abi.ServiceThrow:
		t.fail(a, abi.Failure(request.Payload()))
	default:
		t.Fatal(ErrCrashed, "Fatal error.\nGuest code jumped into the runtime.")
	}
}

// serveCode serves the requests for code, whose time is the runtime's and not the guest's.
func (t *Thread) serveCode(a *activation) {
	t.compiling.Store(true)
	defer t.compiling.Store(false)
	ctx := a.registers
	switch request := ctx.Request(); request.Service() {
	case abi.ServiceCompile:
		m := t.Loader.MethodByID(request.Payload())
		ctx.EnterCallee(t.codeFor(a, t.method(m)))
	case abi.ServiceLink:
		t.bindCell(a, request.Payload())
	case abi.ServiceVirtual:
		t.resolveVirtual(a, request.Payload())
	case abi.ServiceDispatch:
		t.resolveSelector(a, request)
	case abi.ServiceHot:
		t.counterRanOut(a, t.block.Operands[0])
	case abi.ServiceTrap:
		t.deoptimize(a)
	}
}

// A boundMethod is a method in Go that guest code has called.
type boundMethod struct {
	method *types.Method
	layout *abi.Call
	run    Func
	calls  atomic.Int64 // counted only for statistics
	brief  atomic.Bool  // see Call.Brief
}

// CallsIntoGo returns how often guest code left native code for each method, if statistics are kept.
func (rt *Runtime) CallsIntoGo() map[string]int {
	counts := map[string]int{}
	for _, m := range rt.bound.all() {
		if m != nil && m.calls.Load() > 0 {
			counts[m.method.Owner.FullName()+":"+m.method.Name] += int(m.calls.Load())
		}
	}
	return counts
}

func (t *Thread) callBinding(a *activation, m *boundMethod) {
	if t.config.JIT.Stats != nil {
		m.calls.Add(1)
	}
	t.KeepUnit(m.method.Unit)
	c := &a.call
	a.args, c.Thread, c.Method, c.layout, c.registers = m.layout, t, m.method, m.layout, a.registers
	clear(c.results[:])
	m.run(c)
	// A helper that throws has already sent the guest elsewhere.
	if a.args == nil {
		return
	}
	if t.overdrawn.Load() {
		c.settleCharges()
	}
	c.finish()
}

func (t *Thread) poll(ctx *target.Context) {
	if ctx.Stack() <= t.stackMark {
		t.growStack(ctx.Stack())
	}
	t.Blocking(func() {})
	if t.due.Load() != nil {
		t.takeSample(ctx.PC())
	}
	if t.aborting.Load() {
		t.answerAbort(ctx.PC())
	}
}

func (t *Thread) stackOverflow() { t.Fatal(ErrStackOverflow, "Stack overflow.") }

func (t *Thread) fault(a *activation, at native.Addr) {
	if at >= 2*abi.NullPageBytes {
		t.Fatal(ErrCrashed, accessViolation(at).Report)
	}
	t.fail(a, abi.FailNull)
}

func (t *Thread) fail(a *activation, failure abi.Failure) {
	if failure == abi.FailStackOverflow {
		t.stackOverflow()
	}
	t.raise(a, t.NewException(failure.Exception(), ""), newTrace)
}

// receiver returns the type of the object that a call is dispatching on.
func (t *Thread) receiver(a *activation) *types.Type {
	return t.TypeOf(*a.registers.Argument(0))
}
