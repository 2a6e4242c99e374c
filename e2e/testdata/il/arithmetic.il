// Every operator on the values where operators go wrong. Each line is one left operand against all right ones.
// The result is that of two unknown operands; where constants in their place give another, that follows a "but".

{{$i4 := words "0 1 -1 2 -3 7 10 -16 31 641 65536 2147483647 -2147483648"}}
{{$i8 := words "0 1 -1 2 -3 7 10 -16 2147483648 4294967297 1000000007 9223372036854775807 -9223372036854775808"}}
{{$r8 := words "0.0 -0.0 1.0 -2.5 3.0 1e308 5e-324 float64(0x7FF0000000000000) float64(0xFFF0000000000000) float64(0xFFF8000000000000)"}}
{{$r4 := words "0.0 -0.0 1.0 -2.5 0.1 3e38 1e-45 float32(0x7F800000) float32(0xFFC00000)"}}
{{$integer := words "add sub mul div rem div.un rem.un and or xor add.ovf sub.ovf mul.ovf add.ovf.un sub.ovf.un mul.ovf.un"}}
{{$compare := words "ceq cgt clt cgt.un clt.un beq bne.un bge bgt ble blt bge.un bgt.un ble.un blt.un"}}

// Form -1 has unknown operands. Then each column has three: a constant on the right, on the left, and on both sides.
.class abstract sealed Forms {
  .method static object Try<A, B, R>(native int code, !!A a, !!B b, int32 form) {
    .locals init (object result)
    .try { ldarg a ldarg b ldarg form ldarg code calli !!R(!!A, !!B, int32) box !!R stloc result leave out }
    catch System.DivideByZeroException { pop ldstr "zero" stloc result leave out }
    catch System.OverflowException { pop ldstr "overflow" stloc result leave out }
  out: ldloc result ret
  }

  .method public static void Compare<A, B, R>(native int code, !!A a, !!B b, int32 column) noinlining {
    .locals init (object first, object other, int32 form)
    ldarg code ldarg a ldarg b ldc.i4.m1 call object Forms::Try<!!A, !!B, !!R>(native int, !!0, !!1, int32) dup stloc first SAY
  again:
    ldarg code ldarg a ldarg b ldarg column ldc.i4.3 mul ldloc form add call object Forms::Try<!!A, !!B, !!R>(native int, !!0, !!1, int32) stloc other
    ldloc first callvirt instance string object::ToString() ldloc other callvirt instance string object::ToString()
    call bool string::op_Equality(string, string) brtrue same
    ldstr "but" SAY ldloc other SAY
  same: ldloc form ldc.i4.1 add dup stloc form ldc.i4.3 blt again
    ret
  }
}

{{define "apply"}}{{if eq (slice . 0 1) "b"}}{{.}} yes ldc.i4.0 ret{{else}}{{.}} ret{{end}}{{end}}

{{/* The arguments are the operators, the result's type, then the type, load and values of each operand. */}}
{{define "table"}}
{{$R := index . 1}}{{$A := index . 2}}{{$lda := index . 3}}{{$as := index . 4}}{{$B := index . 5}}{{$ldb := index . 6}}{{$bs := index . 7}}
{{range $op := index . 0}}{{range $a := $as}}
.method static {{$R}} 'forms of {{$A}} {{$a}} {{$op}}'({{$A}} a, {{$B}} b, int32 form) noinlining {
  ldarg form switch ({{range $i, $b := $bs}}{{if $i}}, {{end}}right{{$i}}, left, both{{$i}}{{end}})
  ldarg a ldarg b {{template "apply" $op}}
left: {{$lda}} {{$a}} ldarg b {{template "apply" $op}}
  {{- range $i, $b := $bs}}
right{{$i}}: ldarg a {{$ldb}} {{$b}} {{template "apply" $op}}
both{{$i}}: {{$lda}} {{$a}} {{$ldb}} {{$b}} {{template "apply" $op}}
  {{- end}}
  {{if eq (slice $op 0 1) "b"}}yes: ldc.i4.1 ret{{end}}
}
.method static void '{{$A}} {{$a}} {{$op}}'() {
  {{- range $i, $b := $bs}}
  ldftn {{$R}} 'forms of {{$A}} {{$a}} {{$op}}'({{$A}}, {{$B}}, int32) {{$lda}} {{$a}} {{$ldb}} {{$b}} ldc.i4 {{$i}} call void Forms::Compare<{{$A}}, {{$B}}, {{$R}}>(native int, !!0, !!1, int32)
  {{- end}}
  ret
}
{{end}}{{end}}{{end}}

{{$few4 := words "0 -1 100 2147483647 -2147483648"}}{{$few8 := words "0 -1 4294967296 9223372036854775807 -9223372036854775808"}}
{{$fewR := words "0.0 -2.5 float64(0x7FF0000000000000) float64(0xFFF8000000000000)"}}
{{template "table" list $integer "int32" "int32" "ldc.i4" $few4 "int32" "ldc.i4" $i4}}
{{template "table" list $integer "int64" "int64" "ldc.i8" $few8 "int64" "ldc.i8" $i8}}
{{template "table" list (words "shl shr shr.un") "int32" "int32" "ldc.i4" $few4 "int32" "ldc.i4" (words "0 1 3 16 31")}}
{{template "table" list (words "shl shr shr.un") "int64" "int64" "ldc.i8" $few8 "int32" "ldc.i4" (words "0 1 3 31 32 63")}}
{{template "table" list (words "add sub mul div rem") "float64" "float64" "ldc.r8" (slice $r8 0 8) "float64" "ldc.r8" $r8}}
{{template "table" list (words "add sub mul div rem") "float32" "float32" "ldc.r4" (slice $r4 1 6) "float32" "ldc.r4" $r4}}
{{template "table" list $compare "int32" "int32" "ldc.i4" (words "0 -1 -2147483648") "int32" "ldc.i4" $few4}}
{{template "table" list $compare "int32" "int64" "ldc.i8" (words "0 -1 4294967296") "int64" "ldc.i8" $few8}}
{{template "table" list $compare "int32" "float64" "ldc.r8" (words "-0.0 float64(0xFFF8000000000000)") "float64" "ldc.r8" $fewR}}
{{template "table" list $compare "int32" "float32" "ldc.r4" (words "1.0") "float32" "ldc.r4" $r4}}
