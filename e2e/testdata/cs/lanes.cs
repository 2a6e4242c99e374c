// Scalar code that the optimizer does in the lanes of vectors, and small vectors that it takes apart. Every bit must stay the same.
using System;
using System.Linq;
using System.Numerics;

// In each of these, the inner loop runs for several turns of the outer one at once.
sealed class Ahead
{
    public double Scale = 0.01;
    public int Limit = 200;
    public int[] Results = new int[300];

    // The scale changes under way, which spoils the forecast, and the last result has no place.
    public void Julia(int count)
    {
        for (int x = 0; x < count; x++)
        {
            double re = x * Scale - 1.5, im = 0.1;
            int turns = 0, limit = Limit;
            while (re * re + im * im <= 4 && turns < limit)
                (re, im, turns) = (re * re - im * im - 0.8, 2 * re * im + 0.156, turns + 1);
            Results[x] = turns;
            if (x == 100)
                Shrink();
        }
    }

    [System.Runtime.CompilerServices.MethodImpl(System.Runtime.CompilerServices.MethodImplOptions.NoInlining)]
    void Shrink() => Scale *= 0.99;

    // The run for zero would never end, and comes just after the last that is wanted.
    public static long Collatz(long from)
    {
        long hash = 0;
        for (long start = from; start > 0; start--)
        {
            int steps = 0;
            for (long n = start; n != 1; steps++)
                n = n % 2 == 0 ? n / 2 : 3 * n + 1;
            hash = hash * 31 + steps;
        }
        return hash;
    }

    public static long Logistic(float step)
    {
        long hash = 0;
        for (float rate = 2.5f; rate < 4.2f; rate += step)
        {
            float x = 0.5f;
            for (int i = 0; i < 100; i++)
                x = rate * x * (1 - x);
            hash = hash * 31 + BitConverter.SingleToInt32Bits(x);
        }
        return hash;
    }

    public static long Series(int count)
    {
        long hash = 0;
        for (int i = 0; i < count; i++)
        {
            double sum = 0;
            for (int k = 1; k < 40 + i % 50; k++)
                sum += 1 / Math.Sqrt(k + i);
            hash = hash * 31 + BitConverter.DoubleToInt64Bits(sum);
        }
        return hash;
    }
}

struct Body { public double X, Y, Z, SpeedX, SpeedY, SpeedZ; }

sealed class Colour { public float R = 1, G = 2, B = 3, A = 4; }

// In each of these, neighbouring floats share a vector.
static class Packed
{
    public static void Move(Body[] bodies, double time)
    {
        for (int i = 0; i < bodies.Length; i++)
        {
            ref Body b = ref bodies[i];
            b.X += b.SpeedX * time;
            b.Y += time * b.SpeedY;
            b.Z += b.SpeedZ * time;
        }
    }

    // The two may be one object.
    public static void Blend(Colour[] colours, Colour other, float share)
    {
        foreach (Colour c in colours)
            (c.R, c.G, c.B, c.A) = (c.R * share - other.R, c.G * share - other.G, c.B * share - other.B, c.A * share - other.A);
    }
}

static class Apart
{
    public static Vector2 Flat(Vector2 a, Vector2 b, float k) => Vector2.Abs(-a / b) + k * b * Vector2.Dot(a, b);
    public static Vector3 Solid(Vector3 a, Vector3 b) => Vector3.Cross(a, b) - Vector3.SquareRoot(a * a) / a.Length();
}

static class Program
{
    static void Try(Action action)
    {
        try { action(); }
        catch (Exception e) { Console.WriteLine(e.GetType().Name); }
    }

    static void Main()
    {
        var ahead = new Ahead();
        var bodies = Enumerable.Range(1, 9).Select(i => new Body { X = i, SpeedX = 1.0 / i, SpeedY = i * 0.3, SpeedZ = -i }).ToArray();
        var colours = new Colour[] { new(), new() { G = 0.1f }, new() { A = -7 } };
        Vector2 flat = new(1, -0f);
        Vector3 solid = default;
        for (int round = 0; round < 4; round++)
        {
            Try(() => ahead.Julia(298 + round));
            Console.WriteLine($"{ahead.Results.Aggregate((a, b) => a * 31 + b)} {Ahead.Collatz(1000 + round)} {Ahead.Logistic(0.01f / (round + 1))} {Ahead.Series(400 + round)}");
            for (int i = 1; i < 2000; i++)
            {
                Packed.Move(bodies, 0.1 / i);
                Packed.Blend(colours, i % 7 == 0 ? colours[1] : new(), 0.3f);
                flat = Apart.Flat(flat, new(0.1f + 2f / i, 3), 0.01f) / (1 + flat.Length());
                solid += Apart.Solid(new(i, 0.3f, -round), new(1, 1f / i, 0.7f));
            }
            Try(() => Packed.Blend([colours[0], null], colours[round % 3], 2));
            Try(() => Packed.Blend(colours, null, 2));
            Console.WriteLine($"{bodies[8].X} {bodies[8].Y} {bodies[8].Z} {string.Join(" ", colours.Select(c => (c.R, c.G, c.B, c.A)))} {flat} {solid}");
        }
    }
}
