public static class Plugin
{
    public static string Handle(string path) => path == "/recurse" ? Handle(path) + "!" : "one " + path;
}
