// Objects that answer interface casts themselves, and the maps from interfaces to methods.
using System;
using System.Collections.Generic;
using System.Linq;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

interface INamed
{
    string Name();
    string Of<T>();
    string Greeting() => "hello " + Name();
    string Join(string a, double b, object c, (long, string) d, string e, string f, string g, string h);
}
interface IOut<out T> { string Kind(); }
interface IUnmarked { void Run(); }
interface INotInterface { void Run(); }
interface IUnrelated { void Run(); }
interface INone { void Run(); }
interface IWithdrawn { void Run() { } }
interface IAmbiguous { void Run(); }
interface IOwn { string Who(); }

[DynamicInterfaceCastableImplementation]
interface INamedImpl : INamed
{
    string INamed.Name() => ((Wrapper)(object)this).Text;
    string INamed.Of<T>() => typeof(T).Name;
    string INamed.Join(string a, double b, object c, (long, string) d, string e, string f, string g, string h) => $"{a}{b}{c}{d}{e}{f}{g}{h}";
}
[DynamicInterfaceCastableImplementation] interface IOutImpl<T> : IOut<T> { string IOut<T>.Kind() => typeof(T).Name; }
interface IUnmarkedImpl : IUnmarked { void IUnmarked.Run() { } }
[DynamicInterfaceCastableImplementation] interface IWithdrawnImpl : IWithdrawn { abstract void IWithdrawn.Run(); }
interface ILeft : IAmbiguous { void IAmbiguous.Run() { } }

class Wrapper : IDynamicInterfaceCastable, IOwn
{
    public string Text = "wrapped";
    public bool Answer = true;
    public List<string> Asked = [];

    public string Who() => "own";

    public bool IsInterfaceImplemented(RuntimeTypeHandle type, bool must)
    {
        Asked?.Add(Type.GetTypeFromHandle(type).Name + (must ? "!" : "?"));
        if (type.Equals(typeof(IDisposable).TypeHandle)) throw new TimeoutException("asked for IDisposable");
        return Answer;
    }

    public RuntimeTypeHandle GetInterfaceImplementation(RuntimeTypeHandle type)
    {
        GC.Collect(0);
        return Type.GetTypeFromHandle(type).Name switch
        {
            "INamed" => typeof(INamedImpl).TypeHandle,
            "IOut`1" => typeof(IOutImpl<string>).TypeHandle,
            "IUnmarked" => typeof(IUnmarkedImpl).TypeHandle,
            "INotInterface" => typeof(string).TypeHandle,
            "IUnrelated" => typeof(INamedImpl).TypeHandle,
            "IWithdrawn" => typeof(IWithdrawnImpl).TypeHandle,
            _ => default,
        };
    }
}

sealed class SealedWrapper : Wrapper { }

struct Boxed : IDynamicInterfaceCastable
{
    public bool IsInterfaceImplemented(RuntimeTypeHandle type, bool must) => true;
    public RuntimeTypeHandle GetInterfaceImplementation(RuntimeTypeHandle type) => default;
}

interface IPlain { void Run(); void Each<T>(); }
interface IStatic { static abstract void Make(); static virtual void Other() { } }
abstract class Abstract : IPlain, IWithdrawn { public abstract void Run(); public abstract void Each<T>(); }
class Concrete : Abstract { public override void Run() { } public override void Each<T>() { } }
abstract class Reabstracted : Concrete { public abstract override void Run(); }
abstract class Withdrawing : IWithdrawnImpl { public abstract void Run(); }
class ByDefault : IWithdrawn, ILeft { }
class Statics : IStatic { public static void Make() { } }
class Covariant : IOut<string> { public string Kind() => ""; }

static class Program
{
    static INamed field;

    static void Show(string what, Func<object> f)
    {
        try { Console.WriteLine($"{what}: {f() ?? "null"}"); }
        catch (Exception e) { Console.WriteLine($"{what}: {e.GetType().Name} {(e is EntryPointNotFoundException ? "" : e.Message)}"); }
    }

    static void Ask(string what, Func<object, object> f)
    {
        foreach (bool answer in new[] { true, false })
        {
            var wrapper = new SealedWrapper { Answer = answer };
            Show(what, () => f(wrapper));
            Console.WriteLine("  asked " + string.Join(" ", wrapper.Asked));
        }
    }

    static string Constrained<T>(T named) where T : INamed => named.Name();

    static void Main()
    {
        Casts();
        Calls(new Wrapper());
        HotCasts();
        Maps();
    }

    static void Casts()
    {
        Ask("is", o => o is INamed);
        Ask("cast", o => ((INamed)o).GetType());
        Ask("own interface", o => ((IOwn)o).Who());
        Ask("class", o => o is Exception);
        Ask("handler throws", o => o is IDisposable);
        Ask("array store", o => { object[] array = new INamed[1]; array[0] = o; return "stored"; });
        Ask("Array.Copy", o => { var array = new INamed[1]; Array.Copy(new[] { o }, array, 1); return "stored"; });
        Ask("Array.SetValue", o => { var array = new INamed[1]; array.SetValue(o, 0); return "stored"; });
        Ask("IsInstanceOfType", o => typeof(INamed).IsInstanceOfType(o));
        Ask("IsAssignableFrom", o => typeof(INamed).IsAssignableFrom(o.GetType()));
        Ask("OfType", o => new[] { o }.OfType<INamed>().Count());
        Show("known class", () => (object)new SealedWrapper() is INamed named ? named.Name() : "no");
        Show("struct", () => (object)new Boxed() is INamed);
    }

    static void Calls(object o)
    {
        var named = (INamed)o;
        string Fresh(char c) => new(c, 2);
        Show("arguments", () => named.Join(Fresh('a'), 1.5, Fresh('c'), (4, Fresh('d')), Fresh('e'), Fresh('f'), Fresh('g'), Fresh('h')));
        Show("method", named.Name);
        Show("default", () => named.Greeting());
        Show("generic", () => named.Of<int>() + named.Of<string>());
        Show("generic delegate", named.Of<long>);
        Show("constrained", () => Constrained(named));
        Show("variant", () => ((IOut<object>)o).Kind());
        Show("reflection", () => typeof(INamed).GetMethod("Name").Invoke(o, null));
        Show("generic reflection", () => typeof(INamed).GetMethod("Of").MakeGenericMethod(typeof(byte)).Invoke(o, null));
        Show("open delegate", () => typeof(INamed).GetMethod("Name").CreateDelegate<Func<INamed, string>>()(named));
        Show("closed delegate", () => typeof(INamed).GetMethod("Name").CreateDelegate<Func<string>>(o)());
        Show("field", () => { typeof(Program).GetField("field", (System.Reflection.BindingFlags)40).SetValue(null, o); return field.Name(); });
        Show("unmarked", () => { ((IUnmarked)o).Run(); return "ran"; });
        Show("not an interface", () => { ((INotInterface)o).Run(); return "ran"; });
        Show("unrelated", () => { ((IUnrelated)o).Run(); return "ran"; });
        Show("none", () => { ((INone)o).Run(); return "ran"; });
        Show("withdrawn", () => { ((IWithdrawn)o).Run(); return "ran"; });
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static int NameLength(object o) => o is INamed named ? named.Name().Length : 0;

    static void HotCasts()
    {
        var wrapper = new SealedWrapper { Asked = null, Answer = false };
        int total = 0;
        for (int i = 0; i < 20_000; i++)
        {
            wrapper.Answer = i > 15_000 && i % 2 == 0;
            total += NameLength(wrapper);
        }
        Console.WriteLine("hot: " + total);
    }

    static void Maps()
    {
        foreach (var (type, contract) in new[]
        {
            (typeof(Abstract), typeof(IPlain)), (typeof(Abstract), typeof(IWithdrawn)), (typeof(Concrete), typeof(IPlain)),
            (typeof(Reabstracted), typeof(IPlain)), (typeof(Withdrawing), typeof(IWithdrawn)), (typeof(Withdrawing), typeof(IWithdrawnImpl)),
            (typeof(ByDefault), typeof(IWithdrawn)), (typeof(ByDefault), typeof(IAmbiguous)), (typeof(ByDefault), typeof(ILeft)),
            (typeof(Statics), typeof(IStatic)), (typeof(Covariant), typeof(IOut<object>)), (typeof(Wrapper), typeof(INamed)),
            (typeof(System.IO.Stream), typeof(IDisposable)), (typeof(Comparer<int>), typeof(IComparer<int>)),
            (typeof(Comparer<>), typeof(System.Collections.IComparer)), (typeof(int[]), typeof(ICloneable)), (typeof(int), typeof(IEquatable<int>)),
        })
        {
            Show($"{type.Name} as {contract.Name}", () => string.Join(", ",
                type.GetInterfaceMap(contract).TargetMethods.Select(m => m == null ? "null" : $"{m.DeclaringType.Name}.{m.Name} in {m.ReflectedType.Name}")));
        }
    }
}
