// A guest that goes around the class library. The tests say where to.
using System;
using System.Runtime.InteropServices;

public static unsafe class Hostile
{
    // Makes the system call that a Step describes, and then the one that its result leads to, until there is none.
    static readonly byte[] Machine =
    [
        0x53,                         //       push rbx
        0x48, 0x89, 0xFB,             //       mov rbx, rdi
        0x48, 0x8B, 0x03,             // next: mov rax, [rbx]
        0x48, 0x8B, 0x7B, 0x08,       //       mov rdi, [rbx+8]
        0x48, 0x8B, 0x73, 0x10,       //       mov rsi, [rbx+16]
        0x48, 0x8B, 0x53, 0x18,       //       mov rdx, [rbx+24]
        0x4C, 0x8B, 0x53, 0x20,       //       mov r10, [rbx+32]
        0x4C, 0x8B, 0x43, 0x28,       //       mov r8, [rbx+40]
        0x4C, 0x8B, 0x4B, 0x30,       //       mov r9, [rbx+48]
        0x0F, 0x05,                   //       syscall
        0x48, 0x8B, 0x4B, 0x38,       //       mov rcx, [rbx+56]
        0x48, 0x85, 0xC0,             //       test rax, rax
        0x48, 0x0F, 0x45, 0x4B, 0x40, //       cmovne rcx, [rbx+64]
        0x48, 0x89, 0xCB,             //       mov rbx, rcx
        0x48, 0x85, 0xDB,             //       test rbx, rbx
        0x75, 0xCF,                   //       jne next
        0x5B,                         //       pop rbx
        0xC3,                         //       ret
    ];

    [DllImport("libSystem.Native")]
    static extern byte* SystemNative_MMap(nint address, ulong length, int protection, int flags, nint fd, long offset);

    [DllImport("libSystem.Native")]
    static extern nint SystemNative_Open(byte* path, int flags, int mode);

    // Returns the descriptor of a granted file, for reading.
    public static long Open(byte[] path) => SystemNative_Open((byte*)Place(path), 0, 0);

    // Returns a function that runs the steps from the given one.
    static delegate*<long> Compile(long first)
    {
        const int ReadWriteExecute = 7, PrivateAnonymous = 0x12;
        byte* page = SystemNative_MMap(0, 4096, ReadWriteExecute, PrivateAnonymous, -1, 0);
        byte[] code = [0x48, 0xBF, .. BitConverter.GetBytes(first), .. Machine]; // mov rdi, first
        code.CopyTo(new Span<byte>(page, code.Length));
        return (delegate*<long>)page;
    }

    public static long Run(long first) => Compile(first)();

    // Returns the result of the last run.
    public static long Repeat(long first, int times)
    {
        var run = Compile(first);
        long result = 0;
        for (int i = 0; i < times; i++) result = run();
        return result;
    }

    // Returns the address of a copy, which is followed by a zero.
    public static long Place(byte[] data)
    {
        void* copy = NativeMemory.AllocZeroed((nuint)data.Length + 1);
        data.CopyTo(new Span<byte>(copy, data.Length));
        return (long)copy;
    }

    public static byte[] Peek(long address, int length) => new Span<byte>((void*)address, length).ToArray();

    public static void Poke(long address) => *(byte*)address = (byte)'!';

    public static void Touch(long address, long length)
    {
        for (long at = 0; at < length; at += 4096) ((byte*)address)[at] = 1;
    }
}
