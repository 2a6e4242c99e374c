package ilfuzz

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/ilk/ilk/internal/cil"
	"github.com/ilk/ilk/internal/metadata"
)

// A Tally adds up how much the programs that agreed did. Its zero value is ready for use.
type Tally struct {
	Programs, Verified, Instructions int
	Modes                            map[string]Counts
}

// Counts says how many programs ran in a mode, and how many of them reached each thing in a Reach.
type Counts struct{ Programs, OSR, Trap, StackMap, Vectorized int }

func (t *Tally) add(image []byte, verified bool, reached map[string]Reach) error {
	instructions, err := countInstructions(image)
	if err != nil {
		return err
	}
	count := func(n *int, happened bool) {
		if happened {
			*n++
		}
	}
	if t.Modes == nil {
		t.Modes = map[string]Counts{}
	}
	t.Programs++
	t.Instructions += instructions
	count(&t.Verified, verified)
	for name, r := range reached {
		c := t.Modes[name]
		c.Programs++
		count(&c.OSR, r.OSR)
		count(&c.Trap, r.Trap)
		count(&c.StackMap, r.StackMap)
		count(&c.Vectorized, r.Vectorized)
		t.Modes[name] = c
	}
	return nil
}

func countInstructions(image []byte) (n int, err error) {
	img, err := metadata.Parse("fuzz.dll", image)
	if err != nil {
		return 0, err
	}
	for rid := range img.AllRows(metadata.TableMethodDef).All() {
		rva := img.MethodDef(rid).RVA
		if rva == 0 {
			continue
		}
		body, err := cil.ParseBody(img.DataAt(rva))
		for in := (cil.Inst{}); err == nil && in.Next < len(body.Code); n++ {
			in, err = cil.Decode(body.Code, in.Next)
		}
		if err != nil {
			return 0, err
		}
	}
	return n, nil
}

func (t *Tally) String() string {
	var b strings.Builder
	fmt.Fprintf(&b, "%d programs agree, %d with the checkers on; %d IL instructions on average\n", t.Programs, t.Verified, t.Instructions/max(t.Programs, 1))
	const row = "%-12v %9v %9v %9v %10v %11v\n"
	fmt.Fprintf(&b, row, "mode", "programs", "OSR", "trap", "stack map", "vectorized")
	for _, name := range slices.Sorted(maps.Keys(t.Modes)) {
		c := t.Modes[name]
		fmt.Fprintf(&b, row, name, c.Programs, c.OSR, c.Trap, c.StackMap, c.Vectorized)
	}
	return b.String()
}
