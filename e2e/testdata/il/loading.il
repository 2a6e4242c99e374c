// Types that must not load, and where that shows.

#define INTERFACE ".class interface abstract"
#define ABSTRACT ".method public newslot abstract virtual instance"
#define NEWSLOT ".method public newslot virtual instance"
#define STRUCT "extends System.ValueType"

INTERFACE I { ABSTRACT void M() {} }
INTERFACE IOf<X> {}
INTERFACE IEach { ABSTRACT void M<X>() {} }
.class Of<X> { .method public static void Use() { ret } }
.class Each { NEWSLOT void M<X>() { ret } }
.class Strict<Y> { NEWSLOT void M<valuetype (!Y, class IOf<!!X>) X>() { ret } }
.class Shy { .class nested private Class {} .class nested private interface abstract Interface {} .class nested private sealed Struct STRUCT {} }
.class Bad implements I { .field public static int32 n .method public static void Use() { ret } }
.class sealed BadStruct STRUCT implements I {}
.class sealed OnStack STRUCT { .custom instance void System.Runtime.CompilerServices.IsByRefLikeAttribute::.ctor() }
.class Both<X> implements class IOf<!X>, class IOf<int32> {}

{{range $i, $c := list
  (list "an inaccessible base" "extends Shy/Class {}")
  (list "an inaccessible argument of its base" "extends class Of<class Shy/Class> {}")
  (list "an inaccessible interface" "implements Shy/Interface {}")
  (list "an inaccessible struct field" "{ .field static valuetype Shy/Struct f }")
  (list "an inaccessible class field" "{ .field class Shy/Class f }")
  (list "an inaccessible constraint" "{ .method void M<(Shy/Class) X>() { ret } }")
  (list "a bad argument of its base" "extends class Of<class Bad> {}")
  (list "a bad struct field" "{ .field static valuetype BadStruct f }")
  (list "a base without arguments" "extends Of {}")
  (list "an expanding base" "<X> extends class Of<class .this<!X[]>> {}")
  (list "itself in its base" "<X> extends class Of<class .this<!X>> {}")
  (list "circular constraints" "<(!Y) X, (!X) Y> {}")
  (list "a variant method" "{ .method void M<+X>() { ret } }")
  (list "a stricter override" "extends Each { .method public virtual instance void M<(I) X>() { ret } }")
  (list "a stricter explicit override" "extends Each { NEWSLOT void N<class X>() { .override method instance void Each::M<[1]>() ret } }")
  (list "a stricter implementation" "implements IEach { NEWSLOT void M<.ctor X>() { ret } }")
  (list "a laxer override" "extends class Strict<class I> { .method public virtual instance void M<.ctor (I, object, class IOf<!!Z>) Z>() { ret } }")
  (list "an override of an override" "implements I { NEWSLOT void A() { .override I::M ret } NEWSLOT void B() { .override .this::A ret } }")
  (list "an override with another signature" "{ NEWSLOT void A() { ret } NEWSLOT void B(int32) { .override .this::A ret } }")
  (list "a virtual constructor" "{ .method public virtual instance void .ctor() { ret } }")
  (list "a type initializer with a parameter" "{ .method static void .cctor(int32) { ret } }")
  (list "a method left to the runtime" "{ .method instance void M() runtime {} }")
  (list "the members of a COM class" "{ .method instance void .ctor() runtime internalcall {} .method specialname rtspecialname instance void _VtblGap1_4() runtime {} }")
  (list "a synchronized method in a struct" "STRUCT { .method instance void M() synchronized { ret } }")
  (list "a method in an enum" "extends System.Enum { .field int32 value__ .method static void M() { ret } }")
  (list "an unsealed delegate" "extends System.MulticastDelegate { DELEGATE_CTOR NEWSLOT void Invoke() runtime {} }")
  (list "a constant that is initonly" "{ .field static literal initonly int32 f = int32(1) }")
}}
.class T{{$i}} {{index $c 1}}
.method static void 'a type with {{index $c 0}}'() {
  ldtoken T{{$i}} call class System.Type System.Type::GetTypeFromHandle(valuetype System.RuntimeTypeHandle) SAY_TYPE ret
}
{{end}}

{{range list
  (list "a static method of a bad type" "call void Bad::Use()")
  (list "a static field of a bad type" "ldsfld int32 Bad::n pop")
  (list "a bad local" ".locals init (valuetype BadStruct s)")
  (list "a bad type argument" "call void class Of<class Bad>::Use()")
  (list "a cast to a bad type" "ldnull castclass Bad pop")
  (list "interfaces that stay apart" "call void class Of<class Both<int64>>::Use()")
  (list "interfaces that become one" "call void class Of<class Both<int32>>::Use()")
  (list "a type without arguments" "ldc.i4.1 newarr Of pop")
  (list "a local without arguments" ".locals init (class Of o)")
  (list "a class as a value type" ".locals init (valuetype Shy s)")
  (list "the address of an abstract method" "ldftn instance void I::M() pop")
  (list "a box of a byref-like value" ".locals init (valuetype OnStack s) ldloc s box OnStack pop")
}}
.method static void '{{index . 0}}'() { {{index . 1}} ret }
{{end}}
