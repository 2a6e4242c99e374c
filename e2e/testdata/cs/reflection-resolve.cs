// A reference that no file answers is put to the program's handlers when it is first needed.
using System;
using System.IO;
using System.Reflection;
using System.Runtime.Loader;
using System.Web;

// A copy of this program, in which the name of one reference is changed.
byte[] image = File.ReadAllBytes(typeof(Client).Assembly.Location);
byte[] name = [0, .. "Rystem.Web.HttpUtility"u8, 0];
name[1]++;
image[image.AsSpan().IndexOf(name) + 1] = (byte)'X';

Type Load(AssemblyLoadContext context) => context.LoadFromStream(new MemoryStream(image)).GetType("Client");
static object Encode(Type client) => client.GetMethod("Encode").Invoke(null, ["a b"]);

try { Encode(Load(new("unanswered"))); }
catch (TargetInvocationException e) { Console.WriteLine(((FileNotFoundException)e.InnerException).FileName); }

Type called = Load(new("called")), inspected = Load(new("inspected"));
AppDomain.CurrentDomain.AssemblyResolve += (_, e) =>
{
    Console.WriteLine($"asked for {AssemblyLoadContext.GetLoadContext(e.RequestingAssembly).Name}");
    return typeof(HttpUtility).Assembly;
};
Console.WriteLine(Encode(called));
Console.WriteLine(inspected.GetField("Utility").FieldType);
Console.WriteLine($"{Encode(Load(new Watcher()))} {Watcher.Asked}");

public class Client
{
    public HttpUtility Utility;
    public static string Encode(string text) => HttpUtility.UrlEncode(text);
}

class Watcher() : AssemblyLoadContext("watcher")
{
    public static bool Asked;

    protected override Assembly Load(AssemblyName name)
    {
        Asked |= name.Name == "System.Runtime";
        return null;
    }
}
