// What kernels see of Ilk.Gpu. Parts are repeated as expand, in gpulib.go, describes.

.assembly extern System.Runtime { .publickeytoken = (B0 3F 5F 7F 11 D5 0A 3A) .ver 10:0:0:0 }
.assembly extern System.Threading { .publickeytoken = (B0 3F 5F 7F 11 D5 0A 3A) .ver 10:0:0:0 }
.assembly Ilk.Gpu { .ver 1:0:0:0 }
.module Ilk.Gpu.dll

.class public abstract sealed Ilk.Gpu.ThreadIndex extends [System.Runtime]System.Object
{
#each $Axis | X | Y | Z
  .property int32 $Axis() { .get int32 Ilk.Gpu.ThreadIndex::get_$Axis() }
  .method public static hidebysig specialname int32 get_$Axis() aggressiveinlining
  {
    ldsfld valuetype Ilk.Gpu.CpuThread* Ilk.Gpu.Cpu::Current
    ldfld int32 Ilk.Gpu.CpuThread::$Axis
    ret
  }
#end
}

#each $Class | BlockIndex | BlockSize | GridSize
.class public abstract sealed Ilk.Gpu.$Class extends [System.Runtime]System.Object
{
  .property int32 X() { .get int32 Ilk.Gpu.$Class::get_X() }
  .property int32 Y() { .get int32 Ilk.Gpu.$Class::get_Y() }
  .property int32 Z() { .get int32 Ilk.Gpu.$Class::get_Z() }
  .method public static hidebysig specialname int32 get_X() { ldsfld int32 Ilk.Gpu.Cpu::$ClassX  ret }
  .method public static hidebysig specialname int32 get_Y() { ldsfld int32 Ilk.Gpu.Cpu::$ClassY  ret }
  .method public static hidebysig specialname int32 get_Z() { ldsfld int32 Ilk.Gpu.Cpu::$ClassZ  ret }
}
#end

.class public abstract sealed Ilk.Gpu.Grid extends [System.Runtime]System.Object
{
#each $Axis | X | Y | Z
  .property int32 Thread$Axis() { .get int32 Ilk.Gpu.Grid::get_Thread$Axis() }
  .method public static hidebysig specialname int32 get_Thread$Axis() aggressiveinlining
  {
    call int32 Ilk.Gpu.BlockIndex::get_$Axis()
    call int32 Ilk.Gpu.BlockSize::get_$Axis()
    mul
    call int32 Ilk.Gpu.ThreadIndex::get_$Axis()
    add
    ret
  }
  .property int32 Threads$Axis() { .get int32 Ilk.Gpu.Grid::get_Threads$Axis() }
  .method public static hidebysig specialname int32 get_Threads$Axis() aggressiveinlining
  {
    call int32 Ilk.Gpu.GridSize::get_$Axis()
    call int32 Ilk.Gpu.BlockSize::get_$Axis()
    mul
    ret
  }
#end
}

// On the CPU each call of these gets a method of its own, which knows the call's place.
.class public abstract sealed Ilk.Gpu.Block extends [System.Runtime]System.Object
{
  .method public static hidebysig void Barrier()
  {
    call void Ilk.Gpu.Cpu::ThrowOutsideKernel()
    ret
  }
  .method public static hidebysig valuetype [System.Runtime]System.Span`1<!!T>
    Shared<valuetype .ctor (class [System.Runtime]System.ValueType modreq([System.Runtime]System.Runtime.InteropServices.UnmanagedType)) T>(int32 length)
  {
    .param type [1]
    .custom instance void [System.Runtime]System.Runtime.CompilerServices.IsUnmanagedAttribute::.ctor() = (01 00 00 00)
    .locals init (valuetype [System.Runtime]System.Span`1<!!T> empty)
    call void Ilk.Gpu.Cpu::ThrowOutsideKernel()
    ldloc empty
    ret
  }
}

.class public abstract sealed Ilk.Gpu.Fence extends [System.Runtime]System.Object
{
#each $Scope | Block | Device | System
  .method public static hidebysig void $Scope()
  {
    call void [System.Threading]System.Threading.Interlocked::MemoryBarrier()
    ret
  }
#end
}

.class public abstract sealed Ilk.Gpu.Warp extends [System.Runtime]System.Object
{
  .field public static literal int32 Size = int32(32)

  .property int32 Lane() { .get int32 Ilk.Gpu.Warp::get_Lane() }
  .method public static hidebysig specialname int32 get_Lane()
  {
    ldsfld valuetype Ilk.Gpu.CpuThread* Ilk.Gpu.Cpu::Current
    ldfld int32 Ilk.Gpu.CpuThread::Lane
    ret
  }

  // The lane to read is (own lane & $keep) $op operand.
#each $Name $operand $wait $keep $op | Shuffle lane -1 0 or | ShuffleUp delta -2 31 sub | ShuffleDown delta -3 31 add | ShuffleXor mask -4 31 xor
  .method public static hidebysig int32 $Name(int32 'value', int32 $operand) aggressiveinlining
  {
    ldarg.0
    call int32 Ilk.Gpu.Warp::get_Lane()  ldc.i4 $keep  and
    ldarg.1  ldc.i4 31  and
    $op
    ldc.i4 $wait
    call int32 Ilk.Gpu.Cpu::Shuffle(int32, int32, int32)
    ret
  }
  .method public static hidebysig int64 $Name(int64 'value', int32 $operand) aggressiveinlining
  {
    ldarg.0  conv.i4
    ldarg.1  call int32 Ilk.Gpu.Warp::$Name(int32, int32)  conv.u8
    ldarg.0  ldc.i4 32  shr  conv.i4
    ldarg.1  call int32 Ilk.Gpu.Warp::$Name(int32, int32)  conv.u8  ldc.i4 32  shl
    or
    ret
  }
  .method public static hidebysig float32 $Name(float32 'value', int32 $operand) aggressiveinlining
  {
    ldarg.0  call int32 [System.Runtime]System.BitConverter::SingleToInt32Bits(float32)
    ldarg.1  call int32 Ilk.Gpu.Warp::$Name(int32, int32)
    call float32 [System.Runtime]System.BitConverter::Int32BitsToSingle(int32)
    ret
  }
  .method public static hidebysig float64 $Name(float64 'value', int32 $operand) aggressiveinlining
  {
    ldarg.0  call int64 [System.Runtime]System.BitConverter::DoubleToInt64Bits(float64)
    ldarg.1  call int64 Ilk.Gpu.Warp::$Name(int64, int32)
    call float64 [System.Runtime]System.BitConverter::Int64BitsToDouble(int64)
    ret
  }
#end
}

// Each method returns the value that the location had before.
.class public abstract sealed Ilk.Gpu.Atomic extends [System.Runtime]System.Object
{
#each $T | int32 | int64 | float32 | float64
  .method public static hidebysig $T Exchange($T& location, $T 'value')
  {
    ldarg.0  ldarg.1
    call $T [System.Threading]System.Threading.Interlocked::Exchange($T&, $T)
    ret
  }
  .method public static hidebysig $T CompareExchange($T& location, $T 'value', $T comparand)
  {
    ldarg.0  ldarg.1  ldarg.2
    call $T [System.Threading]System.Threading.Interlocked::CompareExchange($T&, $T, $T)
    ret
  }
#end

#each $T | int32 | int64
  .method public static hidebysig $T Add($T& location, $T 'value')
  {
    ldarg.0  ldarg.1
    call $T [System.Threading]System.Threading.Interlocked::Add($T&, $T)
    ldarg.1  sub
    ret
  }
#end

#each $T $Float $Bits $Int | float32 Single int32 Int32 | float64 Double int64 Int64
  .method public static hidebysig $T Add($T& location, $T 'value')
  {
    .locals ($T old)
  retry:
    ldarg.0
    ldarg.0  volatile. ldobj $T  dup  stloc old
    ldarg.1  add
    ldloc old
    call $T [System.Threading]System.Threading.Interlocked::CompareExchange($T&, $T, $T)
    call $Bits [System.Runtime]System.BitConverter::$FloatTo$IntBits($T)
    ldloc old  call $Bits [System.Runtime]System.BitConverter::$FloatTo$IntBits($T)
    bne.un retry
    ldloc old
    ret
  }
#end

#each $T $Name $op | int32 And and | int64 And and | int32 Or or | int64 Or or | int32 Xor xor | int64 Xor xor
  .method public static hidebysig $T $Name($T& location, $T 'value')
  {
    .locals ($T old)
  retry:
    ldarg.0
    ldarg.0  volatile. ldobj $T  dup  stloc old
    ldarg.1  $op
    ldloc old
    call $T [System.Threading]System.Threading.Interlocked::CompareExchange($T&, $T, $T)
    ldloc old  bne.un retry
    ldloc old
    ret
  }
#end

#each $T $Name $unchanged | int32 Min ble | int64 Min ble | int32 Max bge | int64 Max bge
  .method public static hidebysig $T $Name($T& location, $T 'value')
  {
    .locals ($T old)
  retry:
    ldarg.0  volatile. ldobj $T  dup  stloc old
    ldarg.1  $unchanged done
    ldarg.0  ldarg.1  ldloc old
    call $T [System.Threading]System.Threading.Interlocked::CompareExchange($T&, $T, $T)
    ldloc old  bne.un retry
  done:
    ldloc old
    ret
  }
#end
}
