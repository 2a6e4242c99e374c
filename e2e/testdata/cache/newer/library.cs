public static class Library
{
    public static int Describe() => 7;
}

public struct Opaque
{
    public long Value;
}
