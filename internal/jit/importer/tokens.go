package importer

import (
	"github.com/ilk/ilk/internal/cil"
	"github.com/ilk/ilk/internal/codeinfo"
	"github.com/ilk/ilk/internal/jit/ir"
	"github.com/ilk/ilk/internal/metadata"
	"github.com/ilk/ilk/internal/types"
)

// resolve looks up a token. One that names nothing of the right sort is a
// fault of the IL, while a failure to load what it names is passed on as it is.
func resolve[T any](im *reader, tok metadata.Token, lookUp func(types.Resolver, metadata.Token) T) T {
	resolved := false
	defer func() {
		if resolved {
			return
		}
		switch failure := recover().(type) {
		case *metadata.FormatError:
			im.fail("the token %v is bad: %v", tok, failure)
		case *types.Error:
			if failure.Kind == types.BadImage && failure.Name == "" {
				im.fail("the token %v is bad: %s", tok, failure.Message)
			}
			panic(failure)
		default:
			panic(failure)
		}
	}()
	member := lookUp(im.body.Tokens, tok)
	resolved = true
	return member
}

func (im *reader) typeAt(in cil.Inst) *types.Type {
	t := resolve(im, in.Token(), types.Resolver.Type)
	if t.IsOpen() {
		panic(t.Uninstantiated())
	}
	return t
}

func (im *reader) methodAt(in cil.Inst) *types.Method {
	m := resolve(im, in.Token(), types.Resolver.Method)
	if m.IsGenericDefinition() || m.Owner.IsOpen() {
		im.failAs(types.InvalidOperation, "%v lacks its type arguments", m)
	}
	return m
}

func (im *reader) fieldAt(in cil.Inst) *types.Field {
	f := resolve(im, in.Token(), types.Resolver.Field)
	if f.Owner.IsOpen() {
		im.fail("%v lacks its type arguments", f)
	}
	if f.IsLiteral() {
		panic(&types.Error{Kind: types.MissingField, Message: "Field not found: '" + f.String() + "'."})
	}
	return f
}

func (im *reader) typeSymbol(t *types.Type) *codeinfo.Symbol {
	s := im.symbols[t]
	if s == nil {
		s = &codeinfo.Symbol{Kind: codeinfo.SymbolType, Addr: t.Handle(), Of: t}
		im.symbols[t] = s
	}
	return s
}

func (im *reader) handle(t *types.Type) *ir.Value { return im.f.SymbolAddr(im.typeSymbol(t)) }

func (im *reader) typeObject(t *types.Type) *ir.Value { return im.f.SymbolAddr(im.rt.TypeObject(t)) }

// symbolOf returns the member that v stands for, if v is a symbol of the given kind.
func symbolOf[T any](v *ir.Value, kind codeinfo.SymbolKind) (member T) {
	if v != nil && v.Op == ir.Symbol && v.Int == 0 && v.Symbol().Kind == kind {
		member, _ = v.Symbol().Of.(T)
	}
	return member
}

func (im *emitter) loadToken(in cil.Inst) {
	var name string
	var object *codeinfo.Symbol
	switch member := resolve(&im.reader, in.Token(), types.Resolver.Member).(type) {
	case *types.Type:
		name, object = "RuntimeTypeHandle", im.rt.TypeObject(member)
	case *types.Method:
		name, object = "RuntimeMethodHandle", im.rt.MethodObject(member)
	case *types.Field:
		name, object = "RuntimeFieldHandle", im.rt.FieldObject(member)
	default:
		im.fail("ldtoken needs a type, a method or a field")
	}
	im.pushHandle(name, im.f.SymbolAddr(object))
}

// pushHandle pushes one of the structs that wrap a reflection object.
func (im *emitter) pushHandle(name string, object *ir.Value) {
	parts := im.valueLists.take(1)
	parts[0] = object
	im.push(operand{typ: im.loader.CoreType("System", name), parts: parts})
}

// coreField returns a field that the core library is bound to have.
func coreField(t *types.Type, name string) *types.Field {
	f := t.Field(name)
	if f == nil {
		panic(&types.Error{Kind: types.MissingField, Message: "Field not found: '" + t.String() + "." + name + "'."})
	}
	return f
}

// coreMethod returns a method that the core library is bound to have.
func coreMethod(t *types.Type, name string, params ...*types.Type) *types.Method {
	m := t.FindMethod(name, params...)
	if m == nil {
		panic(&types.Error{Kind: types.MissingMethod, Message: "Method not found: '" + t.String() + "." + name + "'."})
	}
	return m
}
