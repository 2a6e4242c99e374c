// How the CPU runs a block: its threads take turns, as coroutines, on one thread of the runtime.

// One thread of a block. Package cpu has the same layout, and fills it in.
.class private sequential sealed Ilk.Gpu.CpuThread extends [System.Runtime]System.ValueType
{
  // A native.Coroutine. Bytes is zero unless the thread waits.
  .field assembly native int Stack
  .field assembly native int Frame
  .field assembly native int SavedFrame
  .field assembly native int Saved
  .field assembly int32 Bytes
  .field assembly int32 Room

  .field assembly int32 X
  .field assembly int32 Y
  .field assembly int32 Z
  .field assembly int32 Lane
  // Wait is the number of a barrier, or the negative one of a kind of shuffle.
  .field assembly int32 Wait
  .field assembly int32 Offered
  .field assembly int32 Received
  .field assembly valuetype Ilk.Gpu.CpuThread* Source
}

.class private abstract sealed beforefieldinit Ilk.Gpu.Cpu extends [System.Runtime]System.Object
{
  // Function pointers: two routines of package native, and one that makes room to suspend a thread.
  .field assembly static native int Enter
  .field assembly static native int Suspend
  .field assembly static native int Grow

  .field assembly static int32 BlockSizeX
  .field assembly static int32 BlockSizeY
  .field assembly static int32 BlockSizeZ
  .field assembly static int32 GridSizeX
  .field assembly static int32 GridSizeY
  .field assembly static int32 GridSizeZ

  .field assembly static int32 BlockIndexX
  .custom instance void [System.Runtime]System.ThreadStaticAttribute::.ctor() = (01 00 00 00)
  .field assembly static int32 BlockIndexY
  .custom instance void [System.Runtime]System.ThreadStaticAttribute::.ctor() = (01 00 00 00)
  .field assembly static int32 BlockIndexZ
  .custom instance void [System.Runtime]System.ThreadStaticAttribute::.ctor() = (01 00 00 00)
  .field assembly static valuetype Ilk.Gpu.CpuThread* Current
  .custom instance void [System.Runtime]System.ThreadStaticAttribute::.ctor() = (01 00 00 00)
  // SharedOffset is where this worker's part of each area of shared memory starts.
  .field assembly static native int SharedOffset
  .custom instance void [System.Runtime]System.ThreadStaticAttribute::.ctor() = (01 00 00 00)

  .method assembly static void ThrowOutsideKernel()
  {
    ldstr "Barriers and shared memory exist only in a kernel that has been launched."
    newobj instance void [System.Runtime]System.InvalidOperationException::.ctor(string)
    throw
  }

  .method assembly static void Wait(int32 reason) aggressiveinlining
  {
    ldsfld valuetype Ilk.Gpu.CpuThread* Ilk.Gpu.Cpu::Current
    ldarg reason  stfld int32 Ilk.Gpu.CpuThread::Wait
  retry:
    ldsfld valuetype Ilk.Gpu.CpuThread* Ilk.Gpu.Cpu::Current
    ldsfld native int Ilk.Gpu.Cpu::Suspend
    calli int32(native int)
    dup  brtrue grow
    pop
    ret
  grow:
    ldsfld native int Ilk.Gpu.Cpu::Grow
    calli void(int32)
    br retry
  }

  // A thread reads its own value in place of that of a lane outside the warp.
  .method assembly static int32 Shuffle(int32 'value', int32 lane, int32 kind) aggressiveinlining
  {
    .locals (valuetype Ilk.Gpu.CpuThread* self, int32 distance)
    ldsfld valuetype Ilk.Gpu.CpuThread* Ilk.Gpu.Cpu::Current  stloc self
    ldc.i4.0  stloc distance
    ldarg lane  ldc.i4 32  bge.un offer
    ldarg lane  ldloc self  ldfld int32 Ilk.Gpu.CpuThread::Lane  sub  stloc distance
  offer:
    ldloc self
    ldloc self  ldloc distance  sizeof Ilk.Gpu.CpuThread  mul  conv.i  add
    stfld valuetype Ilk.Gpu.CpuThread* Ilk.Gpu.CpuThread::Source
    ldloc self  ldarg 'value'  stfld int32 Ilk.Gpu.CpuThread::Offered
    ldarg kind  call void Ilk.Gpu.Cpu::Wait(int32)
    ldloc self  ldfld int32 Ilk.Gpu.CpuThread::Received
    ret
  }

  // Gives each thread of a warp the value that it asked for. That of a thread that is gone is undefined on a card, so it is garbage here.
  .method private static void Exchange(valuetype Ilk.Gpu.CpuThread* thread, valuetype Ilk.Gpu.CpuThread* end)
  {
    .locals (valuetype Ilk.Gpu.CpuThread* source, int32 received)
  loop:
    ldarg thread  ldfld int32 Ilk.Gpu.CpuThread::Bytes  brfalse next
    ldarg thread  ldfld valuetype Ilk.Gpu.CpuThread* Ilk.Gpu.CpuThread::Source  stloc source
    ldc.i4 0xCDCDCDCD  stloc received
    ldloc source  ldfld int32 Ilk.Gpu.CpuThread::Bytes  brfalse give
    ldloc source  ldfld int32 Ilk.Gpu.CpuThread::Offered  stloc received
  give:
    ldarg thread  ldloc received  stfld int32 Ilk.Gpu.CpuThread::Received
  next:
    ldarg thread  sizeof Ilk.Gpu.CpuThread  add  dup  starg thread
    ldarg end  blt.un loop
    ret
  }

  // Runs the blocks from BlockIndexX up to endX. A thread that never waits runs to its end in the innermost loop.
  // The result is null, or else a thread that waits for something other than Current does.
  .method assembly static valuetype Ilk.Gpu.CpuThread* Run(
    native int kernel, valuetype Ilk.Gpu.CpuThread* first, valuetype Ilk.Gpu.CpuThread* end, int32 endX) noinlining
  {
    .locals (
      valuetype Ilk.Gpu.CpuThread* warp, valuetype Ilk.Gpu.CpuThread* warpEnd, valuetype Ilk.Gpu.CpuThread* thread,
      valuetype Ilk.Gpu.CpuThread* waiter,    // the first of the warp that waits
      valuetype Ilk.Gpu.CpuThread* atBarrier, // the first of the block that is at a barrier
      bool blockStarts, bool warpStarts)
  block:
    ldc.i4.1  stloc blockStarts
  round:
    ldc.i4.0  conv.u  stloc atBarrier
    ldarg first  stloc warp
  eachWarp:
    ldloc blockStarts  stloc warpStarts
    ldloc warp  ldc.i4 32  sizeof Ilk.Gpu.CpuThread  mul  add  dup  stloc warpEnd
    ldarg end  ble.un step
    ldarg end  stloc warpEnd
  step:
    ldc.i4.0  conv.u  stloc waiter
    ldloc warp  stloc thread
  eachThread:
    ldloc thread  ldfld int32 Ilk.Gpu.CpuThread::Bytes  ldloc warpStarts  or  brfalse nextThread
    ldloc thread  stsfld valuetype Ilk.Gpu.CpuThread* Ilk.Gpu.Cpu::Current
    ldloc thread  ldarg kernel
    ldsfld native int Ilk.Gpu.Cpu::Enter
    calli void(native int, native int)
    ldloc thread  ldfld int32 Ilk.Gpu.CpuThread::Bytes  brfalse nextThread
    ldloc waiter  brtrue compare
    ldloc thread  stloc waiter
  compare:
    ldloc thread  ldfld int32 Ilk.Gpu.CpuThread::Wait
    ldloc waiter  ldfld int32 Ilk.Gpu.CpuThread::Wait  beq nextThread
    ldloc waiter
    ret
  nextThread:
    ldloc thread  sizeof Ilk.Gpu.CpuThread  add  dup  stloc thread
    ldloc warpEnd  blt.un eachThread

    ldloc waiter  brfalse nextWarp
    ldloc waiter  ldfld int32 Ilk.Gpu.CpuThread::Wait  ldc.i4.0  bge barrier
    ldloc warp  ldloc warpEnd
    call void Ilk.Gpu.Cpu::Exchange(valuetype Ilk.Gpu.CpuThread*, valuetype Ilk.Gpu.CpuThread*)
    ldc.i4.0  stloc warpStarts
    br step
  barrier:
    ldloc atBarrier  brtrue compareBarriers
    ldloc waiter  stloc atBarrier
  compareBarriers:
    ldloc waiter  ldfld int32 Ilk.Gpu.CpuThread::Wait
    ldloc atBarrier  ldfld int32 Ilk.Gpu.CpuThread::Wait  beq nextWarp
    ldloc waiter  stsfld valuetype Ilk.Gpu.CpuThread* Ilk.Gpu.Cpu::Current
    ldloc atBarrier
    ret
  nextWarp:
    ldloc warpEnd  dup  stloc warp
    ldarg end  blt.un eachWarp

    ldc.i4.0  stloc blockStarts
    ldloc atBarrier  brtrue round
    ldsfld int32 Ilk.Gpu.Cpu::BlockIndexX  ldc.i4.1  add  dup  stsfld int32 Ilk.Gpu.Cpu::BlockIndexX
    ldarg endX  blt block
    ldc.i4.0  conv.u
    ret
  }
}
