package ilfuzz

import (
	"fmt"
	"math"
	"math/rand/v2"
)

type generator struct {
	*rand.Rand
	Program
	names int

	face                         *decl
	base                         *typ
	classes, structs, composites []*typ
	derivedTypes                 map[string]*typ
	digests                      map[string]string
	callees                      []*callee

	// risk is the percentage of operations that are left free to throw.
	risk int
	// catchPercent is how many try blocks catch. The others can be inlined.
	catchPercent int
	// Each program favours other statements, so that rare mixtures turn up.
	statementWeights []int
	// A program with few types and constants has many aliases and equal values.
	numbers       []*typ
	numberPercent int
	favourites    []int64
}

// Generate returns the program for a seed. It prints a checksum for each of its test methods.
func Generate(seed uint64) *Program {
	g := &generator{Rand: rand.New(rand.NewPCG(seed, 0)), derivedTypes: map[string]*typ{}, digests: map[string]string{}}
	g.risk = pick(g, []int{0, 1, 2, 5})
	g.catchPercent = pick(g, []int{10, 40, 80})
	for _, form := range statementForms() {
		g.statementWeights = append(g.statementWeights, form.weight*pick(g, []int{0, 1, 1, 1, 3}))
	}
	g.statementWeights[0]++
	for _, text := range prelude {
		g.declare(declaredName.FindString(text), nil, text)
	}
	g.numbers = pick(g, [][]*typ{numbers, numbers, {i4}, {i4, i8}, {i4, pick(g, numbers)}})
	g.numberPercent = pick(g, []int{25, 50, 50, 85})
	g.declareInputs()
	g.declareTypes()
	for range g.IntN(8) {
		g.declareCallee()
	}
	calls := seq()
	for range 6 {
		calls.add(g.declareTest())
	}
	g.declare("Main_", nil, ".method static void Main_(string[] args) { .entrypoint\n",
		"ldc.i4", manyTurns, "ldarg.0 ldlen brfalse many pop ldc.i4", fewTurns, "many: stsfld int32 State_::turns\n", calls, "ret }")
	return &g.Program
}

const (
	// A test is called for this many turns. Meanwhile State_::phase goes from 0 to 7, and rare paths open.
	manyTurns, fewTurns = 1000, 24
	// A test that loops instead, to have its frame replaced, takes the square of the turns over longDivisor.
	longDivisor = 15
	longTurns   = manyTurns * manyTurns / longDivisor
)

// declareInputs declares Input_, which returns one of the favourite constants, or a neighbour, by chance.
func (g *generator) declareInputs() {
	g.favourites = []int64{0, 4, g.Int64N(8), pick(g, edgeIntegers), pick(g, edgeIntegers), pick(g, []int64{math.MaxInt32, math.MinInt32})}
	body := seq("ldsfld int32 State_::seed ldc.i4 1664525 mul ldc.i4 1013904223 add dup stsfld int32 State_::seed ldc.i4 16 shr.un stloc.0",
		"ldloc.0 ldc.i4.3 rem ldc.i4.1 sub conv.i8\n")
	for i, n := range g.favourites {
		other := g.label()
		body.add(step("ldloc.0 ldc.i4 13 shr ldc.i4", i, "bne.un", other, "ldc.i8", n, "add", other+":"))
	}
	g.declare("Input_", nil, ".method static int64 Input_() noinlining { .locals init (int32)", body, "ret }")
}

// declareTest declares a test method, and returns the code that runs it.
func (g *generator) declareTest() *node {
	name, turns := g.name("Test"), "ldsfld int32 State_::turns"
	m := g.newMethod(signature{i8, []*typ{i4}}, nil, 3000)
	if m.wantsLongLoop = g.chance(10); m.wantsLongLoop {
		turns = "ldc.i4.2"
	}
	g.declare(name, nil, ".method static int64", name, "(int32) noinlining", m.body(2+g.IntN(8), 3))
	return optional(fmt.Sprintf("ldstr \"%s \"", name), "ldftn int64", name+"(int32)", turns, "call void Run_(string, native int, int32)")
}

var prelude = []string{
	`.class public State_ { .field public static int64 sum .field public static int32 seed
  .field public static int32 turns .field public static int32 phase }`,
	`.class public Static_<T> { .field public static !T v }`,
	`.class public Cell_<T> { .field public !T v
  ` + constructor + `() { ldarg.0 call instance void object::.ctor() ret } }`,
	// The initializer runs at the first read, exactly.
	`.class public Lazy_<T> { .field public static initonly int32 v
  .method static specialname rtspecialname void .cctor() {
  ldsfld int64 State_::sum dup call void Mix_(int64) conv.i4 stsfld int32 class Lazy_<!T>::v ret } }`,
	`.class public Frozen_<T> { .field public static initonly !T[] v
  .method static specialname rtspecialname void .cctor() { ldc.i4.5 newarr !T stsfld !0[] class Frozen_<!T>::v ret } }`,
	`.class public Grid_<T> { .field public static !T[0...,0...] v
  .method static specialname rtspecialname void .cctor() {
  ldc.i4.2 ldc.i4.4 newobj instance void !T[0...,0...]::.ctor(int32, int32) stsfld !0[0...,0...] class Grid_<!T>::v ret } }`,
	`.method static !!T Nested_<T>(!!T v, int32 depth) { ldarg depth brtrue deeper ldarg v ret
  deeper: ldarg v ldarg depth ldc.i4.1 sub call !!0 Nested_<!!T>(!!0, int32) ret }`,
	`.method static !!T Alternate_<T>(!!T a, !!T b, int32 turns) { ldarg turns brtrue again ldarg a ret
  again: ldarg b ldarg a ldarg turns ldc.i4.1 sub tail. call !!0 Alternate_<!!T>(!!0, !!0, int32) ret }`,
	`.class public Oops_ extends [mscorlib]System.Exception {
  ` + constructor + `() { ldarg.0 call instance void [mscorlib]System.Exception::.ctor() ret } }`,
	`.method static !!T Zero_<T>() { .locals init (!!T v) ldloc v ret }`,
	`.method static int32 Within_(int32 length, int32 i) { ldarg i ldarg length blt.un keep ldarg length ldc.i4.1 sub ret keep: ldarg i ret }`,
	`.method static !!T Same_<T>(!!T v) { ldarg v ret }`,
	`.method static !!T Hide_<T>(!!T v) noinlining { ldarg v ret }`,
	`.method static !!T Rebox_<T>(!!T v) { ldarg v box !!T unbox.any !!T ret }`,
	`.method static !!T& Choose_<T>(int32 c, !!T& a, !!T& b) { ldarg c brtrue first ldarg b ret first: ldarg a ret }`,
	`.method static void Swap_<T>(!!T& a, !!T& b) { ldarg a ldarg b ldobj !!T ldarg b ldarg a ldobj !!T stobj !!T stobj !!T ret }`,
	`.method static void Mix_(int64 v) { ldsfld int64 State_::sum ldc.i8 1000003 mul ldarg v add
  dup ldc.i4 29 shr.un xor stsfld int64 State_::sum ret }`,
	// Which NaN an operation yields is not defined.
	`.method static int64 Bits_(float64 v) { ldarg v ldarg v beq number ldc.i8 7 ret number: ldarga v ldind.i8 ret }`,
	`.method static void Caught_(object e) noinlining {
  ldarg e isinst [mscorlib]System.ArithmeticException ldnull cgt.un ldc.i4.2 mul
  ldarg e isinst [mscorlib]System.NullReferenceException ldnull cgt.un add ldc.i4.2 mul
  ldarg e isinst [mscorlib]System.IndexOutOfRangeException ldnull cgt.un add conv.i8 call void Mix_(int64) ret }`,
	`.method static void Run_(string name, native int test, int32 turns) noinlining { .locals init (int32 turn)
  next: ldloc turn ldc.i4.8 mul ldarg turns div stsfld int32 State_::phase
  .try { ldloc turn ldarg test calli int64(int32) call void Mix_(int64) leave done } catch object { call void Caught_(object) leave done }
  done: ldloc turn ldc.i4.1 add dup stloc turn ldarg turns blt next
  ldarg name call void [mscorlib]System.Console::Write(string)
  ldsfld int64 State_::sum call void [mscorlib]System.Console::WriteLine(int64) ret }`,
}

func (g *generator) declare(name string, owner *decl, parts ...any) *decl {
	d := &decl{name: name, owner: owner, text: seq(parts...)}
	g.decls = append(g.decls, d)
	return d
}

func (g *generator) declareClass(name string, header ...any) *decl {
	d := g.declare(name, nil, header...)
	d.class = true
	return d
}

func (g *generator) name(stem string) string {
	g.names++
	return fmt.Sprintf("%s_%d", stem, g.names)
}

func (g *generator) label() string {
	g.names++
	return fmt.Sprint("L", g.names)
}

func (g *generator) chance(percent int) bool { return g.IntN(100) < percent }

func (g *generator) oneOf(words ...string) string { return pick(g, words) }

func (g *generator) inlining() string {
	return g.oneOf("", "", "aggressiveinlining", "aggressiveinlining", "noinlining")
}

func pick[T any](r interface{ IntN(int) int }, items []T) T { return items[r.IntN(len(items))] }

func filter[T any](items []T, keep func(T) bool) (kept []T) {
	for _, item := range items {
		if keep(item) {
			kept = append(kept, item)
		}
	}
	return kept
}
