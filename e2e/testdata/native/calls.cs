// Every class of argument and result reaches C, and comes back from it.
using System;
using System.Linq;
using System.Numerics;
using System.Runtime.InteropServices;
using System.Text;
using Microsoft.Win32.SafeHandles;

static unsafe class Program
{
    const string Probe = "probe";

    static void Try(string name, Func<object> call)
    {
        try { Console.WriteLine($"{name}: {call()}"); }
        catch (Exception e) { Console.WriteLine($"{name}: {e.GetType().Name}: {e.Message}"); }
    }

    static string List<T>(T[] items) => string.Join(" ", items);

    static nint Export(string name) => NativeLibrary.GetExport(NativeLibrary.Load(Probe, typeof(Program).Assembly, null), name);

    static void Main()
    {
        Numbers();
        Structs();
        Texts();
        Arrays();
        Layouts();
        Handles();
        Errors();
        Refusals();
    }

    [DllImport(Probe)] static extern int add(int a, int b);
    [DllImport(Probe, EntryPoint = "dirty")] static extern sbyte DirtySByte();
    [DllImport(Probe, EntryPoint = "dirty")] static extern ushort DirtyUShort();
    [DllImport(Probe, EntryPoint = "dirty")] static extern uint DirtyUInt();
    [DllImport(Probe)] static extern bool dirty_false();
    [DllImport(Probe, EntryPoint = "same")] [return: MarshalAs(UnmanagedType.U1)] static extern bool LowByte(int word);
    [DllImport(Probe, EntryPoint = "same")] static extern int FromBool(bool flag);
    [DllImport(Probe, EntryPoint = "same")] static extern char NarrowChar(char letter);
    [DllImport(Probe, EntryPoint = "same", CharSet = CharSet.Unicode)] static extern char WideChar(char letter);
    [DllImport(Probe, EntryPoint = "same")] static extern DayOfWeek Day(int day);
    [DllImport(Probe, EntryPoint = "same")] static extern long Currency([MarshalAs((UnmanagedType)15)] decimal price);
    [DllImport(Probe, EntryPoint = "first_word")] static extern long GuidStart([MarshalAs(UnmanagedType.LPStruct)] Guid id);
    [DllImport(Probe)] static extern double many(sbyte a, byte b, short c, ushort d, int e, long f, float g, double h, int i,
        float j, double k, double l, double m, double n, double o, float p, sbyte q, double r);
    [DllImport(Probe)] static extern double sum(int count, double a, double b, double c);
    [DllImport(Probe)] static extern void double_wide(ref Int128 n);
    [DllImport("libm.so.6")] static extern float fmaf(float a, float b, float c);
    [DllImport("libm.so.6", EntryPoint = "floor")] static extern DateTime Midnight(DateTime time);

    [DllImport(Probe, EntryPoint = "add"), LCIDConversion(1)] static extern int AddLocale(int a);

    static void Numbers()
    {
        Try("hot loop", () => Enumerable.Range(0, 3).Sum(_ => { int n = 0; for (int i = 0; i < 20000; i++) n = add(n, i & 3); return n; }));
        Try("narrow results", () => (DirtySByte(), DirtyUShort(), (long)DirtyUInt(), dirty_false(), LowByte(0x100), LowByte(2)));
        Try("converted", () => (FromBool(true), NarrowChar('a'), (int)NarrowChar('é'), WideChar('ж'), Day(5), Currency(1.5m)));
        Try("guid", () => GuidStart(new Guid(7, 0, 0, new byte[8])));
        Try("many", () => many(-1, 200, -3, 60000, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, -17, 18));
        Try("variadic", () => sum(3, 1.5, 2.5, 4));
        Try("floats", () => (fmaf(2, 3, 0.5f), Midnight(new DateTime(2020, 2, 3, 4, 5, 6)).ToString("s")));
        Try("Int128", () => { Int128 n = long.MaxValue; double_wide(ref n); double_wide(ref n); return n; });
        Try("locale", () => AddLocale(1) - System.Globalization.CultureInfo.CurrentCulture.LCID);
        Try("calli", () => (((delegate* unmanaged<int, int, int>)Export("add"))(2, 3), ((delegate* unmanaged[Cdecl]<string, string>)Export("shout"))("calli")));
    }

    record struct Bytes(byte A, byte B, byte C);
    record struct Ints(int A, int B, int C);
    record struct Shared(int A, float B, float C);
    record struct FloatFirst(double A, short B, int C);
    record struct Nested(Vector2 A, long B);
    struct Fixed { public fixed float A[3]; public override string ToString() => $"{A[0]} {A[1]} {A[2]}"; }
    [StructLayout(LayoutKind.Explicit)] record struct Overlaid([field: FieldOffset(0)] double A, [field: FieldOffset(0)] long B);
    [StructLayout(LayoutKind.Sequential, Pack = 1)] record struct Packed(byte A, int B);
    record struct Large(long A, double B, byte C);
    record struct Flagged(bool On, char Letter, float Value);

    static void Pass<T>(string name, T value) where T : unmanaged => Try(name, () =>
    {
        var change = (delegate* unmanaged<T, T>)Export("change_" + name);
        var late = (delegate* unmanaged<int, int, int, int, int, double, double, double, double, double, double, double, T, int, double, T>)Export("late_" + name);
        return (change(value), late(1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, value, 13, 14));
    });

    [DllImport(Probe)] static extern Flagged change_Flagged(Flagged s);
    [DllImport(Probe)] static extern int add(Empty nothing, int b);
    [DllImport(Probe)] static extern ref Ints same(ref Ints s);

    struct Empty { }

    static void Structs()
    {
        var three = new Fixed();
        (three.A[0], three.A[1], three.A[2]) = (1, 2, 3);
        Pass("Bytes", new Bytes(1, 2, 3));
        Pass("Ints", new Ints(1, 2, 3));
        Pass("Floats", new Vector3(1, 2, 3));
        Pass("Shared", new Shared(1, 2, 3));
        Pass("FloatFirst", new FloatFirst(1, 2, 3));
        Pass("Nested", new Nested(new(1, 2), 3));
        Pass("Fixed", three);
        Pass("Overlaid", new Overlaid { A = 1 });
        Pass("Packed", new Packed(1, 2));
        Pass("Large", new Large(1, 2, 3));
        Try("Flagged", () => change_Flagged(new(false, 'a', 2)));
        Try("Empty", () => add(new Empty(), 2) & 0xFF);
        Try("returned by reference", () => { var s = new Ints(1, 2, 3); same(ref s).B++; return s; });
    }

    [DllImport(Probe)] static extern string shout(string text);
    [DllImport(Probe)] static extern void replace_text(ref string text);
    [DllImport(Probe, EntryPoint = "replace_text")] static extern void MakeText(out string text);
    [DllImport(Probe, CharSet = CharSet.Unicode)] static extern int wide_length(string text);
    [DllImport(Probe)] static extern int prefixed_length([MarshalAs(UnmanagedType.BStr)] string text);
    [DllImport(Probe)] static extern void append(StringBuilder text);
    [DllImport(Probe, EntryPoint = "append")] static extern void AppendToCopy([In] StringBuilder text);
    [DllImport(Probe, CharSet = CharSet.Unicode)] static extern void append_wide(StringBuilder text);
    [DllImport("libc")] static extern nint strlen([MarshalAs((UnmanagedType)40)] object anything);
    [DllImport("libc")] static extern nint strdup(string text);
    [DllImport("libc")] static extern void free(void* block);
    [DllImport("libc")] static extern nint getenv(string name);

    [DllImport(Probe, EntryPoint = "shout")]
    [return: MarshalAs(UnmanagedType.CustomMarshaler, MarshalTypeRef = typeof(Decorator), MarshalCookie = "<")]
    static extern string Decorated([MarshalAs(UnmanagedType.CustomMarshaler, MarshalTypeRef = typeof(Decorator), MarshalCookie = ">")] string text);

    class Decorator(string mark) : ICustomMarshaler
    {
        static ICustomMarshaler GetInstance(string cookie) => new Decorator(cookie);
        public nint MarshalManagedToNative(object text) => Marshal.StringToHGlobalAnsi(mark + text);
        public object MarshalNativeToManaged(nint text) => mark + Marshal.PtrToStringAnsi(text);
        public void CleanUpNativeData(nint text) { Console.WriteLine($"freed {Marshal.PtrToStringAnsi(text)}"); Marshal.FreeHGlobal(text); }
        public void CleanUpManagedData(object text) { }
        public int GetNativeDataSize() => -1;
    }

    static void Texts()
    {
        Try("text", () => (shout("naïve"), shout(""), shout(null) == null, shout(new string('ж', 83)).Length, shout(new string('€', 5000)).Length));
        Try("text by reference", () => { string text = "old"; replace_text(ref text); MakeText(out var made); return (text, made); });
        Try("wide text", () => (wide_length("жук"), wide_length(null), prefixed_length("жук")));
        Try("builder", () => { StringBuilder b = new("é", 8); append(b); AppendToCopy(b); append_wide(b); return b; });
        Try("any", () => (strlen("naïve"), strlen(new byte[] { 1, 2, 0 }), strlen(new StringBuilder("four")), strlen(new Ints(-1, 1, 0))));
        Try("custom", () => Decorated("text"));
        Try("one heap", () =>
        {
            free((void*)Marshal.AllocHGlobal(100));
            free(NativeMemory.AlignedAlloc(100, 4096));
            nint copy = Marshal.ReAllocHGlobal(strdup("from C"), 1 << 20);
            string text = Marshal.PtrToStringUTF8(copy);
            NativeMemory.Free((void*)copy);
            return text;
        });
        Try("environment", () =>
        {
            string path = Environment.GetEnvironmentVariable("PATH");
            Environment.SetEnvironmentVariable("PATH", "changed");
            return Marshal.PtrToStringUTF8(getenv("PATH")) == path;
        });
    }

    [DllImport(Probe)] static extern void square(int[] numbers, int count);
    [DllImport(Probe)] static extern void square(int[,] numbers, int count);
    [DllImport(Probe)] static extern void square(Ints[] numbers, int count);
    [DllImport(Probe)] static extern void square([In, Out] ArrayWithOffset numbers, int count);
    [DllImport(Probe)] static extern void square(ref int first, int count);
    [DllImport(Probe, EntryPoint = "first_word")] static extern long Flags(bool[] flags);
    [DllImport(Probe, EntryPoint = "first_word")] static extern long Letters(char[] letters);
    [DllImport(Probe, EntryPoint = "set_word")] static extern void SetLetters([Out] char[] letters, long word);
    [DllImport(Probe, EntryPoint = "same")] static extern nint Address(int[] numbers);
    [DllImport(Probe)] static extern void make_squares([MarshalAs(UnmanagedType.LPArray, SizeParamIndex = 1)] out int[] numbers, out int count);
    [DllImport(Probe, EntryPoint = "make_squares")] static extern void MakeTwo([MarshalAs(UnmanagedType.LPArray, SizeConst = 2)] out int[] numbers, out int count);
    [DllImport(Probe)] static extern void replace_texts([In, Out] string[] texts, int count);
    [DllImport(Probe, EntryPoint = "replace_texts")] static extern void ReplaceCopies(string[] texts, int count);

    static void Arrays()
    {
        Try("pinned", () => { int[] n = [2, 3, 4]; square(n, 1); square(new ArrayWithOffset(n, 4), 1); square(ref n[2], 1); return List(n); });
        Try("grid", () => { int[,] n = { { 1, 2 }, { 3, 4 } }; square(n, 4); return n[1, 1]; });
        Try("of structs", () => { Ints[] n = [new(2, 3, 4)]; square(n, 3); return n[0]; });
        Try("empty", () => (Address(null), Address([]) != 0));
        Try("converted elements", () => { var letters = new char[8]; SetLetters(letters, 0xA9C368); return (Flags([true, true]), letters[0], letters[1]); });
        Try("letters", () => Letters(['é', 'a', 'b', 'c', 'd', 'e', 'f']).ToString("X"));
        Try("made by C", () => { make_squares(out var n, out _); MakeTwo(out var two, out _); return (List(n), List(two)); });
        Try("of text", () => { string[] texts = ["a", null]; replace_texts(texts, 2); ReplaceCopies(texts, 2); return List(texts); });
    }

    struct Person
    {
        public string Name;
        public bool Active;
        [MarshalAs(UnmanagedType.ByValArray, SizeConst = 2)] public short[] Scores;
        [MarshalAs(UnmanagedType.ByValTStr, SizeConst = 4)] public string Tag;

        public override string ToString() => $"{Name} {Active} {List(Scores)} {Tag}";
    }

    [StructLayout(LayoutKind.Sequential)] class Holder { public Person Person; }
    [StructLayout(LayoutKind.Sequential)] class Counter { public int Count; }
    [StructLayout(LayoutKind.Sequential)] class NamedCounter : Counter { public bool On; public string Name = "kept"; }

    [DllImport(Probe)] static extern void rename_all(ref Person person, int count);
    [DllImport(Probe)] static extern void rename_all([In, Out] Person[] people, int count);
    [DllImport(Probe)] static extern void rename_all([In, Out] Holder holder, int count);
    [DllImport(Probe, EntryPoint = "rename_all")] static extern void RenameCopy(Holder holder, int count);
    [DllImport(Probe, EntryPoint = "rename_all")] static extern void RenameCopy(in Person person, int count);
    [DllImport(Probe)] static extern Holder new_person();
    [DllImport(Probe)] static extern int name_length(Person person);
    [DllImport(Probe)] static extern void square(Counter counter, int count);

    static void Layouts()
    {
        var ann = new Person { Name = "Ann", Scores = [1, 2], Tag = "long tag" };
        Try("struct", () => { var p = ann; rename_all(ref p, 1); RenameCopy(p, 1); return (p, name_length(p)); });
        Try("structs", () => { Person[] people = [ann, ann]; rename_all(people, 2); return people[1]; });
        Try("class", () => { var h = new_person(); rename_all(h, 1); RenameCopy(h, 1); return h.Person; });
        Try("blittable class", () => { var c = new Counter { Count = 3 }; square(c, 1); return c.Count; });
        Try("subclass", () => { var c = new NamedCounter { Count = 3, On = true }; square(c, 2); return (c.Count, c.On, c.Name); });
    }

    class Safe() : SafeHandleZeroOrMinusOneIsInvalid(true)
    {
        protected override bool ReleaseHandle() { Console.WriteLine($"released {handle}"); return true; }
        public override string ToString() => $"handle {handle}";
    }

    class Critical() : CriticalHandleZeroOrMinusOneIsInvalid
    {
        protected override bool ReleaseHandle() => true;
    }

    struct WithHandle { public Safe Handle; }

    [DllImport(Probe, EntryPoint = "same")] static extern Safe Open(long value);
    [DllImport(Probe, EntryPoint = "same")] static extern Critical OpenCritical(long value);
    [DllImport(Probe)] static extern long same(SafeHandle handle);
    [DllImport(Probe)] static extern long same(Critical handle);
    [DllImport(Probe)] static extern long same(HandleRef handle);
    [DllImport(Probe)] static extern void set_word(ref Safe handle, long value);
    [DllImport(Probe, EntryPoint = "set_word")] static extern void OpenInto(out Safe handle, long value);
    [DllImport(Probe)] static extern void set_word(ref WithHandle holder, long value);

    static void Handles()
    {
        using Safe one = Open(1);
        OpenInto(out Safe two, 2);
        Try("handles", () => (same(one), two, same(OpenCritical(3)), same(new HandleRef(one, 4))));
        Try("kept", () => { var h = one; set_word(ref h, 1); return h == one; });
        Try("replaced", () => { var h = one; set_word(ref h, 5); using (h) return (h, one); });
        Try("field", () => { var h = new WithHandle { Handle = one }; set_word(ref h, 1); return h.Handle; });
        Try("changed field", () => { var h = new WithHandle { Handle = one }; set_word(ref h, 6); return h.Handle; });
        Try("field outside a call", () => { long at; Marshal.StructureToPtr(new WithHandle { Handle = one }, (nint)(&at), false); return at; });
        Try("closed", () => { two.Dispose(); return same(two); });
        Try("null", () => same((SafeHandle)null));
    }

    [DllImport(Probe, SetLastError = true)] static extern int fail_with(int error);
    [DllImport(Probe, EntryPoint = "fail_with")] static extern int FailUnrecorded(int error);
    [DllImport(Probe)] static extern int read_errno();
    [DllImport(Probe, EntryPoint = "read_errno", SetLastError = true)] static extern int ReadCleared();
    [DllImport(Probe, PreserveSig = false)] static extern int divide(int a, int b);
    [DllImport("libSystem.Native", SetLastError = true)] static extern int SystemNative_RmDir(string path);

    static void Errors()
    {
        Try("last error", () => { fail_with(5); FailUnrecorded(7); int errno = Marshal.GetLastSystemError(); return (Marshal.GetLastPInvokeError(), errno); });
        Try("errno", () => { read_errno(); ReadCleared(); Marshal.SetLastSystemError(9); return (read_errno(), ReadCleared()); });
        Try("HRESULT", () => divide(7, 2));
        Try("bad HRESULT", () => divide(7, 0));
        Try("the framework's library", () => (SystemNative_RmDir("/no/such/folder"), Marshal.GetLastPInvokeError()));
    }

    [StructLayout(LayoutKind.Auto)] struct Auto { int a; }
    struct Untyped { int[] numbers; }
    struct HasWide { Int128 n; }
    class Unmakeable(int value) : SafeHandleZeroOrMinusOneIsInvalid(value > 0) { protected override bool ReleaseHandle() => true; }

    static class Refused
    {
        [DllImport(Probe, EntryPoint = "same")] static extern void Variant(object o);
        [DllImport(Probe, EntryPoint = "same")] static extern void Interface(int n, IDisposable o);
        [DllImport(Probe, EntryPoint = "same")] static extern void Generic(int? n);
        [DllImport(Probe, EntryPoint = "same")] static extern void AutoLayout(Auto s);
        [DllImport(Probe, EntryPoint = "same")] static extern void Field(Untyped s);
        [DllImport(Probe, EntryPoint = "same")] static extern void Wide(HasWide s);
        [DllImport(Probe, EntryPoint = "same")] static extern void Mismatch([MarshalAs(UnmanagedType.I8)] uint n);
        [DllImport(Probe, EntryPoint = "same")] static extern void Jagged(int[][] n);
        [DllImport(Probe, EntryPoint = "same")] static extern void Classes(Counter[] n);
        [DllImport(Probe, EntryPoint = "same")] static extern void OutText([Out, MarshalAs(UnmanagedType.LPWStr)] string text);
        [DllImport(Probe, EntryPoint = "same")] static extern int[] ArrayResult();
        [DllImport(Probe, EntryPoint = "same")] static extern SafeHandle AbstractResult();
        [DllImport(Probe, EntryPoint = "same")] static extern Unmakeable NoConstructor();
        [DllImport(Probe, EntryPoint = "same")] static extern void ReferredHandle(ref HandleRef handle);
        [DllImport(Probe)] static extern void missing();
    }

    static void Refusals()
    {
        const System.Reflection.BindingFlags all = System.Reflection.BindingFlags.NonPublic | System.Reflection.BindingFlags.Static;
        foreach (var method in typeof(Refused).GetMethods(all))
            Try(method.Name, () => method.Invoke(null, System.Reflection.BindingFlags.DoNotWrapExceptions, null, new object[method.GetParameters().Length], null));
        Try("Prelink", () => { Marshal.PrelinkAll(typeof(Program)); Marshal.Prelink(typeof(Refused).GetMethod("missing", all)); return 0; });
    }
}
