using System;
using System.Linq;

namespace Shop;

public record Line(string Item, int Count, double Price);

public static class Pricing
{
    public static string Invoice(Line[] lines, Func<string, double> discount)
    {
        if (lines.Length == 0) throw new ArgumentException("an invoice needs a line");
        return $"{lines.Sum(l => l.Count)} items, {lines.Sum(l => l.Count * l.Price * (1 - discount(l.Item))):F2} in all";
    }
}
