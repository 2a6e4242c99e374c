// Uses the console in the way that its argument names.
using System;
using System.Diagnostics;
using System.IO;
using System.IO.Pipes;
using System.Threading;

switch (args[0])
{
    case "keys":
        Console.Write("name? ");
        Console.WriteLine($"line [{Console.ReadLine()}]");
        for (ConsoleKeyInfo key; (key = Console.ReadKey(intercept: true)).Key != ConsoleKey.Q;)
            Console.WriteLine($"key {key.Key} {key.Modifiers}");
        break;
    case "poll":
        Console.TreatControlCAsInput = true;
        Console.WriteLine("ready");
        while (!Console.KeyAvailable) Thread.Sleep(10);
        Console.WriteLine($"key {(int)Console.ReadKey(intercept: true).KeyChar}");
        break;
    case "cancel":
        int presses = 0;
        Console.CancelKeyPress += (_, e) => Console.WriteLine($"{e.SpecialKey} canceled {e.Cancel = ++presses == 1}");
        goto case "wait";
    case "wait":
        Console.WriteLine($"ready {Console.KeyAvailable}");
        Console.ReadKey();
        break;
    case "resize":
        int width = Console.WindowWidth;
        Console.WriteLine($"width {width}");
        while (Console.WindowWidth == width) Thread.Sleep(10);
        Console.WriteLine($"width {Console.WindowWidth}");
        break;
    case "child":
        _ = Console.KeyAvailable;
        Process.Start("sh", ["-c", "stty -a | grep -o ' -*icanon'"]).WaitForExit();
        break;
    case "screen":
        Console.Clear();
        Console.SetCursorPosition(5, 2);
        Console.ForegroundColor = ConsoleColor.Red;
        Console.Write("red é");
        Console.ResetColor();
        Console.WriteLine($" at {Console.GetCursorPosition()} {Console.IsInputRedirected} {Console.IsOutputRedirected}");
        break;
    case "flood":
        for (int i = 0; i < 100_000; i++) Console.WriteLine("nobody reads this");
        Console.Error.WriteLine("survived");
        break;
    case "inherit":
        using (var pipe = new StreamReader(new AnonymousPipeClientStream(PipeDirection.In, "4")))
            Console.WriteLine($"{pipe.ReadToEnd()} {Console.In.ReadToEnd()}");
        break;
}
