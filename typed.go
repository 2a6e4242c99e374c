package ilk

import (
	"context"
	"fmt"
	"reflect"
	"slices"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/binding"
	"github.com/ilk/ilk/internal/engine"
	"github.com/ilk/ilk/internal/inprocess"
	"github.com/ilk/ilk/internal/native"
	"github.com/ilk/ilk/internal/vm"
)

// Func returns the public static method with a name like
// "Namespace.Type.Method" as a Go function. It is [Bind] at its fastest.
//
// Args is a struct with one field per parameter, in order, or else the one
// argument. Result is struct{} for void. A call allocates nothing if all are
// numbers and bools with the size and sign of their counterparts: int32 for int,
// int or int64 for long.
func Func[Args, Result any](a *Assembly, name string) (func(context.Context, Args) (Result, error), error) {
	if f, err := scalarFunc[Args, Result](a, name); err == nil {
		return f, nil
	}
	return binding.Typed[Args, Result](context.Background(), a.rt.values, a.member(name).Target)
}

func scalarFunc[Args, Result any](a *Assembly, name string) (func(context.Context, Args) (Result, error), error) {
	shape, err := typedShapeOf[Args, Result]()
	if err != nil {
		return nil, err
	}
	var call engine.ScalarFunc
	var direct *inprocess.ScalarMethod
	if local, ok := a.rt.engine.(*inprocess.Engine); ok {
		direct, err = local.ScalarMethod(a.number, name, shape.kinds())
	} else {
		call, err = a.rt.engine.Scalar(a.number, name, shape.kinds())
	}
	if err != nil {
		return nil, err
	}
	return func(ctx context.Context, args Args) (result Result, err error) {
		var words engine.Words
		for i, field := range shape.args {
			words[i] = field.load(native.BytesOf(&args))
		}
		var word uint64
		if direct != nil {
			word, err = direct.Call(ctx, &words)
		} else {
			word, err = call(ctx, words)
		}
		if err != nil {
			return result, a.rt.publicError(err)
		}
		for _, field := range shape.result {
			field.store(native.BytesOf(&result), word)
		}
		return result, nil
	}, nil
}

// RegisterFunc is like [Runtime.Register] for a function that is called with no
// allocation. Args and Result are the numbers and bools of [Func]. The function should be brief:
// a call that is cancelled returns only when it does.
func RegisterFunc[Args, Result any](rt *Runtime, library, name string, fn func(context.Context, Args) (Result, error)) error {
	shape, err := typedShapeOf[Args, Result]()
	if err != nil {
		return err
	}
	return rt.publicError(rt.engine.RegisterScalar(library, name, shape.kinds(), func(ctx context.Context, words engine.Words) (word uint64, err error) {
		var args Args
		for i, field := range shape.args {
			field.store(native.BytesOf(&args), words[i])
		}
		result, err := fn(ctx, args)
		if err != nil {
			return 0, rt.guestError(err)
		}
		for _, field := range shape.result {
			word = field.load(native.BytesOf(&result))
		}
		return word, nil
	}))
}

// typedShape lists the scalars of a typed function's Args and Result.
type typedShape struct{ args, result []scalar }

// A scalar is a number or bool within a Go value.
type scalar struct {
	offset uintptr
	kind   reflect.Kind // with its size spelled out: never Int, Uint or Uintptr
}

func typedShapeOf[Args, Result any]() (shape typedShape, err error) {
	if shape.args, err = scalarsOf(reflect.TypeFor[Args](), engine.MaxScalars); err == nil {
		shape.result, err = scalarsOf(reflect.TypeFor[Result](), 1)
	}
	return shape, err
}

func scalarsOf(t reflect.Type, limit int) (list []scalar, err error) {
	fields := []reflect.StructField{{Type: t}}
	if t.Kind() == reflect.Struct {
		fields = slices.Collect(t.Fields())
	}
	for _, f := range fields {
		if kind := f.Type.Kind(); kind < reflect.Bool || kind > reflect.Float64 || len(list) == limit {
			return nil, fmt.Errorf("a typed call cannot carry a %s: only up to %d numbers or bools", t, limit)
		}
		list = append(list, scalar{f.Offset, sizedKind(f.Type)})
	}
	return list, nil
}

func sizedKind(t reflect.Type) reflect.Kind {
	switch t.Kind() {
	case reflect.Int:
		return reflect.Int64
	case reflect.Uint, reflect.Uintptr:
		return reflect.Uint64
	}
	return t.Kind()
}

func (shape typedShape) kinds() (kinds engine.Shape) {
	for _, s := range shape.args {
		kinds.Args = append(kinds.Args, s.kind)
	}
	for _, s := range shape.result {
		kinds.Result = append(kinds.Result, s.kind)
	}
	return kinds
}

// machineKinds gives the kind of each scalar in a register.
var machineKinds = [...]abi.Kind{
	reflect.Bool: abi.U8, reflect.Int8: abi.I8, reflect.Uint8: abi.U8, reflect.Int16: abi.I16, reflect.Uint16: abi.U16,
	reflect.Int32: abi.I32, reflect.Uint32: abi.I32, reflect.Int64: abi.I64, reflect.Uint64: abi.I64,
	reflect.Float32: abi.F32, reflect.Float64: abi.F64,
}

func (s scalar) load(value []byte) uint64 {
	return uint64(vm.LoadScalar(value[s.offset:], machineKinds[s.kind]))
}

func (s scalar) store(value []byte, word uint64) {
	if s.kind == reflect.Bool {
		word = uint64(vm.Bool(byte(word) != 0))
	}
	vm.StoreScalar(value[s.offset:], machineKinds[s.kind], native.Addr(word))
}
