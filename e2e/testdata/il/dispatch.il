// Which method a call reaches.

#define NEW "newobj instance void"
#define NEWSLOT ".method public newslot virtual instance"
#define OVERRIDE ".method public virtual instance"
#define ABSTRACT ".method public newslot abstract virtual instance"
#define TYPEOF "call class System.Type System.Type::GetTypeFromHandle(valuetype System.RuntimeTypeHandle)"

.class interface abstract IName { ABSTRACT string Name() {} }
.class A implements IName { CTOR NEWSLOT string Name() { ldstr "A" ret } NEWSLOT string Name(int32) { ldstr "A(int)" ret } }
.class B extends A { CTOR OVERRIDE string Name() { ldstr "B" ret } }
.class C extends B { CTOR NEWSLOT string Name() { ldstr "C" ret } }
.class D extends C { CTOR OVERRIDE string Name() { ldstr "D" ret } }
.class E extends D implements IName { CTOR }
.class F extends A implements IName { CTOR .method private newslot virtual final instance string Hidden() { .override IName::Name ldstr "F" ret } }
.class G extends A { CTOR NEWSLOT string Renamed() { .override method instance string A::Name() ldstr "G" ret } }
.class H extends G { CTOR OVERRIDE string Renamed() { ldstr "H" ret } }

{{range words "A B C D E F G H"}}
.method static void '{{.}} by its class and by its interface'() {
  NEW {{.}}::.ctor() dup callvirt instance string A::Name() SAY dup callvirt instance string IName::Name() SAY
  call !!0 Hide<class A>(!!0) dup callvirt instance string A::Name() SAY dup callvirt instance string IName::Name() SAY
  ldc.i4.0 callvirt instance string A::Name(int32) SAY ret
}
{{end}}
.class Closed extends A { CTOR .method public newslot virtual final instance string Last() { .override method instance string A::Name() ldstr "closed" ret } }
.class Reopened extends Closed { CTOR NEWSLOT string Again() { .override method instance string A::Name() ldstr "reopened" ret } }
.method static string 'a final method closes only its own slot'() {
  .locals init (class Closed c)
  NEW Reopened::.ctor() call !!0 Hide<class Closed>(!!0) stloc c
  ldloc c callvirt instance string Closed::Last() SAY ldloc c callvirt instance string A::Name() ret
}
.method static string 'call names the very method'() { NEW D::.ctor() call instance string B::Name() ret }

.method static int32 'one interface call site, many classes'() {
  .locals init (class IName[] all, int32 i, int32 sum)
  ldc.i4.8 newarr IName stloc all
  {{range $i, $c := words "A B C D E F G H"}}ldloc all ldc.i4 {{$i}} NEW {{$c}}::.ctor() stelem.ref
  {{end}}
again:
  ldloc sum ldc.i4 31 mul ldloc all ldloc i ldc.i4.7 and ldelem.ref callvirt instance string IName::Name()
  ldc.i4.0 callvirt instance char string::get_Chars(int32) add stloc sum
  ldloc i ldc.i4.1 add dup stloc i ldc.i4 200000 blt again
  ldloc sum ret
}

{{range 70}}.class interface abstract I{{.}} { ABSTRACT int32 N{{.}}() {} }
{{end}}
.class Many implements IName{{range 70}}, I{{.}}{{end}} {
  CTOR NEWSLOT string Name() { ldnull ret }
  {{range 70}}NEWSLOT int32 N{{.}}() { ldc.i4 {{.}} ret }
  {{end}}
}
.method static void 'seventy interfaces on one class'() {
  NEW Many::.ctor() call !!0 Hide<object>(!!0)
  {{range 70}}dup castclass I{{.}} callvirt instance int32 I{{.}}::N{{.}}() SAY_I4
  {{end}}pop ret
}

// Default interface methods.
.class interface abstract ITop { NEWSLOT string Who() { ldstr "top" ret } }
{{range words "Left Right"}}
.class interface abstract I{{.}} implements ITop { .method private virtual final instance string Mine() { .override ITop::Who ldstr "{{.}}" ret } }
{{end}}
.class interface abstract IBoth implements ILeft, IRight, ITop { .method private virtual final instance string Mine() { .override ITop::Who ldstr "both" ret } }
.class interface abstract INone implements ITop { .method private abstract virtual final instance string Mine() { .override ITop::Who } }
.class Plain implements ITop { CTOR }
.class Lefty implements ITop, ILeft { CTOR }
.class Diamond implements ILeft, IRight, ITop { CTOR }
.class Settled extends Diamond implements IBoth { CTOR }
.class Own implements ITop { CTOR NEWSLOT string Who() { ldstr "own" ret } }
.class Heir extends Own implements ILeft { CTOR }
.class Abstracted implements INone, ITop { CTOR }
{{range words "Plain Lefty Diamond Settled Own Heir Abstracted"}}
.method static string 'default method on {{.}}'() { NEW {{.}}::.ctor() callvirt instance string ITop::Who() ret }
{{end}}

// Variance.
.class interface abstract ISource`1<+T> { ABSTRACT !T Get() {} }
.class interface abstract ISink`1<-T> { ABSTRACT string Put(!T) {} }
.class Both implements class ISource`1<class B>, class ISink`1<class A> {
  CTOR NEWSLOT class B Get() { NEW B::.ctor() ret } NEWSLOT string Put(class A a) { ldarg a callvirt instance string A::Name() ret }
}
.class Twice implements class ISource`1<string>, class ISource`1<object>, class ISource`1<int32> {
  CTOR NEWSLOT string Get() { ldstr "string" ret } NEWSLOT object Get() { ldstr "object" ret } NEWSLOT int32 Get() { ldc.i4.3 ret }
}
.method static void 'covariant call'() { NEW Both::.ctor() callvirt instance !0 class ISource`1<class IName>::Get() SAY_TYPE ret }
.method static string 'contravariant call'() { NEW Both::.ctor() NEW G::.ctor() callvirt instance string class ISink`1<class G>::Put(!0) ret }
.method static void 'an exact interface wins over a variant one'() {
  NEW Twice::.ctor() dup callvirt instance !0 class ISource`1<object>::Get() SAY
  dup callvirt instance !0 class ISource`1<string>::Get() SAY callvirt instance !0 class ISource`1<int32>::Get() SAY_I4 ret
}

// Generic virtual methods.
.class Visitor`1<T> { CTOR NEWSLOT void Visit<U>(!!U u) { ldstr "base" SAY ldtoken !T TYPEOF SAY ldarg u box !!U SAY ret } }
.class Special extends class Visitor`1<int32> {
  .method public specialname rtspecialname instance void .ctor() { ldarg.0 call instance void class Visitor`1<int32>::.ctor() ret }
  OVERRIDE void Visit<U>(!!U u) { ldtoken !!U TYPEOF SAY ldarg.0 ldarg u call instance void class Visitor`1<int32>::Visit<!!U>(!!0) ret }
}
.method static void 'generic virtual method'() {
  NEW Special::.ctor() dup ldc.r8 1.5 callvirt instance void class Visitor`1<int32>::Visit<float64>(!!0)
  call !!0 Hide<class Special>(!!0) ldstr "s" callvirt instance void class Visitor`1<int32>::Visit<string>(!!0) ret
}
.class sealed Wrap`1<T> extends System.ValueType { .field !T a .field !T b }
.method static int32 Grow<T>(int32 n) { ldarg n brtrue more sizeof !!T ret more: ldarg n ldc.i4.1 sub call int32 Grow<valuetype Wrap`1<!!T>>(int32) ret }
.method static int32 'polymorphic recursion'() { ldc.i4.8 call int32 Grow<int16>(int32) ret }

// Static virtual methods.
.class interface abstract IZero`1<T> {
  .method public static abstract virtual !T Zero() {}
  .method public static virtual string Label() { ldstr "default" ret }
}
.class sealed Meters extends System.ValueType implements class IZero`1<int32> {
  .method public static int32 Z() { .override method !0 class IZero`1<int32>::Zero() ldc.i4 -1 ret }
}
.class Words implements class IZero`1<string> {
  .method public static string Z() { .override method !0 class IZero`1<string>::Zero() ldstr "none" ret }
  .method public static string L() { .override method string class IZero`1<string>::Label() ldstr "words" ret }
}
.class MoreWords extends Words {}
.method static void Statics<(class IZero`1<!!V>) T, V>() {
  constrained. !!T call !0 class IZero`1<!!V>::Zero() box !!V SAY
  constrained. !!T call string class IZero`1<!!V>::Label() SAY
  constrained. !!T ldftn !0 class IZero`1<!!V>::Zero() calli !!V() box !!V SAY ret
}
.method static void 'static virtual on a struct'() { call void Statics<valuetype Meters, int32>() ret }
.method static void 'static virtual, inherited'() { call void Statics<class MoreWords, string>() ret }

// Calls on structs.
.class interface abstract IBump {
  ABSTRACT int32 Bump() {}
  NEWSLOT int32 BumpTwice() { ldarg.0 callvirt instance int32 IBump::Bump() pop ldarg.0 callvirt instance int32 IBump::Bump() ret }
}
.class sealed Tally extends System.ValueType implements IBump {
  .field public int32 n
  OVERRIDE int32 Bump() { ldarg.0 ldarg.0 ldfld int32 Tally::n ldc.i4.1 add stfld int32 Tally::n ldarg.0 ldfld int32 Tally::n ret }
}
.method static void Bumps<(IBump) T>(!!T t) {
  ldarga t constrained. !!T callvirt instance int32 IBump::Bump() SAY_I4
  ldarga t constrained. !!T callvirt instance int32 IBump::BumpTwice() SAY_I4
  ldarga t constrained. !!T callvirt instance int32 IBump::Bump() SAY_I4
  ldarga t constrained. !!T callvirt instance string object::ToString() SAY ret
}
.method static void 'a default method works on a boxed copy'() { .locals init (valuetype Tally t) ldloc t call void Bumps<valuetype Tally>(!!0) ret }
.method static void 'a box is changed in place'() { .locals init (valuetype Tally t) ldloc t box Tally call void Bumps<class IBump>(!!0) ret }
.method static void 'boxing copies'() {
  .locals init (valuetype Tally t)
  ldloc t box Tally ldloca t call instance int32 Tally::Bump() pop dup callvirt instance int32 IBump::Bump() SAY_I4
  dup unbox Tally ldc.i4 40 stfld int32 Tally::n unbox.any Tally ldfld int32 Tally::n SAY_I4 ldloc t ldfld int32 Tally::n SAY_I4 ret
}
.method static void 'structs are equal by value'() {
  .locals init (valuetype Tally t)
  ldloca t ldloc t box Tally constrained. Tally callvirt instance bool object::Equals(object) SAY_BOOL
  ldloc t box Tally ldloca t call instance int32 Tally::Bump() pop ldloc t box Tally callvirt instance bool object::Equals(object) SAY_BOOL ret
}

// Delegates.
#define FUNC "newobj instance void class System.Func`1<int32>::.ctor(object, native int)"
#define INVOKE "callvirt instance !0 class System.Func`1<int32>::Invoke()"
.class sealed ByRef extends System.MulticastDelegate { DELEGATE_CTOR OVERRIDE int32 Invoke(valuetype Tally&) runtime {} }
.method static int32 One() { ldstr "one" SAY ldc.i4.1 ret }
.method static int32 Of(class Cell c) { ldstr "of" SAY ldarg c brtrue some ldc.i4.m1 ret some: ldarg c UNCELL ret }
.method static int32 'delegate to a boxed struct'() {
  .locals init (valuetype Tally t)
  ldloc t box Tally dup ldvirtftn instance int32 IBump::Bump() FUNC dup INVOKE SAY_I4 INVOKE ret
}
.method static int32 'delegate to a boxed struct by ldftn'() {
  .locals init (valuetype Tally t)
  ldloc t box Tally ldftn instance int32 Tally::Bump() FUNC dup INVOKE SAY_I4 INVOKE ret
}
.method static int32 'open delegate to a struct'() {
  .locals init (valuetype Tally t)
  ldnull ldftn instance int32 Tally::Bump() NEW ByRef::.ctor(object, native int) ldloca t callvirt instance int32 ByRef::Invoke(valuetype Tally&) pop
  ldloc t ldfld int32 Tally::n ret
}
.method static int32 'delegate closed over null'() { ldnull ldftn int32 Of(class Cell) FUNC INVOKE ret }
.method static void 'delegate to an instance method of null'() {
  ldnull ldftn instance string A::Name() NEW class System.Func`1<string>::.ctor(object, native int) SAY_TYPE ret
}
.method static int32 'delegate from a pointer that is not known'() { ldc.i4.5 CELL ldftn int32 Of(class Cell) call !!0 Hide<native int>(!!0) FUNC INVOKE ret }
.method static int32 'delegate to a delegate'() { ldnull ldftn int32 One() FUNC ldftn instance !0 class System.Func`1<int32>::Invoke() FUNC INVOKE ret }
.method static int32 'a multicast delegate gives the last result'() {
  ldnull ldftn int32 One() FUNC ldc.i4.6 CELL ldftn int32 Of(class Cell) FUNC
  call class System.Delegate System.Delegate::Combine(class System.Delegate, class System.Delegate) dup
  call class System.Delegate System.Delegate::Combine(class System.Delegate, class System.Delegate) castclass class System.Func`1<int32> INVOKE ret
}
.method static object 'variant delegate to a generic method'() {
  ldnull ldftn !!0 Hide<object>(!!0) NEW class System.Func`2<object, object>::.ctor(object, native int)
  castclass class System.Func`2<string, object> ldstr "through" callvirt instance !1 class System.Func`2<string, object>::Invoke(!0) ret
}
.method static string 'ldvirtftn and calli'() { NEW H::.ctor() dup ldvirtftn instance string IName::Name() calli instance string() ret }

.class interface abstract IMerged<T> { ABSTRACT string Which() {} }
.class Half<T> implements class IMerged<!T> { .method public void .ctor() { ret } NEWSLOT string Which() { ldstr "base" ret } }
.class Whole<T, U> extends class Half<!T> implements class IMerged<!U> {
  .method public void .ctor() { ret }
  NEWSLOT string OfU() { .override method instance string class IMerged<!U>::Which() ldstr "U" ret }
  NEWSLOT string OfT() { .override method instance string class IMerged<!T>::Which() ldstr "T" ret }
}
.method static string 'of two interfaces that become one, the inherited wins'() {
  NEW class Whole<int32, int32>::.ctor() callvirt instance string class IMerged<int32>::Which() ret
}

.class interface abstract IThisWay implements IName { .method public virtual final instance string N() { .override IName::Name ldstr "this" ret } }
.class interface abstract IThatWay implements IName { .method public virtual final instance string N() { .override IName::Name ldstr "that" ret } }
.class value Torn implements IThisWay, IThatWay {}
.method static string 'an ambiguous constrained call fails only when it runs'() {
  .locals init (valuetype Torn t)
  .try { ldstr "before" SAY ldloca t constrained. Torn callvirt instance string IName::Name() SAY leave done }
  catch System.Exception { pop leave done }
done:
  ldstr "after" ret
}
.method static string 'call of an abstract method'() { NEW A::.ctor() call instance string IName::Name() ret }

.class Replacing { CTOR NEWSLOT string Old() { ldstr "old" ret } NEWSLOT string New() { .override Replacing::Old ldstr "new" ret } }
.class sealed ReplacingAgain extends Replacing { CTOR OVERRIDE string New() { ldstr "again" ret } }
.class sealed SealedReplacing { CTOR NEWSLOT string Old() { ldstr "old" ret } NEWSLOT string New() { .override SealedReplacing::Old ldstr "new" ret } }
.method static void 'an override in the same class replaces a method'() {
  NEW ReplacingAgain::.ctor() dup callvirt instance string Replacing::Old() SAY dup call instance string Replacing::Old() SAY
  ldftn instance string Replacing::Old() calli instance string() SAY
  NEW SealedReplacing::.ctor() callvirt instance string SealedReplacing::Old() SAY ret
}
.method static string 'ldvirtftn on an unrelated class takes the same slot'() {
  NEW Replacing::.ctor() call !!0 Hide<object>(!!0) dup ldvirtftn instance string A::Name() calli instance string() ret
}
