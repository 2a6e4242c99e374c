// Writes a web server's log, parses it with a regular expression, and passes a report through JSON.
using System;
using System.Collections.Generic;
using System.Globalization;
using System.IO;
using System.Linq;
using System.Text.Json;
using System.Text.RegularExpressions;

var random = new Random(11);
var pattern = new Regex(@"^(?<time>\S+ \S+) (?<verb>[A-Z]+) (?<path>/\w+)/(?<id>\d+) (?<status>\d{3}) (?<cost>[\d.]+)$");
string[] paths = ["/users", "/orders", "/items", "/carts", "/reviews"];
var now = new DateTime(2001, 2, 3);
decimal total = 0;
int written = 0;
for (int day = 0; day < 60; day++)
{
    var log = new StringWriter();
    for (int line = 0; line < 5000; line++)
    {
        now = now.AddSeconds(random.Next(30));
        var verb = (Verb)random.Next(3);
        log.WriteLine($"{now:yyyy-MM-dd HH:mm:ss} {verb} {paths[random.Next(5)]}/{random.Next(999)} {(random.Next(20) == 0 ? 500 : 200)} {random.Next(9999) / 100m}");
    }
    var report = Parse(new StringReader(log.ToString()))
        .GroupBy(r => (r.Path, r.Verb, r.Time.Hour))
        .Select(g => new Row(g.Key.Path, g.Key.Verb, g.Key.Hour, g.Count(r => r.Failed), g.Sum(r => r.Cost)))
        .OrderByDescending(row => row.Cost)
        .ToList();
    string json = JsonSerializer.Serialize(report);
    written += json.Length;
    total += JsonSerializer.Deserialize<Row[]>(json).Sum(row => row.Cost + row.Failures);
}
Console.WriteLine($"{written} characters of JSON, total {total}");

IEnumerable<Request> Parse(TextReader reader)
{
    while (reader.ReadLine() is { } line)
    {
        var fields = pattern.Match(line).Groups;
        yield return new Request(DateTime.ParseExact(fields["time"].ValueSpan, "yyyy-MM-dd HH:mm:ss", CultureInfo.InvariantCulture),
            Enum.Parse<Verb>(fields["verb"].ValueSpan), fields["path"].Value, int.Parse(fields["status"].ValueSpan) >= 500, decimal.Parse(fields["cost"].ValueSpan));
    }
}

enum Verb { GET, PUT, POST }

readonly record struct Request(DateTime Time, Verb Verb, string Path, bool Failed, decimal Cost);

record Row(string Path, Verb Verb, int Hour, int Failures, decimal Cost);
