// Console has an overload for each primitive type too, from primitive.il.in.

.class public abstract sealed System.Console {
  .method public static void Write(string text) { ldc.i4.0 ldarg.0 call void System.Builtin::Write(bool, string) ret }
  .method public static void Write(object o) { ldarg.0 ldnull call string string::Concat(object, object) call void System.Console::Write(string) ret }
  .method public static void WriteLine() { ldstr "\n" call void System.Console::Write(string) ret }
  .method public static void WriteLine(string text) { ldarg.0 call void System.Console::WriteLine(object) ret }
  .method public static void WriteLine(object o) { ldarg.0 ldstr "\n" call string string::Concat(object, object) call void System.Console::Write(string) ret }

  .method public static void Write(string format, object[] args) {
    ldarg.0 ldarg.1 call string string::Format(string, object[]) call void System.Console::Write(string) ret
  }
  .method public static void Write(string format, object a) {
    ldarg.0 ldarg.1 call string string::Format(string, object) call void System.Console::Write(string) ret
  }
  .method public static void Write(string format, object a, object b) {
    ldarg.0 ldarg.1 ldarg.2 call string string::Format(string, object, object) call void System.Console::Write(string) ret
  }
  .method public static void Write(string format, object a, object b, object c) {
    ldarg.0 ldarg.1 ldarg.2 ldarg.3 call string string::Format(string, object, object, object) call void System.Console::Write(string) ret
  }

  .method public static void WriteLine(string format, object[] args) {
    ldarg.0 ldarg.1 call string string::Format(string, object[]) call void System.Console::WriteLine(string) ret
  }
  .method public static void WriteLine(string format, object a) {
    ldarg.0 ldarg.1 call string string::Format(string, object) call void System.Console::WriteLine(string) ret
  }
  .method public static void WriteLine(string format, object a, object b) {
    ldarg.0 ldarg.1 ldarg.2 call string string::Format(string, object, object) call void System.Console::WriteLine(string) ret
  }
  .method public static void WriteLine(string format, object a, object b, object c) {
    ldarg.0 ldarg.1 ldarg.2 ldarg.3 call string string::Format(string, object, object, object) call void System.Console::WriteLine(string) ret
  }

  .method public static class System.IO.TextWriter get_Out() { ldc.i4.0 newobj instance void System.IO.TextWriter::.ctor(bool) ret }
  .method public static class System.IO.TextWriter get_Error() { ldc.i4.1 newobj instance void System.IO.TextWriter::.ctor(bool) ret }
}

.class public System.IO.TextWriter {
  .field private bool toError
  .method assembly specialname rtspecialname instance void .ctor(bool toError) { ldarg.0 ldarg.1 stfld bool System.IO.TextWriter::toError ret }
  .method public newslot virtual instance void Write(string text) {
    ldarg.0 ldfld bool System.IO.TextWriter::toError ldarg.1 call void System.Builtin::Write(bool, string) ret
  }
  .method public newslot virtual instance void WriteLine(string text) {
    ldarg.0 ldarg.1 ldstr "\n" call string string::Concat(string, string) callvirt instance void System.IO.TextWriter::Write(string) ret
  }
}
