// The first argument names the method to run.
using System.Diagnostics;
using System.Diagnostics.Tracing;
using System.Globalization;
using System.Reflection;
using System.Reflection.Emit;
using System.Resources;
using System.Runtime.ExceptionServices;
using System.Runtime.Loader;

static class Program
{
    static readonly Assembly Self = typeof(Program).Assembly;

    static void Main(string[] args) => typeof(Program).GetMethod(args[0]).CreateDelegate<Action>()();

    public static void Surroundings()
    {
        Console.WriteLine(Environment.CommandLine);
        Console.WriteLine($"{AppContext.BaseDirectory} {AppContext.TargetFrameworkName} {AppDomain.CurrentDomain.FriendlyName}");
        Console.WriteLine(((string)AppContext.GetData("APP_CONTEXT_DEPS_FILES")).Split(';').Count(File.Exists));
        Console.WriteLine($"the library started {Library.Starts} time");
        AppDomain.CurrentDomain.ProcessExit += (_, _) => Console.WriteLine($"leaving with {Environment.ExitCode}");
        Environment.Exit(3);
    }

    public static void Resources()
    {
        Console.Write(new StreamReader(Self.GetManifestResourceStream("app.note.txt")).ReadToEnd());
        var strings = new ResourceManager("app.Strings", Self);
        foreach (string culture in new[] { "", "de", "fr" })
            Console.WriteLine(strings.GetString("Greeting", new CultureInfo(culture)));
    }

    static MemoryStream Plugin(int version)
    {
        var assembly = new PersistedAssemblyBuilder(new($"Plugin, Version={version}.0"), typeof(object).Assembly);
        TypeBuilder type = assembly.DefineDynamicModule("Plugin").DefineType("Entry", TypeAttributes.Public);
        ILGenerator il = type.DefineMethod("Run", MethodAttributes.Public | MethodAttributes.Static, typeof(int), []).GetILGenerator();
        il.Emit(OpCodes.Ldstr, version.ToString());
        il.Emit(OpCodes.Call, typeof(Library).GetMethod("Parse"));
        il.Emit(OpCodes.Ret);
        type.CreateType();
        var image = new MemoryStream();
        assembly.Save(image);
        image.Position = 0;
        return image;
    }

    // An Isolated context has its own copy of the library.
    sealed class Isolated() : AssemblyLoadContext("isolated", isCollectible: true)
    {
        protected override Assembly Load(AssemblyName name) =>
            name.Name == "lib" ? LoadFromAssemblyPath(new AssemblyDependencyResolver(Self.Location).ResolveAssemblyToPath(name)) : null;
    }

    public static void Plugins()
    {
        AssemblyLoadContext[] contexts = [new("shared"), new Isolated()];
        foreach ((int i, AssemblyLoadContext context) in contexts.Index())
        {
            Assembly plugin = context.LoadFromStream(Plugin(i + 1));
            Console.WriteLine($"{plugin.GetName().Version} gives {plugin.GetType("Entry").GetMethod("Run").Invoke(null, null)}");
            Console.WriteLine(string.Join(" ", context.Assemblies.Select(a => a.GetName().Name).Order()));
        }
        contexts[1].Unloading += c => Console.WriteLine($"unloading {c.Name}");
        contexts[1].Unload();
        AssemblyLoadContext.Default.Resolving += (context, name) => name.Name == "Plugin" ? context.LoadFromStream(Plugin(5)) : null;
        Console.WriteLine(Type.GetType("Entry, Plugin").Assembly.GetName().Version);

        Assembly copy = new AssemblyLoadContext("copy").LoadFromStream(File.OpenRead(Self.Location), File.OpenRead(Path.ChangeExtension(Self.Location, "pdb")));
        copy.GetType("Program").GetMethod("Line").Invoke(null, null);
    }

    public static void Line() => Console.WriteLine(new StackFrame(0, needFileInfo: true) is var f ? (f.GetFileLineNumber(), f.GetFileColumnNumber()) : default);

    sealed class Source : EventSource
    {
        [Event(1)]
        public void Ping(string text) => WriteEvent(1, text);
    }

    sealed class Listener : EventListener
    {
        protected override void OnEventWritten(EventWrittenEventArgs e) => Console.WriteLine($"{e.EventName} {e.Payload[0]} {e.ActivityId}");
    }

    public static void Events()
    {
        using var source = new Source();
        using var listener = new Listener();
        listener.EnableEvents(source, EventLevel.Verbose);
        EventSource.SetCurrentThreadActivityId(new Guid(1, 2, 3, new byte[8]));
        source.Ping("pong");
    }

    public static void FailAsync()
    {
        AppDomain.CurrentDomain.UnhandledException += (_, e) => Console.WriteLine($"terminating: {e.IsTerminating}");
        Awaits().GetAwaiter().GetResult();
    }

    static async Task Awaits() => await Library.ParseLater("12");

    static IEnumerable<int> Items(int[] array)
    {
        yield return 1;
        yield return array[0];
    }

    public static void FailOnThread()
    {
        var thread = new Thread(() => { foreach (int item in Items(null)) Console.WriteLine(item); });
        thread.Start();
        thread.Join();
    }

    public static void FailAssertion()
    {
        Debug.WriteLine("for a debugger only");
        Debug.Assert(Library.Parse("1") == 2, "one is not two");
    }

    public static void FailHandled()
    {
        ExceptionHandling.SetUnhandledExceptionHandler(e => e is NullReferenceException);
        FailOnThread();
    }
}
