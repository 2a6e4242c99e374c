// What a GPU cannot do. refusal_test.go has the messages.
using System;
using System.Runtime.CompilerServices;
using System.Threading;
using Ilk.Gpu;

public static unsafe class Refused
{
    static int counter;
    static readonly int[] table = [1, 2, 3];
    [ThreadStatic] static int mine;
    static class Eager { static Eager() => counter = 1; public static int One() => 1; }
    interface IShape { int Area(); }
    [InlineArray(1100)] public struct Huge { int element; }

    static int Inner(int n) => new int[n].Length;
    [MethodImpl(MethodImplOptions.NoInlining)] static int Middle(int n) => 1 + Inner(n);
    static int Outer(int n) => 2 * Middle(n);
    public static void Allocates(Span<int> to) => to[0] = Outer(to[1]);

    public static int Catches(int n) { try { return 1 / n; } catch (DivideByZeroException) { return 0; } }
    public static int Virtual(void* p) => Unsafe.AsRef<IShape>(p).Area();
    public static int Indirect(delegate*<int> f) => f();
    public static int Captures(int n) => Twice(x => x + n);
    [MethodImpl(MethodImplOptions.NoInlining)] static int Twice(Func<int, int> f) => f(f(1));
    static readonly long start = Environment.TickCount64;
    public static long Started() => start;
    static readonly int early = late + 1, late = 2;
    public static int Ahead() => early;
    public static int Mutable() => counter++;
    public static int Table(int i) => table[i];
    public static int ThreadStatic() => mine;
    public static int Initializer() => Eager.One();
    public static int Text(int i) => "text"[i];
    public static void Array(float[] values) { }
    public static void Object(Span<string> values) { }
    public static object Result() => null;
    public static void Generic<T>() { }
    public static void TooManyBytes(Huge h) { }
    public static int Stack(int n) { Span<int> s = stackalloc int[n]; return s[0]; }
    public static int StackInLoop(int n) { int sum = 0; while (n-- > 0) { int* p = stackalloc int[4]; sum += p[n]; } return sum; }
    public static int Shared(int n) => Block.Shared<int>(n)[0];
    public static int TooMuchShared() => Block.Shared<int>(8192)[0] + Block.Shared<byte>(20000)[0];
    public static byte SmallAtomic(ref byte b) => Interlocked.Exchange(ref b, 1);
    public static long Clock() => Environment.TickCount64;
    public static void Prints(int n) => Console.WriteLine(n);
}
