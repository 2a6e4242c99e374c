// Each case gets hot while a virtual method has one implementation, and then meets a class that overrides it.
using System;
using System.Runtime.CompilerServices;
using System.Threading;

// Each case has a hierarchy of its own, by its type argument.
class Base<T> { public virtual int Value() => 1; public virtual int Twice() => Value() + Value(); }
class Heir<T> : Base<T> { }
class Late<T> : Base<T> { public override int Value() => 100; }
class Unrelated { }

interface IUser<T> { int Use(Base<T> b); }
class User<T> : IUser<T>
{
    [MethodImpl(MethodImplOptions.NoInlining)] public virtual int Use(Base<T> b) => b.Twice();
}

static class Program
{
    const int Warm = 3000;
    const MethodImplOptions Apart = MethodImplOptions.NoInlining;

    [MethodImpl(Apart)] static Base<T> MakeLate<T>() => new Late<T>();
    [MethodImpl(Apart)] static Base<T> MakeHeir<T>() => new Heir<T>();
    [MethodImpl(Apart)] static Base<T> Reflect<T>() => (Base<T>)Activator.CreateInstance(typeof(Late<>).MakeGenericType(typeof(T)));
    [MethodImpl(Apart)] static int Call<T>(Base<T> b) => b.Value();
    [MethodImpl(Apart)] static int Punned<T>(Unrelated u) => Unsafe.As<Base<T>>(u).Value();

    [MethodImpl(Apart)]
    static int Running<T>(Base<T> b, Func<Base<T>> next)
    {
        int before = b.Value();
        Base<T> other = next();
        return before + b.Value() + other.Value() + Call(other);
    }

    [MethodImpl(Apart)]
    static int Reassigned<T>(Base<T> b, Func<Base<T>> next)
    {
        int before = b.Value();
        b = next();
        return before + b.Value();
    }

    [MethodImpl(Apart)] static void Replace<T>(ref Base<T> b, Func<Base<T>> next) => b = next();
    [MethodImpl(Apart)] static int ByAddress<T>(Base<T> b, Func<Base<T>> next) { Replace(ref b, next); return b.Value(); }

    [MethodImpl(Apart)]
    static int Recursive<T>(Base<T> b, Func<Base<T>> next, int depth) => depth == 0 ? b.Value() : Recursive(next(), next, depth - 1) + b.Value();

    [MethodImpl(Apart)]
    static int Looping<T>(Base<T> b, int turns)
    {
        int sum = 0;
        for (int i = 0; i < turns; i++) sum += b.Value();
        return sum;
    }

    static void Run<T>(string name, Func<Base<T>, Func<Base<T>>, int> body, Func<Base<T>> late)
    {
        var first = new Base<T>();
        int Repeat(Base<T> b) { int sum = 0; for (int i = 0; i < Warm; i++) sum += body(b, () => b); return sum; }
        Console.WriteLine($"{name}: {Repeat(first)} {body(first, late)} {body(late(), late)} {Repeat(late())} {Repeat(first)}");
    }

    static Base<T> OnThread<T>()
    {
        Base<T> made = null;
        var thread = new Thread(() => made = MakeLate<T>());
        thread.Start();
        thread.Join();
        return made;
    }

    static class Shared<T> { public static volatile Base<T> Current = new(); }

    // One thread keeps calling while another brings in the class.
    static void Race<T>()
    {
        using var hot = new ManualResetEventSlim();
        int wrong = 0;
        var caller = new Thread(() =>
        {
            Base<T> first = Shared<T>.Current;
            for (int calls = 0, after = 0; after < Warm; calls++)
            {
                Base<T> b = Shared<T>.Current;
                if (Call(b) != (b == first ? 1 : 100)) wrong++;
                if (b != first) after++;
                if (calls == Warm) hot.Set();
            }
        });
        caller.Start();
        hot.Wait();
        Shared<T>.Current = MakeLate<T>();
        caller.Join();
        Console.WriteLine($"race: {wrong} wrong");
    }

    static int OrNull<T>(Base<T> b)
    {
        try { return Call(b); }
        catch (NullReferenceException) { return -1; }
    }

    static void Main()
    {
        Run<byte>("between calls", (b, next) => Call(b), MakeLate<byte>);
        Run<sbyte>("inherited", (b, next) => Call(b), MakeHeir<sbyte>);
        Run<short>("running", Running, MakeLate<short>);
        Run<ushort>("reassigned", Reassigned, MakeLate<ushort>);
        Run<int>("by address", ByAddress, MakeLate<int>);
        Run<uint>("recursive", (b, next) => Recursive(b, next, 2), MakeLate<uint>);
        Run<long>("looping", (b, next) => Looping(b, 20), MakeLate<long>);
        Run<ulong>("other thread", Running, OnThread<ulong>);
        Run<float>("reflection", Running, Reflect<float>);
        Run<double>("punned", (b, next) => Punned<double>(Unsafe.As<Unrelated>(b)), MakeLate<double>);
        Run<char>("null", (b, next) => OrNull(next()), () => null);
        var users = new[] { new User<bool>() };
        Run<bool>("through slots", (b, next) => users[0].Use(next()) + ((IUser<bool>)users[0]).Use(next()), MakeLate<bool>);
        Race<decimal>();
        Race<Guid>();
    }
}
