// TypeBuilder: each kind of type, member and token, run and then read back by reflection.
using System;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;
using System.Reflection.Emit;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using static System.Reflection.Emit.OpCodes;
using static System.Reflection.MethodAttributes;

public interface IShape { double Area(in double scale); }

public abstract class Named
{
    public virtual string Name => "named";
    public override string ToString() => Name;
}

[AttributeUsage(AttributeTargets.All, AllowMultiple = true)]
public class NoteAttribute(string text) : Attribute
{
    public override string ToString() => text;
}

public class Outside<T>
{
    public class Inside { public static volatile int Count = 7; }
}

public static class Types
{
    const BindingFlags Declared = BindingFlags.DeclaredOnly | BindingFlags.Public | BindingFlags.NonPublic | BindingFlags.Static | BindingFlags.Instance;

    static readonly AssemblyBuilder Assembly = AssemblyBuilder.DefineDynamicAssembly(new("Made, Version=1.2"), AssemblyBuilderAccess.Run);
    static readonly ModuleBuilder Module = Assembly.DefineDynamicModule("Main");

    public static unsafe string Mixed(byte[,] grid, ref List<byte>.Enumerator cursor, delegate*<Guid, void> callback) => $"{grid.Length} {(nint)callback}";

    static void Ops(this ILGenerator il, params OpCode[] ops) { foreach (OpCode op in ops) il.Emit(op); }
    static void Say(string label, params object[] values) => Console.WriteLine($"{label}: {string.Join(" | ", values)}");
    static string List<T>(IEnumerable<T> items) => string.Join(", ", items);
    static object Call(this Type type, string method, params object[] args) => type.GetMethod(method).Invoke(null, args);

    static CustomAttributeBuilder Attribute<T>(object[] args, params (string Field, object Value)[] named) => new(
        typeof(T).GetConstructor([.. args.Select(arg => arg.GetType())]), args,
        [.. named.Select(n => typeof(T).GetField(n.Field))], [.. named.Select(n => n.Value)]);

    static CustomAttributeBuilder Note(string text) => Attribute<NoteAttribute>([text]);

    static MethodBuilder Method(this TypeBuilder type, string name, MethodAttributes flags, Type result, Type[] parameters, Action<ILGenerator> write)
    {
        MethodBuilder method = type.DefineMethod(name, Public | flags, result, parameters);
        write(method.GetILGenerator());
        method.GetILGenerator().Emit(Ret);
        return method;
    }

    // Two types take turns, so neither's rows are adjacent.
    static void Interleaved()
    {
        TypeBuilder even = Module.DefineType("Pair.Even", TypeAttributes.Public), odd = Module.DefineType("Pair.Odd", TypeAttributes.Public);
        MethodBuilder isEven = even.DefineMethod("Is", Public | Static, typeof(bool), [typeof(int)]);
        MethodBuilder isOdd = odd.DefineMethod("Is", Public | Static, typeof(bool), [typeof(int)]);
        foreach (var (method, other, atZero) in new[] { (isEven, isOdd, Ldc_I4_1), (isOdd, isEven, Ldc_I4_0) })
        {
            ILGenerator il = method.GetILGenerator();
            Label more = il.DefineLabel();
            il.Emit(Ldarg_0);
            il.Emit(Brtrue, more);
            il.Ops(atZero, Ret);
            il.MarkLabel(more);
            il.Ops(Ldarg_0, Ldc_I4_1, Sub);
            il.Emit(OpCodes.Call, other);
            il.Emit(Ret);
        }
        for (int i = 0; i < 6; i++)
        {
            TypeBuilder type = i % 2 == 0 ? even : odd;
            FieldBuilder field = type.DefineField("F" + i, i < 2 ? (i == 0 ? odd : even) : typeof(long), FieldAttributes.Public);
            _ = type.Method("Get" + i, Virtual, field.FieldType, [], il => { il.Emit(Ldarg_0); il.Emit(Ldfld, field); }).MetadataToken;
        }
        foreach (Type type in new[] { even.CreateType(), odd.CreateType() })
        {
            object instance = Activator.CreateInstance(type);
            type.GetFields()[2].SetValue(instance, 42L);
            Say(type.Name, type.Call("Is", 7), type.GetMethods(Declared)[3].Invoke(instance, []),
                List(type.GetMembers(Declared).Select(member => $"{member.Name} {member.MetadataToken:X}")));
        }
    }

    static void Overrides()
    {
        TypeBuilder type = Module.DefineType("Square", TypeAttributes.Public | TypeAttributes.Sealed);
        type.SetParent(typeof(Named));
        type.AddInterfaceImplementation(typeof(IShape));
        type.Method("get_Name", Virtual, typeof(string), [], il => il.Emit(Ldstr, "squ\0are"));
        MethodBuilder area = type.DefineMethod("Hidden", Private | Virtual | NewSlot, CallingConventions.HasThis, typeof(double), null, null,
            [typeof(double).MakeByRefType()], [[typeof(InAttribute)]], null);
        area.GetILGenerator().Ops(Ldarg_1, Ldind_R8, Dup, Mul, Ret);
        type.DefineMethodOverride(area, typeof(IShape).GetMethod("Area"));
        var shape = (IShape)Activator.CreateInstance(type.CreateType());
        double sum = 0;
        for (int i = 0; i < 20_000; i++) sum += shape.Area(i % 4);
        Say("overrides", shape.ToString().Replace('\0', '0'), sum, shape.GetType().GetInterfaceMap(typeof(IShape)).TargetMethods[0].Name);
    }

    static void Generics()
    {
        TypeBuilder type = Module.DefineType("Cell`1", TypeAttributes.Public);
        GenericTypeParameterBuilder t = type.DefineGenericParameters("T")[0];
        t.SetInterfaceConstraints(typeof(IComparable<>).MakeGenericType(t));
        t.SetGenericParameterAttributes(GenericParameterAttributes.NotNullableValueTypeConstraint);
        t.SetCustomAttribute(Note("on T"));
        type.SetParent(typeof(List<>).MakeGenericType(t));
        FieldBuilder last = type.DefineField("Last", t, FieldAttributes.Public | FieldAttributes.Static);
        MethodBuilder pair = type.DefineMethod("Pair", Public | Static);
        Type u = pair.DefineGenericParameters("U")[0], tuple = typeof(ValueTuple<,>).MakeGenericType(t, u);
        pair.SetSignature(tuple, null, null, [t, u], null, null);
        ILGenerator il = pair.GetILGenerator();
        il.Ops(Ldarg_0, Dup);
        il.Emit(Stsfld, TypeBuilder.GetField(type, last));
        il.Emit(Ldarg_1);
        il.Emit(Newobj, TypeBuilder.GetConstructor(tuple, typeof(ValueTuple<,>).GetConstructors()[0]));
        il.Emit(Ret);

        TypeBuilder user = Module.DefineType("CellUser", TypeAttributes.Public);
        user.Method("Run", Static, typeof((int, string)), [], il =>
        {
            il.Emit(Ldc_I4_5);
            il.Emit(Ldstr, "five");
            il.Emit(OpCodes.Call, TypeBuilder.GetMethod(type.MakeGenericType(typeof(int)), pair).MakeGenericMethod(typeof(string)));
        });
        Type runner = user.CreateType(), cell = type.CreateType(), parameter = cell.GetGenericArguments()[0];
        Say("generics", runner.Call("Run"), cell.MakeGenericType(typeof(int)).GetField("Last").GetValue(null), cell.BaseType, cell.GetMethod("Pair"),
            List(parameter.GetGenericParameterConstraints()), parameter.GenericParameterAttributes, List(parameter.GetCustomAttributes(false)));
    }

    static void Nested()
    {
        TypeBuilder outer = Module.DefineType("A.B.Out[er]", TypeAttributes.Public);
        TypeBuilder early = outer.DefineNestedType("Ear+ly", TypeAttributes.NestedPublic), late = outer.DefineNestedType("C.Late", TypeAttributes.NestedPrivate);
        early.Method("Run", Static, typeof(Type), [], il =>
        {
            il.Emit(Ldtoken, late);
            il.Emit(OpCodes.Call, typeof(Type).GetMethod("GetTypeFromHandle"));
        });
        Type first = early.CreateType();
        Say("before its encloser", first.FullName, first.GetMethod("Run"));
        Type created = outer.CreateType();
        late.CreateType();
        Say("nested", first.Call("Run"), List(created.GetNestedTypes(Declared)), first.DeclaringType == created, created.Assembly.GetType(first.FullName) == first);
    }

    static void Constants()
    {
        EnumBuilder colour = Module.DefineEnum("Colour", TypeAttributes.Public, typeof(short));
        colour.DefineLiteral("Red", (short)1);
        colour.DefineLiteral("Blue", (short)4);
        colour.SetCustomAttribute(Attribute<FlagsAttribute>([]));
        Type made = colour.CreateType();
        Say("enum", Enum.ToObject(made, 5), Enum.Parse(made, "Blue").GetHashCode(), List(made.GetFields().Select(field => field.Attributes)));

        TypeBuilder type = Module.DefineType("Constants", TypeAttributes.Public);
        object[] values = [true, 'c', (sbyte)-1, 2UL, 1.5f, 2.5, "text", "", "cut\0off", null, DayOfWeek.Friday];
        foreach (var (i, value) in values.Index())
        {
            FieldBuilder field = type.DefineField("F" + i, value?.GetType() ?? typeof(string), FieldAttributes.Public | FieldAttributes.Static | FieldAttributes.Literal);
            if (value is "text") field.SetConstant("replaced");
            field.SetConstant(value);
        }
        Say("constants", List(type.CreateType().GetFields().Select(field => field.GetValue(null) ?? "null")));
    }

    static void Layout()
    {
        TypeBuilder union = Module.DefineType("Union", TypeAttributes.Public | TypeAttributes.Sealed | TypeAttributes.ExplicitLayout, typeof(ValueType), PackingSize.Size2, 14);
        union.DefineField("Whole", typeof(int), FieldAttributes.Public).SetOffset(2);
        union.DefineField("High", typeof(short), FieldAttributes.Public).SetCustomAttribute(Attribute<FieldOffsetAttribute>([4]));
        Type type = union.CreateType();
        object value = Activator.CreateInstance(type);
        type.GetField("Whole").SetValue(value, 0x12345678);
        Say("layout", type.GetField("High").GetValue(value), RuntimeHelpers.SizeOf(type.TypeHandle), type.StructLayoutAttribute.Pack, Marshal.OffsetOf(type, "High"));

        TypeBuilder holder = Module.DefineType("Data", TypeAttributes.Public);
        FieldBuilder primes = holder.DefineInitializedData("Primes", [2, 0, 3, 0, 5, 0], FieldAttributes.Public);
        FieldBuilder counter = holder.DefineUninitializedData("Counter", 8, FieldAttributes.Public);
        holder.Method("Copy", Static, typeof(short[]), [], il =>
        {
            il.Emit(Ldc_I4_3);
            il.Emit(Newarr, typeof(short));
            il.Emit(Dup);
            il.Emit(Ldtoken, primes);
            il.Emit(OpCodes.Call, typeof(RuntimeHelpers).GetMethod("InitializeArray"));
        });
        holder.Method("Count", Static, typeof(int), [], il =>
        {
            il.Emit(Ldsflda, counter);
            il.Ops(Dup, Dup, Ldind_I4, Ldc_I4_1, Add, Stind_I4, Ldind_I4);
        });
        type = holder.CreateType();
        Say("data", List((short[])type.Call("Copy")), type.Call("Count"), type.Call("Count"), type.GetField("Primes").Attributes, type.GetField("Primes").FieldType);
    }

    static void Globals()
    {
        Say("no globals", Module.GetMethods().Length, Module.GetFields().Length);
        var early = new DynamicMethod("Early", typeof(int), [], Module);
        early.GetILGenerator().Ops(Ldc_I4_1, Ret);
        Say("dynamic method", early.Invoke(null, []));

        FieldBuilder data = Module.DefineInitializedData("Seed", [9, 0, 0, 0], FieldAttributes.Public);
        ILGenerator il = Module.DefineGlobalMethod("Global", Public | Static, typeof(int), []).GetILGenerator();
        il.Emit(Ldsflda, data);
        il.Ops(Ldind_I4, Ret);
        Module.CreateGlobalFunctions();
        MethodInfo global = Module.GetMethod("Global");
        Say("globals", global.Invoke(null, []), global.DeclaringType == null, List(Module.GetFields()), early.Invoke(null, []));
    }

    static void Accessors()
    {
        TypeBuilder type = Module.DefineType("Widget", TypeAttributes.Public);
        FieldBuilder size = type.DefineField("size", typeof(int), FieldAttributes.Private);
        PropertyBuilder property = type.DefineProperty("Size", PropertyAttributes.None, typeof(int), []);
        property.SetConstant(3);
        property.SetGetMethod(type.Method("get_Size", SpecialName, typeof(int), [], il => { il.Emit(Ldarg_0); il.Emit(Ldfld, size); }));
        MethodBuilder setter = type.Method("set_Size", SpecialName, null, [typeof(int)], il => { il.Ops(Ldarg_0, Ldarg_1); il.Emit(Stfld, size); });
        property.SetSetMethod(setter);
        EventBuilder changed = type.DefineEvent("Changed", EventAttributes.None, typeof(Action<int>));
        changed.SetAddOnMethod(type.Method("add", 0, null, [typeof(Action<int>)], il =>
        {
            il.Ops(Ldarg_1, Ldc_I4_8);
            il.Emit(Callvirt, typeof(Action<int>).GetMethod("Invoke"));
        }));
        changed.AddOtherMethod(setter);
        MethodBuilder method = type.Method("Method", 0, typeof(int), [typeof(string), typeof(int)], il => il.Emit(Ldarg_2));
        ParameterBuilder second = method.DefineParameter(2, ParameterAttributes.Optional, "second");
        method.DefineParameter(1, ParameterAttributes.In, "first");
        method.DefineParameter(0, ParameterAttributes.None, null).SetCustomAttribute(Note("result"));
        second.SetConstant(11);
        second.SetCustomAttribute(Note("parameter"));
        type.SetCustomAttribute(Note("type"));
        size.SetCustomAttribute(Note("field"));
        property.SetCustomAttribute(Note("property"));
        changed.SetCustomAttribute(Note("event"));
        method.SetCustomAttribute(Note("method"));
        type.SetCustomAttribute(Note("type again"));

        Type made = type.CreateType();
        object widget = Activator.CreateInstance(made);
        made.GetEvent("Changed").AddEventHandler(widget, (int n) => made.GetProperty("Size").SetValue(widget, n));
        MethodInfo info = made.GetMethod("Method");
        Say("accessors", made.GetProperty("Size").GetValue(widget), made.GetProperty("Size").GetConstantValue(), List(made.GetEvent("Changed").GetOtherMethods()));
        Say("parameters", List(info.GetParameters().Select(p => $"{p} [{p.Attributes}]")), info.Invoke(widget, ["", Type.Missing]));
        ICustomAttributeProvider[] noted = [made, .. made.GetMembers(Declared), info.ReturnParameter, .. info.GetParameters()];
        Say("attributes", List(noted.SelectMany(owner => owner.GetCustomAttributes(typeof(NoteAttribute), false))));
    }

    // These become flags and rows of other tables, and reflection makes attributes of those again.
    static void PseudoAttributes()
    {
        TypeBuilder type = Module.DefineType("Pseudo", TypeAttributes.Public, typeof(ValueType));
        type.SetCustomAttribute(Attribute<SerializableAttribute>([]));
        type.SetCustomAttribute(Attribute<SpecialNameAttribute>([]));
        type.SetCustomAttribute(Attribute<StructLayoutAttribute>([LayoutKind.Sequential], ("Pack", 1), ("Size", 40), ("CharSet", CharSet.Unicode)));
        FieldBuilder text = type.DefineField("Text", typeof(string), FieldAttributes.Public);
        text.SetCustomAttribute(Attribute<MarshalAsAttribute>([UnmanagedType.ByValTStr], ("SizeConst", 300)));
        type.DefineField("Bytes", typeof(byte[]), FieldAttributes.Public)
            .SetCustomAttribute(Attribute<MarshalAsAttribute>([(short)UnmanagedType.ByValArray], ("SizeConst", 3), ("ArraySubType", UnmanagedType.U1)));
        type.Method("Quick", Static, null, [], _ => { }).SetCustomAttribute(Attribute<MethodImplAttribute>([MethodImplOptions.NoInlining]));
        MethodBuilder import = type.DefineMethod("Import", Public | Static, null, [typeof(int[]), typeof(int), typeof(object)]);
        import.SetCustomAttribute(Attribute<DllImportAttribute>(["absent"],
            ("EntryPoint", "entry"), ("SetLastError", true), ("CallingConvention", CallingConvention.Cdecl), ("BestFitMapping", false)));
        ParameterBuilder array = import.DefineParameter(1, 0, "array");
        array.SetCustomAttribute(Attribute<OutAttribute>([]));
        array.SetCustomAttribute(Attribute<MarshalAsAttribute>([UnmanagedType.LPArray], ("SizeParamIndex", (short)1), ("SizeConst", 2)));
        import.DefineParameter(3, 0, "custom")
            .SetCustomAttribute(Attribute<MarshalAsAttribute>([UnmanagedType.CustomMarshaler], ("MarshalType", "Marshaler"), ("MarshalCookie", "cookie")));
        type.DefinePInvokeMethod("Direct", "libc", "atoi", Public | Static, CallingConventions.Standard, typeof(int), [typeof(string)], CallingConvention.Cdecl, CharSet.Ansi)
            .SetImplementationFlags(MethodImplAttributes.PreserveSig);

        Type made = type.CreateType();
        StructLayoutAttribute layout = made.StructLayoutAttribute;
        Say("pseudo", made.Attributes, layout.Pack, layout.Size, List(made.CustomAttributes), made.Call("Direct", "-12"), Marshal.SizeOf(made));
        foreach (FieldInfo field in made.GetFields()) Say(field.Name, field.Attributes, List(field.CustomAttributes));
        foreach (MethodInfo method in made.GetMethods(Declared)) Say(method.Name, method.Attributes, (int)method.MethodImplementationFlags, List(method.CustomAttributes));
        foreach (ParameterInfo parameter in made.GetMethod("Import").GetParameters()) Say("parameter", parameter.Attributes, List(parameter.CustomAttributes));
    }

    static void Tokens()
    {
        TypeBuilder type = Module.DefineType("Tokens", TypeAttributes.Public);
        MethodBuilder negate = type.Method("Negate", Static, typeof(int), [typeof(int)], il => il.Ops(Ldarg_0, Neg));
        type.Method("Indirect", Static, typeof(int), [], il =>
        {
            il.Emit(Ldsfld, typeof(Outside<string>.Inside).GetField("Count"));
            il.Emit(Ldftn, negate);
            il.EmitCalli(Calli, CallingConventions.Standard, typeof(int), [typeof(int)], null);
        });
        type.Method("Unmanaged", Static, typeof(int), [typeof(nint)], il =>
        {
            il.Emit(Ldstr, "34");
            il.Emit(Ldarg_0);
            il.EmitCalli(Calli, CallingConvention.Cdecl, typeof(int), [typeof(string)]);
        });
        type.Method("Mixed", Static, typeof(string), [], il =>
        {
            il.Ops(Ldc_I4_2, Ldc_I4_3);
            il.Emit(Newobj, typeof(byte[,]).GetConstructor([typeof(int), typeof(int)]));
            il.Emit(Ldloca, il.DeclareLocal(typeof(List<byte>.Enumerator)));
            il.Ops(Ldc_I4_4, Conv_I);
            il.Emit(OpCodes.Call, typeof(Types).GetMethod("Mixed"));
        });
        Type grid = type.MakeArrayType(2);
        type.Method("Element", Static, typeof(object), [typeof(object)], il =>
        {
            il.Ops(Ldarg_0, Ldc_I4_0, Ldc_I4_1);
            il.Emit(OpCodes.Call, Module.GetArrayMethod(grid, "Get", CallingConventions.HasThis, type, [typeof(int), typeof(int)]));
        });
        type.Method("Guarded", Static, typeof(string), [], il =>
        {
            il.DeclareLocal(typeof(string));
            il.BeginExceptionBlock();
            il.ThrowException(typeof(FormatException));
            il.BeginExceptFilterBlock();
            il.Ops(Pop, Ldc_I4_0);
            il.BeginCatchBlock(null);
            il.Emit(Pop);
            il.BeginCatchBlock(typeof(FormatException));
            il.Emit(Callvirt, typeof(Exception).GetMethod("get_StackTrace"));
            il.Emit(Stloc_0);
            il.BeginFinallyBlock();
            il.EmitWriteLine("finally");
            il.EndExceptionBlock();
            il.Emit(Ldloc_0);
        });
        Type made = type.CreateType();
        Array cells = Array.CreateInstance(made, 1, 2);
        cells.SetValue(Activator.CreateInstance(made), 0, 1);
        Say("tokens", made.Call("Indirect"), made.Call("Mixed"), made.Call("Element", cells), made.Call("Guarded"));
        Say("unmanaged", made.Call("Unmanaged", NativeLibrary.GetExport(NativeLibrary.GetMainProgramHandle(), "atoi")));
        MethodBody body = made.GetMethod("Guarded").GetMethodBody();
        Say("body", body.MaxStackSize, List(body.LocalVariables), List(body.ExceptionHandlingClauses));
        int literal = Module.GetStringMetadataToken("literal"), method = Module.GetMethodMetadataToken(typeof(Guid).GetMethod("NewGuid"));
        Say("resolved", made.Module.ResolveString(literal), made.Module.ResolveMethod(method), method == Module.GetMethodMetadataToken(typeof(Guid).GetMethod("NewGuid")));
    }

    static void Delegates()
    {
        TypeBuilder type = Module.DefineType("Callback", TypeAttributes.Public | TypeAttributes.Sealed, typeof(MulticastDelegate));
        type.DefineConstructor(Public, CallingConventions.Standard, [typeof(object), typeof(nint)]).SetImplementationFlags(MethodImplAttributes.Runtime);
        type.DefineMethod("Invoke", Public | Virtual | NewSlot, typeof(int), [typeof(string)]).SetImplementationFlags(MethodImplAttributes.Runtime);
        Say("delegate", typeof(int).GetMethod("Parse", [typeof(string)]).CreateDelegate(type.CreateType()).DynamicInvoke("12"));
    }

    static void Whole()
    {
        Assembly.SetCustomAttribute(Note("assembly"));
        Module.SetCustomAttribute(Note("module"));
        Module module = Module.GetType("Widget").Module;
        Assembly assembly = module.Assembly;
        module.GetPEKind(out PortableExecutableKinds kind, out ImageFileMachine machine);
        Say("assembly", assembly, assembly.IsDynamic, assembly.Location, assembly.ImageRuntimeVersion, List(assembly.GetCustomAttributes()), assembly.EntryPoint);
        Say("module", module.ScopeName, module.FullyQualifiedName, module.Name, kind, machine, module.ModuleVersionId != Guid.Empty, List(module.GetCustomAttributes()));
        Say("types", List(assembly.GetTypes().Select(type => type.Name)), assembly.GetType("pair.EVEN", false, true));
        Say("references", List(assembly.GetReferencedAssemblies().Select(name => name.Name).Order(StringComparer.Ordinal)));
    }

    static void Main()
    {
        Interleaved();
        Overrides();
        Generics();
        Nested();
        Constants();
        Layout();
        Accessors();
        PseudoAttributes();
        Tokens();
        Globals(); // late, so that the others run without a global type
        Delegates();
        Whole();
    }
}
