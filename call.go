package ilk

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"sync"

	"github.com/ilk/ilk/internal/binding"
	"github.com/ilk/ilk/internal/plain"
)

// Call calls the public static method with a name like "Namespace.Type.Method",
// and stores what it returns in the value that result points to. A nil result
// drops it. A Task is awaited first, and a CancellationToken parameter follows ctx.
//
// The overload is the one that fits the arguments best. Optional arguments may be
// left out, params may be spread, and a ref or out parameter takes a pointer. The name
// can give type arguments and parameters, as in "Box<int>.Map<string>(Func<int, string>)".
// An instance method takes its object as the first argument.
//
// Values are copied, except for functions, implementations of interfaces and
// each [*Object]. docs/values.md lists what can stand for what.
func (a *Assembly) Call(ctx context.Context, name string, result any, args ...any) error {
	return a.member(name).call(ctx, result, args...)
}

// New makes an object of the type with a name like "Namespace.Type", "Namespace.Outer+Inner"
// or "Namespace.Box<int>". To [Assembly.Call] and [Bind], a constructor is the method "new".
func (a *Assembly) New(ctx context.Context, typeName string, args ...any) (*Object, error) {
	var o *Object
	err := a.Call(ctx, typeName+".new", &o, args...)
	return o, err
}

// Get reads a public static property, field or constant with a name like "Namespace.Type.Name".
func (a *Assembly) Get(ctx context.Context, name string, result any) error {
	return a.member(name).accessor("get_").call(ctx, result)
}

// Set assigns a public static property or field.
func (a *Assembly) Set(ctx context.Context, name string, value any) error {
	return a.member(name).accessor("set_").call(ctx, nil, value)
}

// On adds a function to the handlers of a public static event, and returns one that
// takes it off again. The handler may leave out the parameter "sender".
func (a *Assembly) On(ctx context.Context, event string, handler any) (off func(context.Context) error, err error) {
	return a.member(event).subscribe(ctx, handler)
}

// Call is like [Assembly.Call] for a public instance method. The methods of
// interfaces count too. An indexer's accessors are "get_Item" and "set_Item".
func (o *Object) Call(ctx context.Context, method string, result any, args ...any) error {
	return o.member(method).call(ctx, result, args...)
}

// Get reads a public property or field.
func (o *Object) Get(ctx context.Context, name string, result any) error {
	return o.member(name).accessor("get_").call(ctx, result)
}

// Set assigns a public property or field.
func (o *Object) Set(ctx context.Context, name string, value any) error {
	return o.member(name).accessor("set_").call(ctx, nil, value)
}

// On is like [Assembly.On] for an event of the object's.
func (o *Object) On(ctx context.Context, event string, handler any) (off func(context.Context) error, err error) {
	return o.member(event).subscribe(ctx, handler)
}

// Copy stores the object in the value that result points to, as if a method had returned it.
func (o *Object) Copy(ctx context.Context, result any) error {
	return o.member("this").call(ctx, result)
}

// Bind returns a method of an assembly or an object as a Go function of the type F.
// The name is as for [Assembly.Call] or [Object.Call]. What the types show to be
// wrong is an error now, and the overload is chosen now if the types can tell.
//
// F may take a context.Context first, and must return an error last.
// Several results before that are the items of a tuple.
func Bind[F any, Owner *Assembly | *Object](owner Owner, name string) (F, error) {
	var none F
	m := any(owner).(interface{ member(string) member }).member(name)
	if m.rt == nil {
		return none, m.onNull()
	}
	f, err := m.rt.values.Bind(context.Background(), m.Target, reflect.TypeFor[F]())
	if err != nil {
		return none, err
	}
	return f.Interface().(F), nil
}

// Register makes fn the function that the guest declares with
// [DllImport(library)] under the given name. Do it before the guest first uses that.
//
// fn may take a context.Context first, which is that of the call in progress,
// and may return an error last. The rest cross as in [Assembly.Call]; a ref or
// out parameter is a pointer, and changes to a slice of numbers are copied
// back, unless reading it may have rounded them. An error or a panic is thrown as
// an ApplicationException, except that an [*Exception] is thrown again as itself.
// fn may call into the guest.
func (rt *Runtime) Register(library, name string, fn any) error {
	signature, f, err := rt.values.Export(fn)
	if err != nil {
		return fmt.Errorf("cannot register %s: %w", name, err)
	}
	return rt.register(library, name, signature, f)
}

// A member is a name in an assembly or on an object. It has no runtime if that object is nil.
type member struct {
	rt *Runtime
	binding.Target
}

func (a *Assembly) member(name string) member {
	return member{a.rt, binding.Target{Assembly: a.number, Name: name}}
}

func (o *Object) member(name string) member {
	if o == nil {
		return member{Target: binding.Target{Name: name}}
	}
	return member{o.rt, binding.Target{Receiver: o, Name: name}}
}

func (m member) onNull() error { return errors.New("cannot call " + m.Name + " on null") }

func (m member) accessor(prefix string) member {
	owner, name := plain.SplitMember(m.Name)
	m.Name = owner + prefix + name
	return m
}

func (m member) call(ctx context.Context, result any, args ...any) error {
	if m.rt == nil {
		return m.onNull()
	}
	return m.rt.values.Call(ctx, m.Target, result, args...)
}

func (m member) subscribe(ctx context.Context, handler any) (func(context.Context) error, error) {
	var delegate *Object
	add := m.accessor("add_")
	add.Echo = true
	if err := add.call(ctx, &delegate, handler); err != nil {
		return nil, err
	}
	return func(ctx context.Context) error { return m.accessor("remove_").call(ctx, nil, delegate) }, nil
}

// A Converter makes one Go type cross as another.
type Converter struct{ converter binding.Converter }

// Convert returns a converter for [Config] by which every T crosses as an As. A nil function refuses its direction.
func Convert[T, As any](toGuest func(T) (As, error), fromGuest func(As) (T, error)) Converter {
	return Converter{binding.Converter{
		Go: reflect.TypeFor[T](), As: reflect.TypeFor[As](), ToGuest: reflected(toGuest), FromGuest: reflected(fromGuest),
	}}
}

func reflected[From, To any](convert func(From) (To, error)) func(reflect.Value) (reflect.Value, error) {
	return func(v reflect.Value) (reflect.Value, error) {
		if convert == nil {
			return reflect.Value{}, fmt.Errorf("no converter turns a %s into a %s", reflect.TypeFor[From](), reflect.TypeFor[To]())
		}
		from, _ := reflect.TypeAssert[From](v) // a nil interface stays nil
		to, err := convert(from)
		return reflect.ValueOf(&to).Elem(), err
	}
}

func newTypes(converters []Converter) (*binding.Types, error) {
	list := make([]binding.Converter, len(converters))
	for i, c := range converters {
		list[i] = c.converter
	}
	return binding.NewTypes(reflect.TypeFor[*Object](), reflect.TypeFor[Decimal](), list)
}

// sharedTypes serves every runtime that has no converters.
var sharedTypes = sync.OnceValues(func() (*binding.Types, error) { return newTypes(nil) })

func newValues(rt *Runtime, config Config) (*binding.Host, error) {
	types, err := sharedTypes()
	if len(config.Converters) > 0 {
		types, err = newTypes(config.Converters)
	}
	return binding.NewHost(carrier{rt}, types), err
}

// A carrier is a runtime as package binding sees it.
type carrier struct{ rt *Runtime }

func (c carrier) Call(ctx context.Context, in, out *plain.Message) error {
	return c.rt.call(ctx, in, out)
}
func (c carrier) Release(h plain.Handle)             { c.rt.engine.Release(h) }
func (c carrier) Wrap(h plain.Handle) any            { return c.rt.newObject(h) }
func (c carrier) Unwrap(o any) (plain.Handle, error) { return o.(*Object).handleIn(c.rt) }
func (carrier) Drop(o any)                           { o.(*Object).Release() }
