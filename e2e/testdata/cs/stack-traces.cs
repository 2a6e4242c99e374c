// Stack traces name each frame as .NET does. Methods are kept from inlining, which may hide a frame.
using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.Runtime.CompilerServices;
using System.Runtime.ExceptionServices;

namespace Traces;

static class Program
{
    const MethodImplOptions Keep = MethodImplOptions.NoInlining;
    static int returns;

    [MethodImpl(Keep)]
    static void Throw(string message, ref int count, double[] values) => throw new InvalidOperationException(message);

    [MethodImpl(Keep)]
    static void Middle() { Throw("deep", ref returns, null); returns++; }

    [MethodImpl(Keep), StackTraceHidden]
    static void Hidden() { Middle(); returns++; }

    [MethodImpl(Keep)]
    static void Rethrow()
    {
        try { Middle(); }
        catch when (returns >= 0) { throw; }
    }

    [MethodImpl(Keep)]
    static void ThrowAgain()
    {
        Exception caught = null;
        try { Middle(); }
        catch (Exception e) { caught = e; }
        throw caught;
    }

    [MethodImpl(Keep)]
    static void Dispatch()
    {
        ExceptionDispatchInfo info = null;
        try { Middle(); }
        catch (Exception e) { info = ExceptionDispatchInfo.Capture(e); }
        info.Throw();
        returns++;
    }

    [MethodImpl(Keep)]
    static void Wrap()
    {
        try { Middle(); }
        catch (Exception e) { throw new ApplicationException("outer", e); }
    }

    [MethodImpl(Keep)]
    static int Length(int[] array) => array.Length;

    [MethodImpl(Keep)]
    static int Element(int[] array) => array[1];

    sealed class Box<T>
    {
        [MethodImpl(Keep)]
        public Box(T item) { Visit(item, new List<long>()); returns++; }

        [MethodImpl(Keep)]
        void Visit<U>(T item, List<U> others) { Middle(); returns++; }
    }

    [MethodImpl(Keep)]
    static void Walk()
    {
        foreach (StackFrame frame in new StackTrace().GetFrames()) Console.WriteLine($"on the stack: {frame.GetMethod().Name} {frame.GetNativeOffset() > 0}");
    }

    [MethodImpl(Keep)]
    static void Show(Action fail)
    {
        try { fail(); }
        catch (Exception e)
        {
            Console.WriteLine(e);
            if (e is InvalidOperationException) Console.WriteLine($"thrown in {e.TargetSite.Name} of {e.Source}");
        }
    }

    static void Main()
    {
        Show(Hidden);
        Show(Rethrow);
        Show(ThrowAgain);
        Show(Dispatch);
        Show(Wrap);
        Show(() => returns += Length(null));
        Show(() => returns += Element(new int[1]));
        Show(() => { _ = new Box<int>(1); returns++; });
        Show(Walk);
        Console.WriteLine("never thrown: " + (new Exception().StackTrace ?? "no trace"));
    }
}
