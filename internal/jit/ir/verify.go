package ir

import (
	"errors"
	"fmt"
	"slices"

	"github.com/ilk/ilk/internal/codeinfo"
)

// Verify reports the first way in which f breaks the rules of the IR.
// Unreachable blocks are allowed, and are not checked for dominance.
func (f *Func) Verify() error {
	if f.Call == nil || len(f.Blocks) == 0 {
		return errors.New("a function needs a signature and a block")
	}
	c := verifier{
		f: f, blocks: make([]*Block, f.numBlocks), values: make([]*Value, f.numValues),
		place: make([]int, f.numValues), regions: map[*Region]bool{}, handlers: map[*Block]bool{},
	}
	for _, step := range []func() error{c.index, c.checkRegions, c.checkEdges, c.checkValues} {
		if err := step(); err != nil {
			return err
		}
	}
	return nil
}

type verifier struct {
	f        *Func
	graph    Graph
	blocks   []*Block // by ID
	values   []*Value // by ID
	place    []int    // a value's index in its block, by ID
	regions  map[*Region]bool
	handlers map[*Block]bool // filters too
}

func (c *verifier) index() error {
	for i, s := range c.f.Slots {
		if int(s.ID) != i || s.Shape == nil || s.Pinned && !s.Exposed {
			return fmt.Errorf("slot %d has the wrong ID, no shape, or is pinned but not exposed", i)
		}
	}
	for i, s := range c.f.Scopes {
		if i > 0 && (s.Parent < 0 || int(s.Parent) >= i) {
			return fmt.Errorf("scope %d does not follow its parent", i)
		}
	}
	for _, b := range c.f.Blocks {
		if b.ID >= c.f.numBlocks || c.blocks[b.ID] != nil {
			return fmt.Errorf("%v: the ID is out of range or taken", b)
		}
		c.blocks[b.ID] = b
		if len(b.Values) == 0 || !b.Last().Op.Is(Terminator) {
			return fmt.Errorf("%v: no terminator", b)
		}
		for i, v := range b.Values {
			if v.ID >= c.f.numValues || c.values[v.ID] != nil || v.Block != b {
				return fmt.Errorf("%v: %v: listed twice, or belongs elsewhere", b, v)
			}
			c.values[v.ID], c.place[v.ID] = v, i
		}
	}
	return nil
}

func (c *verifier) has(b *Block) bool { return b != nil && b.ID < c.f.numBlocks && c.blocks[b.ID] == b }

func (c *verifier) checkRegions() error {
	for _, r := range c.f.Regions {
		c.regions[r] = true
	}
	for i, r := range c.f.Regions {
		if (r.Kind == codeinfo.Filter) != (r.Filter != nil) || r.Kind == codeinfo.Catch && r.Class == nil {
			return fmt.Errorf("r%d: its filter or class does not suit its kind", i)
		}
		entries := []*Block{r.Handler}
		if r.Filter != nil {
			entries = append(entries, r.Filter)
		}
		for _, b := range entries {
			if !c.has(b) || len(b.Preds) > 0 || b == c.f.Entry() {
				return fmt.Errorf("r%d: %v is missing or has another way in", i, b)
			}
			c.handlers[b] = true
		}
		for outer, steps := r.Outer, 0; outer != nil; outer, steps = outer.Outer, steps+1 {
			if !c.regions[outer] || steps > len(c.f.Regions) {
				return fmt.Errorf("r%d: an outer region is missing, or they form a cycle", i)
			}
		}
	}
	return nil
}

func (c *verifier) checkEdges() error {
	if len(c.f.Entry().Preds) > 0 {
		return errors.New("the entry has predecessors")
	}
	balance := map[[2]*Block]int{}
	for _, b := range c.f.Blocks {
		if b.Region != nil && !c.regions[b.Region] {
			return fmt.Errorf("%v: its region is not listed", b)
		}
		if !suitsTerminator(b.Last().Op, len(b.Succs)) {
			return fmt.Errorf("%v: a %v cannot have %d successors", b, b.Last().Op, len(b.Succs))
		}
		for _, succ := range b.Succs {
			balance[[2]*Block{b, succ}]++
		}
		for _, pred := range b.Preds {
			balance[[2]*Block{pred, b}]--
		}
	}
	for _, b := range c.f.Blocks {
		for _, other := range slices.Concat(b.Succs, b.Preds) {
			if !c.has(other) || balance[[2]*Block{b, other}] != 0 || balance[[2]*Block{other, b}] != 0 {
				return fmt.Errorf("%v and %v disagree about their edges", b, other)
			}
		}
	}
	return nil
}

func suitsTerminator(op Op, succs int) bool {
	switch op {
	case Jump:
		return succs == 1
	case Branch:
		return succs == 2
	case Switch:
		return succs > 0
	}
	return succs == 0
}

func (c *verifier) checkValues() error {
	c.graph.Compute(c.f)
	// Types are checked last, when every value is known to have its arguments.
	for _, check := range []func(*Value) error{c.checkForm, c.checkPlace, c.checkUses, c.checkTypes} {
		for _, b := range c.f.Blocks {
			for _, v := range b.Values {
				if err := check(v); err != nil {
					return fmt.Errorf("%v: %v: %w", b, v, err)
				}
			}
		}
	}
	return nil
}

func (c *verifier) checkForm(v *Value) error {
	if v.Op == Invalid || v.Op.Is(Floats) {
		return errors.New("cannot be in a block")
	}
	if want := int(Ops[v.Op].Args); want != Variadic && want != len(v.Args) {
		return fmt.Errorf("wants %d arguments", want)
	}
	if slices.Contains(v.Args, nil) {
		return errors.New("has a nil argument")
	}
	if v.Pos.Scope < 0 || int(v.Pos.Scope) >= max(len(c.f.Scopes), 1) {
		return errors.New("has no such scope")
	}
	if !suitsAux(v) {
		return errors.New("has the wrong Aux")
	}
	return nil
}

func (c *verifier) checkPlace(v *Value) error {
	b, i := v.Block, c.place[v.ID]
	before := Invalid
	for j := i - 1; j >= 0 && before == Invalid; j-- {
		if op := b.Values[j].Op; op != Alias {
			before, i = op, j
		}
	}
	switch {
	case v.Op.Is(Terminator) && v != b.Last():
		return errors.New("is not last")
	case (v.Op == Phi || v.Op == Param) && before != Invalid && before != v.Op:
		return errors.New("is not first")
	case v.Op == Param && !c.handlers[b] && (b != c.f.Entry() || c.f.Inherited != 0):
		return errors.New("is not in an entry that has parameters")
	case v.Op == Phi && (len(v.Args) != len(b.Preds) || len(b.Preds) == 0 && c.graph.Index(b) >= 0):
		return errors.New("wants an argument for each predecessor")
	case v.Op == Result && (v.Args[0].Op != Call || before == Invalid ||
		b.Values[i] != v.Args[0] && (before != Result || b.Values[i].Args[0] != v.Args[0])):
		return errors.New("does not follow its call")
	}
	return nil
}

func (c *verifier) checkUses(v *Value) error {
	for i, a := range v.Args {
		user := v.Block
		if v.Op == Phi {
			user = user.Preds[i]
			if !Same(a, v.Args[slices.Index(v.Block.Preds, user)]) {
				return fmt.Errorf("has two arguments for %v", user)
			}
		}
		switch {
		case a.Op.Is(Floats):
			if err := c.checkFloating(a); err != nil {
				return err
			}
		case c.graph.Index(user) < 0:
		case a.ID >= c.f.numValues || c.values[a.ID] != a:
			return fmt.Errorf("%s is in no block", a.Name())
		case !c.graph.Dominates(a.Block, user), v.Op != Phi && a.Block == user && c.place[a.ID] >= c.place[v.ID]:
			return fmt.Errorf("%s does not dominate it", a.Name())
		}
	}
	return nil
}

func (c *verifier) checkFloating(v *Value) error {
	switch {
	case v.Op == SlotAddr:
		if s := v.Slot(); int(s.ID) >= len(c.f.Slots) || c.f.Slots[s.ID] != s {
			return fmt.Errorf("%s is not a listed slot", v.Name())
		}
	case v.Op == Const && v.Int != 0 && (v.Type.IsTraced() || v.Type.InVectorRegister() && !v.Type.IsFloat()):
		return fmt.Errorf("a constant %v must be zero", v.Type)
	}
	return nil
}
