// Uses the library at args[0], and then overwrites it in place with args[1] zero bytes.
using System;
using System.IO;
using System.Reflection;

Console.WriteLine(Assembly.LoadFrom(args[0]).GetType("Library").GetMethod("Describe").Invoke(null, null));
File.WriteAllBytes(args[0], new byte[int.Parse(args[1])]);
