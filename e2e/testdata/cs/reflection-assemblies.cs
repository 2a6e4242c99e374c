// Identity, resources and loading of assemblies, in the default context and in others.
using System;
using System.IO;
using System.Linq;
using System.Reflection;
using System.Runtime.Loader;

[assembly: AssemblyVersion("1.2.3.4")]

static void Show(string what, Func<object> f)
{
    try { Console.WriteLine($"{what}: {f() ?? "null"}"); }
    catch (Exception e) { Console.WriteLine($"{what}: {e.GetType().Name} {(e as FileNotFoundException)?.FileName}"); }
}

Assembly self = typeof(Plugin).Assembly, core = typeof(object).Assembly;
Show("name", () => self.FullName);
Show("core", () => core.GetName());
Show("flags", () => (self.GetName().Flags, core.GetName().Flags, self.GetName().CultureName, self.ImageRuntimeVersion, self.IsDynamic));
Show("same", () => (Assembly.GetEntryAssembly() == self, Assembly.GetExecutingAssembly() == self, self.ManifestModule == typeof(Plugin).Module, self.GetModules().Length));
Show("file", () => (Path.GetFileName(self.Location), Path.IsPathRooted(self.Location), self.ManifestModule.Name));
Show("entry point", () => self.EntryPoint);
Show("kind", () => { self.ManifestModule.GetPEKind(out var kind, out var machine); return (kind, machine, self.ManifestModule.MDStreamVersion); });
Show("exported", () => string.Join(" ", self.GetExportedTypes().Select(t => t.Name)));
Show("reference", () => self.GetReferencedAssemblies()[0]);
Show("forwarded", () => Assembly.Load("System.Runtime.Loader").GetForwardedTypes().Contains(typeof(AssemblyLoadContext.ContextualReflectionScope)));
Show("resources", () => core.GetManifestResourceNames().Contains("System.Private.CoreLib.Strings.resources"));
Show("resource", () => (core.GetManifestResourceStream("System.Private.CoreLib.Strings.resources").ReadByte(), core.GetManifestResourceInfo("System.Private.CoreLib.Strings.resources").ResourceLocation));
Show("no resource", () => self.GetManifestResourceStream("gone"));
Show("load", () => Assembly.Load("system.text.json").GetName().Name);
Show("listed", () => AppDomain.CurrentDomain.GetAssemblies().Contains(self));
Show("missing", () => Assembly.Load("Gone"));
Show("missing version", () => Assembly.Load("Gone, Version=1.0.0.0"));
Show("too old", () => Assembly.Load("System.Linq, Version=99.0.0.0"));
Show("missing file", () => Assembly.LoadFile("/gone.dll"));
Show("damaged", () => Assembly.Load(new byte[100]));
Show("from its path", () => Assembly.LoadFrom(self.Location) == self);
Show("context", () => AssemblyLoadContext.GetLoadContext(self) == AssemblyLoadContext.Default);

Plugin.Next();
var context = new AssemblyLoadContext("plugins");
Assembly copy = context.LoadFromAssemblyPath(self.Location);
Show("copy", () => (copy == self, copy.GetType("Plugin").GetMethod("Next").Invoke(null, null), Plugin.Next(), AssemblyLoadContext.GetLoadContext(copy).Name));
Show("by name", () => context.LoadFromAssemblyName(self.GetName()) == copy);
Show("its own types", () => copy.GetType("Plugin").GetMethod("Find").Invoke(null, null) as Type == copy.GetType("Plugin"));
Show("from bytes", () => Assembly.Load(File.ReadAllBytes(self.Location)) is var loaded ? (loaded == self, loaded.Location) : default);
Show("from a path again, once the file has changed or gone", () =>
{
    string path = Path.GetTempFileName();
    File.Copy(self.Location, path, overwrite: true);
    var other = new AssemblyLoadContext("other");
    Assembly first = other.LoadFromAssemblyPath(path);
    File.Delete(path);
    bool gone = other.LoadFromAssemblyPath(path) == first;
    File.WriteAllText(path, "no assembly");
    try { return (gone, other.LoadFromAssemblyPath(path) == first); }
    finally { File.Delete(path); }
});

AssemblyLoadContext.Default.Resolving += (_, name) => { Console.WriteLine($"resolving {name.Name}"); return null; };
AppDomain.CurrentDomain.AssemblyResolve += (_, e) => e.Name.StartsWith("Alias") ? self : null;
Show("resolved", () => Assembly.Load("Alias") == self);

public static class Plugin
{
    static int calls;
    public static int Next() => ++calls;
    public static Type Find() => Type.GetType("Plugin, reflection-assemblies");
}
