// Child processes, and anonymous and named pipes.
using System;
using System.ComponentModel;
using System.Diagnostics;
using System.IO;
using System.IO.Pipes;
using System.Linq;
using System.Threading;
using System.Threading.Tasks;

static class Processes
{
    static ProcessStartInfo Shell(string script) => new("sh", ["-c", script]) { RedirectStandardInput = true, RedirectStandardOutput = true, RedirectStandardError = true };
    static string Output(ProcessStartInfo info) => Process.Start(info).StandardOutput.ReadToEnd().TrimEnd();

    static void Fails(string what, ProcessStartInfo info)
    {
        try { Process.Start(info); }
        catch (Win32Exception e) { Console.WriteLine($"{what}: {e.NativeErrorCode}"); }
    }

    static async Task Children(string dir)
    {
        Process.Start("echo", ["inherited", "two  spaces"]).WaitForExit();
        using var child = Process.Start(Shell("read line; echo out $line; echo err >&2; exit 7"));
        Console.WriteLine($"exited {child.WaitForExit(20)}");
        child.StandardInput.WriteLine("é");
        Console.Write(child.StandardOutput.ReadToEnd() + await child.StandardError.ReadToEndAsync());
        await child.WaitForExitAsync();
        Console.WriteLine($"code {child.ExitCode}");

        Environment.SetEnvironmentVariable("ILK_SET", "set");
        Environment.CurrentDirectory = dir;
        Directory.CreateDirectory("below");
        var info = Shell("echo $ILK_SET $ILK_GIVEN; basename $(pwd -P)");
        Console.WriteLine(Output(info).EndsWith(Path.GetFileName(dir)));
        (info.Environment["ILK_GIVEN"], info.WorkingDirectory) = ("given", "below");
        Console.WriteLine(Output(info));

        Fails("no file", new("/no/such/program"));
        Fails("no directory", new("sh") { WorkingDirectory = "missing" });
        File.WriteAllText("plain", "text");
        Fails("no permission", new(Path.GetFullPath("plain")));
        File.SetUnixFileMode("plain", UnixFileMode.UserRead | UnixFileMode.UserExecute);
        Fails("no format", new(Path.GetFullPath("plain")));

        // More than a pipe holds, in both directions at once.
        using var cat = Process.Start(Shell("cat"));
        int lines = 0;
        cat.OutputDataReceived += (_, e) => lines += e.Data == null ? 0 : 1;
        cat.BeginOutputReadLine();
        cat.StandardInput.Write(string.Concat(Enumerable.Repeat(new string('x', 99) + "\n", 5000)));
        cat.StandardInput.Close();
        cat.WaitForExit();
        Console.WriteLine($"{lines} lines");

        var many = Enumerable.Range(0, 12).Select(i => Process.Start(Shell("exit " + i))).ToArray();
        await Task.WhenAll(many.Select(p => p.WaitForExitAsync()));
        Console.WriteLine(string.Join(" ", many.Select(p => p.ExitCode)));
        try { many[0].StandardInput.WriteLine("late"); }
        catch (IOException e) { Console.WriteLine(e.Message); }
    }

    static void Control()
    {
        using var child = Process.Start(Shell("sleep 600 & echo started; wait"));
        using var exited = new ManualResetEventSlim();
        child.EnableRaisingEvents = true;
        child.Exited += (_, _) => exited.Set();
        child.StandardOutput.ReadLine();
        child.PriorityClass = ProcessPriorityClass.Idle;
        long allowed = child.ProcessorAffinity, lowest = allowed & -allowed;
        child.ProcessorAffinity = (nint)lowest;
        using var same = Process.GetProcessById(child.Id);
        Console.WriteLine($"{same.ProcessName} {same.PriorityClass} {same.ProcessorAffinity == lowest} {(DateTime.Now - same.StartTime).Duration().TotalMinutes < 5}");
        child.Kill(entireProcessTree: true);
        exited.Wait();
        Console.WriteLine($"killed {child.ExitCode is 137 or 0} [{child.StandardOutput.ReadToEnd()}]");

        using var sleeper = Process.Start("sleep", "600");
        sleeper.Kill();
        sleeper.WaitForExit();
        sleeper.Kill();
        using var self = Process.GetCurrentProcess();
        Console.WriteLine($"{sleeper.ExitCode} {self.Id == Environment.ProcessId} {self.HasExited} {self.WorkingSet64 > 0} {self.Threads.Count > 0} {self.TotalProcessorTime > TimeSpan.Zero}");
        Console.WriteLine($"{self.MainModule.FileName == Environment.ProcessPath} {Output(Shell("echo $PPID")) == self.Id.ToString()} {Output(Shell("id -un")) == Environment.UserName}");
        var info = Shell("id -un");
        info.UserName = Environment.UserName;
        Console.WriteLine(Output(info) == Environment.UserName);
    }

    static async Task AnonymousPipes()
    {
        using var shared = new AnonymousPipeServerStream(PipeDirection.In, HandleInheritability.Inheritable);
        using var kept = new AnonymousPipeServerStream(PipeDirection.Out, HandleInheritability.None, 128 << 10);
        string script = $"test -e /dev/fd/{kept.GetClientHandleAsString()} || echo through the pipe >/dev/fd/{shared.GetClientHandleAsString()}";
        using var child = Process.Start("sh", ["-c", script]);
        shared.DisposeLocalCopyOfClientHandle();
        Console.Write(new StreamReader(shared).ReadToEnd());

        using var reader = new AnonymousPipeClientStream(PipeDirection.In, kept.ClientSafePipeHandle);
        try { await reader.ReadExactlyAsync(new byte[1], new CancellationTokenSource(20).Token); }
        catch (OperationCanceledException) { Console.WriteLine($"canceled, {kept.OutBufferSize} bytes"); }
        byte[] data = new byte[1 << 20], back = new byte[data.Length];
        new Random(2).NextBytes(data);
        await Task.WhenAll(kept.WriteAsync(data).AsTask(), reader.ReadExactlyAsync(back).AsTask());
        Console.WriteLine(back.AsSpan().SequenceEqual(data));
    }

    static async Task NamedPipes(string name)
    {
        try { new NamedPipeClientStream(name).Connect(10); }
        catch (TimeoutException) { Console.WriteLine("nobody serves"); }
        using var server = new NamedPipeServerStream(name, PipeDirection.InOut, 1, PipeTransmissionMode.Byte, PipeOptions.CurrentUserOnly);
        using var client = new NamedPipeClientStream(".", name, PipeDirection.InOut, PipeOptions.CurrentUserOnly);
        await Task.WhenAll(server.WaitForConnectionAsync(), client.ConnectAsync());
        client.WriteByte(42);
        Console.WriteLine($"{server.ReadByte()} {server.GetImpersonationUserName() == Environment.UserName}");
        server.RunAsClient(() => Console.WriteLine("as the client"));
        server.Disconnect();
        Console.WriteLine(client.ReadByte());
    }

    static async Task Main()
    {
        string dir = Directory.CreateTempSubdirectory().FullName;
        await Children(dir);
        Control();
        await AnonymousPipes();
        await NamedPipes(Path.Combine(dir, "pipe"));
        Directory.Delete(dir, recursive: true);
    }
}
