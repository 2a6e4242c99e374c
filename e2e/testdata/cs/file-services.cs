// Watching, locking and mapping files; special files, drives and time zones.
using System;
using System.Collections.Concurrent;
using System.Formats.Tar;
using System.IO;
using System.IO.MemoryMappedFiles;
using System.Linq;
using System.Threading.Tasks;

static class FileServices
{
    static void Fails(string what, Action action)
    {
        try { action(); Console.WriteLine(what + ": no exception"); }
        catch (Exception e) { Console.WriteLine($"{what}: {e.GetType().Name}"); }
    }

    static void Watching()
    {
        Directory.CreateDirectory("watched/below");
        using var events = new BlockingCollection<string>();
        using var watcher = new FileSystemWatcher("watched", "*.txt") { IncludeSubdirectories = true, NotifyFilter = NotifyFilters.FileName | NotifyFilters.Size };
        FileSystemEventHandler note = (_, e) => events.Add($"{e.ChangeType} {e.Name}");
        watcher.Created += note;
        watcher.Changed += note;
        watcher.Deleted += note;
        watcher.Renamed += (_, e) => events.Add($"{e.OldName} is now {e.Name}");
        watcher.EnableRaisingEvents = true;
        File.WriteAllText("watched/other.bin", "");
        File.AppendAllText("watched/below/a.txt", "text");
        File.Move("watched/below/a.txt", "watched/b.txt");
        File.Delete("watched/b.txt");
        for (int i = 0; i < 4; i++) Console.WriteLine(events.Take());
    }

    static void Locks()
    {
        using (var only = File.Open("locked", FileMode.Create, FileAccess.ReadWrite, FileShare.None))
        {
            Fails("shared with none", () => File.OpenRead("locked"));
            only.Lock(0, 10);
            only.Unlock(0, 10);
        }
        using FileStream first = File.OpenRead("locked"), second = File.OpenRead("locked");
        Fails("shared with readers", () => File.Open("locked", FileMode.Open, FileAccess.Read, FileShare.None));
        new FileStream("brief", FileMode.CreateNew, FileAccess.Write, FileShare.None, 1, FileOptions.DeleteOnClose).Dispose();
        Console.WriteLine(File.Exists("brief"));
    }

    static void Mappings()
    {
        foreach (var inheritability in Enum.GetValues<HandleInheritability>())
        {
            using var memory = MemoryMappedFile.CreateNew(null, 100_000, MemoryMappedFileAccess.ReadWrite, MemoryMappedFileOptions.None, inheritability);
            using MemoryMappedViewAccessor whole = memory.CreateViewAccessor(), part = memory.CreateViewAccessor(70_001, 8);
            using var copy = memory.CreateViewAccessor(70_001, 8, MemoryMappedFileAccess.CopyOnWrite);
            whole.Write(70_001, 1234567L);
            copy.Write(0, 1L);
            Console.WriteLine($"{part.ReadInt64(0)} {copy.ReadInt64(0)} {whole.Capacity}");
        }
        using (var file = MemoryMappedFile.CreateFromFile("mapped", FileMode.CreateNew, null, 5000))
        using (var view = file.CreateViewStream(4998, 2))
        {
            view.Write([1, 2]);
            view.Flush();
        }
        Console.WriteLine(Convert.ToHexString(File.ReadAllBytes("mapped")[^3..]));
    }

    static void SpecialFiles()
    {
        var archive = new MemoryStream();
        using (var writer = new TarWriter(archive, leaveOpen: true))
        {
            writer.WriteEntry(new PaxTarEntry(TarEntryType.Fifo, "fifo"));
            writer.WriteEntry("/dev/null", "null");
        }
        archive.Position = 0;
        using var reader = new TarReader(archive);
        reader.GetNextEntry().ExtractToFile("fifo", overwrite: false);
        var device = (PosixTarEntry)reader.GetNextEntry();
        Console.WriteLine($"{device.EntryType} {device.DeviceMajor},{device.DeviceMinor} {device.UserName != ""} {device.GroupName != ""}");
        Task writing = Task.Run(() =>
        {
            using var fifo = new FileStream("fifo", FileMode.Open, FileAccess.Write, FileShare.ReadWrite);
            fifo.Write("through a fifo"u8);
        });
        using var stream = new FileStream("fifo", FileMode.Open, FileAccess.Read, FileShare.ReadWrite);
        Console.WriteLine($"{stream.CanSeek} {new StreamReader(stream).ReadToEnd()}");
        writing.Wait();
    }

    static void Drives()
    {
        DriveInfo proc = DriveInfo.GetDrives().First(d => d.Name == "/proc");
        Console.WriteLine($"{proc.DriveFormat} {proc.DriveType} {proc.IsReady} {new DriveInfo("/proc/self").DriveFormat} {new DriveInfo("/no/such").DriveType}");
    }

    static void TimeZones()
    {
        Environment.SetEnvironmentVariable("TZ", "America/New_York");
        TimeZoneInfo.ClearCachedData();
        var summer = new DateTime(2024, 7, 1, 12, 0, 0, DateTimeKind.Utc);
        Console.WriteLine($"{TimeZoneInfo.Local.Id} {summer.ToLocalTime():O} {summer.AddMonths(6).ToLocalTime():O}");
        TimeZoneInfo berlin = TimeZoneInfo.FindSystemTimeZoneById("Europe/Berlin");
        Console.WriteLine($"{berlin.DisplayName} {berlin.DaylightName} {berlin.GetUtcOffset(summer)} {berlin.IsInvalidTime(new DateTime(2024, 3, 31, 2, 30, 0))}");
        Fails("unknown zone", () => TimeZoneInfo.FindSystemTimeZoneById("Mars/Olympus"));
    }

    static void Main()
    {
        string dir = Environment.CurrentDirectory = Directory.CreateTempSubdirectory().FullName;
        Watching();
        Locks();
        Mappings();
        SpecialFiles();
        Drives();
        TimeZones();
        Directory.Delete(dir, recursive: true);
    }
}
