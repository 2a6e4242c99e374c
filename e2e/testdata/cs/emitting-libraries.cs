// The parts of the framework that make code once the runtime says that it can.
using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Linq.Expressions;
using System.Reflection;
using System.Runtime.CompilerServices;
using System.Runtime.Serialization;
using System.Text.Json;
using System.Text.RegularExpressions;
using System.Xml;
using System.Xml.Serialization;
using System.Xml.Xsl;

public class Order
{
    public int Id { get; set; }
    public List<string> Items { get; set; }
    public bool TryFirst(out string item, ref int count) { item = Items[0]; return ++count > 0; }
    public override string ToString() => $"{Id} {string.Join("+", Items)}";
}

// Only the generated serializer keeps the order of mixed text, and heeds a Specified member when it reads.
public class Paragraph
{
    [XmlText(typeof(string)), XmlElement("n", typeof(int))] public object[] Parts;
    [XmlAttribute] public int Indent;
    [XmlIgnore] public bool IndentSpecified;
}

interface IStore<T>
{
    bool TryGet<TKey>(TKey key, out T value) where TKey : struct;
    event Action Changed;
    T this[int index] { get; }
}

class Recorder : DispatchProxy
{
    protected override object Invoke(MethodInfo method, object[] args)
    {
        Console.Write($"{method} ");
        if (method.Name != "TryGet") return method.ReturnType == typeof(string) ? "item" : null;
        args[1] = $"at {args[0]}";
        return true;
    }
}

public static class EmittingLibraries
{
    static readonly Order Sample = new() { Id = 7, Items = ["tea", "jam"] };

    // No Func or Action has these signatures, so the library needs new delegate types.
    static void CustomDelegates()
    {
        ParameterExpression counter = Expression.Parameter(typeof(int).MakeByRefType());
        object[] args = [41];
        Expression.Lambda(Expression.Block(typeof(void), Expression.PreIncrementAssign(counter)), counter).Compile().DynamicInvoke(args);
        Console.WriteLine(args[0]);

        ParameterExpression[] many = Enumerable.Range(0, 20).Select(_ => Expression.Parameter(typeof(long))).ToArray();
        Delegate sum = Expression.Lambda(many.Aggregate<Expression>(Expression.Add), many).Compile();
        Console.WriteLine($"{sum.GetType()} {sum.GetType().IsGenericType}");
        Console.WriteLine(sum.DynamicInvoke(Enumerable.Range(1, 20).Select(i => (object)(long)i).ToArray()));
        Console.WriteLine(Expression.GetDelegateType(typeof(void*), typeof(int**), typeof(Span<byte>).MakeByRefType(), typeof(void)).GetMethod("Invoke"));

        int count = 1;
        bool found = ((dynamic)Sample).TryFirst(out string item, ref count);
        Console.WriteLine($"{found} {item} {count}");
    }

    static void Expressions()
    {
        var unwrapping = Expression.TryCatch(Expression.Throw(Expression.Constant(new RuntimeWrappedException("text")), typeof(string)),
            Expression.Catch(typeof(Exception), Expression.Constant("wrapped")), Expression.Catch(typeof(string), Expression.Constant("unwrapped")));
        Console.WriteLine(Expression.Lambda<Func<string>>(unwrapping).Compile()());
        var tooMany = Enumerable.Range(0, ushort.MaxValue).Select(_ => Expression.Parameter(typeof(int))).ToArray();
        try { Expression.Lambda(tooMany[0], tooMany).Compile(); }
        catch (InvalidProgramException) { Console.WriteLine("too many parameters"); }
        Expression<Func<int, Func<int, int?>>> nested = x => y => x > y ? new[] { x, y }.Sum(z => z * x) : null;
        Console.WriteLine($"{nested.Compile()(5)(2)} {nested.Compile(preferInterpretation: true)(5)(2)}");
        Console.WriteLine(string.Join(",", Sample.Items.AsQueryable().OrderBy(s => s).Select(s => new { s, s.Length })));
    }

    // After its first calls, reflection emits an invoker.
    static void Invokers()
    {
        MethodInfo method = typeof(Order).GetMethod("TryFirst");
        ConstructorInfo constructor = typeof(TimeSpan).GetConstructor([typeof(int), typeof(int), typeof(int)]);
        object[] args = [null, 0];
        for (int i = 0; i < 4; i++)
        {
            Console.Write($"{method.Invoke(Sample, args)} {args[0]} {args[1]} {constructor.Invoke([i, 2, 3])} ");
            try { method.Invoke(new Order(), args); }
            catch (TargetInvocationException e) { Console.WriteLine(e.InnerException.GetType().Name); }
        }
    }

    static void Proxies()
    {
        var store = DispatchProxy.Create<IStore<string>, Recorder>();
        store.Changed += null;
        Console.WriteLine($"{store.TryGet(1.5, out string value)} {value} {store[0]}");
    }

    static void Serializers()
    {
        Console.WriteLine(JsonSerializer.Deserialize<Order>(JsonSerializer.Serialize(Sample)));

        var contract = new DataContractSerializer(typeof(Order));
        var bytes = new MemoryStream();
        contract.WriteObject(bytes, Sample);
        bytes.Position = 0;
        Console.WriteLine(contract.ReadObject(bytes));

        var serializer = new XmlSerializer(typeof(Order));
        var xml = new StringWriter();
        serializer.Serialize(xml, Sample);
        Console.WriteLine(serializer.Deserialize(new StringReader(xml.ToString())));

        var paragraph = (Paragraph)new XmlSerializer(typeof(Paragraph)).Deserialize(new StringReader("<Paragraph Indent='2'>a<n>1</n>b</Paragraph>"));
        Console.WriteLine($"{string.Join("|", paragraph.Parts)} {paragraph.IndentSpecified}");

        var transform = new XslCompiledTransform();
        transform.Load(XmlReader.Create(new StringReader("""
            <stylesheet version="1.0" xmlns="http://www.w3.org/1999/XSL/Transform">
              <output method="text"/>
              <template match="/"><apply-templates select="//string"><sort select="."/></apply-templates></template>
              <template match="string"><value-of select="concat(position(), '=', ., ';')"/></template>
            </stylesheet>
            """)));
        transform.Transform(XmlReader.Create(new StringReader(xml.ToString())), null, Console.Out);
        Console.WriteLine();
    }

    static void Main()
    {
        Console.WriteLine($"{RuntimeFeature.IsDynamicCodeSupported} {RuntimeFeature.IsDynamicCodeCompiled}");
        CustomDelegates();
        Expressions();
        Invokers();
        Proxies();
        Serializers();
        Console.WriteLine(new Regex(@"(?<=\s)(\w)(\w*?)\1\b", RegexOptions.Compiled | RegexOptions.IgnoreCase).Replace("a Level test, so high", "[$2]"));
    }
}
