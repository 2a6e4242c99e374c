// Signatures as business code has them, for the tests of values and of ilk bind.
#nullable enable
using System;
using System.Collections;
using System.Collections.Generic;
using System.Collections.Immutable;
using System.Globalization;
using System.Linq;
using System.Numerics;
using System.Runtime.CompilerServices;
using System.Threading;
using System.Threading.Tasks;

namespace Shop;

public enum Plan { Free, Team, Business }
[Flags] public enum Rights : sbyte { None = 0, Read = 1, Write = 2, Own = -128 }

public record Item(string Sku, int Count, decimal Price);
public record Basket(Guid Id, DateTimeOffset Opened, Plan Plan, List<Item> Items, string? Voucher);
public record Offer(decimal Total, DateOnly Until, Dictionary<string, string> Notes);
public record Parcel(string Label, int Count, long Grams, double Volume, bool Fragile);
public record struct Size(int Width, int Height) { public int Area => Width * Height; }

public class Quantity
{
    public Quantity(int units) => Units = units > 0 ? units : throw new ArgumentOutOfRangeException(nameof(units));
    public int Units { get; }
}

public class Settings
{
    int percent;
    bool trusted = false;
    public string Name { get; set; } = "default";
    public int Percent { get => percent; set => percent = value <= 100 ? value : throw new ArgumentException("over 100"); }
    public List<string> Tags { get; } = ["old"];
    public int Serial { get; private set; }
    public override string ToString() => $"{Name} {Percent} {string.Join('+', Tags)} {trusted}";
}

public class Address { public required string Town { get; init; } public string? Street { get; init; } }
public class Link { public Link? Left, Right; }
public record Category(string Name, List<Branch>? Branches);
public record Branch(int Rank, Category To);
public class Customer { public string Name { get; set; } = "Ann"; }
public class Member : Customer { public int Points { get; set; } = 3; }
public class Ledger { readonly List<int> amounts = []; public IReadOnlyList<int> Entries => amounts; }
public class Refund : Stack { public int Days => 30; }
public class Shelf<T> { public T? Top { get; set; } public U Map<U>(Func<T?, U> f) => f(Top); }

public interface IPrices : IDisposable
{
    string Currency { get; }
    decimal Price(string sku, in Size size);
    bool TryStock(string sku, out int count);
    Task<decimal> TaxAsync(decimal net, CancellationToken token);
    string Greeting() => "hello";
}

public class Till
{
    public const decimal Fee = 0.30m;
    public const Plan Cheapest = Plan.Free;
    public const string Maker = "ilk";
    public static int Opened;
    public readonly int Number = ++Opened;
    public DateOnly? Closed;
    public decimal Cash { get; set; }
    public event EventHandler<Item>? Sold;
    public int this[string sku] => sku.Length;
    public void Sell(Item item) { Cash += item.Price; Sold?.Invoke(this, item); }
}

public static class Checkout
{
    public static int Calls { get; private set; }

    public static async Task<Offer> Quote(Basket basket, CancellationToken token = default)
    {
        await Task.Delay(1, token);
        decimal total = basket.Items.Sum(item => item.Count * item.Price) * (basket.Plan == Plan.Business ? 0.9m : 1);
        return new(total, DateOnly.FromDateTime(basket.Opened.Date).AddDays(1), new() { ["id"] = $"{basket.Id}", ["voucher"] = basket.Voucher ?? "none" });
    }

    public static Parcel Weigh(Parcel parcel) => parcel with { Grams = parcel.Grams + parcel.Count };
    public static long Postage(Parcel parcel) => parcel.Grams + parcel.Label.Length;
    public static Item Counted(Item item) { Calls++; return item; }
    public static async Task Wait(CancellationToken token) => await Task.Delay(-1, token);

    public static async Task<string> Price(IPrices prices)
    {
        using (prices)
        {
            decimal net = prices.Price("tea", new(2, 3));
            return $"{prices.Greeting()} {net}+{await prices.TaxAsync(net, default)} {prices.Currency} {prices.TryStock("tea", out int count)} {count}";
        }
    }
}

public static class Show
{
    public static T Same<T>(T value) => value;
    public static string Text<T>(T value) => value switch
    {
        null => "null",
        DateTime or DateTimeOffset or DateOnly or TimeOnly => ((IFormattable)value).ToString("O", null),
        IEnumerable items and not string => $"[{string.Join(' ', items.Cast<object>())}]",
        _ => Convert.ToString(value, CultureInfo.InvariantCulture)!,
    };
    public static string Class(object? value) => value?.GetType().Name ?? "null";
    public static string Of<T>(IEnumerable<T> items) => typeof(T).Name;
    public static IEnumerable<int> Values<K>(Dictionary<K, int> entries) where K : notnull => entries.Values;
    public static string Large(BigInteger n) => $"{n + 1}";
}

public static class Samples
{
    public static object? Boxed(int which) => which switch
    {
        0 => 1.50m,
        1 => Plan.Team,
        2 => new List<string> { "a" },
        3 => new Dictionary<string, int[]> { ["a"] = [1] },
        4 => (1, "one"),
        5 => TimeSpan.FromSeconds(2),
        6 => new Item("tea", 1, 2),
        _ => null,
    };
    public static string HalfPair() => "a\ud800";
    public static Customer Regular() => new Member();
    public static Stack Policy() => new Refund();
    public static ImmutableArray<int> Unset() => default;
    public static TimeSpan Forever() => TimeSpan.MaxValue;
    public static IEnumerable<int> Squares(int count) => Enumerable.Range(1, count).Select(n => n * n);
    public static IEnumerable Untyped() => new ArrayList { 1, 2 };
    public static IReadOnlyList<int> Fixed() => [1, 2, 3];
    public static (int Code, string Reason) Status() => (404, "gone");
    public static (int, int, int, int, int, int, int, int, string) Nine() => (1, 2, 3, 4, 5, 6, 7, 8, "nine");
    public static Func<int, int> Adder(int n) => m => n + m;
    public static ReadOnlySpan<char> Head(string text) => text.AsSpan(0, 2);
    public static ImmutableArray<int> Frozen(ImmutableArray<int> numbers) => numbers.Add(0);

    // Each level is shared, so a copy is vast.
    public static Link Tower(int height) => height == 0 ? new() : Twice(Tower(height - 1));
    static Link Twice(Link link) => new() { Left = link, Right = link };

    public static int Finished { get; private set; }
    public static IEnumerable<int> Endless()
    {
        try { for (int i = 0; ; i++) yield return i; }
        finally { Finished++; }
    }
    public static async IAsyncEnumerable<int> Ticks(int count, bool hang = false, [EnumeratorCancellation] CancellationToken token = default)
    {
        try
        {
            for (int i = 0; i < count; i++) { await Task.Yield(); yield return i; }
            if (hang) await Task.Delay(-1, token);
            throw new InvalidOperationException("no more");
        }
        finally { Finished++; }
    }
}

public static class Parameters
{
    public static string Optional(int a, long b = 5, string c = "c", decimal d = 1.50m, Plan? e = Plan.Team, Size f = default) => $"{a} {b} {c} {d} {e} {f.Area}";
    public static string Spread(string first, params object[] rest) => $"{first}{rest.Length}";
    public static int Total(params ReadOnlySpan<int> numbers) => numbers.ToArray().Sum();
    public static bool TryParse(string text, out decimal value) => decimal.TryParse(text, CultureInfo.InvariantCulture, out value);
    public static void Grow(ref Size size, in int by) => size = new(size.Width + by, size.Height + by);
    public static int Fill(Span<byte> buffer, ReadOnlySpan<char> text) { buffer.Fill((byte)text[0]); return text.Length; }
    public static async Task<int> Later(Func<int, Task<int>> f) { Task<int> task = f(2); try { return await task; } catch (ApplicationException) { return -1; } }
    public static string Narrow(float n) => "float";
    public static string Narrow(decimal n) => "decimal";
    public static string Pick(int n) => "int";
    public static string Pick(long n) => "long";
    public static string Pick(decimal n) => "decimal";
    public static string Pick(string s) => "string";
    public static string Pick(Plan p) => "Plan";
}
