package opt

import (
	"strings"
	"testing"

	"github.com/ilk/ilk/internal/jit/ir"
)

// In code that takes over a frame, the outer loop's turns that skip the inner one are a loop of their own.
const takenOver = `func (i32, ref -> i32)
entry:
  start = param i32 #0
  object = param ref #1
  jump -> outer
outer:
  n = phi i32 start, next
  seed = SEED
  jump -> inner
inner:
  x = phi i32 seed, y
  y = mul i32 x, 7
  branch.gt y, n -> inner, after
after:
  turn = phi i32 n, next
  next = add i32 turn, 1
  store.i32 object, next #8
  branch.lt next, 9000 #999 -> skip, end
skip:
  branch.gt next, 0 #999 -> outer, after
end:
  return next`

func TestALoopRunsAheadIfItsInputsCanBeForecast(t *testing.T) {
	for seed, want := range map[string]bool{
		"remu i32 n, 10":          true,
		"load.i32 i32 object #12": true,
		"load.i32 i32 object #8":  false,
		"remu i32 1000, n":        false,
	} {
		var o Optimizer
		f := mustParse(t, strings.Replace(takenOver, "SEED", seed, 1))
		o.start(f, Options{Verify: true, Lower: func(*ir.Func) bool { return false }})
		if got, err := o.runPasses([]*pass{ahead}); got != want || err != nil {
			t.Errorf("%s: got %v, %v", seed, got, err)
		}
	}
}

func TestALoopThatHoldsATangledCycleDoesNotRunAhead(t *testing.T) {
	const tangle = `branch.lt x, 5 -> left, right
left:
  a = phi i32 x, y
  tripled = mul i32 a, 3
  jump -> right
right:
  b = phi i32 x, tripled
  y = add i32 b, 7
  branch.lt y, 100 -> left, latch
latch:`
	var o Optimizer
	f := mustParse(t, strings.NewReplacer("SEED", "remu i32 n, 10", "y = mul i32 x, 7", tangle).Replace(takenOver))
	o.start(f, Options{Verify: true, Lower: func(*ir.Func) bool { return false }})
	if got, err := o.runPasses([]*pass{ahead}); got || err != nil {
		t.Errorf("got %v, %v", got, err)
	}
}
