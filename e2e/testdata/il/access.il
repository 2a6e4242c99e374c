// What code may use, and what it is told otherwise.

#define SAY_DENIAL "call void SayDenial(native int)"

.method static void SayDenial(native int code) noinlining {
  .try { ldarg.0 calli void() ldstr "allowed" SAY leave done }
  catch System.Exception { dup SAY_TYPE callvirt instance string System.Exception::get_Message() SAY leave done }
done: ret
}

.class public Of<T> {
  .field public static int32 n
  .method public static void Use() { ldc.i4.1 newarr !T pop ldsfld int32 class Of<!T>::n pop ldnull castclass class Of<!T[]> pop ret }
}
.class public Owner {
  CTOR
  .field private static int32 n
  .field private int32 own
  .field family static int32 inherited
  .method private instance void .ctor(int32) { ret }
  .method private static void Private(int32, string[]) { ret }
  .method family newslot virtual instance void Protected() { ret }
  .method public static void Each<T>() { ret }
  .class nested private Secret { .method public static void Public() { ret } }
  .class nested private sealed Value extends System.ValueType { .field public int32 n }
  .class nested family Shared { .method public static void Public() { ret } }
  .class nested public Inner {
    .field private static int32 n
    .method public static void UseOuter() { ldsfld int32 Owner::n pop call void Owner/Secret::Public() call void class Of<class Owner/Secret>::Use() ret }
  }
  .class nested public Open extends Owner/Secret {}
  .method public static void UseInner() { ldsfld int32 Owner/Inner::n pop ret }
}
.class public Heir extends Owner {
  .class nested public Inner {
    .method public static void UseFamily() { ldsfld int32 Owner::inherited pop call void Owner/Shared::Public() ret }
  }
}

{{range $i, $code := list
  "ldstr \"first\" SAY ldsfld int32 Owner::n pop"
  "ldnull ldc.i4.0 stfld int32 Owner::own"
  "ldsflda int32 Owner::inherited pop"
  "ldc.i4.0 ldnull call void Owner::Private(int32, string[])"
  "ldc.i4.0 newobj instance void Owner::.ctor(int32) pop"
  "ldnull callvirt instance void Owner::Protected()"
  "ldnull ldvirtftn instance void Owner::Protected() pop"
  "ldftn void Owner/Secret::Public() pop"
  "call void Owner/Shared::Public()"
  "call void Owner::Each<class Owner/Secret>()"
  "ldsfld int32 class Of<class Owner/Secret>::n pop"
  "ldc.i4.0 newarr class Owner/Secret[] pop"
  "ldnull isinst class Of<class Owner/Secret> pop"
  "ldnull unbox Owner/Value pop"
  "call void Owner::UseInner()"
  "sizeof Owner/Value pop ldtoken Owner/Secret pop ldtoken field int32 Owner::n pop"
  "call void Owner/Inner::UseOuter() call void Heir/Inner::UseFamily()"
  "call void Owner/Open::Public()"
}}
.class Case{{$i}} { .method public static void Run() { {{$code}} ret } }
.method static void 'case {{$i}}'() { ldftn void Case{{$i}}::Run() SAY_DENIAL ret }
{{end}}
