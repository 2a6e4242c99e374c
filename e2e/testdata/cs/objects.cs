// What the runtime does for objects, arrays, strings, handles, exceptions and Marshal.
using System;
using System.Diagnostics;
using System.IO;
using System.Runtime;
using System.Runtime.CompilerServices;
using System.Runtime.ConstrainedExecution;
using System.Runtime.ExceptionServices;
using System.Runtime.InteropServices;

struct Plain { public byte A; public long B; public short C; }
struct Flags { public bool On; public char Letter; public Plain Inner; }
struct Counted { public int N; public Counted() => N = 7; }
sealed class Ordinary { ~Ordinary() => Program.Order += "ordinary "; }
sealed class Critical : CriticalFinalizerObject { ~Critical() => Program.Order += "critical "; }

static class Program
{
    public static string Order;

    static void Fails(string what, Action action)
    {
        try { action(); Console.WriteLine(what + ": no exception"); }
        catch (Exception e) { Console.WriteLine($"{what}: {e.GetType().Name}: {e.Message}"); }
    }

    static void Arrays()
    {
        var grid = (Array)Array.CreateInstance(typeof(string), [2, 3], [-1, 5]).Clone();
        grid.SetValue("x", 0, 7);
        Console.WriteLine($"{grid.GetType()} {grid.GetUpperBound(0)} {grid.GetValue(0, 7)} {Array.CreateInstance(typeof(int), [1], [1]).GetType()}");
        var counted = new Counted[2];
        counted.Initialize();
        Console.WriteLine($"{counted[1].N} {Buffer.ByteLength(new long[3])} {Array.IndexOf((Array)new[] { DayOfWeek.Monday }, DayOfWeek.Monday)}");
        foreach (Type type in new[] { typeof(void), typeof(Span<int>), typeof(int).MakeByRefType(), typeof(Nullable<>) })
            Fails(type.Name, () => Array.CreateInstance(type, 1));
        Fails("string", () => new string('x', int.MaxValue));
        Console.WriteLine($"{(object)string.Intern(new string('a', 2)) == (object)"aa"} {string.IsInterned(new string('b', 9)) == null}");
        string own = new('c', 3);
        bool kept = (object)string.Intern(own) == own;
        GC.Collect();
        Console.WriteLine($"{kept} {(object)string.IsInterned(new string('c', 3)) == own} {(object)LaterLiteral() == own}");
    }

    struct Named { public string First, Second; }
    struct Nested { public Named Name; }
    struct Padded { public short Number; public long Other; }
    struct Dated { public DateTime Day; public string Note; }

    // A struct that cannot be compared by its bytes is hashed by its first field that is not null.
    static void Hashes()
    {
        static string Differ<T>(T a, T alike, T other) => $"{a.GetHashCode() == alike.GetHashCode()}/{a.GetHashCode() != other.GetHashCode()} ";
        Named ab = new() { First = "a", Second = "b" }, ac = new() { First = new('a', 1), Second = "c" }, b = new() { Second = "b" }, c = new() { Second = "c" };
        Console.WriteLine(Differ(ab, ac, b) + Differ(b, b, c) + Differ<Named>(default, default, b) +
            Differ<Nested>(new() { Name = ab }, new() { Name = ac }, new() { Name = c }) +
            Differ<Padded>(new() { Number = 1 }, new() { Number = 1, Other = 2 }, new() { Number = 257 }) +
            Differ<Dated>(new() { Day = new(5) }, new() { Day = new(5, DateTimeKind.Utc) }, new() { Day = new(6) }));
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static string LaterLiteral() => "ccc";

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Drop() => GC.KeepAlive(new object[] { new Critical(), new Ordinary() });

    static void Collector()
    {
        object key = new();
        int hash = key.GetHashCode(), born = GC.GetGeneration(key);
        using var pair = new DependentHandle(key, "value");
        Drop();
        GC.Collect();
        GC.WaitForPendingFinalizers();
        GC.Collect();
        Console.WriteLine($"{Order}{hash == key.GetHashCode()} {born < GC.GetGeneration(key)} {pair.TargetAndDependent.Dependent} {pair.Target == key}");
        long before = GC.GetAllocatedBytesForCurrentThread();
        GC.KeepAlive(new byte[1000]);
        long allocated = GC.GetAllocatedBytesForCurrentThread() - before;
        Console.WriteLine($"{allocated} {GC.GetGCMemoryInfo().HeapSizeBytes > 0} {GCSettings.IsServerGC}");
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Throw() => throw new InvalidOperationException("first");

    static void Exceptions()
    {
        ExceptionDispatchInfo captured = null;
        try { Throw(); }
        catch (Exception e) { captured = ExceptionDispatchInfo.Capture(e); }
        try { captured.Throw(); }
        catch (Exception e) { Console.WriteLine($"{e.TargetSite.Name}\n{e}"); }
        Console.WriteLine(new StackTrace().GetFrame(0).GetMethod().DeclaringType);
        Console.WriteLine(new OutOfMemoryException().Message);
        Console.WriteLine(new FileNotFoundException(null, "name").Message);
        Console.WriteLine(Marshal.GetExceptionForHR(unchecked((int)0x80070057)).GetType());
    }

    static unsafe void Marshalling()
    {
        Console.WriteLine($"{Marshal.SizeOf<Plain>()} {Marshal.OffsetOf<Plain>("C")} {Marshal.SizeOf<Flags>()} {Marshal.OffsetOf<Flags>("Letter")} {Marshal.SizeOf<bool>()}");
        Plain* copy = stackalloc Plain[1];
        Marshal.StructureToPtr(new Plain { B = 5 }, (IntPtr)copy, false);
        Console.WriteLine(Marshal.PtrToStructure<Plain>((IntPtr)copy).B);
        Fails("size of a class", () => Marshal.SizeOf(typeof(Ordinary)));
    }

    static void Main()
    {
        Arrays();
        Hashes();
        Collector();
        Exceptions();
        Marshalling();
    }
}
