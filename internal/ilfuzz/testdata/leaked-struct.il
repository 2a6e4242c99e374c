// A struct whose address one of its methods has stored must keep its place across a trap,
// though the next mention of the local is a store.
.assembly extern mscorlib {}
.assembly leaked {}

.class public sealed sequential Box extends [mscorlib]System.ValueType {
  .field public static native int address
  .field public int64 n
  .method public instance void Leak() { ldarg.0 conv.u stsfld native int Box::address ret }
}

.method static int64 Test(int32 turn) noinlining {
  .locals init (valuetype Box b, valuetype Box other)
  ldloca b call instance void Box::Leak()
  ldarg turn ldc.i4 100 blt usual
  ldloca other ldc.i8 7 stfld int64 Box::n
usual:
  ldloc other stloc b
  ldsfld native int Box::address ldfld int64 Box::n ret
}

.method static void Main(string[] args) {
  .entrypoint
  .locals init (int32 turn, int64 sum)
next:
  ldloc sum ldloc turn call int64 Test(int32) add stloc sum
  ldloc turn ldc.i4.1 add dup stloc turn ldc.i4 102 blt next
  ldloc sum call void [mscorlib]System.Console::WriteLine(int64) ret
}
