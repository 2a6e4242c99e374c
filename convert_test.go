package ilk_test

import (
	"errors"
	"strconv"
	"testing"

	"github.com/ilk/ilk"
)

type animal struct{ Name string }

type dog struct {
	animal
	Age int
}

func expectOf[T comparable](t *testing.T, o *ilk.Object, want T, method string, args ...any) {
	t.Helper()
	var got T
	if err := o.Call(t.Context(), method, &got, args...); err != nil || got != want {
		t.Errorf("%s%v = %#v, %v; want %#v", method, args, got, err, want)
	}
}

func TestOverloadsAreChosenAsInCSharp(t *testing.T) {
	_, a := open(t, ilk.Config{})
	expect(t, a, "long", "Edges.Number", uint8(1))
	expect(t, a, "double", "Edges.Number", float32(1))
	expect(t, a, "byte", "Edges.Small", 1)
	expect(t, a, "double", "Edges.Small", 300)
	expect(t, a, "int[]", "Edges.Many", []int{1})
	expect(t, a, "List<string>", "Edges.Many", []string{})
	expect(t, a, "Point", "Edges.Shape", point{})
	expect(t, a, "Animal", "Edges.Shape", animal{})
	expect(t, a, "IComparable", "Edges.Loose", "text")
	expect(t, a, "IComparable", "Edges.Loose", nil)
	pet := must(a.New(t.Context(), "Guest.Dog"))
	expectOf(t, pet, "int", "Feed", 1)
	expectOf(t, pet, "dog -1", "Feed", 1.5)
}

func TestLessUsualValuesCross(t *testing.T) {
	type octet byte
	_, a := open(t, ilk.Config{})
	expect(t, a, dog{animal{"Rex"}, 4}, "Edges.Older", dog{animal{"Rex"}, 3})
	expect(t, a, 'b', "Edges.Next", 'a')
	expect(t, a, []*octet{new(octet(1)), nil}, "Edges.Colors", 1, (*int)(nil))
	expect(t, a, []octet{2, 1}, "Values.Reverse", []octet{1, 2})
	expect(t, a, [2]byte{2, 1}, "Values.Reverse", [2]byte{1, 2})
	expect(t, a, 0.2, "Edges.Lend", func(numbers []float64) { numbers[0] *= 2 })
	expect(t, a, 0.1, "Edges.Lend", func([]float32) {})

	tally := must(a.New(t.Context(), "Guest.Tally"))
	expectOf(t, tally, 1, "Bump", "a")
	expectOf(t, tally, 2, "Bump", "b")
	expectOf(t, tally, "Guest.Tally", "ToString")

	// An iterator has its methods only through interfaces.
	var sequence, cursor *ilk.Object
	if err := a.Call(t.Context(), "Guest.Edges.Lazy", &sequence); err != nil {
		t.Fatal(err)
	}
	if err := sequence.Call(t.Context(), "GetEnumerator", &cursor); err != nil {
		t.Fatal(err)
	}
	expectOf(t, cursor, true, "MoveNext")
	expectOf(t, cursor, 4, "get_Current")
	if err := a.Call(t.Context(), "Guest.Values.Split", &sequence, "a b"); err != nil {
		t.Fatal(err)
	}
	expectOf(t, sequence, "b", "get_Item", 1)
	expectError(t, tally.Call(t.Context(), ".ctor", nil), "use Assembly.New")
}

func TestMisuseLeavesTheRuntimeAlive(t *testing.T) {
	rt, a := open(t, ilk.Config{})
	core := must(rt.Load("System.Private.CoreLib"))
	call := func(method string, result any, args ...any) error {
		return a.Call(t.Context(), "Guest."+method, result, args...)
	}
	for _, test := range []struct {
		err  error
		want string
	}{
		{call("Edges.Year", nil, struct{ year int }{}), "has no exported fields"},
		{call("Edges.Now", new(struct{ year int })), "has no exported fields"},
		{call("Edges.Now", new(ilk.Object)), "*ilk.Object"},
		{new(ilk.Object).Call(t.Context(), "ToString", nil), "on null"},
		{call("Values.Flip", new([]int), point{}), "cannot store"},
		{call("Values.Reverse", new([3]byte), []byte{1}), "cannot store 1 elements in a [3]uint8"},
		{call("Edges.Run", nil, struct{}{}), "cannot use a struct {} as Action"},
		{call("Edges.Run", nil, func() *strconv.NumError { return nil }), "must declare its last result as error"},
		{call("Edges.Run", nil, func() error { return (*ilk.Exception)(nil) }), "ApplicationException"},
		{call("Edges.Run", nil, (func())(nil)), "NullReferenceException"},
		{call("Edges.NoTask", new(string)), "returned null for a task"},
		{call("Edges.Done", new(string)), "returns nothing"},
		{call("Faults.Exit", new(int)), "returns nothing"},
		{call("IMaker.Make", nil), "cannot be called"},
		{a.Call(t.Context(), "", nil), "no public static method"},
		{errorOf(a.New(t.Context(), "Guest.Resource", 1)), "cannot use an int as string"},
		{errorOf(core.New(t.Context(), "System.Void")), "cannot make"},
	} {
		expectError(t, test.err, test.want)
	}
	// No finalizer may meet an object whose constructor was never called.
	if err := call("Edges.Collect", nil); err != nil {
		t.Error(err)
	}
}

func TestValuesSurviveCollections(t *testing.T) {
	type wide struct {
		A, B, C, D, E string
		F             *int
	}
	rt, a := open(t, ilk.Stressed(ilk.Config{}))
	register(t, rt, "Fill", func(numbers []int, d *dog, tally *struct{ N int }) { numbers[1], d.Name, tally.N = 7, "Rex", 2 })
	register(t, rt, "Fail", func(int) error { return a.Call(t.Context(), "Guest.Values.Throw", nil) })
	for range 10 {
		expect(t, a, "7 Rex 2 kept", "Edges.Filled")
		expect(t, a, "InvalidOperationException: outer", "Calls.Catch", 0)
		expect(t, a, "a+b", "Values.Add", "a", "b")
		expect(t, a, "123", "Calls.Map", strconv.Itoa)
		expect(t, a, "soon!", "Values.Later", "soon")
		expect(t, a, order{"o", []float64{3}, point{1, 2}, new(int32(5)), []string{"x", "y", "doubled"}},
			"Values.Double", order{"o", []float64{1.5}, point{1, 2}, new(int32(4)), []string{"x", "y"}})
		expect[any](t, a, []any{"a", []string{"b", "c"}, int32(1)}, "Values.Echo", []any{"a", []string{"b", "c"}, 1})
		expect(t, a, wide{"a", "b", "c", "d", "ab", new(1)}, "Edges.Swap", wide{"a", "b", "c", "d", "e", new(1)}, func(w wide, e string) wide {
			expect(t, a, []string{"x", "y"}, "Values.Split", "x y")
			w.E = e
			return w
		})
		expect(t, a, 3, "Values.CountOf", must(a.New(t.Context(), "Guest.Counter", 3)))
		expectOf(t, must(a.New(t.Context(), "Guest.Tally")), 1, "Bump", "a")
		if e, ok := errors.AsType[*ilk.Exception](a.Call(t.Context(), "Guest.Values.Fail", nil)); !ok || e.Message != "late" {
			t.Errorf("got %v, want the task's exception", e)
		}
	}
}
