// Hands its arguments to the client beside it.
using System.Reflection;

Assembly.Load("client").GetType("Client").GetMethod("Run").Invoke(null, [args]);
