// DynamicMethod: each kind of token, handler and way of being called.
using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.Linq;
using System.Reflection;
using System.Reflection.Emit;
using System.Runtime.Loader;
using static System.Reflection.Emit.OpCodes;

public class Box<T>
{
    public static int Made;
    public T Value;
    public Box(T value) { Value = value; Made++; }
    public string Pair<U>(U other) => $"{Value}+{other}";
}

public record struct Wide(long A, string B, double C, long D);

public static class DynamicMethods
{
    delegate void Swap(ref string a, ref string b);

    static readonly MethodInfo Print = typeof(Console).GetMethod("Write", [typeof(string)]);

    public static int Twice(int x) => 2 * x;

    static DynamicMethod Make(string name, Type result, Type[] parameters, Action<ILGenerator, DynamicMethod> write)
    {
        var method = new DynamicMethod(name, result, parameters, typeof(DynamicMethods).Module, true);
        write(method.GetILGenerator(), method);
        return method;
    }

    static void Ops(this ILGenerator il, params OpCode[] ops) { foreach (OpCode op in ops) il.Emit(op); }
    static void Say(this ILGenerator il, string text) { il.Emit(Ldstr, text + " "); il.Emit(Call, Print); }

    static void Show(string label, Func<object> action)
    {
        try { Console.WriteLine($"{label}: {action()}"); }
        catch (Exception e) { Console.WriteLine($"{label}: {e.GetType().Name} {e.InnerException?.GetType().Name}".TrimEnd()); }
    }

    static void Tokens()
    {
        Show("generics", () => Make("g", typeof(string), [], (il, _) =>
        {
            il.Emit(Ldstr, "a");
            il.Emit(Newobj, typeof(Box<string>).GetConstructors()[0]);
            il.Emit(Ldsfld, typeof(Box<string>).GetField("Made"));
            il.Emit(Callvirt, typeof(Box<string>).GetMethod("Pair").MakeGenericMethod(typeof(int)));
            il.Emit(Ret);
        }).Invoke(null, null));
        Show("ldtoken", () => Type.GetTypeFromHandle((RuntimeTypeHandle)Make("t", typeof(RuntimeTypeHandle), [], (il, _) =>
        {
            il.Emit(Ldtoken, typeof(List<int[,]>));
            il.Emit(Ret);
        }).Invoke(null, null)));
        Show("calli", () => Make("c", typeof(int), [typeof(int)], (il, _) =>
        {
            il.Emit(Ldarg_0);
            il.Emit(Ldftn, typeof(DynamicMethods).GetMethod("Twice"));
            il.EmitCalli(Calli, CallingConventions.Standard, typeof(int), [typeof(int)], null);
            il.Emit(Ret);
        }).Invoke(null, [21]));
        Show("array methods", () => Make("a", typeof(int), [typeof(int[,])], (il, _) =>
        {
            il.Ops(Ldarg_0, Ldc_I4_1, Ldc_I4_0);
            il.Emit(Call, typeof(int[,]).GetMethod("Get"));
            il.Emit(Ret);
        }).Invoke(null, [new[,] { { 1, 2 }, { 3, 4 } }]));
        Show("locals", () => Make("l", typeof(Wide), [typeof(Wide)], (il, _) =>
        {
            il.DeclareLocal(typeof(Wide));
            il.DeclareLocal(typeof(int).MakeByRefType(), pinned: true);
            il.DeclareLocal(typeof(Dictionary<string, Wide[]>));
            il.Ops(Ldarg_0, Stloc_0, Ldloc_0, Ret);
        }).CreateDelegate<Func<Wide, Wide>>()(new(1, "b", 2.5, 4)));
    }

    static void Calls()
    {
        DynamicMethod sum = Make("sum", typeof(long), [typeof(long), typeof(long)], (il, self) =>
        {
            Label more = il.DefineLabel();
            il.Emit(Ldarg_0);
            il.Emit(Brtrue, more);
            il.Ops(Ldarg_1, Ret);
            il.MarkLabel(more);
            il.Ops(Ldarg_0, Ldc_I4_1, Conv_I8, Sub, Ldarg_0, Ldarg_1, Add, Tailcall);
            il.Emit(Call, self);
            il.Emit(Ret);
        });
        Show("calls another that calls itself", () => Make("outer", typeof(long), [typeof(long)], (il, _) =>
        {
            il.Ops(Ldarg_0, Ldc_I4_0, Conv_I8);
            il.Emit(Call, sum);
            il.Emit(Ret);
        }).CreateDelegate<Func<long, long>>()(1_000_000));
        Show("invoked often", () => Enumerable.Range(0, 5).Sum(i => (long)sum.Invoke(null, [(long)i, 0L])));

        DynamicMethod swap = Make("swap", null, [typeof(string).MakeByRefType(), typeof(string).MakeByRefType()],
            (il, _) => il.Ops(Ldarg_0, Ldarg_1, Ldind_Ref, Ldarg_1, Ldarg_0, Ldind_Ref, Stind_Ref, Stind_Ref, Ret));
        string a = "a", b = "b";
        Swap swapper = swap.CreateDelegate<Swap>();
        swapper(ref a, ref b);
        object[] args = ["c", "d"];
        swap.Invoke(null, args);
        Show("byrefs", () => a + b + args[0] + args[1]);
        Show("method", () => $"{swapper.Method} {swapper.Method.DeclaringType == null} {swapper.Method.IsStatic} {swapper.Equals(swap.CreateDelegate<Swap>())}");

        DynamicMethod first = Make("first", typeof(object), [typeof(string)], (il, _) => il.Ops(Ldarg_0, Ret));
        Func<object> closed = first.CreateDelegate<Func<object>>("target");
        GC.Collect();
        GC.WaitForPendingFinalizers();
        Show("closed", () => $"{closed()} {closed.Target} {first.CreateDelegate<Func<object>>(null)() == null}");
        Show("wrong delegate", () => first.CreateDelegate<Func<int, int>>());
    }

    static void Handlers()
    {
        Action<int> run = Make("handlers", null, [typeof(int)], (il, _) =>
        {
            il.BeginExceptionBlock();
            il.BeginExceptionBlock();
            il.Ops(Ldc_I4_1, Ldarg_0, Div, Pop);
            il.ThrowException(typeof(FormatException));
            il.BeginFaultBlock();
            il.Say("fault");
            il.EndExceptionBlock();
            il.BeginExceptFilterBlock();
            il.Say("filter");
            il.Emit(Isinst, typeof(FormatException));
            il.Ops(Ldnull, Cgt_Un);
            il.BeginCatchBlock(null);
            il.Emit(Pop);
            il.Say("filtered");
            il.BeginCatchBlock(typeof(ArithmeticException));
            il.Emit(Pop);
            il.Say("caught");
            il.BeginFinallyBlock();
            il.Say("finally");
            il.EndExceptionBlock();
            il.Emit(Ret);
        }).CreateDelegate<Action<int>>();
        run(0);
        run(1);
        Console.WriteLine();

        Action thrower = Make("thrower", null, [], (il, _) => il.ThrowException(typeof(FormatException))).CreateDelegate<Action>();
        try { thrower(); }
        catch (FormatException e) { Console.WriteLine($"{e.StackTrace.Split('\n')[0]} {e.TargetSite.Name} {new StackTrace(e).GetFrame(0).GetMethod()}"); }
    }

    static void RawIL()
    {
        var method = new DynamicMethod("raw", typeof(string), [], typeof(DynamicMethods));
        DynamicILInfo info = method.GetDynamicILInfo();
        SignatureHelper locals = SignatureHelper.GetLocalVarSigHelper();
        locals.AddArgument(typeof(string));
        info.SetLocalSignature(locals.GetSignature());
        // try { throw null; } catch (NullReferenceException) { local = "from raw IL"; } return local;
        info.SetCode([0x14, 0x7A, 0x26, 0x72, .. BitConverter.GetBytes(info.GetTokenFor("from raw IL")), 0x0A, 0xDE, 0, 0x06, 0x2A], 1);
        info.SetExceptions([1, 16, 0, 0, 0, 0, 0, 0, 2, 2, 0, 9, .. BitConverter.GetBytes(info.GetTokenFor(typeof(NullReferenceException).TypeHandle))]);
        Show("raw", () => method.Invoke(null, null));
    }

    static void Mistakes()
    {
        Show("no body", () => Make("m", null, [], (_, _) => { }).Invoke(null, null));
        Show("empty stack", () => Make("m", typeof(int), [], (il, _) => il.Ops(Add, Ret)).CreateDelegate<Func<int>>()());
        Show("no return", () => Make("m", null, [], (il, _) => il.Emit(Nop)).Invoke(null, null));
        Show("bad token", () => Make("m", typeof(int), [], (il, _) => { il.Emit(Call, 0x06000777); il.Emit(Ret); }).CreateDelegate<Func<int>>()());
    }

    static void Assemblies()
    {
        var anonymous = new DynamicMethod("anonymous", typeof(int), []);
        anonymous.GetILGenerator().Ops(Ldc_I4_7, Ret);
        Assembly host = anonymous.Module.Assembly;
        Show("anonymous", () => $"{anonymous.Invoke(null, null)} {host.FullName} {host.IsDynamic} {host.GetTypes().Length} {typeof(int).Assembly.IsDynamic}");

        var builder = AssemblyBuilder.DefineDynamicAssembly(new("Mine, Version=1.2.3.4"), AssemblyBuilderAccess.Run);
        var hosted = new DynamicMethod("hosted", typeof(int), [], builder.DefineDynamicModule("Main"));
        hosted.GetILGenerator().Ops(Ldc_I4_8, Ret);
        Show("hosted", () => $"{hosted.Invoke(null, null)} {builder.FullName} {AssemblyLoadContext.GetLoadContext(hosted.Module.Assembly).Name}");
        Show("listed", () => AppDomain.CurrentDomain.GetAssemblies().Count(a => a.IsDynamic && a.GetName().Name == "Mine"));
        Show("nameless", () => AssemblyBuilder.DefineDynamicAssembly(new(), AssemblyBuilderAccess.Run));
    }

    static void Main()
    {
        Tokens();
        Calls();
        Handlers();
        RawIL();
        Mistakes();
        Assemblies();
    }
}
