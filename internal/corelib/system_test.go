package corelib_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ilk/ilk/internal/corelib"
	"github.com/ilk/ilk/internal/corelib/posix"
	"github.com/ilk/ilk/internal/native"
	"github.com/ilk/ilk/internal/testenv"
	"github.com/ilk/ilk/internal/types"
	"github.com/ilk/ilk/internal/vm"
)

// runWith returns the runtime, which has ended and is not yet closed.
func runWith(t *testing.T, source string, system corelib.System) *vm.Runtime {
	if err := native.Supported(); err != nil {
		t.Skip(err)
	}
	path := testenv.Compile(t, source)
	img, err := mapImage(path)
	if err != nil {
		t.Fatal(err)
	}
	rt := openRuntime(t, testenv.Framework(t), corelib.Bindings())
	corelib.Attach(rt.Guest, system)
	main := rt.Loader.Add(img).Method(img.EntryPoint, types.Context{})
	err = rt.Run(0, func(t *vm.Thread) error {
		corelib.Start(t, nil)
		return corelib.RunMain(t, main, path, nil)
	})
	if exit, ok := errors.AsType[*vm.ExitError](err); !ok || exit.Code != 0 {
		t.Fatal(err)
	}
	return rt
}

func TestGuestReachesOnlyItsSystem(t *testing.T) {
	for _, granted := range []bool{false, true} {
		dir := t.TempDir()
		if err := os.Mkdir(filepath.Join(dir, "inner"), 0o700); err != nil {
			t.Fatal(err)
		}
		var output strings.Builder
		system := corelib.System{Stdin: strings.NewReader("line\n"), Stdout: &output, Stderr: &output, Environ: []string{"A=1"}, Dir: dir}
		want := "line 1 " + dir + "\n"
		if granted {
			system.Files = posix.OSSystem(nil, nil, nil).Files
		} else {
			want += "denied\n"
		}
		before, _ := os.Getwd()
		runWith(t, "testdata/reach.cs", system)

		if output.String() != want {
			t.Errorf("got %q, want %q", output.String(), want)
		}
		if _, err := os.Stat(filepath.Join(dir, "inner", "note")); (err == nil) != granted {
			t.Errorf("with files granted %t, the file's status is %v", granted, err)
		}
		if after, _ := os.Getwd(); after != before || os.Getenv("ILK_LEAK") != "" {
			t.Error("the guest changed its host's directory or environment")
		}
	}
}

// Leaving native code takes several times as long as any of these.
func TestHotCallsHaveIL(t *testing.T) {
	rt := openRuntime(t, testenv.Framework(t), corelib.Bindings())
	for class, names := range map[string][]string{
		"System.Math":              {"Exp", "Pow", "Sin", "Cos", "Tan"},
		"System.Threading.Monitor": {"TryEnter_FastPath", "Exit_FastPath"},
		"System.Environment":       {"get_CurrentManagedThreadId"},
		"System.Runtime.CompilerServices.RuntimeHelpers": {"TryGetHashCode"},
	} {
		for _, name := range names {
			if m := rt.CoreMethod(class, name, -1); !m.IsInternalCall() || rt.Body(m) == nil {
				t.Errorf("%s is not an internal call written in IL", m)
			}
		}
	}
}
