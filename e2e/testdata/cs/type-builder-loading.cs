// TypeBuilder and the loader: unfinished types, faulty ones, other assemblies, and other threads.
using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Reflection;
using System.Reflection.Emit;
using System.Runtime.InteropServices;
using System.Runtime.Loader;
using System.Threading.Tasks;
using static System.Reflection.Emit.OpCodes;
using static System.Reflection.MethodAttributes;

namespace System.Runtime.CompilerServices
{
    public class IgnoresAccessChecksToAttribute(string assemblyName) : Attribute
    {
        public string AssemblyName => assemblyName;
    }
}

public class Twin
{
    public static string Context(Twin _) => AssemblyLoadContext.GetLoadContext(typeof(Twin).Assembly).Name;
}

// The compiler leaves its constructor to the runtime.
[ComImport, Guid("00000507-0000-0010-8000-00aa006d2ea4")]
public class Imported;

public abstract class Counter
{
    public abstract int Next(int n);
    internal virtual string Secret() => "kept";
}

public static class Loading
{
    const TypeAttributes Struct = TypeAttributes.Sealed | TypeAttributes.SequentialLayout;

    static ModuleBuilder NewModule(string name = "Made", AssemblyBuilderAccess access = AssemblyBuilderAccess.Run) =>
        AssemblyBuilder.DefineDynamicAssembly(new(name), access).DefineDynamicModule(name);

    static void Show(string label, Func<object> action, bool message = true)
    {
        try { Console.WriteLine($"{label}: {action()}"); }
        catch (Exception e) { Console.WriteLine($"{label}: {e.GetBaseException().GetType().Name} {(message ? e.GetBaseException().Message : "")}".TrimEnd()); }
    }

    static MethodBuilder Method(this TypeBuilder type, string name, MethodAttributes flags, Type result, Type[] parameters, Action<ILGenerator> write)
    {
        MethodBuilder method = type.DefineMethod(name, flags, result, parameters);
        write(method.GetILGenerator());
        method.GetILGenerator().Emit(Ret);
        return method;
    }

    static Func<object> Runner(ModuleBuilder module, string name, Action<ILGenerator> write)
    {
        TypeBuilder type = module.DefineType(name, TypeAttributes.Public);
        type.Method("Run", Public | Static, typeof(object), [], write);
        MethodInfo run = type.CreateType().GetMethod("Run");
        return () => run.Invoke(null, []);
    }

    static void Unfinished()
    {
        ModuleBuilder module = NewModule();
        TypeBuilder later = module.DefineType("Space.Later", TypeAttributes.Public);
        ConstructorBuilder constructor = later.DefineDefaultConstructor(Public);
        Func<object> run = Runner(module, "User", il => il.Emit(Newobj, constructor));
        Assembly assembly = module.GetType("User").Assembly;
        Show("call", run);
        Show("derive", () => module.DefineType("Derived", TypeAttributes.Public | TypeAttributes.Abstract | TypeAttributes.Sealed, later).CreateType());
        Show("find", () => assembly.GetType("Space.Later") ?? (object)"null");
        Show("require", () => assembly.GetType("Space.Later", true), message: false);
        Show("list", () => assembly.GetTypes(), message: false);
        later.CreateType();
        Show("call again", run);
    }

    static void Resolving()
    {
        ModuleBuilder module = NewModule();
        TypeBuilder outer = module.DefineType("Space.Outer", TypeAttributes.Public);
        TypeBuilder inner = outer.DefineNestedType("Inner", TypeAttributes.NestedPublic | Struct, typeof(ValueType));
        TypeBuilder shared = module.DefineType("Space.Shared", TypeAttributes.Public | Struct, typeof(ValueType));
        TypeBuilder called = module.DefineType("Space.Called", TypeAttributes.Public);
        outer.DefineField("Inner", inner, FieldAttributes.Public);
        outer.DefineField("Shared", shared, FieldAttributes.Public | FieldAttributes.Static);
        outer.DefineField("Called", called, FieldAttributes.Public);
        inner.DefineField("Outer", outer, FieldAttributes.Public);
        ConstructorBuilder constructor = called.DefineDefaultConstructor(Public);
        var asked = new SortedSet<string>(StringComparer.Ordinal);
        ResolveEventHandler handler = (_, e) =>
        {
            asked.Add(e.Name);
            return new[] { inner, shared, called }.FirstOrDefault(type => e.Name.EndsWith(type.Name))?.CreateType().Assembly;
        };
        AppDomain.CurrentDomain.TypeResolve += handler;
        Show("fields", () => $"{outer.CreateType()} after {string.Join(", ", asked)}");
        asked.Clear();
        Show("code", () => $"{Runner(module, "User", il => il.Emit(Newobj, constructor))()} after {string.Join(", ", asked)}");
        AppDomain.CurrentDomain.TypeResolve -= handler;
    }

    static void Faults()
    {
        ModuleBuilder module = NewModule();
        void Create(string name, Action<TypeBuilder> define, Type parent = null, TypeAttributes flags = 0, bool message = true) => Show(name, () =>
        {
            TypeBuilder type = module.DefineType(name, TypeAttributes.Public | flags, parent);
            define(type);
            return type.CreateType();
        }, message);

        Create("Unimplemented", type => type.AddInterfaceImplementation(typeof(IDisposable)));
        Create("Abstract", _ => { }, typeof(Counter));
        Create("Sealed", _ => { }, typeof(Version));
        Create("Mismatch", type => type.DefineMethodOverride(type.Method("M", Public | Virtual, null, [], _ => { }), typeof(object).GetMethod("ToString")), message: false);
        Create("Recursive", type => type.DefineField("Self", type, FieldAttributes.Public), typeof(ValueType), Struct, message: false);
        Create("Unplaced", type => type.DefineField("Field", typeof(int), FieldAttributes.Public), flags: TypeAttributes.ExplicitLayout);
        Create("Misplaced", type => type.SetCustomAttribute(new(typeof(InAttribute).GetConstructor([]), [])));
        Create("BadGuid", type => type.SetCustomAttribute(new(typeof(GuidAttribute).GetConstructors()[0], ["no"])));
        Create("Truncated", type => type.SetCustomAttribute(typeof(StructLayoutAttribute).GetConstructor([typeof(LayoutKind)]), [1, 0, 2]));
        Create("EnumOfEnum", type => type.DefineField("value__", typeof(DayOfWeek), FieldAttributes.Public), typeof(Enum), TypeAttributes.Sealed);
        Create("EnumOfItself", type => type.DefineField("value__", type, FieldAttributes.Public), typeof(Enum), TypeAttributes.Sealed, message: false);
        Create("VarArgInitializer", type => type.DefineConstructor(Static, CallingConventions.VarArgs, []).GetILGenerator().Emit(Ret), message: false);
        Create("OpenStructAsBase", _ => { }, typeof(ArraySegment<>), message: false);
        Create("OpenClassAsInterface", type => type.AddInterfaceImplementation(typeof(List<>)), message: false);
        Create("OpenStructAsInterface", type => type.AddInterfaceImplementation(typeof(ArraySegment<>)), message: false);
        Create("<Module>", _ => { });
        Show("invalid code", Runner(module, "Invalid", il => il.Emit(Pop)), message: false);
    }

    // Every assembly here has a namesake, so a reference that went by name would go wrong.
    static void References()
    {
        var methods = new List<MethodBuilder>();
        foreach (var access in new[] { AssemblyBuilderAccess.Run, AssemblyBuilderAccess.RunAndCollect })
        {
            TypeBuilder type = NewModule("Same", access).DefineType("Same", TypeAttributes.Public);
            methods.Add(type.Method("Which", Public | Static, typeof(string), [type.MakeArrayType()], il => il.Emit(Ldstr, access.ToString())));
        }
        Func<object>[] runners = [.. methods.Select(method => Runner(NewModule("Same", AssemblyBuilderAccess.RunAndCollect), "User", il =>
        {
            il.Emit(Ldnull);
            il.Emit(Call, method);
        }))];
        foreach (MethodBuilder method in methods) ((TypeBuilder)method.DeclaringType).CreateType();
        foreach (Func<object> run in runners) Show("dynamic", run);

        var context = new AssemblyLoadContext("Other");
        Type twin = context.LoadFromStream(new MemoryStream(File.ReadAllBytes(typeof(Twin).Assembly.Location))).GetType("Twin");
        foreach (Type type in new[] { twin, typeof(Twin) })
        {
            Show("context", Runner(NewModule(), "User", il =>
            {
                il.Emit(Newobj, type.GetConstructor([]));
                il.Emit(Call, type.GetMethod("Context"));
            }));
        }
        using (context.EnterContextualReflection())
            Show("owner", () => AssemblyLoadContext.GetLoadContext(NewModule().DefineType("T").CreateType().Assembly).Name);
    }

    static void Names()
    {
        foreach (string name in new[] { "a,b=c\\d", " padded", "it's", "\"it's\"" })
        {
            var assembly = AssemblyBuilder.DefineDynamicAssembly(new() { Name = name, Flags = AssemblyNameFlags.Retargetable }, AssemblyBuilderAccess.Run);
            Show("name", () => $"{assembly.FullName} {new AssemblyName(assembly.FullName).Name == name}");
        }
        Show("imported", () => typeof(Imported).GetConstructors()[0].MethodImplementationFlags);
    }

    static TypeBuilder DeriveCounter(ModuleBuilder module, string name, Action<ILGenerator> next)
    {
        TypeBuilder type = module.DefineType(name, TypeAttributes.Public, typeof(Counter));
        type.Method("Next", Public | Virtual, typeof(int), [typeof(int)], next);
        return type;
    }

    static void Access()
    {
        ModuleBuilder module = NewModule();
        object Override(string name)
        {
            TypeBuilder type = DeriveCounter(module, name, il => il.Emit(Ldarg_1));
            type.Method("Secret", MethodAttributes.Assembly | Virtual, typeof(string), [], il => il.Emit(Ldstr, "told"));
            return ((Counter)Activator.CreateInstance(type.CreateType())).Secret();
        }
        Show("internal", () => Override("Before"), message: false);
        ((AssemblyBuilder)module.Assembly).SetCustomAttribute(new(
            typeof(System.Runtime.CompilerServices.IgnoresAccessChecksToAttribute).GetConstructors()[0], [typeof(Counter).Assembly.GetName().Name]));
        Show("let in", () => Override("After"));
    }

    // Each thread adds to the one module while the others run, and so optimize, what it has.
    static void Threads()
    {
        ModuleBuilder module = NewModule();
        var sums = new long[4];
        Task.WaitAll(sums.Select((_, thread) => Task.Factory.StartNew(() =>
        {
            for (int i = 0; i < 40; i++)
            {
                Type type = DeriveCounter(module, $"Counter{thread}_{i}", il =>
                {
                    il.Emit(Ldarg_1);
                    il.Emit(Ldstr, new string('x', thread + i));
                    il.Emit(Call, typeof(string).GetMethod("get_Length"));
                    il.Emit(Add);
                }).CreateType();
                var counter = (Counter)Activator.CreateInstance(type);
                for (int n = 0; n < 2000; n++) sums[thread] += counter.Next(n);
            }
        }, TaskCreationOptions.LongRunning)));
        Console.WriteLine($"threads: {string.Join(" ", sums)} {module.GetTypes().Length}");
    }

    static void Main()
    {
        Unfinished();
        Resolving();
        Faults();
        References();
        Names();
        Access();
        Threads();
    }
}
