// Loops that run long enough to be replaced on the stack, with every kind of state alive across the switch.

#define ROUNDS "ldc.i4 20000000"
// The end of a loop over i that began at the label again.
#define NEXT "ldloc i ldc.i4.1 add dup stloc i ROUNDS blt again"
#define MIX "ldloc sum ldc.i8 31 mul ldloc i conv.i8 add stloc sum"
#define LOCALS "int32 i, int64 sum"
// Go on to the label rest in all but about twenty rounds.
#define SELDOM "ldloc i ldc.i4 0xFFFFF and brtrue rest"

.class sealed Big extends System.ValueType { .field public int64 a .field public float64 b .field public class Cell c .field public uint8 d }
#define BIG "valuetype Big"

.method static int64 'a plain loop'() { .locals init (LOCALS) again: MIX NEXT ldloc sum ret }

.class Global { .field public static int32 n }
.method static int32 'a frame with nothing in it'() {
again: ldsfld int32 Global::n ldc.i4.1 add dup stsfld int32 Global::n ROUNDS blt again
  ldsfld int32 Global::n ret
}

.method static void 'locals of every type'() {
  .locals init (LOCALS, int8 small, float32 single, float64 real, class Cell cell, int32& inner, BIG big, string idle)
  ldc.i4.1 CELL stloc cell ldc.i4.2 CELL ldflda int32 Cell::n stloc inner ldloca big ldc.i4.3 CELL stfld class Cell Big::c ldstr "idle" stloc idle
again:
  MIX ldloc small ldc.i4.3 add stloc small ldloc single ldc.r4 0.5 add stloc single ldloc real ldc.r8 0.25 add stloc real
  ldloc inner dup ldind.i4 ldloc cell UNCELL add stind.i4 ldloca big ldloc big ldfld int64 Big::a ldc.i8 2 add stfld int64 Big::a
  SELDOM COLLECT
rest: NEXT
  ldloc sum SAY_I8 ldloc small SAY_I4 ldloc single conv.r8 SAY_R8 ldloc real SAY_R8 ldloc inner ldind.i4 SAY_I4
  ldloc big ldfld int64 Big::a SAY_I8 ldloc big ldfld class Cell Big::c UNCELL SAY_I4 ldloc idle SAY ret
}

.method static int64 'values on the evaluation stack'() {
  .locals init (int32 i)
  ldc.i4.4 CELL ldc.i8 0 br again
again: ldloc i conv.i8 add NEXT
  SAY_I8 UNCELL conv.i8 ret
}

.method static void Add(int64* p, int32 n) noinlining { ldarg p dup ldind.i8 ldarg n conv.i8 add stind.i8 ret }
.method static int64 'a local whose address was taken before the loop'() {
  .locals init (LOCALS, int64* p)
  ldloca sum conv.u stloc p
again: ldloc p ldloc i call void Add(int64*, int32) ldloc sum ldc.i8 1 xor stloc sum NEXT
  ldloc sum ret
}

.method static int64 'memory from localloc'() {
  .locals init (int32 i, int64* p)
  ldc.i4 64 call !!0 Hide<int32>(!!0) localloc stloc p
again: ldloc p ldloc i call void Add(int64*, int32) NEXT
  ldloc p ldind.i8 ret
}

.method static bool 'a pinned local'() {
  .locals init (LOCALS, int32[] a, int32& pinned pin, native int raw)
  ldc.i4.1 newarr int32 dup stloc a ldc.i4.0 ldelema int32 dup stloc pin conv.u stloc raw
again: ldloc raw ldloc i stind.i4 SELDOM COLLECT rest: NEXT
  ldloc a ldc.i4.0 ldelem.i4 SAY_I4 ldloc a ldc.i4.0 ldelema int32 conv.u ldloc raw ceq ret
}

#define WIDE "int64, int64, int64, int64, int64, int64, int64, int64, int64, BIG"
.method static BIG Wide(WIDE) noinlining {
  .locals init (int32 i)
again: ldarg 8 ldarg 7 add starg 8 ldarga 9 ldarg 8 stfld int64 Big::a SELDOM COLLECT rest: NEXT
  ldarg 9 ret
}
.method static void 'stack arguments and a large result'() {
  .maxstack 10
  .locals init (BIG big)
  ldloca big ldc.i4.5 CELL stfld class Cell Big::c
  {{range 9}}ldc.i8 {{.}} {{end}}ldloc big call BIG Wide(WIDE) dup ldfld int64 Big::a SAY_I8 ldfld class Cell Big::c UNCELL SAY_I4 ret
}

.method static int64 'the inner of two loops'() {
  .locals init (LOCALS, int32 outer)
start: ldc.i4.0 stloc i
again: MIX ldloc i ldc.i4.1 add dup stloc i ldc.i4 5000000 blt again
  ldloc outer ldc.i4.1 add dup stloc outer ldc.i4.4 blt start
  ldloc sum ret
}

.method static int64 'a loop with two ways in'() {
  .locals init (LOCALS)
  ldc.i4.1 call !!0 Hide<int32>(!!0) brtrue middle
again: MIX
middle: ldloc sum ldc.i8 5 xor stloc sum NEXT
  ldloc sum ret
}

.method static int64 'inside a try with a finally'() {
  .locals init (LOCALS)
  .try { nop again: MIX NEXT leave out } finally { ldloc i SAY_I4 endfinally }
out: ldloc sum ret
}

.method static int64 'inside nested tries, left by an exception'() {
  .locals init (LOCALS)
  .try {
    .try { again: MIX ldc.i4.1 ROUNDS ldloc i sub div pop ldloc i ldc.i4.1 add stloc i br again } finally { ldstr "finally" SAY endfinally }
  } filter { SAY_TYPE ldloc i SAY_I4 ldc.i4.1 endfilter } { pop leave out }
out: ldloc sum ret
}

.method static int64 'a handler outside does not run twice'() {
  .locals init (LOCALS)
  .try { nop again: MIX NEXT THROW_OOPS } fault { ldloc i SAY_I4 endfault }
}

.method static int64 'a try inside the loop'() {
  .locals init (LOCALS)
again:
  .try { .try { SELDOM THROW_OOPS rest: leave on } catch Oops { pop ldloc sum not stloc sum leave on } } finally { MIX endfinally }
on: NEXT ldloc sum ret
}

.method static int64 'a try that is entered again after the switch'() {
  .locals init (LOCALS, int32 outer)
start:
  .try { ldc.i4.0 stloc i again: MIX ldloc i ldc.i4.1 add dup stloc i ldc.i4 7000000 blt again THROW_OOPS } catch Oops { pop leave on }
on: ldloc outer ldc.i4.1 add dup stloc outer ldc.i4.3 blt start
  ldloc sum ret
}

.method static int64 'inside a catch'() { .locals init (LOCALS) .try { THROW_OOPS } catch Oops { pop again: MIX NEXT ldloc sum SAY_I8 rethrow } }

.class Locked {
  CTOR
  .method public instance int64 Spin() synchronized { .locals init (LOCALS) again: MIX NEXT ldloc sum ret }
}
.method static void 'a synchronized method unlocks once'() {
  newobj instance void Locked::.ctor() dup call instance int64 Locked::Spin() SAY_I8 call void System.Threading.Monitor::Exit(object) ret
}

.method static int64 LoopThenTail(int32 depth, int64 total) {
  .locals init (int32 i)
again: ldarg total ldloc i conv.i8 add starg total ldloc i ldc.i4.1 add dup stloc i ldc.i4 2000 blt again
  ldarg depth brtrue more call void Cases::SayDepth() ldarg total ret
more: ldarg depth ldc.i4.1 sub ldarg total ldftn int64 LoopThenTail(int32, int64) tail. calli int64(int32, int64) ret
}
.method static int64 'a tail call after the loop'() { ldc.i4 10000 ldc.i8 0 call int64 LoopThenTail(int32, int64) ret }

.method static int32 Fibonacci(int32 n) {
  ldarg n ldc.i4.2 bge more ldarg n ret
more: ldarg n ldc.i4.1 sub call int32 Fibonacci(int32) ldarg n ldc.i4.2 sub call int32 Fibonacci(int32) add ret
}
.method static int32 'a method is replaced while its frames are on the stack'() { ldc.i4 33 call int32 Fibonacci(int32) ret }

.class Shape { CTOR .method public newslot virtual instance int32 Sides() { ldc.i4.1 ret } }
.class Square extends Shape { CTOR .method public virtual instance int32 Sides() { ldc.i4.4 ret } }
.class Late { .field public static class Shape shape .method static void .cctor() { ldstr "init" SAY newobj instance void Square::.ctor() stsfld class Shape Late::shape ret } }
.method static int64 'a class and a path that are first met late in the loop'() {
  .locals init (LOCALS, class Shape shape)
  newobj instance void Shape::.ctor() stloc shape
again:
  ldloc sum ldloc shape callvirt instance int32 Shape::Sides() conv.i8 add stloc sum
  ldloc i ldc.i4 19000000 bne.un rest ldsfld class Shape Late::shape stloc shape
rest: NEXT ldloc sum ret
}
