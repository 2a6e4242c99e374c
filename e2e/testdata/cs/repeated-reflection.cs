// Questions that the runtime answers from its caches. Each is asked thousands of times, and every different answer is printed.
using System;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;
using System.Reflection.Emit;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

[AttributeUsage(AttributeTargets.All, AllowMultiple = true)]
public class TagAttribute(int number) : Attribute
{
    public int Number => number;
}

[Tag(1), Tag(2)]
public class Tagged
{
    [Tag(3)] public int Field;
    public static T Same<T>(T value) => value;

    // More than fit in the library's buffer.
    [Tag(1), Tag(2), Tag(3), Tag(4), Tag(5), Tag(6), Tag(7), Tag(8), Tag(9), Tag(10), Tag(11), Tag(12), Tag(13), Tag(14), Tag(15), Tag(16), Tag(17)]
    public void Crowded() { }
}

public struct Blittable { public byte Small; public long Large; }

struct Converted { public bool Flag; public short Number; }

static class Counted<T>
{
    static Counted() => Program.Initializations++;
}

static class Program
{
    public static int Initializations;

    static void Ask(string name, Func<int, object> question, int turns = 3000) =>
        Console.WriteLine($"{name}: {string.Join(" | ", Enumerable.Range(0, turns).Select(turn => Answer(question, turn)).Distinct())}");

    static string Answer(Func<int, object> question, int turn)
    {
        try { return question(turn).ToString(); }
        catch (Exception e) { return e.GetType().Name; }
    }

    static readonly Type[] Some = [typeof(int), typeof(string), typeof(Converted)];

    static void Types()
    {
        Ask("one argument", turn => typeof(List<>).MakeGenericType(Some[turn % 3]));
        Ask("two", turn => typeof(Dictionary<,>).MakeGenericType(typeof(int), Some[turn % 3]));
        Ask("three", turn => typeof(Tuple<,,>).MakeGenericType(typeof(int), typeof(int), Some[turn % 3]), 9);
        Ask("constraints", turn => typeof(Nullable<>).MakeGenericType(Some[turn % 3]), 9);
        Ask("arrays", turn => Some[turn % 2].MakeArrayType(1 + turn % 3));
        Ask("visible", turn => Some[turn % 3].IsVisible);
        Ask("collectible", turn => Some[turn % 3].IsCollectible || Some[turn % 3].Assembly.IsCollectible);
        Ask("initialized", turn =>
        {
            RuntimeHelpers.RunClassConstructor((turn % 2 == 0 ? typeof(Counted<int>) : typeof(Counted<long>)).TypeHandle);
            return Initializations;
        });
        Ask("arguments are fresh", turn =>
        {
            Type[] arguments = (turn % 2 == 0 ? typeof(Dictionary<int, string>) : typeof(Dictionary<,>)).GetGenericArguments();
            string text = $"{arguments.GetType()} {arguments[0]} {arguments[1]}";
            arguments[0] = null;
            return text;
        });
        MethodInfo same = typeof(Tagged).GetMethod("Same");
        Ask("of methods", turn => same.MakeGenericMethod(Some[turn % 3]).GetGenericArguments().Single(), 9);
        Ask("none", _ => typeof(int).GetGenericArguments().Length + typeof(Tagged).GetMethod("Crowded").GetGenericArguments().Length);
    }

    static void Attributes()
    {
        MemberInfo[] members = [typeof(Tagged), typeof(Tagged).GetField("Field"), typeof(Tagged).GetMethod("Same"), typeof(Tagged).GetMethod("Crowded")];
        Ask("defined", turn => members[turn % 3].IsDefined(typeof(TagAttribute)));
        Ask("attributes", turn => string.Join(",", members[turn % 4].GetCustomAttributes<TagAttribute>().Select(tag => tag.Number)), 12);

        var growing = AssemblyBuilder.DefineDynamicAssembly(new AssemblyName("Growing"), AssemblyBuilderAccess.Run);
        Ask("added", turn =>
        {
            growing.SetCustomAttribute(new CustomAttributeBuilder(typeof(TagAttribute).GetConstructors()[0], [turn]));
            return growing.GetCustomAttributes<TagAttribute>().Sum(tag => tag.Number);
        }, 4);
    }

    static void Memory()
    {
        Ask("created", turn =>
        {
            Array array = Array.CreateInstance(Some[turn % 3], turn % 2 * 5);
            return $"{array} {array.Length}";
        });
        Ask("large or refused", turn => Array.CreateInstance(turn % 2 == 0 ? typeof(long) : typeof(Span<int>), 100_000).Length, 4);
        Ask("from its type", turn => Array.CreateInstanceFromArrayType(turn % 2 == 0 ? typeof(int[]) : typeof(int).MakeArrayType(1), 2), 4);
        Ask("uninitialized", turn => GC.AllocateUninitializedArray<byte>(turn % 2 == 0 ? 2100 : 50_000).Length, 20);
        Ask("sizes", turn => Marshal.SizeOf(turn % 2 == 0 ? typeof(Blittable) : typeof(Converted)));
        nint memory = Marshal.AllocHGlobal(16);
        Ask("structures", turn =>
        {
            Marshal.StructureToPtr(new Converted { Flag = true, Number = (short)(turn % 2) }, memory, false);
            return Marshal.PtrToStructure<Converted>(memory).Number + " " + Marshal.PtrToStructure<Blittable>(memory).Small;
        });
    }

    static void Main()
    {
        Types();
        Attributes();
        Memory();
    }
}
