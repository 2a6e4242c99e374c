.class public sealed System.String {
  .field public static initonly string Empty
  .field private initonly int32 _stringLength
  .field private char _firstChar

  .method public instance int32 get_Length() { ldarg.0 ldfld int32 string::_stringLength ret }
  .method public instance char get_Chars(int32 index) {
    ldarg.1 ldarg.0 ldfld int32 string::_stringLength bge.un outside
    ldarg.0 ldflda char string::_firstChar ldarg.1 conv.u ldc.i4.2 mul add ldind.u2 ret
  outside: newobj instance void System.IndexOutOfRangeException::.ctor() throw
  }
  .method public instance string Substring(int32 start, int32 length) internalcall {}
  .method public virtual instance string ToString() { ldarg.0 ret }
  .method public virtual instance int32 GetHashCode() { ldarg.0 call int32 System.Builtin::ValueHash(object) ret }
  .method public virtual instance bool Equals(object other) { ldarg.0 ldarg.1 call bool System.Builtin::ValueEquals(object, object) ret }
  .method public instance bool Equals(string other) { ldarg.0 ldarg.1 call bool System.Builtin::ValueEquals(object, object) ret }
  .method public static bool Equals(string a, string b) { ldarg.0 ldarg.1 call bool object::Equals(object, object) ret }
  .method public static bool op_Equality(string a, string b) { ldarg.0 ldarg.1 call bool object::Equals(object, object) ret }
  .method public static bool op_Inequality(string a, string b) { ldarg.0 ldarg.1 call bool object::Equals(object, object) ldc.i4.0 ceq ret }

  .method public static string Concat(object[] items) { ldarg.0 call string System.Builtin::Concat(object[]) ret }
  .method public static string Concat(string[] items) { ldarg.0 call string System.Builtin::Concat(object[]) ret }
  .method public static string Concat(object a, object b) { ldarg.0 ldarg.1 ldnull call string string::Concat(object, object, object) ret }
  .method public static string Concat(object a, object b, object c) {
    ldarg.0 ldarg.1 ldarg.2 ldnull call object[] System.Builtin::Pack(object, object, object, object)
    call string System.Builtin::Concat(object[]) ret
  }
  .method public static string Concat(string a, string b) { ldarg.0 ldarg.1 call string string::Concat(object, object) ret }
  .method public static string Concat(string a, string b, string c) { ldarg.0 ldarg.1 ldarg.2 call string string::Concat(object, object, object) ret }
  .method public static string Concat(string a, string b, string c, string d) {
    ldarg.0 ldarg.1 ldarg.2 ldarg.3 call object[] System.Builtin::Pack(object, object, object, object)
    call string System.Builtin::Concat(object[]) ret
  }

  .method public static string Format(string format, object[] args) { ldarg.0 ldarg.1 call string System.Builtin::Format(string, object[]) ret }
  .method public static string Format(string format, object a) {
    ldarg.0 ldc.i4.1 newarr object dup ldc.i4.0 ldarg.1 stelem.ref
    call string System.Builtin::Format(string, object[]) ret
  }
  .method public static string Format(string format, object a, object b) {
    ldarg.0 ldc.i4.2 newarr object dup ldc.i4.0 ldarg.1 stelem.ref dup ldc.i4.1 ldarg.2 stelem.ref
    call string System.Builtin::Format(string, object[]) ret
  }
  .method public static string Format(string format, object a, object b, object c) {
    ldarg.0 ldc.i4.3 newarr object dup ldc.i4.0 ldarg.1 stelem.ref dup ldc.i4.1 ldarg.2 stelem.ref dup ldc.i4.2 ldarg.3 stelem.ref
    call string System.Builtin::Format(string, object[]) ret
  }
}
