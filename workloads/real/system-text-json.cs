// Passes a feed of posts through System.Text.Json: as records, as a document and as nodes.
using System;
using System.Collections.Generic;
using System.Linq;
using System.Text.Json;
using System.Text.Json.Nodes;
using System.Text.Json.Serialization;

var random = new Random(7);
var options = new JsonSerializerOptions(JsonSerializerDefaults.Web) { Converters = { new JsonStringEnumConverter() } };
Post[] feed = Enumerable.Range(0, 200).Select(id => new Post(
    new Guid(id, 0, 0, new byte[8]),
    new Author("user" + random.Next(500), random.Next(100_000), random.Next(5) == 0),
    $"Post {id} says <hello> to caf\u00e9 number {random.Next()}",
    DateTimeOffset.UnixEpoch.AddSeconds(random.Next()),
    (Audience)random.Next(3),
    Enumerable.Range(0, random.Next(5)).Select(_ => "tag" + random.Next(50)).ToList(),
    new() { ["likes"] = random.Next(999), ["shares"] = random.Next(99) },
    random.Next(2) == 0 ? null : [random.Next(9000) / 100.0, random.Next(18000) / 100.0])).ToArray();
long likes = 0, followers = 0, written = 0;
for (int round = 0; round < 900; round++)
{
    byte[] json = JsonSerializer.SerializeToUtf8Bytes(feed, options);
    likes += JsonSerializer.Deserialize<Post[]>(json, options).Sum(post => post.Counts["likes"]);
    using JsonDocument document = JsonDocument.Parse(json);
    followers += document.RootElement.EnumerateArray().Sum(post => post.GetProperty("author").GetProperty("followers").GetInt32());
    if (round % 4 == 0)
    {
        JsonArray posts = JsonNode.Parse(json).AsArray();
        foreach (JsonNode post in posts)
            post["counts"]["views"] = round;
        written += posts.ToJsonString().Length;
    }
}
Console.WriteLine($"{likes} likes, {followers} followers, {written} characters");

enum Audience { Everyone, Friends, Nobody }

record Author(string Name, int Followers, bool Verified);

record Post(Guid Id, Author Author, string Text, DateTimeOffset Time, Audience Audience, List<string> Tags, Dictionary<string, int> Counts, double[] Place);
