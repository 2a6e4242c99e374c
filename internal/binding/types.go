// Package binding is the host's half of a call. It writes Go values as plain
// ones and reads them back, by plans that depend on their Go types alone.
//
// The guest may be in another process and hostile, so nothing that is read is
// trusted: it can only become a value of the type that the host asked for, in
// memory that is proportional to the message.
package binding

import (
	"context"
	"fmt"
	"reflect"
	"strings"
	"sync"
	"time"

	"github.com/ilk/ilk/internal/plain"
)

// A Converter makes values of the type Go cross as values of the type As.
type Converter struct {
	Go, As             reflect.Type
	ToGuest, FromGuest func(reflect.Value) (reflect.Value, error)
}

// Types holds the plans for Go's types. Any number of runtimes can share it.
type Types struct {
	object, decimal reflect.Type
	converters      map[reflect.Type]*Converter
	// unconverted plans the types that the guest chooses for an `any`, and writes as they are.
	unconverted func() *Types

	mu       sync.Mutex
	codecs   map[reflect.Type]*codec // some unfinished, while mu is held
	finished sync.Map                // reflect.Type to *described
}

// NewTypes takes the public types of a handle, which is a pointer, and of a decimal, which is a string.
func NewTypes(object, decimal reflect.Type, converters []Converter) (*Types, error) {
	ts := &Types{object: object, decimal: decimal, converters: map[reflect.Type]*Converter{}, codecs: map[reflect.Type]*codec{}}
	ts.unconverted = sync.OnceValue(func() *Types {
		bare, _ := NewTypes(object, decimal, nil) // only converters fail
		return bare
	})
	for _, c := range converters {
		if c.Go == nil || ts.converters[c.Go] != nil {
			return nil, fmt.Errorf("a converter is empty, or is the second for its type: %v", c.Go)
		}
		ts.converters[c.Go] = &c
		for next := ts.converters[c.As]; next != nil; next = ts.converters[next.As] {
			if next.Go == c.Go {
				return nil, fmt.Errorf("the converters turn %s into itself", c.Go)
			}
		}
	}
	return ts, nil
}

// A codec is the plan for one Go type.
type codec struct {
	typ  reflect.Type
	kind plain.Kind
	note string // as in plain.Shape
	// converter, if set, makes this a value of elem, and kind is unused.
	converter *Converter
	elem      *codec
	fields    []field
	// least is the fewest bytes that a value takes.
	least int
	// flat is set for a Struct that is so.
	flat flat
	// function is set for a Function, and iterator for a Slice that is an iter.Seq.
	function *function
	iterator bool
}

type field struct {
	plain.Field // without its Shape
	index       int
	*codec
}

// A described codec is finished, and can start a value.
type described struct {
	*codec
	description string
	// methods is set for a type that could also implement an interface.
	methods func() *described
}

var (
	anyType, errorType     = reflect.TypeFor[any](), reflect.TypeFor[error]()
	stringType             = reflect.TypeFor[string]()
	contextType            = reflect.TypeFor[context.Context]()
	timeType, durationType = reflect.TypeFor[time.Time](), reflect.TypeFor[time.Duration]()
)

var null = describe(&codec{kind: plain.Null})

// of returns the plan for t, which is nil for the type of nil.
func (ts *Types) of(t reflect.Type) *described {
	if t == nil {
		return null
	}
	if d, ok := ts.finished.Load(t); ok {
		return d.(*described)
	}
	d := ts.finish(func() *codec { return ts.codec(t) })
	if target := pointee(d.codec); hasOwnMethods(t) && target.kind != plain.Object && target.kind != plain.Methods && !isSpecial(target) {
		d.methods = sync.OnceValue(func() *described { return ts.finish(func() *codec { return ts.methodsOf(&codec{typ: t}) }) })
	}
	ts.finished.Store(t, d)
	return d
}

func (ts *Types) finish(plan func() *codec) *described {
	ts.mu.Lock()
	defer ts.mu.Unlock()
	return describe(plan())
}

func pointee(c *codec) *codec {
	if c.kind == plain.Pointer {
		return c.elem
	}
	return c
}

func isSpecial(c *codec) bool {
	return c.converter != nil || c.kind == plain.Time || c.kind == plain.Duration
}

func describe(c *codec) *described {
	return &described{codec: c, description: c.shape(map[*codec]*plain.Shape{}).Describe()}
}

func (c *codec) shape(made map[*codec]*plain.Shape) *plain.Shape {
	switch {
	case c == nil || made[c] != nil:
		return made[c]
	case c.converter != nil:
		return c.elem.shape(made)
	}
	s := &plain.Shape{Kind: c.kind, Name: "nil", Note: c.note, Length: -1}
	made[c] = s
	if c.typ != nil {
		s.Name = c.typ.String()
	}
	if c.kind == plain.Slice && c.typ.Kind() == reflect.Array {
		s.Length = c.typ.Len()
	}
	s.Elem = c.elem.shape(made)
	for _, f := range c.fields {
		f.Shape = f.shape(made)
		s.Fields = append(s.Fields, f.Field)
	}
	return s
}

var scalarKinds = [reflect.Float64 + 1]plain.Kind{
	reflect.Bool: plain.Bool, reflect.Int: plain.Int, reflect.Uint: plain.Uint64, reflect.Uintptr: plain.Uintptr,
	reflect.Int8: plain.Int8, reflect.Int16: plain.Int16, reflect.Int32: plain.Int32, reflect.Int64: plain.Int64,
	reflect.Uint8: plain.Uint8, reflect.Uint16: plain.Uint16, reflect.Uint32: plain.Uint32, reflect.Uint64: plain.Uint64,
	reflect.Float32: plain.Float32, reflect.Float64: plain.Float64,
}

func (ts *Types) codec(t reflect.Type) *codec {
	if known := ts.codecs[t]; known != nil {
		return known
	}
	c := &codec{typ: t, converter: ts.converters[t], least: 1}
	ts.codecs[t] = c
	switch kind := t.Kind(); {
	case c.converter != nil:
		c.elem = ts.codec(c.converter.As)
		c.least = c.elem.least
	case t == ts.decimal:
		c.kind = plain.Decimal
	case t == durationType:
		c.kind = plain.Duration
	case kind == reflect.Struct && t.ConvertibleTo(timeType):
		c.kind = plain.Time
	case kind == reflect.Pointer && t.ConvertibleTo(ts.object):
		c.kind = plain.Object
	case kind == reflect.Struct && t.ConvertibleTo(ts.object.Elem()):
		c.note = "a handle needs a variable of the type *" + t.String()
	case kind <= reflect.Float64:
		c.kind, c.least = scalarKinds[kind], int(t.Size())
	default:
		ts.planComposite(c)
	}
	return c
}

func (ts *Types) planComposite(c *codec) {
	switch t := c.typ; t.Kind() {
	case reflect.String:
		c.kind = plain.String
	case reflect.Pointer:
		c.kind, c.elem = plain.Pointer, ts.codec(t.Elem())
		if c.elem.kind == plain.Invalid && c.elem.note != "" && hasOwnMethods(t) && !t.Elem().ConvertibleTo(ts.object.Elem()) {
			ts.methodsOf(c)
		}
	case reflect.Slice, reflect.Array:
		c.kind, c.elem = plain.Slice, ts.codec(t.Elem())
		if t.Kind() == reflect.Array {
			c.least += t.Len() * c.elem.least
		}
	case reflect.Map:
		ts.planMap(c)
	case reflect.Struct:
		ts.planStruct(c)
	case reflect.Func:
		ts.planFunc(c)
	case reflect.Interface:
		c.kind = plain.Any
		if t.NumMethod() > 0 {
			ts.methodsOf(c)
		}
	default:
		c.note = "a " + t.String() + " cannot cross"
	}
}

func (ts *Types) planMap(c *codec) {
	key, value := c.typ.Key(), c.typ.Elem()
	if value.Kind() == reflect.Struct && value.NumField() == 0 {
		c.kind, c.elem = plain.Set, ts.codec(key)
		return
	}
	c.kind, c.elem = plain.Map, ts.codec(reflect.StructOf([]reflect.StructField{{Name: "Key", Type: key}, {Name: "Value", Type: value}}))
}

func (ts *Types) planStruct(c *codec) {
	c.kind = plain.Struct
	least, hidden := 0, false
	for sf := range c.typ.Fields() {
		tag := sf.Tag.Get("ilk")
		name, options, _ := strings.Cut(tag, ",")
		embedded := sf.Anonymous && sf.Type.Kind() == reflect.Struct && name == ""
		if tag == "-" {
			continue
		}
		if !sf.IsExported() && !embedded {
			hidden = true
			continue
		}
		f := field{plain.Field{Name: name, OmitZero: options == "omitzero"}, sf.Index[0], ts.codec(sf.Type)}
		f.Embedded = embedded && f.kind == plain.Struct && !f.OmitZero
		if name == "" {
			f.Name = sf.Name
		}
		switch {
		case options != "" && !f.OmitZero:
			c.kind, c.note = plain.Invalid, fmt.Sprintf("the field %s of %s has the unknown option %q", sf.Name, c.typ, options)
			return
		case embedded && !f.Embedded && (!sf.IsExported() || f.note != ""): // such as a sync.Mutex
			hidden = true
		default:
			c.fields, least = append(c.fields, f), least+f.least
		}
	}
	switch pointer := reflect.PointerTo(c.typ); {
	case len(c.fields) > 0 || !hidden:
		c.least, c.flat = least, flatten(c)
	case pointer.Implements(reflect.TypeFor[textual]()):
		c.converter, c.elem = textConverter(c.typ), ts.codec(stringType)
	default:
		c.kind, c.note = plain.Invalid, c.typ.String()+" has no exported fields"
	}
}
