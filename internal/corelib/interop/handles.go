package interop

import (
	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/ilgen"
	"github.com/ilk/ilk/internal/native"
	"github.com/ilk/ilk/internal/types"
)

const (
	safeHandleRule     = "SafeHandles must not have a MarshalAs attribute set and cannot be used in arrays"
	criticalHandleRule = "CriticalHandles must not have a MarshalAs attribute set and cannot be used in arrays"
	handleMarshaler    = stubHelpers + "HandleMarshaler"
)

func isSafeHandle(t *types.Type) bool     { return isHandle(t, "SafeHandle") }
func isCriticalHandle(t *types.Type) bool { return isHandle(t, "CriticalHandle") }

func isHandle(t *types.Type, base string) bool {
	const depth = 2 // below CriticalFinalizerObject
	return t.Kind == types.Class && t.Depth() >= depth && t.Ancestor(depth).IsCore(interopServices, base)
}

func safeHandleField() form {
	return handleField("ThrowSafeHandleFieldChanged", func(c converter, o abi.Object) native.Addr {
		return c.Invoke(c.CoreMethod(handleMarshaler, "ConvertSafeHandleToNative", 2), o, c.cleanup)
	})
}

func criticalHandleField() form {
	return handleField("ThrowCriticalHandleFieldChanged", converter.handleIn)
}

// handleField is a handle that C can read but must not change.
func handleField(throwChanged string, lend func(converter, abi.Object) native.Addr) form {
	f := number(abi.I64)
	f.blittable = false
	f.convert = func(c converter, op operation, managed, raw native.Addr) {
		if op == toNative {
			raw.Store(lend(c, managed.Load()))
		} else if op == toManaged && c.handleIn(managed.Load()) != raw.Load() {
			c.Invoke(c.CoreMethod(handleMarshaler, throwChanged, 0))
		}
	}
	return f
}

func (c converter) handleIn(o abi.Object) native.Addr {
	if o == 0 {
		c.Throw(abi.FailNull.Exception(), "")
	}
	return c.FieldOf(o, "handle").Load()
}

// handle is the marshaler of a SafeHandle or CriticalHandle, as kind says. The
// object for one that comes back is made before the call, so that it cannot leak.
func (s *stub) handle(p *parameter, kind, rule string) marshaler {
	p.require(rule)
	switch {
	case s.fromC && p.isResult():
		panic(refusal(kind + "s cannot be returned from managed to unmanaged."))
	case s.fromC:
		panic(refusal(kind + "s cannot be marshaled from unmanaged to managed."))
	}
	known := &s.Loader.Known
	m := s.word(ilgen.Named{
		"handle": s.CoreType(interopServices + "." + kind).Field("handle"), "lent": s.Local(p.typ), "before": s.Local(known.IntPtr),
	})
	lend := "ldloc $managed; ldfld $handle"
	if kind == "SafeHandle" {
		m.operands["held"] = s.Local(known.Boolean)
		m.operands["addRef"] = s.CoreMethod(stubHelpersClass, "SafeHandleAddRef", 2)
		m.operands["dropRef"] = s.CoreMethod(stubHelpersClass, "SafeHandleRelease", 1)
		lend, m.release = "ldloc $managed; ldloca $held; call $addRef", "ldloc $held; brfalse done@; ldloc $lent; call $dropRef; done@:"
	}
	m.toNative = "ldloc $managed; stloc $lent; " + lend + "; dup; stloc $before; stloc $raw"
	if p.isLent() {
		m.reserveNative = m.toNative
	}
	if p.isLent() || !p.out {
		return m
	}
	m.operands["fresh"], m.operands["construct"] = s.Local(p.typ), handleConstructor(p, kind)
	m.prepare = "newobj $construct; dup; stloc $fresh; ldfld $handle; stloc $raw"
	m.toManaged = "ldloc $fresh; ldloc $raw; stfld $handle; ldloc $fresh; stloc $managed"
	if p.in {
		m.toManaged = "ldloc $raw; ldloc $before; beq same@; " + m.toManaged + "; same@:"
	}
	return m
}

func handleConstructor(p *parameter, kind string) *types.Method {
	switch {
	case p.typ.IsAbstract() && p.isResult():
		panic(refusal("Returned " + kind + "s cannot be abstract."))
	case p.typ.IsAbstract():
		panic(refusal("Ref and out " + kind + " parameters cannot be abstract."))
	case p.typ.DefaultConstructor() == nil:
		panic(&types.Error{Kind: types.MissingMethod, Message: ".ctor"})
	}
	return p.typ.DefaultConstructor()
}

func (s *stub) handleRef(p *parameter) marshaler {
	if !p.isLent() {
		panic(refusal("HandleRefs cannot be marshaled ByRef or from unmanaged to managed."))
	}
	m := s.word(ilgen.Named{"handle": p.typ.Field("_handle"), "wrapper": p.typ.Field("_wrapper")})
	m.toNative = "ldloca $managed; ldfld $handle; stloc $raw"
	m.afterCall = "ldloca $managed; ldfld $wrapper; call $keepAlive"
	return m
}
