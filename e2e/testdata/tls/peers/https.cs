// One end of HTTPS, for tests that supply the other. It shows the certificate own.pem, with the key own.key.
//   get URL...    fetches each on a new connection, and prints the answer or why there is none
//   serve         prints its port, and answers until its input ends
//   serve late    asks for a client's certificate by renegotiating
//   serve strict  allows only one suite
using System;
using System.IO;
using System.Linq;
using System.Net;
using System.Net.Http;
using System.Net.Security;
using System.Net.Sockets;
using System.Security.Authentication;
using System.Security.Authentication.ExtendedProtection;
using System.Security.Cryptography.X509Certificates;
using System.Text;
using System.Threading.Tasks;
using static Shared.Testing;

X509Certificate2 own = X509Certificate2.CreateFromPemFile("own.pem", "own.key");
if (args[0] == "get")
{
    foreach (string url in args[1..]) Console.WriteLine(await Get(url));
    return;
}
var listener = new TcpListener(IPAddress.Loopback, 0);
listener.Start();
Console.WriteLine(((IPEndPoint)listener.LocalEndpoint).Port);
_ = Task.Run(async () =>
{
    while (true) _ = Answer(await listener.AcceptTcpClientAsync(), late: args is [_, "late"]);
});
Console.In.ReadToEnd();

async Task<string> Get(string url)
{
    var handler = new SocketsHttpHandler { UseProxy = false };
    handler.SslOptions.ClientCertificates = [own];
    // The pool may open a second connection while it falls back from HTTP/2, and either may get the request.
    var streams = new System.Collections.Concurrent.ConcurrentQueue<SslStream>();
    handler.PlaintextStreamFilter = (context, _) =>
    {
        streams.Enqueue((SslStream)context.PlaintextStream);
        return new(context.PlaintextStream);
    };
    using var client = new HttpClient(handler) { DefaultRequestVersion = HttpVersion.Version20 };
    try
    {
        using HttpResponseMessage response = await client.GetAsync(url, HttpCompletionOption.ResponseHeadersRead);
        string bound = response.Headers.TryGetValues("Binding", out var theirs) && streams.All(s => theirs.Single() != Binding(s, ChannelBindingKind.Unique)) ? " with another binding" : "";
        return (await response.Content.ReadAsStringAsync()).Split('\n')[0] + bound;
    }
    catch (HttpRequestException e) when (e.InnerException is AuthenticationException refusal) { return "refused:" + refusal.Message.Split(':')[^1]; }
}

async Task Answer(TcpClient client, bool late)
{
    using var stream = new SslStream(client.GetStream());
    await stream.AuthenticateAsServerAsync(new SslServerAuthenticationOptions
    {
        ServerCertificate = own,
        ClientCertificateRequired = !late,
        EnabledSslProtocols = late ? SslProtocols.Tls12 : SslProtocols.None,
        CipherSuitesPolicy = args is [_, "strict"] ? new([TlsCipherSuite.TLS_CHACHA20_POLY1305_SHA256]) : null,
        ApplicationProtocols = [SslApplicationProtocol.Http11],
        RemoteCertificateValidationCallback = (_, certificate, _, errors) => certificate == null || errors == SslPolicyErrors.None,
    });
    var reader = new StreamReader(stream);
    while (await reader.ReadLineAsync() is not ("" or null)) { }
    if (late) await stream.NegotiateClientCertificateAsync();
    string body = $"{stream.SslProtocol} {stream.NegotiatedApplicationProtocol} {stream.RemoteCertificate?.Subject ?? "anonymous"}";
    await stream.WriteAsync(Encoding.ASCII.GetBytes($"HTTP/1.1 200 OK\r\nConnection: close\r\nBinding: {Binding(stream, ChannelBindingKind.Unique)}\r\nContent-Length: {body.Length}\r\n\r\n{body}"));
    await stream.ShutdownAsync();
}
