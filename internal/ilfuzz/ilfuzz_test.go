package ilfuzz_test

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/ilk/ilk/internal/ilasm"
	"github.com/ilk/ilk/internal/ilfuzz"
	"github.com/ilk/ilk/internal/testenv"
)

func TestSeedNamesOneProgram(t *testing.T) {
	first, again, other := ilfuzz.Generate(1).Text(), ilfuzz.Generate(1).Text(), ilfuzz.Generate(2).Text()
	if first != again || first == other {
		t.Error("a seed should give one program, and another seed another")
	}
}

func TestShrinkKeepsWhatFails(t *testing.T) {
	holdsSwitch := func(text string) bool {
		_, err := ilasm.Assemble("fuzz.il", []byte(text))
		return err == nil && strings.Contains(text, "switch (")
	}
	seed := uint64(1)
	for ; !holdsSwitch(ilfuzz.Generate(seed).Text()); seed++ {
		if seed == 20 {
			t.Fatal("no program assembles and holds a switch")
		}
	}
	program := ilfuzz.Generate(seed)
	before := program.Text()
	program.Shrink(holdsSwitch)
	if after := program.Text(); !holdsSwitch(after) || len(after) > len(before)/4 {
		t.Errorf("%d bytes were shrunk to:\n%s", len(before), after)
	}
}

func TestParseModesNamesAnUnknownOne(t *testing.T) {
	if _, err := ilfuzz.ParseModes("opt,fast"); err == nil || !strings.Contains(err.Error(), `"fast"`) {
		t.Errorf("got %v", err)
	}
}

func TestPrograms(t *testing.T) {
	if runtime.GOOS != "linux" || runtime.GOARCH != "amd64" {
		t.Skip("ilk runs no code on this platform")
	}
	dir := t.TempDir()
	judge := &ilfuzz.Judge{Ilk: filepath.Join(dir, "ilk"), Dir: dir, Timeout: 3 * time.Minute}
	build := exec.Command("go", "build", "-o", judge.Ilk, "./cmd/ilk")
	build.Dir, build.Env = testenv.Root(), append(os.Environ(), "CGO_ENABLED=0")
	if out, err := build.CombinedOutput(); err != nil {
		t.Fatalf("building ilk: %v\n%s", err, out)
	}
	// The test cache knows only the files that this process looked at, not those that go build read.
	if err := filepath.Walk(filepath.Join(build.Dir, "internal"), func(_ string, _ os.FileInfo, err error) error { return err }); err != nil {
		t.Fatal(err)
	}
	agree := func(t *testing.T, list string, programs uint64) {
		t.Helper()
		for seed := range programs {
			if err := judge.Check(ilfuzz.Generate(seed).Text(), parse(t, list)); err != nil {
				t.Errorf("go run ./cmd/ilfuzz -seed %d -n 1 -modes %s\n%v", seed, list, err)
			}
		}
	}
	t.Run("tiers agree", func(t *testing.T) { agree(t, ilfuzz.DefaultModes, 8) })
	t.Run("dotnet agrees", func(t *testing.T) {
		testenv.SDK(t)
		agree(t, "dotnet", 3)
	})
	t.Run("a difference is a failure", func(t *testing.T) {
		// This prints how far an object moves, which it does only under --gc-stress.
		const moves = `.assembly extern mscorlib {} .assembly moves {}
		.method static void Main(string[] args) { .entrypoint .locals init (int32[] a)
		  ldc.i4.1 newarr int32 stloc a
		  ldloc a ldc.i4.0 ldelema int32 conv.u8 ldc.i4.1 newarr int32 pop ldloc a ldc.i4.0 ldelema int32 conv.u8
		  sub call void System.Console::WriteLine(int64) ret }`
		err := judge.Check(moves, parse(t, "gc-baseline"))
		if failure, ok := errors.AsType[*ilfuzz.Failure](err); !ok || failure.Symptom != "wrong output" {
			t.Errorf("got %v, want wrong output", err)
		}
	})
}

func parse(t *testing.T, list string) []ilfuzz.Mode {
	t.Helper()
	modes, err := ilfuzz.ParseModes(list)
	if err != nil {
		t.Fatal(err)
	}
	return modes
}
