// System.CommandLine parses, reports errors, prints help and runs actions.
using System;
using System.CommandLine;
using System.Linq;
using System.Threading.Tasks;

var count = new Option<int>("--count", "-n") { Description = "How often", DefaultValueFactory = _ => 1 };
var day = new Option<DayOfWeek?>("--day");
var names = new Argument<string[]>("names");
var greet = new Command("greet", "Greets people") { count, day, names };
greet.SetAction(async (result, _) =>
{
    await Task.Yield();
    Console.WriteLine($"{result.GetValue(count)} {result.GetValue(day)} {string.Join("+", result.GetValue(names))}");
    return 7;
});
var root = new RootCommand("A sample") { greet };
foreach (string line in new[] { "greet -n 3 --day friday Ann \"Bo B\"", "greet --count many", "gret" })
    Console.WriteLine($"exit {await root.Parse(line).InvokeAsync(new() { Error = Console.Out })}");
Console.WriteLine(string.Join(" ", root.Parse("greet --day T").GetCompletions().Select(c => c.Label)));
