// Arrays of every rank: bounds, sizes and covariance.

#define HIDE "call !!0 Hide<int32>(!!0)"
#define NEW "newobj instance void"
.class sealed Three extends System.ValueType { .field public uint8 a .field public uint8 b .field public uint8 c }
.class sealed Entry extends System.ValueType { .field public int32 key .field public object item .field public int64 more }
.class interface abstract IThing {}
.class Thing implements IThing { CTOR }
.class Special extends Thing { CTOR }

{{range words "-2147483648 -1 0 2 3 2147483647"}}
.method static int32 'index {{.}} of 3'() { ldc.i4.3 newarr int32 ldc.i4 {{.}} ldelem.i4 ret }
.method static int32 'hidden index {{.}} of 3'() { ldc.i4.3 HIDE newarr int32 ldc.i4 {{.}} HIDE ldelem.i4 ret }
{{end}}
.method static int32 'a native index is not cut to 32 bits'() { ldc.i4.3 newarr int32 ldc.i8 0x100000001 conv.i call !!0 Hide<native int>(!!0) ldelem.i4 ret }
.method static int32 'an index cut from 64 bits'() { ldc.i4.3 newarr int32 ldc.i8 0x100000001 call !!0 Hide<int64>(!!0) conv.i4 ldelem.i4 ret }
.method static void 'an unused element is still checked'() { ldc.i4.0 newarr int32 ldc.i4.0 ldelema int32 pop ret }
.method static void 'a negative length'() { ldc.i4.m1 HIDE newarr int32 SAY_TYPE ret }
.method static void 'a negative constant length'() { ldc.i4.m1 newarr object SAY_TYPE ret }
.method static void 'a length beyond the limit'() { ldc.i4 0x7FFFFFFF newarr int64 SAY_TYPE ret }
.method static void 'a length beyond 32 bits'() { ldc.i8 0x100000001 conv.i newarr uint8 SAY_TYPE ret }

.method static int32 Fill(int32[] a, int32 from, int32 to, int32 step) noinlining {
  .locals init (int32 done)
  .try {
    br test
  body: ldarg a ldarg from ldarg from stelem.i4 ldloc done ldc.i4.1 add stloc done ldarg from ldarg step add starg from
  test: ldarg from ldarg to blt body
    leave out
  } catch System.IndexOutOfRangeException { pop ldstr "stopped" SAY leave out }
out: ldloc done ret
}
{{range split "0 10 1;0 11 1;-1 10 1;9 10 -1;5 10 2147483647" ";"}}
.method static int32 'a loop over 10 elements, from, to, by {{.}}'() { ldc.i4 10 newarr int32 {{range words .}}ldc.i4 {{.}} {{end}}call int32 Fill(int32[], int32, int32, int32) ret }
{{end}}
.method static int32 'a loop up to and including the length'() {
  .locals init (int32[] a, int32 i, int32 sum)
  ldc.i4.4 HIDE newarr int32 stloc a
again: ldloc sum ldloc a ldloc i ldelem.i4 add stloc sum ldloc i SAY_I4 ldloc i ldc.i4.1 add dup stloc i ldloc a ldlen conv.i4 ble again
  ldloc sum ret
}

.method static void 'elements of an odd size'() {
  .locals init (valuetype Three[] a, valuetype Three t)
  ldloca t ldc.i4.m1 stfld uint8 Three::a ldloca t ldc.i4.m1 stfld uint8 Three::c
  ldc.i4.3 newarr Three dup stloc a ldc.i4.1 ldloc t stelem Three
  {{range $i := 3}}{{range words "a b c"}}ldloc a ldc.i4 {{$i}} ldelem Three ldfld uint8 Three::{{.}} SAY_I4 {{end}}
  {{end}}ret
}

.method static int32 'two names for one array'() {
  .locals init (int32[] a, uint32[] b)
  ldc.i4.1 newarr int32 dup stloc a call !!0 Hide<object>(!!0) castclass uint32[] stloc b
  ldloc a ldc.i4.0 ldc.i4.1 stelem.i4 ldloc b ldc.i4.0 ldc.i4.2 stelem uint32 ldloc a ldc.i4.0 ldelem.i4 ret
}

{{range $i, $_ := split "object ldstr \"s\";Thing NEW Special::.ctor();Special NEW Thing::.ctor();IThing NEW Special::.ctor();IThing ldstr \"s\";string ldnull;string ldc.i4.1 box int32;object[] ldc.i4.0 newarr string;object[] ldc.i4.0 newarr int32" ";"}}
{{$element := index (words .) 0}}{{$value := slice . (add (len $element) 1)}}
.method static void 'store {{$i}}, into {{$element}}[]'() {
  {{$value}} SAY_TYPE
  ldc.i4.1 newarr {{$element}} ldc.i4.0 {{$value}} stelem.ref
  ldc.i4.1 newarr {{$element}} call !!0 Hide<object[]>(!!0) ldc.i4.0 {{$value}} call !!0 Hide<object>(!!0) stelem object ldstr "stored" SAY ret
}
{{end}}
.method static void 'a wrong store that only the running code can see'() { ldc.i4.1 newarr Special call !!0 Hide<class Thing[]>(!!0) ldc.i4.0 NEW Thing::.ctor() stelem.ref ret }
.method static void 'the index is checked before the type'() { ldc.i4.1 newarr string call !!0 Hide<object[]>(!!0) ldc.i4.1 NEW Thing::.ctor() stelem.ref ret }
.method static void 'ldelema wants the exact type'() { ldc.i4.1 newarr Special call !!0 Hide<class Thing[]>(!!0) ldc.i4.0 ldelema Thing ldind.ref SAY_TYPE ret }
.method static void 'readonly ldelema does not'() { ldc.i4.1 newarr Special ldc.i4.0 readonly. ldelema Thing ldind.ref SAY_TYPE ret }

.method static void SayShape(class System.Array a) {
  .locals init (int32 d)
  ldarg a SAY_TYPE ldarg a callvirt instance int32 System.Array::get_Length() SAY_I4
again:
  ldstr "{0}+{1}" ldarg a ldloc d callvirt instance int32 System.Array::GetLowerBound(int32) box int32
  ldarg a ldloc d callvirt instance int32 System.Array::GetLength(int32) box int32 call string string::Format(string, object, object) SAY
  ldloc d ldc.i4.1 add dup stloc d ldarg a callvirt instance int32 System.Array::get_Rank() blt again
  ret
}
#define SHAPE "call void SayShape(class System.Array)"
#define GRID "ldc.i4.m1 ldc.i4.2 ldc.i4 10 ldc.i4.3 NEW int64[,]::.ctor(int32, int32, int32, int32)"
.method static void 'rank 2 with lower bounds'() { GRID SHAPE ret }
.method static void 'rank 1 with a lower bound'() { ldc.i4.5 ldc.i4.2 NEW int32[5...]::.ctor(int32, int32) dup SHAPE ldc.i4.6 call instance int32 int32[5...]::Get(int32) SAY_I4 ret }
.method static void 'rank 1 from zero is a vector'() { ldc.i4.2 NEW int32[0...]::.ctor(int32) dup SHAPE
  dup ldc.i4.1 ldc.i4.8 call instance void int32[0...]::Set(int32, int32) ldc.i4.1 call instance int32 int32[0...]::Get(int32) SAY_I4 ret }
.method static void 'a vector by its constructor'() { ldc.i4.2 NEW string[]::.ctor(int32) dup SHAPE ldc.i4.1 call instance string string[]::Get(int32) SAY_TYPE ret }
.method static void 'a jagged array by its constructor'() { ldc.i4.2 ldc.i4.3 NEW int32[][]::.ctor(int32, int32) dup SHAPE ldc.i4.1 ldelem.ref SHAPE ret }
.method static void 'an empty dimension'() { ldc.i4.3 ldc.i4.0 NEW int32[,]::.ctor(int32, int32) SHAPE ret }
.method static void 'a negative dimension'() { ldc.i4.3 ldc.i4.m1 NEW int32[,]::.ctor(int32, int32) SHAPE ret }
.method static void 'dimensions whose product overflows'() { ldc.i4 65536 dup NEW uint8[,]::.ctor(int32, int32) SHAPE ret }
{{range split "-1 10;0 12;-2 10;1 10;0 9;-1 13" ";"}}
.method static int64 'element {{.}} of [-1..0, 10..12]'() { GRID {{range words .}}ldc.i4 {{.}} {{end}}call instance int64 int64[,]::Get(int32, int32) ret }
{{end}}
.method static int64 'rows lie one after another'() {
  .locals init (int64[,] g)
  GRID dup stloc g ldc.i4.0 ldc.i4 11 ldc.i8 42 call instance void int64[,]::Set(int32, int32, int64)
  ldloc g ldc.i4.m1 ldc.i4 10 call instance int64& int64[,]::Address(int32, int32) ldc.i4 32 add ldind.i8 ret
}

#define EIGHT "int32, int32, int32, int32, int32, int32, int32, int32"
.method static void 'rank 8, of structs with references'() {
  .maxstack 11
  .locals init (valuetype Entry[,,,,,,,] a, valuetype Entry e)
  {{range 8}}ldc.i4.2 {{end}}NEW valuetype Entry[,,,,,,,]::.ctor(EIGHT) dup stloc a SHAPE
  ldloca e ldc.i4 9 CELL stfld object Entry::item
  ldloc a {{range 8}}ldc.i4.1 {{end}}ldloc e call instance void valuetype Entry[,,,,,,,]::Set(EIGHT, valuetype Entry)
  ldloca e initobj Entry COLLECT
  ldloc a {{range 8}}ldc.i4.1 {{end}}call instance valuetype Entry valuetype Entry[,,,,,,,]::Get(EIGHT) ldfld object Entry::item castclass Cell UNCELL SAY_I4 ret
}
.method static void 'Set checks covariance'() { ldc.i4.1 ldc.i4.1 NEW string[,]::.ctor(int32, int32) ldc.i4.0 ldc.i4.0 NEW Thing::.ctor() call instance void object[,]::Set(int32, int32, object) ret }
.method static void 'Address wants the exact type'() { ldc.i4.1 ldc.i4.1 NEW string[,]::.ctor(int32, int32) ldc.i4.0 ldc.i4.0 call instance object& object[,]::Address(int32, int32) ldind.ref SAY_TYPE ret }
