class StartupHook
{
    public static void Initialize() => System.Console.WriteLine($"the hook runs before {System.Reflection.Assembly.GetEntryAssembly().GetName().Name}");
}
