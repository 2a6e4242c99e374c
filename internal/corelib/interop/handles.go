package interop

import (
	"github.com/ilk/ilk/internal/ilgen"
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

func (l layouter) safeHandleField() form {
	lend := il("{raw}; {managed}; ldind.ref; {cleanup}; call $lend; stind.i", ilgen.Named{"lend": l.CoreMethod(handleMarshaler, "ConvertSafeHandleToNative", 2)})
	return pointer(steps{toNative: lend, toManaged: l.requireUnchanged("SafeHandle"), release: l.runCleanups()})
}

func (l layouter) criticalHandleField() form {
	lend := il("{raw}; {managed}; ldind.ref; ldfld $handle; stind.i", ilgen.Named{"handle": l.handleField("CriticalHandle")})
	return l.keptAlive(pointer(steps{toNative: lend, toManaged: l.requireUnchanged("CriticalHandle")}))
}

func (l layouter) handleField(kind string) *types.Field {
	return l.CoreType(interopServices + "." + kind).Field("handle")
}

// requireUnchanged stands for toManaged, since C may read a handle in a field but not change it.
func (l layouter) requireUnchanged(kind string) step {
	return il("{managed}; ldind.ref; brfalse changed@; {managed}; ldind.ref; ldfld $handle; {raw}; ldind.i; beq same@; changed@: call $throw; same@:",
		ilgen.Named{"handle": l.handleField(kind), "throw": l.CoreMethod(handleMarshaler, "Throw"+kind+"FieldChanged", 0)})
}

// handle is the form of a parameter that is a SafeHandle or CriticalHandle, as kind
// says. The object for one that comes back is made before the call, so that it cannot leak.
func (s *stub) handle(p *parameter, kind, rule string) form {
	p.require(rule)
	switch {
	case s.fromC && p.isResult():
		panic(refusal(kind + "s cannot be returned from managed to unmanaged."))
	case s.fromC:
		panic(refusal(kind + "s cannot be marshaled from unmanaged to managed."))
	}
	known, f := &s.Loader.Known, pointer(steps{})
	operands := ilgen.Named{"handle": s.handleField(kind), "lent": s.Local(p.typ), "before": s.Local(known.IntPtr)}
	lend := "ldfld $handle"
	if kind == "SafeHandle" {
		operands["held"] = s.Local(known.Boolean)
		operands["addRef"] = s.CoreMethod(stubHelpersClass, "SafeHandleAddRef", 2)
		operands["dropRef"] = s.CoreMethod(stubHelpersClass, "SafeHandleRelease", 1)
		lend, f.steps[release] = "ldloca $held; call $addRef", il("ldloc $held; brfalse done@; ldloc $lent; call $dropRef; done@:", operands)
	}
	f.steps[toNative] = il("{raw}; {managed}; ldind.ref; dup; stloc $lent; "+lend+"; dup; stloc $before; stind.i", operands)
	if p.byRef && kind == "CriticalHandle" {
		handleConstructor(p, kind) // .NET wants one even if nothing comes back
	}
	if p.isLent() || !p.out {
		return f
	}
	operands["fresh"], operands["construct"] = s.Local(p.typ), handleConstructor(p, kind)
	take := "ldloc $fresh; {raw}; ldind.i; stfld $handle; {managed}; ldloc $fresh; stind.ref"
	if p.in {
		take = "{raw}; ldind.i; ldloc $before; beq same@; " + take + "; same@:"
	}
	f.steps[prepare], f.steps[toManaged] = il("newobj $construct; stloc $fresh; {raw}; ldloc $fresh; ldfld $handle; stind.i", operands), il(take, operands)
	return f
}

func handleConstructor(p *parameter, kind string) *types.Method {
	switch {
	case p.typ.IsAbstract() && p.isResult():
		panic(refusal("Returned " + kind + "s cannot be abstract."))
	case p.typ.IsAbstract() && p.out:
		panic(refusal("Ref and out " + kind + " parameters cannot be abstract."))
	case p.typ.DefaultConstructor() == nil:
		panic(&types.Error{Kind: types.MissingMethod, Message: ".ctor"})
	}
	return p.typ.DefaultConstructor()
}

func (s *stub) handleRef(p *parameter) form {
	if !p.isLent() {
		panic(refusal("HandleRefs cannot be marshaled ByRef or from unmanaged to managed."))
	}
	operands := ilgen.Named{"handle": p.typ.Field("_handle"), "wrapper": p.typ.Field("_wrapper"), "keepAlive": s.keepAlive()}
	return pointer(steps{
		toNative:  il("{raw}; {managed}; ldfld $handle; stind.i", operands),
		afterCall: il("{managed}; ldfld $wrapper; call $keepAlive", operands),
	})
}
