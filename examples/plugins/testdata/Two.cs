public static class Plugin
{
    public static string Handle(string path) => "two " + path;
}
