// Numbers, dates, enums and type names as text, and back.
using System;
using System.Collections.Generic;
using System.Numerics;
using System.Text;

[Flags] enum Access : ulong { None = 0, Read = 1, Write = 2, Top = 1UL << 63 }
enum Level : sbyte { Low = -1, High = 1 }
class Outer<T> { public struct Inner<U>; }

static class Formatting
{
    static void Show(params object[] items) => Console.WriteLine(string.Join(" | ", items));

    static string Limits<T>() where T : INumber<T>, IMinMaxValue<T> => $"{T.MinValue}..{T.MaxValue} {T.Parse("7", null) * T.CreateSaturating(3.9)}";

    static void Main()
    {
        Show(0.1 + 0.2, 1e21, 5e-324, -0.0, double.NaN, float.PositiveInfinity, 1f / 3, (Half)0.1, 1m / 3);
        Show($"{1234567.891:N2}", $"{0.125:P1}", $"{-255:X}", $"{42:D6}", $"{5:B}", $"{12345.678:0.0e+0}", $"[{7,4}|{7,-4}]");
        Show(double.Parse("2.2250738585072011e-308"), float.Parse("16777217"), decimal.Parse("-1.10"), Convert.ToInt64("ff", 16));
        Show(Limits<sbyte>(), Limits<ulong>(), Limits<Int128>(), Limits<float>(), Limits<decimal>());
        Show(BigInteger.Pow(7, 60), Math.Round(2.5), Math.Round(-0.125, 2, MidpointRounding.AwayFromZero), Math.Ceiling(-0.5), Math.BigMul(-3L, 1L << 62));

        var moment = new DateTime(2024, 2, 29, 13, 5, 9, 250, DateTimeKind.Utc);
        Show(moment.ToString("O"), moment.ToString("R"), moment.AddYears(1), moment - DateTime.UnixEpoch, DateOnly.Parse("1999-12-31").DayOfWeek);
        Show(new Guid("00112233-4455-6677-8899-aabbccddeeff").ToString("B"), new Version(1, 2, 3), (1, "two", 3.0), new KeyValuePair<char, bool>('k', true));

        Show(Access.Read | Access.Top, (Access)4, Access.None, $"{Level.Low:D} {Level.Low:X}", Enum.Parse<Access>("write, read", true), string.Join(",", Enum.GetNames<Level>()));
        Show(typeof(Outer<int>.Inner<string[]>), typeof(Outer<>), typeof(int[,][]).Name, typeof(int).MakeByRefType(), typeof(void*), new Outer<byte>.Inner<Level?>());

        const string text = "Gr\u00fc\u00dfe \u4e16\u754c \U0001F600";
        byte[] utf8 = Encoding.UTF8.GetBytes(text);
        Show(text, text.ToUpperInvariant(), Convert.ToHexString(utf8), Convert.ToBase64String(utf8), Encoding.UTF8.GetString(utf8, 0, 3));
        Show(new StringBuilder().Append('-', 3).AppendFormat("{0:F1}", 0.25).Insert(1, 9L).Replace("-", "<>"), string.Join("/", " a,,b ".Split(',', StringSplitOptions.TrimEntries)));
        Show(new string(['a', 'b', 'c'], 1, 2), new string("span".AsSpan(1)), ReferenceEquals(string.Intern(new string('z', 2)), "zz"), ReferenceEquals("", string.Empty));
    }
}
