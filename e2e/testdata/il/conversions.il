// Every conversion at the edges of every range. The result is that of an unknown operand;
// where a constant in its place gives another, that follows a "but".

{{$i4 := words "0 -1 127 128 -128 -129 255 256 32767 32768 -32769 65535 65536 2147483647 -2147483648"}}
{{$i8 := words "0 -1 128 -129 256 65535 2147483647 2147483648 -2147483649 4294967295 4294967296 9007199791611905 9223372036854775807 -9223372036854775808 -9223371487098961919"}}
{{$r8 := words "-0.0 -0.9 -1.0 127.9 -128.9 255.9 256.0 65535.5 2147483647.9 2147483648.0 -2147483648.9 -2147483649.0 4294967295.9 4294967296.0 9223372036854775808.0 -9223372036854775808.0 18446744073709549568.0 18446744073709551616.0 1e300 float64(0xFFF0000000000000) float64(0xFFF8000000000000)"}}
{{$r4 := words "-0.9 -1.0 255.9 2147483520.0 2147483648.0 -2147483648.0 4294967296.0 9223372036854775808.0 18446744073709551616.0 -1e30 float32(0xFFC00000)"}}

.method static object Try<A, R>(native int code, !!A a, int32 form) {
  .locals init (object result)
  .try { ldarg a ldarg form ldarg code calli !!R(!!A, int32) box !!R stloc result leave out }
  catch System.ArithmeticException { pop ldstr "overflow" stloc result leave out }
out: ldloc result callvirt instance string object::ToString() ret
}
.method static void Compare<A, R>(native int code, !!A a, int32 column) noinlining {
  ldarg code ldarg a ldc.i4.m1 call object Try<!!A, !!R>(native int, !!0, int32) dup SAY
  ldarg code ldarg a ldarg column call object Try<!!A, !!R>(native int, !!0, int32)
  call bool object::Equals(object, object) brtrue same
  ldstr "but" SAY ldarg code ldarg a ldarg column call object Try<!!A, !!R>(native int, !!0, int32) SAY
same: ret
}

{{/* The arguments are the instructions, the result's type, and the operand's type, load and values. */}}
{{define "table"}}{{$R := index . 1}}{{$A := index . 2}}{{$ld := index . 3}}{{$values := index . 4}}
{{range $op := index . 0}}
.method static {{$R}} 'forms of {{$A}} {{$op}}'({{$A}} a, int32 form) noinlining {
  ldarg form switch ({{range $i, $v := $values}}{{if $i}}, {{end}}constant{{$i}}{{end}})
  ldarg a {{$op}} ret
  {{- range $i, $v := $values}}
constant{{$i}}: {{$ld}} {{$v}} {{$op}} ret
  {{- end}}
}
.method static void '{{$A}} {{$op}}'() {
  {{- range $i, $v := $values}}
  ldftn {{$R}} 'forms of {{$A}} {{$op}}'({{$A}}, int32) {{$ld}} {{$v}} ldc.i4 {{$i}} call void Compare<{{$A}}, {{$R}}>(native int, !!0, int32)
  {{- end}}
  ret
}
{{end}}{{end}}

{{range $from := list (list "int32" "ldc.i4" $i4) (list "int64" "ldc.i8" $i8) (list "float64" "ldc.r8" $r8) (list "float32" "ldc.r4" $r4)}}
{{$A := index $from 0}}{{$ld := index $from 1}}{{$values := index $from 2}}
{{range words "i1 u1 i2 u2 i4 u4"}}{{template "table" list (list (print "conv." .) (print "conv.ovf." .) (print "conv.ovf." . ".un")) "int32" $A $ld $values}}{{end}}
{{range words "i8 u8"}}{{template "table" list (list (print "conv." .) (print "conv.ovf." .) (print "conv.ovf." . ".un")) "int64" $A $ld $values}}{{end}}
{{range words "i u"}}{{template "table" list (list (print "conv." . " conv.i8") (print "conv.ovf." . " conv.i8") (print "conv.ovf." . ".un conv.i8")) "int64" $A $ld $values}}{{end}}
{{template "table" list (list "conv.r8" "conv.r4 conv.r8") "float64" $A $ld $values}}
{{template "table" list (list "neg") $A $A $ld $values}}
{{if eq (slice $A 0 1) "i"}}
{{template "table" list (list "not") $A $A $ld $values}}
{{template "table" list (list "conv.r.un conv.r8" "conv.r.un conv.r4 conv.r8") "float64" $A $ld $values}}
{{else}}
{{template "table" list (list "ckfinite") $A $A $ld $values}}
{{end}}
{{end}}

// A store to a small location cuts the value, and a load widens it again.
{{range $type := words "int8 uint8 int16 uint16 char"}}
.class Holds_{{$type}} { CTOR .field public {{$type}} before .field public {{$type}} f .field public {{$type}} after .field public static {{$type}} s }
.method static int32 Take_{{$type}}({{$type}} v) { ldarg v ret }
.method static int32 Assign_{{$type}}({{$type}} v, int32 n) { ldarg n starg v ldarg v ret }
.method static {{$type}} Give_{{$type}}(int32 v) { ldarg v ret }
.method static void '{{$type}} as a local, argument, result, field, static and element'() {
  .locals init (int32 n, {{$type}} small, class Holds_{{$type}} h)
  ldc.i4 0x1234F6F8 call !!0 Hide<int32>(!!0) stloc n
  ldloc n stloc small ldloc small SAY_I4
  ldloc n call int32 Take_{{$type}}({{$type}}) SAY_I4
  ldc.i4.0 ldloc n call int32 Assign_{{$type}}({{$type}}, int32) SAY_I4
  ldloc n call {{$type}} Give_{{$type}}(int32) SAY_I4
  newobj instance void Holds_{{$type}}::.ctor() dup stloc h ldloc n stfld {{$type}} Holds_{{$type}}::f
  ldloc h ldfld {{$type}} Holds_{{$type}}::f ldloc h ldfld {{$type}} Holds_{{$type}}::before add ldloc h ldfld {{$type}} Holds_{{$type}}::after add SAY_I4
  ldloc n stsfld {{$type}} Holds_{{$type}}::s ldsfld {{$type}} Holds_{{$type}}::s SAY_I4
  ldc.i4.2 newarr {{$type}} dup ldc.i4.1 ldloc n stelem {{$type}} ldc.i4.1 ldelem {{$type}} SAY_I4
  ret
}
{{end}}

.method static float64 'a float32 local rounds a float64'() { .locals init (float32 f) ldc.r8 0.1 call !!0 Hide<float64>(!!0) stloc f ldloc f ret }
.method static float64 'float32 meets float64'() { ldc.r4 0.1 call !!0 Hide<float32>(!!0) ldc.r8 0.1 add ret }
.method static float64 'float32 and float64 merge'() { ldc.i4.1 call !!0 Hide<int32>(!!0) brtrue narrow ldc.r8 0.1 br out narrow: ldc.r4 0.1 out: ret }
.method static int64 'int32 meets native int'() { ldc.i4.m1 call !!0 Hide<int32>(!!0) ldc.i8 0x100000000 conv.i add conv.i8 ret }
.method static int64 'an int32 is stored to a native int'() { .locals init (native int n) ldc.i4.m1 call !!0 Hide<int32>(!!0) stloc n ldloc n conv.i8 ret }
.method static int64 'the upper half is gone after conv.i4'() { ldc.i8 0x7700000005 call !!0 Hide<int64>(!!0) conv.i4 conv.u8 ret }
.method static int32 'a switch is unsigned'() { ldc.i4.m1 call !!0 Hide<int32>(!!0) switch (a, a) ldc.i4.7 ret a: ldc.i4.0 ret }
.method static int32 'the bits of a local through its address'() { .locals init (float32 f) ldc.r4 1.0 stloc f ldloca f ldind.i4 ret }
.method static int64 'part of a local through its address'() { .locals init (int64 n) ldc.i8 -1 stloc n ldloca n ldc.i4.1 add ldc.i4.0 stind.i2 ldloc n ret }
.method static void 'an unused division still throws'() { ldc.i4.1 ldc.i4.0 call !!0 Hide<int32>(!!0) div pop ret }
.method static void 'an unused checked sum still throws'() { ldc.i4 0x7FFFFFFF call !!0 Hide<int32>(!!0) ldc.i4.1 add.ovf pop ret }
