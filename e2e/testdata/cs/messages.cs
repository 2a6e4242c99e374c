// The exceptions that the runtime and the class library raise carry .NET's own messages and codes.
using System;
using System.Collections.Generic;
using System.Linq;
using System.Runtime.CompilerServices;

static class Messages
{
    [MethodImpl(MethodImplOptions.NoInlining)]
    static T Hide<T>(T value) => value;

    static void Show(string name, Func<object> fail)
    {
        try
        {
            Console.WriteLine($"{name}: gave {fail()}");
        }
        catch (Exception e)
        {
            Console.WriteLine($"{name}: {e.GetType()} {e.HResult:X} {e.Message}");
            if (e.InnerException != null) Console.WriteLine("  from " + e.InnerException.Message);
        }
    }

    static class Broken
    {
        public static readonly int Value;
        static Broken() => throw new InvalidOperationException("no value");
    }

    sealed class Custom : Exception;

    static void Main()
    {
        Show("null", () => Hide<string>(null).Length);
        Show("index", () => Hide(new int[1])[1]);
        Show("divide", () => 1 / Hide(0));
        Show("smallest over -1", () => Hide(int.MinValue) / Hide(-1));
        Show("checked", () => checked(Hide(long.MaxValue) + 1));
        Show("negative length", () => new byte[Hide(-1)]);
        Show("cast", () => (List<int>)Hide<object>("text"));
        Show("interface cast", () => (IDisposable)Hide<object>(new int[0]));
        Show("unbox", () => (long)Hide<object>(1));
        Show("array store", () => Hide<object[]>(new string[1])[0] = 1);
        Show("throw null", () => throw null);
        Show("initializer", () => Broken.Value);
        Show("no message", () => throw new Custom());

        Show("nullable", () => Hide<int?>(null).Value);
        Show("string index", () => Hide("abc")[3]);
        Show("span", () => Hide(new int[2]).AsSpan()[2]);
        Show("substring", () => "abc".Substring(2, 5));
        Show("null argument", () => string.Join(",", (string[])null));
        Show("parse", () => int.Parse("12x"));
        Show("parse overflow", () => byte.Parse("256"));
        Show("decimal", () => Hide(decimal.MaxValue) + 1);
        Show("format", () => string.Format("{1}", 0));
        Show("enum", () => Enum.Parse<DayOfWeek>("Someday"));
        Show("key", () => new Dictionary<string, int>()["missing"]);
        Show("empty", () => Enumerable.Empty<int>().First());
        Show("read-only array", () => { ((IList<int>)new int[1]).Add(1); return null; });
        Show("copy", () => { Array.Copy(new object[] { 1 }, new string[1], 1); return null; });
        Show("changed", () =>
        {
            var list = new List<int> { 1, 2 };
            foreach (int n in list) list.Add(n);
            return null;
        });
        Show("aggregate", () => throw new AggregateException(new Custom(), new TimeoutException()));
    }
}
