package explain

import (
	"cmp"
	"maps"
	"slices"

	"github.com/ilk/ilk/internal/codeinfo"
	"github.com/ilk/ilk/internal/jit/importer"
	"github.com/ilk/ilk/internal/jit/remark"
	"github.com/ilk/ilk/internal/listing/explanation"
	"github.com/ilk/ilk/internal/vm"
)

const (
	// leastShare is the percentage of a run that makes a line worth reporting.
	leastShare = 0.5
	// A line may have been compiled many times. A compilation speaks for it if it bore one part in so many of its cost.
	speakingPart = 5
	// mostInLibraries bounds a line's remarks of one kind on inlined code that has no lines, which its author can do less about.
	mostInLibraries = 2
)

func (t *tally) addRemarks(guesses []vm.FailedGuess) {
	for _, c := range t.byHeat() {
		for _, r := range c.Remarks {
			frames := t.inlinedFrames(c, r.Scope, r.ILOffset)
			at := innermostSpot(frames)
			if at < 0 {
				continue
			}
			s, urgency := frames[at].spot, t.share(c.cost)*float64(r.Weight)
			if (r.Kind == codeinfo.ObjectEscapes || r.Kind == codeinfo.BoxEscapes) && s.types[r.Subject] == 0 {
				continue // it is on a path that the run did not take
			}
			if s.speaksThrough(c) || t.share(s.cost) < leastShare && urgency >= leastShare {
				s.remark(r.Kind, r.Subject, r.Reason, frames[:at], urgency)
			}
		}
	}
	for _, guess := range guesses {
		frames := t.framesAt(guess.PC)
		if at := innermostSpot(frames); at >= 0 {
			reason := cmp.Or(failures[guess.Reason], guess.Reason)
			frames[at].spot.remark(codeinfo.GuessFailed, "", reason, frames[:at], t.shareOfMethod(frames[at].in))
		}
	}
}

// failures spells out the reasons for which optimized code is given up.
var failures = map[string]string{
	importer.ReasonBranch: "a branch went a way that it had never gone while the method was profiled",
	importer.ReasonSwitch: "a switch took a case that it had never taken while the method was profiled",
	importer.ReasonClass:  "a call met a class that it had never met while the method was profiled",
	importer.ReasonTarget: "a delegate had a target that it had never had while the method was profiled",
	vm.ReasonOverride:     "a class was loaded that overrides a method which this one calls, and which had no other implementation",
}

// byHeat returns the compilations that were met, the costliest first.
func (t *tally) byHeat() []*compilation {
	return slices.SortedFunc(maps.Values(t.compilations), func(a, b *compilation) int {
		return cmp.Or(cmp.Compare(t.share(b.cost), t.share(a.cost)), cmp.Compare(a.Start, b.Start))
	})
}

// shareOfMethod adds up all the compilations of c's method, since one whose guess failed did not run for long.
func (t *tally) shareOfMethod(c *compilation) float64 {
	var sum cost
	for _, other := range t.compilations {
		if other.Scopes[0].Method == c.Scopes[0].Method {
			sum.add(other.cost)
		}
	}
	return t.share(sum)
}

func (s *spot) speaksThrough(c *compilation) bool {
	var all cost
	for _, through := range s.through {
		all.add(through)
	}
	own := s.through[c]
	return own.samples > 0 && own.samples*speakingPart >= all.samples || own.bytes > 0 && own.bytes*speakingPart >= all.bytes
}

// remark adds a remark, unless the line has it. The frames are those inlined at the line that it lies in, innermost first.
func (s *spot) remark(kind codeinfo.RemarkKind, subject, reason string, inlined []frame, urgency float64) {
	within := ""
	for _, f := range inlined {
		if !f.Method.Hidden {
			within = remark.MethodName(f.Method)
		}
	}
	r := explanation.NewRemark(kind, subject, reason, within)
	alike := 0
	for _, other := range s.remarks {
		if other == r {
			return
		}
		if other.Within != "" && other.Kind == kind {
			alike++
		}
	}
	if within == "" || alike < mostInLibraries {
		s.remarks, s.urgency = append(s.remarks, r), max(s.urgency, urgency)
	}
}
