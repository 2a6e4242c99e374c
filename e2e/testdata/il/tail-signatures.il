// Any signature can tail-call any other. Each shape checks the arguments it was given
// and passes new ones to a shape picked at random, so every ordered pair is taken many times.

.class sealed Bytes extends System.ValueType { .field public uint8 a .field public uint8 pad .field public uint8 z }
.class sealed Floats extends System.ValueType { .field public float32 a .field public float32 pad .field public float32 z }
.class sealed Mixed extends System.ValueType { .field public float64 a .field public int32 z }
.class sealed Pair extends System.ValueType { .field public class Cell a .field public int64 z }
.class sealed Large extends System.ValueType { .field public int16 a .field public object pad .field public float64 pad2 .field public class Cell z }
.class sealed Huge extends System.ValueType { .field public class Cell a {{range 30}}.field public int64 pad{{.}} {{end}}.field public float32 z }

.typedef int8 as I1
.typedef uint16 as U2
.typedef int32 as I4
.typedef int64 as I8
.typedef float32 as R4
.typedef float64 as R8
.typedef class Cell as Ref
.typedef int32& as Ptr
{{range words "Bytes Floats Mixed Pair Large Huge"}}.typedef valuetype {{.}} as V{{.}}
{{end}}

// MakeT gives a T that stands for the low seven bits of its argument; ReadT gives those back.
.class abstract sealed Values {
  .field public static class Cell[] cells
  .field public static int32 wrong
  .method static void .cctor() {
    ldc.i4 128 newarr Cell stsfld class Cell[] Values::cells
    {{range 128}}ldsfld class Cell[] Values::cells ldc.i4 {{.}} ldc.i4 {{.}} CELL stelem.ref
    {{end}}ret
  }
}
#define LOW "ldarg.0 ldc.i4 127 and"
.method static I1 MakeI1(int32) { LOW not ret }
.method static int32 ReadI1(I1) { ldarg.0 not ret }
.method static U2 MakeU2(int32) { LOW ldc.i4 0xFF00 add ret }
.method static int32 ReadU2(U2) { ldarg.0 ldc.i4 0xFF00 sub ret }
.method static I4 MakeI4(int32) { LOW neg ret }
.method static int32 ReadI4(I4) { ldarg.0 neg ret }
.method static I8 MakeI8(int32) { LOW conv.i8 ldc.i8 0x100000001 mul ret }
.method static int32 ReadI8(I8) { ldarg.0 ldc.i4 32 shr conv.i4 ldarg.0 conv.i4 and ret }
.method static R4 MakeR4(int32) { LOW conv.r4 ret }
.method static int32 ReadR4(R4) { ldarg.0 conv.i4 ret }
.method static R8 MakeR8(int32) noinlining { LOW conv.r8 ret }
.method static int32 ReadR8(R8) noinlining { ldarg.0 conv.i4 ret }
.method static Ref MakeRef(int32) {
  // Now and then a new object, so that a stressed collector moves the arguments made so far.
  ldarg.0 ldc.i4 61 rem brtrue old LOW CELL ret
old: ldsfld class Cell[] Values::cells LOW ldelem.ref ret
}
.method static int32 ReadRef(Ref) { ldarg.0 UNCELL ret }
.method static Ptr MakePtr(int32) { ldarg.0 call Ref MakeRef(int32) ldflda int32 Cell::n ret }
.method static int32 ReadPtr(Ptr) { ldarg.0 ldind.i4 ret }
.method static uint8 MakeU1(int32) { LOW ret }
.method static int32 ReadU1(uint8) { ldarg.0 ret }
.method static int16 MakeI2(int32) { LOW ret }
.method static int32 ReadI2(int16) { ldarg.0 ret }
.typedef uint8 as U1
.typedef int16 as I2

{{range words "Bytes,U1,U1 Floats,R4,R4 Mixed,R8,I4 Pair,Ref,I8 Large,I2,Ref Huge,Ref,R4"}}
{{$s := index (split . ",") 0}}{{$a := index (split . ",") 1}}{{$z := index (split . ",") 2}}
.method static V{{$s}} MakeV{{$s}}(int32) {
  .locals init (V{{$s}} v)
  ldloca v ldarg.0 call {{$a}} Make{{$a}}(int32) stfld {{$a}} {{$s}}::a
  ldloca v ldarg.0 not call {{$z}} Make{{$z}}(int32) stfld {{$z}} {{$s}}::z
  ldloc v ret
}
.method static int32 ReadV{{$s}}(V{{$s}} v) {
  ldarg v ldfld {{$a}} {{$s}}::a call int32 Read{{$a}}({{$a}}) dup
  ldarga v ldfld {{$z}} {{$s}}::z call int32 Read{{$z}}({{$z}}) add ldc.i4 127 beq whole
  pop ldc.i4.m1
whole: ret
}
{{end}}

.method static void Check(int32 seed, int32 got) noinlining {
  LOW ldarg got beq fine
  ldsfld int32 Values::wrong ldc.i4.1 add stsfld int32 Values::wrong
fine: ret
}

{{$shapes := list
  (words "")
  (words "Ref R8")
  (words "I8 I1 Ref U2 Ptr I4 Ref")
  (words "I1 U2 I4 I8 Ref Ptr I1 U2 I4 I8 Ref Ptr")
  (words "R4 R8 R4 R8 R4 R8 R4 R8 R4 R8 R4")
  (words "VBytes VFloats VMixed VPair VPair VPair VMixed VFloats VFloats VFloats VBytes")
  (words "VLarge I4")
  (words "I8 VHuge R8 VLarge Ref VHuge")}}
{{define "params"}}int32{{range .}}, {{.}}{{end}}{{end}}

{{range words "I8,call R4,callvirt VPair,calli VMixed,call VHuge,callvirt VLarge,calli"}}
{{$result := index (split . ",") 0}}{{$op := index (split . ",") 1}}
.class Returning{{$result}} {
  CTOR
  {{range $i, $shape := $shapes}}
  .method public newslot virtual instance {{$result}} Shape{{$i}}({{template "params" $shape}}) {
    .maxstack 16
    {{range $k, $type := $shape}}ldarg.1 ldc.i4 {{$k}} add ldarg {{add $k 2}} call int32 Read{{$type}}({{$type}}) call void Check(int32, int32)
    {{end}}
    ldarg.1 ldc.i4.1 sub dup starg 1 brfalse bottom
    ldarg.1 dup mul ldc.i4 0x9E3779B1 mul ldc.i4 29 shr.un
    switch (to0, to1, to2, to3, to4, to5, to6, to7)
  bottom:
    call void Cases::SayDepth() ldc.i4 99 tail. call {{$result}} Make{{$result}}(int32) ret
    {{range $j, $next := $shapes}}
  to{{$j}}:
    ldarg.0 ldarg.1 {{range $k, $type := $next}}ldarg.1 ldc.i4 {{$k}} add call {{$type}} Make{{$type}}(int32) {{end}}
    {{if eq $op "calli"}}ldftn{{else}}tail. {{$op}}{{end}} instance {{$result}} Returning{{$result}}::Shape{{$j}}({{template "params" $next}})
    {{if eq $op "calli"}}tail. calli instance {{$result}}({{template "params" $next}}){{end}} ret
    {{end}}
  }
  {{end}}
}
.method static int32 '{{$op}} returning {{$result}}, then the count of wrong arguments'() {
  ldc.i4.0 stsfld int32 Values::wrong
  newobj instance void Returning{{$result}}::.ctor() ldc.i4 20000 callvirt instance {{$result}} Returning{{$result}}::Shape0(int32)
  call int32 Read{{$result}}({{$result}}) SAY_I4
  ldsfld int32 Values::wrong ret
}
{{end}}
