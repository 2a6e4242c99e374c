package opt

import (
	"strings"
	"testing"

	"github.com/ilk/ilk/internal/jit/ir"
)

func TestCopiedCallHasItsOwnTarget(t *testing.T) {
	f := mustParse(t, "func (i64, i32)\nb0:\nf = param i64 #0\nn = param i32 #1\nbranch.eq n, 0 -> b1, b2\nb1:\njump -> b2\nb2:\ncall indirect () f\nreturn")
	var o Optimizer
	o.start(f, Options{})
	call := f.Blocks[2].Values[0]
	o.duplicate([]duplication{{[]*ir.Block{call.Block}, []*ir.Block{f.Blocks[1]}}})
	call.Callee().Note = "only this one"
	if text := f.String(); strings.Count(text, "call indirect") != 2 || strings.Count(text, "only this one") != 1 {
		t.Errorf("got\n%s", text)
	}
}
