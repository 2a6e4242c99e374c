// Builds a road map, then finds shortest paths, a spanning tree and components, in phases of one method.
using System;
using System.Collections.Generic;
using System.Linq;

const int Side = 300;
var random = new Random(7);
var towns = new Town[Side * Side];
for (int i = 0; i < towns.Length; i++)
    towns[i] = new Town(i, i % Side + random.NextDouble(), i / Side + random.NextDouble());

var roads = new List<Road>();
foreach (var town in towns)
    foreach (int step in (ReadOnlySpan<int>)[1, Side, Side + 1])
        if (town.Id + step < towns.Length && random.Next(10) < 8)
        {
            var other = towns[town.Id + step];
            var road = new Road(town, other, (int)(100 * Math.Sqrt(Math.Pow(town.X - other.X, 2) + Math.Pow(town.Y - other.Y, 2))));
            roads.Add(road);
            town.Roads.Add(road);
            other.Roads.Add(road);
        }

long travelled = 0;
for (int trip = 0; trip < 8; trip++)
{
    var distances = new Dictionary<Town, int>();
    var frontier = new PriorityQueue<Town, int>();
    frontier.Enqueue(towns[random.Next(towns.Length)], 0);
    while (frontier.TryDequeue(out var town, out int distance))
        if (distances.TryAdd(town, distance))
            foreach (var road in town.Roads)
                if (road.Beyond(town) is var next && !distances.ContainsKey(next))
                    frontier.Enqueue(next, distance + road.Length);
    travelled += distances.Values.Max();
}
Console.WriteLine($"{roads.Count} roads, farthest trips {travelled}");

int[] parents = [.. Enumerable.Range(0, towns.Length)];
long paved = 0;
foreach (var road in roads.OrderBy(r => r.Length))
    if ((Root(road.From.Id), Root(road.To.Id)) is var (a, b) && a != b)
    {
        parents[a] = b;
        paved += road.Length;
    }
Console.WriteLine($"spanning tree {paved}, {towns.GroupBy(t => Root(t.Id)).Count()} components");

int Root(int id)
{
    while (parents[id] != id)
        id = parents[id] = parents[parents[id]];
    return id;
}

class Town(int id, double x, double y)
{
    public int Id => id;
    public double X => x;
    public double Y => y;
    public List<Road> Roads { get; } = [];
}

record Road(Town From, Town To, int Length)
{
    public Town Beyond(Town town) => town == From ? To : From;
}
