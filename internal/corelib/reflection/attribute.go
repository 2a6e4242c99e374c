package reflection

import (
	"errors"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/metadata"
	"github.com/ilk/ilk/internal/native"
	"github.com/ilk/ilk/internal/types"
	"github.com/ilk/ilk/internal/vm"
)

const (
	attributeProlog   = 1
	maxAttributeDepth = 64
)

func bindAttributes(b binder) {
	b.imports("CustomAttribute_", funcs{
		"CreateCustomAttributeInstance": createAttribute,
		"CreatePropertyOrFieldData":     namedArgument,
	})
	b.importedFacts("CustomAttribute_", funcs{"ParseAttributeUsageAttribute": attributeUsage})
	b.importedFacts("RuntimeMethodHandle_", funcs{"IsCAVisibleFromDecoratedType": func(c call) {
		from := types.Viewer{Module: c.module(3), Within: c.QCallType(2)}
		ctor := c.QCallType(0).DefaultConstructor()
		if c.Addr(1) != 0 {
			ctor = c.method(1)
		}
		c.ReturnBool(from.SeesType(c.QCallType(0)) && (ctor == nil || from.SeesMember(ctor.Owner, ctor.Flags)))
	}})
}

// An attributeReader turns an attribute's value into objects.
type attributeReader struct {
	call
	blob   metadata.SigReader
	module *types.Module
	depth  int
}

// readAttribute has read consume the bytes from the cursor in an argument to
// the end in the next one, and moves the cursor.
func (c call) readAttribute(cursor int, read func(r *attributeReader)) {
	start, end := c.Addr(cursor).Load(), c.Addr(cursor+1)
	r := &attributeReader{call: c, module: c.module(0)}
	r.blob = r.module.Image.Sig(start.Bytes(int(end - start)))
	err := try(func() { read(r) })
	if _, damaged := errors.AsType[*metadata.FormatError](err); damaged {
		r.fail()
	} else if err != nil {
		panic(err)
	}
	c.Addr(cursor).Store(end.Add(-r.blob.Len()))
}

func (r *attributeReader) fail() { r.Throw("System.Reflection.CustomAttributeFormatException", "") }

// typeName reads the name of a type, and returns nil for null.
func (r *attributeReader) typeName() *types.Type {
	name, ok := r.blob.SerString()
	if !ok {
		return nil
	}
	resolve := r.CoreMethod("System.Reflection.TypeNameResolver", "GetTypeReferencedByCustomAttribute", 2)
	return r.typeIn(r.Invoke(resolve, r.NewString(name), r.objectsOf(r.module).module))
}

// taggedType reads the type that precedes a named or boxed argument.
func (r *attributeReader) taggedType() (t *types.Type) {
	vector := r.blob.Accept(metadata.ElemSZArray)
	switch code := r.blob.Elem(); code {
	case metadata.SerialType:
		t = r.CoreType("System.Type")
	case metadata.SerialBoxed:
		t = r.Loader.Known.Object
	case metadata.SerialEnum:
		t = r.typeName()
	default:
		t = r.Loader.Primitive(code)
	}
	if t == nil {
		r.fail()
	}
	if vector {
		return t.Vector()
	}
	return t
}

// value reads an argument of type t, and boxes it if need be.
func (r *attributeReader) value(t *types.Type) abi.Object {
	if r.depth++; r.depth > maxAttributeDepth {
		r.fail()
	}
	defer func() { r.depth-- }()
	switch {
	case t.Underlying().IsPrimitive():
		box := r.New(t)
		copy((box + abi.FieldsOffset).Bytes(t.FieldBytes()), r.blob.Bytes(t.FieldBytes()))
		return box
	case t == r.Loader.Known.Object:
		return r.value(r.taggedType())
	case t.Kind == types.Vector:
		return r.array(t)
	case t == r.Loader.Known.String:
		if text, ok := r.blob.SerString(); ok {
			return r.NewString(text)
		}
	case t.IsCore("System", "Type"):
		if named := r.typeName(); named != nil {
			return r.typeObject(named)
		}
	default:
		r.fail()
	}
	return 0
}

func (r *attributeReader) array(t *types.Type) abi.Object {
	length := int(int32(r.blob.Uint32()))
	if length == -1 {
		return 0
	}
	if length < 0 || length > r.blob.Len() {
		r.fail()
	}
	array := r.NewArray(t, length, 0)
	r.Keep(&array)
	for i := range length {
		item := r.value(t.Elem)
		r.store(t.Elem, abi.Elements(array).Add(i*t.Table().ComponentSize()), item)
	}
	return array
}

func createAttribute(c call) {
	const cursor, namedCount, result = 3, 5, 6
	ctor := seenFrom(c.methodIn(c.get(2)), c.typeIn(c.get(1)))
	params := ctor.Sig().Params
	// The arguments lie in an array, which gives each reference an address.
	var arguments abi.Object
	c.Keep(&arguments)
	c.readAttribute(cursor, func(r *attributeReader) {
		if r.blob.Len() > 0 && r.blob.Uint16() != attributeProlog {
			r.fail()
		}
		arguments = c.newObjects("System.Object", len(params), func(i int) abi.Object { return r.value(params[i]) })
		if r.blob.Len() > 0 {
			c.setInt(namedCount, int(r.blob.Uint16()))
		}
	})
	c.initialize(ctor.Owner)
	c.set(result, c.construct(ctor, func() (values []native.Addr) {
		for i, param := range params {
			at := abi.Elements(arguments).Add(8 * i)
			if param.IsValueType() {
				at = at.Load() + abi.FieldsOffset
			}
			values = append(values, at)
		}
		return values
	}))
}

func namedArgument(c call) {
	const cursor, name, isProperty, declaredType, value = 1, 3, 4, 5, 6
	c.readAttribute(cursor, func(r *attributeReader) {
		kind := r.blob.Elem()
		t := r.taggedType()
		text, ok := r.blob.SerString()
		if !ok || kind != metadata.SerialField && kind != metadata.SerialProperty {
			r.fail()
		}
		c.setInt(isProperty, int(vm.Bool(kind == metadata.SerialProperty)))
		c.setString(name, text)
		c.setType(declaredType, t)
		c.set(value, r.value(t))
	})
}

func attributeUsage(c call) {
	const targets, allowMultiple, inherited = 2, 3, 4
	r := c.Loader.Core.Image.Sig(c.Addr(0).Bytes(c.Int(1)))
	c.setInt(allowMultiple, 0)
	c.setInt(inherited, 1)
	c.ReturnBool(nil == try(func() {
		r.Bytes(2) // the prolog
		c.setInt(targets, int(r.Uint32()))
		for range r.Uint16() {
			r.Bytes(2) // a property of type bool
			name, _ := r.SerString()
			if value := int(r.Byte()); name == "Inherited" {
				c.setInt(inherited, value)
			} else {
				c.setInt(allowMultiple, value)
			}
		}
	}))
}
