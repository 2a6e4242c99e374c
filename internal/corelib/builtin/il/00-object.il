// The root of the type system. Fields that the runtime reads have the names and
// places that they have in .NET's own core library.

.assembly System.Private.CoreLib { .ver 10:0:0:0 }

.class public System.Object {
  .method public specialname rtspecialname instance void .ctor() { ret }
  .method family newslot virtual instance void Finalize() { ret }
  .method public newslot virtual instance string ToString() {
    ldarg.0 call instance class System.Type System.Object::GetType()
    callvirt instance string System.Object::ToString() ret
  }
  .method public newslot virtual instance bool Equals(object other) { ldarg.0 ldarg.1 ceq ret }
  .method public newslot virtual instance int32 GetHashCode() { ldarg.0 call int32 System.Builtin::IdentityHash(object) ret }
  .method public instance class System.Type GetType() {
    ldarg.0 ldind.i call class System.RuntimeType System.RuntimeTypeHandle::GetRuntimeTypeFromHandle(native int) ret
  }
  .method public static bool ReferenceEquals(object a, object b) { ldarg.0 ldarg.1 ceq ret }
  .method public static bool Equals(object a, object b) {
    ldarg.0 ldarg.1 beq same
    ldarg.0 brfalse differ
    ldarg.0 ldarg.1 callvirt instance bool System.Object::Equals(object) ret
  same: ldc.i4.1 ret
  differ: ldc.i4.0 ret
  }
}

// What .NET writes in C# but is too long for IL by hand.
.class private abstract sealed System.Builtin {
  .method assembly static int32 IdentityHash(object o) internalcall {}
  .method assembly static bool ValueEquals(object a, object b) internalcall {}
  .method assembly static int32 ValueHash(object o) internalcall {}
  .method assembly static string TypeName(native int handle, bool qualified) internalcall {}
  .method assembly static string FormatValue(object boxed, string format) internalcall {}
  .method assembly static string Format(string format, object[] args) internalcall {}
  .method assembly static string Concat(object[] items) internalcall {}
  .method assembly static string Describe(object exception) internalcall {}
  .method assembly static string StackTrace(object exception) internalcall {}
  .method assembly static void Write(bool toError, string text) internalcall {}

  .method assembly static object[] Pack(object a, object b, object c, object d) {
    ldc.i4.4 newarr object
    dup ldc.i4.0 ldarg.0 stelem.ref
    dup ldc.i4.1 ldarg.1 stelem.ref
    dup ldc.i4.2 ldarg.2 stelem.ref
    dup ldc.i4.3 ldarg.3 stelem.ref
    ret
  }
}

.class public abstract System.ValueType {
  .method family specialname rtspecialname instance void .ctor() { ret }
  .method public virtual instance bool Equals(object other) { ldarg.0 ldarg.1 call bool System.Builtin::ValueEquals(object, object) ret }
  .method public virtual instance int32 GetHashCode() { ldarg.0 call int32 System.Builtin::ValueHash(object) ret }
}

.class public abstract System.Enum extends System.ValueType {
  .method public virtual instance string ToString() { ldarg.0 ldnull call string System.Builtin::FormatValue(object, string) ret }
}

.class public sequential sealed System.Void extends System.ValueType {}

.class public sequential sealed System.Nullable`1<valuetype .ctor (System.ValueType) T> extends System.ValueType {
  .field private bool hasValue
  .field assembly !T 'value'
  .method public specialname rtspecialname instance void .ctor(!T v) {
    ldarg.0 ldarg.1 stfld !0 valuetype System.Nullable`1<!T>::'value'
    ldarg.0 ldc.i4.1 stfld bool valuetype System.Nullable`1<!T>::hasValue
    ret
  }
  .method public instance bool get_HasValue() { ldarg.0 ldfld bool valuetype System.Nullable`1<!T>::hasValue ret }
  .method public instance !T GetValueOrDefault() { ldarg.0 ldfld !0 valuetype System.Nullable`1<!T>::'value' ret }
  .method public instance !T get_Value() {
    ldarg.0 ldfld bool valuetype System.Nullable`1<!T>::hasValue brfalse none
    ldarg.0 ldfld !0 valuetype System.Nullable`1<!T>::'value' ret
  none: ldstr "Nullable object must have a value." newobj instance void System.InvalidOperationException::.ctor(string) throw
  }
}

.class public abstract System.Array {
  .method public instance int32 get_Length() { ldarg.0 ldflda uint8 System.Runtime.CompilerServices.RawData::Data ldind.i4 ret }
  .method public instance int32 get_Rank() internalcall {}
  .method public instance int32 GetLength(int32 dimension) internalcall {}
  .method public instance int32 GetLowerBound(int32 dimension) internalcall {}
}

.class public abstract System.Attribute { .method family specialname rtspecialname instance void .ctor() { ret } }

.class interface public abstract System.IDisposable { .method public newslot abstract virtual instance void Dispose() {} }

.class private sealed System.Runtime.CompilerServices.RawData { .field public uint8 Data }

.class public abstract sealed System.Runtime.CompilerServices.IsVolatile {}

.class public sealed System.Runtime.CompilerServices.IsByRefLikeAttribute extends System.Attribute {
  .method public specialname rtspecialname instance void .ctor() { ret }
}
