package binding

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/ilk/ilk/internal/plain"
)

// Bind returns a function of the type t that calls target, if the types allow that.
func (h *Host) Bind(ctx context.Context, target Target, t reflect.Type) (reflect.Value, error) {
	c := h.types.of(t).codec
	if c.note != "" {
		return reflect.Value{}, errors.New(c.note)
	}
	if c.kind != plain.Function {
		return reflect.Value{}, fmt.Errorf("a %s is no function that can be bound", t)
	}
	b := h.newBound(c, target)
	if err := h.preferMethods(ctx, target, b.params); err != nil {
		return reflect.Value{}, err
	}
	x := h.newExchange()
	x.AppendSite(plain.Check, b.site())
	if err := x.send(ctx, target, nil, nil, func(*decoder) error { return nil }); err != nil {
		return reflect.Value{}, err
	}
	return b.function(), nil
}

// bind is Bind for types that the guest has checked already.
func (h *Host) bind(c *codec, target Target) reflect.Value { return h.newBound(c, target).function() }

// A bound function calls one target.
type bound struct {
	host   *Host
	codec  *codec
	target Target
	params []*described
	result *described
	// start is how each message starts. It is nil if a parameter is an `any`, and so has a new type each time.
	start []byte
}

func (h *Host) newBound(c *codec, target Target) *bound {
	b := &bound{host: h, codec: c, target: target}
	for _, param := range c.fields {
		b.params = append(b.params, h.types.of(param.typ))
	}
	if c.elem != nil {
		b.result = h.types.of(c.elem.typ)
	}
	return b
}

func (b *bound) site() *plain.Site {
	site := siteFor(b.target, b.params, b.result)
	site.Fixed = true
	return site
}

func (b *bound) function() reflect.Value {
	if !slices.ContainsFunc(b.params, func(param *described) bool { return param.kind == plain.Any }) {
		var m plain.Message
		m.AppendSite(plain.Run, b.site())
		b.start = m.Data
	}
	return reflect.MakeFunc(b.codec.typ, b.serve)
}

var noError = reflect.Zero(errorType)

func (b *bound) serve(args []reflect.Value) []reflect.Value {
	ctx, f := context.Background(), b.codec.function
	if f.takesContext {
		ctx, _ = reflect.TypeAssert[context.Context](args[0])
		args = args[1:]
	}
	var into reflect.Value
	if b.result != nil {
		into = reflect.New(b.result.typ).Elem()
	}
	results := make([]reflect.Value, f.results+1)
	results[f.results] = noError
	if err := b.call(ctx, args, into); err != nil {
		results[f.results] = reflect.ValueOf(err)
		if into.IsValid() {
			into.SetZero()
		}
	}
	for i := range f.results {
		results[i] = into
		if f.results > 1 {
			results[i] = into.Field(i)
		}
	}
	return results
}

func (b *bound) call(ctx context.Context, args []reflect.Value, into reflect.Value) error {
	if b.start == nil {
		for i, param := range b.params {
			if param.kind == plain.Any {
				args[i] = args[i].Elem()
			}
		}
		return b.host.callWith(ctx, b.target, args, into)
	}
	x := b.host.newExchange()
	x.in.Data = append(x.in.Data, b.start...)
	return x.run(ctx, b.target, b.params, args, b.result, into)
}
