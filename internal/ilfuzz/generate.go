package ilfuzz

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
)

type generator struct {
	*rand.Rand
	Program
	names int

	face                         *decl
	base, oddStruct              *typ
	classes, structs, composites []*typ
	derivedTypes                 map[string]*typ
	helpers                      map[string]string // the code that calls each, by what it does
	callees                      []*callee

	// scale is 1 for the smallest programs, which are the commonest.
	scale int
	// risk is the percentage of operations that are left free to throw.
	risk int
	// catchPercent is how many try blocks catch. The others can be inlined.
	catchPercent int
	// surprisePercent is how many statements follow a surprise.
	surprisePercent int
	// Each program favours other statements, so that rare mixtures turn up.
	forms []statementForm
	// A program with few types and constants has many aliases and equal values.
	numbers       []*typ
	numberPercent int
	favourites    []int64
	// vectors is nil in a program for the built-in core.
	vectors []*typ
}

// Generate returns the program for a seed. It prints a checksum for each of its test methods.
func Generate(seed uint64) *Program { return generate(seed, func(*generator) {}) }

// GenerateVectors is like Generate, but half of the values are Vector128s. The program needs the real
// class library, and is large to be worth its start-up.
func GenerateVectors(seed uint64) *Program {
	return generate(seed, func(g *generator) {
		g.usesVectors, g.scale, g.vectors = true, maxScale, []*typ{g.vectorOf(pick(g, laneTypes)), g.vectorOf(pick(g, laneTypes))}
	})
}

// GenerateKernels is like Generate, but nearly every statement runs a loop that may be vectorized.
func GenerateKernels(seed uint64) *Program {
	return generate(seed, func(g *generator) {
		g.scale, g.forms = 3, []statementForm{
			g.forms[0], {1000, true, (*method).kernelStatement}, {200, true, (*method).neighbourStatement}, {150, true, (*method).orbitStatement},
		}
	})
}

func generate(seed uint64, restyle func(*generator)) *Program {
	g := &generator{Rand: rand.New(rand.NewPCG(seed, 0)), derivedTypes: map[string]*typ{}, helpers: map[string]string{}}
	g.chooseStyle()
	restyle(g)
	for _, text := range prelude {
		g.declare(firstDeclaredName(text), nil, text)
	}
	g.declareInputs()
	g.declareTypes()
	for range g.IntN(2 + 2*g.scale) {
		g.declareCallee()
	}
	g.declareMain()
	return &g.Program
}

// declareMain runs each test in two rounds. With an argument it leaves out the second, which is the long one.
func (g *generator) declareMain() {
	first, second := seq(), seq()
	short, long := round{0, pick(g, []int{8, 8, 8, 16}), 1, 64}, round{phases, 128, 2, longTurns}
	for range 1 + g.scale/4 {
		run := g.declareTest()
		first.add(run(short))
		second.add(run(long))
	}
	g.declare("Main_", nil, ".method static void Main_(string[] args) { .entrypoint\n", first, "ldarg.0 ldlen brtrue end\n",
		"ldstr", strconv.Quote(betweenRounds), "call void [mscorlib]System.Console::Write(string)\n", second, "end: ret }")
}

// chooseStyle leaves most features out of most programs, so that even a small one is dense in the rest.
func (g *generator) chooseStyle() {
	for g.scale = 1; g.scale < maxScale && g.chance(25); {
		g.scale++
	}
	g.risk = pick(g, []int{0, 1, 2, 5})
	g.catchPercent = pick(g, []int{10, 40, 80})
	g.surprisePercent = pick(g, []int{0, 20, 40})
	g.forms = statementForms()
	kept := pick(g, []int{25, 50, 80})
	for i := range g.forms {
		if g.forms[i].weight *= pick(g, []int{1, 1, 3}); !g.chance(kept) {
			g.forms[i].weight = 0
		}
	}
	g.forms[0].weight++ // assignment suits every place
	if g.chance(12) {
		g.forms = append(g.forms, statementForm{100, true, (*method).sweepStatement})
	}
	if g.chance(15) {
		g.forms = append(g.forms, statementForm{200, true, (*method).kernelStatement})
	}
	g.numbers = pick(g, [][]*typ{numbers, numbers, {i4}, {i4, i8}, {i4, pick(g, numbers)}})
	g.numberPercent = pick(g, []int{25, 50, 50, 85})
}

const (
	maxScale = 8
	// During a round State_::phase goes through this many values, and rare paths open.
	phases = 8
	// A test with a long loop, which is there to have its frame replaced, turns so often in the second round.
	longTurns = 3000
)

const betweenRounds = "second round\n"

// A round is a run of each test.
type round struct {
	firstPhase int
	// calls is for a test that has no long loop.
	calls, longCalls, longTurns int
}

// declareInputs declares the table that Input_ picks from.
func (g *generator) declareInputs() {
	g.favourites = []int64{0, 4, g.Int64N(8), pick(g, edgeIntegers), pick(g, edgeIntegers), pick(g, []int64{math.MaxInt32, math.MinInt32})}
	var table []string
	for _, n := range append(g.favourites, 0, 0) {
		table = append(table, fmt.Sprintf("int64(%d)", n))
	}
	g.declare("Inputs_", nil, ".class public explicit sealed Inputs_ extends [mscorlib]System.ValueType { .pack 8 .size 64 }\n",
		".field static valuetype Inputs_ inputs at favourites .data favourites = {", strings.Join(table, ", "), "}")
}

// declareTest declares a test method. The result gives code that runs it for a round.
func (g *generator) declareTest() func(round) *node {
	name := g.name("Test")
	m := g.newMethod(signature{i8, []*typ{i4}}, nil, 3000)
	m.wantsLongLoop = g.chance(20)
	g.declare(name, nil, ".method static int64", name, "(int32) noinlining", m.body(2+g.IntN(2*g.scale), min(1+g.scale, 3)))
	return func(r round) *node {
		if m.wantsLongLoop {
			r.calls = r.longCalls
		}
		return optional("ldc.i4", r.longTurns, "stsfld int32 State_::turns ldc.i4", r.firstPhase, "stsfld int32 State_::firstPhase",
			"ldftn int64", name+"(int32) ldc.i4", r.calls, "call void Run_(native int, int32)")
	}
}

var prelude = []string{
	`.class public State_ { .field public static int64 sum .field public static int32 seed .field public static object garbage
  .field public static native int leaked .field public static int32 turns .field public static int32 firstPhase .field public static int32 phase }`,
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
	`.method static int32 Below_(int32 n) noinlining { ldsfld int32 State_::seed ldc.i4 1664525 mul ldc.i4 1013904223 add
  dup stsfld int32 State_::seed ldc.i4 16 shr.un ldarg n rem.un ret }`,
	// An input is one of the favourite constants, or a neighbour. These helpers have no branches, and so are not compiled again and again.
	`.method static int64 Input_() noinlining { ldsflda valuetype Inputs_ inputs ldc.i4.8 call int32 Below_(int32) ldc.i4.8 mul add ldind.i8
  ldc.i4.3 call int32 Below_(int32) ldc.i4.1 sub conv.i8 add ret }`,
	// A slip is 0 early in a round, and mostly afterwards. Otherwise it is 1, -1 or an input.
	`.method static int32 Slip_() noinlining { .locals init (int32 n) ldc.i4 20 call int32 Below_(int32) stloc n
  ldloc n ldc.i4.2 clt ldloc n ldc.i4 17 cgt sub ldloc n ldc.i4.2 ceq call int64 Input_() conv.i4 mul add
  ldsfld int32 State_::phase ldc.i4.7 and ldc.i4.2 cgt mul ret }`,
	// This makes two collections under --gc-stress, and one time in eight with a small eden.
	`.method static void Churn_() noinlining { ldc.i4.8 call int32 Below_(int32) ldc.i4.0 ceq ldc.i4 9000 mul
  dup newarr int8 stsfld object State_::garbage newarr int8 stsfld object State_::garbage ret }`,
	`.method static !!T Same_<T>(!!T v) { ldarg v ret }`,
	`.method static !!T Hide_<T>(!!T v) noinlining { ldarg v ret }`,
	`.method static !!T Rebox_<T>(!!T v) { ldarg v box !!T unbox.any !!T ret }`,
	`.method static !!T& Choose_<T>(int32 c, !!T& a, !!T& b) { ldarg c brtrue first ldarg b ret first: ldarg a ret }`,
	`.method static !!T Either_<T>(int32 c, !!T a, !!T b) { ldarg c brtrue first ldarg b ret first: ldarg a ret }`,
	`.method static void Swap_<T>(!!T& a, !!T& b) { ldarg a ldarg b ldobj !!T ldarg b ldarg a ldobj !!T stobj !!T stobj !!T ret }`,
	`.method static void Mix_(int64 v) { ldsfld int64 State_::sum ldc.i8 1000003 mul ldarg v add
  dup ldc.i4 29 shr.un xor stsfld int64 State_::sum ret }`,
	// Which NaN an operation yields is not defined.
	`.method static int64 Bits_(float64 v) { ldarg v ldarg v beq number ldc.i8 7 ret number: ldarga v ldind.i8 ret }`,
	`.method static void Caught_(object e) noinlining {
  ldarg e isinst [mscorlib]System.ArithmeticException ldnull cgt.un ldc.i4.2 mul
  ldarg e isinst [mscorlib]System.NullReferenceException ldnull cgt.un add ldc.i4.2 mul
  ldarg e isinst [mscorlib]System.IndexOutOfRangeException ldnull cgt.un add conv.i8 call void Mix_(int64) ret }`,
	// A test that cannot be compiled must not pass as one that throws alike in every mode.
	`.method static void Run_(native int test, int32 turns) noinlining { .locals init (int32 turn)
  next: ldloc turn ldc.i4.8 mul ldarg turns div ldsfld int32 State_::firstPhase add stsfld int32 State_::phase
  .try { ldloc turn ldarg test calli int64(int32) call void Mix_(int64) leave done }
  catch [mscorlib]System.InvalidProgramException { throw } catch [mscorlib]System.MissingMemberException { throw }
  catch object { call void Caught_(object) leave done }
  done: ldloc turn ldc.i4.1 add dup stloc turn ldarg turns blt next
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
