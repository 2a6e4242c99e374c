package ir

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/ilk/ilk/internal/abi"
)

// reaches reports whether a path that avoids one block leads from some root to another.
func reaches(roots []*Block, avoided, target *Block) bool {
	seen := map[*Block]bool{avoided: true}
	for work := slices.Clone(roots); len(work) > 0; work = work[1:] {
		if b := work[0]; !seen[b] {
			if seen[b] = true; b == target {
				return true
			}
			work = append(work, b.Succs...)
		}
	}
	return false
}

func TestGraphAgainstDefinitions(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var g Graph
	var loops Loops
	for range 500 {
		f := new(Func)
		const blocks = 10
		for range blocks {
			f.NewBlock(nil).Append(f.NewValue(Switch, abi.Void))
		}
		roots := f.Blocks[:2]
		f.Regions = []*Region{{Handler: roots[1]}}
		for range 16 {
			f.Blocks[random.IntN(blocks)].Link(f.Blocks[2+random.IntN(blocks-2)])
		}
		g.Compute(f)
		loops.Compute(&g)
		for _, a := range g.Order {
			for _, b := range g.Order {
				if want := !reaches(roots, a, b); g.Dominates(a, b) != want {
					t.Fatalf("%v dominates %v: want %v\n%v", a, b, want, f)
				}
			}
		}
		for _, loop := range loops.All {
			for _, b := range g.Order {
				want := b == loop.Header || slices.ContainsFunc(loop.Header.Preds, func(latch *Block) bool {
					return g.Index(latch) >= 0 && g.Dominates(loop.Header, latch) && reaches([]*Block{b}, loop.Header, latch)
				})
				if loops.Contains(loop, b) != want || slices.Contains(loop.Blocks, b) != want {
					t.Fatalf("the loop at %v contains %v: want %v\n%v", loop.Header, b, want, f)
				}
			}
		}
	}
}

func TestRemoveUnreachable(t *testing.T) {
	f := mustParse(t, `func (-> i32)
		region inner finally handler b3 outer outer
		region outer finally handler b4
		region dead finally handler b5
		b0: in inner
			jump -> b2
		b1: in dead
			jump -> b2
		b2:
			x = phi i32 1, 2
			return x
		b3:
			unreachable
		b4:
			unreachable
		b5:
			unreachable`)
	if !f.RemoveUnreachable() || f.RemoveUnreachable() {
		t.Error("only the first removal should find anything")
	}
	got := fmt.Sprint(f.Blocks, len(f.Regions), f.Blocks[1].Values[0].Args, f.Verify())
	if want := "[b0 b2 b3 b4] 2 [1] <nil>"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
