// Libraries are found by .NET's rules, and with runtime marshalling off every value crosses as it is.
using System;
using System.IO;
using System.Linq;
using System.Reflection;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Runtime.Loader;

[assembly: DisableRuntimeMarshalling]

static unsafe class Program
{
    static readonly Assembly Self = typeof(Program).Assembly;
    static readonly string Folder = Path.GetDirectoryName(Self.Location), ProbePath = Folder + "/libprobe.so";

    // Try leaves out the lines about the framework's own folder.
    static void Try(string name, Func<object> call)
    {
        try { Console.WriteLine($"{name}: {call()}"); }
        catch (Exception e)
        {
            var lines = e.Message.Split('\n').Where(line => !line.Contains("Microsoft.NETCore.App"));
            Console.WriteLine($"{name}: {e.GetType().Name}: {string.Join("\n  ", lines).Replace(Folder, "APP").TrimEnd()}");
        }
    }

    [DllImport("libprobe", EntryPoint = "add")] static extern int WithPrefix(int a, int b);
    [DllImport("probe.so", EntryPoint = "add")] static extern int WithSuffix(int a, int b);
    [DllImport("./libprobe", EntryPoint = "add")] static extern int WithFolder(int a, int b);
    [DllImport("absent")] static extern int Absent();
    [DllImport("absent.so.1")] static extern int AbsentVersion();
    [DllImport("libc", EntryPoint = "abs"), DefaultDllImportSearchPaths(DllImportSearchPath.AssemblyDirectory)] static extern int OnlyBeside(int n);
    [DllImport("libc")] static extern int SystemNative_GetPid();
    [DllImport("by-resolver", EntryPoint = "add")] static extern int ByResolver(int a, int b);
    [DllImport("by-event", EntryPoint = "add")] static extern int ByEvent(int a, int b);
    [DllImport("by-context", EntryPoint = "add")] static extern int ByContext(int a, int b);

    class Context() : AssemblyLoadContext("plug-in")
    {
        protected override nint LoadUnmanagedDll(string name) => name == "by-context" ? LoadUnmanagedDllFromPath(ProbePath) : 0;
    }

    static void Main()
    {
        Probing();
        Hooks();
        Handles();
        Unconverted();
    }

    static void Probing()
    {
        Try("spellings", () => (WithPrefix(1, 2), WithSuffix(3, 4), WithFolder(5, 6)));
        Try("absent", () => Absent());
        Try("absent version", () => AbsentVersion());
        Try("only beside", () => NativeLibrary.TryLoad("libm.so.6", Self, DllImportSearchPath.AssemblyDirectory, out _));
        Try("declared only beside", () => OnlyBeside(-1));
        Try("the library counts", () => SystemNative_GetPid());
    }

    static void Hooks()
    {
        NativeLibrary.SetDllImportResolver(Self, (name, assembly, paths) =>
        {
            Console.WriteLine($"resolver: {name} {assembly == Self} {paths == null}");
            return name == "by-resolver" ? NativeLibrary.Load(ProbePath) : 0;
        });
        AssemblyLoadContext.Default.ResolvingUnmanagedDll += (_, name) =>
        {
            Console.WriteLine($"event: {name}");
            return name == "by-event" ? NativeLibrary.Load(ProbePath) : 0;
        };
        Try("resolver", () => ByResolver(1, 2) + ByResolver(3, 4));
        Try("event", () => ByEvent(1, 2));
        var copy = new Context().LoadFromAssemblyPath(Self.Location);
        Try("context", () => copy.GetType("Program").GetMethod("ByContext", BindingFlags.NonPublic | BindingFlags.Static).Invoke(null, [1, 2]));
    }

    static void Handles()
    {
        nint probe = NativeLibrary.Load(ProbePath);
        Try("export", () => (((delegate* unmanaged<int, int, int>)NativeLibrary.GetExport(probe, "add"))(1, 2), NativeLibrary.TryGetExport(probe, "absent", out _)));
        Try("absent export", () => NativeLibrary.GetExport(probe, "absent"));
        Try("a path is not probed", () => NativeLibrary.Load(Folder + "/libprobe"));
        Try("no library", () => NativeLibrary.Load(Self.Location));
        Try("main program", () => NativeLibrary.TryGetExport(NativeLibrary.GetMainProgramHandle(), "strlen", out _));
        NativeLibrary.Free(probe);
    }

    record struct Flags(bool On, char Letter);

    [DllImport("probe", EntryPoint = "same")] static extern Flags SameFlags(Flags flags);
    [DllImport("probe", EntryPoint = "same")] static extern bool LowByte(int word);
    [DllImport("probe", EntryPoint = "same")] static extern int Text(string text);
    [DllImport("probe", EntryPoint = "same")] static extern int Reference(ref int n);
    [DllImport("probe", EntryPoint = "same", SetLastError = true)] static extern int LastError();

    static void Unconverted()
    {
        Try("as they are", () => (SameFlags(new(true, 'ж')), LowByte(0x100)));
        Try("text", () => Text(""));
        Try("reference", () => { int n = 0; return Reference(ref n); });
        Try("last error", () => LastError());
    }
}
