package binding

import (
	"context"
	"fmt"
	"reflect"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/ilk/ilk/internal/plain"
)

// A Runtime carries messages to a guest, and has the objects that own its handles.
type Runtime interface {
	Call(ctx context.Context, in, out *plain.Message) error
	Release(plain.Handle)
	Wrap(plain.Handle) (object any)
	Unwrap(object any) (plain.Handle, error)
	// Drop releases an object that Wrap made.
	Drop(object any)
}

// A Host calls one runtime.
type Host struct {
	runtime    Runtime
	types      *Types
	probed     sync.Map // a message of Probe, to its answer
	remembered atomic.Int64
}

// mostRemembered bounds the probes, whose names may be wrong.
const mostRemembered = 1 << 12

// NewHost returns the Host for a runtime.
func NewHost(runtime Runtime, types *Types) *Host { return &Host{runtime: runtime, types: types} }

// A Target names a member of the Receiver, or else of a type in an assembly.
type Target struct {
	Assembly int
	Receiver any
	Name     string
	// Echo and Optional are as in plain.Site.
	Echo, Optional bool
}

func (t Target) site() plain.Site {
	if t.Receiver != nil {
		t.Assembly = plain.OnReceiver
	}
	return plain.Site{Assembly: t.Assembly, Name: t.Name, Echo: t.Echo, Optional: t.Optional}
}

// An exchange is the storage of one call.
type exchange struct {
	in, out plain.Message
	encoder
	answer decoder
}

var exchanges = sync.Pool{New: func() any { return new(exchange) }}

func (h *Host) newExchange() *exchange {
	x := exchanges.Get().(*exchange)
	x.host, x.Message = h, &x.in
	return x
}

func (x *exchange) recycle() {
	const mostKept = 1 << 20
	if cap(x.in.Data)+cap(x.out.Data) > mostKept {
		return
	}
	x.in.Reset()
	x.out.Reset()
	x.host, x.lent = nil, nil
	exchanges.Put(x)
}

// Call calls the overload that suits args best. Result points to a variable, or is nil.
func (h *Host) Call(ctx context.Context, target Target, result any, args ...any) error {
	into := reflect.ValueOf(result)
	if result != nil && (into.Kind() != reflect.Pointer || into.IsNil()) {
		return fmt.Errorf("the result must be a pointer to a variable, not a %T", result)
	}
	if result != nil {
		into = into.Elem()
	}
	values := make([]reflect.Value, len(args))
	for i, arg := range args {
		values[i] = reflect.ValueOf(arg)
	}
	return h.callWith(ctx, target, values, into)
}

// callWith plans a call by the types that args have this time.
func (h *Host) callWith(ctx context.Context, target Target, args []reflect.Value, into reflect.Value) error {
	params := make([]*described, len(args))
	for i, arg := range args {
		params[i] = h.types.of(typeOf(arg))
	}
	if err := h.preferMethods(ctx, target, params); err != nil {
		return err
	}
	var result *described
	if into.IsValid() {
		result = h.types.of(into.Type())
	}
	x := h.newExchange()
	x.AppendSite(plain.Run, siteFor(target, params, result))
	return x.run(ctx, target, params, args, result, into)
}

func siteFor(target Target, params []*described, result *described) *plain.Site {
	site := target.site()
	site.Params = make([]string, len(params))
	for i, param := range params {
		site.Params[i] = param.description
	}
	if result != nil {
		site.Result = result.description
	}
	return &site
}

// preferMethods finds the arguments that are to implement an interface. It must
// ask, since reading such a value as data would be a race with its other users.
func (h *Host) preferMethods(ctx context.Context, target Target, params []*described) error {
	if !slices.ContainsFunc(params, func(param *described) bool { return param.methods != nil }) {
		return nil
	}
	asked := slices.Clone(params)
	for i, param := range params {
		if param.methods != nil {
			asked[i] = param.methods()
		}
	}
	answer, err := h.probe(ctx, target, siteFor(target, asked, nil))
	for i := range min(len(answer), len(params)) {
		if answer[i] != 0 {
			params[i] = asked[i]
		}
	}
	return err
}

func (h *Host) probe(ctx context.Context, target Target, site *plain.Site) (string, error) {
	x := h.newExchange()
	x.AppendSite(plain.Probe, site)
	question := string(x.in.Data)
	if answer, ok := h.probed.Load(question); ok {
		x.recycle()
		return answer.(string), nil
	}
	var answer string
	err := x.send(ctx, target, nil, nil, func(d *decoder) error {
		answer = string(d.Bytes(len(site.Params)))
		return nil
	})
	if err == nil && target.Receiver == nil && h.remembered.Add(1) <= mostRemembered {
		h.probed.Store(question, answer)
	}
	return answer, err
}

// send adds the receiver and args to the message, and has read take the answer. It uses up x.
func (x *exchange) send(ctx context.Context, target Target, params []*described, args []reflect.Value, read func(*decoder) error) error {
	if target.Receiver != nil {
		if err := x.lend(target.Receiver); err != nil {
			return err
		}
	}
	for i, arg := range args {
		if err := x.value(params[i].codec, arg); err != nil {
			return fmt.Errorf("argument %d of %s: %w", i+1, target.Name, err)
		}
	}
	if err := x.host.runtime.Call(ctx, &x.in, &x.out); err != nil {
		return err
	}
	x.answer = x.host.decoder(ctx, &x.out)
	err := x.answer.finish(read(&x.answer))
	x.answer = decoder{}
	x.recycle()
	if err != nil {
		return fmt.Errorf("the result of %s: %w", target.Name, err)
	}
	return nil
}

func (x *exchange) run(ctx context.Context, target Target, params []*described, args []reflect.Value, result *described, into reflect.Value) error {
	return x.send(ctx, target, params, args, func(d *decoder) error {
		for last, place := -1, d.Count(); place >= 0; last, place = place, d.Count() {
			if place <= last || place >= len(args) {
				return errMalformed
			}
			if err := d.change(params[place].codec, args[place]); err != nil {
				return inArgument(place, err)
			}
		}
		if result == nil {
			return nil
		}
		return d.value(result.codec, into)
	})
}

// change stores what the guest left in a ref, out or span parameter.
func (d *decoder) change(c *codec, arg reflect.Value) error {
	switch {
	case c.kind == plain.Pointer && !arg.IsNil():
		return d.value(c.elem, arg.Elem())
	case c.iterator: // which has nowhere to keep them
		_, err := d.fresh(c)
		return err
	case c.kind == plain.Slice && arg.Kind() == reflect.Slice && d.Count() == arg.Len():
		return d.elements(c.elem, arg)
	}
	return errMalformed
}
