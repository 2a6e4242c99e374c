// Json.NET makes its accessors with DynamicMethod.
using System;
using System.Collections.Generic;
using System.Linq;
using Newtonsoft.Json;
using Newtonsoft.Json.Converters;
using Newtonsoft.Json.Linq;
using Newtonsoft.Json.Serialization;

var settings = new JsonSerializerSettings
{
    Formatting = Formatting.Indented,
    ContractResolver = new CamelCasePropertyNamesContractResolver(),
    Converters = { new StringEnumConverter() },
    PreserveReferencesHandling = PreserveReferencesHandling.Objects,
};
var shop = new Shop { Opened = new DateTime(2020, 2, 29, 8, 0, 0, DateTimeKind.Utc), Stock = { ["tea"] = new(2.5m, DayOfWeek.Monday, null) } };
shop.Parent = shop;
string text = JsonConvert.SerializeObject(shop, settings);
Console.WriteLine(text);
Shop back = JsonConvert.DeserializeObject<Shop>(text, settings);
Console.WriteLine($"{back.Parent == back} {back.Opened:O} {back.Stock["tea"]}");

JObject tree = JObject.Parse("{ rows: [ { n: 1, s: 'a' }, { n: 2e3, s: 'b' }, { n: 123456789012345678901234567890 } ] }");
Console.WriteLine(string.Join(" ", tree.SelectTokens("$.rows[?(@.n > 1)].n").Select(n => n.Type)));
dynamic loose = tree;
loose.extra = loose.rows[0].n + 1;
Console.WriteLine(tree.ToString(Formatting.None));
Console.WriteLine(JsonConvert.DeserializeXNode("{ a: { '@b': 1, c: [1, 2] } }"));
try { JsonConvert.DeserializeObject<Shop>("{ Opened: [ }"); }
catch (JsonException e) { Console.WriteLine(e.Message); }

record struct Item(decimal Price, DayOfWeek Delivery, int? Shelf);

class Shop
{
    public Shop Parent;
    [JsonProperty("since")] public DateTime Opened { get; set; }
    public Dictionary<string, Item> Stock { get; } = [];
}
