using System.Text.Json;

public record Order(string Item, int Count);

public static class Orders
{
    public static string Double(string json)
    {
        Order order = JsonSerializer.Deserialize<Order>(json);
        return JsonSerializer.Serialize(order with { Count = 2 * order.Count });
    }

    public static long Compiled() => System.Runtime.JitInfo.GetCompiledMethodCount();
}
