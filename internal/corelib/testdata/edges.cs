// Asks for what the system must refuse or ignore.
using System;
using System.Diagnostics;
using System.IO;
using System.Runtime.InteropServices;
using System.Threading;

File.WriteAllText("plain", "");
try { Directory.SetCurrentDirectory("plain"); }
catch (DirectoryNotFoundException) { Console.WriteLine("no directory"); }

const PosixSignal Kill = (PosixSignal)9, Urgent = (PosixSignal)23;
try { PosixSignalRegistration.Create(Kill, _ => { }); }
catch (IOException) { Console.WriteLine("cannot be caught"); }

// A second signal is heard only if the first, which nobody cancels, has not ended the program.
var heard = new SemaphoreSlim(0);
using (PosixSignalRegistration.Create(Urgent, _ => heard.Release()))
{
    for (int i = 0; i < 5; i++)
    {
        Process.Start("/bin/sh", ["-c", $"kill -URG {Environment.ProcessId}"]).WaitForExit();
        heard.Wait();
    }
}
Console.WriteLine("still running");
