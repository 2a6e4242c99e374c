// When type initializers run, and how often.

#define CCTOR ".method private static specialname rtspecialname void .cctor()"

{{range words "Load Store Address Call Construct Untouched Branch Loop Handler Pointer"}}
.class {{.}} {
  CTOR
  .field public static int32 n
  CCTOR { ldstr "init" SAY ldc.i4.5 stsfld int32 {{.}}::n ret }
  .method public static void Nothing() { ret }
}
{{end}}
#define BEFORE "call void Before()"
.method static void Before() { ldstr "before" SAY ret }
.method static int32 'on a load'() { BEFORE ldsfld int32 Load::n ldsfld int32 Load::n add ret }
.method static int32 'only once'() { BEFORE ldsfld int32 Load::n ret }
.method static int32 'on a store'() { BEFORE ldc.i4.1 stsfld int32 Store::n ldsfld int32 Store::n ret }
.method static int32 'on taking an address'() { BEFORE ldsflda int32 Address::n ldind.i4 ret }
.method static void 'on a call of an empty method'() { BEFORE call void Call::Nothing() ldstr "after" SAY ret }
.method static void 'on construction'() { BEFORE newobj instance void Construct::.ctor() pop ret }
.method static void 'not for an array, a cast or a token'() { ldc.i4.1 newarr Untouched isinst Untouched pop ldtoken Untouched pop ret }
.method static void 'not on a path that is not taken'() { ldc.i4.0 call !!0 Hide<int32>(!!0) brfalse out ldsfld int32 Branch::n pop out: ret }
.method static void 'in the round of a loop that needs it'() {
  .locals init (int32 i)
again: ldloc i SAY_I4 ldloc i ldc.i4.2 blt next ldsfld int32 Loop::n pop
next: ldloc i ldc.i4.1 add dup stloc i ldc.i4.4 blt again ret
}
.method static void 'in a filter'() { .try { THROW_OOPS } filter { pop ldsfld int32 Handler::n ldc.i4.5 ceq endfilter } { SAY_TYPE leave out } out: ret }
.method static void 'on a call through a pointer, not on taking it'() { ldftn void Pointer::Nothing() call !!0 Hide<native int>(!!0) BEFORE calli void() ret }

.class Base { CTOR CCTOR { ldstr "base" SAY ret } }
.class Derived extends Base { CTOR CCTOR { ldstr "derived" SAY ret } }
.method static void 'a derived class, then its base'() { newobj instance void Derived::.ctor() pop ret }

.class sealed Value extends System.ValueType { .field int32 n CCTOR { ldstr "init" SAY ret } .method public instance void Nothing() { ret } }
.method static void 'on an instance method of a struct'() { .locals init (valuetype Value v) BEFORE ldloca v call instance void Value::Nothing() ret }

.class Egg { .field public static int32 n CCTOR { ldc.i4.1 stsfld int32 Egg::n ldsfld int32 Hen::n ldc.i4 100 add stsfld int32 Egg::n ret } }
.class Hen { .field public static int32 n CCTOR { ldsfld int32 Egg::n ldc.i4 10 add stsfld int32 Hen::n ret } }
.method static int32 'a cycle sees the half-made state'() { ldsfld int32 Egg::n SAY_I4 ldsfld int32 Hen::n ret }

.class Each`1<T> { .field public static int32 size CCTOR { ldstr "init" SAY sizeof !T stsfld int32 class Each`1<!T>::size ret } }
.method static void 'once for each instantiation'() {
  {{range words "int16 string object int16 string"}}ldsfld int32 class Each`1<{{.}}>::size SAY_I4
  {{end}}ret
}

.class beforefieldinit Lazy { .field public static initonly class Cell cell CCTOR { ldc.i4.6 CELL stsfld class Cell Lazy::cell ret } }
.method static int32 'beforefieldinit'() { ldsfld class Cell Lazy::cell COLLECT UNCELL ret }

// A hot method reads a read-only static while the initializer is still changing it.
.class Changing {
  .field public static initonly int32 n
  .method public static int32 Get() { ldsfld int32 Changing::n ret }
  CCTOR {
  again: call int32 Changing::Get() ldc.i4.1 add dup stsfld int32 Changing::n ldc.i4 2000000 blt again
    ret
  }
}
.method static int32 'a read-only static is not folded early'() { call int32 Changing::Get() ret }

.class Meddler { .field public static int32 n CCTOR { ldc.i4.2 stsfld int32 Load::n COLLECT ret } }
.method static void 'an initializer may change memory and move objects'() {
  ldc.i4.3 CELL ldc.r8 0.5 call !!0 Hide<float64>(!!0) ldsfld int32 Load::n
  ldsfld int32 Meddler::n pop
  SAY_I4 SAY_R8 UNCELL SAY_I4 ldsfld int32 Load::n SAY_I4 ret
}
