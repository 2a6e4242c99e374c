// Each use of null throws, whether or not its result is used and however far the field lies from the start.

.class sealed Pair extends System.ValueType {
  .field public object a .field public int64 b
  .method public instance int64 B() { ldarg.0 ldfld int64 Pair::b ret }
}
.class interface abstract IThing { .method public newslot abstract virtual instance void Do() {} }
.class Thing {
  .field public uint8 small .field public float64 real .field public valuetype Pair pair
  .method public instance void Plain() { ldstr "entered" SAY ret }
  .method public instance void Empty() { ret }
  .method public newslot virtual instance void Virtual() { ret }
  .method public newslot virtual instance void Generic<T>() { ret }
}
{{$offsets := words "2040 4088 4096 65536 1048576 100000000"}}
{{range $offsets}}.class explicit Far{{.}} { .field [{{.}}] public int64 n }
{{end}}
.class sequential sealed Block extends System.ValueType { .size 20000 .field public int32 first }

{{range $how, $null := list "ldnull" "ldnull call !!0 Hide<object>(!!0)"}}{{$how = index (words "known hidden") $how}}
{{$zero := "ldc.i4.0 conv.u"}}{{if eq $how "hidden"}}{{$zero = "ldc.i4.0 conv.u call !!0 Hide<native int>(!!0)"}}{{end}}
{{$array := print $null " castclass int32[]"}}
.method static int32 '{{$how}} ldfld'() { {{$null}} UNCELL ret }
.method static void '{{$how}} ldfld, unused'() { {{$null}} UNCELL pop ret }
.method static int32 '{{$how}} ldfld, times zero'() { {{$null}} UNCELL ldc.i4.0 mul ret }
.method static float64 '{{$how}} ldfld as an operand'() { ldc.r8 1 {{$null}} ldfld float64 Thing::real add ret }
.method static void '{{$how}} ldfld in a comparison'() { {{$null}} ldfld uint8 Thing::small brtrue next next: ret }
.method static void '{{$how}} ldfld of a struct'() { {{$null}} ldfld valuetype Pair Thing::pair pop ret }
.method static void '{{$how}} ldflda'() { {{$null}} ldflda int32 Cell::n pop ret }
.method static int64 '{{$how}} method of an inner struct'() { {{$null}} ldflda valuetype Pair Thing::pair call instance int64 Pair::B() ret }
.method static void '{{$how}} stfld, after its value'() { {{$null}} ldstr "value" SAY ldc.i4.1 stfld int32 Cell::n ldstr "wrong" SAY ret }
.method static void '{{$how}} stfld of a reference'() { {{$null}} ldc.i4.1 CELL stfld class Cell Cell::next ret }
.method static void '{{$how}} stfld of a struct'() { .locals init (valuetype Pair p) {{$null}} ldloc p stfld valuetype Pair Thing::pair ret }
{{range $offsets}}
.method static int64 '{{$how}} ldfld at {{.}}'() { {{$null}} ldfld int64 Far{{.}}::n ret }
.method static void '{{$how}} stfld at {{.}}'() { {{$null}} ldc.i8 1 stfld int64 Far{{.}}::n ret }
{{end}}
.method static void '{{$how}} call does not check'() { {{$null}} call instance void Thing::Plain() ret }
.method static void '{{$how}} callvirt of a plain method'() { {{$null}} callvirt instance void Thing::Plain() ret }
.method static void '{{$how}} callvirt of an empty method'() { {{$null}} callvirt instance void Thing::Empty() ret }
.method static void '{{$how}} virtual call'() { {{$null}} callvirt instance void Thing::Virtual() ret }
.method static void '{{$how}} generic virtual call'() { {{$null}} callvirt instance void Thing::Generic<int32>() ret }
.method static void '{{$how}} interface call'() { {{$null}} callvirt instance void IThing::Do() ret }
.method static void '{{$how}} delegate call'() { {{$null}} callvirt instance void System.Action::Invoke() ret }
.method static void '{{$how}} ldvirtftn'() { {{$null}} ldvirtftn instance void Thing::Virtual() call !!0 Hide<native int>(!!0) pop ret }
.method static void '{{$how}} GetType'() { {{$null}} callvirt instance class System.Type object::GetType() pop ret }
.method static int32 '{{$how}} string length'() { {{$null}} callvirt instance int32 string::get_Length() ret }
.method static void '{{$how}} ldlen'() { {{$array}} ldlen pop ret }
.method static int32 '{{$how}} ldelem'() { {{$array}} ldc.i4 1000000 ldelem.i4 ret }
.method static int32 '{{$how}} ldelem at a negative index'() { {{$array}} ldc.i4.m1 ldelem.i4 ret }
.method static void '{{$how}} ldelema'() { {{$array}} ldc.i4.0 ldelema int32 pop ret }
.method static void '{{$how}} stelem.ref'() { {{$null}} castclass object[] ldc.i4.0 ldstr "x" stelem.ref ret }
.method static int32 '{{$how}} element of a rank-2 array'() { {{$null}} ldc.i4.0 ldc.i4.0 call instance int32 int32[,]::Get(int32, int32) ret }
.method static int32 '{{$how}} unbox'() { {{$null}} unbox int32 ldind.i4 ret }
.method static void '{{$how}} unbox.any'() { {{$null}} unbox.any Pair pop ret }
.method static void '{{$how}} casts pass null'() { {{$null}} castclass Thing isinst IThing unbox.any string SAY_TYPE ret }
.method static void '{{$how}} throw'() { {{$null}} throw }
.method static void '{{$how}} ldind'() { {{$zero}} ldind.i8 pop ret }
.method static void '{{$how}} stind'() { {{$zero}} ldc.r4 1 stind.r4 ret }
.method static void '{{$how}} stind.ref'() { {{$zero}} ldstr "x" stind.ref ret }
.method static void '{{$how}} ldobj'() { {{$zero}} ldobj Pair call !!0 Hide<valuetype Pair>(!!0) pop ret }
.method static void '{{$how}} initobj'() { {{$zero}} initobj Pair ret }
.method static void '{{$how}} initobj of a large struct'() { {{$zero}} initobj Block ret }
.method static void '{{$how}} cpobj from a large struct'() { .locals init (valuetype Block b) ldloca b {{$zero}} cpobj Block ldloca b call void Use(void*) ret }
.method static void '{{$how}} cpobj to a large struct'() { .locals init (valuetype Block b) {{$zero}} ldloca b cpobj Block ret }
.method static void '{{$how}} cpblk'() { .locals init (valuetype Block b) ldloca b {{$zero}} ldc.i4 5000 call !!0 Hide<int32>(!!0) cpblk ret }
.method static void '{{$how}} initblk'() { {{$zero}} ldc.i4.0 ldc.i4 5000 call !!0 Hide<int32>(!!0) initblk ret }
.method static void '{{$how}} cpblk of no bytes'() { {{$zero}} {{$zero}} ldc.i4.0 call !!0 Hide<int32>(!!0) cpblk ret }
{{end}}
.method static void Use(void* p) noinlining { ret }

.method static int32 SumWhile(class Cell c, int32 rounds) noinlining {
  .locals init (int32 sum)
  br test
body: ldstr "round" SAY ldloc sum ldarg c UNCELL add stloc sum
test: ldarg rounds dup ldc.i4.1 sub starg rounds brtrue body
  ldloc sum ret
}
.method static int32 'a load in a loop that never runs'() { ldnull ldc.i4.0 call int32 SumWhile(class Cell, int32) ret }
.method static int32 'a load in a loop stays after its side effects'() { ldnull ldc.i4.2 call int32 SumWhile(class Cell, int32) ret }

.method static int32 Order(class Cell c, int32 d) noinlining { ldarg c UNCELL ldc.i4.1 ldarg d div add ret }
.method static int32 Reversed(class Cell c, int32 d) noinlining { ldc.i4.1 ldarg d div ldarg c UNCELL add ret }
.method static int32 'a load before a division'() { ldnull ldc.i4.0 call int32 Order(class Cell, int32) ret }
.method static int32 'a division before a load'() { ldnull ldc.i4.0 call int32 Reversed(class Cell, int32) ret }

.method static int32 'references survive the trap'() {
  .locals init (class Cell c, int32 sum)
  ldc.i4.3 CELL stloc c
again:
  .try { ldloc c ldfld class Cell Cell::next UNCELL stloc sum leave out }
  catch System.NullReferenceException { pop ldloc sum ldloc c UNCELL add stloc sum leave next }
next: ldloc sum ldc.i4 300 blt again
out: ldloc sum ret
}
