// Searches, splits and rewrites text with each of Regex's engines: the interpreter, the compiler and the automaton.
using System;
using System.Linq;
using System.Text.RegularExpressions;

var random = new Random(9);
string[] words = "Sherlock walked slowly along the river while Watson was reading nothing interesting in the morning paper".Split(' ');
string text = string.Concat(Enumerable.Range(0, 40_000).Select(_ => random.Next(40) switch
{
    0 => $"{Word()}.{Word()}@example.com ",
    1 => $"https://example.org/{Word()}?page={random.Next(99)} ",
    2 => $"192.0.2.{random.Next(256)} ",
    3 => $"{random.Next(1990, 2030)}-{random.Next(1, 13):00}-{random.Next(1, 29):00}.\n",
    _ => Word() + " ",
}));
string[] patterns =
[
    @"[\w.+-]+@[\w.-]+\.\w+",
    @"\w+://[^/\s?#]+[^\s?#]+(?:\?[^\s#]*)?",
    @"(?:(?:25[0-5]|2[0-4]\d|1?\d?\d)\.){3}(?:25[0-5]|2[0-4]\d|1?\d?\d)",
    @"(?i)sherlock|watson|river",
    @"\b\w+ing\b",
    @"(?<year>\d{4})-(?<month>\d\d)-(?<day>\d\d)",
];
foreach (RegexOptions engine in new[] { RegexOptions.None, RegexOptions.Compiled, RegexOptions.NonBacktracking })
{
    Regex[] searches = patterns.Select(pattern => new Regex(pattern, engine | RegexOptions.CultureInvariant)).ToArray();
    long matches = 0, length = 0;
    for (int round = 0; round < 20; round++)
    {
        matches += searches.Sum(search => search.Count(text));
        length += searches[^1].Replace(text, "${day}/${month}/${year}").Length + searches[3].Split(text).Length;
    }
    Console.WriteLine($"{engine}: {matches} matches, {length}");
}

string Word() => words[random.Next(words.Length)];
