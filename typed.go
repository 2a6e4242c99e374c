package ilk

import (
	"context"
	"fmt"
	"reflect"
	"slices"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/govalue"
	"github.com/ilk/ilk/internal/native"
	"github.com/ilk/ilk/internal/types"
	"github.com/ilk/ilk/internal/vm"
)

// Func returns the public static method with a name like
// "Namespace.Type.Method" as a Go function that allocates nothing.
//
// Args is a number or bool, or a struct with one such field per parameter, in
// order. Result is a number or bool, or struct{} for void. Each must have the
// size and sign of its counterpart: int32 for int, int or int64 for long.
func Func[Args, Result any](a *Assembly, name string) (func(context.Context, Args) (Result, error), error) {
	shape, err := typedShapeOf[Args, Result]()
	if err != nil {
		return nil, err
	}
	var cell native.Addr
	var layout *abi.Call
	err = a.rt.inspect(func() error {
		class, method, err := a.program.FindMember(name)
		if err != nil {
			return err
		}
		m, err := bestOverload(class, method, true, shape.cost)
		if err != nil {
			return fmt.Errorf("%w for %s", err, reflect.TypeFor[func(Args) Result]())
		}
		cell, layout = a.rt.vm.Cell(m).Addr, m.Sig().Call()
		return nil
	})
	if err != nil {
		return nil, err
	}
	return func(ctx context.Context, args Args) (result Result, err error) {
		var words [maxTypedArgs]native.Addr
		for i, field := range shape.args {
			words[i] = field.load(native.BytesOf(&args))
		}
		err = a.rt.call(ctx, func(t *vm.Thread) error {
			word := t.InvokeAt(cell.Load(), layout, words[:]...)[0]
			for _, field := range shape.result {
				field.store(native.BytesOf(&result), word)
			}
			return nil
		})
		return result, err
	}, nil
}

// RegisterFunc is like [Runtime.Register] for a function that is called with no
// allocation. Args and Result are as for [Func].
func RegisterFunc[Args, Result any](rt *Runtime, library, name string, fn func(context.Context, Args) (Result, error)) error {
	shape, err := typedShapeOf[Args, Result]()
	if err != nil {
		return err
	}
	return rt.register(library, name, func(m *types.Method) vm.Func {
		if shape.cost(m) >= noFit {
			return func(c *vm.Call) {
				c.Throw("System.InvalidCastException", "The Go function behind %s is a %s.", m, reflect.TypeFor[func(Args) Result]())
			}
		}
		return func(c *vm.Call) {
			var args Args
			var result Result
			for i, field := range shape.args {
				field.store(native.BytesOf(&args), c.Addr(i))
			}
			rt.callGo(c, func(ctx context.Context) (err error) {
				result, err = fn(ctx, args)
				return err
			})
			for _, field := range shape.result {
				c.Return(field.load(native.BytesOf(&result)))
			}
		}
	})
}

const maxTypedArgs = 12

// typedShape lists the scalars of a typed function's Args and Result.
type typedShape struct{ args, result []scalar }

// A scalar is a number or bool within a Go value.
type scalar struct {
	offset uintptr
	kind   reflect.Kind // with its size spelled out: never Int, Uint or Uintptr
}

func typedShapeOf[Args, Result any]() (shape typedShape, err error) {
	if shape.args, err = scalarsOf(reflect.TypeFor[Args](), maxTypedArgs); err == nil {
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

func (shape typedShape) cost(m *types.Method) (cost int) {
	same := func(s scalar, guest *types.Type) bool {
		cost += unusual(guest)
		return govalue.ScalarOf(guest) != nil && sizedKind(govalue.ScalarOf(guest)) == s.kind
	}
	var result []*types.Type
	if sig := m.Sig(); sig.Result != sig.Result.Loader().Known.Void {
		result = append(result, sig.Result)
	}
	if !slices.EqualFunc(shape.args, m.Sig().Params, same) || !slices.EqualFunc(shape.result, result, same) {
		return noFit
	}
	return cost
}

// machineKinds gives the kind of each scalar in a register.
var machineKinds = [...]abi.Kind{
	reflect.Bool: abi.U8, reflect.Int8: abi.I8, reflect.Uint8: abi.U8, reflect.Int16: abi.I16, reflect.Uint16: abi.U16,
	reflect.Int32: abi.I32, reflect.Uint32: abi.I32, reflect.Int64: abi.I64, reflect.Uint64: abi.I64,
	reflect.Float32: abi.F32, reflect.Float64: abi.F64,
}

func (s scalar) load(value []byte) native.Addr {
	return vm.LoadScalar(value[s.offset:], machineKinds[s.kind])
}

func (s scalar) store(value []byte, word native.Addr) {
	if s.kind == reflect.Bool {
		word = vm.Bool(byte(word) != 0)
	}
	vm.StoreScalar(value[s.offset:], machineKinds[s.kind], word)
}
