// Asks for what the system must refuse or ignore, and has its working directory renamed and deleted.
using System;
using System.Diagnostics;
using System.IO;
using System.Runtime.InteropServices;

File.WriteAllText("plain", "");
try { Directory.SetCurrentDirectory("plain"); }
catch (DirectoryNotFoundException) { Console.WriteLine("no directory"); }

const PosixSignal Kill = (PosixSignal)9;
try { PosixSignalRegistration.Create(Kill, _ => { }); }
catch (IOException) { Console.WriteLine("cannot be caught"); }

// The host is sent this signal, and the guest must not hear it.
using (PosixSignalRegistration.Create(PosixSignal.SIGWINCH, _ => Console.WriteLine("heard")))
using (PosixSignalRegistration.Create(PosixSignal.SIGTSTP, _ => { }))
    Process.Start("/bin/sh", ["-c", "kill -WINCH $PPID; sleep 0.1; grep ^Sig[IC] /proc/$PPID/status"]).WaitForExit();

Directory.SetCurrentDirectory(Directory.CreateDirectory("job").FullName);
Directory.Move("/granted/job", "/granted/moved");
Directory.CreateDirectory("/granted/job");
File.WriteAllText("result", "mine\n");
Console.WriteLine(Environment.CurrentDirectory);
Process.Start("/bin/cat", "result").WaitForExit();
Process.Start(new ProcessStartInfo("/bin/ls") { WorkingDirectory = "/granted/moved" }).WaitForExit();
Directory.Delete("/granted/moved", recursive: true);
try { Console.WriteLine(Environment.CurrentDirectory); }
catch (FileNotFoundException) { Console.WriteLine("deleted"); }
