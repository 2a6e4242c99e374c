// Sorts 200,000 names and titles in many scripts as several cultures do, and then groups and searches them.
using System;
using System.Collections.Generic;
using System.Globalization;
using System.Linq;

string[][] syllables =
[
    "an ber cal der el fi gor han in jo ka lo man nor ol per qui ros son ter un vi wil y zo th sh".Split(' '),
    "é è ça eau lle mü ß sch ö ña ão či ř ło ż å ø æ ğı ươ ế an ber la ma ri to".Split(' '),
    "ан бо ва го де ёж за ий ко ло ми но ов пе ру ск ти ша юр як".Split(' '),
    "α βά γε δή θε κο λύ μα νι πό ρα σο τη φί ως".Split(' '),
    "ال مد بن سا عي ري أم نو كر حس".Split(' '),
    "रा म कु मा र श र्मा सिं ह प्रि या".Split(' '),
    "王 李 张 山 田 中 京 海 国 大 学 さ く ら が コ ー ヒ ジ".Split(' '),
    "김 이 박 최 정 민 서 준 지 현 우 영".Split(' '),
];
string[] separators = [" ", " ", " ", "-", ", ", "_", "'", " 😀 "];

var random = new Random(1);
string[] names = [.. Enumerable.Range(0, 200_000).Select(_ => Name())];

foreach (var (culture, options) in new[]
{
    ("", CompareOptions.None), ("en-US", CompareOptions.IgnoreCase), ("de-DE", CompareOptions.IgnoreNonSpace),
    ("sv-SE", CompareOptions.None), ("ru-RU", CompareOptions.None), ("ja-JP", CompareOptions.None),
})
{
    var sorted = names.Order(StringComparer.Create(new CultureInfo(culture), options));
    Console.WriteLine($"{culture} {options}: {sorted.Aggregate(0u, (digest, name) => name.Aggregate(digest, (d, c) => d * 31 + c))}");
}

var german = new CultureInfo("de-DE").CompareInfo;
Console.WriteLine(new HashSet<string>(names, german.GetStringComparer(CompareOptions.IgnoreCase)).Count);
Console.WriteLine(names.Count(name => german.IsPrefix(name, "ber", CompareOptions.IgnoreCase)));
Console.WriteLine(names.Count(name => german.IndexOf(name, "mu", CompareOptions.IgnoreCase | CompareOptions.IgnoreNonSpace) >= 0));

string Name()
{
    string[] script = syllables[Math.Max(random.Next(-4, syllables.Length), 0)];
    string name = Word(script);
    for (int words = random.Next(3); words > 0; words--)
        name += separators[random.Next(separators.Length)] + Word(script);
    return random.Next(6) == 0 ? $"{name} {random.Next(1000)}" : name;
}

string Word(string[] script)
{
    string word = string.Concat(Enumerable.Range(0, random.Next(2, 5)).Select(_ => script[random.Next(script.Length)]));
    return random.Next(2) == 0 ? word : char.ToUpperInvariant(word[0]) + word[1..];
}
