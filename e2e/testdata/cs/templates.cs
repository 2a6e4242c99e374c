// Instantiations over classes share baseline code. Each method here asks something that depends on which class it
// is given, and is run for several, so an answer that was settled for the first would show in the others.
using System;
using System.Collections;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;
using System.Runtime.CompilerServices;
using System.Threading;
using System.Threading.Tasks;

class Animal { public override string ToString() => GetType().Name; }
sealed class Cat : Animal, INamed { public static string Name => "cat"; }
sealed class Dog : Animal, INamed { static string INamed.Name => "dog"; }
interface INamed { static abstract string Name { get; } }
interface ITakes<in T> { string Take(T value); }
interface ILabel<T> { string Label => "default of " + typeof(T).Name; }

struct Either<T> : ITakes<List<T>>, ITakes<object>
{
    string ITakes<List<T>>.Take(List<T> value) => "the list";
    string ITakes<object>.Take(object value) => "the object";
}

struct Narrow<T> : ITakes<T>, ILabel<T>
{
    public int Calls;
    public string Take(T value) => typeof(T).Name + ++Calls;
}

struct Broad : ITakes<object>
{
    public int Calls;
    public string Take(object value) => "anything" + ++Calls;
}

class Named<T> : INamed { public static string Name => "of " + typeof(T).Name; }

static class Counter<T>
{
    public static int Count;
    [ThreadStatic] public static T Last;
    public static readonly string Made;
    static Counter() => Made = typeof(T).Name + Program.Initializers++;
}

class Oops<T> : Exception;

class Holder<T>
{
    public virtual string Describe<U>(U other) => $"{typeof(T).Name}/{typeof(U).Name}";
    [MethodImpl(MethodImplOptions.Synchronized)]
    public static bool Locks() => Monitor.IsEntered(typeof(Holder<T>));
    public static string Current() => MethodBase.GetCurrentMethod().DeclaringType.Name;
}

static class Questions<T, U>
{
    public static string Types() => string.Join(" ",
        typeof(T) == typeof(U), typeof(T) != typeof(string), typeof(T) == typeof(int), typeof(T[]) == typeof(string[]),
        typeof(List<T>) == typeof(List<U>), typeof(KeyValuePair<T, int>) == typeof(KeyValuePair<U, int>),
        typeof(T).TypeHandle.Value == typeof(U).TypeHandle.Value, (object)typeof(T) == (object)typeof(U),
        RuntimeTypeHandle.ToIntPtr(typeof(T).TypeHandle) == RuntimeTypeHandle.ToIntPtr(typeof(string).TypeHandle),
        typeof(T).IsGenericType, typeof(T).IsValueType, typeof(T).IsEnum, typeof(T).IsArray, typeof(T).IsInterface);

    public static string Assignments() => string.Join(" ",
        typeof(T).IsAssignableTo(typeof(U)), typeof(T).IsAssignableFrom(typeof(int)), typeof(Animal).IsAssignableFrom(typeof(T)),
        typeof(IEnumerable<U>).IsAssignableFrom(typeof(List<T>)), typeof(IEnumerable<string>).IsAssignableFrom(typeof(T[])),
        typeof(Animal[]).IsAssignableFrom(typeof(T[])), typeof(IList).IsAssignableFrom(typeof(List<T>)));

    public static string Casts() => string.Join(" ",
        Is<int, T>(1), Is<int?, T>(1), Is<DayOfWeek, T>(0), Is<Narrow<T>, ITakes<U>>(default), Is<(T, int), (U, int)>(default),
        (object)"text" is T, (object)new Cat() is T, (object)new List<T>() is IEnumerable<U>, (object)new T[1] is U[],
        (object)new List<string>() is T, (object)new Holder<T>() is Holder<string>, new Holder<T>().GetType() == typeof(Holder<U>));

    static bool Is<From, To>(From value) => value is To;

    public static string Arrays() => string.Join(" ",
        Program.Outcome(() => ((object[])(object)new T[1])[0] = "text"), Program.Outcome(() => ((object[])(object)new T[1])[0] = new Cat()),
        Program.Outcome(() => { ref T first = ref ((T[])(object)new string[1])[0]; return first == null; }),
        Program.Outcome(() => (T)(object)new Dog()), new T[1, 2].GetType().Name);

    public static string Statics()
    {
        Counter<T>.Count++;
        Counter<U>.Count += 10;
        return string.Join(" ", Counter<T>.Count, Counter<T>.Made, Counter<U>.Made, Counter<string>.Count,
            Unsafe.AreSame(ref Counter<T>.Count, ref Counter<U>.Count), Unsafe.AreSame(ref Counter<T>.Count, ref Counter<string>.Count),
            Unsafe.AreSame(ref Unsafe.As<T, U>(ref Counter<T>.Last), ref Counter<U>.Last));
    }

    public static string Handlers()
    {
        try
        {
            try { throw new Oops<U>(); }
            catch (Oops<T>) { return "inner"; }
        }
        catch (Oops<U> e) when (e is not Oops<Cat>) { return "filtered"; }
        catch (Exception) { return "outer"; }
    }

    public static unsafe string Calls()
    {
        Func<U, string> bound = new Holder<T>().Describe;
        delegate*<bool> locks = &Holder<T>.Locks;
        return string.Join(" ", bound(default), bound.Method.DeclaringType == typeof(Holder<T>), locks(), Holder<T>.Current(),
            Name<Named<T>>(), Label<Narrow<T>, T>(default), Later().Result, Each().Single());
    }

    static string Name<V>() where V : INamed => V.Name;
    static string Label<V, W>(V value) where V : ILabel<W> => value.Label;
    static async Task<string> Later() { await Task.Yield(); return typeof(T).Name; }
    static IEnumerable<string> Each() { yield return typeof(U).Name; }

    // Long enough for the frame to be taken over by code for this instance.
    public static string Loop()
    {
        var (pair, hits) = (new KeyValuePair<T, long>(default, 1), 0);
        object[] things = ["text", new Cat(), new Dog(), new List<string>(), 7];
        for (int i = 0; i < 120_000; i++)
        {
            if (things[i % things.Length] is T found) pair = new(found, pair.Value + 1);
            if (typeof(T) == typeof(U)) hits++;
        }
        return $"{pair.Key?.GetType().Name} {pair.Value} {hits}";
    }
}

static class Program
{
    public static int Initializers;

    public static string Outcome(Func<object> action)
    {
        try { return action().ToString(); }
        catch (Exception e) { return e.GetType().Name; }
    }

    static void Ask<T, U>()
    {
        Console.WriteLine($"{typeof(T).Name}, {typeof(U).Name}");
        Func<string>[] questions =
        [
            Questions<T, U>.Types, Questions<T, U>.Assignments, Questions<T, U>.Casts, Questions<T, U>.Arrays,
            Questions<T, U>.Statics, Questions<T, U>.Handlers, Questions<T, U>.Calls, Questions<T, U>.Loop,
        ];
        foreach (var question in questions) Console.WriteLine($"  {question.Method.Name}: {question()}");
    }

    static string Twice<V, T>(V taker) where V : ITakes<T> => taker.Take(default) + " " + taker.Take(default);
    static string Name<T>() where T : INamed => T.Name;
    static string Referred<T>(T value) => __reftype(__makeref(value)).Name;
    static T Make<T>() where T : new() => new T();
    static int Nest<T>(int depth) => depth == 0 ? typeof(T).ToString().Length : Nest<Holder<T>>(depth - 1);

    static void Main()
    {
        Ask<Cat, Dog>();
        Ask<Cat, Cat>();
        Ask<string, object>();
        Ask<object, string>();
        Ask<Animal, Cat>();
        Ask<IComparable, Enum>();
        Ask<Enum, ValueType>();
        Ask<List<string>, IEnumerable<object>>();
        Ask<string[], object[]>();

        Console.WriteLine(Twice<Either<Cat>, List<Cat>>(default) + ", " + Twice<Either<Cat>, object>(default) + ", " + Twice<Either<Dog>, List<Cat>>(default));
        Console.WriteLine(Twice<Narrow<Cat>, Cat>(default) + ", " + Twice<Narrow<Animal>, Cat>(default) + ", " + Twice<Narrow<Dog>, Dog>(default));
        Console.WriteLine(Twice<Broad, object>(default) + ", " + Twice<Broad, string>(default));
        Console.WriteLine($"{Name<Cat>()} {Name<Dog>()} {Name<Named<Cat>>()} {Make<Cat>()} {Make<Dog>()} {Nest<Cat>(40)}");
        Console.WriteLine(Referred(new Holder<int>()) + " " + Referred(new Oops<int>())); // nothing else asks for their Types
    }
}
