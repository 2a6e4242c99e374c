// Every way of naming the target of a tail call keeps the stack flat.

#define DEPTH "ldc.i4 2000000"
#define BOTTOM "call void Cases::SayDepth()"
// In a method whose parameters are n and sum: return the sum at n = 0, and compute the next pair.
#define STOP "ldarg n brtrue more BOTTOM ldarg sum ret more:"
#define STEP "ldarg n ldc.i4.1 sub ldarg sum ldarg n conv.i8 add"
#define START "DEPTH ldc.i8 0"

.method static int64 Self(int32 n, int64 sum) { STOP STEP tail. call int64 Self(int32, int64) ret }
.method static int64 'direct, to itself'() { START call int64 Self(int32, int64) ret }

.method static int64 Ping(int32 n, int64 sum) { STOP STEP tail. call int64 Pong(int32, int64) ret }
.method static int64 Pong(int32 n, int64 sum) { STOP STEP tail. call int64 Ping(int32, int64) ret }
.method static int64 'direct, mutual'() { START tail. call int64 Ping(int32, int64) ret }

.method static void Void(int32 n) { ldarg n brtrue more BOTTOM ret more: ldarg n ldc.i4.1 sub tail. call void Void2(int32) ret }
.method static void Void2(int32 n) aggressiveinlining { ldarg n tail. call void Void(int32) ret }
.method static void 'through a method that asks to be inlined'() { DEPTH call void Void(int32) ret }

.method static int64 Fresh(int32 n, int64 sum) {
  .locals init (int64 zero)
  STOP STEP ldloc zero add ldc.i8 1 stloc zero tail. call int64 Fresh(int32, int64) ret
}
.method static int64 'locals start at zero on each round'() { START call int64 Fresh(int32, int64) ret }

.method static int64 Alloca(int32 n, int64 sum) {
  .locals init (int32* p)
  STOP ldc.i4 64 localloc stloc p ldloc p ldarg n stind.i4
  ldloc p ldind.i4 ldc.i4.1 sub ldarg sum ldarg n conv.i8 add tail. call int64 Alloca(int32, int64) ret
}
.method static int64 'from a frame with localloc'() { START call int64 Alloca(int32, int64) ret }

.method static int64 AllocaBeside(int32 n, int64 sum, int32* elsewhere) {
  STOP ldc.i4 64 localloc pop STEP ldarg elsewhere ldc.i4.4 add tail. call int64 AllocaBeside(int32, int64, int32*) ret
}
.method static int64 'with localloc and a pointer from elsewhere'() { START ldc.i4.0 conv.u call int64 AllocaBeside(int32, int64, int32*) ret }

.class sequential sealed Pointing extends System.ValueType { .field public int32* p }
.method static int32 Scribble() noinlining { ldc.i4 1024 localloc ldc.i4.m1 ldc.i4 1024 initblk ldc.i4.0 ret }
.method static int32 ReadPointer(int32* p) noinlining { call int32 Scribble() ldarg p ldind.i4 add ret }
.method static int32 ReadStruct(valuetype Pointing s) noinlining { call int32 Scribble() ldarg s ldfld int32* Pointing::p ldind.i4 add ret }
.method static int32 PassBlock(int32* p) noinlining {
  ldc.i4 600 localloc starg p ldarg p ldc.i4 42 stind.i4 ldarg p tail. call int32 ReadPointer(int32*) ret
}
.method static int32 'handed a localloc block'() { ldc.i4.0 conv.u call int32 PassBlock(int32*) ret }
.method static int32 'handed a localloc block in a struct'() {
  .locals init (valuetype Pointing s, int32* p)
  ldc.i4.4 localloc stloc p ldloc p ldc.i4 43 stind.i4 ldloca s ldloc p stfld int32* Pointing::p
  ldloc s tail. call int32 ReadStruct(valuetype Pointing) ret
}

.method static int64 Guarded(int32 n, int64 sum) {
  STOP .try { leave after } finally { ldarg sum ldc.i8 1 add starg sum endfinally }
after: STEP tail. call int64 Guarded(int32, int64) ret
}
.method static int64 'from a method with a finally'() { START call int64 Guarded(int32, int64) ret }

.method static void Decrement(int32& n) noinlining { ldarg.0 dup ldind.i4 ldc.i4.1 sub stind.i4 ret }
.method static int64 Exposed(int32 n, int64 sum) {
  STOP ldarga n call void Decrement(int32&) ldarg n ldarg sum ldarg n conv.i8 add tail. call int64 Exposed(int32, int64) ret
}
.method static int64 'after the address of an argument was taken'() { START call int64 Exposed(int32, int64) ret }

.method static int64 Indirect(int32 n, int64 sum) { STOP STEP ldftn int64 Indirect(int32, int64) tail. calli int64(int32, int64) ret }
.method static int64 'calli'() { START call int64 Indirect(int32, int64) ret }

.method static int64 Jumper(int32 n, int64 sum) { STOP STEP starg sum starg n jmp int64 Jumped(int32, int64) }
.method static int64 Jumped(int32 n, int64 sum) { jmp int64 Jumper(int32, int64) }
.method static int64 'jmp'() { START call int64 Jumper(int32, int64) ret }

#define WIDE "int32, int64, int64, int64, int64, int64, int64, int64, int64, int64, float64"
.method static float64 WideJumper(WIDE) {
  ldarg.0 brtrue more BOTTOM ldarg 9 conv.r8 ldarg 10 add ret
more: ldarg.0 ldc.i4.1 sub starg 0 ldarg 9 ldarg 8 add starg 9 jmp float64 WideJumped(WIDE)
}
.method static float64 WideJumped(WIDE) { jmp float64 WideJumper(WIDE) }
.method static float64 'jmp with stack arguments'() {
  .maxstack 11
  DEPTH {{range 9}}ldc.i8 {{.}} {{end}}ldc.r8 0.5 call float64 WideJumper(WIDE) ret
}

.class interface abstract IStep {
  .method public newslot abstract virtual instance int64 Step(int32 n, int64 sum) {}
  .method public newslot abstract virtual instance int64 Generic<T>(int32 n, int64 sum) {}
  .method public newslot virtual instance int64 Default(int32 n, int64 sum) {
    STOP ldarg.0 STEP tail. callvirt instance int64 IStep::Default(int32, int64) ret
  }
}

.class abstract Walker implements IStep {
  CTOR
  .field public class Walker partner
  .method public newslot abstract virtual instance int64 Virtual(int32 n, int64 sum) {}
  .method public newslot abstract virtual instance int64 Step(int32 n, int64 sum) {}
  .method public newslot abstract virtual instance int64 Generic<T>(int32 n, int64 sum) {}
  .method public newslot abstract virtual instance int64 Own<T>(int32 n, int64 sum) {}
  .method public newslot abstract virtual instance int64 Pointer(int32 n, int64 sum) {}
}

#define PARTNER "ldarg.0 ldfld class Walker Walker::partner"
{{range $bonus, $name := words "Left Right"}}
.class {{$name}} extends Walker {
  CTOR
  .method public virtual instance int64 Virtual(int32 n, int64 sum) {
    STOP PARTNER STEP ldc.i8 {{$bonus}} add tail. callvirt instance int64 Walker::Virtual(int32, int64) ret
  }
  .method public virtual instance int64 Step(int32 n, int64 sum) {
    STOP PARTNER STEP ldc.i8 {{$bonus}} add tail. callvirt instance int64 IStep::Step(int32, int64) ret
  }
  .method public virtual instance int64 Generic<T>(int32 n, int64 sum) {
    STOP PARTNER STEP sizeof !!T conv.i8 add tail. callvirt instance int64 IStep::Generic<!!T>(int32, int64) ret
  }
  .method public virtual instance int64 Own<T>(int32 n, int64 sum) {
    STOP PARTNER STEP sizeof !!T conv.i8 add tail. callvirt instance int64 Walker::Own<{{if $bonus}}string{{else}}int16{{end}}>(int32, int64) ret
  }
  .method public virtual instance int64 Pointer(int32 n, int64 sum) {
    STOP PARTNER STEP PARTNER ldvirtftn instance int64 Walker::Pointer(int32, int64) tail. calli instance int64(int32, int64) ret
  }
}
{{end}}

.method static class Walker Walkers() {
  .locals init (class Walker left, class Walker right)
  newobj instance void Left::.ctor() stloc left newobj instance void Right::.ctor() stloc right
  ldloc left ldloc right stfld class Walker Walker::partner
  ldloc right ldloc left stfld class Walker Walker::partner
  ldloc left ret
}
#define WALK "call class Walker Walkers() START tail. callvirt instance int64"

.method static int64 'virtual'() { WALK Walker::Virtual(int32, int64) ret }
.method static int64 'interface'() { WALK IStep::Step(int32, int64) ret }
.method static int64 'default interface method'() { WALK IStep::Default(int32, int64) ret }
.method static int64 'generic virtual'() { WALK Walker::Own<uint8>(int32, int64) ret }
.method static int64 'generic interface method over a value'() { WALK IStep::Generic<int32>(int32, int64) ret }
.method static int64 'generic interface method over a reference'() { WALK IStep::Generic<object>(int32, int64) ret }
.method static int64 'calli of a virtual method'() { WALK Walker::Pointer(int32, int64) ret }

.class sealed Counter extends System.ValueType implements IStep {
  .field public int64 bonus
  .field public static class IStep boxed
  .method public virtual instance int64 Step(int32 n, int64 sum) {
    STOP ldsfld class IStep Counter::boxed STEP ldarg.0 ldfld int64 Counter::bonus add
    tail. callvirt instance int64 IStep::Step(int32, int64) ret
  }
  .method public virtual instance int64 Generic<T>(int32 n, int64 sum) {
    STOP ldarg.0 STEP ldarg.0 ldfld int64 Counter::bonus add
    tail. call int64 Constrained<valuetype Counter>(!!0&, int32, int64) ret
  }
}

.method static int64 Constrained<(IStep) T>(!!T& self, int32 n, int64 sum) {
  STOP ldarg self STEP constrained. !!T tail. callvirt instance int64 IStep::Generic<int8>(int32, int64) ret
}

.method static valuetype Counter& NewCounter() {
  ldc.i4.1 newarr Counter ldc.i4.0 ldelema Counter dup ldc.i8 3 stfld int64 Counter::bonus ret
}

.method static int64 'interface, on a boxed struct'() {
  call valuetype Counter& NewCounter() ldobj Counter box Counter dup stsfld class IStep Counter::boxed
  START callvirt instance int64 IStep::Step(int32, int64) ret
}
.method static int64 'constrained, on a struct'() {
  call valuetype Counter& NewCounter() START call int64 Constrained<valuetype Counter>(!!0&, int32, int64) ret
}

.class Ring {
  CTOR
  .field public class Ring self
  .method public newslot virtual instance int64 Go(int32 n, int64 sum) {
    STOP ldarg.0 ldflda class Ring Ring::self STEP constrained. Ring tail. callvirt instance int64 Ring::Go(int32, int64) ret
  }
}
.method static int64 'constrained, on a class'() {
  newobj instance void Ring::.ctor() dup dup stfld class Ring Ring::self START callvirt instance int64 Ring::Go(int32, int64) ret
}

.class interface abstract IStatic { .method public static abstract virtual int64 Go(int32 n, int64 sum) {} }
.class Static implements IStatic {
  .method public static int64 Go(int32 n, int64 sum) {
    .override method int64 IStatic::Go(int32, int64)
    STOP STEP tail. call int64 ViaStatic<class Static>(int32, int64) ret
  }
}
.method static int64 ViaStatic<(IStatic) T>(int32 n, int64 sum) { STOP STEP constrained. !!T tail. call int64 IStatic::Go(int32, int64) ret }
.method static int64 'static virtual'() { START call int64 ViaStatic<class Static>(int32, int64) ret }

.class sealed Stepper extends System.MulticastDelegate {
  DELEGATE_CTOR
  .method public virtual instance int64 Invoke(int32 n, int64 sum) runtime {}
}
.class sealed OpenStepper extends System.MulticastDelegate {
  DELEGATE_CTOR
  .method public virtual instance int64 Invoke(class Target self, int32 n, int64 sum) runtime {}
}

#define AGAIN "ldsfld class Stepper Target::stepper STEP tail. callvirt instance int64 Stepper::Invoke(int32, int64) ret"
#define BEGIN "newobj instance void Stepper::.ctor(object, native int) dup stsfld class Stepper Target::stepper START callvirt instance int64 Stepper::Invoke(int32, int64) ret"
.class Target {
  CTOR
  .field public static class Stepper stepper
  .field public static class OpenStepper open
  .method public static int64 Static(int32 n, int64 sum) { STOP AGAIN }
  .method public static int64 Curried(class Cell first, int32 n, int64 sum) { ldarg first UNCELL conv.i8 ldarg sum add starg sum STOP AGAIN }
  .method public instance int64 Instance(int32 n, int64 sum) { STOP AGAIN }
  .method public newslot virtual instance int64 Virtual(int32 n, int64 sum) { STOP AGAIN }
  .method public instance int64 Open(int32 n, int64 sum) {
    STOP ldsfld class OpenStepper Target::open ldarg.0 STEP tail. callvirt instance int64 OpenStepper::Invoke(class Target, int32, int64) ret
  }
}

.method static int64 'delegate to a static method'() { ldnull ldftn int64 Target::Static(int32, int64) BEGIN }
.method static int64 'delegate closed over the first argument'() { ldc.i4.2 CELL ldftn int64 Target::Curried(class Cell, int32, int64) BEGIN }
.method static int64 'delegate to an instance method'() { newobj instance void Target::.ctor() ldftn instance int64 Target::Instance(int32, int64) BEGIN }
.method static int64 'delegate to a virtual method'() { newobj instance void Target::.ctor() dup ldvirtftn instance int64 Target::Virtual(int32, int64) BEGIN }
.method static int64 'open delegate to an instance method'() {
  ldnull ldftn instance int64 Target::Open(int32, int64) newobj instance void OpenStepper::.ctor(object, native int) stsfld class OpenStepper Target::open
  newobj instance void Target::.ctor() START call instance int64 Target::Open(int32, int64) ret
}

.class sealed WideStepper extends System.MulticastDelegate {
  DELEGATE_CTOR
  .field public static class WideStepper current
  .method public virtual instance float64 Invoke(WIDE) runtime {}
}
.method static float64 WideStep(WIDE) {
  .maxstack 12
  ldarg.0 brtrue more BOTTOM {{range 9}}ldarg {{add . 1}} SAY_I8 {{end}}ldarg 10 ret
more:
  ldsfld class WideStepper WideStepper::current ldarg.0 ldc.i4.1 sub {{range 8}}ldarg {{add . 2}} {{end}}ldarg.1 ldarg 10
  tail. callvirt instance float64 WideStepper::Invoke(WIDE) ret
}
.method static float64 'delegate to a static method with stack arguments'() {
  .maxstack 11
  ldnull ldftn float64 WideStep(WIDE) newobj instance void WideStepper::.ctor(object, native int) stsfld class WideStepper WideStepper::current
  DEPTH {{range 9}}ldc.i8 {{.}} {{end}}ldc.r8 0.5 call float64 WideStep(WIDE) ret
}

// The outgoing arguments overwrite the incoming ones that they are made from.
{{range $type := words "int64 float32 float64"}}
.method static void Rotate(int32 n{{range 19}}, {{$type}}{{end}}) {
  .maxstack 20
  ldarg n brtrue more BOTTOM {{range 19}}ldarg {{add . 1}} conv.i4 SAY_I4 {{end}}ret
more:
  ldarg n ldc.i4.1 sub ldarg 19 {{range 18}}ldarg {{add . 1}} {{end}}tail. call void Rotate2(int32{{range 19}}, {{$type}}{{end}}) ret
}
.method static void Rotate2(int32 n{{range 19}}, {{$type}}{{end}}) noinlining {
  .maxstack 20
  ldarg n {{range 17}}ldarg {{add . 3}} {{end}}ldarg.2 ldarg.1 tail. call void Rotate(int32{{range 19}}, {{$type}}{{end}}) ret
}
.method static void 'permuting nineteen {{$type}} arguments'() {
  .maxstack 20
  ldc.i4 1000003 {{range 19}}{{if eq $type "int64"}}ldc.i8{{else if eq $type "float32"}}ldc.r4{{else}}ldc.r8{{end}} {{.}} {{end}}
  call void Rotate(int32{{range 19}}, {{$type}}{{end}}) ret
}
{{end}}

.class sealed Big extends System.ValueType { .field public int64 first {{range 10}}.field public int64 f{{.}} {{end}}.field public class Cell last }
#define BIG "valuetype Big"
.method static BIG NewBig(int32 n) {
  .locals init (BIG b)
  ldloca b ldarg n conv.i8 stfld int64 Big::first ldloca b ldarg n CELL stfld class Cell Big::last ldloc b ret
}
.method static void SayBig(BIG b) { ldarg b ldfld int64 Big::first SAY_I8 ldarg b ldfld class Cell Big::last UNCELL SAY_I4 ret }
.method static BIG Three(int32 n, BIG a, BIG b, BIG c) {
  ldarg n brtrue more BOTTOM ldarg a call void SayBig(BIG) ldarg b call void SayBig(BIG) ldarg c ret
more:
  ldarga a ldarg a ldfld int64 Big::first ldc.i8 1 add stfld int64 Big::first
  ldarg n ldc.i4.1 sub ldarg c ldarg b ldarg a ldarg b tail. call BIG Four(int32, BIG, BIG, BIG, BIG) ret
}
.method static BIG Four(int32 n, BIG a, BIG b, BIG c, BIG d) noinlining { ldarg n ldarg a ldarg c ldarg d tail. call BIG Three(int32, BIG, BIG, BIG) ret }
.method static void 'permuting large structs, with a large result'() {
  ldc.i4 1000000 {{range 3}}ldc.i4 {{.}} call BIG NewBig(int32) {{end}}call BIG Three(int32, BIG, BIG, BIG) call void SayBig(BIG) ret
}

.method static int8 Narrow(int32 n) noinlining { ldarg n ret }
.method static int8 NarrowTail(int32 n) noinlining { ldarg n tail. call int8 Narrow(int32) ret }
.method static int32 'a small result is narrowed'() { ldc.i4 0x1F0 call int8 NarrowTail(int32) ret }

.method static int64 'to a null receiver'() { ldnull START tail. callvirt instance int64 Walker::Virtual(int32, int64) ret }
.method static int64 'to a null interface'() { ldnull START tail. callvirt instance int64 IStep::Step(int32, int64) ret }
.method static int64 'to a null delegate'() { ldnull START tail. callvirt instance int64 Stepper::Invoke(int32, int64) ret }

.method static void WideThrow(WIDE) noinlining { THROW_OOPS }
.method static void Widen() noinlining { .maxstack 11 ldc.i4.0 {{range 9}}ldc.i8 0 {{end}}ldc.r8 0 tail. call void WideThrow(WIDE) ret }
.method static int32 'catching what a wider callee throws'() {
  .locals init (int32 caught)
again:
  .try { call void Widen() leave done } catch Oops { pop ldloc caught ldc.i4.1 add stloc caught leave next }
next: ldloc caught ldc.i4 1000 blt again
done: BOTTOM ldloc caught ret
}

.method static string 'to a method of the runtime'() { ldstr "=1024" ldc.i4.1 ldc.i4.4 tail. call instance string string::Substring(int32, int32) ret }
.method static float64 'to an intrinsic'() { ldc.r8 81 tail. call float64 System.Math::Sqrt(float64) ret }
.method static void 'to the collector'() { tail. COLLECT ret }
