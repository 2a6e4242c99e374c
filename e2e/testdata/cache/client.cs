// Takes the steps that it is given, and shows when each assembly is loaded.
using System;
using System.IO;
using System.Numerics;
using System.Runtime.CompilerServices;

public static class Client
{
    static readonly string libraryPath = Path.Combine(AppContext.BaseDirectory, "library.dll");

    public static void Run(string[] steps)
    {
        AppDomain.CurrentDomain.AssemblyLoad += (_, e) =>
        {
            if (e.LoadedAssembly.GetName().Name is "library" or "System.Runtime.Numerics")
                Console.WriteLine("loaded " + e.LoadedAssembly.GetName().Name);
        };
        foreach (string step in steps)
        {
            try
            {
                Console.WriteLine(step + " " + Take(step));
            }
            catch (FileNotFoundException)
            {
                Console.WriteLine(step + " lacks an assembly");
            }
        }
    }

    static int Take(string step)
    {
        switch (step)
        {
            case "call": return Call();
            case "size": return Size();
            case "add": return Add();
            case "measure": return Measure();
            case "replace": File.Move(libraryPath + ".new", libraryPath, overwrite: true); break;
            case "delete": File.Delete(libraryPath); break;
        }
        return 0;
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static int Call() => Library.Describe();

    [MethodImpl(MethodImplOptions.NoInlining)]
    static int Add() => (int)(BigInteger.One + 1);

    // The code of these two names nothing in the assemblies that compiling them loads.
    [MethodImpl(MethodImplOptions.NoInlining)]
    static unsafe int Size() => sizeof(Opaque);

    [MethodImpl(MethodImplOptions.NoInlining)]
    static unsafe int Measure() => sizeof(Complex);
}
