// Does what most guests do first, so that a cache has the framework's code for it.

.assembly extern System.Runtime {}
.assembly extern System.Console {}
.assembly extern System.Collections {}
.assembly warm {}

.method static void Format() {
  .locals init (valuetype [System.Runtime]System.Runtime.CompilerServices.DefaultInterpolatedStringHandler text)
  ldloca text
  ldc.i4.1
  ldc.i4.3
  call instance void [System.Runtime]System.Runtime.CompilerServices.DefaultInterpolatedStringHandler::.ctor(int32, int32)
  ldloca text
  ldstr " "
  call instance void [System.Runtime]System.Runtime.CompilerServices.DefaultInterpolatedStringHandler::AppendLiteral(string)
  ldloca text
  ldstr "42"
  call int32 [System.Runtime]System.Int32::Parse(string)
  call instance void [System.Runtime]System.Runtime.CompilerServices.DefaultInterpolatedStringHandler::AppendFormatted<int32>(!!0)
  ldloca text
  ldc.r8 0.25
  call instance void [System.Runtime]System.Runtime.CompilerServices.DefaultInterpolatedStringHandler::AppendFormatted<float64>(!!0)
  ldloca text
  ldstr "a"
  ldstr "b"
  call string [System.Runtime]System.String::Concat(string, string)
  call instance void [System.Runtime]System.Runtime.CompilerServices.DefaultInterpolatedStringHandler::AppendFormatted(string)
  ldloca text
  call instance string [System.Runtime]System.Runtime.CompilerServices.DefaultInterpolatedStringHandler::ToStringAndClear()
  call void [System.Console]System.Console::WriteLine(string)

  ldstr "{0}, in a line that is long enough to be searched and converted with the widest vectors that there are"
  ldc.i8 42
  box [System.Runtime]System.Int64
  call string [System.Runtime]System.String::Format(string, object)
  call void [System.Console]System.Console::WriteLine(string)
  ldc.i4 42
  call void [System.Console]System.Console::WriteLine(int32)
  ret
}

.method static void Collect() {
  newobj instance void class [System.Collections]System.Collections.Generic.Dictionary`2<string, int32>::.ctor()
  ldstr "a"
  ldc.i4.1
  call instance void class [System.Collections]System.Collections.Generic.Dictionary`2<string, int32>::set_Item(!0, !1)
  newobj instance void class [System.Collections]System.Collections.Generic.List`1<int32>::.ctor()
  ldc.i4.1
  call instance void class [System.Collections]System.Collections.Generic.List`1<int32>::Add(!0)
  ret
}

.method static void Main(string[] args) {
  .entrypoint
  ldstr "Hello, World!"
  call void [System.Console]System.Console::WriteLine(string)
  call void Format()
  call void Collect()
  ldc.i4.1
  call class [System.Runtime]System.Threading.Tasks.Task [System.Runtime]System.Threading.Tasks.Task::Delay(int32)
  callvirt instance void [System.Runtime]System.Threading.Tasks.Task::Wait()
  ret
}
