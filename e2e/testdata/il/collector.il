// The collector finds and updates every reference, wherever it lies.

.class sealed Pair extends System.ValueType {
  .field public int64 n .field public class Cell cell
  .method public instance int32 Read() noinlining { call void Shake() ldarg.0 ldfld class Cell Pair::cell UNCELL ret }
}
.class sealed Deep extends System.ValueType {
  .field public uint8 tag .field public valuetype Pair first {{range 70}}.field public int64 pad{{.}} {{end}}.field public valuetype Pair last
}
.class sealed Window extends System.ValueType {
  .custom instance void System.Runtime.CompilerServices.IsByRefLikeAttribute::.ctor()
  .field public int32& start .field public int32 length
}
.class Holder { CTOR .field public class Cell cell .field public valuetype Pair pair .field public valuetype Deep deep }
.class Roots { .field public static class Cell cell .field public static valuetype Pair pair .field public static valuetype Deep deep .field public static object junk }
.class Generic`1<T> { .field public static !T item }

#define PAIR "valuetype Pair"
#define DEEP "valuetype Deep"
#define SHAKE "call void Shake()"
#define CHURN "call void Churn()"
#define SAY_CELL "ldfld int32 Cell::n box int32 call void Say(object)"
#define SAY_PAIR "ldfld class Cell Pair::cell ldfld int32 Cell::n box int32 call void Say(object)"

// Churn allocates more than a nursery holds, in few pieces, and soils them so that a stale reference shows.
.method static void Churn() noinlining {
  .locals init (int32 i)
again:
  ldc.i4 30000 newarr uint8 dup stsfld object Roots::junk ldc.i4.0 ldelema uint8 ldc.i4 0x5A ldc.i4 30000 initblk
  ldloc i ldc.i4.1 add dup stloc i ldc.i4 1200 blt again
  ret
}
.method static void Shake() noinlining {
  COLLECT ldc.i4 30000 newarr uint8 dup stsfld object Roots::junk ldc.i4.0 ldelema uint8 ldc.i4 0x5A ldc.i4 30000 initblk COLLECT ret
}
.method static PAIR NewPair(int32 n) { .locals init (PAIR p) ldloca p ldarg n CELL stfld class Cell Pair::cell ldloc p ret }
.method static DEEP NewDeep(int32 n) noinlining {
  .locals init (DEEP d)
  ldloca d ldarg n call PAIR NewPair(int32) stfld PAIR Deep::first ldloca d ldarg n neg call PAIR NewPair(int32) stfld PAIR Deep::last ldloc d ret
}
.method static void SayDeep(DEEP d) noinlining { SHAKE ldarg d ldfld PAIR Deep::first SAY_PAIR ldarga d ldflda PAIR Deep::last SAY_PAIR ret }

.method static void 'more references on the evaluation stack than there are registers'() {
  .maxstack 24
  {{range 20}}ldc.i4 {{.}} CELL {{end}}SHAKE {{range 20}}SAY_CELL {{end}}ret
}

.method static void Take({{range 9}}class Cell, {{end}}PAIR, int32&) noinlining { SHAKE {{range 9}}ldarg {{.}} SAY_CELL {{end}}ldarg 9 SAY_PAIR ldarg 10 ldind.i4 SAY_I4 ret }
.method static void 'arguments of a method that is not compiled yet'() {
  .maxstack 12
  {{range 9}}ldc.i4 {{.}} CELL {{end}}ldc.i4 9 call PAIR NewPair(int32) ldc.i4 10 CELL ldflda int32 Cell::n
  call void Take({{range 9}}class Cell, {{end}}PAIR, int32&) ret
}

.class Late {
  .method static void .cctor() { SHAKE ret }
  .method public static void Take({{range 9}}class Cell, {{end}}PAIR) noinlining { {{range 9}}ldarg {{.}} SAY_CELL {{end}}ldarg 9 SAY_PAIR ret }
}
.method static void 'arguments wait while an initializer collects'() {
  .maxstack 12
  {{range 9}}ldc.i4 {{.}} CELL {{end}}ldc.i4 9 call PAIR NewPair(int32) ldftn void Late::Take({{range 9}}class Cell, {{end}}PAIR) call !!0 Hide<native int>(!!0)
  calli void({{range 9}}class Cell, {{end}}PAIR) ret
}

.method static void 'structs as locals, arguments and results'() {
  .locals init (PAIR p, DEEP d)
  ldc.i4.1 call PAIR NewPair(int32) call !!0 Hide<PAIR>(!!0) stloc p ldc.i4.2 call DEEP NewDeep(int32) stloc d
  ldc.i4.3 call DEEP NewDeep(int32) SHAKE call void SayDeep(DEEP) ldloc p SAY_PAIR ldloc d call void SayDeep(DEEP) ldloca p call instance int32 Pair::Read() SAY_I4 ret
}
.method static void 'a result bound for an object that moves during the call'() {
  newobj instance void Holder::.ctor() dup ldc.i4.4 call DEEP NewDeep(int32) stfld DEEP Holder::deep SHAKE ldfld DEEP Holder::deep call void SayDeep(DEEP) ret
}
.method static void 'statics'() {
  ldc.i4.1 CELL stsfld class Cell Roots::cell ldc.i4.2 call PAIR NewPair(int32) stsfld PAIR Roots::pair ldc.i4.3 call DEEP NewDeep(int32) stsfld DEEP Roots::deep
  ldc.i4.4 call PAIR NewPair(int32) stsfld !0 class Generic`1<PAIR>::item
  ldsflda PAIR Roots::pair CHURN SHAKE SAY_PAIR
  ldsfld class Cell Roots::cell SAY_CELL ldsfld DEEP Roots::deep call void SayDeep(DEEP) ldsfld !0 class Generic`1<PAIR>::item SAY_PAIR ret
}

.method static int32 'a pointer into an object keeps it alive'() { ldc.i4.5 CELL ldflda int32 Cell::n call void Pass(int32&) ldc.i4.6 CELL ldflda int32 Cell::n CHURN SHAKE ldind.i4 ret }
.method static void Pass(int32& p) noinlining { SHAKE ldarg p ldind.i4 SAY_I4 ret }
.method static int32 'a pointer into a box'() { ldc.i4.7 call PAIR NewPair(int32) box Pair unbox Pair call instance int32 Pair::Read() ret }
.method static int32 'a pointer to the last of many elements'() {
  ldc.i4 3000 newarr Pair ldc.i4 2999 ldelema Pair dup ldc.i4.8 call PAIR NewPair(int32) stobj Pair call instance int32 Pair::Read() ret
}
.method static int64 'a pointer just past the end of an array'() {
  .locals init (int64& end, class Cell neighbour)
  ldc.i4.2 newarr int64 ldc.i4.1 ldelema int64 dup ldc.i8 9 stind.i8 ldc.i4.8 add stloc end ldc.i4.0 CELL stloc neighbour
  SHAKE ldloc neighbour call void System.GC::KeepAlive(object) ldloc end ldc.i4.8 sub ldind.i8 ret
}
.method static int32 'a pointer walks an array while it moves'() {
  .locals init (int32[] a, int32& p, int32 i)
  ldc.i4 20 newarr int32 dup stloc a ldc.i4.0 ldelema int32 stloc p
again: ldloc p ldloc i stind.i4 SHAKE ldloc p ldc.i4.4 add stloc p ldloc i ldc.i4.1 add dup stloc i ldc.i4 20 blt again
  ldloc p ldloc a ldc.i4.0 ldelema int32 sub conv.i4 SAY_I4 ldloc a ldc.i4 19 ldelem.i4 ret
}
.method static void 'pointers that lead outside the heap'() {
  .locals init (int32 n, int32& stack, int32& none)
  ldc.i4.3 stloc n ldloca n stloc stack ldloc stack call void Pass(int32&) ldloc none SHAKE conv.i8 SAY_I8 ret
}
.method static int32 Look(valuetype Window w) noinlining { SHAKE ldarg w ldfld int32& Window::start ldind.i4 ret }
.method static int32 'a pointer inside a struct'() {
  .locals init (valuetype Window w)
  ldloca w ldc.i4 10 CELL ldflda int32 Cell::n stfld int32& Window::start SHAKE ldloc w call int32 Look(valuetype Window) ret
}

.method static native int AddressOf(uint8& p) noinlining { ldarg p conv.u ret }
.method static void 'a pinned pointer holds an array still'() {
  .locals init (uint8[] a, uint8& pinned pin, native int raw)
  ldc.i4 100 newarr uint8 dup stloc a ldc.i4 50 ldelema uint8 stloc pin ldloc pin conv.u stloc raw
  CHURN SHAKE ldloc raw ldc.i4 11 stind.i1
  ldloc a ldc.i4 50 ldelema uint8 call native int AddressOf(uint8&) ldloc raw ceq SAY_BOOL
  ldc.i4.0 conv.u stloc pin SHAKE ldloc a ldc.i4 50 ldelem.u1 SAY_I4 ret
}
.method static int32 PinsItsArgument(class Cell c) {
  .locals init (class Cell pinned pin, int32* raw)
  ldarg c stloc pin ldloc pin ldflda int32 Cell::n conv.u stloc raw SHAKE ldloc pin ldfld class Cell Cell::next SAY_CELL ldloc raw ldind.i4 ret
}
.method static int32 'a pinned object stays, and what it refers to is kept'() { ldc.i4 12 CELL dup ldc.i4 13 CELL stfld class Cell Cell::next call int32 PinsItsArgument(class Cell) ret }

.method static void StoreThrough(class Cell& place, int32 n) noinlining { ldarg place ldarg n CELL stind.ref ret }
.method static void CopyThrough(PAIR& place, int32 n) noinlining { .locals init (PAIR p) ldarg n call PAIR NewPair(int32) stloc p ldarg place ldloca p cpobj Pair ret }
.method static void 'each kind of store from an old object to a young one'() {
  .locals init ({{range 5}}class Holder h{{.}}, {{end}}class Cell[] cells, PAIR[] pairs, class Cell[,] grid, object boxed)
  {{range 5}}newobj instance void Holder::.ctor() stloc h{{.}} ldc.i4 2000 newarr uint8 ldloc h{{.}} call void System.GC::KeepAlive(object) stsfld object Roots::junk
  {{end}}
  ldc.i4 1000 newarr Cell stloc cells ldc.i4 1000 newarr Pair stloc pairs ldc.i4 30 dup newobj instance void class Cell[,]::.ctor(int32, int32) stloc grid
  ldc.i4.0 call PAIR NewPair(int32) box Pair stloc boxed
  SHAKE SHAKE
  ldloc h0 ldc.i4.0 CELL stfld class Cell Holder::cell CHURN ldloc h0 ldfld class Cell Holder::cell SAY_CELL
  ldloc h1 ldc.i4.1 call PAIR NewPair(int32) stfld PAIR Holder::pair
  ldloc h2 ldc.i4.2 call DEEP NewDeep(int32) stfld DEEP Holder::deep
  ldloc cells ldc.i4 999 ldc.i4.5 CELL stelem.ref
  ldloc pairs ldc.i4 777 ldc.i4.6 call PAIR NewPair(int32) stelem Pair
  ldloc grid ldc.i4 29 dup ldc.i4.7 CELL call instance void class Cell[,]::Set(int32, int32, class Cell)
  CHURN
  ldloc h3 ldflda class Cell Holder::cell ldc.i4.3 call void StoreThrough(class Cell&, int32)
  ldloc boxed unbox Pair ldc.i4.8 call void CopyThrough(PAIR&, int32)
  CHURN
  ldloc h4 ldflda PAIR Holder::pair ldc.i4.4 call void CopyThrough(PAIR&, int32)
  CHURN
  ldloc h1 ldflda PAIR Holder::pair SAY_PAIR ldloc h2 ldfld DEEP Holder::deep call void SayDeep(DEEP)
  ldloc h3 ldfld class Cell Holder::cell SAY_CELL ldloc h4 ldfld PAIR Holder::pair SAY_PAIR
  ldloc cells ldc.i4 999 ldelem.ref SAY_CELL ldloc pairs ldc.i4 777 ldelem Pair SAY_PAIR
  ldloc grid ldc.i4 29 dup call instance class Cell class Cell[,]::Get(int32, int32) SAY_CELL ldloc boxed unbox Pair SAY_PAIR ret
}

.method static int32 'a large array refers to young objects'() {
  .locals init (class Cell[] a, int32 i, int32 sum)
  ldc.i4 100000 newarr Cell stloc a
fill: ldloc a ldloc i ldloc i CELL stelem.ref ldloc i ldc.i4 2503 add dup stloc i ldc.i4 100000 blt fill
  CHURN SHAKE
add_up: ldloc i ldc.i4 2503 sub stloc i ldloc sum ldloc a ldloc i ldelem.ref UNCELL add stloc sum ldloc i brtrue add_up
  ldloc sum ret
}
.method static int32 'a pointer into a large array keeps it alive'() {
  ldc.i4 3000000 newarr int32 ldc.i4 2999999 ldelema int32 dup ldc.i4 14 stind.i4 SHAKE ldc.i4 3000000 newarr int32 stsfld object Roots::junk ldind.i4 ret
}
.method static int32 'large arrays are freed, and come back zeroed'() {
  .locals init (int32 i, int32 dirty)
again:
  ldc.i4 20000000 newarr uint8 ldloc i ldelema uint8 dup ldind.u1 ldloc dirty or stloc dirty ldc.i4.1 add ldc.i4.1 ldc.i4 1000 initblk
  ldloc i ldc.i4.1 add dup stloc i ldc.i4 100 blt again
  ldloc dirty ret
}

.method static int32 'a ring of objects keeps its shape'() {
  .locals init (class Cell first, class Cell c, int32 n)
  ldc.i4.0 CELL dup stloc first stloc c
grow: ldloc n ldc.i4.1 add dup stloc n CELL dup ldloc c stfld class Cell Cell::next stloc c ldloc n ldc.i4 2000 blt grow
  ldloc first ldloc c stfld class Cell Cell::next CHURN SHAKE
walk: ldloc n ldloc c UNCELL add stloc n ldloc c ldfld class Cell Cell::next dup stloc c ldloc first bne.un walk
  ldloc n ret
}
.method static int32 Recurse(int32 n) { ldarg n brtrue more SHAKE ldc.i4.0 ret more: ldarg n CELL ldarg n ldc.i4.1 sub call int32 Recurse(int32) starg n UNCELL ldarg n add ret }
.method static int32 'a reference in each of many frames'() { ldc.i4 500 call int32 Recurse(int32) ret }

.method static bool 'a hash code survives moves'() { .locals init (object o) ldc.i4.0 CELL dup stloc o callvirt instance int32 object::GetHashCode() CHURN SHAKE ldloc o callvirt instance int32 object::GetHashCode() ceq ret }
.method static void 'so does a lock'() { ldc.i4.0 CELL dup call void System.Threading.Monitor::Enter(object) SHAKE call void System.Threading.Monitor::Exit(object) ret }
.method static int32 Target(class Cell c) { SHAKE ldarg c UNCELL ret }
.method static int32 'a delegate keeps its target'() {
  ldc.i4 15 CELL ldftn int32 Target(class Cell) newobj instance void class System.Func`1<int32>::.ctor(object, native int) SHAKE callvirt instance !0 class System.Func`1<int32>::Invoke() ret
}
.method static void Soil() noinlining { .locals init (DEEP d) ldloca d ldflda int64 Deep::pad0 ldc.i4 0x41 ldc.i4 500 initblk ldloca d call void Keep(DEEP&) ret }
.method static void Keep(DEEP& d) noinlining { ret }
.method static void Unset() noinlining { .locals (class Cell c, PAIR a, PAIR b, PAIR z) SHAKE ldloca a ldc.i4 16 call void CopyThrough(PAIR&, int32) ldloc a SAY_PAIR ldloca c ldc.i4 17 call void StoreThrough(class Cell&, int32) ldloc c SAY_CELL ret }
.method static void 'locals without init hold no stale bits'() { call void Soil() call void Unset() ret }
