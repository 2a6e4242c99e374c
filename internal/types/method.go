package types

import (
	"slices"
	"sync/atomic"

	"github.com/ilk/ilk/internal/link"
	"github.com/ilk/ilk/internal/metadata"
)

// A Method is a method of an exact type. Its exported fields never change,
// except that the maker of a NewMethod may set them before sharing it.
type Method struct {
	Owner *Type
	Unit  *link.Unit
	Name  string
	ID    int
	// Def is the generic method that this one instantiates, on the same Owner,
	// or else the method itself.
	Def *Method
	// Args are the method's type arguments. A generic definition's are its own parameters.
	Args      []*Type
	Token     metadata.Token // a MethodDef; 0 for a method that the runtime made
	Flags     metadata.MethodFlags
	ImplFlags metadata.ImplFlags
	ArrayOp   ArrayOp
	Hidden    bool // left out of stack traces

	open bool // Args mention a type parameter
	sig  atomic.Pointer[Signature]
	body atomic.Pointer[Body]
}

// method returns the method of t for one of its MethodDef rows.
func (t *Type) method(rid uint32) *Method {
	slot := t.methods.at(uint32(t.methodRows.Index(rid)), t.methodRows.Len())
	if m := slot.Load(); m != nil {
		return m
	}
	row := t.Module.Image.MethodDef(rid)
	m := &Method{
		Owner: t, Unit: t.Unit, Name: row.Name, Token: metadata.MakeToken(metadata.TableMethodDef, rid), Flags: row.Flags, ImplFlags: row.ImplFlags,
	}
	m.Def = m
	if len(row.Signature) > 0 && metadata.CallConv(row.Signature[0])&metadata.CallGeneric != 0 {
		if t == t.Def {
			m.Args = t.Module.newParams(m.Token, MethodVar, metadata.ElemMVar)
		} else {
			m.Args = t.Def.method(rid).Args
		}
		m.open = m.Args != nil
	}
	l := t.Loader()
	l.mu.Lock()
	defer l.mu.Unlock()
	if slot.Load() == nil {
		if t == t.Def {
			for _, param := range m.Args {
				l.numberType(param)
			}
		}
		l.numberMethod(m)
		slot.Store(m)
	}
	return slot.Load()
}

// NewMethod makes a method that has no metadata. It is static unless sig has `this`. Body may be nil.
func (l *Loader) NewMethod(owner *Type, name string, sig *Signature, body *Body) *Method {
	return l.NewMethodIn(owner.Unit, owner, name, sig, body)
}

// NewMethodIn is NewMethod for one that need last no longer than unit.
func (l *Loader) NewMethodIn(unit *link.Unit, owner *Type, name string, sig *Signature, body *Body) *Method {
	unit = unitFor(unit, append(slices.Clip(sig.Params), sig.Result, owner)...)
	m := &Method{Owner: owner, Unit: unit, Name: name, Flags: metadata.MethodPublic}
	m.Def = m
	if !sig.HasThis {
		m.Flags |= metadata.MethodStatic
	}
	m.sig.Store(sig)
	m.body.Store(body)
	l.mu.Lock()
	defer l.mu.Unlock()
	l.numberMethod(m)
	return m
}

// Methods returns the methods that t declares, in metadata order.
func (t *Type) Methods() []*Method {
	if t.IsArray() {
		return t.methodsOfArray()
	}
	list := make([]*Method, 0, t.methodRows.Len())
	for rid := range t.methodRows.All() {
		list = append(list, t.method(rid))
	}
	return list
}

// MethodAt returns an element of Methods, or nil past the last.
func (t *Type) MethodAt(index int) *Method {
	if t.IsArray() && index < len(t.methodsOfArray()) {
		return t.methodsOfArray()[index]
	}
	if index >= t.methodRows.Len() {
		return nil
	}
	return t.method(t.methodRows.At(index))
}

// Index returns the place of m's definition in its owner's Methods.
func (m *Method) Index() int {
	if m.ArrayOp != NoArrayOp {
		return slices.Index(m.Owner.methodsOfArray(), m)
	}
	return m.Owner.methodRows.Index(m.Token.RID())
}

// Method returns the first method that t declares with a name and a number of
// parameters, or nil. A negative count matches any.
func (t *Type) Method(name string, paramCount int) *Method {
	return t.firstMethod(name, func(m *Method) bool { return paramCount < 0 || m.paramCount() == paramCount })
}

// FindMethod returns the method that t declares with a name and parameter types, or nil.
func (t *Type) FindMethod(name string, params ...*Type) *Method {
	return t.firstMethod(name, func(m *Method) bool {
		return m.paramCount() == len(params) && slices.Equal(m.Sig().Params, params)
	})
}

func (t *Type) firstMethod(name string, match func(*Method) bool) *Method {
	if t.IsArray() {
		for _, m := range t.methodsOfArray() {
			if m.Name == name && match(m) {
				return m
			}
		}
	}
	for rid := range t.methodRows.All() {
		if t.Module.Image.MethodHasName(rid, name) && match(t.method(rid)) {
			return t.method(rid)
		}
	}
	return nil
}

func (m *Method) paramCount() int {
	if sig := m.sig.Load(); sig != nil {
		return len(sig.Params)
	}
	sig := m.Owner.Module.Image.Sig(m.SignatureBlob())
	return sig.MethodHeader().Params
}

// Instantiate returns m's definition with the given type arguments. It leaves
// their constraints to CheckConstraints.
func (m *Method) Instantiate(args ...*Type) *Method {
	def := m.Def
	if len(args) != len(def.Args) {
		panic(errorf(BadImage, "The method '%s.%s' takes %d type arguments, not %d.", def.Owner.FullName(), def.Name, len(def.Args), len(args)))
	}
	if slices.Equal(args, def.Args) {
		return def
	}
	_, open := measure(args...)
	l, hash := m.Owner.Loader(), hashTypes(def.ID, args)
	l.mu.Lock()
	defer l.mu.Unlock()
	same := func(id int) bool {
		other := l.methods.find(id)
		return other.Def == def && slices.Equal(other.Args, args)
	}
	if id := l.methodInstances.Find(hash, same); id != 0 {
		return l.methods.find(id)
	}
	instance := &Method{
		Owner: def.Owner, Unit: unitFor(def.Unit, args...), Name: def.Name, Def: def, Args: slices.Clone(args), Token: def.Token,
		Flags: def.Flags, ImplFlags: def.ImplFlags, open: open,
	}
	l.numberMethod(instance)
	l.methodInstances.Add(hash, instance.ID)
	if instance.Unit.Collectible() {
		l.onFree(instance.Unit, func() { l.methodInstances.Remove(hash, instance.ID) })
	}
	return instance
}

// On returns m as a member of owner, another instance of m's declaring type.
func (m *Method) On(owner *Type) *Method {
	if owner == m.Owner || owner.Def != m.Owner.Def || m.Token == 0 {
		return m
	}
	return owner.method(m.Token.RID()).Instantiate(m.Args...)
}

// Typical returns m as metadata defines it, with no type arguments at all.
func (m *Method) Typical() *Method { return m.Def.On(searchStart(m.Owner)) }

// Context returns the context in which m's signature and body are read.
func (m *Method) Context() Context { return Context{m.Owner.Args, m.Args} }

// SignatureBlob returns m's signature in metadata, or nil if it has none there.
func (m *Method) SignatureBlob() []byte {
	if m.Token == 0 {
		return nil
	}
	return m.Owner.Module.Image.MethodDef(m.Token.RID()).Signature
}

// Sig returns m's signature.
func (m *Method) Sig() *Signature {
	if sig := m.sig.Load(); sig != nil {
		return sig
	}
	sig := m.Owner.Module.ParseSignature(m.SignatureBlob(), m.Context())
	if sig.HasThis == m.IsStatic() {
		panic(m.Owner.loadError("the signature of its method '%s' disagrees with the static flag", m.Name))
	}
	if sig.HasThis {
		if sig.This = m.Owner; m.Owner.Kind == Struct {
			sig.This = m.Owner.ByRef()
		}
	}
	return publish(&m.sig, sig)
}

// IsStatic reports whether m takes no instance.
func (m *Method) IsStatic() bool { return m.Flags&metadata.MethodStatic != 0 }

// IsVirtual reports whether m is virtual. A static method of an interface can be.
func (m *Method) IsVirtual() bool { return m.Flags&metadata.MethodVirtual != 0 }

// IsFinal reports whether m may not be overridden.
func (m *Method) IsFinal() bool { return m.Flags&metadata.MethodFinal != 0 }

// IsAbstract reports whether m is only a declaration.
func (m *Method) IsAbstract() bool { return m.Flags&metadata.MethodAbstract != 0 }

// IsConstructor reports whether m is an instance constructor.
func (m *Method) IsConstructor() bool { return m.Name == ".ctor" && !m.IsStatic() }

// IsGenericDefinition reports whether m is a generic method without arguments.
func (m *Method) IsGenericDefinition() bool { return m.Def == m && m.Args != nil }

// IsOpen reports whether m or its owner mentions a type parameter.
func (m *Method) IsOpen() bool { return m.open || m.Owner.open }

// IsInternalCall reports whether the runtime supplies m, as it does an FCall.
func (m *Method) IsInternalCall() bool { return m.ImplFlags&metadata.ImplInternalCall != 0 }

// IsPInvoke reports whether m is imported from a native library.
func (m *Method) IsPInvoke() bool { return m.Flags&metadata.MethodPInvokeImpl != 0 }

// IsRuntime reports whether the runtime generates m, as for delegates and arrays.
func (m *Method) IsRuntime() bool {
	return m.ImplFlags&metadata.ImplCodeTypeMask == metadata.ImplRuntime
}

// IsSynchronized reports whether m runs under a lock.
func (m *Method) IsSynchronized() bool { return m.ImplFlags&metadata.ImplSynchronized != 0 }

// NoInlining reports whether m asks never to be inlined.
func (m *Method) NoInlining() bool { return m.ImplFlags&metadata.ImplNoInlining != 0 }

// AggressiveInlining reports whether m asks to be inlined.
func (m *Method) AggressiveInlining() bool { return m.ImplFlags&metadata.ImplAggressiveInlining != 0 }

// HasAttribute reports whether m carries a custom attribute.
func (m *Method) HasAttribute(namespace, name string) bool {
	return m.Owner.Module.hasAttribute(m.Token, namespace, name)
}
