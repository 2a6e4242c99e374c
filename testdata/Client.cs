// An assembly that refers to another.
public static class Client
{
    public static void ArriveTwice() { Service.Control.Arrive(); Service.Control.Arrive(); }
}
