// Prints what the host has told the program. The arguments name what to ask.
using System;
using System.Diagnostics;
using System.IO;
using System.Linq;
using System.Reflection;
using System.Runtime.InteropServices;
using System.Runtime.Loader;
using System.Threading;
using System.Threading.Tasks;

Assembly self = Assembly.GetEntryAssembly();
foreach (string question in args)
{
    Console.WriteLine(question.Split(':') switch
    {
        ["data", var key] => AppContext.GetData(key) ?? "unset",
        ["assembly", var name] => Locate(name),
        ["plugin", var path, var name] => new AssemblyDependencyResolver(path).ResolveAssemblyToPath(new(name)) ?? "not found",
        ["sdk"] => Resolver.Sdk(),
        ["self"] => $"{self.Location} {AppContext.BaseDirectory} {Environment.GetCommandLineArgs()[0]}",
        ["processors"] => Environment.ProcessorCount,
        ["memory"] => $"{GC.GetGCMemoryInfo().TotalAvailableMemoryBytes} {Overfill()}",
        ["setting", var name] => GC.GetConfigurationVariables()[name],
        ["high-load"] => GC.GetGCMemoryInfo().HighMemoryLoadThresholdBytes >> 20,
        ["limit", var bytes] => Refresh(ulong.Parse(bytes)),
        ["threads", var count] => StartThreads(int.Parse(count)),
        ["hold", var mebibytes] => Hold(int.Parse(mebibytes)),
        ["exhaust"] => Exhaust(),
        ["deep"] => Descend(1_200_000),
        ["deep", "thread"] => Task.Run(() => Descend(1_200_000)).Result,
        ["leave"] => Leave(),
        ["restart"] => Restart(self.Location, "data:k"),
        ["exec", var config] => Restart("exec", "--runtimeconfig", config, self.Location, "data:k"),
        _ => throw new ArgumentException(question),
    });
}

static string Locate(string name)
{
    try { return Assembly.Load(name).Location; }
    catch (FileNotFoundException) { return "not found"; }
}

static string Overfill()
{
    try { return new byte[200 << 20].Length.ToString(); }
    catch (OutOfMemoryException e) { return e.GetType().Name; }
}

static string Refresh(ulong bytes)
{
    var held = new byte[8 << 20];
    AppContext.SetData("GCHeapHardLimit", bytes);
    try { GC.RefreshMemoryLimit(); }
    catch (InvalidOperationException) { return "too low"; }
    GC.KeepAlive(held);
    return "refreshed";
}

static string StartThreads(int count)
{
    using var barrier = new Barrier(count);
    var threads = Enumerable.Range(0, count).Select(_ => new Thread(() => barrier.SignalAndWait())).ToList();
    threads.ForEach(thread => thread.Start());
    threads.ForEach(thread => thread.Join());
    return count + " threads";
}

static string Hold(int mebibytes) => Enumerable.Range(0, mebibytes << 4).Select(_ => new byte[64 << 10]).ToList().Count / 16 + " MiB";

// The handler allocates while all that filled the heap is still alive.
static string Exhaust()
{
    object[] chain = null;
    try
    {
        while (true) chain = [chain, new byte[1000], new byte[50_000]];
    }
    catch (OutOfMemoryException e)
    {
        return $"{e.GetType().Name} with {chain.Length} in a link";
    }
}

static int Descend(int levels) => levels == 0 ? 0 : Descend(levels - 1) + Descend(0) + 1;

static string Leave() => Environment.CurrentDirectory = "/";

static string Restart(params string[] arguments)
{
    using var child = Process.Start(new ProcessStartInfo(Environment.ProcessPath, arguments) { RedirectStandardOutput = true });
    return "the child says " + child.StandardOutput.ReadToEnd().Trim();
}

static class Resolver
{
    delegate void Answer(int key, string value);

    [DllImport("hostfxr")]
    static extern int hostfxr_resolve_sdk2(string root, string directory, int flags, Answer answer);

    public static string Sdk()
    {
        string answers = "", root = Path.GetFullPath("../../..", RuntimeEnvironment.GetRuntimeDirectory());
        hostfxr_resolve_sdk2(root, Environment.CurrentDirectory, 0, (key, value) => answers += $"{key}={value} ");
        return answers;
    }
}
