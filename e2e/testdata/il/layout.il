// Sizes, offsets and overlapping fields, and the copying of structs.

.class sequential sealed Empty extends System.ValueType {}
{{range words "1 2 4 8"}}.class sequential sealed Packed{{.}} extends System.ValueType { .pack {{.}} .field public uint8 a .field public int64 b .field public int16 c }
{{end}}
.class sequential sealed Sized extends System.ValueType { .size 37 .field public uint8 a }
.class sequential sealed Nested extends System.ValueType { .field public uint8 a .field public valuetype Packed2 b .field public valuetype Empty c }
.class sequential sealed Duo`2<A, B> extends System.ValueType { .field public !A a .field public !B b }
.class explicit sealed Union extends System.ValueType {
  .field [0] public int64 whole .field [0] public float64 real .field [0] public int32 low .field [4] public int32 high .field [3] public uint16 odd
}
.class explicit sealed Refs extends System.ValueType { .field [8] public object a .field [8] public class Cell b .field [0] public int32 n }
.class explicit sealed Overlapped extends System.ValueType { .field [0] public object a .field [0] public int64 b }
.class explicit sealed Misaligned extends System.ValueType { .field [4] public object a }

.method static void 'sizeof'() {
  {{range split "Empty;Packed1;Packed2;Packed4;Packed8;Sized;Nested;Union;Refs;string;native int;valuetype Duo`2<uint8, float64>;valuetype Duo`2<int16, uint8>;valuetype Duo`2<uint8, object>;valuetype System.Nullable`1<int16>" ";"}}sizeof {{.}} SAY_I4
  {{end}}ret
}
{{range words "1 2 4 8"}}
.method static void 'offsets at pack {{.}}'() {
  .locals init (valuetype Packed{{.}} p)
  ldloca p ldflda int64 Packed{{.}}::b ldloca p sub conv.i4 SAY_I4 ldloca p ldflda int16 Packed{{.}}::c ldloca p sub conv.i4 SAY_I4 ret
}
{{end}}
.method static void 'fields of a union share bytes'() {
  .locals init (valuetype Union u, valuetype Union v)
  ldloca u ldc.r8 1.5 call !!0 Hide<float64>(!!0) stfld float64 Union::real ldloc u ldfld int32 Union::high SAY_I4
  ldloca u ldc.i4 0xABCD stfld uint16 Union::odd ldloc u stloc v
  ldloc v ldfld int32 Union::low SAY_I4 ldloc v call !!0 Hide<valuetype Union>(!!0) ldfld int64 Union::whole SAY_I8 ret
}
.method static int32 'references may overlap references'() {
  .locals init (valuetype Refs r)
  ldloca r ldc.i4.4 CELL stfld object Refs::a COLLECT ldloc r ldfld class Cell Refs::b UNCELL ret
}
{{range words "Overlapped Misaligned"}}
.method static void Use{{.}}() noinlining { ldc.i4.1 newarr {{.}} SAY_TYPE ret }
.method static void 'a reference that is {{.}}'() { call void Use{{.}}() ret }
{{end}}

.class explicit Overlay { CTOR .field [0] public int64 whole .field [4] public int32 high }
.method static int64 'fields of an explicit class share bytes'() {
  newobj instance void Overlay::.ctor() call !!0 Hide<class Overlay>(!!0) dup ldc.i8 1 stfld int64 Overlay::whole
  dup ldc.i4.1 stfld int32 Overlay::high ldfld int64 Overlay::whole ret
}

// A struct of any size travels whole, and touches nothing beside it.
{{range words "1 2 3 5 7 8 9 12 15 16 17 24 31 33 64 65 127 300 5000"}}
.class sequential sealed Bytes{{.}} extends System.ValueType { .pack 1 .size {{.}} .field public uint8 first }
{{end}}
.method static int32 Digest(uint8& p, int32 n) noinlining {
  .locals init (int32 h)
again: ldloc h ldc.i4 31 mul ldarg p ldind.u1 add stloc h ldarg p ldc.i4.1 add starg p ldarg n ldc.i4.1 sub dup starg n brtrue again
  ldloc h ret
}
.method static void Travel<T>() {
  .locals init (!!T[] a, int32 i)
  ldc.i4.5 newarr !!T stloc a
again:
  ldloc a ldc.i4.0 ldelema !!T ldloc i add ldloc i ldc.i4.7 mul ldc.i4.1 add stind.i1
  ldloc i ldc.i4.1 add dup stloc i sizeof !!T ldc.i4.5 mul blt again
  ldloc a ldc.i4.1 ldloc a ldc.i4.4 ldelem !!T call !!0 Hide<!!T>(!!0) box !!T call !!0 Hide<object>(!!0) unbox.any !!T stelem !!T
  ldloc a ldc.i4.3 ldelema !!T initobj !!T
  ldloc a ldc.i4.0 ldelema !!T sizeof !!T ldc.i4.5 mul call int32 Digest(uint8&, int32) SAY_I4 ret
}
.method static void 'structs of each size'() {
  {{range words "1 2 3 5 7 8 9 12 15 16 17 24 31 33 64 65 127 300 5000"}}call void Travel<valuetype Bytes{{.}}>()
  {{end}}ret
}

#define DUO "valuetype Duo`2<int64, int64>"
#define A "!0 valuetype Duo`2<int64, int64>::a"
#define B "!1 valuetype Duo`2<int64, int64>::b"
#define QUAD "valuetype Duo`2<DUO, DUO>"
.method static int64 'a value on the stack is a copy'() { .locals init (DUO d) ldloc d ldloca d ldc.i8 1 stfld A ldfld A ret }
.method static int32 'so is a scalar'() { .locals init (int32 n) ldloc n ldloca n ldc.i4.5 stind.i4 ldloc n ldc.i4.7 stloc n add ldloc n add ret }
.method static int64 Change(DUO copy, DUO& original) { ldarg original ldc.i8 2 stfld A ldarga copy ldc.i8 3 stfld B ldarg copy ldfld A ret }
.method static int64 'an argument is a copy'() { .locals init (DUO d) ldloc d ldloca d call int64 Change(DUO, DUO&) SAY_I8 ldloc d ldfld B ret }
.method static QUAD Swapped(QUAD& q) noinlining {
  .locals init (QUAD r)
  ldloca r ldarg q ldfld !1 QUAD::b stfld !0 QUAD::a ldloca r ldarg q ldfld !0 QUAD::a stfld !1 QUAD::b ldloc r ret
}
.method static int64 'a result may replace what it is made from'() {
  .locals init (QUAD q)
  ldloca q ldflda !0 QUAD::a ldc.i8 6 stfld B ldloca q call QUAD Swapped(QUAD&) stloc q ldloc q ldfld !1 QUAD::b ldfld B ret
}
.method static int64 'the address of one of two locals'() {
  .locals init (DUO x, DUO y)
  ldc.i4.1 call !!0 Hide<int32>(!!0) brtrue second ldloca x br store second: ldloca y
store: ldc.i8 8 stfld B ldloc x ldfld B ldc.i8 10 mul ldloc y ldfld B add ret
}
.method static int64 'structs swap in a loop'() {
  .locals init (DUO x, DUO y, int32 i)
  ldloca x ldc.i8 1 stfld A
again:
  ldloc x ldloc y stloc x stloc y ldloca x ldloc x ldfld A ldloc y ldfld A add stfld A
  ldloc i ldc.i4.1 add dup stloc i ldc.i4 50 blt again
  ldloc x ldfld A ret
}

.data Table = bytearray (01 00 00 00 FF FF FF FF)
.class Mapped { .field public static valuetype Union table at Table }
.method static void 'a static in the image'() { ldsflda valuetype Union Mapped::table ldfld int32 Union::high SAY_I4 ldsfld valuetype Union Mapped::table ldfld int32 Union::low SAY_I4 ret }

.method static int32 'localloc in a loop gives fresh, zeroed memory'() {
  .locals init (int32* previous, int32* p, int32 i, int32 sum)
again:
  ldc.i4 5000 localloc stloc p ldloc sum ldloc p ldc.i4 4996 add ldind.i4 add stloc sum
  ldloc p ldc.i4 4996 add ldloc i stind.i4
  ldloc i brfalse first ldloc sum ldloc previous ldc.i4 4996 add ldind.i4 add stloc sum
first: ldloc p stloc previous ldloc i ldc.i4.1 add dup stloc i ldc.i4 10 blt again
  ldloc sum ret
}
