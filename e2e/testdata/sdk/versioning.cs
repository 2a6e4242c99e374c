// NuGet.Versioning parses, orders and matches versions.
using System;
using System.Linq;
using NuGet.Versioning;

var versions = "2.0.0 1.0.0-rc.10 1.10 1.0.0-rc.2+build.5 1.2.3.4 1.0.0".Split(' ').Select(NuGetVersion.Parse).ToList();
Console.WriteLine(string.Join(" < ", versions.Order().Select(v => v.ToFullString())));
foreach (VersionRange range in new[] { "[1.1, 2.0)", "1.*", "1.0.0-rc.*", "(2.0,)" }.Select(text => VersionRange.Parse(text)))
    Console.WriteLine($"{range.PrettyPrint()}: {range.FindBestMatch(versions)}");
try { NuGetVersion.Parse("1..2"); }
catch (ArgumentException e) { Console.WriteLine(e.Message); }
