// A server with compression, localization, cookies, a typed hub and XML.
using System.Security.Claims;
using System.Xml.Serialization;
using Microsoft.AspNetCore.Authentication;
using Microsoft.AspNetCore.SignalR;
using Microsoft.Extensions.Localization;

var builder = WebApplication.CreateBuilder(args);
builder.Services.AddResponseCompression(options => options.EnableForHttps = true);
builder.Services.AddLocalization(options => options.ResourcesPath = "Resources");
builder.Services.AddAuthentication().AddCookie();
builder.Services.AddAuthorization();
builder.Services.AddSignalR();

var app = builder.Build();
app.UseResponseCompression();
app.UseRequestLocalization("en-US", "de-DE", "ja-JP");
app.UseAuthentication();
app.UseAuthorization();

app.MapGet("/connection", (HttpContext context) => $"{context.Request.Protocol} {context.Request.Scheme}");
app.MapGet("/long", () => string.Join("\n", Enumerable.Range(0, 5000)));
app.MapGet("/greeting", (IStringLocalizer<server.Texts> texts) => $"{texts["Greeting"]} {1234.5m:C} {new DateTime(2024, 5, 3):D}");
app.MapGet("/login", (HttpContext context, string name) => context.SignInAsync(new ClaimsPrincipal(new ClaimsIdentity([new(ClaimTypes.Name, name)], "test"))));
app.MapGet("/me", (ClaimsPrincipal user) => user.Identity.Name).RequireAuthorization();
app.MapPost("/order", (Order order) =>
{
    var text = new StringWriter();
    new XmlSerializer(typeof(Order)).Serialize(text, order);
    return text.ToString();
});
app.MapHub<Chat>("/chat");
app.Run();

public class Order
{
    [XmlAttribute] public string Item { get; set; }
    public decimal Price { get; set; }
}

public interface IListener
{
    Task Heard(string text, int length);
}

public class Chat : Hub<IListener>
{
    public async Task<string> Say(string text)
    {
        await Clients.All.Heard(text, text.Length);
        return "said";
    }
}

namespace server
{
    public class Texts;
}
