// Prints what CoreCLR makes of every type in the named assemblies, one fact a line:
// assembly, type token, fact, value. Generic types are closed over int where they allow it.
using System;
using System.IO;
using System.Linq;
using System.Reflection;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

const BindingFlags Instance = BindingFlags.Public | BindingFlags.NonPublic | BindingFlags.Instance | BindingFlags.DeclaredOnly;
using var output = new StreamWriter(Console.OpenStandardOutput());

foreach (string name in args)
{
    foreach (Type definition in (name == "describe" ? typeof(Shapes).Assembly : Assembly.Load(name)).GetTypes())
    {
        Type type = definition;
        void Say(string fact, object value) => output.WriteLine($"{name}\t{definition.MetadataToken}\t{fact}\t{value}");
        if (definition.IsGenericTypeDefinition)
        {
            try { type = definition.MakeGenericType([.. definition.GetGenericArguments().Select(_ => typeof(int))]); }
            catch (ArgumentException) { Say("refuses int", true); continue; }
        }
        IntPtr table = type.TypeHandle.Value;
        Say("name", type.AssemblyQualifiedName);
        // CoreCLR passes these few structs off as primitives, which no program can tell.
        if (type.Name is not ("TypedReference" or "RuntimeArgumentHandle" or "RuntimeMethodHandleInternal" or "RuntimeFieldHandleInternal"))
            Say("flags", ((uint)Marshal.ReadInt32(table) & 0xA11F1230).ToString("x"));
        Say("interfaces", string.Join(" ", type.GetInterfaces().Select(i => i.ToString())));
        if (type.IsInterface || type == typeof(void))
            continue;
        Say("base size", Marshal.ReadInt32(table, 4));
        Say("virtuals", Marshal.ReadInt16(table, 12));
        if (type.IsValueType)
            Say("size", RuntimeHelpers.SizeOf(type.TypeHandle));
        Say("offsets", string.Join(" ", type.GetFields(Instance).OrderBy(f => f.MetadataToken)
            .Select(f => Marshal.ReadInt32(f.FieldHandle.Value, 12) & 0x7FFFFFF)));
        Say("dispatch", string.Join(" ", type.GetInterfaces().Select(type.GetInterfaceMap)
            .SelectMany(map => map.InterfaceMethods.Zip(map.TargetMethods).OrderBy(pair => pair.First.MetadataToken))
            .Where(pair => !pair.First.IsFinal)
            .Select(pair => pair.Second is null || pair.Second.IsAbstract ? 0 : pair.Second.MetadataToken)));
    }
}

// Layouts that the framework has few of.
class Shapes
{
    class Byte { byte a; }
    class FillsGap : Byte { long a; short b; byte c; int d; object e; }
    class FillsGapWithBytes : Byte { byte a, b, c, d; long e; }
    class SkipsGap : Byte { int a; long b; }
    class Short { short a; }
    class FillsGapAfterShort : Short { int a; byte b; long c; }
    class Wide : Byte { Int128 a; byte b; System.Runtime.Intrinsics.Vector256<int> c; }
    struct Empty { }
    struct Empties { Empty a, b; byte c; }
    struct Wides { byte a; Int128 b; System.Runtime.Intrinsics.Vector512<int> c; }
    struct WideWithReference { object a; byte b; Int128 c; }
    struct HoldsWideWithReference { byte a; WideWithReference b; }
    struct Tuples { byte a; (byte, long, byte) b; (byte, short) c; (byte, byte, byte) d; (int, int, int) e; byte f; }
    struct Nullables { byte a; long? b; (int, int)? c; Guid? d; DateTime? e; }
    ref struct ByRefs { byte a; ref int b; byte c; Span<int> d; }
    ref struct ByRefAndReference { byte a; ref int b; object c; }
    [StructLayout(LayoutKind.Auto)] struct AutoOfStructs { Three a; Three b; Three c; }
    [StructLayout(LayoutKind.Auto)] struct AutoWide { byte a; Int128 b; }
    struct Three { byte a, b, c; }
    [StructLayout(LayoutKind.Sequential, Pack = 1)] struct Packed { byte a; long b; short c; }
    [StructLayout(LayoutKind.Sequential, Pack = 2)] struct PackedWide { byte a; Int128 b; }
    [StructLayout(LayoutKind.Sequential, Size = 13)] struct Sized { long a; }
    [StructLayout(LayoutKind.Sequential, Size = 2)] struct Undersized { long a; byte b; }
    [StructLayout(LayoutKind.Sequential, Size = 40)] struct SizedWithReference { object a; }
    struct HoldsSized { byte a; Sized b; byte c; }
    [StructLayout(LayoutKind.Sequential)] class Ordered { byte a; long b; byte c; }
    [StructLayout(LayoutKind.Sequential)] class OrderedChild : Ordered { byte a; int b; }
    class AutoChild : Ordered { byte a; int b; }
    [StructLayout(LayoutKind.Sequential)] class OrderedEmpty { }
    [StructLayout(LayoutKind.Sequential)] class OrderedEmptyChild : OrderedEmpty { byte a; }
    [StructLayout(LayoutKind.Explicit)] struct Union { [FieldOffset(0)] int a; [FieldOffset(0)] double b; [FieldOffset(9)] byte c; }
    [StructLayout(LayoutKind.Explicit)] struct References { [FieldOffset(0)] object a; [FieldOffset(0)] string b; [FieldOffset(8)] byte c; }
    [StructLayout(LayoutKind.Explicit, Size = 11)] struct SizedUnion { [FieldOffset(1)] int a; }
    [StructLayout(LayoutKind.Explicit)] class Placed { [FieldOffset(4)] int a; [FieldOffset(16)] object b; }
    [InlineArray(3)] struct InlineBytes { Three a; }
    [InlineArray(70)] struct InlinePairs { (object, byte) a; }
}
