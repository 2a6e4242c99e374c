// Dynamic methods, collectible assemblies and load contexts go when nothing refers to them, and no sooner.
using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.IO;
using System.Linq;
using System.Reflection;
using System.Reflection.Emit;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Runtime.Loader;
using System.Threading;
using static System.Reflection.Emit.OpCodes;
using static System.Runtime.CompilerServices.MethodImplOptions;

// A copy of this assembly serves as the plugin, so the host knows its types only by the library's.
public class Plugin : IComparable<Plugin>, IFormattable, IServiceProvider
{
    sealed class Witness(Action finalized)
    {
        ~Witness() => finalized();
    }

    struct Pair { public int Number; [MarshalAs(UnmanagedType.LPStr)] public string Text; }

    static Witness witness;
    static int count;
    [ThreadStatic] static Plugin ofThread;

    public int CompareTo(Plugin other) => 0;
    public string ToString(string format, IFormatProvider provider) => "plugin " + format;
    public object GetService(Type type) => this;
    public virtual string Name<T>() => typeof(T).Name;

    public static object Make(string what, object argument) => what switch
    {
        "nothing" => null,
        "instance" => new Plugin(),
        "list" => new List<Plugin>(),
        "array" => new Plugin[0],
        "box" => new Pair(),
        "type" => typeof(Plugin),
        "pointer type" => typeof(Pair).MakePointerType(),
        "assembly" => typeof(Plugin).Assembly,
        "method" => typeof(Plugin).GetMethod("Make"),
        "method handle" => typeof(Plugin).GetMethod("Make").MethodHandle,
        "field handle" => typeof(Pair).GetField("Number").FieldHandle,
        "generic method" => typeof(Array).GetMethod("Empty").MakeGenericMethod(typeof(Plugin)),
        "delegate" => new Func<int>(Count),
        "generic delegate" => new Func<object>(Activator.CreateInstance<Plugin>),
        "exception" => Caught(),
        "stack trace" => new StackTrace(),
        "literal" => "named by the plugin alone",
        "statics" => (witness = new Witness((Action)argument)) == null,
        "thread static" => Replace(),
        "marshalled" => Marshalled(),
        "function pointers" => CallThroughPointers(),
        "work" => Work((IServiceProvider)argument),
        "call back" => CallBack((Func<bool>)argument),
        _ => throw new ArgumentException(what),
    };

    static int Count() => ++count;

    [UnmanagedCallersOnly]
    static int Twice(int n) => 2 * n;

    static unsafe int CallThroughPointers()
    {
        nint counter = typeof(Plugin).GetMethod(nameof(Count), BindingFlags.Static | BindingFlags.NonPublic).MethodHandle.GetFunctionPointer();
        delegate* unmanaged<int, int> twice = &Twice;
        var wrapped = (Func<int>)Activator.CreateInstance(typeof(Func<int>), null, counter);
        return twice(((delegate*<int>)counter)() + wrapped());
    }

    static bool Replace()
    {
        bool fresh = ofThread == null;
        ofThread = new Plugin();
        return fresh;
    }

    [MethodImpl(NoInlining)]
    static Exception Caught()
    {
        try { throw new InvalidOperationException(); }
        catch (Exception e) { return e; }
    }

    static int Marshalled()
    {
        nint at = Marshal.AllocHGlobal(Marshal.SizeOf<Pair>());
        Marshal.StructureToPtr(new Pair { Number = 7, Text = "seven" }, at, false);
        return Marshal.PtrToStructure<Pair>(at).Text.Length;
    }

    [MethodImpl(NoInlining)]
    static string CallBack(Func<bool> unload)
    {
        ref int counted = ref count;
        return $"{unload()} {++counted}";
    }

    // Fills the host's dispatch tables, caches and profiles with this copy's types, and gets hot enough to be optimized.
    static string Work(IServiceProvider host)
    {
        int total = 0;
        object[] things = ["text", new Plugin(), new Pair()];
        for (int i = 0; i < 6000; i++)
            total += (things[i % 3] is IComparable<Plugin> ? 1 : 0) + (typeof(Plugin).IsInstanceOfType(things[i % 3]) ? 1 : 0);
        Func<string> name = new Plugin().Name<Pair>;
        return $"{total} {name()} {host.GetService(typeof(Plugin)) is Plugin} {Replace()} {Count()} {new Plugin():x}";
    }
}

static class Program
{
    sealed class Host : IServiceProvider
    {
        public object GetService(Type type) => Activator.CreateInstance(type);
    }

    static readonly string Path = typeof(Program).Assembly.Location;
    static object held;

    static void Main()
    {
        DynamicMethods();
        Literals();
        DynamicAssemblies();
        Contexts();
        RunningCode();
        ContextsThatMix();
        Resolving();
        Churn();
    }

    // .NET takes several collections to unload anything.
    static bool Dies(WeakReference weak) => Within(50, weak);

    static bool Lives(WeakReference weak) => !Within(5, weak);

    static bool Within(int collections, WeakReference weak)
    {
        for (int i = 0; i < collections && weak.IsAlive; i++)
        {
            GC.Collect();
            GC.WaitForPendingFinalizers();
        }
        return !weak.IsAlive;
    }

    // Whatever f's frame refers to is gone when this returns.
    [MethodImpl(NoInlining)]
    static T Apart<T>(Func<T> f) => f();

    static void Show(string what, WeakReference weak, Func<object, object> use)
    {
        bool lives = Lives(weak);
        string used = Apart(() => $"{use(held)}");
        held = null;
        Console.WriteLine($"{what}: keeps={lives} gives={used} then dies={Dies(weak)}");
    }

    static DynamicMethod Emit(string name, Type result, Action<ILGenerator> write)
    {
        var method = new DynamicMethod(name, result, null, typeof(Program));
        write(method.GetILGenerator());
        method.GetILGenerator().Emit(Ret);
        return method;
    }

    static Func<string> Returning(string text) => Emit("Text", typeof(string), il => il.Emit(Ldstr, text)).CreateDelegate<Func<string>>();

    static WeakReference Dynamic(Action<ILGenerator> write, Func<DynamicMethod, object> hold) => Apart(() =>
    {
        DynamicMethod method = Emit("Made", typeof(int), write);
        held = hold(method);
        return new WeakReference(method);
    });

    static void DynamicMethods()
    {
        Action<ILGenerator> seven = il => il.Emit(Ldc_I4_7);
        Show("a delegate", Dynamic(seven, m => m.CreateDelegate<Func<int>>()), d => ((Func<int>)d)());
        Show("a caller", Dynamic(seven, m => Emit("Caller", typeof(int), il => il.Emit(Call, m))), m => ((MethodInfo)m).Invoke(null, null));
        Show("a trace", Dynamic(il => il.ThrowException(typeof(FormatException)), m =>
        {
            try { return m.CreateDelegate<Func<int>>()(); }
            catch (FormatException e) { return e; }
        }), e => new StackTrace((Exception)e).GetFrame(0).GetMethod().Name);

        // Nothing but its own frame refers to this one.
        Apart(() => held = Emit("Alone", typeof(string), il =>
        {
            il.Emit(Call, typeof(Program).GetMethod(nameof(DropAndReuse), BindingFlags.Static | BindingFlags.NonPublic));
            il.Emit(Ldstr, "a frame keeps its method");
        }).CreateDelegate<Func<string>>());
        Console.WriteLine(((Func<string>)held)());
    }

    static void DropAndReuse()
    {
        held = null;
        for (int i = 0; i < 20; i++)
        {
            Returning("filler " + i)();
            GC.Collect();
        }
    }

    static void Literals()
    {
        string text = string.Concat("outlives ", "its method".ToUpper());
        string escaped = Apart(() => Returning(text)());
        DropAndReuse();
        Console.WriteLine($"{escaped}, shared={ReferenceEquals(Returning(text)(), Returning(text)())}");
        Console.WriteLine($"same as an assembly's: {ReferenceEquals(Returning(string.Concat("late".ToLower(), " literal"))(), Late())}");
        DropAndReuse();
        Console.WriteLine(Late());
    }

    [MethodImpl(NoInlining)]
    static string Late() => "late literal";

    static Type Build(AssemblyBuilderAccess access, Type parent)
    {
        var assembly = AssemblyBuilder.DefineDynamicAssembly(new AssemblyName("Built"), access);
        return assembly.DefineDynamicModule("Built").DefineType("Thing", TypeAttributes.Public, parent).CreateType();
    }

    static void DynamicAssemblies()
    {
        Show("a derived type", Apart(() =>
        {
            Type parent = Build(AssemblyBuilderAccess.RunAndCollect, typeof(object));
            held = Activator.CreateInstance(Build(AssemblyBuilderAccess.RunAndCollect, parent));
            Console.WriteLine($"collectible: {parent.IsCollectible} {parent.Assembly.IsCollectible} {typeof(List<>).MakeGenericType(parent).IsCollectible}");
            try { Build(AssemblyBuilderAccess.Run, parent); }
            catch (NotSupportedException e) { Console.WriteLine(e.Message); }
            return new WeakReference(parent);
        }), o => o.GetType().BaseType.Name);
        Type lasting = Build(AssemblyBuilderAccess.Run, typeof(object));
        Console.WriteLine($"collectible: {lasting.IsCollectible} {typeof(Plugin).Assembly.IsCollectible} {typeof(Plugin).GetMethod("Make").IsCollectible}");
    }

    static object Make(AssemblyLoadContext context, string what, object argument = null) =>
        context.LoadFromAssemblyPath(Path).GetType("Plugin").GetMethod("Make").Invoke(null, [what, argument]);

    static WeakReference Unloaded(string what, object argument = null) => Apart(() =>
    {
        var context = new AssemblyLoadContext(what, isCollectible: true);
        held = Make(context, what, argument);
        context.Unload();
        return new WeakReference(context);
    });

    static string Describe(object o) => o switch
    {
        Func<int> count => $"{count()}{count()}",
        Func<object> make => make().GetType().Name,
        Exception e => e.TargetSite.Name,
        StackTrace trace => trace.GetFrame(0).GetMethod().Name,
        RuntimeMethodHandle handle => MethodBase.GetMethodFromHandle(handle).Name,
        RuntimeFieldHandle handle => FieldInfo.GetFieldFromHandle(handle).Name,
        Assembly assembly => AssemblyLoadContext.GetLoadContext(assembly).Name,
        MethodInfo method => $"{method.Name} {method.IsCollectible}",
        IFormattable formattable => $"{formattable}",
        _ => $"{o}",
    };

    static void Contexts()
    {
        foreach (string what in (string[])["instance", "list", "array", "box", "type", "pointer type", "assembly", "method", "method handle",
            "field handle", "generic method", "delegate", "generic delegate", "exception", "stack trace"])
            Show(what, Unloaded(what), Describe);
        foreach (string what in (string[])["nothing", "literal", "thread static", "marshalled", "function pointers"])
            Console.WriteLine($"{what}: dies={Dies(Unloaded(what))} gives={held}");

        bool finalized = false;
        Console.WriteLine($"statics: dies={Dies(Unloaded("statics", () => { finalized = true; }))} finalized={finalized}");

        WeakReference dropped = Apart(() =>
        {
            var context = new AssemblyLoadContext("dropped", isCollectible: true);
            context.Unloading += c => Console.WriteLine($"unloading {c.Name}");
            Make(context, "nothing");
            return new WeakReference(context, trackResurrection: true);
        });
        Console.WriteLine($"never unloaded by a call: dies={Dies(dropped)}");

        var table = new ConditionalWeakTable<Type, object>();
        WeakReference keyed = Unloaded("instance");
        Apart(() => table.TryAdd(held.GetType(), held));
        Show("a weak table", keyed, o => table.Count());
        Console.WriteLine($"left: {table.Count()} in the table, {AppDomain.CurrentDomain.GetAssemblies().Count(a => a.IsCollectible)} assemblies");
    }

    static void RunningCode()
    {
        WeakReference weak = Apart(() =>
        {
            var context = new AssemblyLoadContext("running", isCollectible: true);
            held = context.LoadFromAssemblyPath(Path).GetType("Plugin").GetMethod("Make").CreateDelegate<Func<string, object, object>>();
            context.Unload();
            return new WeakReference(context);
        });
        object result = Apart(() => ((Func<string, object, object>)Interlocked.Exchange(ref held, null))("call back", () => Lives(weak)));
        Console.WriteLine($"running: {result} then dies={Dies(weak)}");
    }

    static void ContextsThatMix()
    {
        WeakReference first = Unloaded("type");
        WeakReference second = Apart(() =>
        {
            var key = (Type)held;
            WeakReference context = Unloaded("type");
            held = Activator.CreateInstance(typeof(Dictionary<,>).MakeGenericType(key, (Type)held));
            return context;
        });
        Console.WriteLine($"a type of two contexts: keeps={Lives(first)} {Lives(second)}");
        held = null;
        Console.WriteLine($"then dies={Dies(first)} {Dies(second)}");
    }

    static void Resolving()
    {
        Assembly plugin = new AssemblyLoadContext("shared", isCollectible: true).LoadFromAssemblyPath(Path);
        var name = new AssemblyName(plugin.GetName().Name + ", Version=9.0.0.0");
        void Try(string how, AssemblyLoadContext context)
        {
            try { Console.WriteLine($"{how}: {context.LoadFromAssemblyName(name) == plugin}"); }
            catch (FileLoadException e) { Console.WriteLine($"{how}: {e.Message} {e.InnerException.Message}"); }
        }
        foreach (bool collectible in (bool[])[true, false])
        {
            var context = new AssemblyLoadContext(null, collectible);
            context.Resolving += (_, _) => plugin;
            Try($"collectible={collectible}", context);
        }
        AppDomain.CurrentDomain.AssemblyResolve += (_, _) => plugin;
        Try("by the domain", new AssemblyLoadContext(null, isCollectible: true));
    }

    // Addresses and numbers are used again while hot code of the host goes on meeting what has them.
    static void Churn()
    {
        var results = new SortedSet<string>();
        Thread[] threads = [.. Enumerable.Range(0, 3).Select(number => new Thread(() =>
        {
            for (int round = 0; round < 8; round++)
            {
                var context = new AssemblyLoadContext(null, isCollectible: true);
                string result = $"{Make(context, "work", new Host())} {Meet((IServiceProvider)Make(context, "instance"), $"{number} {round}")}";
                context.Unload();
                lock (results)
                    results.Add(result);
                GC.Collect();
            }
        }))];
        Array.ForEach(threads, thread => thread.Start());
        Array.ForEach(threads, thread => thread.Join());
        Console.WriteLine(string.Join("\n", results));
    }

    static int Meet(IServiceProvider plugin, string text)
    {
        int right = 0;
        Func<string> returning = Returning(text);
        for (int i = 0; i < 2000; i++)
            right += plugin.GetService(null) is IFormattable && returning() == text ? 1 : 0;
        return right;
    }
}
