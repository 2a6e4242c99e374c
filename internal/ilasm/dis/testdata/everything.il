.module extern 'libc.so.6'
.module extern other.netmodule

.assembly extern mscorlib
{
  .publickeytoken = (B7 7A 5C 56 19 34 E0 89)
  .ver 4:0:0:0
}

.assembly extern retargetable mscorlib as mscorlib_2
{
  .publickey = (00 01 02 03)
  .hash = (0A 0B)
  .ver 2:0:5:0
  .locale "de-CH"
}

.assembly everything
{
  .custom instance void Mark::.ctor() = (01 00 00 00)
  .permissionset reqmin = (2E 00)
  .hash algorithm 0x00008004
  .ver 1:2:3:65535
}

.file other.netmodule .hash = (01 02)

.class extern forwarder Moved.Outer
{
  .assembly extern mscorlib
}

.class extern Inner
{
  .class extern Moved.Outer
}

.class extern Innermost
{
  .class extern Moved.Outer/Inner
}

.class extern public Elsewhere
{
  .file other.netmodule
  .class 0x02000002
}

.mresource public Strings.resources
{
  .data = bytearray (68 69 0A)
}

.mresource private 'shared text'
{
  .assembly extern mscorlib
}

.module everything.exe
.custom instance void Mark::.ctor()

.field public static int32 counter at D_0
.field public static valuetype Block table at D_1

.method public static int32 main(string[] args) cil managed
{
  .entrypoint
  .maxstack 2
  .locals init (
    int32 V_0,
    uint8& pinned V_1)
  IL_0000:  ldsfld     int32 counter
  IL_0005:  switch     (IL_0012, IL_0014)
  IL_0012:  leave.s    IL_001b
  IL_0014:  leave.s    IL_001b
  IL_0016:  endfilter
  IL_0018:  rethrow
  IL_001a:  endfinally
  IL_001b:  ldc.i4.s   -100
  IL_001d:  ret
  IL_001e:  throw
  IL_001f:  endfinally
  IL_0020:
  .try IL_0000 to IL_0016 filter IL_0016 handler IL_0018 to IL_001a
  .try IL_0000 to IL_001a finally handler IL_001a to IL_001b
  .try IL_0000 to IL_001b catch [mscorlib]System.Exception handler IL_001e to IL_001f
  .try IL_0000 to IL_001b fault handler IL_001f to IL_0020
}

.method public static void literals() cil managed
{
  .maxstack 20
  .zeroinit
  IL_0000:  ldc.r4     0.1
  IL_0005:  ldc.r4     (01 00 80 7F)
  IL_000a:  ldc.r4     7.038530691851209e-26
  IL_000f:  ldc.r8     -0.0
  IL_0018:  ldc.r8     5.0e-324
  IL_0021:  ldc.r8     (00 00 00 00 00 00 F0 FF)
  IL_002a:  ldc.i8     -9223372036854775808
  IL_0033:  ldc.i4     1
  IL_0038:  ldstr      ""
  IL_003d:  ldstr      "a\"b\\c\r\n\t\0337 é 😀 // not a comment"
  IL_0042:  ldstr      bytearray (00 D8 41 00)
  IL_0047:  ldstr      bytearray (FF FE A0 00 00 00)
  IL_004c:  ret
}

.method public static vararg void references(int32 first) cil managed
{
  .maxstack 8
  IL_0000:  call       vararg void references(int32, ..., float64, string)
  IL_0005:  call       void [.module other.netmodule]::helper()
  IL_000a:  calli      unmanaged cdecl int32(native int)
  IL_000f:  calli      unmanaged void modopt([mscorlib]System.Runtime.CompilerServices.CallConvSuppressGCTransition)()
  IL_0014:  calli      instance explicit void(class Mark)
  IL_0019:  ldtoken    method instance !!0 Box`1::Map<[1]>(!0)
  IL_001e:  ldtoken    method instance !!0 class Box`1<string>::Map<int32[]>(!0)
  IL_0023:  ldtoken    field !0 class Box`1<string>::'value'
  IL_0028:  ldtoken    [mscorlib_2]System.Environment/SpecialFolder
  IL_002d:  ldtoken    int32[0...,0...]
  IL_0032:  ldtoken    int32[...]
  IL_0037:  ldtoken    int32[5,-3...3,1...,]
  IL_003c:  ldtoken    method void *(method int32 *(typedref), void*)
  IL_0041:  unaligned. 1
  IL_0044:  volatile.
  IL_0046:  ldsfld     int32 modreq([mscorlib]System.Runtime.CompilerServices.IsVolatile) Mark::twin$PST04000002
  IL_004b:  call       void Mark::twin$PST06000003()
  IL_0050:  ldarg      0
  IL_0054:  br         IL_0000
}

.method public static pinvokeimpl("libc.so.6" as "puts" nomangle ansi lasterr cdecl bestfit:off charmaperror:on) bool marshal(bool) Puts([in] [out] string marshal(lpstr) text, [opt] uint8[] marshal({2A 50}), int32) cil managed preservesig
{
  .param [0]
    .custom instance void Mark::.ctor()
  .param [2] = nullref
}

.class public auto ansi Mark
  extends [mscorlib]System.Attribute
{
  .field privatescope static int32 modreq([mscorlib]System.Runtime.CompilerServices.IsVolatile) twin$PST04000001
  .field privatescope static int32 modreq([mscorlib]System.Runtime.CompilerServices.IsVolatile) twin$PST04000002

  .method public specialname rtspecialname instance void .ctor() runtime managed internalcall
  {
  }

  .method privatescope static void twin$PST06000002() cil managed noinlining
  {
    .maxstack 8
    IL_0000:  ret
  }

  .method privatescope static void twin$PST06000003() cil managed aggressiveinlining
  {
    .maxstack 8
    IL_0000:  ret
  }
}

.class private explicit ansi sealed Block
  extends [mscorlib]System.ValueType
{
  .pack 1
  .size 5

  .field [1] public marshal(unsigned int8) bool 'add'
    .custom instance void Mark::.ctor()
  .field public static literal bool Yes = bool(true)
  .field public static literal char Letter = char(0xD800)
  .field public static literal int8 Small = int8(-128)
  .field public static literal int64 Low = int64(-9223372036854775808)
  .field public static literal uint64 High = uint64(0xFFFFFFFFFFFFFFFF)
  .field public static literal float32 Whole = float32(1.0)
  .field public static literal float32 Signalling = float32(0xFF800001)
  .field public static literal float64 Quiet = float64(0xFFF8000000000000)
  .field public static literal string 'it\'s' = ""
}

.class public interface abstract auto ansi 'Odd names.I`2'<+ class T, - byreflike '<U>'>
{
  .method public newslot abstract strict virtual instance void Run() cil managed
  {
  }
}

.class public sequential unicode serializable beforefieldinit Box`1<valuetype .ctor (Mark, class Box`1<!0>) T>
  extends [mscorlib]System.Object
  implements class 'Odd names.I`2'<string, !0>,
             [mscorlib]System.IDisposable
{
  .param type [1]
    .custom instance void Mark::.ctor()
  .param constraint [1], class Box`1<!0>
    .custom instance void Mark::.ctor()
  .interfaceimpl type [mscorlib]System.IDisposable
    .custom instance void Mark::.ctor()

  .field family initonly notserialized !0 'value'
  .override method instance void [mscorlib]System.IDisposable::Dispose() with method instance void [mscorlib]System.Object::Finalize()

  .method private hidebysig newslot virtual final instance void 'I<T>.Run'() cil managed synchronized
  {
    .permissionset demand = (2E 00)
    .override method instance void class 'Odd names.I`2'<string, !0>::Run()
    .maxstack 8
    IL_0000:  ret
  }

  .method famorassem instance !!0 Map<(!0) R>(!0 item) cil managed
  {
    .param type [1]
      .custom instance void Mark::.ctor()
    .maxstack 8
    IL_0000:  ldnull
    IL_0001:  throw
  }

  .event specialname [mscorlib]System.EventHandler Changed
  {
    .custom instance void Mark::.ctor()
    .addon instance void Box`1::'I<T>.Run'()
    .removeon instance void Box`1::'I<T>.Run'()
    .fire instance void Box`1::'I<T>.Run'()
  }

  .property instance int32 Item(string) = int32(7)
  {
    .custom instance void Mark::.ctor()
    .get instance void Box`1::'I<T>.Run'()
    .other instance !!0 Box`1::Map<[1]>(!0)
  }

  .class nested famandassem auto ansi Nested<T>
    extends class Box`1<!0>
  {
  }
}

.data D_0 = bytearray (01 00 00 00)
.data D_1 = bytearray (01 02 03 04 05)
