package binding

import (
	"context"
	"fmt"
	"reflect"
	"slices"
	"unsafe"

	"github.com/ilk/ilk/internal/plain"
)

// Typed is Host.Bind without the cost of a function that reflection makes. Args is a struct with a field
// for each parameter, or else the one argument. Result is struct{} for none.
func Typed[Args, Result any](ctx context.Context, h *Host, target Target) (func(context.Context, Args) (Result, error), error) {
	params := []reflect.StructField{{Type: reflect.TypeFor[Args]()}}
	b, err := h.bindFields(ctx, target, params, reflect.TypeFor[Result]())
	if whole := h.types.of(params[0].Type); whole.typ.Kind() == reflect.Struct && !isSpecial(whole.codec) {
		fields := slices.Collect(params[0].Type.Fields())
		spread, refusal := h.bindFields(ctx, target, fields, reflect.TypeFor[Result]())
		if refusal == nil {
			b, params, err = spread, fields, nil
		} else if err != nil {
			err = fmt.Errorf("%w; as the one argument: %w", refusal, err)
		}
	}
	if err != nil {
		return nil, err
	}
	var in, out flat
	isFlat := b.result == nil || out.add(b.result.codec, 0)
	for i, param := range params {
		isFlat = isFlat && in.add(b.params[i].codec, param.Offset)
	}
	if isFlat {
		return func(ctx context.Context, args Args) (result Result, err error) {
			err = b.callFlat(ctx, in, out, unsafe.Pointer(&args), unsafe.Pointer(&result))
			return result, err
		}, nil
	}
	return func(ctx context.Context, args Args) (Result, error) {
		var result, none Result
		var into reflect.Value
		if b.result != nil {
			into = reflect.ValueOf(&result).Elem()
		}
		values := make([]reflect.Value, len(params))
		for i, param := range params {
			values[i] = reflect.NewAt(param.Type, unsafe.Add(unsafe.Pointer(&args), param.Offset)).Elem()
		}
		if err := b.call(ctx, values, into); err != nil {
			return none, err
		}
		return result, nil
	}, nil
}

func (h *Host) bindFields(ctx context.Context, target Target, params []reflect.StructField, result reflect.Type) (*bound, error) {
	b := &bound{host: h, target: target}
	for _, param := range params {
		b.params = append(b.params, h.types.of(param.Type))
	}
	if result.Kind() != reflect.Struct || result.NumField() > 0 {
		b.result = h.types.of(result)
	}
	return b, b.check(ctx)
}

func (b *bound) callFlat(ctx context.Context, in, out flat, args, result unsafe.Pointer) error {
	x := b.host.newExchange()
	x.in.Data = append(x.in.Data, b.start...)
	if err := in.encode(&x.in, args); err != nil {
		return err
	}
	if err := b.host.runtime.Call(ctx, &x.in, &x.out); err != nil {
		return err
	}
	r := plain.Reader{Data: x.out.Data}
	changed := r.Count() >= 0 // as no flat argument can have
	out.decode(&r, result)
	if changed || r.Short || len(r.Data) > 0 || len(x.out.Handles) > 0 {
		b.host.release(x.out.Handles)
		return errMalformed
	}
	x.recycle()
	return nil
}
