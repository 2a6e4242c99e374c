package ilk_test

import (
	"bytes"
	"errors"
	"flag"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/ilk/ilk"
	"github.com/ilk/ilk/internal/native"
	"github.com/ilk/ilk/internal/testenv"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func needNative(t testing.TB) {
	if err := native.Supported(); err != nil {
		t.Skip(err)
	}
}

func guestPath(t testing.TB) string {
	needNative(t)
	return testenv.Compile(t, "testdata/Guest.cs")
}

var isolated = flag.Bool("isolate", false, "run the tests on isolated runtimes")

// newRuntime starts every runtime of the tests that hold for any engine.
func newRuntime(t testing.TB, config ilk.Config) *ilk.Runtime {
	config.Isolate = config.Isolate || *isolated
	rt := must(ilk.New(config))
	t.Cleanup(func() { rt.Close() })
	return rt
}

func open(t testing.TB, config ilk.Config) (*ilk.Runtime, *ilk.Assembly) {
	path := guestPath(t)
	rt := newRuntime(t, config)
	return rt, must(rt.Load(path))
}

// expect calls a method and compares its result with want, in a variable of want's type.
func expect[T any](t *testing.T, a *ilk.Assembly, want T, method string, args ...any) {
	t.Helper()
	var got T
	if err := a.Call(t.Context(), "Guest."+method, &got, args...); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("%s%v = %#v, %v; want %#v", method, args, got, err, want)
	}
}

func expectError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got the error %v, want one with %q", err, want)
	}
}

type point struct{ X, Y int }

type order struct {
	Name     string
	Prices   []float64
	At       point
	Priority *int32
	Tags     []string
}

func TestValuesCross(t *testing.T) {
	_, a := open(t, ilk.Config{})
	expect(t, a, 5, "Values.Add", 2, 3)
	expect(t, a, 6.0, "Values.Add", 2.5, 3)
	expect(t, a, float64(1<<40)+1.5, "Values.Add", 1<<40, 1)
	expect(t, a, "é+😀", "Values.Add", "é", "😀")
	expect(t, a, []byte{3, 2, 1}, "Values.Reverse", []byte{1, 2, 3})
	expect(t, a, 6, "Values.Sum", []int{1, 2, 3})
	expect(t, a, []string{"a", "b"}, "Values.Split", "a b")
	expect(t, a, point{2, 1}, "Values.Flip", point{1, 2})
	expect(t, a, order{"o", []float64{3}, point{1, 2}, new(int32(5)), []string{"x", "doubled"}},
		"Values.Double", &order{"o", []float64{1.5}, point{1, 2}, new(int32(4)), []string{"x"}})
	expect(t, a, order{Prices: []float64{}, Tags: []string{"doubled"}}, "Values.Double", order{Prices: []float64{}, Tags: []string{}})
	expect[any](t, a, []any{int32(1), "two", nil, []byte{3}}, "Values.Echo", []any{1, "two", nil, []byte{3}})
	expect(t, a, "soon!", "Values.Later", "soon")
}

func TestMistakesAreErrors(t *testing.T) {
	rt, a := open(t, ilk.Config{})
	type node struct{ Next *node }
	for want, err := range map[string]error{
		"has no type Guest.None":              a.Call(t.Context(), "Guest.None.Add", nil),
		"no public static method Nope":        a.Call(t.Context(), "Guest.Values.Nope", nil),
		"will do for the arguments (bool":     a.Call(t.Context(), "Guest.Values.Add", nil, true, 1),
		"must be a pointer":                   a.Call(t.Context(), "Guest.Values.Add", 0, 1, 1),
		"cannot store the int 300 in an int8": a.Call(t.Context(), "Guest.Values.Add", new(int8), 299, 1),
		"element 1: cannot use the int 256":   a.Call(t.Context(), "Guest.Values.Reverse", nil, []int{1, 256}),
		"field or constructor parameter Z":    a.Call(t.Context(), "Guest.Values.Flip", nil, struct{ Z int }{}),
		"holds a cycle":                       a.Call(t.Context(), "Guest.Values.Cycle", new(node)),
		"System.FormatException: late":        a.Call(t.Context(), "Guest.Values.Fail", nil),
		"the assembly: invalid assembly":      errorOf(rt.LoadBytes([]byte("text"))),
		"new Counter(long) will not do":       errorOf(a.New(t.Context(), "Guest.Counter")),
	} {
		expectError(t, err, want)
	}
	expect(t, a, 2, "Values.Add", 1, 1)
}

func errorOf[T any](_ T, err error) error { return err }

func TestExceptionIsAnError(t *testing.T) {
	_, a := open(t, ilk.Config{})
	e, ok := errors.AsType[*ilk.Exception](a.Call(t.Context(), "Guest.Values.Throw", nil))
	if !ok || e.Type != "System.InvalidOperationException" || e.Message != "outer" ||
		!strings.Contains(e.StackTrace, "at Guest.Values.Throw()") || e.Inner.Error() != "System.FormatException: inner" {
		t.Errorf("got %#v", e)
	}
}

func TestObjects(t *testing.T) {
	_, a := open(t, ilk.Config{})
	counter := must(a.New(t.Context(), "Guest.Counter", 40))
	var count int
	if err := errors.Join(counter.Call(t.Context(), "Add", nil, 2), counter.Call(t.Context(), "get_Count", &count)); err != nil || count != 42 {
		t.Errorf("got %d, %v; want 42", count, err)
	}
	expect(t, a, 42, "Values.CountOf", counter)
	_, other := open(t, ilk.Config{})
	expectError(t, other.Call(t.Context(), "Guest.Values.CountOf", nil, counter), "another runtime")
	counter.Release()
	expectError(t, counter.Call(t.Context(), "Add", nil, 1), "was released")
}

func TestMainRunsFromAnyFileSystem(t *testing.T) {
	data := must(os.ReadFile(guestPath(t)))
	var out bytes.Buffer
	rt := newRuntime(t, ilk.Config{Framework: os.DirFS(testenv.Framework(t)), Stdin: strings.NewReader("in:\n"), Stdout: &out})
	a := must(rt.LoadFS(fstest.MapFS{"app/Guest.dll": {Data: data}}, "app/Guest.dll"))
	if code, err := a.Main(t.Context(), "a", "b"); code != 7 || err != nil || out.String() != "in:a,b\n" {
		t.Errorf("got %d, %v and %q", code, err, out.String())
	}
	if exit, ok := errors.AsType[*ilk.ExitError](rt.Err()); !ok || exit.Code != 7 {
		t.Errorf("the runtime ended with %v", rt.Err())
	}
}

func TestGuestHasOnlyWhatIsGranted(t *testing.T) {
	top := t.TempDir()
	secret := filepath.Join(top, "secret")
	if err := errors.Join(os.Mkdir(top+"/ro", 0o700), os.Mkdir(top+"/rw", 0o700), os.WriteFile(secret, []byte("secret"), 0o600),
		os.WriteFile(top+"/ro/a", []byte("text"), 0o600), os.Symlink(secret, top+"/ro/link")); err != nil {
		t.Fatal(err)
	}
	call := func(a *ilk.Assembly, method string, args ...any) error {
		return a.Call(t.Context(), "Guest.Outside."+method, nil, args...)
	}

	_, a := open(t, ilk.Config{})
	expect(t, a, "", "Outside.Variable", "PATH")
	expectError(t, call(a, "Read", secret), "UnauthorizedAccessException")
	expectError(t, call(a, "Socket"), "SocketException")
	expectError(t, call(a, "Start"), "Exception")

	_, a = open(t, ilk.Config{Env: []string{"A=b"}, Network: true, Processes: !*isolated, Dirs: []ilk.Dir{
		{Path: "/ro", Root: must(os.OpenRoot(top + "/ro")), ReadOnly: true},
		{Path: "/rw", Root: must(os.OpenRoot(top + "/rw"))},
	}})
	expect(t, a, "b", "Outside.Variable", "A")
	expect(t, a, "text", "Outside.Read", "a")
	if err := errors.Join(call(a, "Write", "/rw/new"), call(a, "Socket")); err != nil {
		t.Error(err)
	}
	if err := call(a, "Start"); (err != nil) != *isolated {
		t.Errorf("starting a program gave %v", err)
	}
	expect(t, a, []string{"/rw/new"}, "Outside.List", "/rw")
	expectError(t, call(a, "Write", "/ro/a"), "Read-only file system")
	expectError(t, call(a, "Touch", "/ro/a"), "Read-only file system")
	for _, path := range []string{secret, "/ro/../secret", "/ro/link"} {
		expectError(t, call(a, "Read", path), "UnauthorizedAccessException")
	}
}

func TestReadOnlyDirectoryHasNoWritableName(t *testing.T) {
	if *isolated {
		t.Skip("isolation refuses such a grant")
	}
	top := t.TempDir()
	err := errors.Join(os.MkdirAll(top+"/a/ro/rw", 0o700), os.Symlink("a/ro", top+"/alias"), os.Symlink("a/ro/new", top+"/dangling"))
	if err != nil {
		t.Fatal(err)
	}
	_, a := open(t, ilk.Config{Dirs: []ilk.Dir{grant(t, "/work", top, false), grant(t, "/ro", top+"/a/ro", true), grant(t, "/rw", top+"/a/ro/rw", false)}})
	write := func(name string) error { return a.Call(t.Context(), "Guest.Outside.Write", nil, name) }
	for _, name := range []string{"/work/a/ro/new", "/work/alias/new", "/work/dangling"} {
		expectError(t, write(name), "Read-only file system")
	}
	if err := errors.Join(write("/work/a/new"), write("/work/alias/rw/new"), os.Rename(top+"/a", top+"/b")); err != nil {
		t.Error(err)
	}
	expectError(t, write("/work/b/ro/new"), "Read-only file system")
}
