using System.Runtime.CompilerServices;

public static class Library
{
    public static int Starts;

    [ModuleInitializer]
    internal static void Start() => Starts++;

    public static int Parse(string text)
    {
        if (text.Length > 1)
            throw new FormatException("too long");
        return text[0] - '0';
    }

    public static async Task<int> ParseLater(string text)
    {
        await Task.Yield();
        try { return Parse(text); }
        catch (FormatException e) { throw new InvalidOperationException("wrapped", e); }
    }
}
