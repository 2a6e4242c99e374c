// Structures are copied to and from the layout that C would give them.
using System;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

static unsafe class Program
{
    struct Plain { public byte A; public long B; public short C; }

    struct Flags
    {
        public bool Wide;
        [MarshalAs(UnmanagedType.U1)] public bool Narrow;
        public char Letter;
        [MarshalAs(UnmanagedType.U2)] public char WideLetter;
        [MarshalAs(UnmanagedType.U4)] public int Number;
    }

    [StructLayout(LayoutKind.Sequential, Pack = 1)]
    struct Header
    {
        [MarshalAs(UnmanagedType.ByValTStr, SizeConst = 5)] public string Name;
        [MarshalAs(UnmanagedType.ByValArray, SizeConst = 3)] public short[] Sizes;
        [MarshalAs(UnmanagedType.ByValArray, SizeConst = 2, ArraySubType = UnmanagedType.I1)] public bool[] Used;
        [MarshalAs(UnmanagedType.ByValArray, SizeConst = 2)] public Flags[] Items;
    }

    [StructLayout(LayoutKind.Sequential, CharSet = CharSet.Unicode)]
    struct Unicode { public char Letter; [MarshalAs(UnmanagedType.ByValTStr, SizeConst = 4)] public string Name; }

    struct Texts { public string Narrow; [MarshalAs(UnmanagedType.LPWStr)] public string Wide; [MarshalAs(UnmanagedType.LPUTF8Str)] public string None; }

    [StructLayout(LayoutKind.Sequential)]
    class Base { public bool On; }

    [StructLayout(LayoutKind.Sequential)]
    class Derived : Base { public Guid Id; public decimal Price; public DayOfWeek Day; }

    struct Holder { public byte Tag; public Base Inner; public fixed byte Raw[3]; }

    [InlineArray(3)]
    struct Switches { bool first; }

    struct Entry { public DateTime When; public Switches On; public Unary Callback; }

    delegate int Unary(int x);

    struct Untyped { public int[] Numbers; }

    // RoundTrip prints a value's bytes, and what is read back from them.
    static void RoundTrip<T>(T value, Func<T, object> describe, bool showBytes = true)
    {
        try
        {
            int size = Marshal.SizeOf<T>();
            nint memory = (nint)NativeMemory.AllocZeroed((nuint)size);
            Marshal.StructureToPtr(value, memory, false);
            Marshal.StructureToPtr(value, memory, true);
            string bytes = showBytes ? Convert.ToHexString(new ReadOnlySpan<byte>((void*)memory, size)) : "";
            Console.WriteLine($"{typeof(T).Name}: {size} {bytes} {describe(Marshal.PtrToStructure<T>(memory))}");
            Marshal.DestroyStructure<T>(memory);
        }
        catch (Exception e) { Console.WriteLine($"{typeof(T).Name}: {e.GetType()}: {e.Message}"); }
    }

    static void Main()
    {
        var flags = new Flags { Wide = true, Narrow = true, Letter = 'a', WideLetter = 'é', Number = -2 };
        RoundTrip(new Plain { A = 1, B = 2, C = 3 }, p => (p.A, p.B, p.C), showBytes: false);
        RoundTrip(flags, f => (f.Wide, f.Narrow, f.Letter, f.WideLetter, f.Number));
        RoundTrip(new Header { Name = "truncated", Sizes = [1, 2, 3, 4], Used = [false, true], Items = [flags, default] }, h => (h.Name, h.Sizes[2], h.Used[1], h.Items[0].Letter));
        RoundTrip(new Header(), h => (h.Name, h.Sizes.Length, h.Items.Length));
        RoundTrip(new Header { Sizes = [1] }, h => h);
        RoundTrip(new Unicode { Letter = 'ж', Name = "жук!" }, u => (u.Letter, u.Name));
        RoundTrip(new Texts { Narrow = "naïve", Wide = "wïde" }, t => (t.Narrow, t.Wide, t.None == null), showBytes: false);
        RoundTrip(new Derived { On = true, Id = new Guid(1, 2, 3, new byte[8]), Price = 1.5m, Day = DayOfWeek.Friday }, d => (d.On, d.Id, d.Price, d.Day));
        RoundTrip(new Holder { Tag = 9, Inner = new Base { On = true } }, h => (h.Tag, h.Inner.On));
        var entry = new Entry { When = new DateTime(2000, 1, 2, 12, 0, 0) };
        entry.On[2] = true;
        RoundTrip(entry, e => (e.When, e.On[1], e.On[2], e.Callback == null));
        Unary negate = entry.Callback = x => -x;
        RoundTrip(entry, e => e.Callback(4), showBytes: false);
        GC.KeepAlive(negate);
        Console.WriteLine($"{Marshal.SizeOf<bool>()} {Marshal.SizeOf<char>()} {Marshal.SizeOf(typeof(int*))} {Marshal.SizeOf(typeof(void))}");
        RoundTrip(new Untyped(), u => u);
        Console.WriteLine($"{Marshal.OffsetOf<Header>("Items")} {Marshal.OffsetOf<Flags>("Number")} {Marshal.OffsetOf<Derived>("Day")}");
    }
}
