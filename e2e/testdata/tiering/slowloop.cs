// A loop in Main whose time goes into a callee, so that its optimized code is made while it goes on.
using System;
using System.Runtime.CompilerServices;

static class Program
{
    [MethodImpl(MethodImplOptions.NoInlining)]
    static uint Stir(uint x)
    {
        for (int i = 0; i < 200; i++)
            x = x * 1664525 + 1013904223;
        return x;
    }

    static void Main()
    {
        uint x = 1;
        long sum = 0;
        for (int i = 0; i < 500_000; i++)
            sum += x = Stir(x);
        Console.WriteLine(sum);
    }
}
