// The classes that add nothing but a message are made from exception.il.in.

.class public System.Exception {
  .field assembly string _message
  .field assembly class System.Exception _innerException
  .field private object _stackTrace
  .field private string _stackTraceString
  .field private int32 _HResult

  .method public specialname rtspecialname instance void .ctor() { ret }
  .method public specialname rtspecialname instance void .ctor(string message) { ldarg.0 ldarg.1 stfld string System.Exception::_message ret }
  .method public specialname rtspecialname instance void .ctor(string message, class System.Exception inner) {
    ldarg.0 ldarg.1 stfld string System.Exception::_message
    ldarg.0 ldarg.2 stfld class System.Exception System.Exception::_innerException
    ret
  }
  .method public instance class System.Exception get_InnerException() { ldarg.0 ldfld class System.Exception System.Exception::_innerException ret }
  .method public newslot virtual instance string get_Message() {
    ldarg.0 ldfld string System.Exception::_message dup brtrue done
    pop ldstr "Exception of type '{0}' was thrown." ldarg.0 call instance class System.Type object::GetType()
    call string string::Format(string, object)
  done: ret
  }
  .method public newslot virtual instance string get_StackTrace() { ldarg.0 call string System.Builtin::StackTrace(object) ret }
  .method public virtual instance string ToString() { ldarg.0 call string System.Builtin::Describe(object) ret }
}

.class public sealed System.TypeInitializationException extends System.SystemException {
  .method public specialname rtspecialname instance void .ctor(string name, class System.Exception inner) {
    ldarg.0 ldstr "The type initializer for '{0}' threw an exception." ldarg.1 call string string::Format(string, object) ldarg.2
    call instance void System.Exception::.ctor(string, class System.Exception) ret
  }
}

.class public sealed System.Runtime.CompilerServices.RuntimeWrappedException extends System.Exception {
  .field private object _wrappedException
  .method public specialname rtspecialname instance void .ctor(object thrown) {
    ldarg.0 ldarg.1 stfld object System.Runtime.CompilerServices.RuntimeWrappedException::_wrappedException
    ldarg.0 ldstr "An object that does not derive from System.Exception has been wrapped in a RuntimeWrappedException."
    call instance void System.Exception::.ctor(string) ret
  }
  .method public instance object get_WrappedException() {
    ldarg.0 ldfld object System.Runtime.CompilerServices.RuntimeWrappedException::_wrappedException ret
  }
}
