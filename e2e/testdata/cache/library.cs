using System.Linq;

public static class Library
{
    public static int Describe() => Enumerable.Range(1, 3).Sum();
}

public struct Opaque
{
    public int Value;
}
