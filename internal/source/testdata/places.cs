// Prints where .NET says that each call of Here is: token, IL offset, file, line and column.
using System;
using System.Diagnostics;
using System.Runtime.CompilerServices;
using System.Threading.Tasks;

static class Places
{
    [MethodImpl(MethodImplOptions.NoInlining)]
    static int Here()
    {
        var frame = new StackFrame(1, true);
        Console.WriteLine($"{frame.GetMethod().MetadataToken} {frame.GetILOffset()} {frame.GetFileLineNumber()} {frame.GetFileColumnNumber()} {frame.GetFileName()}");
        return 1;
    }

    static async Task Later()
    {
        Here();
        await Task.Yield();
        Here();
    }

    static void Main()
    {
        for (int i = 0; i < Here(); i += Here())
            Here();
        Func<int> lambda = () =>
            Here() +
            Here();
        lambda();
        Later().Wait();
#line 70000 "generated.tt"
        Here();
#line hidden
        Here();
#line default
        Here();
    }
}
