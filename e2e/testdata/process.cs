// Does, as a process, what its first argument names.
#define TRACE
using System;
using System.Diagnostics;
using System.IO;
using System.Linq;
using System.Net.NetworkInformation;
using System.Net.Sockets;
using System.Runtime.InteropServices;
using System.Text;
using System.Threading;
using Microsoft.Win32.SafeHandles;

static class Program
{
    static int Main(string[] args)
    {
        switch (args[0])
        {
            case "exit": return Exit(args[1]);
            case "listen": Listen(args[1..]); break;
            case "mutex": ServeMutex(args[1], bool.Parse(args[2])); break;
            case "names": MutexNames(); break;
            case "directory": WorkingDirectory(); break;
            case "descriptors": Descriptors(); break;
            case "init": Init(); break;
            case "log": Log(); break;
            case "user": Console.WriteLine(Environment.UserName); break;
            case "machine": Machine(); break;
        }
        return 0;
    }

    static string Shell(string script, string directory = null)
    {
        using var shell = Process.Start(new ProcessStartInfo("/bin/sh", ["-c", script]) { RedirectStandardOutput = true, WorkingDirectory = directory });
        string output = shell.StandardOutput.ReadToEnd();
        shell.WaitForExit();
        return output.Trim();
    }

    static object Attempt(Func<object> action)
    {
        try { return action(); }
        catch (Exception e) { return e.GetType().Name; }
    }

    // The first way to end starts the handler, and the second comes while that runs.
    static int Exit(string ways)
    {
        var handling = new ManualResetEventSlim();
        AppDomain.CurrentDomain.ProcessExit += (_, _) =>
        {
            int first = Environment.ExitCode;
            handling.Set();
            while (Environment.ExitCode == first) Thread.Sleep(5);
            Thread.Sleep(100);
            Console.WriteLine($"saved, first {first}");
        };
        new Thread(() =>
        {
            if (ways != "exit-return") handling.Wait();
            Environment.Exit(3);
        }) { IsBackground = true }.Start();
        if (ways == "exit-exit") Environment.Exit(5);
        if (ways == "exit-return") handling.Wait();
        return 4;
    }

    // Waits for a line. An argument is a signal's number, after "cancel:", "hear:" or "drop:".
    static void Listen(string[] uses)
    {
        AppDomain.CurrentDomain.ProcessExit += (_, _) => Console.WriteLine("exit handler");
        foreach (string[] use in uses.Select(u => u.Split(':')))
        {
            var registration = PosixSignalRegistration.Create((PosixSignal)int.Parse(use[1]), context =>
            {
                context.Cancel = use[0] == "cancel";
                Console.WriteLine("heard");
            });
            GCHandle.Alloc(registration);
            if (use[0] == "drop") registration.Dispose();
        }
        Console.WriteLine("ready");
        Console.ReadLine();
        Console.WriteLine($"a child ignores {Convert.ToUInt64(Shell("grep SigIgn /proc/self/status")[^16..], 16) & 0x7fff:x}");
    }

    // Answers each line of input with one.
    static void ServeMutex(string name, bool userOnly)
    {
        var options = new NamedWaitHandleOptions { CurrentUserOnly = userOnly, CurrentSessionOnly = !name.StartsWith(@"Global\") };
        Mutex mutex = null;
        object Obey(string[] words)
        {
            switch (words[0])
            {
                case "create":
                    mutex = new Mutex(true, name, options, out bool created);
                    return created;
                case "open": return Mutex.TryOpenExisting(name, options, out mutex);
                case "wait": return mutex.WaitOne(int.Parse(words[1]));
                case "release": mutex.ReleaseMutex(); break;
                case "close": mutex.Dispose(); break;
                case "thread":
                    var owner = new Thread(() => mutex.WaitOne());
                    owner.Start();
                    owner.Join();
                    break;
                case "others":
                    Mutex[] others = [.. "abc".Select(suffix => new Mutex(true, name + suffix, options))];
                    foreach (int i in (int[])[1, 0, 2]) others[i].Dispose();
                    break;
                case "count":
                    for (int i = 0; i < 200; i++)
                    {
                        mutex.WaitOne();
                        File.WriteAllText(words[1], $"{int.Parse(File.ReadAllText(words[1])) + 1}");
                        mutex.ReleaseMutex();
                    }
                    break;
            }
            return "done";
        }
        while (Console.ReadLine() is string line) Console.WriteLine(Attempt(() => Obey(line.Split(' ', 2))));
        GC.KeepAlive(mutex);
    }

    static void MutexNames()
    {
        string name = $"ilk-test-{Guid.NewGuid()}";
        foreach (string odd in (string[])["", "a/b", @"a\b", @"Global\", @"global\a", ".", name.PadRight(255, 'a'), name.PadRight(256, 'a'), name + "é"])
            Console.WriteLine(Attempt(() => { using var m = new Mutex(false, odd); return m.WaitOne(0); }));

        bool Exists(string other) => Mutex.TryOpenExisting(other, out Mutex found) && Dispose(found);
        static bool Dispose(Mutex m) { m.Dispose(); return true; }
        using (var mutex = new Mutex(false, name))
        {
            Console.WriteLine($"{Exists(@"Local\" + name)} {Exists(@"Global\" + name)} {Exists(name.ToUpperInvariant())}");
            Console.WriteLine(Mutex.TryOpenExisting(name, new NamedWaitHandleOptions(), out _));
            Console.WriteLine(Attempt(() => WaitHandle.WaitAny([mutex, new AutoResetEvent(true)])));
            Console.WriteLine(Attempt(() => { mutex.ReleaseMutex(); return "released"; }));
            Console.WriteLine($"{WaitHandle.WaitAny([mutex])} {WaitHandle.SignalAndWait(mutex, new AutoResetEvent(true))}");
        }
        Console.WriteLine(Attempt(() => Mutex.OpenExisting(name)));

        // Another thread's hold keeps the name, with no handle left.
        using SemaphoreSlim held = new(0), closed = new(0);
        var kept = new Mutex(false, name);
        var owner = new Thread(() => { kept.WaitOne(); held.Release(); closed.Wait(); });
        owner.Start();
        held.Wait();
        kept.Dispose();
        using var again = Mutex.OpenExisting(name);
        Console.WriteLine(again.WaitOne(10));
        closed.Release();
        Console.WriteLine(Attempt(() => again.WaitOne()));
    }

    static void WorkingDirectory()
    {
        string root = Directory.GetCurrentDirectory();
        string Within(string path) => Path.GetRelativePath(root, path);
        Directory.SetCurrentDirectory(Directory.CreateDirectory("job/" + new string('d', 120)).FullName);
        using (Socket server = new(AddressFamily.Unix, SocketType.Stream, 0), client = new(AddressFamily.Unix, SocketType.Stream, 0))
        {
            server.Bind(new UnixDomainSocketEndPoint("socket"));
            server.Listen();
            client.Connect(new UnixDomainSocketEndPoint("socket"));
            Console.WriteLine($"{client.RemoteEndPoint} {File.Exists("socket")}");
        }
        Directory.SetCurrentDirectory("..");
        Directory.Move(root + "/job", root + "/moved");
        Directory.CreateDirectory(root + "/job");
        File.WriteAllText("result", "mine");
        Console.WriteLine($"{Within(Environment.CurrentDirectory)} {Within(new FileInfo("/proc/self/cwd").LinkTarget)} {File.Exists(root + "/moved/result")}");
        Console.WriteLine($"{Within(Shell("pwd -P"))} {Within(Shell("pwd -P", "../job"))}");
        Directory.Delete(root + "/moved", recursive: true);
        Console.WriteLine($"{Attempt(Directory.GetCurrentDirectory)} {Attempt(() => File.Create("more"))} {Shell("exec 2>&1; echo a child runs")}");
    }

    // Descriptor 3 is open for appending.
    static void Descriptors()
    {
        using (var log = new FileStream(new SafeFileHandle(3, ownsHandle: false), FileAccess.Write))
        {
            log.Write("appended "u8);
            log.Flush();
            RandomAccess.Write(log.SafeFileHandle, [new byte[] { 65 }, new byte[] { 66 }], 0);
        }
        Console.WriteLine(Shell("printf ' child' >&3; cat /proc/self/fd/3"));
        using var file = File.OpenHandle("named", FileMode.Create, FileAccess.ReadWrite);
        Console.WriteLine(Path.GetFileName(new FileInfo($"/proc/self/fd/{file.DangerousGetHandle()}").LinkTarget));
        Console.WriteLine(Shell($"test -e /proc/self/fd/{file.DangerousGetHandle()} || echo not inherited"));
        new SafeFileHandle(0, ownsHandle: true).Dispose();
        Console.WriteLine(new FileInfo("/proc/self/fd/0").LinkTarget ?? "closed");
        File.Copy("/proc/self/status", "copy");
        Console.WriteLine(File.ReadAllText("copy").StartsWith("Name:"));
    }

    static void Init()
    {
        Console.WriteLine(Environment.ProcessId);
        string orphan = Shell("sleep 0.1 > /dev/null & echo $!");
        // Until it is reaped, it can be signaled.
        Console.WriteLine(Shell($"for i in $(seq 200); do kill -0 {orphan} 2> /dev/null || {{ echo reaped; exit; }}; sleep 0.05; done"));
        Console.WriteLine(Shell("kill -TERM 1; kill -USR1 1; sleep 0.1; echo unharmed"));
        using var child = Process.Start("/bin/sh", ["-c", "exit 7"]);
        child.WaitForExit();
        Console.WriteLine(child.ExitCode);
    }

    // The test gives it a /dev of its own.
    static void Log()
    {
        using var log = new Socket(AddressFamily.Unix, SocketType.Dgram, 0) { ReceiveTimeout = 10_000 };
        log.Bind(new UnixDomainSocketEndPoint("/dev/log"));
        Trace.Write("100%d traced");
        byte[] buffer = new byte[1000];
        string entry = Encoding.UTF8.GetString(buffer, 0, log.Receive(buffer)).Trim();
        Console.WriteLine($"{entry[..4]} {entry[(entry.LastIndexOf(": ") + 2)..]}");
    }

    static void Machine()
    {
        foreach (var face in NetworkInterface.GetAllNetworkInterfaces().OrderBy(f => f.Name, StringComparer.Ordinal))
            Console.WriteLine($"{face.Name} {face.NetworkInterfaceType}");
        Process.GetCurrentProcess().PriorityClass = ProcessPriorityClass.Idle;
        Console.WriteLine(Shell("nice"));
        File.WriteAllText("file", "made");
        Thread.Sleep(30);
        File.AppendAllText("file", " and changed");
        Console.WriteLine(File.GetCreationTimeUtc("file") == File.GetLastWriteTimeUtc("file"));
    }
}
