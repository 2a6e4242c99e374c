// Two-pass exception handling: the words give the order in which things run.

.method static void Throw() noinlining { THROW_OOPS }
.method static void ThrowThroughFinally() { .try { call void Throw() leave out } finally { ldstr "callee-finally" SAY endfinally } out: ret }
.method static void ThrowThroughFault() { .try { call void Throw() leave out } fault { ldstr "callee-fault" SAY endfault } out: ret }
#define FAIL "call void Throw()"

.method static void 'the first matching catch wins'() {
  .try { FAIL leave out }
  catch Other { pop ldstr "other" SAY leave out }
  catch System.Exception { SAY_TYPE leave out }
  catch Oops { pop ldstr "oops" SAY leave out }
out: ret
}

.method static void 'a filter runs before the finally of a callee'() {
  .try { call void ThrowThroughFinally() leave out }
  filter { SAY_TYPE ldc.i4.1 endfilter } { pop ldstr "handler" SAY leave out }
out: ret
}

.method static void 'filters run inside out, before any finally or fault'() {
  .try {
    .try {
      .try { call void ThrowThroughFault() leave out }
      filter { pop ldstr "inner-filter" SAY ldc.i4.0 endfilter } { pop ldstr "inner-handler" SAY leave out }
    } finally { ldstr "finally" SAY endfinally }
  } filter { pop ldstr "outer-filter" SAY ldc.i4.1 endfilter } { pop ldstr "outer-handler" SAY leave out }
out: ret
}

.method static void 'a fault does not run on a normal exit'() {
  .try { ldstr "try" SAY leave out } fault { ldstr "fault" SAY endfault }
out: ret
}

.method static int32 'a filter, a finally and a handler share locals'() {
  .locals init (int32 n)
  .try {
    .try { ldc.i4.1 stloc n FAIL ldc.i4.2 stloc n leave out }
    finally { ldloc n ldc.i4 10 mul ldc.i4.4 add stloc n endfinally }
  }
  filter { pop ldloc n ldc.i4 10 mul ldc.i4.3 add stloc n ldc.i4.1 endfilter }
  { pop ldloc n ldc.i4 10 mul ldc.i4.5 add stloc n leave out }
out: ldloc n ret
}

.method static void Refuse(int32& n) noinlining {
  .locals init (int32 own)
  .try {
    .try { ldc.i4.1 stloc own FAIL leave out } filter { pop ldc.i4.7 stloc own ldc.i4.0 endfilter } { pop leave out }
  } finally { ldarg n ldloc own stind.i4 endfinally }
out: ret
}
.method static int32 'what a refusing filter stores reaches the finally'() {
  .locals init (int32 n)
  .try { ldloca n call void Refuse(int32&) leave out } catch Oops { pop leave out }
out: ldloc n ret
}

.method static void 'a throw in a filter is a refusal'() {
  .try {
    .try { FAIL leave out }
    filter { pop ldstr "filter" SAY call void ThrowOtherThroughFinally() ldc.i4.1 endfilter } { pop ldstr "wrong" SAY leave out }
  }
  catch Other { SAY_TYPE leave out }
  catch Oops { SAY_TYPE leave out }
out: ret
}
.method static void ThrowOtherThroughFinally() { .try { THROW_OTHER } finally { ldstr "finally-under-filter" SAY endfinally } }

.method static void 'a null reference in a filter is a refusal'() {
  .try { FAIL leave out } filter { pop ldnull UNCELL endfilter } { pop ldstr "wrong" SAY leave out }
out: ret
}

.method static bool CatchesItsOwn() { .try { THROW_OTHER } catch Other { SAY_TYPE leave out } out: ldc.i4.1 ret }
.method static void 'a filter may call code that throws and catches'() {
  .try { call void ThrowThroughFinally() leave out } filter { pop call bool CatchesItsOwn() endfilter } { SAY_TYPE leave out }
out: ret
}

.method static void 'a throw in a finally replaces the exception'() {
  .try {
    .try { .try { FAIL leave out } finally { ldstr "finally" SAY THROW_OTHER } }
    filter { dup SAY_TYPE isinst Oops ldnull cgt.un endfilter } { pop ldstr "wrong" SAY leave out }
  } catch Other { SAY_TYPE leave out }
out: ret
}

.method static void 'a throw in a finally on the normal path'() {
  .try {
    .try { .try { leave out } finally { ldstr "inner" SAY FAIL endfinally } } finally { ldstr "outer" SAY endfinally }
  } catch Oops { SAY_TYPE leave caught }
out: ldstr "wrong" SAY
caught: ret
}

.method static void 'a finally that catches its own exception lets the first go on'() {
  .try { FAIL leave out } finally { .try { THROW_OTHER } catch Other { SAY_TYPE leave rest } rest: ldstr "rest" SAY endfinally }
out: ret
}

.method static void 'a throw in a catch skips its siblings'() {
  .try { .try { FAIL leave out } catch Oops { pop THROW_OTHER } catch Other { pop ldstr "wrong" SAY leave out } }
  finally { ldstr "finally" SAY endfinally }
out: ret
}

.method static void 'a throw in a fault'() { .try { FAIL leave out } fault { ldstr "fault" SAY THROW_OTHER } out: ret }

.method static bool 'rethrow keeps the object'() {
  .locals init (object first, object second)
  .try { .try { FAIL leave out } catch Oops { stloc first COLLECT rethrow } } catch Oops { stloc second leave out }
out: ldloc first ldloc second ceq ret
}

.method static void 'rethrow after a nested catch throws the outer exception'() {
  .try { FAIL leave out } catch Oops { pop .try { THROW_OTHER } catch Other { pop leave rest } rest: rethrow }
out: ret
}

.method static void 'rethrow inside a try inside the catch'() {
  .try { FAIL leave out } catch Oops { pop .try { rethrow } catch Oops { SAY_TYPE leave rest } rest: ldstr "rest" SAY leave out }
out: ret
}

.method static void 'rethrow from the handler of a filter'() {
  .try { FAIL leave out } filter { pop ldc.i4.1 endfilter } { pop ldstr "handler" SAY rethrow }
out: ret
}

.method static int32 'leave runs each finally that it crosses'() {
  .locals init (int32 n)
  .try {
    .try {
      .try { ldc.i4.1 ldc.i4.2 leave out } finally { ldstr "one" SAY ldloc n ldc.i4.1 add stloc n endfinally }
    } finally { ldstr "two" SAY ldloc n ldc.i4.3 mul stloc n endfinally }
  } finally { ldstr "three" SAY ldloc n ldc.i4.5 add stloc n endfinally }
out: ldloc n ret
}

.method static void 'leave from nested catches through finallys'() {
  .try {
    .try { FAIL leave out }
    catch Oops { pop .try { .try { THROW_OTHER } catch Other { pop ldstr "catch" SAY leave out } } finally { ldstr "in-catch" SAY endfinally } }
  } finally { ldstr "outer" SAY endfinally }
out: ldstr "out" SAY ret
}

.method static void 'one finally, several destinations'() {
  .locals init (int32 i)
again:
  .try { ldloc i switch (a, b) leave third a: leave first b: leave second }
  finally { ldloc i dup SAY_I4 ldc.i4.1 add stloc i endfinally }
first: ldstr "first" SAY br again
second: ldstr "second" SAY br again
third: ldstr "third" SAY ret
}

.method static void 'a try and finally inside a finally'() {
  .try { FAIL leave out }
  finally { .try { ldstr "try" SAY leave rest } finally { ldstr "inner" SAY endfinally } rest: ldstr "rest" SAY endfinally }
out: ret
}

.method static int32 'a loop inside a finally'() {
  .locals init (int32 i, int32 sum)
  .try { .try { FAIL leave out } finally { again: ldloc sum ldloc i add stloc sum ldloc i ldc.i4.1 add dup stloc i ldc.i4 100000 blt again endfinally } }
  catch Oops { pop leave out }
out: ldloc sum ret
}

.method static int32 'a catch leaves to the start of its try'() {
  .locals init (int32 tries)
again:
  .try { ldloc tries ldc.i4.1 add dup stloc tries ldc.i4 300 bge enough FAIL enough: leave out } catch Oops { pop leave again }
out: call void Cases::SayDepth() ldloc tries ret
}

.method static void 'a string is thrown'() { .try { ldstr "text" throw } catch System.Exception { pop ldstr "wrong" SAY leave out } catch string { SAY leave out } out: ret }
.method static void 'a boxed value is thrown'() { .try { ldc.i4 42 box int32 throw } catch object { SAY leave out } out: ret }
.method static void 'a filter sees a thrown object unwrapped'() {
  .try { ldc.i4.1 CELL throw } filter { SAY_TYPE ldc.i4.1 endfilter } { SAY_TYPE rethrow }
}
.method static void 'null is thrown'() { ldnull throw }

.method static void Catching<T>() { .try { FAIL leave out } catch !!T { pop ldtoken !!T call class System.Type System.Type::GetTypeFromHandle(valuetype System.RuntimeTypeHandle) SAY leave out } out: ret }
.method static void 'catch of a type parameter'() { call void Catching<class Oops>() call void Catching<class System.Exception>() call void Catching<class Other>() ret }

.class Generic`1<T> extends System.Exception { CTOR }
.method static void 'catch of a generic exception'() {
  .try { newobj instance void class Generic`1<string>::.ctor() throw }
  catch class Generic`1<object> { pop ldstr "wrong" SAY leave out }
  catch class Generic`1<string> { SAY_TYPE leave out }
out: ret
}

.method static void Descend(int32 n, int32& count) {
  .try { ldarg n brtrue more FAIL more: ldarg n ldc.i4.1 sub ldarg count call void Descend(int32, int32&) leave out }
  finally { ldarg count dup ldind.i4 ldc.i4.1 add stind.i4 endfinally }
out: ret
}
.method static int32 'unwinding a thousand frames'() {
  .locals init (int32 count)
  .try { ldc.i4 999 ldloca count call void Descend(int32, int32&) leave out } catch Oops { pop leave out }
out: ldloc count ret
}

.method static void Nest(int32 n) { .try { FAIL leave out } catch Oops { pop ldarg n brfalse last ldarg n ldc.i4.1 sub call void Nest(int32) last: rethrow } out: ret }
.method static void 'fifty exceptions in flight'() { ldc.i4 50 call void Nest(int32) ret }

.method static void 'values of every kind survive a catch'() {
  .locals init (int64 i, float64 f, class Cell c, int32& p)
  ldc.i8 0x123456789 call !!0 Hide<int64>(!!0) stloc i ldc.r8 2.5 call !!0 Hide<float64>(!!0) stloc f
  ldc.i4.7 CELL stloc c ldc.i4.8 CELL ldflda int32 Cell::n stloc p
  .try { call void ThrowThroughFinally() leave out } filter { pop COLLECT ldc.i4.1 endfilter } { pop COLLECT leave out }
out: ldloc i SAY_I8 ldloc f SAY_R8 ldloc c UNCELL SAY_I4 ldloc p ldind.i4 SAY_I4 ret
}

.method static void HoldsACell() noinlining {
  .locals init (class Cell c)
  .try { ldc.i4 11 CELL stloc c FAIL leave out } finally { COLLECT ldloc c UNCELL SAY_I4 endfinally }
out: ret
}
.method static void 'a collection in a filter keeps the frames above it'() {
  .try { call void HoldsACell() leave out } filter { COLLECT SAY_TYPE ldc.i4.1 endfilter } { COLLECT SAY_TYPE leave out }
out: ret
}

.method static void Wide(int64, int64, int64, int64, int64, int64, int64, int64, int64, class Cell) noinlining {
  .try { ldarg 8 ldc.i8 1 add starg 8 FAIL leave out } catch Oops { pop COLLECT ldarg 8 SAY_I8 leave out }
out: ldarg 9 UNCELL SAY_I4 ret
}
.method static void 'a handler reads stack arguments'() {
  .maxstack 10
  {{range 9}}ldc.i8 {{.}} {{end}}ldc.i4 12 CELL call void Wide(int64, int64, int64, int64, int64, int64, int64, int64, int64, class Cell) ret
}

.method static int32 'memory from localloc survives a catch'() {
  .locals init (int32* p)
  ldc.i4 400 call !!0 Hide<int32>(!!0) localloc stloc p ldloc p ldc.i4 77 stind.i4
  .try { FAIL leave out } catch Oops { SAY_TYPE leave out }
out: ldstr "after" SAY ldloc p ldind.i4 ret
}

.method static int32 'stores before a fault are seen, and those after it are not'() {
  .locals init (int32 step, class Cell c, int32[] a)
  ldc.i4.0 CELL stloc c ldc.i4.1 newarr int32 stloc a
  .try {
    ldc.i4.1 stloc step ldloc c ldc.i4.1 stfld int32 Cell::n
    ldloc a ldc.i4.1 call !!0 Hide<int32>(!!0) ldc.i4.2 stloc step ldelem.i4 pop
    ldc.i4.3 stloc step ldloc c ldc.i4.2 stfld int32 Cell::n leave out
  } catch System.IndexOutOfRangeException { pop leave out }
out: ldloc c UNCELL SAY_I4 ldloc step ret
}

.class sealed Triple extends System.ValueType { .field public int64 a .field public int64 b .field public int64 c }
.method static valuetype Triple Unfinished() noinlining {
  .locals init (valuetype Triple t)
  ldloca t ldc.i8 9 stfld int64 Triple::a FAIL ldloc t ret
}
.method static int64 'a call that throws leaves its destination alone'() {
  .locals init (valuetype Triple t)
  ldloca t ldc.i8 1 stfld int64 Triple::a
  .try { call valuetype Triple Unfinished() stloc t leave out } catch Oops { pop leave out }
out: ldloc t ldfld int64 Triple::a ret
}

.class Broken {
  .field public static int32 n
  .method static void .cctor() { .try { ldstr "initializer" SAY FAIL leave out } finally { ldstr "its-finally" SAY endfinally } out: ret }
  .method public static void Touch() { ldstr "wrong" SAY ret }
}
.method static void 'an initializer fails: its finally runs before any filter outside it'() {
  .try { ldsfld int32 Broken::n pop leave out }
  filter { SAY_TYPE ldc.i4.1 endfilter }
  { castclass System.Exception dup callvirt instance class System.Exception System.Exception::get_InnerException() SAY_TYPE
    callvirt instance string System.Exception::get_Message() SAY leave out }
out: ret
}
.method static void 'it does not run again for a method'() { call void Broken::Touch() ret }
.method static void 'it does not run again for a field'() { ldc.i4.1 stsfld int32 Broken::n ret }

.class Dependent { .field public static int32 n .method static void .cctor() { call void Broken::Touch() ret } }
.method static void 'one failed initializer fails another'() {
  .try { ldsfld int32 Dependent::n pop leave out }
  catch System.TypeInitializationException { callvirt instance class System.Exception System.Exception::get_InnerException() SAY_TYPE leave out }
out: ret
}

.method static void 'through a delegate'() {
  .try { ldnull ldftn void ThrowThroughFinally() newobj instance void System.Action::.ctor(object, native int) callvirt instance void System.Action::Invoke() leave out }
  filter { SAY_TYPE ldc.i4.1 endfilter } { pop leave out }
out: ret
}

.class Locked {
  CTOR
  .method public instance void Fail() synchronized { FAIL ret }
}
.method static void 'a synchronized method unlocks as it unwinds'() {
  .locals init (class Locked l)
  newobj instance void Locked::.ctor() stloc l
  .try { ldloc l call instance void Locked::Fail() leave out } catch Oops { SAY_TYPE leave out }
out: ldloc l call void System.Threading.Monitor::Exit(object) ret
}
