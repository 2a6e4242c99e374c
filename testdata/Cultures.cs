using System.Globalization;

public static class Cultures
{
    public static string Format(double value) => $"[{CultureInfo.CurrentCulture}] {value:N1}";
}
