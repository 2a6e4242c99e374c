package remark_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/ilk/ilk/internal/jit/ir"
	"github.com/ilk/ilk/internal/jit/remark"
)

// loop checks an index on each turn. Its blanks are more of the body, the index and the length.
const loop = `func (byref, i32, i32) optimized
entry:
  p = param byref #0
  n = param i32 #1
  length = param i32 #2
  jump -> body
body: from entry, body weight 8
  i = phi i32 0, next
  %s
  check.ult %s, %s #index
  next = add i32 i, 1
  branch.lt next, n -> body, done
done:
  return
`

func TestWhyAnIndexIsChecked(t *testing.T) {
	for want, parts := range map[string][3]string{
		"read from memory":       {"k = load.i32 i32 p\n j = add i32 k, i", "j", "length"},
		"comes from a call":      {"c = call \"F\" (-> i32)\n j = result i32 c #0", "j", "length"},
		"change which array":     {"m = load.i32 i32 p", "i", "m"},
		"not move in equal step": {"j = and i32 i, n", "j", "length"},
		"a loop that makes call": {"call \"F\" ()", "i", "length"},
		"too short, large":       {"", "i", "length"},
	} {
		f, err := ir.Parse(fmt.Sprintf(loop, parts[0], parts[1], parts[2]))
		if err != nil {
			t.Fatal(err)
		}
		if got := remark.Find(f, nil); len(got) != 1 || !strings.Contains(got[0].Reason, want) || got[0].Weight != 1 {
			t.Errorf("got %+v, want %s", got, want)
		}
	}
}
