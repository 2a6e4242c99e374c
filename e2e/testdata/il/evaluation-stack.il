// What unverifiable IL may do with the evaluation stack: mix widths, join paths, and keep values while their source changes.

#define I4 "call !!0 Hide<int32>(!!0)"
#define NATIVE "conv.i call !!0 Hide<native int>(!!0)"

.class sequential sealed Two extends System.ValueType { .field public int32 a .field public float64 b }
.class sequential sealed Six extends System.ValueType {
  .field public int64 a .field public int64 b .field public int64 c
  .field public int64 d .field public int64 e .field public class Cell f
  .field public static valuetype Six shared
}

.method static valuetype Six MakeSix(int64 a) noinlining {
  .locals init (valuetype Six s)
  ldloca s ldarg a stfld int64 Six::a
  ldloca s ldarg a conv.i4 CELL stfld class Cell Six::f
  ldloc s ret
}
.method static valuetype Two MakeTwo(int32 a) noinlining {
  .locals init (valuetype Two t)
  ldloca t ldarg a stfld int32 Two::a ldloc t ret
}
.method static int32 Spoil() { ldsflda valuetype Six Six::shared ldc.i8 99 stfld int64 Six::a ldc.i4.0 ret }
.method static int64 FirstOf(valuetype Six s, int32 unused) { call int32 Spoil() pop ldarg s ldfld int64 Six::a ret }
.method static int64 LastOf(valuetype Six s) { call int32 Spoil() pop ldarg s ldfld int64 Six::a ret }
.method static int32 Widen(int8 x) { ldarg x ret }
.method static uint8 Cut(int32 x) { ldarg x ret }
.method static int64 TakeUnsigned(native uint x) { ldarg x conv.i8 ret }

{{range $op := words "add sub mul div div.un rem.un and or add.ovf add.ovf.un sub.ovf.un mul.ovf.un"}}
.method static void 'int32 {{$op}} native int'() {
  ldc.i4 -2 I4 ldc.i4.5 NATIVE {{$op}} conv.i8 SAY_I8
  ldc.i8 0x500000000 NATIVE ldc.i4 -2 I4 {{$op}} conv.i8 SAY_I8 ret
}
{{end}}
{{range $op := words "ceq cgt clt cgt.un clt.un"}}
.method static void 'int32 {{$op}} native int'() {
  {{range words "-1 0xFFFFFFFF 0x100000000"}}ldc.i4.m1 I4 ldc.i8 {{.}} NATIVE {{$op}} SAY_I4
  {{end}}ret
}
{{end}}
{{range $op := words "beq bne.un bge blt bge.un bgt.un ble.un blt.un"}}
.method static void 'int32 {{$op}} native int'() {
  {{range $i, $b := words "-1 0xFFFFFFFF 0x100000000"}}ldc.i4.1 ldc.i4.m1 I4 ldc.i8 {{$b}} NATIVE {{$op}} yes{{$i}} pop ldc.i4.0 yes{{$i}}: SAY_I4
  {{end}}ret
}
{{end}}

.method static void 'implicit conversions at calls'() {
  ldc.i4 0x1FF I4 call int32 Widen(int8) SAY_I4
  ldc.i4 0x1FF I4 call uint8 Cut(int32) SAY_I4
  ldc.i4.m1 I4 call int64 TakeUnsigned(native uint) SAY_I8
  ldc.i8 0x100000007 NATIVE I4 SAY_I4
  ldc.r8 0.1 call !!0 Hide<float32>(!!0) conv.r8 SAY_R8
  ldc.r4 0.1 call !!0 Hide<float64>(!!0) SAY_R8 ret
}

.method static void 'a join of float32 and float64 keeps both'() {
  {{range words "0 1"}}ldc.i4.{{.}} I4 brtrue wide{{.}} ldc.r4 0.1 br join{{.}} wide{{.}}: ldc.r8 0.1 join{{.}}: conv.r8 SAY_R8
  {{end}}ret
}

.method static float64 'a loop widens a float on the stack'() {
  .locals init (int32 i)
  ldc.r4 1.0
again:
  ldc.r8 0.1 add
  ldloc i ldc.i4.1 add dup stloc i ldc.i4.3 blt again
  ret
}

.method static int64 'a loop widens an int32 on the stack'() {
  .locals init (int32 i)
  ldc.i4.m1
again:
  ldc.i8 0x100000000 NATIVE add
  ldloc i ldc.i4.1 add dup stloc i ldc.i4.3 blt again
  conv.i8 ret
}

.method static int32 'a join of a local and a field keeps the object'() {
  .locals init (int32 x)
  ldc.i4.1 I4 brtrue heap ldloca x br join
heap: ldc.i4.7 CELL ldflda int32 Cell::n
join: COLLECT ldind.i4 ret
}

.method static void 'joins of structs'() {
  {{range words "0 1"}}
  ldc.i4.{{.}} I4 brtrue a{{.}}
  ldc.i4.1 call valuetype Two MakeTwo(int32) ldc.i8 2 call valuetype Six MakeSix(int64) br b{{.}}
a{{.}}: ldc.i4.3 call valuetype Two MakeTwo(int32) ldc.i8 4 call valuetype Six MakeSix(int64)
b{{.}}: COLLECT ldfld class Cell Six::f UNCELL SAY_I4 ldfld int32 Two::a SAY_I4
  {{end}}ret
}

.method static void 'a struct goes round a loop on the stack'() {
  .locals init (int32 i)
  ldc.i8 1 call valuetype Six MakeSix(int64)
again:
  dup ldfld int64 Six::a ldc.i8 2 mul call valuetype Six MakeSix(int64)
  stsfld valuetype Six Six::shared ldfld int64 Six::a SAY_I8 ldsfld valuetype Six Six::shared
  ldloc i ldc.i4.1 add dup stloc i ldc.i4.3 blt again
  pop ret
}

.method static int32 'a switch brings one stack by several edges'() {
  ldc.i4.s 40 ldc.i4.1 I4 switch (join, join, other)
other: pop ldc.i4.0
join: ldc.i4.2 add ret
}

.method static void 'a struct on the stack is a copy'() {
  .locals init (valuetype Six a, valuetype Six b)
  ldc.i8 1 call valuetype Six MakeSix(int64) stloc a
  ldc.i8 2 call valuetype Six MakeSix(int64) stloc b
  ldloc a ldloc b stloc a stloc b
  ldloc a ldfld int64 Six::a SAY_I8 ldloc b ldfld int64 Six::a SAY_I8
  ldloc a ldloca a initobj Six ldfld int64 Six::a SAY_I8
  ldloc b stsfld valuetype Six Six::shared
  ldsfld valuetype Six Six::shared call int32 Spoil() call int64 FirstOf(valuetype Six, int32) SAY_I8
  ldloc b stsfld valuetype Six Six::shared
  ldsfld valuetype Six Six::shared call int64 LastOf(valuetype Six) SAY_I8 ret
}

.method static int64 'the distance between locals is a number'() {
  .locals init (valuetype Six s)
  ldloca s ldflda int64 Six::d ldloca s sub COLLECT conv.i8 ret
}

.method static void 'typed references'() {
  .locals init (int32 x, typedref r)
  ldloca x mkrefany int32 stloc r
  ldloc r refanyval int32 ldc.i4.6 stind.i4 ldloc x SAY_I4
  ldloc r refanytype call class System.Type System.Type::GetTypeFromHandle(valuetype System.RuntimeTypeHandle) SAY
  ldloc r refanyval uint32 pop ret
}

.method static void 'an array of rank one may be a vector'() {
  ldc.i4.3 newarr int32 dup ldc.i4.2 ldc.i4.8 stelem.i4 ldc.i4.2 call instance int32 int32[...]::Get(int32) SAY_I4
  ldc.i4.s -5 ldc.i4.3 newobj instance void int32[...]::.ctor(int32, int32)
  dup ldc.i4.s -3 ldc.i4.s 9 call instance void int32[...]::Set(int32, int32)
  dup ldc.i4.s -3 call instance int32 int32[...]::Get(int32) SAY_I4
  ldc.i4.s -2 call instance int32 int32[...]::Get(int32) SAY_I4 ret
}
