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
	if err := b.check(ctx); err != nil {
		return reflect.Value{}, err
	}
	return reflect.MakeFunc(t, b.serve), nil
}

// bind is Bind for types that the guest has checked already.
func (h *Host) bind(c *codec, target Target) reflect.Value {
	b := h.newBound(c, target)
	var m plain.Message
	m.AppendSite(plain.Run, b.site())
	b.prepare(m.Data)
	return reflect.MakeFunc(c.typ, b.serve)
}

// A bound function calls one target.
type bound struct {
	host     *Host
	function *function
	target   Target
	params   []*described
	result   *described
	// start is how each message starts. It is nil if a parameter is an `any`, and so has a new type each time.
	start []byte
}

func (h *Host) newBound(c *codec, target Target) *bound {
	b := &bound{host: h, function: c.function, target: target}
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

func (b *bound) check(ctx context.Context) error {
	if err := b.host.preferMethods(ctx, b.target, b.params); err != nil {
		return err
	}
	x := b.host.newExchange()
	x.AppendSite(plain.Check, b.site())
	return x.send(ctx, b.target, nil, nil, func(d *decoder) error {
		b.prepare(append([]byte{byte(plain.RunChecked)}, d.Bytes(4)...))
		return nil
	})
}

func (b *bound) prepare(start []byte) {
	if !slices.ContainsFunc(b.params, func(param *described) bool { return param.kind == plain.Any }) {
		b.start = start
	}
}

var noError = reflect.Zero(errorType)

func (b *bound) serve(args []reflect.Value) []reflect.Value {
	ctx, f := context.Background(), b.function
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
