// Names, construction and relations of types, and what metadata says of their members.
using System;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

const BindingFlags All = BindingFlags.Public | BindingFlags.NonPublic | BindingFlags.Instance | BindingFlags.Static;

static void Show(string what, Func<object> f)
{
    try { object o = f(); Console.WriteLine($"{what}: {(o is System.Collections.IEnumerable e and not string ? string.Join(", ", e.Cast<object>()) : o ?? "null")}"); }
    catch (Exception e) { Console.WriteLine($"{what}: {e.GetType().Name}"); }
}

Type parameter = typeof(Outer<>).GetGenericArguments()[0];
foreach (Type t in new[]
{
    typeof(int), typeof(void), typeof(string[]), typeof(int[,]), typeof(int).MakeArrayType(1), typeof(byte**), typeof(long).MakeByRefType(),
    typeof(Outer<>), typeof(Outer<Shape>.Inner<int>), parameter, parameter.MakeArrayType(), typeof(Colour), typeof(int?), typeof(IShape),
    typeof(Action), typeof(Span<int>), typeof(delegate*<int, string>), typeof(delegate* unmanaged[Cdecl]<void>), typeof(TypedReference),
})
{
    Console.WriteLine($"{t} | {t.Name} | {t.Namespace} | {t.FullName} | {t.BaseType} | {t.DeclaringType} | {t.GetElementType()} | {t.Attributes}");
    Console.WriteLine("  " + string.Join(" ", typeof(Type).GetProperties().Where(p => p.PropertyType == typeof(bool) && (bool)p.GetValue(t)).Select(p => p.Name).Order()));
}
Show("interfaces", () => typeof(int[]).GetInterfaces());
Show("constraints", () => parameter.GetGenericParameterConstraints());
Show("attributes", () => parameter.GenericParameterAttributes);
Show("declaring method", () => typeof(Shape).GetMethod("Pick").GetGenericArguments()[0].DeclaringMethod);
Show("broken constraint", () => typeof(Outer<>).MakeGenericType(typeof(int)));
Show("broken method constraint", () => typeof(Shape).GetMethod("Pick").MakeGenericMethod(typeof(string)));
Show("array of byref", () => typeof(int).MakeByRefType().MakeArrayType());
Show("array of span", () => typeof(Span<int>).MakeArrayType());
Show("rank", () => typeof(int).MakeArrayType(33));
Show("by name", () => Type.GetType("Outer`1+Inner`1[[Shape],[System.Int32]][]"));
Show("any case", () => Type.GetType("system.collections.generic.list`1+ENUMERATOR", true, true));
Show("forwarded", () => Type.GetType("System.Uri, System.Runtime").Assembly.GetName().Name);
Show("missing", () => Type.GetType("Gone", true));
Show("assignable", () => new[]
{
    typeof(IEnumerable<IShape>).IsAssignableFrom(typeof(List<Square>)), typeof(int?).IsAssignableFrom(typeof(int)),
    typeof(IShape).IsAssignableFrom(parameter), typeof(uint[]).IsInstanceOfType(new int[0]), typeof(int*).IsInstanceOfType(1), typeof(int?).IsInstanceOfType(1),
});
Show("members", () => typeof(Square).GetMembers(All).Select(m => $"{m.DeclaringType.Name}.{m}"));
Show("array members", () => typeof(int[,]).GetMembers(All | BindingFlags.DeclaredOnly));
Show("nested", () => typeof(Outer<>).GetNestedTypes());
Show("base definition", () => typeof(Square).GetMethod("Area").GetBaseDefinition().DeclaringType);
Show("map", () => typeof(Square).GetInterfaceMap(typeof(IShape)) is var map ? map.InterfaceMethods.Zip(map.TargetMethods, (i, t) => $"{i.Name}={t.DeclaringType}") : null);
Show("defaults", () => typeof(Shape).GetMethod("Defaults").GetParameters().Select(p => $"{p.Name}={p.DefaultValue ?? "null"}"));
Show("constant", () => typeof(Shape).GetField("Name").GetValue(null));
Show("modifiers", () => typeof(Shape).GetField("Flag").GetRequiredCustomModifiers());
Show("init", () => typeof(Shape).GetProperty("Id").SetMethod.ReturnParameter.GetRequiredCustomModifiers());
Show("conventions", () => typeof(Union).GetField("Callback").GetModifiedFieldType().GetFunctionPointerCallingConventions());
Show("pointer parameters", () => typeof(Union).GetField("Callback").GetModifiedFieldType().GetFunctionPointerParameterTypes());
Show("layout", () => typeof(Union).StructLayoutAttribute is var l ? (l.Value, l.Pack, l.Size) : default);
Show("offset", () => typeof(Union).GetField("Bytes").GetCustomAttribute<FieldOffsetAttribute>().Value);
Show("marshal", () => typeof(Union).GetField("Bytes").GetCustomAttribute<MarshalAsAttribute>() is var m ? (m.Value, m.SizeConst, m.ArraySubType) : default);
Show("import", () => typeof(Shape).GetMethod("Native").GetCustomAttribute<DllImportAttribute>() is var d ? (d.Value, d.EntryPoint, d.SetLastError) : default);
Show("guid", () => typeof(IShape).GUID);
Show("size", () => RuntimeHelpers.SizeOf(typeof(Guid?).TypeHandle));
Show("enum", () => Enum.GetValues<Colour>().Select(c => $"{c}={(int)c}"));
Show("body", () => typeof(Shape).GetMethod("Guarded").GetMethodBody() is var b ? (b.LocalVariables.Count, b.ExceptionHandlingClauses[0].CatchType, b.GetILAsByteArray()[^1]) : default);
Module module = typeof(Shape).Module;
Show("tokens", () => new object[]
{
    module.ResolveType(typeof(Square).MetadataToken), module.ResolveMethod(typeof(Shape).GetMethod("Pick").MetadataToken),
    module.ResolveField(typeof(Shape).GetField("Flag").MetadataToken), module.ResolveField(typeof(Shape).GetField("Name").MetadataToken), module.ResolveString(0x70000001),
});
Show("bad token", () => module.ResolveType(0x02FFFFFF));
Show("handle", () => MethodBase.GetMethodFromHandle(typeof(List<int>).GetMethod("Add").MethodHandle, typeof(List<int>).TypeHandle));
Show("shared handle", () => FieldInfo.GetFieldFromHandle(typeof(List<object>).GetField("_items", All).FieldHandle, typeof(List<string>).TypeHandle));
Show("open argument", () => typeof(System.Numerics.INumber<>).MakeGenericType(parameter));
Show("current", Outer<Shape>.Current<int>);
Show("tagged", () => typeof(Square).GetCustomAttributes<TagAttribute>());
Show("tag data", () => typeof(Square).GetCustomAttributesData());
Show("generic attribute", () => typeof(Colour).GetCustomAttribute<OfAttribute<long>>().Value);
Show("equal", () => new[] { new Plain(1, "a").Equals(new Plain(1, "a")), new Plain(1, "a").Equals(new Plain(1, "b")), new Bits(1).Equals(new Bits(1)), new Bits(1).Equals(new Bits(2)) });
Show("hash", () => new Plain(0.0, "a").GetHashCode() == new Plain(-0.0, "a").GetHashCode());

[Guid("01020304-0506-0708-090a-0b0c0d0e0f10")]
public interface IShape { double Area(); string Kind() => "shape"; static virtual int Sides() => 0; }

[Tag(null, 'x', null, Field = Colour.Red)]
public class Shape : IShape
{
    public const string Name = "shape";
    public volatile bool Flag;
    public int Id { get; init; }
    public virtual event Action Changed { add { } remove { } }
    public virtual double Area() => 0;
    public static T Pick<T>(T value) where T : struct => value;
    public static void Defaults(int a = -1, string b = "", string c = null, double d = 0.5, Colour e = Colour.Red, decimal f = 1.5m) { }
    public static int Guarded(int n) { try { return 1 / n; } catch (DivideByZeroException) { return 0; } }
    [DllImport("library", EntryPoint = "entry", SetLastError = true)] public static extern void Native();
}

[Tag(typeof(List<int>), new object[] { 1L, "two", Colour.Blue, typeof(int), null }, [Colour.Red, Colour.Blue], Property = new[] { "é", null })]
public class Square : Shape { [ThreadStatic] public static int Mine; static int made = 1; int side = made; public override double Area() => side * side; }

public class Outer<T> where T : class, IShape, new()
{
    public struct Inner<U> { }
    public static object Current<U>() => MethodBase.GetCurrentMethod();
}

[Of<long>(7)] public enum Colour : sbyte { Red = 1, Blue = -2 }
[StructLayout(LayoutKind.Explicit, Pack = 2, Size = 32)]
public unsafe struct Union
{
    [FieldOffset(0)] public delegate* unmanaged[Cdecl, SuppressGCTransition]<int, long> Callback;
    [FieldOffset(8), MarshalAs(UnmanagedType.ByValArray, SizeConst = 4, ArraySubType = UnmanagedType.U1)] public byte[] Bytes;
}
public struct Plain(double number, string text) { public double Number = number; public string Text = text; }
public struct Bits(int number) { public int Number = number; }
public class OfAttribute<T>(T value) : Attribute { public T Value => value; }

[AttributeUsage(AttributeTargets.Class, AllowMultiple = true)]
public class TagAttribute(Type type, object value, Colour[] colours) : Attribute
{
    public object Field;
    public string[] Property { get; set; }
    public override string ToString() =>
        $"<{type} {(value is object[] list ? string.Join("/", list) : value)} {string.Join("/", colours ?? [])} {Field} {string.Join("/", Property ?? [])}>";
}
