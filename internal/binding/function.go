package binding

import (
	"context"
	"fmt"
	"reflect"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/ilk/ilk/internal/plain"
)

// A function is what a Go function's type has besides the parameters and results that cross.
type function struct {
	takesContext, fails bool
	results             int
}

func (ts *Types) planFunc(c *codec) {
	switch t := c.typ; {
	case t.CanSeq():
		c.kind, c.iterator, c.elem = plain.Slice, true, ts.codec(t.In(0).In(0))
	case t.CanSeq2() && t.In(0).In(1) == errorType:
		c.kind, c.elem = plain.Stream, ts.codec(t.In(0).In(0))
	default:
		ts.planSignature(c, slices.Collect(t.Ins()))
	}
}

func (ts *Types) planSignature(c *codec, params []reflect.Type) *codec {
	results := slices.Collect(c.typ.Outs())
	f := &function{takesContext: len(params) > 0 && params[0] == contextType}
	if f.takesContext {
		params = params[1:]
	}
	if last := len(results) - 1; last >= 0 && results[last] == errorType {
		f.fails, results = true, results[:last]
	} else if last >= 0 && results[last].Kind() == reflect.Pointer && results[last].Implements(errorType) {
		c.note = c.typ.String() + " must declare its last result as error"
		return c
	} else {
		c.note = c.typ.String() + " must return an error last, since the guest can fail"
	}
	c.kind, c.function, f.results = plain.Function, f, len(results)
	for _, param := range params {
		c.fields = append(c.fields, field{codec: ts.codec(param)})
	}
	if len(results) == 1 {
		c.elem = ts.codec(results[0])
	} else if len(results) > 1 {
		items := make([]reflect.StructField, len(results))
		for i, result := range results {
			items[i] = reflect.StructField{Name: "Item" + strconv.Itoa(i+1), Type: result}
		}
		c.elem = ts.codec(reflect.StructOf(items))
	}
	return c
}

// hasOwnMethods leaves out the methods by which data prints and encodes itself.
func hasOwnMethods(t reflect.Type) bool {
	for m := range t.Methods() {
		if m.Name != "String" && !strings.HasPrefix(m.Name, "Marshal") && !strings.HasPrefix(m.Name, "Unmarshal") {
			return true
		}
	}
	return false
}

// methodsOf makes c cross by the exported methods of its type.
func (ts *Types) methodsOf(c *codec) *codec {
	c.kind, c.elem, c.note = plain.Methods, nil, "a "+c.typ.String()+" cannot come from the guest"
	for m := range c.typ.Methods() {
		params := slices.Collect(m.Type.Ins())
		if c.typ.Kind() != reflect.Interface {
			params = params[1:]
		}
		if m.IsExported() {
			c.fields = append(c.fields, field{plain.Field{Name: m.Name}, m.Index, ts.planSignature(&codec{typ: m.Type}, params)})
		}
	}
	return c
}

// Export returns a Go function as the guest calls it, and the description of its shape.
func (h *Host) Export(fn any) (signature string, f plain.Func, err error) {
	v := reflect.ValueOf(fn)
	if v.Kind() != reflect.Func || v.IsNil() {
		return "", nil, fmt.Errorf("a %T is no function", fn)
	}
	d := h.types.of(v.Type())
	if d.kind != plain.Function {
		return "", nil, fmt.Errorf("a %T cannot be called: %s", fn, d.note)
	}
	return d.description, h.export(d.codec, v), nil
}

func (h *Host) export(c *codec, fn reflect.Value) plain.Func {
	return func(ctx context.Context, in, out *plain.Message) error {
		d := h.decoder(ctx, in)
		return d.serve(c, fn, out)
	}
}

func (e *encoder) function(c *codec, fn reflect.Value) {
	if fn.IsNil() {
		e.AppendNil()
		return
	}
	e.AppendFunc(e.host.export(c, reflect.ValueOf(fn.Interface()))) // not the variable, which may change
}

func (e *encoder) methods(c *codec, v reflect.Value) error {
	h, value := e.host, reflect.ValueOf(v.Interface())
	if !value.IsValid() || value.Kind() == reflect.Pointer && value.IsNil() {
		e.AppendNil()
		e.AppendNil()
		return nil
	}
	if h.types.of(value.Type()).kind == plain.Object {
		e.AppendNil()
		return e.object(value)
	}
	receiver := value.Convert(c.typ)
	e.AppendFunc(func(ctx context.Context, in, out *plain.Message) error {
		d := h.decoder(ctx, in)
		index := d.Uint32()
		if index >= len(c.fields) || c.fields[index].kind != plain.Function {
			return d.finish(errMalformed)
		}
		return d.serve(c.fields[index].codec, receiver.Method(c.fields[index].index), out)
	})
	return nil
}

// serve calls fn with the arguments that d has.
func (d *decoder) serve(c *codec, fn reflect.Value, out *plain.Message) error {
	args, changing, err := d.arguments(c)
	if err = d.finish(err); err != nil {
		return err
	}
	call, all := fn.Call, args
	if fn.Type().IsVariadic() {
		call = fn.CallSlice
	}
	if c.function.takesContext {
		all = append([]reflect.Value{reflect.ValueOf(d.ctx)}, args...)
	}
	results := call(all)
	if c.function.fails {
		if err, _ := reflect.TypeAssert[error](results[len(results)-1]); err != nil {
			return err
		}
	}
	e := encoder{host: d.host, Message: out}
	for _, i := range changing {
		if err := e.value(c.fields[i].codec, args[i]); err != nil {
			return inArgument(i, err)
		}
	}
	for i := range c.function.results {
		if err := e.value(c.result(i), results[i]); err != nil {
			return plain.Within("the result", err)
		}
	}
	if len(e.lent) > 0 {
		out.Funcs = append(out.Funcs, keeping(e.lent))
	}
	return nil
}

// keeping returns a function that is never called. It keeps objects from being
// collected for as long as the guest has the message with their handles.
func keeping(objects []any) plain.Func {
	return func(context.Context, *plain.Message, *plain.Message) error {
		runtime.KeepAlive(objects)
		return errMalformed
	}
}

func (c *codec) result(i int) *codec {
	if c.function.results == 1 {
		return c.elem
	}
	return c.elem.fields[i].codec
}

func (d *decoder) arguments(c *codec) (args []reflect.Value, changing []int, err error) {
	args = make([]reflect.Value, len(c.fields))
	for i, param := range c.fields {
		mode := d.Byte()
		if mode != plain.ByValue {
			changing = append(changing, i)
		}
		if mode == plain.ByResult && param.kind == plain.Pointer {
			args[i] = reflect.New(param.elem.typ)
			continue
		}
		if args[i], err = d.fresh(param.codec); err != nil {
			return nil, nil, inArgument(i, err)
		}
	}
	return args, changing, nil
}

func inArgument(i int, err error) error { return plain.Within("argument "+strconv.Itoa(i+1), err) }
