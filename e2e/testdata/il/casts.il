// Which types an object belongs to, and what unboxing accepts.

.class interface abstract IBase {}
.class interface abstract IDerived implements IBase {}
.class interface abstract IOut`1<+T> {}
.class interface abstract IIn`1<-T> {}
.class interface abstract IFixed`1<T> {}
.class Level0 implements IBase { CTOR }
{{range 12}}.class Level{{add . 1}} extends Level{{.}} { CTOR }
{{end}}
.class All`1<T> implements class IOut`1<!T>, class IIn`1<!T>, class IFixed`1<!T> { CTOR }
.class sealed Point extends System.ValueType implements IDerived { .field public int32 x }
.class sealed Color extends System.Enum { .field public specialname rtspecialname int32 value__ .field public static literal valuetype Color Red = int32(1) }
.class sealed Shade extends System.Enum { .field public specialname rtspecialname uint8 value__ }

#define NULLABLE "valuetype System.Nullable`1<int32>"
#define NEW "newobj instance void"

{{$targets := split "object;string;class Level0;class Level9;class Level12;class IBase;class IDerived;class System.ValueType;class System.Enum;int32;uint32;valuetype Color;valuetype Point;NULLABLE;class System.Array;object[];string[];class IBase[];class Level9[];int32[];uint32[];valuetype Color[];uint8[];bool[];int16[];char[];int32[,];int32[0...];object[][];class System.Array[];class System.ValueType[];class IOut`1<object>;class IOut`1<class IBase>;class IOut`1<class IOut`1<object>>;class IIn`1<class Level12>;class IIn`1<class Level0>;class IFixed`1<class Level0>;class IFixed`1<class Level9>;class System.Delegate;class System.Func`1<object>" ";"}}

// Each cast is made twice: on an object whose class the optimizer knows, and on one whose class it does not.
.method static void Belongs<T>(object o, bool known) noinlining {
  ldarg o isinst !!T ldnull cgt.un dup ldarg known beq agree
  ldstr "disagreement:" SAY ldc.i4.1 or
agree: brfalse out
  ldarg o castclass !!T pop
  ldtoken !!T call class System.Type System.Type::GetTypeFromHandle(valuetype System.RuntimeTypeHandle) SAY
out: ret
}

.method static valuetype Point NewPoint() { .locals init (valuetype Point p) ldloc p ret }
.method static string Text() { ldnull ret }
{{range split "a string=ldstr \"s\";Level0=NEW Level0::.ctor();Level10=NEW Level10::.ctor();Level12=NEW Level12::.ctor();an int32=ldc.i4.1 box int32;an enum=ldc.i4.1 box Color;a struct=call valuetype Point NewPoint() box Point;string[]=ldc.i4.0 newarr string;Level10[]=ldc.i4.0 newarr Level10;IDerived[]=ldc.i4.0 newarr IDerived;Point[]=ldc.i4.0 newarr Point;int32[]=ldc.i4.0 newarr int32;Color[]=ldc.i4.0 newarr Color;int8[]=ldc.i4.0 newarr int8;Shade[]=ldc.i4.0 newarr Shade;uint16[]=ldc.i4.0 newarr uint16;string[][]=ldc.i4.0 newarr string[];int32[][]=ldc.i4.0 newarr int32[];uint32[,]=ldc.i4.0 ldc.i4.0 NEW uint32[,]::.ctor(int32, int32);All of Level9=NEW class All`1<class Level9>::.ctor();All of Point=NEW class All`1<valuetype Point>::.ctor();All of All of string=NEW class All`1<class All`1<string>>::.ctor();Func of string=ldnull ldftn string Text() NEW class System.Func`1<string>::.ctor(object, native int)" ";"}}
.method static void '{{index (split . "=") 0}} is'() {
  .locals init (object o)
  {{index (split . "=") 1}} stloc o
  {{range $targets}}ldloc o ldloc o isinst {{.}} ldnull cgt.un call void Belongs<{{.}}>(object, bool)
  {{end}}ret
}
{{end}}

.method static void 'castclass to a class fails'() { NEW Level3::.ctor() castclass Level4 pop ret }
.method static void 'castclass to an interface fails'() { NEW Level3::.ctor() call !!0 Hide<object>(!!0) castclass IDerived pop ret }
.method static void 'castclass to an array fails'() { ldc.i4.0 newarr int32 castclass object[] pop ret }
.method static int32 'an enum unboxes as its integer'() { ldc.i4.1 box Color unbox.any int32 ret }
.method static valuetype Color 'an integer unboxes as an enum'() { ldc.i4.1 box int32 call !!0 Hide<object>(!!0) unbox.any Color ret }
.method static uint32 'int32 does not unbox as uint32'() { ldc.i4.1 box int32 unbox.any uint32 ret }
.method static int32 'a small enum does not unbox as int32'() { ldc.i4.1 box Shade unbox.any int32 ret }
.method static void 'a class does not unbox'() { ldc.i4.1 CELL unbox Point pop ret }
.method static bool 'two boxes are two objects'() { ldc.i4.1 box int32 ldc.i4.1 box int32 ceq ret }
.method static bool 'two literals are one object'() { ldstr "same" call !!0 Hide<object>(!!0) ldstr "same" ceq ret }

.method static void SayNullable(NULLABLE n) {
  ldarga n call instance bool NULLABLE::get_HasValue() SAY_BOOL ldarga n call instance !0 NULLABLE::GetValueOrDefault() SAY_I4 ret
}
.method static void 'an empty Nullable boxes to null'() { .locals init (NULLABLE n) ldloc n box NULLABLE SAY_TYPE ret }
.method static void 'a Nullable boxes to its value'() { ldc.i4.7 NEW NULLABLE::.ctor(!0) box NULLABLE dup SAY_TYPE SAY ret }
.method static void 'null unboxes to an empty Nullable'() { ldnull unbox.any NULLABLE call void SayNullable(NULLABLE) ret }
.method static void 'a value unboxes to a Nullable'() { ldc.i4.7 box int32 unbox.any NULLABLE call void SayNullable(NULLABLE) ret }
.method static void 'unbox gives the address of a Nullable'() { ldc.i4.7 box int32 unbox NULLABLE ldobj NULLABLE call void SayNullable(NULLABLE) ret }
.method static void 'an enum does not unbox to a Nullable of its integer'() { ldc.i4.1 box Color unbox.any NULLABLE pop ret }
.method static int32 'an empty Nullable does not unbox to a value'() { .locals init (NULLABLE n) ldloc n box NULLABLE unbox.any int32 ret }

.method static bool IsNull<T>(!!T v) { ldarg v box !!T brfalse yes ldc.i4.0 ret yes: ldc.i4.1 ret }
.method static bool IsInt<T>(!!T v) { ldarg v box !!T isinst int32 brfalse no ldc.i4.1 ret no: ldc.i4.0 ret }
.method static void 'box idioms in generic code'() {
  .locals init (NULLABLE none)
  {{range words "IsNull IsInt"}}
  ldloc none call bool {{.}}<NULLABLE>(!!0) SAY_BOOL ldc.i4.0 NEW NULLABLE::.ctor(!0) call bool {{.}}<NULLABLE>(!!0) SAY_BOOL
  ldc.i4.0 call bool {{.}}<int32>(!!0) SAY_BOOL ldc.i4.0 call bool {{.}}<valuetype Color>(!!0) SAY_BOOL ldnull call bool {{.}}<string>(!!0) SAY_BOOL
  {{end}}ret
}

.method static int32 'a typed reference'() {
  .locals init (int32 n, typedref r)
  ldloca n mkrefany int32 stloc r
  ldloc r refanytype call class System.Type System.Type::GetTypeFromHandle(valuetype System.RuntimeTypeHandle) SAY
  ldloc r refanyval int32 ldc.i4.5 stind.i4 ldloc n ret
}
.method static void 'a typed reference of another type'() { .locals init (int32 n) ldloca n mkrefany int32 refanyval uint32 pop ret }
.method static object 'pinned means nothing in an operand'() { ldstr "same" castclass string pinned ret }
