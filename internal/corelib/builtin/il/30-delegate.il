.class public abstract System.Delegate {
  .field assembly object _target
  .field assembly object _methodBase
  .field assembly native int _methodPtr
  .field assembly native int _methodPtrAux
  .method public static class System.Delegate Combine(class System.Delegate a, class System.Delegate b) internalcall {}
}

.class public abstract System.MulticastDelegate extends System.Delegate {
  .field private object _invocationList
  .field private native int _invocationCount
}

.class interface public abstract System.IAsyncResult {}

.class public sealed System.AsyncCallback extends System.MulticastDelegate {
  .method public specialname rtspecialname instance void .ctor(object target, native int code) runtime {}
  .method public newslot virtual instance void Invoke(class System.IAsyncResult result) runtime {}
}

.class public sealed System.Action extends System.MulticastDelegate {
  .method public specialname rtspecialname instance void .ctor(object target, native int code) runtime {}
  .method public newslot virtual instance void Invoke() runtime {}
}

.class public sealed System.Action`1<-T> extends System.MulticastDelegate {
  .method public specialname rtspecialname instance void .ctor(object target, native int code) runtime {}
  .method public newslot virtual instance void Invoke(!T a) runtime {}
}

.class public sealed System.Func`1<+R> extends System.MulticastDelegate {
  .method public specialname rtspecialname instance void .ctor(object target, native int code) runtime {}
  .method public newslot virtual instance !R Invoke() runtime {}
}

.class public sealed System.Func`2<-T, +R> extends System.MulticastDelegate {
  .method public specialname rtspecialname instance void .ctor(object target, native int code) runtime {}
  .method public newslot virtual instance !R Invoke(!T a) runtime {}
}
