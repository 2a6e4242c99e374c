// A tenant's rules. The tests also build it with SALE, SPIN or LEAK defined.
using System;
using System.Collections.Generic;
using System.Linq;
using System.Runtime.InteropServices;
using System.Threading;
using System.Threading.Tasks;

public enum Tier { Basic, Gold }
public record Line(string Item, int Quantity, decimal Price);
public record Order(DateTimeOffset Placed, Tier Tier, List<Line> Lines);
public record Quote(string Customer, decimal Total, DateTimeOffset ValidUntil);

public static class Rules
{
    [DllImport("host")] static extern string Customer();
    static readonly List<byte[]> history = [];

    public static async Task<Quote> Price(Order order, CancellationToken token)
    {
        if (order.Lines is not { Count: > 0 }) throw new ArgumentException("the order is empty");
        await Task.Delay(order.Lines[0].Item == "slow" ? 60_000 : 1, token); // as if to look something up
        decimal total = order.Lines.Sum(line => line.Quantity * line.Price);
        if (order.Tier == Tier.Gold) total *= 0.9m;
#if SALE
        total -= 1;
#elif SPIN
        while (total > 0) { }
#elif LEAK
        lock (history) history.Add(new byte[8 << 20]);
#endif
        return new Quote(Customer(), Math.Round(total, 2, MidpointRounding.AwayFromZero), order.Placed.AddMonths(1));
    }
}
