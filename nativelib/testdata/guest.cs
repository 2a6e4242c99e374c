using System;
using System.Runtime.InteropServices;

public static unsafe class Guest
{
    [DllImport("probe")] static extern int apply(nint back, int n);
    [DllImport("probe")] static extern int on_threads(nint back, int count);
    [DllImport("probe")] static extern int read_null();
    [DllImport("libc")] static extern int abs(int n);
    [DllImport("libc")] static extern long labs(long n);

    public static bool UseLibrary(string path)
    {
        bool loaded = NativeLibrary.TryLoad(path, out nint probe);
        NativeLibrary.SetDllImportResolver(typeof(Guest).Assembly, (name, _, _) => name == "probe" ? probe : 0);
        return loaded;
    }

    public static int Abs(int n) => abs(n);
    public static long LongAbs(long n) => labs(n);
    public static int Crash() => read_null();

    [UnmanagedCallersOnly] static int Digits(int n) => n.ToString().Length;

    public static long Callback() => (long)(delegate* unmanaged<int, int>)&Digits;
    public static int CallDirectly(int n) => ((delegate* unmanaged<int, int>)Callback())(n);
    public static int Apply(long back, int n) => apply((nint)back, n);
    public static int OnThreads(long back, int count) => on_threads((nint)back, count);

    public static int Allocate(int megabytes, bool free)
    {
        for (int i = 0; i < megabytes; i++)
        {
            void* block = NativeMemory.Realloc(NativeMemory.AllocZeroed(100), 1 << 20);
            if (free) NativeMemory.Free(block);
        }
        return megabytes;
    }
}
