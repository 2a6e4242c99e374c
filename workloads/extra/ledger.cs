// Tasks send commands over channels to ledgers that keep immutable state and raise events.
using System;
using System.Collections.Concurrent;
using System.Collections.Immutable;
using System.Linq;
using System.Threading.Channels;
using System.Threading.Tasks;

var refusals = new ConcurrentDictionary<string, int>();
long[] balances = await Task.WhenAll(Enumerable.Range(0, 4).Select(async branch =>
{
    var commands = Channel.CreateBounded<Command>(256);
    var ledger = new Ledger();
    ledger.Refused += command => refusals.AddOrUpdate(command.GetType().Name, 1, (_, n) => n + 1);
    _ = Task.Run(async () =>
    {
        var random = new Random(branch);
        for (int i = 0; i < 300_000; i++)
            await commands.Writer.WriteAsync(random.Next(3) switch
            {
                0 => new Deposit(random.Next(2000), random.Next(100)),
                1 => new Withdrawal(random.Next(2000), random.Next(120)),
                _ => new Transfer(random.Next(2000), random.Next(2000), random.Next(50)),
            });
        commands.Writer.Complete();
    });
    await foreach (var command in commands.Reader.ReadAllAsync())
        ledger.Apply(command);
    return ledger.Total;
}));
Console.WriteLine(string.Join(" ", balances));
Console.WriteLine(string.Join(" ", refusals.OrderBy(pair => pair.Key, StringComparer.Ordinal)));

abstract record Command;

record Deposit(int To, long Amount) : Command;

record Withdrawal(int From, long Amount) : Command;

record Transfer(int From, int To, long Amount) : Command;

record Account(long Balance = 0, int Entries = 0);

class Ledger
{
    ImmutableSortedDictionary<int, Account> accounts = ImmutableSortedDictionary<int, Account>.Empty;

    public event Action<Command> Refused;

    public long Total => accounts.Values.Sum(account => account.Balance + account.Entries);

    public void Apply(Command command)
    {
        bool done = command switch
        {
            Deposit(var to, var amount) => Post(to, amount),
            Withdrawal(var from, var amount) => Post(from, -amount),
            Transfer(var from, var to, var amount) when from != to => Post(from, -amount) && Post(to, amount),
            _ => false,
        };
        if (!done)
            Refused?.Invoke(command);
    }

    bool Post(int number, long amount)
    {
        var account = accounts.TryGetValue(number, out var known) ? known : new Account();
        if (account.Balance + amount < 0)
            return false;
        accounts = accounts.SetItem(number, account with { Balance = account.Balance + amount, Entries = account.Entries + 1 });
        return true;
    }
}
