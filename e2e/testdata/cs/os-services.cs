// Files, directories, the environment and native memory.
using System;
using System.IO;
using System.IO.MemoryMappedFiles;
using System.Linq;
using System.Runtime.InteropServices;
using System.Threading;

static unsafe class Program
{
    static string root;

    static void Fails(string what, Action action)
    {
        try { action(); Console.WriteLine(what + ": no exception"); }
        catch (Exception e) { Console.WriteLine($"{what}: {e.GetType().Name}: {e.Message.Replace(root, "ROOT")}"); }
    }

    static void Files()
    {
        Directory.CreateDirectory("a/b");
        File.WriteAllText("a/é.txt", "one\n");
        File.AppendAllText("a/é.txt", "two\n");
        var when = new DateTime(2001, 2, 3, 4, 5, 6, DateTimeKind.Utc).AddTicks(7);
        File.SetLastWriteTimeUtc("a/é.txt", when);
        File.SetUnixFileMode("a/é.txt", UnixFileMode.UserRead | UnixFileMode.UserWrite | UnixFileMode.GroupRead);
        File.Copy("a/é.txt", "a/b/copy");
        Console.WriteLine($"{File.ReadAllLines("a/b/copy")[1]} {File.GetLastWriteTimeUtc("a/b/copy") == when} {File.GetUnixFileMode("a/b/copy")}");
        File.Move("a/b/copy", "a/moved");
        Directory.CreateSymbolicLink("link", "a/b");
        Console.WriteLine(string.Join(" ", Directory.EnumerateFileSystemEntries(".", "*", SearchOption.AllDirectories).Order()));
        Directory.SetCurrentDirectory("link");
        Console.WriteLine($"{Path.GetRelativePath(root, Environment.CurrentDirectory)} {new FileInfo("../../link").LinkTarget}");
        Directory.SetCurrentDirectory(root);

        using (var stream = new FileStream("data", FileMode.CreateNew, FileAccess.ReadWrite, FileShare.None))
        {
            RandomAccess.Write(stream.SafeFileHandle, [new byte[] { 1, 2 }, new byte[] { 3 }], 10);
            stream.SetLength(12);
            stream.Seek(-1, SeekOrigin.End);
            Console.WriteLine($"{stream.Length} {stream.ReadByte()} {stream.ReadByte()}");
            stream.Lock(0, 1);
            stream.Flush(flushToDisk: true);
            Fails("locked", () => File.OpenRead("data"));
        }
        using (var map = MemoryMappedFile.CreateFromFile("data"))
        using (var view = map.CreateViewAccessor())
            view.Write(3, (byte)9);
        using (var map = MemoryMappedFile.CreateNew(null, 100))
        using (var view = map.CreateViewStream())
            Console.WriteLine($"{File.ReadAllBytes("data")[3]} {view.ReadByte()} {new DriveInfo("/").TotalSize > 0}");
        Fails("missing", () => File.OpenRead("missing"));
        Fails("missing folder", () => File.OpenRead("missing/file"));
        Fails("exists", () => File.Copy("data", "a/moved"));
        Fails("not empty", () => Directory.Delete("a"));
        Fails("folder as file", () => File.ReadAllText("a"));
        Fails("file as folder", () => Directory.SetCurrentDirectory("data"));
        string temporary = Path.GetTempFileName();
        Console.WriteLine(new FileInfo(temporary).Length);
        File.Delete(temporary);
    }

    static void Variables()
    {
        string value = new('é', 300);
        Environment.SetEnvironmentVariable("ILK_TEST", value);
        Console.WriteLine($"{Environment.GetEnvironmentVariable("ILK_TEST") == value} {value.Equals(Environment.GetEnvironmentVariables()["ILK_TEST"])}");
        Environment.SetEnvironmentVariable("ILK_TEST", "");
        Console.WriteLine($"[{Environment.GetEnvironmentVariable("ILK_TEST") ?? "unset"}]");
        Environment.SetEnvironmentVariable("ILK_TEST", null);
        Console.WriteLine($"[{Environment.GetEnvironmentVariable("ILK_TEST") ?? "unset"}]");
        Console.WriteLine($"{Environment.MachineName != ""} {Environment.OSVersion.Platform} {Environment.SystemPageSize} {RuntimeInformation.OSArchitecture}");
        Console.WriteLine($"{Guid.NewGuid() != Guid.NewGuid()} {DateTime.Now.Year > 2000} {Marshal.GetPInvokeErrorMessage(2)}");
    }

    static void Memory()
    {
        bool sound = true;
        for (nuint size = 1; size < 4 << 20; size = size * 3 + 1)
        {
            var p = (byte*)NativeMemory.AllocZeroed(size);
            sound &= !new Span<byte>(p, (int)size).ContainsAnyExcept((byte)0);
            NativeMemory.Fill(p, size, 7);
            p = (byte*)NativeMemory.Realloc(p, size * 5);
            sound &= !new Span<byte>(p, (int)size).ContainsAnyExcept((byte)7);
            NativeMemory.Free(p);
            void* aligned = NativeMemory.AlignedAlloc(size, 8192);
            sound &= (nuint)aligned % 8192 == 0;
            NativeMemory.AlignedFree(aligned);
        }
        Console.WriteLine("native memory " + sound);
        Fails("too much", () => NativeMemory.Alloc(nuint.MaxValue / 2));

        // Each thread checks and frees half of the blocks, most of which earlier threads made, and makes them again.
        var blocks = new nint[6000];
        for (int round = 0; round < 6; round++)
        {
            var thread = new Thread(() =>
            {
                for (int i = round % 2; i < blocks.Length; i += 2)
                {
                    sound &= blocks[i] == 0 || !new Span<byte>((void*)blocks[i], Size(i)).ContainsAnyExcept((byte)i);
                    NativeMemory.Free((void*)blocks[i]);
                }
                for (int i = round % 2; i < blocks.Length; i += 2)
                {
                    blocks[i] = (nint)NativeMemory.Alloc((nuint)Size(i));
                    NativeMemory.Fill((void*)blocks[i], (nuint)Size(i), (byte)i);
                    sound &= blocks[i] % 16 == 0;
                }
            });
            thread.Start();
            thread.Join();
        }
        Console.WriteLine($"blocks pass between threads {sound && blocks.Distinct().Count() == blocks.Length}");

        static int Size(int i) => i < 1100 ? i : i % 40;
    }

    static void Main()
    {
        Directory.SetCurrentDirectory(Directory.CreateTempSubdirectory().FullName);
        root = Environment.CurrentDirectory;
        Files();
        Variables();
        Memory();
        Directory.Delete(root, recursive: true);
    }
}
