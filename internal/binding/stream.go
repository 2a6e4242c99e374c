package binding

import (
	"cmp"
	"context"
	"errors"
	"reflect"

	"github.com/ilk/ilk/internal/plain"
)

// iteratorOver returns an iter.Seq of the type t.
func iteratorOver(t reflect.Type, slice reflect.Value) reflect.Value {
	return reflect.MakeFunc(t, func(args []reflect.Value) []reflect.Value {
		for _, element := range slice.Seq2() {
			if !args[0].Call([]reflect.Value{element})[0].Bool() {
				break
			}
		}
		return nil
	})
}

// stream returns an iter.Seq2 that enumerates source afresh at each use. An error is its last pair.
func (h *Host) stream(ctx context.Context, c *codec, source any, asynchronous bool) reflect.Value {
	return reflect.MakeFunc(c.typ, func(args []reflect.Value) []reflect.Value {
		wanted := true
		yield := func(element, err reflect.Value) bool {
			wanted = args[0].Call([]reflect.Value{element, err})[0].Bool()
			return wanted
		}
		e := enumeration{host: h, ctx: ctx, elem: c.elem.typ, yield: func(element reflect.Value) bool { return yield(element, noError) }}
		var err error
		if asynchronous {
			err = e.asynchronously(source)
		} else {
			err = e.run(source, "GetEnumerator", "MoveNext", "Dispose")
		}
		if err != nil && wanted {
			yield(reflect.Zero(c.elem.typ), reflect.ValueOf(err))
		}
		return nil
	})
}

// An enumeration is C#'s foreach.
type enumeration struct {
	host  *Host
	ctx   context.Context
	elem  reflect.Type
	yield func(reflect.Value) bool
}

func (e *enumeration) object(target Target, args ...any) (any, error) {
	into := reflect.New(e.host.types.object)
	err := e.host.Call(e.ctx, target, into.Interface(), args...)
	if err == nil && into.Elem().IsNil() {
		err = errors.New(target.Name + " returned null")
	}
	return into.Elem().Interface(), err
}

// asynchronously gives the enumerator a token of its own, since that of a call ends with the call.
func (e *enumeration) asynchronously(source any) error {
	signal, err := e.object(Target{Assembly: plain.CoreLibrary, Name: "System.Threading.CancellationTokenSource.new"})
	if err != nil {
		return err
	}
	token, err := e.object(Target{Receiver: signal, Name: "get_Token"})
	if err != nil {
		return err
	}
	defer e.host.runtime.Drop(token)
	stop := context.AfterFunc(e.ctx, func() {
		_ = e.host.Call(context.WithoutCancel(e.ctx), Target{Receiver: signal, Name: "Cancel"}, nil) // nobody is left to tell
	})
	defer func() {
		if e.ctx.Err() == nil { // otherwise the function may be yet to start
			stop()
		}
	}()
	return e.run(source, "GetAsyncEnumerator", "MoveNextAsync", "DisposeAsync", token)
}

func (e *enumeration) run(source any, start, step, dispose string, args ...any) (err error) {
	enumerator, err := e.object(Target{Receiver: source, Name: start}, args...)
	if err != nil {
		return err
	}
	defer e.host.runtime.Drop(enumerator)
	stepping := false
	defer func() {
		if stepping && e.ctx.Err() != nil {
			return // the step may still be running
		}
		failure := e.host.Call(context.WithoutCancel(e.ctx), Target{Receiver: enumerator, Name: dispose, Optional: true}, nil)
		if err == nil {
			err = failure
		}
	}()
	for e.ctx.Err() == nil {
		var more bool
		element := reflect.New(e.elem)
		stepping = true
		if err := e.host.Call(e.ctx, Target{Receiver: enumerator, Name: step}, &more); err != nil || !more {
			return cmp.Or(e.ctx.Err(), err) // the enumerator's token may have ended the step first
		}
		if err := e.host.Call(e.ctx, Target{Receiver: enumerator, Name: "get_Current"}, element.Interface()); err != nil {
			return err
		}
		stepping = false
		if !e.yield(element.Elem()) {
			return nil
		}
	}
	return e.ctx.Err()
}
