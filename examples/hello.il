// Prints a greeting, then counts down from ten million by mutual tail calls.
// Neither call grows the stack.

.assembly extern mscorlib {}
.assembly hello {}

.method static bool IsEven(int32 n) {
  ldarg n
  brfalse yes
  ldarg n
  ldc.i4.1
  sub
  tail. call bool IsOdd(int32)
  ret
yes:
  ldc.i4.1
  ret
}

.method static bool IsOdd(int32 n) {
  ldarg n
  brfalse no
  ldarg n
  ldc.i4.1
  sub
  tail. call bool IsEven(int32)
  ret
no:
  ldc.i4.0
  ret
}

.method static void Main() {
  .entrypoint
  ldstr "Hello from ilk!"
  call void [mscorlib]System.Console::WriteLine(string)

  ldstr "Ten million tail calls later, 10000000 is even: {0}"
  ldc.i4 10000000
  call bool IsEven(int32)
  box [mscorlib]System.Boolean
  call void [mscorlib]System.Console::WriteLine(string, object)
  ret
}
