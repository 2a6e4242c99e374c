// A minimal API that answers with JSON, on a free port of loopback. The argument is http or https. It prints its URL.
using System;
using System.Linq;
using System.Net;
using System.Security.Cryptography;
using System.Security.Cryptography.X509Certificates;
using Microsoft.AspNetCore.Builder;
using Microsoft.AspNetCore.Hosting;
using Microsoft.Extensions.Hosting;
using Microsoft.Extensions.Logging;

var builder = WebApplication.CreateBuilder();
builder.Logging.SetMinimumLevel(LogLevel.Warning);
builder.WebHost.ConfigureKestrel(kestrel => kestrel.Listen(IPAddress.Loopback, 0, endpoint =>
{
    if (args is ["https"])
    {
        var request = new CertificateRequest("CN=localhost", ECDsa.Create(ECCurve.NamedCurves.nistP256), HashAlgorithmName.SHA256);
        endpoint.UseHttps(request.CreateSelfSigned(DateTimeOffset.UtcNow.AddDays(-1), DateTimeOffset.UtcNow.AddDays(1)));
    }
}));
var app = builder.Build();
var start = new DateOnly(2020, 1, 1);
app.MapGet("/forecast/{days}", (int days) => Enumerable.Range(0, days).Select(day => new Forecast(start.AddDays(day), day * 7 % 30, "Mild")).ToArray());
app.Start();
Console.WriteLine(app.Urls.Single() + "/forecast/5");
app.WaitForShutdown();

record Forecast(DateOnly Date, int Celsius, string Summary);
