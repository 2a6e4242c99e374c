.assembly extern System.Runtime
{
  .ver 10:0:0:0
}

.assembly noplatform flags(0x8000) generated
{
  .hash algorithm 0x00008004
  .ver 0:0:0:0
}

.module generated.dll

.class private auto ansi '<Module>'
  extends [System.Runtime]System.Object
{
  .custom instance void [System.Runtime]System.ObsoleteAttribute::.ctor() = (01 00 00 00)

  .field public static int32 zeros at D_0

  .method public static int32& Peek(object) cil managed flags(0x8000)
  {
    .custom instance void [System.Runtime]System.Runtime.CompilerServices.UnsafeAccessorAttribute::.ctor(valuetype [System.Runtime]System.Runtime.CompilerServices.UnsafeAccessorKind) = (01 00 03 00 00 00 00 00)
  }
}

.class private auto ansi flags(0x400000) '<StartupCode$a.b>.$Main'
  extends [System.Runtime]System.Object
{
  .permissionset assert = (2E 00)

  .method private static void Invalid() cil managed
  {
    .maxstack 8
    IL_0000:  .emitbyte  0xEE // IL_0000: unknown opcode EE
    IL_0001:  ret
  }

  .method private static void InterleavedClauses() cil managed
  {
    .maxstack 1
    IL_0000:  rethrow
    IL_0002:  throw
    IL_0003:  throw
    IL_0004:  endfinally
    IL_0005:
    .try IL_0000 to IL_0002 catch [System.Runtime]System.Exception handler IL_0002 to IL_0003
    .try IL_0003 to IL_0004 fault handler IL_0004 to IL_0005
    .try IL_0000 to IL_0002 catch [System.Runtime]System.Object handler IL_0003 to IL_0005
  }

  .class nested private auto ansi '<System.IDisposable.Dispose>d__1'
    extends [System.Runtime]System.Object
  {
  }
}

.data int8[4]
.data D_0 = bytearray (00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00)
