// Where the built-in core has code of its own, it gives what .NET's class library does.

.method static float64 'Log10 of a power of ten'() { ldc.r8 1000 call float64 System.Math::Log10(float64) ret }
.method static float64 'Sin of pi'() { ldc.r8 3.141592653589793 call float64 System.Math::Sin(float64) ret }
.method static float64 'Tan of a huge angle'() { ldc.r8 1e22 call float64 System.Math::Tan(float64) ret }
.method static float64 'Acos near one'() { ldc.r8 0.999999 call float64 System.Math::Acos(float64) ret }
.method static float64 'Pow with a large exponent'() { ldc.r8 1.1 ldc.r8 1000 call float64 System.Math::Pow(float64, float64) ret }

.method static void 'the other functions'() {
  {{- range words "Sqrt Floor Ceiling Round Abs Cos Asin Atan Exp Log"}}
  ldc.r8 0.75 call float64 System.Math::{{.}}(float64) SAY_R8
  ldc.r8 -0.75 ldftn float64 System.Math::{{.}}(float64) calli float64(float64) SAY_R8
  {{- end}}
  ldc.r8 1 ldc.r8 -2 call float64 System.Math::Atan2(float64, float64) SAY_R8
  ret
}

.method static bool 'a surrogate pair joined from its halves'() {
  ldc.i4 0xD83D box char ldstr bytearray (00 DE) call string string::Concat(object, object)
  ldstr bytearray (3D D8 00 DE) call bool string::op_Equality(string, string) ret
}
