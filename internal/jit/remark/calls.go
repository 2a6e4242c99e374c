package remark

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/ilk/ilk/internal/cil"
	"github.com/ilk/ilk/internal/codeinfo"
	"github.com/ilk/ilk/internal/jit/ir"
	"github.com/ilk/ilk/internal/jit/profile"
	"github.com/ilk/ilk/internal/types"
)

// refusals spells out the inliner's notes. Those that are empty tell the reader nothing to change.
var refusals = map[string]string{
	"marked NoInlining":        "it is marked NoInlining or NoOptimization",
	"synchronized":             "it is synchronized",
	"looks at its caller":      "it asks who called it",
	"recursive":                "it is recursive",
	"too deep":                 "too many calls are already inlined around it",
	"over budget":              "the caller has already grown too large",
	"has no IL":                "",
	"has exception handlers":   "it has a catch clause, or one clause inside another",
	"rarely called":            "",
	"too large":                "it is too large",
	"too costly":               "too much of its code is left even with these arguments",
	"needs a frame of its own": "it uses stackalloc, or otherwise needs a frame of its own",
	"cannot be imported":       "it names something that could not be loaded",
	"always throws here":       "",
	"never returns":            "",
}

func (x *finder) call(v *ir.Value) {
	callee := v.Callee()
	m, _ := callee.Method.(*types.Method)
	switch {
	case callee.Native || m != nil && m.Hidden:
	case callee.Dispatch == ir.Indirect:
		x.add(codeinfo.NotDevirtualized, v, "a delegate or function pointer", x.whyDispatched(v))
	case callee.Dispatch != ir.Direct && m != nil:
		x.add(codeinfo.NotDevirtualized, v, MethodName(m), x.whyDispatched(v))
	case m != nil:
		reason, known := refusals[callee.Note]
		if !known {
			reason = cmp.Or(callee.Note, "it became a direct call only after inlining was over")
		}
		if (callee.Note == "too large" || callee.Note == "too costly") && !m.Owner.Module.Image.ReadyToRun {
			reason += "; AggressiveInlining would overrule that"
		}
		if reason != "" {
			x.add(codeinfo.NotInlined, v, MethodName(m), reason)
		}
	}
}

// whyDispatched names what the call was seen to meet.
func (x *finder) whyDispatched(v *ir.Value) string {
	site, what := x.siteOf(v.Pos), "classes"
	seen, total := site.Values()
	if v.Callee().Dispatch == ir.Indirect {
		what = "targets"
	}
	if total == 0 {
		return "its target is not known, and there are no counts to guess by"
	}
	var shares []string
	left := total
	for _, entry := range seen {
		if name := x.nameOfSeen(v, entry); name != "" {
			shares, left = append(shares, fmt.Sprintf("%s %d%%", name, 100*int(entry.Count)/total)), left-int(entry.Count)
		}
	}
	if left > 0 {
		shares = append(shares, fmt.Sprintf("others %d%%", 100*left/total))
	}
	switch list := strings.Join(shares, ", "); {
	case len(seen) > 2:
		return fmt.Sprintf("it meets more %s than the two that can be tested for: %s", what, list)
	case site.Refuted():
		return fmt.Sprintf("it met other %s than those that were guessed: %s", what, list)
	default:
		return fmt.Sprintf("the code allows for other %s than those that were seen: %s", what, list)
	}
}

func (x *finder) nameOfSeen(call *ir.Value, entry profile.Seen) string {
	if call.Callee().Dispatch == ir.Indirect {
		if target := x.rt.GuessedTarget(entry.Value); target != nil {
			return MethodName(target)
		}
	} else if class := x.rt.GuessedClass(entry.Value); class != nil {
		return TypeName(class)
	}
	return ""
}

// siteOf returns the counts of the instruction at a position, or nil.
func (x *finder) siteOf(pos ir.Pos) *profile.Site {
	m := x.f.Scopes[pos.Scope].Method.(*types.Method)
	counts := x.rt.Profile(m, false)
	if counts == nil {
		return nil
	}
	for code, at := x.rt.Body(m).Code, int(pos.ILOffset); ; {
		in, err := cil.Decode(code, at)
		if err != nil {
			return nil
		}
		if in.Op.Flow() != cil.FlowPrefix {
			return counts.Site(in.Next)
		}
		at = in.Next
	}
}
