// Collections and LINQ over the types that lean on the runtime: arrays as interfaces, default comparers, structs as keys.
using System;
using System.Collections;
using System.Collections.Generic;
using System.Linq;

enum Size : byte { Small, Large = 200 }
struct Key { public string Name; public double Weight; }
record Order(string Customer, decimal Price, Size Size);

static class Collections
{
    static void Show<T>(string name, IEnumerable<T> items) => Console.WriteLine($"{name}: {string.Join(" ", items)}");

    static IEnumerable<int> Count()
    {
        try { for (int i = 0; ; i++) yield return i; }
        finally { Console.WriteLine("iterator disposed"); }
    }

    static void Arrays()
    {
        IList<object> covariant = new[] { "a", "b" };
        Console.WriteLine($"{covariant.Count} {covariant[1]} {covariant.IndexOf("b")} {covariant.IsReadOnly}");
        Show("as unsigned", (IEnumerable<uint>)(object)new[] { -1, 2 });
        Show("rank 2", new[,] { { 1, 2 }, { 3, 4 } }.Cast<int>());

        int[] numbers = [5, 3, 9, 1, 7];
        var widened = new double[5];
        var boxed = new object[5];
        Array.Copy(numbers, widened, 5);
        Array.Copy(numbers, boxed, 5);
        Array.Sort(numbers, boxed, Comparer<int>.Create((a, b) => b - a));
        Array.Copy(boxed, 0, boxed, 1, 4);
        Show("widened", widened);
        Show("sorted and shifted", boxed);
        Show("clone", (int[])numbers.Clone());

        Array bounded = Array.CreateInstance(typeof(Size?), [2], [5]);
        bounded.SetValue(Size.Large, 6);
        Console.WriteLine($"{bounded.GetType()} [{bounded.GetValue(5)}] [{bounded.GetValue(6)}]");
    }

    static void Comparers()
    {
        var byStruct = new Dictionary<Key, int> { [new Key { Name = "x", Weight = 0.0 }] = 1 };
        Console.WriteLine(byStruct.ContainsKey(new Key { Name = new string('x', 1), Weight = -0.0 }));
        Show("enums", new SortedSet<Size> { Size.Large, (Size)7, Size.Small });
        Show("nullables", new int?[] { 2, null, 1, null }.Distinct().Order().Select(n => n?.ToString() ?? "null"));
        Show("tuples", new[] { (2, "b"), (1, "z"), (2, "a") }.Order());
        Show("doubles", new[] { 1, double.NaN, -0.5, double.NegativeInfinity }.Order());

        var keys = Enumerable.Range(0, 1000).Select(_ => new object()).ToArray();
        var table = new Hashtable();
        foreach (object key in keys) table[key] = key;
        GC.Collect();
        Console.WriteLine("found after a collection: " + keys.Count(key => table[key] == key));
    }

    static void Queries()
    {
        Order[] orders = [new("Ada", 9.50m, Size.Small), new("Bo", 120m, Size.Large), new("Ada", 0.25m, Size.Large)];
        Show("grouped", from o in orders group o by o.Customer into g orderby g.Key descending select new { g.Key, Total = g.Sum(o => o.Price) });
        Show("joined", orders.Join(Enum.GetValues<Size>(), o => o.Size, s => s, (o, s) => $"{o.Customer}/{(int)s}"));
        Show("lazy", Count().Where(n => n % 3 == 0).Skip(1).Take(3).Zip("abc").ToList());
        Show("chunks", Enumerable.Range(1, 7).Chunk(3).Select(c => c.Average()));
        Console.WriteLine(orders.MaxBy(o => o.Price) with { Size = Size.Small });
        Console.WriteLine(Enumerable.Range(1, 300000).Select(n => (long)n * n).ToDictionary(n => n, n => n.ToString()).Values.Sum(s => s.Length));
    }

    static void Main()
    {
        Arrays();
        Comparers();
        Queries();
    }
}
