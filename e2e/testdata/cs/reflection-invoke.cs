// Calls, fields, activation, delegates and unsafe accessors, all through reflection.
using System;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;
using System.Runtime.CompilerServices;

unsafe class Program
{
    static void Show(string what, Func<object> f)
    {
        try { Console.WriteLine($"{what}: {f() ?? "null"}"); }
        catch (Exception e) { Console.WriteLine($"{what}: {e.GetType().Name} {e.InnerException?.GetType().Name}"); }
    }

    static class Settled
    {
        public static readonly int Number;
        public static readonly Guid Id;
        static Settled() => typeof(Settled).GetField("Number").SetValue(null, 5);
    }

    static void Main()
    {
        Show("readonly static", () => { typeof(Settled).GetField("Number").SetValue(null, 6); return "set"; });
        Show("readonly static struct", () => { typeof(Settled).GetField("Id").SetValue(null, Guid.Empty); return "set"; });
        Show("readonly static, directly", () => { int n = 0; typeof(Settled).GetField("Number").SetValueDirect(__makeref(n), 7); return "set"; });
        Show("set by its initializer", () => Settled.Number);
        Calls();
        Fields();
        Activation();
        Delegates();
        Accessors();
    }

    static object Call(string name, params object[] args) => typeof(Targets).GetMethod(name).Invoke(null, args);

    static void Calls()
    {
        Show("many", () => Call("Many", (sbyte)-1, 2.5f, "three", 4L, new Big { A = 5, Text = "six" }, 7.5, (ushort)8, 'n', null, 11, (1, "pair"), DayOfWeek.Friday));
        Show("big", () => Call("MakeBig"));
        Show("byref", () => { object[] args = [1, null, 2]; Call("Change", args); return string.Join(" ", args); });
        Show("ref result", () => Call("Place"));
        Show("null ref result", () => Call("Nowhere"));
        Show("pointer", () => (nint)Pointer.Unbox(Call("Next", Pointer.Box((void*)8, typeof(int*)))));
        Show("nullable result", () => Call("Half", 4) + "," + Call("Half", 3));
        Show("throws", () => Call("Fail"));
        Show("generic", () => typeof(Targets).GetMethod("Name").MakeGenericMethod(typeof(List<int>)).Invoke(null, null));
        Show("virtual", () => typeof(object).GetMethod("ToString").Invoke(12, null));
        Show("interface", () => typeof(IComparable<int>).GetMethod("CompareTo").Invoke(1, [2]));
        Show("changes its box", () => { object box = new Counter(); typeof(Counter).GetMethod("Add").Invoke(box, null); return box; });
        Show("on nullable", () => typeof(int?).GetMethod("GetValueOrDefault", []).Invoke(3, null));
        Show("string", () => typeof(string).GetConstructor([typeof(char), typeof(int)]).Invoke(['a', 3]));
        Show("new nullable", () => typeof(int?).GetConstructors()[0].Invoke([4]));
        Show("new matrix", () => ((Array)typeof(int[,]).GetConstructors()[1].Invoke([1, 2, 3, 4])).GetUpperBound(1));
        Show("new jagged", () => ((int[][])typeof(int[][]).GetConstructors()[1].Invoke([2, 3]))[1].Length);
        Show("element", () => typeof(int[,]).GetMethod("Get").Invoke(new[,] { { 1, 2 } }, [0, 1]));
        Show("function pointer", () => ((delegate*<int, int?>)typeof(Targets).GetMethod("Half").MethodHandle.GetFunctionPointer())(8));
        Show("repeated", () => Enumerable.Range(0, 9).Sum(i => (int?)Call("Half", i)));
    }

    static void Fields()
    {
        var holder = new Holder();
        foreach (var (name, value) in new (string, object)[]
        {
            ("Small", (short)-3), ("Text", "text"), ("Big", new Big { A = 1, Text = "big" }), ("Maybe", 5L), ("Maybe", null), ("Day", DayOfWeek.Monday),
            ("SharedBig", new Big { A = 2, Text = "shared" }), ("SharedText", "also"), ("SharedNumber", 2.5), ("PerThread", 6),
        })
        {
            FieldInfo field = typeof(Holder).GetField(name);
            for (int i = 0; i < 2; i++)
                Show(name, () => { field.SetValue(holder, value); return field.GetValue(holder); });
        }
        Show("directly", () => (holder.Small, holder.Big, Holder.SharedBig, Holder.SharedText, Holder.PerThread));
        Show("typed reference", () =>
        {
            var big = new Big();
            typeof(Big).GetField("Text").SetValueDirect(__makeref(big), "direct");
            return typeof(Big).GetField("Text").GetValueDirect(__makeref(big)) + " " + big;
        });
        Show("failed initializer", () => typeof(Broken).GetField("Value").GetValue(null));
    }

    static void Activation()
    {
        foreach (Type type in new[] { typeof(Holder), typeof(Counter), typeof(Big), typeof(int?), typeof(string), typeof(int[]), typeof(IDisposable), typeof(Array), typeof(List<>), typeof(Hidden), typeof(Action), typeof(void) })
        {
            Show($"create {type.Name}", () => Activator.CreateInstance(type));
            Show($"blank {type.Name}", () => RuntimeHelpers.GetUninitializedObject(type));
        }
        Show("private", () => Activator.CreateInstance(typeof(Hidden), nonPublic: true));
        Show("new()", () => Activator.CreateInstance<Counter>());
        Show("box", () => { long? value = 9; return RuntimeHelpers.Box(ref Unsafe.As<long?, byte>(ref value), typeof(long?).TypeHandle); });
    }

    delegate void Bump(ref Counter counter);

    static void Delegates()
    {
        MethodInfo toString = typeof(object).GetMethod("ToString"), concat = typeof(string).GetMethod("Concat", [typeof(string), typeof(string)]);
        Show("static", () => concat.CreateDelegate<Func<string, string, object>>()("a", "b"));
        Show("closed static", () => concat.CreateDelegate<Func<string, string>>("c")("d"));
        Show("closed over null", () => concat.CreateDelegate<Func<string, string>>(null)("e"));
        Show("open virtual", () => toString.CreateDelegate<Func<object, string>>()(1.5));
        Show("closed virtual", () => toString.CreateDelegate<Func<string>>(7) is var f ? f() + f.Method.DeclaringType + f.Target : null);
        Show("open on struct", () => { var c = new Counter(); typeof(Counter).GetMethod("Add").CreateDelegate<Bump>()(ref c); return c; });
        Show("by name", () => Delegate.CreateDelegate(typeof(Func<string>), "loud", "toupperinvariant", ignoreCase: true).DynamicInvoke());
        Show("mismatch", () => concat.CreateDelegate<Func<int, string, string>>());
        Show("equal", () => concat.CreateDelegate<Func<string, string, string>>() == (Func<string, string, string>)string.Concat);
        Show("method", () => ((Func<string>)Targets.Name<int>).Method);
        Show("combined", () => Delegate.Combine((Func<string>)Targets.Name<int>, (Func<string>)Targets.Name<long>).DynamicInvoke());
    }

    [UnsafeAccessor(UnsafeAccessorKind.Constructor)] static extern Hidden NewHidden();
    [UnsafeAccessor(UnsafeAccessorKind.Field, Name = "secret")] static extern ref int Secret(Hidden hidden);
    [UnsafeAccessor(UnsafeAccessorKind.StaticField)] static extern ref string shared(Hidden hidden);
    [UnsafeAccessor(UnsafeAccessorKind.Method)] static extern string Tell<T>(Hidden hidden, T prefix);
    [UnsafeAccessor(UnsafeAccessorKind.Method)] static extern void Add(ref Counter counter);
    [UnsafeAccessor(UnsafeAccessorKind.Method)] static extern void Gone(Hidden hidden);
    [UnsafeAccessor(UnsafeAccessorKind.Field)] static extern ref int _size([UnsafeAccessorType("System.Collections.Generic.List`1[[Hidden]]")] object list);
    [UnsafeAccessor(UnsafeAccessorKind.StaticMethod)] static extern int Abs([UnsafeAccessorType("System.Math, System.Runtime")] object type, int value);

    static void Accessors()
    {
        Hidden hidden = NewHidden();
        Secret(hidden) = 42;
        Show("accessors", () => Tell(hidden, 'x') + shared(null) + Abs(null, -1));
        Show("on struct", () => { var c = new Counter(); Add(ref c); return c; });
        Show("gone", () => { Gone(hidden); return null; });
        Show("named type", () => _size(new List<Hidden> { hidden }));
        Show("wrong type", () => _size("text"));
    }
}

public struct Big { public long A, B, C, D; public string Text; public override string ToString() => $"{A}/{Text}"; }
public struct Counter { int count; public Counter() => count = 10; public void Add() => count++; public override string ToString() => $"count {count}"; }
public class Broken { public static int Value; static Broken() => throw new InvalidOperationException(); }
public class Hidden { static string shared = "shared"; int secret = shared.Length; Hidden() { } string Tell<T>(T prefix) => $"{prefix}{secret}"; }

public class Holder
{
    public short Small; public string Text; public Big Big; public long? Maybe; public DayOfWeek Day;
    public static Big SharedBig; public static string SharedText; public static double SharedNumber;
    [ThreadStatic] public static int PerThread;
}

public static unsafe class Targets
{
    static long place = 77;
    public static string Many(sbyte a, float b, string c, long d, Big e, double f, ushort g, char h, int? i, int? j, (int, string) k, DayOfWeek l) =>
        string.Join(" ", a, b, c, d, e, f, g, h, i, j, k, l);
    public static Big MakeBig() => new() { A = 3, Text = new string('m', 2) };
    public static void Change(ref int a, out string b, ref int? c) { a++; b = "out"; c *= 4; }
    public static ref long Place() => ref place;
    public static ref long Nowhere() => ref Unsafe.NullRef<long>();
    public static int* Next(int* p) => p + 1;
    public static int? Half(int n) => n % 2 == 0 ? n / 2 : null;
    public static void Fail() => throw new FormatException();
    public static string Name<T>() => typeof(T).Name;
}
