// Parses, binds and emits a generated project several times over, as an editor or a build server does.
// Libraries: Microsoft.CodeAnalysis.dll Microsoft.CodeAnalysis.CSharp.dll
using System;
using System.IO;
using System.Linq;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp;
using Microsoft.CodeAnalysis.CSharp.Syntax;

string framework = Path.GetDirectoryName(typeof(object).Assembly.Location);
string[] assemblies = ["System.Private.CoreLib", "System.Runtime", "System.Linq", "System.Collections"];
var references = assemblies.Select(name => MetadataReference.CreateFromFile(Path.Combine(framework, name + ".dll"))).ToArray();
var options = new CSharpCompilationOptions(OutputKind.DynamicallyLinkedLibrary, optimizationLevel: OptimizationLevel.Release,
    concurrentBuild: false, deterministic: true, nullableContextOptions: NullableContextOptions.Enable);
long emitted = 0, calls = 0, diagnostics = 0;
for (int round = 0; round < 8; round++)
{
    var trees = Enumerable.Range(round * 100, 20).Select(n => CSharpSyntaxTree.ParseText(Source(n))).ToArray();
    var compilation = CSharpCompilation.Create("Shop", trees, references, options);
    var image = new MemoryStream();
    var result = compilation.Emit(image);
    emitted += result.Success ? 1 : 0;
    diagnostics += result.Diagnostics.Length;
    foreach (var tree in trees.Take(5))
    {
        var model = compilation.GetSemanticModel(tree);
        calls += tree.GetRoot().DescendantNodes().OfType<InvocationExpressionSyntax>().Count(call => model.GetSymbolInfo(call).Symbol is IMethodSymbol);
    }
}
Console.WriteLine($"{emitted} assemblies, {diagnostics} diagnostics, {calls} calls bound");

static string Source(int n) => $$"""
    using System;
    using System.Collections.Generic;
    using System.Linq;
    using System.Threading.Tasks;

    namespace Shop.Part{{n}};

    public enum State { New, Paid, Sent, Lost }
    public sealed record Line(string Product, int Count, decimal Price);
    public interface IStore<T> where T : class { Task<T?> FindAsync(int id); IEnumerable<T> All(); }

    public class Order(int id, State state)
    {
        public int Id { get; } = id;
        public State State { get; set; } = state;
        public List<Line> Lines { get; } = [];
        public decimal Total => Lines.Sum(line => line.Count * line.Price);
        public override string ToString() => $"Order {Id}: {State} {Total:F2}";
    }

    public class Reports(IStore<Order> store)
    {
        public async Task<string> DescribeAsync(int id)
        {
            try
            {
                return await store.FindAsync(id + {{n}}) switch
                {
                    null => "missing",
                    { State: State.Lost, Total: > {{n}} } order => $"claim for {order}",
                    { Lines: [var only] } => only.Product,
                    var order => string.Join(", ", order.Lines.Select((line, i) => $"{i}. {line.Product}")),
                };
            }
            catch (InvalidOperationException e) when (e.Message.Length > 0) { return e.Message; }
        }

        public Dictionary<string, int> Best(int most) =>
            (from order in store.All() where order.State != State.New from line in order.Lines
             group line.Count by line.Product into sold orderby sold.Sum() descending select (sold.Key, Count: sold.Sum()))
            .Take(most).ToDictionary(pair => pair.Key, pair => pair.Count);

        public static IEnumerable<int[]> Batches(int[] items, int size)
        {
            for (int start = 0; start < items.Length; start += size)
                yield return items[start..Math.Min(start + size, items.Length)];
        }
    }
    """;
