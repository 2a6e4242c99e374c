package marshal

import (
	"errors"
	"fmt"
	"strconv"
	"sync"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/csharp"
	"github.com/ilk/ilk/internal/native"
	"github.com/ilk/ilk/internal/plain"
	"github.com/ilk/ilk/internal/types"
	"github.com/ilk/ilk/internal/vm"
)

// A callback serves the guest's calls of one method with a function of the host's.
type callback struct {
	*Binder
	method *types.Method
	// index, unless it is negative, starts each message.
	index  int
	params []callbackParam
	result *inbound // nil if there is none to read
	task   *taskMaker
}

type callbackParam struct {
	send func(c *conversion, call *vm.Call) error
	// receive is nil unless the host's changes are copied back.
	receive func(c *conversion, call *vm.Call) error
}

// Import returns the code of a P/Invoke that the host's function f implements.
func (b *Binder) Import(signature string, f plain.Func, m *types.Method) vm.Func {
	plan := sync.OnceValues(func() (cb *callback, err error) {
		b.mu.Lock()
		defer b.mu.Unlock()
		err = attempt(func() (err error) {
			cb, err = b.newCallback(b.shape(signature), m)
			return err
		})
		return cb, err
	})
	return func(call *vm.Call) {
		cb, err := plan()
		refuse(call, m, err)
		cb.serve(call, f)
	}
}

func refuse(call *vm.Call, m *types.Method, err error) {
	if err != nil {
		call.Throw("System.InvalidCastException", "Cannot call the Go function behind %s: %s.", csharp.MethodName(m), err)
	}
}

// newCallback needs the lock. The host does not get `this` or a CancellationToken, and may do without an event's sender.
func (b *Binder) newCallback(s *plain.Shape, m *types.Method) (*callback, error) {
	if s.Kind != plain.Function {
		return nil, errors.New(s.Note)
	}
	params, cb := csharp.Params(m), &callback{Binder: b, method: m, index: -1}
	var sent []int
	for i, param := range params {
		if !csharp.IsToken(param.Type) || len(params) == len(s.Fields) {
			sent = append(sent, i)
		}
	}
	if len(sent) == len(s.Fields)+1 && params[0].Name == "sender" {
		sent = sent[1:]
	}
	if len(sent) != len(s.Fields) {
		return nil, fmt.Errorf("%s does not take the arguments %s", withArticle(s.Name), csharp.ParamList(m, false))
	}
	for i, place := range sent {
		param, err := b.newCallbackParam(s.Fields[i].Shape, params[place], place+oneIf(m.Sig().HasThis))
		if err != nil {
			return nil, inArgument(i, err)
		}
		cb.params = append(cb.params, param)
	}
	declared := m.Sig().Result
	if csharp.IsTask(declared) {
		cb.task = b.newTaskMaker(declared)
	}
	switch result := csharp.Awaited(declared); {
	case result == b.known.Void:
	case s.Elem == nil:
		return nil, fmt.Errorf("%s returns no %s", withArticle(s.Name), csharp.Name(result))
	case result.IsByRefLike():
		return nil, cannotUse(s.Elem, result)
	default:
		cb.result = b.inbound(s.Elem, result)
		if cb.result.err != nil {
			return nil, plain.Within("the result", cb.result.err)
		}
	}
	return cb, nil
}

func inArgument(i int, err error) error { return plain.Within("argument "+strconv.Itoa(i+1), err) }

func (b *Binder) newCallbackParam(s *plain.Shape, param csharp.Param, arg int) (callbackParam, error) {
	switch t := param.Type; {
	case t.Kind == types.ByRef:
		return b.referenceParam(s, param, arg)
	case t.IsSpan():
		return b.elementsParam(s, t.Args[0], t.Name == "Span`1", func(call *vm.Call) (native.Addr, int) {
			return call.Part(arg, 0), int(int32(call.Part(arg, 1)))
		})
	case t.Kind == types.Vector && s.Kind == plain.Slice && s.Length < 0 && s.Elem.Kind.IsScalar():
		rounds := s.Elem.Kind == plain.Float32 && t.Elem == b.known.Double
		return b.elementsParam(s, t.Elem, !rounds && converts(s.Elem.Kind, scalarKind(t.Elem)), func(call *vm.Call) (native.Addr, int) {
			if array := call.Object(arg); array != 0 {
				return abi.Elements(array), abi.Length(array)
			}
			return 0, -1
		})
	}
	plan := b.outbound(s, param.Type)
	return callbackParam{send: func(c *conversion, call *vm.Call) error {
		c.out.AppendByte(plain.ByValue)
		if plan.scalar == abi.Void {
			return c.give(plan, call.Boxed(arg, plan.typ))
		}
		return c.give(plan, call.Addr(arg))
	}}, plan.err
}

// elementsParam passes a span or an array. Locate gives a negative count for null.
func (b *Binder) elementsParam(s *plain.Shape, elem *types.Type, writable bool, locate func(*vm.Call) (native.Addr, int)) (callbackParam, error) {
	var param callbackParam
	there, mode := b.outbound(s, elem.Vector()), byte(plain.ByValue)
	if writable && s.Kind == plain.Slice && s.Length < 0 {
		back := b.inbound(s, elem.Vector())
		mode, param.receive = plain.ByReference, func(c *conversion, call *vm.Call) error {
			array, err := c.take(back)
			if start, count := locate(call); array != 0 {
				c.copyElements(start, abi.Elements(array), min(count, abi.Length(array)), elem)
			}
			return err
		}
	}
	param.send = func(c *conversion, call *vm.Call) error {
		c.out.AppendByte(mode)
		_, count := locate(call)
		if count < 0 {
			return c.give(there, 0)
		}
		if count*int(elem.Shape().Size) > plain.MaxBytes {
			return plain.ErrTooLarge
		}
		array := c.t.NewArray(elem.Vector(), count, 0)
		start, _ := locate(call)
		c.copyElements(abi.Elements(array), start, count, elem)
		return c.give(there, array)
	}
	return param, there.err
}

func (b *Binder) referenceParam(s *plain.Shape, param csharp.Param, arg int) (callbackParam, error) {
	t := param.Type.Elem
	there := b.outbound(s, t)
	load := func(c *conversion, call *vm.Call) cell {
		at := &c.cells(1)[0]
		*at = call.Addr(arg)
		c.t.KeepByRef(at)
		return c.load(there.variable, at, 0)
	}
	if param.In {
		return callbackParam{send: func(c *conversion, call *vm.Call) error {
			c.out.AppendByte(plain.ByValue)
			return c.give(there, load(c, call))
		}}, there.err
	}
	if s.Kind != plain.Pointer || t.IsByRefLike() {
		return callbackParam{}, cannotStore(param.Type, s)
	}
	back := b.inbound(s.Elem, t)
	send := func(c *conversion, call *vm.Call) error {
		value := load(c, call)
		if param.Out || there.traced && value == 0 {
			c.out.AppendByte(plain.ByResult)
			return nil
		}
		c.out.AppendByte(plain.ByReference)
		return c.give(there, value)
	}
	receive := func(c *conversion, call *vm.Call) (err error) {
		var value cell
		c.Bool() // the host made the pointer, so it is not nil
		if back.update != nil {
			box := c.keep(load(c, call))
			err = back.update(c, box)
			value = *box
		} else {
			value, err = c.take(back)
		}
		if err == nil {
			c.store(back.variable, call.Addr(arg), value)
		}
		return err
	}
	return callbackParam{send, receive}, back.err
}

type messages struct{ args, answer plain.Message }

var spareMessages = sync.Pool{New: func() any { return new(messages) }}

func (cb *callback) serve(call *vm.Call, f plain.Func) {
	if cb.task == nil {
		cb.exchange(call, f, func(_ *conversion, value cell) {
			if cb.result != nil {
				setResult(call, cb.result.variable, value)
			}
		})
		return
	}
	thrown := call.Try(func() {
		cb.exchange(call, f, func(c *conversion, value cell) { setResult(call, cb.task.variable, cb.task.completed(c, value)) })
	})
	if thrown != nil {
		cb.run(call.Thread, func(c *conversion) { setResult(call, cb.task.variable, cb.task.failed(c, thrown.Object)) })
	}
}

func setResult(call *vm.Call, v *variable, value cell) {
	if v.scalar == abi.Void {
		call.ReturnBoxed(value)
	} else {
		call.Return(value)
	}
}

func (cb *callback) exchange(call *vm.Call, f plain.Func, finish func(c *conversion, result cell)) {
	m := spareMessages.Get().(*messages)
	refuse(call, cb.method, cb.convert(call.Thread, &m.answer, &m.args, func(c *conversion) error {
		if cb.index >= 0 {
			c.out.AppendUint32(cb.index)
		}
		for i, param := range cb.params {
			if err := param.send(c, call); err != nil {
				return inArgument(i, err)
			}
		}
		return nil
	}))
	cb.env.CallHost(call, f, &m.args, &m.answer)
	m.args.Reset()
	refuse(call, cb.method, cb.convert(call.Thread, &m.answer, &m.args, func(c *conversion) (err error) {
		for i, param := range cb.params {
			if param.receive == nil {
				continue
			}
			if err := param.receive(c, call); err != nil {
				return inArgument(i, err)
			}
		}
		var value cell
		if cb.result != nil {
			if value, err = c.take(cb.result); err != nil {
				return plain.Within("the result", err)
			}
		}
		finish(c, value)
		return nil
	}))
	m.answer.Reset()
	spareMessages.Put(m)
}
