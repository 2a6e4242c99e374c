// Steers a flock with System.Numerics and trigonometry, and diffuses its trail over a two-dimensional array.
using System;
using System.Numerics;

const int Side = 256;
var random = new Random(5);
var flock = new Bird[4000];
foreach (ref var bird in flock.AsSpan())
    bird = new Bird { Position = new Vector2(random.Next(Side), random.Next(Side)), Heading = random.Next(360) };

var (trail, next) = (new float[Side, Side], new float[Side, Side]);
for (int step = 0; step < 700; step++)
{
    foreach (ref var bird in flock.AsSpan())
    {
        float left = Cell(bird.Ahead(-30, 6)), right = Cell(bird.Ahead(30, 6));
        bird.Heading = (bird.Heading + 20 * Math.Sign(right - left)) % 360;
        bird.Position = bird.Ahead(0, 1);
        Cell(bird.Position) += 1;
    }
    for (int y = 1; y < Side - 1; y++)
        for (int x = 1; x < Side - 1; x++)
            next[y, x] = 0.19f * (trail[y, x] + trail[y - 1, x] + trail[y + 1, x] + trail[y, x - 1] + trail[y, x + 1]) + 1e-6f;
    (trail, next) = (next, trail);
}

double sum = 0;
foreach (float amount in trail)
    sum += amount;
Console.WriteLine($"trail {sum:F0}, first bird at {flock[0].Position:F1}");

ref float Cell(Vector2 at) => ref trail[(int)at.Y & Side - 1, (int)at.X & Side - 1];

struct Bird
{
    public Vector2 Position;
    public double Heading;

    // Rounding keeps the last bit of a sine, which differs between platforms, out of the result.
    public readonly Vector2 Ahead(double turn, float distance)
    {
        var (sin, cos) = Math.SinCos(double.DegreesToRadians(Heading + turn));
        return Position + distance * new Vector2((float)Math.Round(cos, 4), (float)Math.Round(sin, 4));
    }
}
