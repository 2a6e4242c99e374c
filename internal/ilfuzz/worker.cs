// Runs assemblies on .NET for a judge: a line of JSON in, a line of JSON out.
using System;
using System.IO;
using System.Reflection;
using System.Text.Json;

var replies = Console.Out;
while (Console.ReadLine() is string line)
{
    using var request = JsonDocument.Parse(line);
    var output = new StringWriter();
    var error = "";
    Console.SetOut(output);
    try
    {
        Assembly.Load(request.RootElement.GetProperty("Image").GetBytesFromBase64()).EntryPoint.Invoke(null, [new string[0]]);
    }
    catch (Exception e)
    {
        error = e.GetBaseException().ToString();
    }
    replies.WriteLine(JsonSerializer.Serialize(new { Output = output.ToString(), Error = error }));
}
