// Ends in the way that the argument names.
using System;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

static class Program
{
    delegate int Unary(int n);

    [DllImport("probe")] static extern int read_null();
    [DllImport("probe")] static extern int overflow(int depth);
    [DllImport("probe")] static extern void crash_elsewhere();
    [DllImport("probe")] static extern int apply(Unary back, int n);
    [DllImport("probe")] static extern int apply(nint back, int n);
    [DllImport("probe")] static extern int on_threads(Unary back, int count);
    [DllImport("libc")] static extern void abort();
    [DllImport("libc")] static extern long div(int a, int b);

    [MethodImpl(MethodImplOptions.NoInlining)]
    static nint Forgotten(int added) => Marshal.GetFunctionPointerForDelegate(new Unary(n => n + added));

    static int Throw(int n) => throw new InvalidOperationException("from a callback");

    static void Main(string[] args)
    {
        try
        {
            switch (args[0])
            {
            case "null": read_null(); break;
            case "overflow": overflow(0); break;
            case "abort": abort(); break;
            case "divide": div(1, 0); break;
            case "thread": crash_elsewhere(); break;
            case "throw": apply(Throw, 0); break;
            case "throw-on-thread": on_threads(Throw, 1); break;
            case "collected":
                nint pointer = Forgotten(1);
                GC.Collect();
                apply(pointer, 0);
                break;
            }
        }
        catch (Exception e) { Console.WriteLine($"caught {e}"); }
    }
}
