package opt

import (
	"encoding/binary"
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/jit/ir"
)

var programs = flag.Uint64("programs", 200, "how many random functions to optimize")

func mustParse(t testing.TB, text string) *ir.Func {
	t.Helper()
	f, err := ir.Parse(text)
	if err == nil {
		err = f.Verify()
	}
	if err != nil {
		t.Fatalf("%v\n%s", err, text)
	}
	return f
}

// behavior runs a generated function on a few inputs.
func behavior(f *ir.Func) (seen []string) {
	defer func() {
		if problem := recover(); problem != nil {
			seen = append(seen, fmt.Sprint("crash: ", problem))
		}
	}()
	for _, input := range [][4]int64{
		{5, 3, 2, 0}, {4, -1, 1, 3}, {3, 0, -1, math.MaxInt32}, {6, 6, 4, math.MinInt32}, {0, 2, 0, 1},
		{13, 12, 1, 11}, {40, 37, 2, 12}, {12, 12, 13, 0},
	} {
		var m machine
		for i, length := range input[:2] {
			if input[i] = 0; length >= 0 {
				input[i] = m.allocate(abi.ElementsOffset + 4*int32(length+1))
				object := m.memory[input[i]-abi.NullPageBytes:]
				for j := range length {
					binary.LittleEndian.PutUint32(object[abi.ElementsOffset+4*j:], uint32(3*j-2))
				}
				object[abi.LengthOffset] = byte(length)
			}
		}
		heap := len(m.memory)
		seen = append(append(seen, m.run(f, input[:]...)...), fmt.Sprintf("%x", m.memory[:heap]))
	}
	return seen
}

func checkGenerated(t *testing.T, o *Optimizer, seed uint64, after func(pass string)) {
	f := mustParse(t, generate(seed))
	want, before := behavior(f), f.String()
	if last := want[len(want)-1]; strings.HasPrefix(last, "crash") {
		t.Fatalf("seed %d: %s\n%s", seed, last, before)
	}
	err := o.Run(f, Options{Verify: true, After: func(pass string, f *ir.Func) {
		now := f.String()
		if err := f.Verify(); err != nil {
			t.Fatalf("seed %d: %s: %v\nbefore:\n%s\nafter:\n%s", seed, pass, err, before, now)
		}
		if got := behavior(f); !slices.Equal(got, want) {
			t.Fatalf("seed %d: %s changed\n%q\nto\n%q\nbefore:\n%s\nafter:\n%s", seed, pass, want, got, before, now)
		}
		before = now
		after(pass)
	}})
	if err != nil {
		t.Fatalf("seed %d: %v\n%s", seed, err, before)
	}
	if again := mustParse(t, before).String(); again != before {
		t.Fatalf("seed %d: the text\n%s\nreads back as\n%s", seed, before, again)
	}
}

func TestEachPassKeepsBehavior(t *testing.T) {
	var o Optimizer
	fired := map[string]int{}
	for _, p := range []*pass{inline, nest, lower, vectorize, scalars, ahead, packs} { // which need an importer, a frame to take over, or a target
		fired[p.name]++
	}
	for seed := range *programs {
		checkGenerated(t, &o, seed, func(pass string) { fired[pass]++ })
	}
	t.Log(fired)
	for _, s := range pipeline {
		for _, p := range s.passes {
			if fired[p.name] == 0 {
				t.Errorf("no function gave %s anything to do", p.name)
			}
		}
	}
}

func FuzzPasses(f *testing.F) {
	f.Add(uint64(1) << 32)
	f.Fuzz(func(t *testing.T, seed uint64) { checkGenerated(t, new(Optimizer), seed, func(string) {}) })
}

func TestDivisionByConstants(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	anySize := func() int64 { return int64(random.Uint64()) >> random.IntN(64) }
	divisors := []int64{2, 3, 5, 6, 7, 10, 16, 641, 1000000007, -2, -3, -7, math.MaxInt32, math.MinInt32, math.MaxInt64, math.MinInt64}
	for range 150 {
		divisors = append(divisors, anySize())
	}
	var o Optimizer
	for _, kind := range []abi.Kind{abi.I32, abi.I64} {
		for _, op := range []ir.Op{ir.Div, ir.DivU, ir.Rem, ir.RemU} {
			for i, d := range divisors {
				full, flags := ir.FullRange(kind), []string{"", "nonnegative"}[i%2]
				if d = normalized(kind, d); d == 0 || d == -1 {
					continue
				}
				text := fmt.Sprintf("func (%v -> %[1]v)\nb:\nx = param %[1]v #0 %s\ny = %v %[1]v x, %[1]v(%[4]d)\nreturn y", kind, flags, op, d)
				plain, reduced := mustParse(t, text), mustParse(t, text)
				if err := o.Run(reduced, Options{Verify: true}); err != nil {
					t.Fatal(err)
				}
				if d != full.Lo && strings.Contains(reduced.String(), op.String()) {
					t.Errorf("still divides:\n%v", reduced)
				}
				top := full.Hi / d * d
				for _, x := range []int64{0, 1, -1, d, d - 1, -d, 1 - d, top, top - 1, -top, 1 - top, full.Lo, full.Hi, anySize(), anySize()} {
					if x = normalized(kind, x); x < 0 && flags != "" {
						continue
					}
					if got, want := new(machine).run(reduced, x), new(machine).run(plain, x); !slices.Equal(got, want) {
						t.Errorf("%v %v %d, %d: got %v, want %v", op, kind, x, d, got, want)
					}
				}
			}
		}
	}
}
