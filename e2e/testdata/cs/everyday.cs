// A little of each library that ordinary programs use.
using System;
using System.Buffers;
using System.Buffers.Binary;
using System.Collections;
using System.Collections.Frozen;
using System.Collections.Generic;
using System.Collections.Immutable;
using System.Collections.ObjectModel;
using System.ComponentModel;
using System.ComponentModel.DataAnnotations;
using System.Data;
using System.Formats.Asn1;
using System.Formats.Tar;
using System.Globalization;
using System.IO;
using System.Linq;
using System.Net;
using System.Numerics;
using System.Runtime.Serialization;
using System.Runtime.Serialization.Json;
using System.Text;
using System.Text.Json;
using System.Text.Json.Nodes;
using System.Text.Json.Serialization;
using System.Transactions;
using System.Xml;
using System.Xml.Linq;
using System.Xml.Schema;
using System.Xml.XPath;

static class Program
{
    static void Show(string name, Func<object> f)
    {
        try { Console.WriteLine($"{name}: {f()}"); }
        catch (Exception e) { Console.WriteLine($"{name}: {e.GetType()}: {e.Message}"); }
    }

    static string Join<T>(IEnumerable<T> items) => string.Join(" ", items);

    static void Main()
    {
        Collections();
        Numbers();
        Text();
        Documents();
        Components();
    }

    static void Collections()
    {
        Show("immutable", () => Join(ImmutableSortedDictionary<int, string>.Empty.Add(2, "b").Add(1, "a").SetItem(2, "c")) + Join(ImmutableList.Create(3, 1, 2).Sort().RemoveAt(0)));
        Show("frozen", () => "one two three four five six seven eight nine ten eleven".Split(' ').ToFrozenDictionary(s => s, s => s.Length, StringComparer.OrdinalIgnoreCase)["SEVEN"]);
        Show("priority", () => { var q = new PriorityQueue<char, double>([('a', 2.5), ('b', -1), ('c', 0)]); return $"{q.Dequeue()}{q.Dequeue()}"; });
        Show("span lookup", () => new Dictionary<string, int> { ["key"] = 1 }.GetAlternateLookup<ReadOnlySpan<char>>()["a key".AsSpan(2)]);
        Show("old", () => (new Hashtable { [1] = "x" }[1], new ArrayList { 3, 1 }.ToArray(typeof(int)).GetValue(1), new BitArray(70, true).LeftShift(3)[2]));
        Show("observable", () => { var c = new ObservableCollection<int> { 1, 2 }; object seen = null; c.CollectionChanged += (_, e) => seen = e.Action; c.Move(0, 1); return seen; });
        Show("queryable", () => Join(Enumerable.Range(1, 9).AsQueryable().Where(n => n % 2 == 1).GroupBy(n => n / 4).Select(g => g.Sum())));
        Show("sequence", () => { var r = new SequenceReader<byte>(new([1, 2, 0, 4])); r.TryReadTo(out ReadOnlySpan<byte> head, 0); return BinaryPrimitives.ReadInt16BigEndian(head); });
    }

    static void Numbers()
    {
        Show("big", () => (BigInteger.ModPow(3, BigInteger.Pow(10, 30), 1_000_000_007), BigInteger.Parse("123456789012345678901234567890") / 97));
        Show("wide", () => (Int128.MaxValue / 12345, (UInt128)1e30, (Half)0.1 + (Half)2, decimal.Round(22m / 7m, 20)));
        Show("complex", () => Complex.Sqrt(-4) * Complex.ImaginaryOne);
        Show("geometry", () => (Vector3.Cross(Vector3.UnitX, new(1, 2, 3)), Vector4.Transform(Vector4.One, Matrix4x4.CreateScale(2) * Matrix4x4.CreateTranslation(1, 2, 3)), Quaternion.Identity.Length()));
        Show("inverse", () => Matrix4x4.Invert(Matrix4x4.CreateScale(4), out var m) ? m.M22 : 0);
        Show("random", () => { var r = new Random(7); return (r.Next(), r.NextDouble(), r.NextInt64(100)); });
        Show("dates", () => (DateTime.ParseExact("2024-02-29 13:05", "yyyy-MM-dd HH:mm", null).AddYears(1).ToString("R"), new DateOnly(2020, 12, 31).DayOfYear, ISOWeek.GetWeekOfYear(new DateTime(2021, 1, 3))));
        Show("calendars", () => (new HebrewCalendar().GetYear(new DateTime(2000, 1, 1)), new PersianCalendar().GetYear(new DateTime(2000, 1, 1))));
    }

    static void Text()
    {
        Show("encodings", () => Join(new[] { Encoding.UTF8, Encoding.BigEndianUnicode, Encoding.UTF32, Encoding.Latin1, Encoding.ASCII }.Select(e => Convert.ToHexString(e.GetBytes("é😀")))));
        Show("code pages", () => Join(new[] { 1251, 932 }.Select(page => CodePagesEncodingProvider.Instance.GetEncoding(page).GetString([0x82, 0xA0]))));
        Show("graphemes", () => (new StringInfo("e\u0301👩‍👩‍👧").LengthInTextElements, "Straße ǆ".ToUpperInvariant(), char.GetUnicodeCategory('€')));
        Show("builder", () => new StringBuilder().Append('x', 3).AppendFormat("{0,6:F2}", Math.PI).Insert(1, 42).Replace("x", "yz").AppendJoin('-', 1, 2));
        Show("search", () => "the quick brown fox".AsSpan().IndexOfAny(SearchValues.Create(["FOX", "brown"], StringComparison.OrdinalIgnoreCase)));
        Show("URI", () => new Uri(new Uri("https://user@bücher.example:8443/a/b/c?q=1"), "../d e#f") is var u ? (u.AbsoluteUri, u.IdnHost) : default);
        Show("web", () => (WebUtility.HtmlEncode("<é&>"), System.Web.HttpUtility.ParseQueryString("a=1&b=x+y")["b"], IPNetwork.Parse("10.0.0.0/8").Contains(IPAddress.Parse("10.1.2.3"))));
        Show("GUID", () => Guid.Parse("{00112233-4455-6677-8899-aabbccddeeff}").ToString("X"));
    }

    [JsonDerivedType(typeof(Circle), "circle")]
    public record Shape([property: JsonConverter(typeof(JsonStringEnumConverter))] DayOfWeek Day);
    public record Circle(DayOfWeek Day, double Radius, ImmutableArray<int?> Marks) : Shape(Day);

    [DataContract(Namespace = "")]
    public class Order
    {
        [DataMember, Range(1, 9), DefaultValue(1), DisplayName("How many")] public int Count { get; set; }
        [DataMember, Required] public List<string> Notes { get; set; }
    }

    static string Written(Action<Stream> write)
    {
        var stream = new MemoryStream();
        write(stream);
        return Encoding.UTF8.GetString(stream.ToArray());
    }

    static void Documents()
    {
        var order = new Order { Count = 2, Notes = ["soon"] };
        Show("JSON", () => JsonSerializer.Serialize(JsonSerializer.Deserialize<Shape>("""{"$type":"circle","Day":"Friday","Radius":1.5,"Marks":[1,null]}""")));
        Show("bad JSON", () => JsonSerializer.Deserialize<Order>("""{"Count":"x"}"""));
        Show("JSON nodes", () => { var n = JsonNode.Parse("""{"a":[1,2]}"""); n["b"] = n["a"][1].GetValue<int>() + 1; return n.ToJsonString(); });
        Show("contract", () => Written(s => new DataContractSerializer(typeof(Order)).WriteObject(s, order)));
        Show("JSON contract", () => ((Order)new DataContractJsonSerializer(typeof(Order)).ReadObject(new MemoryStream("""{"Count":3,"Notes":["a"]}"""u8.ToArray()))).Notes[0]);
        Show("LINQ to XML", () => XElement.Parse("<a><b n='1'/><b n='2'>t</b></a>").XPathSelectElement("b[@n>1]"));
        Show("schema", () =>
        {
            var schemas = new XmlSchemaSet();
            schemas.Add("", XmlReader.Create(new StringReader("<schema xmlns='http://www.w3.org/2001/XMLSchema'><element name='n' type='int'/></schema>")));
            XDocument.Parse("<n>x</n>").Validate(schemas, null);
            return "valid";
        });
        Show("ASN.1", () => { var w = new AsnWriter(AsnEncodingRules.DER); using (w.PushSequence()) w.WriteObjectIdentifier("1.2.840"); return Convert.ToHexString(w.Encode()); });
        Show("tar", () =>
        {
            var stream = new MemoryStream();
            using (var w = new TarWriter(stream, leaveOpen: true)) w.WriteEntry(new PaxTarEntry(TarEntryType.Directory, "folder"));
            stream.Position = 0;
            return new TarReader(stream).GetNextEntry().Name;
        });
    }

    static void Components()
    {
        Show("converters", () => (TypeDescriptor.GetConverter(typeof(TimeSpan?)).ConvertFromString("1:02"), TypeDescriptor.GetConverter(typeof(System.Drawing.Color)).ConvertFromString("#FF0000")));
        Show("descriptors", () => Join(TypeDescriptor.GetProperties(typeof(Order)).Cast<PropertyDescriptor>().Select(p => p.DisplayName)));
        Show("validation", () => { var found = new List<ValidationResult>(); var o = new Order(); Validator.TryValidateObject(o, new(o), found, true); return Join(found); });
        Show("table", () =>
        {
            var table = new DataTable("t") { Columns = { { "n", typeof(int) }, { "price", typeof(decimal) }, { "total", typeof(decimal), "n * price" } } };
            table.Rows.Add(2, 1.25m);
            table.Rows.Add(3, 4m);
            return (table.Compute("sum(total)", "n > 0"), table.Select("total > 3", "n desc").Length, Written(table.WriteXml).Length);
        });
        Show("transaction", () => { using var scope = new TransactionScope(); return Transaction.Current.TransactionInformation.Status; });
        Show("Visual Basic", () => Microsoft.VisualBasic.CompilerServices.Operators.AddObject("2", 3.5));
    }
}
