// Renders generated Markdown pages to HTML, with tables, footnotes and the other usual extensions.
// Libraries: Markdig.Signed.dll
using System;
using System.Linq;
using System.Text;
using Markdig;

var random = new Random(5);
string[] words = "the a runtime compiles every method once and keeps its code while threads allocate small objects in regions".Split(' ');
var pipeline = new MarkdownPipelineBuilder().UseAdvancedExtensions().Build();
string[] pages = Enumerable.Range(0, 40).Select(_ => Page()).ToArray();
long html = 0, plain = 0;
for (int round = 0; round < 25; round++)
{
    html += pages.Sum(page => Markdown.ToHtml(page, pipeline).Length);
    plain += Markdown.ToPlainText(pages[round], pipeline).Length;
}
Console.WriteLine($"{html} characters of HTML, {plain} of plain text");

string Word() => words[random.Next(words.Length)];

string Sentence() => string.Join(' ', Enumerable.Range(0, 6 + random.Next(12)).Select(_ => random.Next(24) switch
{
    0 => $"*{Word()}*",
    1 => $"**{Word()} {Word()}**",
    2 => $"`{Word()}<T>()`",
    3 => $"[{Word()}](/docs/{Word()}.html \"{Word()}\")",
    4 => "&amp;",
    _ => Word(),
})) + ".";

string Page()
{
    var page = new StringBuilder();
    for (int section = 0; section < 12; section++)
    {
        page.Append($"## {Word()} {Word()} {section}\n\n{Sentence()} {Sentence()}\n{Sentence()}[^{section}]\n\n");
        page.Append(random.Next(4) switch
        {
            0 => $"- {Sentence()}\n  1. {Sentence()}\n  2. {Sentence()}\n- [x] {Sentence()}\n",
            1 => $"| Name | Use |\n|---|--:|\n| {Word()} | {Sentence()} |\n| {Word()} | {Sentence()} |\n",
            2 => $"```csharp\nif (a < b && c > d)\n    Run(\"{Word()}\");\n```\n",
            _ => $"> {Sentence()}\n> ~~{Word()}~~ {Sentence()}\n",
        });
        page.Append($"\n[^{section}]: {Sentence()}\n\n");
    }
    return page.ToString();
}
