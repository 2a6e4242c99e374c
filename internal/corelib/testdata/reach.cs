// Reports what it can reach, and changes its environment and working directory.
using System;
using System.IO;

Console.WriteLine($"{Console.ReadLine()} {Environment.GetEnvironmentVariables().Count} {Environment.CurrentDirectory}");
Environment.SetEnvironmentVariable("ILK_LEAK", "yes");
try
{
    Directory.SetCurrentDirectory("inner");
    File.WriteAllText("note", "written");
}
catch (UnauthorizedAccessException)
{
    Console.Error.WriteLine("denied");
}
