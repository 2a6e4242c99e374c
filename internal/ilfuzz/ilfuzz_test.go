package ilfuzz_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/ilk/ilk/internal/ilasm"
	"github.com/ilk/ilk/internal/ilfuzz"
	"github.com/ilk/ilk/internal/testenv"
)

func TestMain(m *testing.M) {
	ilfuzz.ServeIfWorker()
	m.Run()
}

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
	const large = 12_000
	for ; len(ilfuzz.Generate(seed).Text()) < large || !holdsSwitch(ilfuzz.Generate(seed).Text()); seed++ {
		if seed == 1000 {
			t.Fatal("no large program assembles and holds a switch")
		}
	}
	program := ilfuzz.Generate(seed)
	before := program.Text()
	program.Shrink(holdsSwitch)
	if after := program.Text(); !holdsSwitch(after) || len(after) > len(before)/2 {
		t.Errorf("%d bytes were shrunk to:\n%s", len(before), after)
	}
}

func TestPlanNamesAnUnknownMode(t *testing.T) {
	if _, err := ilfuzz.ParsePlan("opt,fast"); err == nil || !strings.Contains(err.Error(), `"fast"`) {
		t.Errorf("got %v", err)
	}
}

func TestCheckersMeetEveryListOfAPlan(t *testing.T) {
	plan := parse(t, "opt | tiered,deopt")
	plan.VerifyEvery = 2
	var got []ilfuzz.Mode
	for seed := range uint64(4) {
		got = append(got, plan.Modes(seed)[0])
	}
	if want := "[{opt true} {opt false} {tiered true} {tiered false}]"; fmt.Sprint(got) != want {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestTiersAgree(t *testing.T) {
	const programs = 100
	tally := agree(t, ilfuzz.Generate, ilfuzz.DefaultModes, programs)
	// Programs that stopped reaching these would agree in vain.
	if c := tally.Modes["tiered"]; c.OSR < programs/20 || c.Trap < programs/4 || c.StackMap < programs/10 || tally.Instructions < 300*programs {
		t.Errorf("the programs do too little:\n%v", tally)
	}
}

func TestVectorLoopsAgree(t *testing.T) {
	const programs = 40
	tally := agree(t, ilfuzz.GenerateKernels, "opt,tiered", programs)
	if tally.Modes["opt"].Vectorized < programs/2 || tally.Modes["tiered"].Vectorized < programs/2 {
		t.Errorf("too few loops were vectorized:\n%v", tally)
	}
}

func TestDotnetAgrees(t *testing.T) {
	testenv.SDK(t)
	agree(t, ilfuzz.Generate, "dotnet", 30)
	agree(t, ilfuzz.GenerateKernels, "dotnet", 20)
	agree(t, ilfuzz.GenerateVectors, "opt,tiered,dotnet", 1)
}

// TestOnceFailed runs the shrunk programs of faults that have been fixed.
func TestOnceFailed(t *testing.T) {
	paths, _ := filepath.Glob("testdata/*.il")
	if len(paths) == 0 {
		t.Fatal("there are no programs")
	}
	judge := newJudge(t)
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err == nil {
			err = judge.Check(string(text), parse(t, ilfuzz.DefaultModes).All())
		}
		if err != nil {
			t.Errorf("%s: %v", path, err)
		}
	}
}

func TestFailures(t *testing.T) {
	judge := newJudge(t)
	for _, c := range []struct {
		body, symptom string
		timeout       time.Duration
	}{
		// This prints how far an object moves, which it does only under --gc-stress.
		{`.locals init (int32[] a) ldc.i4.1 newarr int32 stloc a
		  ldloc a ldc.i4.0 ldelema int32 conv.u8 ldc.i4.1 newarr int32 pop ldloc a ldc.i4.0 ldelema int32 conv.u8
		  sub call void System.Console::WriteLine(int64)`, "wrong output", time.Minute},
		{"ldnull throw", "NullReferenceException", time.Minute},
		{"again: br again", "timed out", 100 * time.Millisecond},
	} {
		judge.Timeout = c.timeout
		err := judge.Check(program(c.body), parse(t, "gc-baseline").All())
		if failure, ok := errors.AsType[*ilfuzz.Failure](err); !ok || !strings.Contains(failure.Symptom, c.symptom) {
			t.Errorf("got %v, want %s", err, c.symptom)
		}
	}
	judge.Timeout = time.Minute
	if err := judge.Check(program(""), parse(t, "opt").All()); err != nil || judge.Tally.Programs != 1 {
		t.Errorf("after the failures, a good program gave %v and a tally of %d", err, judge.Tally.Programs)
	}
}

func program(body string) string {
	return ".assembly extern mscorlib {} .assembly a {} .method static void Main(string[] args) { .entrypoint " + body + " ret }"
}

func agree(t *testing.T, generate func(uint64) *ilfuzz.Program, modes string, programs uint64) *ilfuzz.Tally {
	t.Helper()
	judge, plan := newJudge(t), parse(t, modes)
	for seed := range programs {
		if err := judge.Check(generate(seed).Text(), plan.Modes(seed)); err != nil {
			t.Errorf("seed %d: %v", seed, err)
		}
	}
	return &judge.Tally
}

func newJudge(t *testing.T) *ilfuzz.Judge {
	t.Helper()
	if runtime.GOOS != "linux" || runtime.GOARCH != "amd64" {
		t.Skip("ilk runs no code on this platform")
	}
	judge := &ilfuzz.Judge{Timeout: 3 * time.Minute}
	t.Cleanup(func() {
		if err := judge.Close(); err != nil {
			t.Error(err)
		}
	})
	return judge
}

// parse returns a plan that always has the checkers on.
func parse(t *testing.T, text string) ilfuzz.Plan {
	t.Helper()
	plan, err := ilfuzz.ParsePlan(text)
	if err != nil {
		t.Fatal(err)
	}
	plan.VerifyEvery = 1
	return plan
}
