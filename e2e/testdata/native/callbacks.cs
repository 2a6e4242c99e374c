// C calls back, on the caller's thread and on its own, while collections go on.
using System;
using System.Collections.Concurrent;
using System.Diagnostics;
using System.Linq;
using System.Runtime.InteropServices;
using System.Text;
using System.Threading;

static unsafe class Program
{
    const string Probe = "probe";

    delegate int Unary(int n);
    delegate int Binary(int a, int b);
    delegate string Texts(string text, ref string changed, StringBuilder buffer, bool flag);
    delegate void Arrays([In, Out, MarshalAs(UnmanagedType.LPArray, SizeParamIndex = 1)] int[] numbers, int count, ref Named named);
    delegate double Many(sbyte a, byte b, short c, ushort d, int e, long f, float g, double h, int i,
        float j, double k, double l, double m, double n, double o, float p, sbyte q, double r);
    [UnmanagedFunctionPointer(CallingConvention.Cdecl, CharSet = CharSet.Unicode)] delegate int WideLength(string text);
    [UnmanagedFunctionPointer(CallingConvention.Cdecl, SetLastError = true)] delegate int Failing(int error);

    struct Named { public string Name; }
    record struct Ints(int A, int B, int C);
    record struct Floats(float A, float B, float C);
    record struct FloatFirst(double A, short B, int C);
    record struct Large(long A, double B, byte C);
    record struct Flagged(bool On, char Letter, float Value);
    delegate Flagged Flagging(int a, int b, int c, int d, int e, Flagged s, int last);

    [DllImport(Probe)] static extern int apply(Unary back, int n);
    [DllImport(Probe)] static extern int apply(delegate* unmanaged<int, int> back, int n);
    [DllImport(Probe, EntryPoint = "apply")] static extern int ApplyAny(Delegate back, int n);
    [DllImport(Probe)] static extern int apply_text(Texts back);
    [DllImport(Probe)] static extern int apply_array(Arrays back);
    [DllImport(Probe)] static extern double call_many(Many back);
    [DllImport(Probe)] static extern Ints call_Ints(void* back, Ints s);
    [DllImport(Probe)] static extern Floats call_Floats(void* back, Floats s);
    [DllImport(Probe)] static extern FloatFirst call_FloatFirst(void* back, FloatFirst s);
    [DllImport(Probe)] static extern Large call_Large(void* back, Large s);
    [DllImport(Probe)] static extern Flagged call_Flagged(Flagging back, Flagged s);
    [DllImport(Probe)] static extern Binary adder();
    [DllImport(Probe)] static extern int on_threads(Unary back, int count);
    [DllImport(Probe)] static extern void block(int[] result);
    [DllImport(Probe)] static extern void await_blocked();
    [DllImport(Probe)] static extern void unblock();
    [DllImport(Probe)] static extern int count_calls();
    [DllImport(Probe)] static extern void print_at_exit();

    [UnmanagedCallersOnly] static int Twice(int n) => 2 * n;
    [UnmanagedCallersOnly] static Ints Change(int a, int b, int c, int d, int e, Ints s, int last) => s with { B = s.B + e + last };
    [UnmanagedCallersOnly] static Floats Change(int a, int b, int c, int d, int e, Floats s, int last) => s with { B = s.B + e + last };
    [UnmanagedCallersOnly] static FloatFirst Change(int a, int b, int c, int d, int e, FloatFirst s, int last) => s with { C = s.C + e + last };
    [UnmanagedCallersOnly] static Large Change(int a, int b, int c, int d, int e, Large s, int last) => s with { B = s.B + e + last };

    static T Export<T>(string name) =>
        Marshal.GetDelegateForFunctionPointer<T>(NativeLibrary.GetExport(NativeLibrary.Load(Probe, typeof(Program).Assembly, null), name));

    static void Main()
    {
        Arguments();
        Delegates();
        Nesting();
        ForeignThreads();
        Collections();
        print_at_exit();
    }

    static void Arguments()
    {
        delegate* unmanaged<int, int> twice = &Twice;
        Console.WriteLine($"{apply(twice, 4)} {twice(5)} {apply(n => -n, 4)}");
        Console.WriteLine(call_many((a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r) =>
        {
            Console.WriteLine(string.Join(" ", a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r));
            return 0.5;
        }));
        Console.WriteLine(call_Ints((delegate* unmanaged<int, int, int, int, int, Ints, int, Ints>)&Change, new(1, 2, 3)));
        Console.WriteLine(call_Floats((delegate* unmanaged<int, int, int, int, int, Floats, int, Floats>)&Change, new(1, 2, 3)));
        Console.WriteLine(call_FloatFirst((delegate* unmanaged<int, int, int, int, int, FloatFirst, int, FloatFirst>)&Change, new(1, 2, 3)));
        Console.WriteLine(call_Large((delegate* unmanaged<int, int, int, int, int, Large, int, Large>)&Change, new(1, 2, 3)));
        Console.WriteLine(call_Flagged((_, _, _, _, _, s, last) => s with { Value = s.Value + last }, new(false, 'a', 1)));
        Console.WriteLine(apply_text((string text, ref string changed, StringBuilder buffer, bool flag) =>
        {
            changed += " and new";
            buffer.Append(" and out");
            return flag ? text.Replace('ï', 'Ï').ToUpperInvariant() : null;
        }));
        Console.WriteLine(apply_array((int[] numbers, int _, ref Named named) => (numbers[2], named.Name) = (numbers.Sum() * 100, named.Name + "!")));
    }

    static void Delegates()
    {
        Binary add = adder();
        Console.WriteLine($"{add(2, 3)} {add.Method.Name} {add.Target == null} {add.Equals(adder())} {Export<WideLength>("wide_length")("жук")}");
        Console.WriteLine($"{Export<Failing>("fail_with")(13)} {Marshal.GetLastPInvokeError()}");
        Console.WriteLine(Marshal.GetFunctionPointerForDelegate(add) == Marshal.GetFunctionPointerForDelegate(adder()));
        Unary negate = n => -n;
        nint pointer = Marshal.GetFunctionPointerForDelegate(negate);
        Console.WriteLine($"{pointer == Marshal.GetFunctionPointerForDelegate(negate)} {ReferenceEquals(negate, Marshal.GetDelegateForFunctionPointer<Unary>(pointer))}");
        Console.WriteLine($"{ApplyAny(negate, 3)} {Marshal.GetDelegateForFunctionPointer<Unary>((nint)(delegate*<int, int>)&Math.Sign)(-5)}");
        Unary fail = _ => throw new InvalidOperationException("no native frame is in the way");
        try { ((delegate* unmanaged<int, int>)Marshal.GetFunctionPointerForDelegate(fail))(0); }
        catch (InvalidOperationException e) { Console.WriteLine(e.Message); }
        GC.KeepAlive(fail);
        int total = 0;
        for (int i = 0; i < 300; i++)
        {
            int added = i;
            total += apply(n => n + added, 1);
            if (i % 100 == 0) GC.Collect();
        }
        Console.WriteLine(total);
    }

    static int Descend(int depth)
    {
        var mine = new[] { depth };
        if (depth > 0) return apply(Descend, depth - 1) + mine[0];
        GC.Collect();
        try { throw new InvalidOperationException(); }
        catch (InvalidOperationException) { return new StackTrace().GetFrames().Count(f => f.GetMethod()?.Name == nameof(Descend)); }
    }

    static void Nesting() => Console.WriteLine(Descend(30));

    [ThreadStatic] static int calls;

    static void ForeignThreads()
    {
        var threads = new ConcurrentDictionary<Thread, bool>();
        int total = on_threads(n =>
        {
            threads[Thread.CurrentThread] = Thread.CurrentThread.IsBackground;
            if (n == 10) GC.Collect();
            return ++calls + apply(m => m.ToString().Length, n);
        }, 3);
        Console.WriteLine($"{total} on {threads.Count} threads, in the background: {threads.Values.All(b => b)}, ended: {threads.Keys.All(t => t.Join(60000))}");
    }

    static void Collections()
    {
        int[] result = [0];
        var blocked = new Thread(() =>
        {
            var young = new StringBuilder("survived");
            block(result);
            Console.WriteLine($"{young} {result[0]}");
        });
        blocked.Start();
        await_blocked();
        GC.Collect();
        GC.Collect();
        unblock();
        blocked.Join();

        // Each thread keeps to one of the system's, and its objects move while it is in and out of C.
        bool done = false;
        int wrong = 0, started = 0;
        var callers = Enumerable.Range(0, 2).Select(_ => new Thread(() =>
        {
            Interlocked.Increment(ref started);
            for (int i = 1; !Volatile.Read(ref done); i++)
            {
                var box = new[] { i };
                for (int j = 0; j < 50; j++) box[0] += apply(&Twice, 0) - 1;
                if (count_calls() != box[0]) wrong++;
                if (i % 64 == 0) Thread.Sleep(1);
            }
        })).ToList();
        callers.ForEach(t => t.Start());
        while (Volatile.Read(ref started) < 2) Thread.Sleep(1);
        for (int i = 0; i < 50; i++) { GC.Collect(0); Thread.Sleep(1); }
        Volatile.Write(ref done, true);
        callers.ForEach(t => t.Join());
        Console.WriteLine($"{wrong} wrong");
    }
}
