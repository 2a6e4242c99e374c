// A little of everything that the type loader and the importer handle, for the fuzzer to damage.
.class interface abstract I<+T> { .method public virtual abstract !T Get() {} }
.class value sequential Pair<T> { .field public !T a  .field public int64 b }
.class value explicit Union { .field [0] public int32 i  .field [0] public float32 f  .field [8] public object o }
.class enum Color { .field public int16 value__  .field public static literal valuetype Color Red = int16(1) }
.class sealed Action extends [mscorlib]System.MulticastDelegate {
  .method public void .ctor(object, native int) runtime {}
  .method public virtual int32 Invoke(int32) runtime {}
}
.class Cell<T> implements class I<!T> {
  .field public !T item
  .field public static valuetype Pair<!T> last
  .method public void .ctor() { ldarg.0 call instance void [mscorlib]System.Object::.ctor() ret }
  .method public virtual !T Get() { ldarg.0 ldfld !0 class Cell<!T>::item ret }
  .method public virtual !!U Same<U>(!!U) { ldarg.1 ret }
}
.class Text extends class Cell<string> {
  .field static int32 count at Data
  .method static void .cctor() { ldc.i4.1 stsfld int32 Text::count ret }
  .method public void .ctor() { ldarg.0 call instance void class Cell<string>::.ctor() ret }
  .method virtual string Other() { .override method instance !0 class I<string>::Get() ldstr "x" ret }
}
.data Data = int32(3)

.method static int32 Numbers(int32 n) {
  .locals init (int32 i, int64 sum, float64 x, int32[] a)
  ldarg.0 newarr int32 stloc.3
loop:
  ldloc.3 ldloc.0 ldloc.0 ldc.i4.3 shl stelem.i4
  ldloc.1 ldloc.3 ldloc.0 ldelem.i4 conv.i8 add.ovf ldc.i8 7 rem stloc.1
  ldloc.2 ldloc.1 conv.r8 mul ckfinite stloc.2
  ldloc.0 ldc.i4.1 add dup stloc.0 ldloc.3 ldlen conv.i4 blt.s loop
  ldarg.0 switch (one, two) ldloc.2 conv.ovf.u1 br.s done
one: ldc.i4.8 localloc volatile. ldind.u2 br.s done
two: ldloc.1 ldc.i8 0 cgt.un
done: ret
}

.method static valuetype Pair<string> Structs(valuetype Union u, valuetype Pair<string>& p) {
  .locals init (valuetype Pair<string> copy, int32[0...,0...] grid, uint8& pinned)
  ldarg.1 ldobj valuetype Pair<string> stloc.0
  ldloca.s 0 ldarga.s 0 ldfld int32 Union::i conv.i8 stfld int64 valuetype Pair<string>::b
  ldloc.1 ldc.i4.0 sizeof Union call instance int32 int32[0...,0...]::Get(int32, int32) box Color unbox.any Color pop
  ldarg.1 ldloca.s 0 ldc.i4.8 cpblk ldarga.s 0 initobj Union
  ldarg.1 mkrefany valuetype Pair<string> refanyval valuetype Pair<string> constrained. valuetype Pair<string>
  callvirt instance string [mscorlib]System.Object::ToString() pop
  ldloc.0 dup stsfld valuetype Pair<!0> class Cell<string>::last ret
}

.method static int32 Calls(object o) {
  ldarg.0 castclass class I<object> callvirt instance !0 class I<object>::Get() isinst Text
  ldc.i4.1 callvirt instance !!0 class Cell<string>::Same<int32>(!!0)
  ldftn int32 Numbers(int32) calli int32(int32) pop
  ldnull ldftn int32 Numbers(int32) newobj instance void Action::.ctor(object, native int)
  ldsfld int32 Text::count tail. callvirt instance int32 Action::Invoke(int32) ret
}

.method static int32 Main() {
  .entrypoint
  .locals init (int32 result)
  .try {
    .try { newobj instance void Text::.ctor() call int32 Calls(object) stloc.0 leave.s done }
    catch [mscorlib]System.Exception { pop rethrow }
    filter { ldnull cgt.un endfilter } { throw }
  } finally {
    .try { ldtoken Union pop leave.s end } fault { endfinally }
end: endfinally
  }
done: ldloc.0 ret
}
