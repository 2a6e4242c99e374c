// A guest that asks for all the memory that it can get, and touches none of it.
using System;
using System.Collections.Generic;
using System.Runtime.InteropServices;

public static class Greedy
{
    const int Step = 64 << 20;
    static readonly List<byte[]> arrays = new();

    public static long TakeArrays() => TakeAll(() => arrays.Add(new byte[Step]));

    public static long TakeNative() => TakeAll(() => Marshal.AllocHGlobal(Step));

    static long TakeAll(Action take)
    {
        long taken = 0;
        try
        {
            for (; ; taken += Step) take();
        }
        catch (OutOfMemoryException)
        {
            return taken;
        }
    }
}
