// Writes a catalogue as XML, and reads it with LINQ to XML, XPath, XmlSerializer and a stylesheet.
using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Xml;
using System.Xml.Linq;
using System.Xml.Serialization;
using System.Xml.Xsl;

var random = new Random(13);
var catalogue = new Catalogue();
for (int id = 0; id < 500; id++)
    catalogue.Books.Add(new Book { Id = id, Title = $"Tom & Jerry, part {random.Next(999)}", Year = 1950 + random.Next(70), Price = random.Next(9999) / 100m, Authors = ["a" + random.Next(99), "b" + random.Next(99)] });
var serializer = new XmlSerializer(typeof(Catalogue));
var stylesheet = new XslCompiledTransform();
stylesheet.Load(XmlReader.Create(new StringReader("""
    <xsl:stylesheet version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform">
      <xsl:template match="/">
        <ul><xsl:for-each select="//Book[Year > 1980]"><xsl:sort select="Price" data-type="number"/><li id="{@Id}"><xsl:value-of select="Title"/></li></xsl:for-each></ul>
      </xsl:template>
    </xsl:stylesheet>
    """)));
long years = 0, cheap = 0, decades = 0, written = 0;
for (int round = 0; round < 150; round++)
{
    var writer = new StringWriter();
    serializer.Serialize(writer, catalogue);
    string xml = writer.ToString();
    years += ((Catalogue)serializer.Deserialize(new StringReader(xml))).Books.Sum(book => book.Year);
    decades += XDocument.Parse(xml).Descendants("Book").GroupBy(book => (int)book.Element("Year") / 10).Count();

    var document = new XmlDocument();
    document.LoadXml(xml);
    cheap += document.SelectNodes("//Book[Price < 20 and starts-with(Authors/string, 'a1')]").Count;
    var page = new StringWriter();
    stylesheet.Transform(document, null, page);
    written += page.ToString().Length;
}
Console.WriteLine($"{years} years, {decades} decades, {cheap} cheap books, {written} characters");

public class Catalogue
{
    public List<Book> Books { get; } = [];
}

public class Book
{
    [XmlAttribute] public int Id { get; set; }
    public string Title { get; set; }
    public int Year { get; set; }
    public decimal Price { get; set; }
    public string[] Authors { get; set; }
}
