// Two loops in a row are vectorized, and building the first replaces a value that is used after the second.
.assembly extern mscorlib {}
.assembly fuzz {}
.class public State_ { .field public static int64 sum .field public static int32 seed .field public static object garbage
  .field public static native int leaked .field public static int32 turns .field public static int32 firstPhase .field public static int32 phase }
.class public Static_<T> { .field public static !T v }
.class public Cell_<T> { .field public !T v
  .method public specialname rtspecialname instance void .ctor() { ldarg.0 call instance void object::.ctor() ret } }
.method static int32 Below_(int32 n) noinlining { ldsfld int32 State_::seed ldc.i4 1664525 mul ldc.i4 1013904223 add
  dup stsfld int32 State_::seed ldc.i4 16 shr.un ldarg n rem.un ret }
.method static int64 Input_() noinlining { ldsflda valuetype Inputs_ inputs ldc.i4.8 call int32 Below_(int32) ldc.i4.8 mul add ldind.i8
  ldc.i4.3 call int32 Below_(int32) ldc.i4.1 sub conv.i8 add ret }
.method static void Mix_(int64 v) { ldsfld int64 State_::sum ldc.i8 1000003 mul ldarg v add
  dup ldc.i4 29 shr.un xor stsfld int64 State_::sum ret }
.method static void Caught_(object e) noinlining {
  ldarg e isinst [mscorlib]System.ArithmeticException ldnull cgt.un ldc.i4.2 mul
  ldarg e isinst [mscorlib]System.NullReferenceException ldnull cgt.un add ldc.i4.2 mul
  ldarg e isinst [mscorlib]System.IndexOutOfRangeException ldnull cgt.un add conv.i8 call void Mix_(int64) ret }
.method static void Run_(native int test, int32 turns) noinlining { .locals init (int32 turn)
  next: ldloc turn ldc.i4.8 mul ldarg turns div ldsfld int32 State_::firstPhase add stsfld int32 State_::phase
  .try { ldloc turn ldarg test calli int64(int32) call void Mix_(int64) leave done }
  catch [mscorlib]System.InvalidProgramException { throw } catch [mscorlib]System.MissingMemberException { throw }
  catch object { call void Caught_(object) leave done }
  done: ldloc turn ldc.i4.1 add dup stloc turn ldarg turns blt next
  ldsfld int64 State_::sum call void [mscorlib]System.Console::WriteLine(int64) ret }
.class public explicit sealed Inputs_ extends [mscorlib]System.ValueType { .pack 8 .size 64 }
 .field static valuetype Inputs_ inputs at favourites .data favourites = { int64(0), int64(4), int64(3), int64(255), int64(7), int64(-2147483648), int64(0), int64(0) }
.class interface public abstract Face_ {
}
.class public sealed sequential Struct_15 extends [mscorlib]System.ValueType implements Face_ {
 .field public int32 f_16
 .field public int32[] f_17
 .field public int8 f_18
 .method public specialname rtspecialname instance void .ctor (int32, int32[], int8) { ldarg.0 ldarg 1 stfld int32 Struct_15::f_16 ldarg.0 ldarg 2 stfld int32[] Struct_15::f_17 ldarg.0 ldarg 3 stfld int8 Struct_15::f_18 ret }
}
.method static int64 Kernel_99(int32[], int32[], int32, int32, int32, class Cell_<int32>, int32, int32) aggressiveinlining { .maxstack 200 .locals init ( int32 v90 )

 ldarg 2 conv.i4 stloc v90
 L96: ldarg 0 ldloc v90 conv.i4 ldc.i4 1 mul ldelem int32 conv.i4 ldc.i4 4 beq L91
 ldloc v90 ldc.i4 2 add stloc v90 L97: ldloc v90 ldarg 3 conv.i4 blt L96
 L91: ldloc v90 conv.i8 ret }
.method static int32[] Noise_103 (int32 n) noinlining { .locals init ( int32[] a, int32 i) ldarg n ldc.i4 1000 blt.un fits ldc.i4.0 starg n fits: ldarg n newarr int32 stloc a br test
 next: ldloc a ldloc i call int64 Input_() conv.i4 stelem int32 ldloc i ldc.i4.1 add stloc i test: ldloc i ldarg n blt next ldloc a ret }
.method static int32[] Noise_106 (int32 n) noinlining { .locals init ( int32[] a, int32 i) ldarg n ldc.i4 1000 blt.un fits ldc.i4.0 starg n fits: ldarg n newarr int32 stloc a br test
 next: ldloc a ldloc i call int64 Input_() conv.i4 stelem int32 ldloc i ldc.i4.1 add stloc i test: ldloc i ldarg n blt next ldloc a ret }
.method static int64 Kernel_119(float64[], int32, int32, int32, class Cell_<int32>, int32, int32) aggressiveinlining { .maxstack 200 .locals init ( int32 v107 )
 .locals init ( int32 v109 )
 .locals init ( int32 v110 )

 ldarg 2 ldc.i4.1 sub conv.i4 stloc v107
 L116: ldarg 0 ldloc v107 conv.i4 ldc.i4 2 mul ldc.i4 6 add ldelem float64 conv.i4  ldc.i4 251 rem ldc.i4 157 bne.un L111 ldloc v107 conv.i4 stloc v109 L111:
 ldloc v107 ldc.i4 -1 add stloc v107 L117: ldloc v107 ldarg 1 conv.i4 bgt L116
 L108: ldloc v107 conv.i8 ldc.i8 31 mul ldloc v109 conv.i8 add ldc.i8 31 mul ldloc v110 conv.i8 add ret }
.method static float64[] Noise_123 (int32 n) noinlining { .locals init ( float64[] a, int32 i) ldarg n ldc.i4 1000 blt.un fits ldc.i4.0 starg n fits: ldarg n newarr float64 stloc a br test
 next: ldloc a ldloc i ldc.i4 65536 call int32 Below_(int32) ldc.i4 40503 mul conv.r8 neg stelem float64 ldloc i ldc.i4.1 add stloc i test: ldloc i ldarg n blt next ldloc a ret }
.method static int64 Test_78 (int32) noinlining { .maxstack 200 .locals init ( valuetype Struct_15& v86 )
 .locals init ( object& v87 )
 .locals init ( int32 v100 )
 .locals init ( int32[] v102 )
 .locals init ( int32[] v105 )
 .locals init ( int32 v120 )
 .locals init ( float64[] v122 )

 ldsflda !0 class Static_<valuetype Struct_15>::v stloc v86
 ldsflda !0 class Static_<object>::v stloc v87
 ldc.i4 100 call int32 Below_(int32) stloc v100 ldloc v100 ldc.i4 1 mul ldc.i4 12 add call int32[] Noise_103(int32) stloc v102
 ldloc v100 ldc.i4 1 mul ldc.i4 12 add call int32[] Noise_106(int32) stloc v105
 .try {
 ldloc v102 ldloc v105 ldc.i4 1 call int32 Below_(int32) ldloc v100 ldc.i4 10 call int32 Below_(int32) newobj instance void class Cell_<int32>::.ctor() dup ldloc v100 stfld !0 class Cell_<int32>::v call int64 Input_() conv.i4 ldc.i4 300 call int32 Below_(int32) conv.i4 call int64 Kernel_99(int32[], int32[], int32, int32, int32, class Cell_<int32>, int32, int32) call void Mix_(int64) leave L101 } catch object { call void Caught_(object) leave L101 }
 L101:
 ldc.i4 150 call int32 Below_(int32) stloc v120 ldloc v120 ldc.i4 2 mul ldc.i4 12 add call float64[] Noise_123(int32) stloc v122
 .try {
 ldloc v122 ldc.i4 1 call int32 Below_(int32) ldloc v120 ldc.i4 10 call int32 Below_(int32) newobj instance void class Cell_<int32>::.ctor() dup ldloc v120 stfld !0 class Cell_<int32>::v ldc.i4 300 call int32 Below_(int32) conv.i4 call int64 Input_() conv.i4 call int64 Kernel_119(float64[], int32, int32, int32, class Cell_<int32>, int32, int32) call void Mix_(int64) leave L121 } catch object { call void Caught_(object) leave L121 }
 L121:
 L79: ldc.i8 1 ret }
.method static void Main_(string[] args) { .entrypoint
 ldarg.0 ldlen brtrue end
 ldstr "second round\n" call void [mscorlib]System.Console::Write(string)
 ldc.i4 3000 stsfld int32 State_::turns ldc.i4 8 stsfld int32 State_::firstPhase ldftn int64 Test_78(int32) ldc.i4 128 call void Run_(native int, int32)
 end: ret }
