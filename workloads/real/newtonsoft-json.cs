// Passes orders through Json.NET: as typed objects, and as a tree that is queried and edited.
// Libraries: Newtonsoft.Json.dll
using System;
using System.Collections.Generic;
using System.Linq;
using Newtonsoft.Json;
using Newtonsoft.Json.Converters;
using Newtonsoft.Json.Linq;

var random = new Random(3);
var settings = new JsonSerializerSettings { Converters = { new StringEnumConverter() }, NullValueHandling = NullValueHandling.Ignore };
List<Order> orders = Enumerable.Range(0, 200).Select(id => new Order
{
    Id = id,
    Customer = $"Customer \"{random.Next(1000)}\"",
    Placed = new DateTime(2020, 1, 1, 0, 0, 0, DateTimeKind.Utc).AddMinutes(random.Next(500_000)),
    State = (State)random.Next(3),
    Lines = Enumerable.Range(0, 1 + random.Next(6)).Select(_ => new Line { Product = "p" + random.Next(99), Count = random.Next(9), Price = random.Next(9999) / 100m }).ToList(),
    Weights = new() { ["net"] = random.Next(999) / 8.0, ["gross"] = random.Next(999) / 4.0 },
}).ToList();
long written = 0, found = 0;
decimal total = 0;
for (int round = 0; round < 250; round++)
{
    string json = JsonConvert.SerializeObject(orders, round % 2 == 0 ? Formatting.None : Formatting.Indented, settings);
    total += JsonConvert.DeserializeObject<List<Order>>(json, settings).Sum(order => order.Lines.Sum(line => line.Count * line.Price));
    if (round % 3 == 0)
    {
        JArray tree = JArray.Parse(json);
        found += tree.SelectTokens("$[?(@.State == 'Paid')].Lines[*].Product").Count();
        foreach (JObject order in tree)
            order["Round"] = round;
        written += tree.ToString(Formatting.None).Length;
    }
}
Console.WriteLine($"total {total}, {found} products found, {written} characters");

public enum State { New, Paid, Sent }

public class Line
{
    public string Product { get; set; }
    public int Count { get; set; }
    public decimal Price { get; set; }
}

public class Order
{
    public int Id { get; set; }
    public string Customer { get; set; }
    public string Note { get; set; }
    public DateTime Placed { get; set; }
    public State State { get; set; }
    public List<Line> Lines { get; set; }
    public Dictionary<string, double> Weights { get; set; }
}
