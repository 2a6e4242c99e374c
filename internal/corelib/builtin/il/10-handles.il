// Types as objects, and what ldtoken and mkrefany give.

.class public abstract System.Reflection.MemberInfo {
  .method public newslot abstract virtual instance string get_Name() {}
}

.class public abstract System.Type extends System.Reflection.MemberInfo {
  .method public newslot abstract virtual instance string get_FullName() {}
  .method public static class System.Type GetTypeFromHandle(valuetype System.RuntimeTypeHandle handle) {
    ldarg.0 ldfld class System.RuntimeType System.RuntimeTypeHandle::m_type ret
  }
  .method public static bool op_Equality(class System.Type a, class System.Type b) { ldarg.0 ldarg.1 ceq ret }
  .method public static bool op_Inequality(class System.Type a, class System.Type b) { ldarg.0 ldarg.1 ceq ldc.i4.0 ceq ret }
}

.class private sealed System.RuntimeType extends System.Type {
  .field assembly native int m_handle
  .method public virtual instance string ToString() {
    ldarg.0 ldfld native int System.RuntimeType::m_handle ldc.i4.1 call string System.Builtin::TypeName(native int, bool) ret
  }
  .method public virtual instance string get_FullName() { ldarg.0 call instance string System.RuntimeType::ToString() ret }
  .method public virtual instance string get_Name() {
    ldarg.0 ldfld native int System.RuntimeType::m_handle ldc.i4.0 call string System.Builtin::TypeName(native int, bool) ret
  }
}

.class public sequential sealed System.RuntimeTypeHandle extends System.ValueType {
  .field assembly class System.RuntimeType m_type
  .method assembly static class System.RuntimeType GetRuntimeTypeFromHandle(native int handle) {
    ldarg.0 call class System.RuntimeType System.RuntimeTypeHandle::TypeObject(native int) ret
  }
  .method private static class System.RuntimeType TypeObject(native int handle) internalcall {}
}

.class public sequential sealed System.RuntimeMethodHandle extends System.ValueType { .field private object m_value }
.class public sequential sealed System.RuntimeFieldHandle extends System.ValueType { .field private object m_ptr }
.class private sealed System.RuntimeMethodInfoStub { .field assembly native int m_value }
.class private sealed System.RuntimeFieldInfoStub { .field assembly native int m_fieldHandle }

.class public sequential sealed System.TypedReference extends System.ValueType {
  .custom instance void System.Runtime.CompilerServices.IsByRefLikeAttribute::.ctor()
  .field private uint8& _value
  .field private native int _type
}
