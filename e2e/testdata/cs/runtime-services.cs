// The less used things that a program can ask of its runtime.
using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.Diagnostics.Metrics;
using System.Linq;
using System.Reflection;
using System.Runtime;
using System.Runtime.CompilerServices;
using System.Runtime.ExceptionServices;
using System.Runtime.InteropServices;
using System.Threading;

static class Startup
{
    public static string Order;

    [ModuleInitializer]
    internal static void Run() => Order += "module ";
}

static unsafe class Program
{
    static Program() => Startup.Order += "class";

    static void Show(string name, Func<object> f)
    {
        try { Console.WriteLine($"{name}: {f()}"); }
        catch (Exception e) { Console.WriteLine($"{name}: {e.GetType()}: {e.Message}"); }
    }

    static string Join<T>(IEnumerable<T> items) => string.Join(" ", items);

    static void Main()
    {
        Show("initializers", () => Startup.Order);
        Exceptions();
        Collector();
        Reflection();
        Interop();
        Diagnostics();
    }

    static void Exceptions()
    {
        Show("first chance", () =>
        {
            var seen = new List<string>();
            EventHandler<FirstChanceExceptionEventArgs> note = (_, e) => seen.Add(e.Exception.GetType().Name);
            AppDomain.CurrentDomain.FirstChanceException += note;
            try { try { throw new FormatException(); } catch { throw; } } catch { }
            try { _ = ((string)null).Length; } catch { }
            AppDomain.CurrentDomain.FirstChanceException -= note;
            return Join(seen);
        });
        Show("first chance in its handler", () =>
        {
            var seen = new List<string>();
            EventHandler<FirstChanceExceptionEventArgs> note = (_, e) =>
            {
                seen.Add(e.Exception.Message);
                if (seen.Count == 1) try { throw new Exception("inner"); } catch { }
            };
            AppDomain.CurrentDomain.FirstChanceException += note;
            try { throw new Exception("outer"); } catch (Exception e) { seen.Add($"{e.Message} {e.StackTrace.Split('\n').Length}"); }
            AppDomain.CurrentDomain.FirstChanceException -= note;
            return Join(seen);
        });
        Show("remote trace", () => ExceptionDispatchInfo.SetRemoteStackTrace(new Exception(), "far away").StackTrace);
        Show("HRESULT", () => Marshal.GetHRForException(new ArgumentException()).ToString("X"));
        foreach (uint code in new[] { 0x80070057, 0x80131577, 0x80020012, 0x8013153B, 0x80131505, 0x80004005, 0x80030003, 0x80131622, 0x80070020 })
            Show($"exception for {code:X}", () => Marshal.GetExceptionForHR((int)code).GetType());
        Show("exception pointers", () => Marshal.GetExceptionPointers());
        Show("abort", () => { Thread.CurrentThread.Abort(); return 0; });
        Show("interrupt", () => { Thread.CurrentThread.Interrupt(); Thread.Sleep(Timeout.Infinite); return 0; });
    }

    static void Collector()
    {
        Show("no-GC region", () =>
        {
            if (GC.TryStartNoGCRegion(1 << 20)) GC.EndNoGCRegion();
            return GCSettings.LatencyMode;
        });
        Show("collections in a region", () =>
        {
            GC.TryStartNoGCRegion(60 << 20);
            int before = GC.CollectionCount(0);
            for (int i = 0; i < 40_000; i++) GC.KeepAlive(new byte[i % 1000 == 0 ? 200_000 : 1000]);
            var seen = (GC.CollectionCount(0) - before, GCSettings.LatencyMode);
            GC.EndNoGCRegion();
            return seen;
        });
        Show("region cut short", () => { GC.TryStartNoGCRegion(1 << 20); GC.Collect(); GC.EndNoGCRegion(); return 0; });
        Show("region overrun", () =>
        {
            GC.TryStartNoGCRegion(1 << 20);
            while (GCSettings.LatencyMode == GCLatencyMode.NoGCRegion) GC.KeepAlive(new byte[10_000]);
            GC.EndNoGCRegion();
            return 0;
        });
        Show("compacting once", () =>
        {
            GCSettings.LargeObjectHeapCompactionMode = GCLargeObjectHeapCompactionMode.CompactOnce;
            GC.Collect();
            return GCSettings.LargeObjectHeapCompactionMode;
        });
        Show("allocated bytes never fall", () =>
        {
            long last = 0;
            for (int i = 0; i < 50; i++)
            {
                var thread = new Thread(() => GC.KeepAlive(new byte[100]));
                thread.Start();
                thread.Join();
                long now = GC.GetTotalAllocatedBytes(true);
                if (now < last) return false;
                last = now;
            }
            return true;
        });
        Show("generic with explicit layout", () => Type.GetType("Overlaid`1[System.Int32]", true).IsValueType);
        Show("no region to end", () => { GC.EndNoGCRegion(); return 0; });
        Show("no region to watch", () => { GC.RegisterNoGCRegionCallback(100, () => { }); return 0; });
        Show("memory limit", () => { GC.RefreshMemoryLimit(); return "refreshed"; });
        Show("fail point", () => { using (new MemoryFailPoint(1)) return "room"; });
        Show("generations", () => GC.GetGCMemoryInfo().GenerationInfo.Length);
        Show("configuration", () => GC.GetConfigurationVariables() != null);
        Show("uninitialized", () => GC.AllocateUninitializedArray<long>(5000, pinned: true).Length);
        Show("typed handle", () => { using var h = new GCHandle<string>("held"); return h.Target; });
        Show("pinned handle", () => { using var h = new PinnedGCHandle<byte[]>([7]); return *h.GetAddressOfArrayData(); });
    }

    class Modified
    {
        public volatile int Volatile = 0;
        public int Init { get; init; }
        public virtual ref readonly int In(in int x) => ref x;
        public delegate* unmanaged[Cdecl]<int, void> Cdecl = null;
        public delegate* unmanaged[Stdcall, SuppressGCTransition]<in int, List<int>, out long, void> Many = null;
        public delegate*<ref readonly int>[] Array = null;
        public List<delegate*<in int, void>[]> Nested = null;
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static string Caller() => new StackFrame(1).GetMethod().Name;

    static void Reflection()
    {
        Type Field(string name) => typeof(Modified).GetField(name).GetModifiedFieldType();
        Show("modifiers of a field", () => Join(Field("Volatile").GetRequiredCustomModifiers()));
        Show("of a setter", () => Join(typeof(Modified).GetProperty("Init").SetMethod.ReturnParameter.GetRequiredCustomModifiers()));
        Show("of a parameter", () => Join(typeof(Modified).GetMethod("In").GetParameters()[0].GetModifiedParameterType().GetRequiredCustomModifiers()));
        Show("one convention", () => Join(Field("Cdecl").GetFunctionPointerCallingConventions()));
        Show("two conventions", () => Join(Field("Many").GetFunctionPointerCallingConventions()));
        Show("pointer's parameters", () => Join(Field("Many").GetFunctionPointerParameterTypes().Select(t => $"[{Join(t.GetRequiredCustomModifiers())}]")));
        Show("in an array", () => Join(Field("Array").GetElementType().GetFunctionPointerReturnType().GetRequiredCustomModifiers()));
        Show("in a type argument", () => Join(Field("Nested").GetGenericArguments()[0].GetElementType().GetFunctionPointerParameterTypes()[0].GetRequiredCustomModifiers()));
        Show("assembly name", () => new AssemblyName("A.B, Version=1.2, Culture=neutral, PublicKeyToken=b77a5c561934e089").FullName);
        Show("load event", () =>
        {
            var loaded = new List<string>();
            AppDomain.CurrentDomain.AssemblyLoad += (_, e) => loaded.Add(e.LoadedAssembly.GetName().Name);
            return Assembly.Load("System.Formats.Tar") == Assembly.Load("System.Formats.Tar") ? loaded.FindAll(name => name.EndsWith("Tar")).Count : 0;
        });
        Show("key token", () => Convert.ToHexString(typeof(object).Assembly.GetName().GetPublicKeyToken()));
        Show("name of a file", () => AssemblyName.GetAssemblyName(typeof(object).Assembly.Location).Name);
        Show("current method", () => MethodBase.GetCurrentMethod().DeclaringType.DeclaringType);
        Show("caller", () => Caller().StartsWith("<Reflection>"));
        Show("method info", () => DiagnosticMethodInfo.Create(new Action(Interop)).Name);
        Show("prepare", () => { RuntimeHelpers.PrepareMethod(new Action(Interop).Method.MethodHandle); return "ready"; });
        Show("function pointer", () => ((delegate*<int, int, int>)new Func<int, int, int>(Math.Max).Method.MethodHandle.GetFunctionPointer())(2, 3));
        Show("typed reference", () => { int x = 4; TypedReference r = __makeref(x); __refvalue(r, int)++; return $"{__reftype(r)} {TypedReference.ToObject(r)}"; });
        Show("size", () => RuntimeHelpers.SizeOf(typeof(decimal?).TypeHandle));
        Show("type's GUID", () => typeof(IDisposable).GUID != Guid.Empty);
        Show("array constructor", () => ((Array)Activator.CreateInstance(typeof(int[,]), 2, 3)).Length);
        Show("jagged constructor", () => ((int[][])Activator.CreateInstance(typeof(int[][]), 2, 3))[1].Length);
        Show("string constructor", () => Activator.CreateInstance(typeof(string), 'a', 3));
        Show("hot reload", () => System.Reflection.Metadata.MetadataUpdater.IsSupported);
        Show("interface map", () => typeof(List<int>).GetInterfaceMap(typeof(IEnumerable<int>)).TargetMethods[0].Name);
        Show("nullability", () => new NullabilityInfoContext().Create(typeof(string).GetMethod("IsNullOrEmpty").GetParameters()[0]).ReadState);
    }

    delegate int Compare(int a, int b);

    [UnmanagedCallersOnly]
    static int Twice(int x) => 2 * x;

    [DllImport("no-such-library")]
    static extern int Missing();

    static void Interop()
    {
        Show("delegate to pointer and back", () =>
        {
            Compare compare = (a, b) => a - b;
            nint pointer = Marshal.GetFunctionPointerForDelegate(compare);
            return (pointer == Marshal.GetFunctionPointerForDelegate(compare), (object)Marshal.GetDelegateForFunctionPointer<Compare>(pointer) == (object)compare,
                ((delegate* unmanaged<int, int, int>)pointer)(5, 3), compare(1, 1));
        });
        Show("pointer to delegate", () => Marshal.GetDelegateForFunctionPointer<Unary>((nint)(delegate* unmanaged<int, int>)&Twice)(21));
        Show("optional library", () => NativeLibrary.TryLoad("no-such-library", out _));
        Show("optional library of an assembly", () => NativeLibrary.TryLoad("no-such-library", typeof(Program).Assembly, null, out _));
        Show("needed library", () => { try { return NativeLibrary.Load("no-such-library"); } catch (DllNotFoundException) { return "not found"; } });
        Show("imported function", () => { try { return Missing(); } catch (DllNotFoundException) { return "not found"; } });
        Show("prelink", () => { Marshal.PrelinkAll(typeof(Startup)); return "linked"; });
        Show("last error", () => { Marshal.SetLastPInvokeError(2); return Marshal.GetLastPInvokeErrorMessage(); });
        Show("BSTR", () => Marshal.PtrToStringBSTR(Marshal.StringToBSTR("wide")));
        Show("platform", () => (RuntimeInformation.ProcessArchitecture, RuntimeInformation.FrameworkDescription[..7], Environment.Version.Major));
        Show("cpuid", () => !System.Runtime.Intrinsics.X86.X86Base.IsSupported || System.Runtime.Intrinsics.X86.X86Base.CpuId(0, 0).Eax > 0);
    }

    delegate int Unary(int x);

    static void Diagnostics()
    {
        Show("compiled", () => (JitInfo.GetCompiledMethodCount() > 0, JitInfo.GetCompiledILBytes() > 0, JitInfo.GetCompilationTime() > TimeSpan.Zero));
        Show("monitoring", () => AppDomain.CurrentDomain.MonitoringTotalAllocatedMemorySize > 0);
        Show("activity", () => { using var a = new Activity("work").Start(); return (Activity.Current.OperationName, a.Id.Length); });
        Show("meters", () =>
        {
            long total = 0;
            using var listener = new MeterListener { InstrumentPublished = (i, l) => l.EnableMeasurementEvents(i) };
            listener.SetMeasurementEventCallback<long>((i, n, _, _) => total += i.Name == "hits" ? n : 0);
            listener.Start();
            new Meter("mine").CreateCounter<long>("hits").Add(3);
            listener.RecordObservableInstruments();
            return total;
        });
    }
}

[StructLayout(LayoutKind.Explicit)]
struct Overlaid<T> { [FieldOffset(0)] public T Value; }
