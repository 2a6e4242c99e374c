// Uses the library beside it, and then overwrites that in place with args[0] zero bytes.
using System;
using System.IO;
using System.Reflection;

var library = Assembly.Load("library");
Console.WriteLine(library.GetType("Library").GetMethod("Describe").Invoke(null, null));
File.WriteAllBytes(library.Location, new byte[int.Parse(args[0])]);
