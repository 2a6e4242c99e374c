// Math and MathF: special values exactly, and other results to 13 digits.
using System;
using System.Linq;

static class Program
{
    static readonly double[] Special =
    [
        0, -0.0, 1, -1, double.PositiveInfinity, double.NegativeInfinity, double.NaN, double.Epsilon, 1e-200, double.MaxValue,
    ];

    static readonly double[] Ordinary = [0.001, 0.3, -0.75, 1.0000001, 2, Math.PI, -Math.PI / 2, 10, 1000, -42.5, 709.5, -740, 1e22,
        0.12, -0.13, 710.3, -708.3, 3e10, -1e300, 3e-310];

    static string Show(double x) => double.IsNaN(x) ? "NaN" : x.ToString("G13");

    static void Table(string name, Func<double, double> f, Func<float, float> single)
    {
        Console.WriteLine($"{name}: {string.Join(" ", Special.Concat(Ordinary).Select(x => Show(f(x))))}");
        Console.WriteLine($"  float: {string.Join(" ", Special.Concat(Ordinary).Select(x => single((float)x).ToString("G5")))}");
    }

    static void Table(string name, Func<double, double, double> f)
    {
        double[] values = [.. Special, 0.5, -2, 3, 10, 1074];
        foreach (double x in values)
            Console.WriteLine($"{name}({x}, _): {string.Join(" ", values.Select(y => Show(f(x, y))))}");
    }

    static void Main()
    {
        Table("Exp", Math.Exp, MathF.Exp);
        Table("Log", Math.Log, MathF.Log);
        Table("Log2", Math.Log2, MathF.Log2);
        Table("Log10", Math.Log10, MathF.Log10);
        Table("Sin", Math.Sin, MathF.Sin);
        Table("Cos", Math.Cos, MathF.Cos);
        Table("Tan", Math.Tan, MathF.Tan);
        Table("Asin", Math.Asin, MathF.Asin);
        Table("Acos", Math.Acos, MathF.Acos);
        Table("Atan", Math.Atan, MathF.Atan);
        Table("Sinh", Math.Sinh, MathF.Sinh);
        Table("Cosh", Math.Cosh, MathF.Cosh);
        Table("Tanh", Math.Tanh, MathF.Tanh);
        Table("Asinh", Math.Asinh, MathF.Asinh);
        Table("Acosh", Math.Acosh, MathF.Acosh);
        Table("Atanh", Math.Atanh, MathF.Atanh);
        Table("Cbrt", Math.Cbrt, MathF.Cbrt);
        Table("SinCos", x => Math.SinCos(x).Cos, x => MathF.SinCos(x).Sin);
        Console.WriteLine(Special.Concat(Ordinary).All(x =>
            Math.SinCos(x).Equals((Math.Sin(x), Math.Cos(x))) && MathF.SinCos((float)x).Equals((MathF.Sin((float)x), MathF.Cos((float)x)))));
        Table("Round", x => Math.Round(x, MidpointRounding.AwayFromZero), x => MathF.Round(x, 2));
        Table("Pow", Math.Pow);
        Table("Atan2", Math.Atan2);
        Table("Remainder", (x, y) => x % y);

        // Next to a multiple of the divisor, the quotient may round up to a whole number.
        long remainders = 0;
        var random = new Random(1);
        for (int i = 0; i < 20000; i++)
        {
            double y = Math.ScaleB(random.NextDouble() - 0.5, random.Next(-1070, 900));
            double x = y * (random.NextInt64() >> random.Next(64));
            foreach (double near in (double[])[x, -x, Math.BitIncrement(x), Math.BitDecrement(x), x * random.NextDouble()])
                remainders = remainders * 31 + BitConverter.DoubleToInt64Bits(near % y);
        }
        Console.WriteLine($"remainders: {remainders}");

        // Each power of two meets other digits of 1/2π.
        double[] huge = [.. Enumerable.Range(29, 995).Select(e => Math.ScaleB(e % 2 == 0 ? 1.2345678901234567 : -Math.Sqrt(3), e))];
        Console.WriteLine($"huge angles: {huge.Sum(Math.Sin):F10} {huge.Sum(Math.Cos):F10} {huge.Sum(Math.Tan):F8}");
        Console.WriteLine($"next to a multiple of π/2: {Show(Math.Cos(Math.ScaleB(6381956970095103, 797)))}");

        bool exact = true;
        for (int i = 0; i <= 22; i++)
        {
            double power = double.Parse("1e" + i);
            exact &= Math.Pow(10, i) == power && Math.Log10(power) == i && Math.Log2(1L << i) == i;
            exact &= Math.Pow(-3, i) == (double)System.Numerics.BigInteger.Pow(-3, i) && Math.Pow(i * i, 0.5) == i;
        }
        Console.WriteLine($"exact where they can be: {exact}");
        Console.WriteLine($"{Math.Exp(1)} {Math.Sin(Math.PI)} {Math.Tan(Math.PI / 4)} {Math.Acos(0.5)} {Math.Log(10)} {MathF.Pow(2, 0.5f)}");
    }
}
