// Reaching members that are not public: unsafe accessors and dynamic methods.
using System;
using System.Collections.Generic;
using System.Reflection;
using System.Reflection.Emit;
using System.Runtime.CompilerServices;
using static System.Runtime.CompilerServices.UnsafeAccessorKind;

class Secret { public override string ToString() => "secret"; }

unsafe class Owner
{
    int number = 1;
    volatile int changing = 2;
    const int constant = 3;
    Secret secret = new();
    static int Count() => 4;
    Secret Swap(ref Secret a, in Secret b, out Secret c) { c = a; a = b; return secret; }
    int Length(Secret[] secrets, List<Secret> list) => secrets.Length;
    static bool IsNull(Secret* p) => p == null;
    ref Secret Place() => ref secret;
    string Pointer(delegate* unmanaged[Cdecl]<void> f) => "cdecl";
    string Pointer(delegate* unmanaged[Stdcall, SuppressGCTransition]<void> f) => "stdcall";
    string Modified(delegate* unmanaged[Cdecl, SuppressGCTransition]<void> f) => "cdecl";
    string Modified(delegate* unmanaged[Stdcall, SuppressGCTransition]<void> f) => "stdcall";
    string Generic<T>() => typeof(T).Name;
    string Ordered<T>(T value) where T : IComparable<T> => "ordered";
}

class Heir : Owner { }

struct Value { int number; static string Name() => "value"; int Twice() => 2 * number; }

class Bag<T>
{
    T item;
    int count = 5;
    static T shared;
    Bag(T item) => this.item = item;
    public Bag() { }
    string Put(T value) => "T";
    string Put(int value) => "int";
    string Size() => "size";
    U Pick<U>(U value) where U : class => value;
}

static class Bags<T>
{
    [UnsafeAccessor(Constructor)] public static extern Bag<T> New(T item);
    [UnsafeAccessor(Field)] public static extern ref T item(Bag<T> bag);
    [UnsafeAccessor(StaticField)] public static extern ref T shared(Bag<T> bag);
    [UnsafeAccessor(Method)] public static extern string Put(Bag<T> bag, T value);
    [UnsafeAccessor(Method)] public static extern string Put(Bag<T> bag, int value);
    [UnsafeAccessor(Method, Name = "Put")] public static extern string PutGeneric(Bag<T> bag, T value);
    [UnsafeAccessor(Method)] public static extern U Pick<U>(Bag<T> bag, U value) where U : class;
    [UnsafeAccessor(Method, Name = "Pick")] public static extern U PickAny<U>(Bag<T> bag, U value);
    [UnsafeAccessor(Method, Name = "Put")] public static extern string PutNamed([UnsafeAccessorType("Bag`1[[!0]]")] object bag, T value);
    [UnsafeAccessor(Field)] public static extern ref int number(T owner);
}

unsafe class Program
{
    [UnsafeAccessor(Field)] static extern ref int number(Owner owner);
    [UnsafeAccessor(Field)] static extern ref int number(Heir heir);
    [UnsafeAccessor(Field)] static extern ref int number(Value value);
    [UnsafeAccessor(Field)] static extern ref int number(ref Value value);
    [UnsafeAccessor(Field)] static extern ref int number(Value* value);
    [UnsafeAccessor(Field)] static extern ref int changing(Owner owner);
    [UnsafeAccessor(StaticField)] static extern ref int constant(Owner owner);
    [UnsafeAccessor(Field, Name = "number")] static extern int ByValue(Owner owner);
    [UnsafeAccessor(Field, Name = "number")] static extern ref uint Unsigned(Owner owner);
    [UnsafeAccessor(Field, Name = "number")] extern ref int NotStatic(Owner owner);
    [UnsafeAccessor(Field, Name = null)] static extern ref int Nameless(Owner owner);
    [UnsafeAccessor(Field)] static extern ref int item(Bag<int> bag);
    [UnsafeAccessor(Field)] static extern ref T item<T>(Bag<T> bag);
    [UnsafeAccessor(Field)] static extern ref int count(Bag<string> bag);
    [UnsafeAccessor(Field)] [return: UnsafeAccessorType("Secret&")] static extern ref object secret(Owner owner);
    [UnsafeAccessor(Field, Name = "secret")] [return: UnsafeAccessorType("Secret")] static extern ref object SecretOf(Owner owner);

    [UnsafeAccessor(Constructor, Name = ".ctor")] static extern Owner Named();
    [UnsafeAccessor(Constructor)] static extern void NewNothing();
    [UnsafeAccessor(Constructor)] static extern ref Value NewReference();
    [UnsafeAccessor(Constructor)] static extern Owner NewOwner(int unknown);
    [UnsafeAccessor(Constructor)] [return: UnsafeAccessorType("Secret")] static extern object NewSecret();

    [UnsafeAccessor(Method)] static extern int Twice(ref Value value);
    [UnsafeAccessor(Method)] static extern string Size(Bag<int> bag);
    [UnsafeAccessor(Method)] static extern string Generic<T>(Owner owner);
    [UnsafeAccessor(Method)] static extern string Generic(Owner owner);
    [UnsafeAccessor(Method)] static extern string Ordered<T>(Owner owner, T value) where T : IComparable<T>;
    [UnsafeAccessor(Method, Name = "Ordered")] static extern string Unordered<T>(Owner owner, T value);
    [UnsafeAccessor(Method)] static extern string Pointer(Owner owner, delegate* unmanaged[Cdecl]<void> f);
    [UnsafeAccessor(Method)] static extern string Modified(Owner owner, delegate* unmanaged[Stdcall, SuppressGCTransition]<void> f);
    [UnsafeAccessor(Method)] static extern string Modified(Owner owner, delegate* unmanaged[Thiscall, SuppressGCTransition]<void> f);
    [UnsafeAccessor(Method)] [return: UnsafeAccessorType("Secret&")] static extern ref object Place(Owner owner);
    [UnsafeAccessor(Method)] static extern int Length(Owner owner,
        [UnsafeAccessorType("Secret[]")] object secrets, [UnsafeAccessorType("System.Collections.Generic.List`1[[Secret]]")] object list);
    [UnsafeAccessor(Method)] [return: UnsafeAccessorType("Secret")] static extern object Swap(Owner owner,
        [UnsafeAccessorType("Secret&")] ref object a, [UnsafeAccessorType("Secret&")] in object b, [UnsafeAccessorType("Secret&")] out object c);
    [UnsafeAccessor(StaticMethod)] static extern bool IsNull(Owner owner, [UnsafeAccessorType("Secret*")] void* p);
    [UnsafeAccessor(StaticMethod)] static extern string Name([UnsafeAccessorType("Value")] object value);
    [UnsafeAccessor(StaticMethod)] static extern int Count([UnsafeAccessorType("Owner")] string owner);
    [UnsafeAccessor(StaticMethod)] static extern int Count([UnsafeAccessorType("Gone")] object owner);
    [UnsafeAccessor(StaticMethod, Name = "Count")] static extern int CountByReference([UnsafeAccessorType("Owner&")] object owner);

    static void Show(string what, Func<object> f)
    {
        try { Console.WriteLine($"{what}: {f() ?? "null"}"); }
        catch (Exception e) { Console.WriteLine($"{what}: {e.GetType().Name} {(e is TypeLoadException ? "" : e.Message)}"); }
    }

    static void Main()
    {
        Fields(new Owner());
        Constructors();
        Methods(new Owner());
        NamedTypes(new Owner());
        DynamicMethods();
    }

    static void Fields(Owner owner)
    {
        Show("field", () => number(owner) + changing(owner));
        Show("inherited field", () => number(new Heir()));
        Show("struct by value", () => number(new Value()));
        Show("struct by pointer", () => number((Value*)null));
        Show("struct", () => { Value v = default; number(ref v) = 21; return Twice(ref v); });
        Show("constant", () => constant(null));
        Show("by value", () => ByValue(owner));
        Show("another type", () => Unsigned(owner));
        Show("not static", () => new Program().NotStatic(owner));
        Show("null name", () => Nameless(owner));
        Show("closed type", () => item(new Bag<int>()));
        Show("closed type, plain field", () => count(new Bag<string>()));
        Show("method's parameter", () => item<string>(new Bag<string>()));
        Show("type's parameter", () => Bags<string>.item(Bags<string>.New("kept")) + (Bags<int>.shared(null) = 6));
        Show("parameter as owner", () => Bags<Owner>.number(owner));
    }

    static void Constructors()
    {
        Show("named constructor", Named);
        Show("void constructor", () => { NewNothing(); return 0; });
        Show("byref constructor", () => NewReference());
        Show("missing constructor", () => NewOwner(1));
    }

    static void Methods(Owner owner)
    {
        Show("overloads", () => Bags<int>.Put(new(), 1) + Bags<int>.PutGeneric(new(), 1));
        Show("closed type's method", () => Size(new Bag<int>()));
        Show("generic", () => Generic<long>(owner));
        Show("generic, as plain", () => Generic(owner));
        Show("same constraints", () => Bags<int>.Pick(new(), "picked") + Ordered(owner, 1));
        Show("weaker flag", () => Bags<int>.PickAny(new(), "picked"));
        Show("weaker interface", () => Unordered(owner, 1));
        Show("convention", () => Pointer(owner, null));
        Show("modifiers", () => Modified(owner, (delegate* unmanaged[Stdcall, SuppressGCTransition]<void>)null));
        Show("ambiguous", () => Modified(owner, (delegate* unmanaged[Thiscall, SuppressGCTransition]<void>)null));
    }

    static void NamedTypes(Owner owner)
    {
        Show("named result", NewSecret);
        Show("named generic", () => Bags<int>.PutNamed(new Bag<int>(), 1));
        Show("named generic, another instance", () => Bags<int>.PutNamed(new Bag<long>(), 1));
        Show("named array", () => Length(owner, new Secret[2], null));
        Show("named array, another type", () => Length(owner, "text", null));
        Show("named byrefs", () => { object a = new Secret(), b = null; Swap(owner, ref a, in b, out object c); return $"{a}/{c}"; });
        Show("named byref, another type", () => { object a = "text", b = null; return Swap(owner, ref a, in b, out _); });
        Show("named out, another type", () => { object a = null, c = "text"; return Swap(owner, ref a, in a, out c); });
        Show("named pointer", () => IsNull(null, null));
        Show("named byref result", () => Place(owner));
        Show("named field", () => secret(owner));
        Show("named field, no byref", () => SecretOf(owner));
        Show("named struct", () => Name(null));
        Show("stand-in that is no object", () => Count((string)null));
        Show("stand-in that is no byref", () => CountByReference(null));
        Show("unknown name", () => Count((object)null));
    }

    static void DynamicMethods()
    {
        static object Run(DynamicMethod method)
        {
            ILGenerator il = method.GetILGenerator();
            il.Emit(OpCodes.Call, typeof(Owner).GetMethod("Count", BindingFlags.Static | BindingFlags.NonPublic));
            il.Emit(OpCodes.Ret);
            return method.CreateDelegate<Func<int>>()();
        }
        foreach (bool skip in new[] { false, true })
        {
            Show($"anonymous, skip {skip}", () => Run(new("M", typeof(int), null, skip)));
            Show($"in a module, skip {skip}", () => Run(new("M", typeof(int), null, typeof(object).Module, skip)));
            Show($"in another type, skip {skip}", () => Run(new("M", typeof(int), null, typeof(Secret), skip)));
            Show($"in its type, skip {skip}", () => Run(new("M", typeof(int), null, typeof(Owner), skip)));
        }
    }
}
