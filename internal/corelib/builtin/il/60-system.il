.class public abstract sealed System.Environment {
  .method public static void Exit(int32 code) internalcall {}
}

.class public abstract sealed System.GC {
  .method public static void Collect() internalcall {}
  .method public static void KeepAlive(object o) noinlining { ret }
}

// The built-in core starts no threads, so a lock only counts.
.class public abstract sealed System.Threading.Monitor {
  .method public static void Enter(object o) internalcall {}
  .method public static void Exit(object o) internalcall {}
}

// The functions are the compiler's intrinsics, or else the formulas of package floats, which are made of those.
.class public abstract sealed System.Math {
  .method public static float64 Sqrt(float64 x) internalcall {}
  .method public static float64 Floor(float64 x) internalcall {}
  .method public static float64 Ceiling(float64 x) internalcall {}
  .method public static float64 Round(float64 x) internalcall {}
  .method public static float64 FusedMultiplyAdd(float64 x, float64 y, float64 z) internalcall {}
  .method public static float64 Sin(float64 x) internalcall {}
  .method public static float64 Cos(float64 x) internalcall {}
  .method public static float64 Tan(float64 x) internalcall {}
  .method public static float64 Asin(float64 x) internalcall {}
  .method public static float64 Acos(float64 x) internalcall {}
  .method public static float64 Atan(float64 x) internalcall {}
  .method public static float64 Exp(float64 x) internalcall {}
  .method public static float64 Log(float64 x) internalcall {}
  .method public static float64 Log10(float64 x) internalcall {}
  .method public static float64 Pow(float64 x, float64 y) internalcall {}
  .method public static float64 Atan2(float64 y, float64 x) internalcall {}

  .method public static float64 Abs(float64 x) internalcall {}
  .method public static int32 Abs(int32 x) { ldarg.0 ldc.i4.0 bge keep ldc.i4.0 ldarg.0 sub.ovf ret keep: ldarg.0 ret }
  .method public static int64 Abs(int64 x) { ldarg.0 ldc.i8 0 bge keep ldc.i8 0 ldarg.0 sub.ovf ret keep: ldarg.0 ret }
  .method public static int32 Max(int32 a, int32 b) { ldarg.0 ldarg.1 bge first ldarg.1 ret first: ldarg.0 ret }
  .method public static int32 Min(int32 a, int32 b) { ldarg.0 ldarg.1 ble first ldarg.1 ret first: ldarg.0 ret }
  .method public static int64 Max(int64 a, int64 b) { ldarg.0 ldarg.1 bge first ldarg.1 ret first: ldarg.0 ret }
  .method public static int64 Min(int64 a, int64 b) { ldarg.0 ldarg.1 ble first ldarg.1 ret first: ldarg.0 ret }
  .method public static float32 Max(float32 a, float32 b) internalcall {}
  .method public static float32 Min(float32 a, float32 b) internalcall {}
  .method public static float64 Max(float64 a, float64 b) internalcall {}
  .method public static float64 Min(float64 a, float64 b) internalcall {}
}

.class public abstract sealed System.BitConverter {
  .method public static int64 DoubleToInt64Bits(float64 x) internalcall {}
  .method public static float64 Int64BitsToDouble(int64 bits) internalcall {}
}
