// Which assembly a name leads to, who is asked for it and when, and when its initializer runs.
using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Reflection;
using System.Reflection.Emit;
using System.Runtime.Loader;

public static class Program
{
    const MethodAttributes Static = MethodAttributes.Public | MethodAttributes.Static;
    static readonly AssemblyLoadContext Default = AssemblyLoadContext.Default;

    static void Main()
    {
        Versions();
        SameName();
        Order();
        Failures();
        LazyReferences();
        Initializers();
    }

    static void Show(string what, Func<object> action)
    {
        try { Console.WriteLine($"{what}: {action() switch { Assembly a => a.GetName().Name + " " + a.GetName().Version, null => "null", var o => o }}"); }
        catch (Exception e)
        {
            if (e is TargetInvocationException) e = e.InnerException;
            string file = (e as FileLoadException)?.FileName ?? (e as FileNotFoundException)?.FileName ?? (e as BadImageFormatException)?.FileName;
            Console.WriteLine($"{what}: {e.GetType().Name} {e.HResult:X8} [{file}] {e.InnerException?.GetType().Name}");
        }
    }

    // A Library has a class Model with a static field and method, an interface IModel, and a struct Value.
    sealed class Library
    {
        public readonly Type Model, Interface, Value;
        public readonly FieldInfo Field;
        public readonly MethodInfo Method;
        readonly byte[] image;
        public MemoryStream Stream => new(image);

        public Library(string name, string version = "1.0.0.0", bool initializer = false)
        {
            var assembly = new PersistedAssemblyBuilder(new($"{name}, Version={version}"), typeof(object).Assembly);
            ModuleBuilder module = assembly.DefineDynamicModule(name);
            if (initializer)
            {
                ILGenerator start = module.DefineGlobalMethod(".cctor", Static | MethodAttributes.SpecialName | MethodAttributes.RTSpecialName, null, null).GetILGenerator();
                start.EmitWriteLine($"  {name} starts");
                start.Emit(OpCodes.Ret);
                module.CreateGlobalFunctions();
            }
            TypeBuilder model = module.DefineType("Model", TypeAttributes.Public);
            Field = model.DefineField("Field", typeof(int), FieldAttributes.Public | FieldAttributes.Static);
            MethodBuilder method = model.DefineMethod("Method", Static, null, []);
            method.GetILGenerator().Emit(OpCodes.Ret);
            (Method, Model) = (method, model.CreateType());
            Interface = module.DefineType("IModel", TypeAttributes.Public | TypeAttributes.Interface | TypeAttributes.Abstract).CreateType();
            Value = module.DefineType("Value", TypeAttributes.Public | TypeAttributes.Sealed, typeof(ValueType)).CreateType();
            image = Save(assembly).ToArray();
        }
    }

    static MemoryStream Save(PersistedAssemblyBuilder assembly)
    {
        var image = new MemoryStream();
        assembly.Save(image);
        image.Position = 0;
        return image;
    }

    static int users;

    // User returns an assembly whose method User.Run prints a line, and then does what write says.
    static MemoryStream User(Action<ILGenerator> write, Type parent = null, Type parameter = null)
    {
        var assembly = new PersistedAssemblyBuilder(new($"User{++users}"), typeof(object).Assembly);
        ModuleBuilder module = assembly.DefineDynamicModule("User");
        TypeBuilder type = module.DefineType("User", TypeAttributes.Public);
        ILGenerator il = type.DefineMethod("Run", Static, typeof(object), []).GetILGenerator();
        il.EmitWriteLine("  the user runs");
        write(il);
        il.Emit(OpCodes.Ret);
        if (parameter != null) type.DefineMethod("Take", Static, null, [parameter]).GetILGenerator().Emit(OpCodes.Ret);
        type.CreateType();
        if (parent != null) module.DefineType("Derived", TypeAttributes.Public, parent).CreateType();
        return Save(assembly);
    }

    static void TypeOf(ILGenerator il, Type type)
    {
        il.Emit(OpCodes.Ldtoken, type);
        il.Emit(OpCodes.Call, typeof(Type).GetMethod("GetTypeFromHandle"));
    }

    static MemoryStream UserOf(Library library) => User(il => TypeOf(il, library.Model));
    static object Run(Assembly user) => user.GetType("User").GetMethod("Run").Invoke(null, null);
    static Assembly Bound(Assembly user) => ((Type)Run(user)).Assembly;

    sealed class Context(Func<AssemblyLoadContext, AssemblyName, Assembly> load) : AssemblyLoadContext("custom")
    {
        protected override Assembly Load(AssemblyName name) => name.Name.StartsWith("System", StringComparison.Ordinal) ? null : load(this, name);
    }

    static void Versions()
    {
        foreach (var (name, context) in new[] { ("Shared", Default), ("Own", new AssemblyLoadContext("own")) })
        {
            var library = new Library(name, "2.3.4.5");
            Assembly first = context.LoadFromStream(library.Stream);
            foreach (string version in new[] { "1.9", "2.3", "2.4", "2.3.4", "2.3.5", "2.3.4.5", "2.3.4.6" })
                Show($"{name} by name {version}", () => context.LoadFromAssemblyName(new($"{name}, Version={version}")));
            foreach (string version in new[] { "2.3.4.4", "2.3.4.6" })
                Show($"{name} by reference {version}", () => Bound(context.LoadFromStream(UserOf(new(name, version)))));
            Show($"{name} again", () => context.LoadFromStream(library.Stream) == first);
            foreach (string version in new[] { "1.0.0.0", "2.3.4.5", "3.0.0.0" })
                Show($"{name} beside {version}", () => context.LoadFromStream(new Library(name, version).Stream));
        }
        Show("a newer framework", () => Assembly.Load("System.Linq, Version=11.0.0.0"));
        Show("a newer core", () => Assembly.Load("System.Private.CoreLib, Version=11.0.0.0").GetName().Name);
        Show("an older copy of the framework's", () => Default.LoadFromStream(new Library("System.Linq").Stream) == typeof(Enumerable).Assembly);
        Show("a newer copy of the framework's", () => Default.LoadFromStream(new Library("System.Linq", "11.0.0.0").Stream));
        Show("a second core", () => new AssemblyLoadContext("core").LoadFromStream(new Library("System.Private.CoreLib").Stream));
    }

    // Like F# Interactive, which finds each earlier submission through AssemblyResolve.
    static void SameName()
    {
        Library older = new("Twin", "1.0.0.0"), newer = new("Twin", "2.0.0.0");
        Assembly[] twins = [Assembly.Load(older.Stream.ToArray()), Assembly.Load(newer.Stream.ToArray())];
        ResolveEventHandler handler = (_, e) =>
        {
            Console.WriteLine($"  asked for {e.Name} by {e.RequestingAssembly?.GetName().Name}");
            return twins.FirstOrDefault(twin => twin.FullName == e.Name);
        };
        AppDomain.CurrentDomain.AssemblyResolve += handler;
        foreach (Library library in new[] { newer, older, newer })
            Show("twin", () => Bound(Assembly.Load(UserOf(library).ToArray())));
        for (int i = 0; i < 2; i++)
        {
            Show("twin by name", () => Assembly.Load(twins[0].FullName));
            Show("absent", () => Assembly.Load("Absent"));
        }
        AppDomain.CurrentDomain.AssemblyResolve -= handler;
    }

    static void Order()
    {
        Assembly Say(string who) { Console.WriteLine($"  {who}"); return null; }
        var context = new Context((_, name) => Say($"Load {name}"));
        Func<AssemblyLoadContext, AssemblyName, Assembly> resolving = (c, name) => Say($"Resolving in {c.Name}");
        ResolveEventHandler last = (_, _) => Say("AssemblyResolve");
        context.Resolving += resolving;
        Default.Resolving += resolving;
        AppDomain.CurrentDomain.AssemblyResolve += last;
        Show("nowhere", () => context.LoadFromAssemblyName(new("Nowhere")));
        Show("no satellite", () => context.LoadFromAssemblyName(new("Shared.resources, Culture=de")));
        Show("too new for the default", () => context.LoadFromAssemblyName(new("Shared, Version=9.0.0.0")));
        context.LoadFromStream(new Library("Here").Stream);
        Show("too new for its own", () => context.LoadFromAssemblyName(new("Here, Version=9.0.0.0")));
        for (int i = 0; i < 2; i++) Show("from the default", () => context.LoadFromAssemblyName(new("Shared")));
        Default.Resolving -= resolving;
        AppDomain.CurrentDomain.AssemblyResolve -= last;
        Show("an older one from Load", () => new Context((c, _) => c.LoadFromStream(new Library("Old").Stream)).LoadFromAssemblyName(new("Old, Version=2.0.0.0")));
        Show("another name from Load", () => new Context((_, _) => typeof(Program).Assembly).LoadFromAssemblyName(new("Other")));
    }

    static void Failures()
    {
        foreach (Exception thrown in new Exception[] { new FormatException(), new FileNotFoundException(), new BadImageFormatException(), new FileLoadException() })
        {
            string name = "Lost" + thrown.GetType().Name;
            ResolveEventHandler handler = (_, _) => throw thrown;
            AppDomain.CurrentDomain.AssemblyResolve += handler;
            Show("Assembly.Load", () => Assembly.Load(name));
            Show("Type.GetType", () => Type.GetType($"Model, {name}Too"));
            Show("a reference", () => Run(Default.LoadFromStream(UserOf(new(name + "Still")))));
            AppDomain.CurrentDomain.AssemblyResolve -= handler;
            Show("Load", () => new Context((_, _) => throw thrown).LoadFromAssemblyName(new(name)));
        }
        Show("a missing reference", () => Run(Default.LoadFromStream(UserOf(new("Missing")))));
        var facade = new PersistedAssemblyBuilder(new("ForCompilers, Version=1.0.0.0"), typeof(object).Assembly);
        facade.DefineDynamicModule("ForCompilers");
        facade.SetCustomAttribute(new(typeof(System.Runtime.CompilerServices.ReferenceAssemblyAttribute).GetConstructor([]), []));
        Show("a reference assembly", () => Default.LoadFromStream(Save(facade)));
    }

    static void LazyReferences()
    {
        Library called = new("Called"), inherited = new("Inherited"), passed = new("Passed");
        AssemblyLoadEventHandler listener = (_, e) =>
        {
            if (e.LoadedAssembly.GetName().Name is "Called" or "Inherited" or "System.Formats.Tar") Console.WriteLine($"  loaded {e.LoadedAssembly.GetName().Name}");
        };
        AppDomain.CurrentDomain.AssemblyLoad += listener;
        var context = new Context((c, name) =>
        {
            Console.WriteLine($"  Load {name.Name}");
            return c.LoadFromStream((name.Name == "Called" ? called : name.Name == "Passed" ? passed : inherited).Stream);
        });
        Assembly user = context.LoadFromStream(User(il => TypeOf(il, called.Model), inherited.Model, passed.Model));
        Console.WriteLine("the user is loaded");
        Show("called", () => Bound(user));
        Show("a parameter", () => user.GetType("User").GetMethod("Take").GetParameters()[0].ParameterType.Assembly);
        Show("inherited", () => user.GetType("Derived").BaseType.Assembly);
        Show("of the framework", () => typeof(System.Formats.Tar.TarEntry).Name);
        AppDomain.CurrentDomain.AssemblyLoad -= listener;
    }

    static void Initializers()
    {
        var uses = new Dictionary<string, Action<ILGenerator, Library>>
        {
            ["Token"] = (il, l) => TypeOf(il, l.Model),
            ["Argument"] = (il, l) => TypeOf(il, typeof(List<>).MakeGenericType(l.Model)),
            ["Call"] = (il, l) => { il.Emit(OpCodes.Call, l.Method); il.Emit(OpCodes.Ldnull); },
            ["Field"] = (il, l) => { il.Emit(OpCodes.Ldsfld, l.Field); il.Emit(OpCodes.Box, typeof(int)); },
            ["Box"] = (il, l) => { il.Emit(OpCodes.Ldloc, il.DeclareLocal(l.Value)); il.Emit(OpCodes.Box, l.Value); },
            ["Cast"] = (il, l) => { il.Emit(OpCodes.Ldstr, ""); il.Emit(OpCodes.Isinst, l.Interface); },
            ["Array"] = (il, l) => { il.Emit(OpCodes.Ldc_I4_0); il.Emit(OpCodes.Newarr, l.Model); },
        };
        foreach (var (name, use) in uses)
        {
            var library = new Library(name, initializer: true);
            var context = new Context((c, _) => c.LoadFromStream(library.Stream));
            Show(name, () => Run(context.LoadFromStream(User(il => use(il, library)))));
        }
        var reflections = new Dictionary<string, Func<Assembly, object>>
        {
            ["Loaded"] = a => a,
            ["ByName"] = a => Assembly.Load("ByName"),
            ["GetType"] = a => a.GetType("Model"),
            ["GetTypes"] = a => a.GetTypes().Length,
            ["Named"] = a => Type.GetType("Model, Named"),
            ["Members"] = a => a.GetType("Model").GetMembers().Length,
            ["Instance"] = a => Activator.CreateInstance(a.GetType("Value")),
            ["Uninitialized"] = a => System.Runtime.CompilerServices.RuntimeHelpers.GetUninitializedObject(a.GetType("Model")),
            ["GetValue"] = a => a.GetType("Model").GetField("Field").GetValue(null),
            ["Invoke"] = a => a.GetType("Model").GetMethod("Method").Invoke(null, null),
            ["Delegate"] = a => a.GetType("Model").GetMethod("Method").CreateDelegate<Action>(),
        };
        foreach (var (name, use) in reflections)
            Show(name, () => use(Default.LoadFromStream(new Library(name, initializer: true).Stream)));
    }
}
