package opt

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/jit/ir"
)

// The importer folds in both tiers, so a wrong fold is invisible to a comparison
// of them. A fold looks at one operation and its arguments, so this tries every pair.
func TestEveryPairOfOperations(t *testing.T) {
	arithmetic := strings.Fields("add sub mul and or xor shl shr shru rotateleft div divu rem remu")
	comparisons := strings.Fields("compare.eq compare.ne compare.lt compare.ge compare.ult compare.ugt")
	var o Optimizer
	for _, kind := range []abi.Kind{abi.I32, abi.I64} {
		full := ir.FullRange(kind)
		for _, inner := range arithmetic {
			for _, outer := range slices.Concat(arithmetic, comparisons) {
				text := pairsOf(kind, inner, outer)
				plain, folded := mustParse(t, text), mustParse(t, text)
				if err := o.Run(folded, Options{}); err != nil {
					t.Fatal(err)
				}
				for _, input := range [][2]int64{{0, 1}, {-1, 3}, {7, -2}, {-100, 33}, {math.MaxInt32, full.Lo}, {full.Lo, full.Hi}, {full.Hi, 5}} {
					if !slices.Equal(new(machine).run(folded, input[:]...), new(machine).run(plain, input[:]...)) {
						t.Fatalf("%v %s of %s is wrong for %v:\n%v", kind, outer, inner, input, folded)
					}
				}
			}
		}
	}
}

// pairsOf writes a function that shows (x inner a) outer b for many a and b. Its y must not be 0 or -1.
func pairsOf(kind abi.Kind, inner, outer string) string {
	var b strings.Builder
	fmt.Fprintf(&b, "func (%v, %[1]v)\nb:\nx = param %[1]v #0\ny = param %[1]v #1\n", kind)
	count, result := "y", kind
	if kind == abi.I64 {
		count = "count"
		b.WriteString("count = truncate i32 y\n")
	}
	if strings.HasPrefix(outer, "compare") {
		result = abi.I32
	}
	operands := func(op string) (list []string) {
		full := ir.FullRange(kind)
		numbers := []int64{1, 3, 8, 255, -8, full.Lo, full.Hi}
		switch op {
		case "shl", "shr", "shru", "rotateleft":
			return []string{count, "0", "1", "31", "32", "63"}
		case "div", "divu", "rem", "remu":
			list = []string{"y"}
		default:
			list, numbers = []string{"x", "y"}, append(numbers, 0, -1)
		}
		for _, n := range numbers {
			list = append(list, fmt.Sprintf("%v(%d)", kind, n))
		}
		return list
	}
	for i, first := range operands(inner) {
		fmt.Fprintf(&b, "v%d = %s %v x, %s\n", i, inner, kind, first)
		for j, second := range operands(outer) {
			fmt.Fprintf(&b, "w%d_%d = %s %v v%[1]d, %[5]s\ncall \"Show\" (%[4]v) w%[1]d_%[2]d\n", i, j, outer, result, second)
		}
	}
	return b.String() + "return"
}
