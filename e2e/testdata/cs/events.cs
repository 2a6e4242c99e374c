// EventSource is on by default, with the library's own sources.
using System;
using System.Buffers;
using System.Collections.Concurrent;
using System.Collections.Generic;
using System.Diagnostics.Tracing;
using System.Linq;
using System.Threading;
using System.Threading.Tasks;

Console.WriteLine(string.Join(" ", EventSource.GetSources().Select(s => s.Name).Where(n => n is "System.Runtime" or "Microsoft-Windows-DotNETRuntime").Order(StringComparer.Ordinal)));
using (var listener = new Listener())
{
    Console.WriteLine(Orders.Log.IsEnabled());
    Orders.Log.Placed("tea", 2);
    Orders.Log.Write("Described", new { Price = 4.5 });
    ArrayPool<byte>.Shared.Rent(100);
    await Task.Run(() => Task.Delay(1));
    Console.WriteLine(listener.Counted.Wait(60_000));
    foreach (string name in new[] { "BufferRented", "TaskScheduled", "gc-heap-size", "threadpool-thread-count", "assembly-count" })
        Console.WriteLine($"{name}: {listener.Heard.ContainsKey(name)}");
    Console.WriteLine($"errors: {listener.Errors}");
}
Console.WriteLine(Orders.Log.IsEnabled());

[EventSource(Name = "Orders")]
sealed class Orders : EventSource
{
    public static readonly Orders Log = new();

    [Event(1)]
    public void Placed(string item, int count) => WriteEvent(1, item, count);
}

sealed class Listener : EventListener
{
    public readonly ConcurrentDictionary<string, bool> Heard = new();
    public readonly ManualResetEventSlim Counted = new();
    public string Errors = "";

    protected override void OnEventSourceCreated(EventSource source)
    {
        const EventKeywords Threading = (EventKeywords)0x10000;
        if (source.Name == "Microsoft-Windows-DotNETRuntime") EnableEvents(source, EventLevel.Informational, Threading);
        else if (source.Name == "System.Runtime") EnableEvents(source, EventLevel.Verbose, EventKeywords.None, new Dictionary<string, string> { ["EventCounterIntervalSec"] = "0.05" });
        else if (source.Name is "Orders" or "System.Buffers.ArrayPoolEventSource" or "System.Threading.Tasks.TplEventSource") EnableEvents(source, EventLevel.Verbose, (EventKeywords)3);
    }

    protected override void OnEventWritten(EventWrittenEventArgs e)
    {
        if (e.EventSource.Name == "Orders") Console.WriteLine($"{e.EventName}({string.Join(", ", e.Payload)})");
        if (e.EventId == 0) Errors += e.Message;
        string name = e.EventName == "EventCounters" ? (string)((IDictionary<string, object>)e.Payload[0])["Name"] : e.EventName ?? "";
        if (!Heard.TryAdd(name, true) && name == "cpu-usage") Counted.Set();
    }
}
