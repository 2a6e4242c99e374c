package gpu

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"reflect"

	"github.com/ilk/ilk/internal/govalue"
	"github.com/ilk/ilk/internal/jit/ptx"
	"github.com/ilk/ilk/internal/types"
)

// A signature is what a kernel takes.
type signature struct {
	method string
	params []param
	bytes  int
}

type param struct {
	ptx.Param
	passing passing
	// name and layout are those of the value, or of a buffer's element.
	name   string
	layout layout
	scalar reflect.Type // for a primitive or enum
	// fits is the last Go type that was found to have the layout.
	fits reflect.Type
}

type passing uint8

const (
	byValue passing = iota
	asSpan
	asPointer
	asVoidPointer
	asReference
)

func signatureOf(entry ptx.Entry) (*signature, error) {
	sig := &signature{method: entry.Method.String()}
	for i, t := range entry.Method.Sig().Params {
		p, err := paramOf(t)
		if err != nil {
			return nil, fmt.Errorf("parameter %d of %s: %w", i+1, sig.method, err)
		}
		p.Param = entry.Params[i]
		sig.params, sig.bytes = append(sig.params, p), p.Offset+p.Size
	}
	return sig, nil
}

func paramOf(t *types.Type) (p param, err error) {
	switch {
	case t.IsSpan():
		p.passing, t = asSpan, t.Args[0]
	case t.Kind == types.Pointer && t.Elem == t.Loader().Known.Void:
		return param{passing: asVoidPointer, name: "anything"}, nil
	case t.Kind == types.Pointer:
		p.passing, t = asPointer, t.Elem
	case t.Kind == types.ByRef:
		p.passing, t = asReference, t.Elem
	}
	p.name, p.scalar = t.String(), govalue.ScalarOf(t)
	p.layout, err = layoutOfGuest(t)
	return p, err
}

// encode checks the arguments and lays them out.
func (s *signature) encode(d *Device, args []any) ([]byte, error) {
	if len(args) != len(s.params) {
		return nil, fmt.Errorf("%s takes %d arguments, not %d", s.method, len(s.params), len(args))
	}
	bytes := make([]byte, s.bytes)
	for i, arg := range args {
		p := &s.params[i]
		var err error
		if to := bytes[p.Offset:][:p.Size]; p.passing == byValue {
			err = p.encodeValue(to, arg)
		} else {
			err = p.encodeBuffer(to, d, arg)
		}
		if err != nil {
			return nil, fmt.Errorf("argument %d of %s: %w", i+1, s.method, err)
		}
	}
	return bytes, nil
}

func (p *param) encodeBuffer(to []byte, d *Device, arg any) error {
	typed, ok := arg.(anyBuffer)
	if !ok {
		return fmt.Errorf("need a buffer of %s, not %T", p.name, arg)
	}
	b := typed.untyped()
	err := b.usableOn(d)
	if err == nil && p.passing != asVoidPointer {
		err = p.check(b.element)
	}
	switch {
	case err != nil:
		return err
	case p.passing == asReference && b.length == 0:
		return errors.New("a reference needs a buffer that is not empty")
	case p.passing == asSpan && b.length > math.MaxInt32:
		return fmt.Errorf("a span cannot have %d elements: take a pointer", b.length)
	case p.passing == asSpan:
		binary.LittleEndian.PutUint32(to[8:], uint32(b.length))
	}
	binary.LittleEndian.PutUint64(to, b.address)
	return nil
}

func (p *param) encodeValue(to []byte, arg any) (err error) {
	value := reflect.ValueOf(arg)
	switch _, isBuffer := arg.(anyBuffer); {
	case arg == nil || isBuffer:
		err = fmt.Errorf("need a value of %s, not %T", p.name, arg)
	case p.scalar != nil:
		value, err = p.convert(value)
	default:
		err = p.check(value.Type())
	}
	if err == nil {
		aligned := reflect.New(value.Type())
		aligned.Elem().Set(value)
		copy(to, reflect.SliceAt(reflect.TypeFor[byte](), aligned.UnsafePointer(), len(to)).Bytes())
	}
	return err
}

// convert gives a number or bool the parameter's own type.
func (p *param) convert(v reflect.Value) (reflect.Value, error) {
	switch to := reflect.New(p.scalar).Elem(); {
	case govalue.SetScalar(to, v):
		return to, nil
	case (v.CanInt() || v.CanUint()) && to.Kind() != reflect.Bool:
		return v, fmt.Errorf("%d does not fit in %s", v.Interface(), p.name)
	}
	return v, fmt.Errorf("need a value of %s, not %s", p.name, v.Type())
}

// check fails unless t has the parameter's layout.
func (p *param) check(t reflect.Type) error {
	if t == p.fits {
		return nil
	}
	have, err := layoutOfGo(t)
	if err != nil {
		return err
	}
	if !have.equals(p.layout) {
		return fmt.Errorf("%s (%s) is not laid out as %s (%s)", t, have, p.name, p.layout)
	}
	p.fits = t
	return nil
}
