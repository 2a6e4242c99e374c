package explain

import (
	"slices"

	"github.com/ilk/ilk/internal/codeinfo"
	"github.com/ilk/ilk/internal/jit"
	"github.com/ilk/ilk/internal/jit/remark"
	"github.com/ilk/ilk/internal/listing/explanation"
	"github.com/ilk/ilk/internal/metadata"
	"github.com/ilk/ilk/internal/native"
	"github.com/ilk/ilk/internal/source"
	"github.com/ilk/ilk/internal/types"
	"github.com/ilk/ilk/internal/vm"
)

// cost is some samples of time, and some bytes.
type cost struct{ samples, bytes int }

func (c *cost) add(other cost) { c.samples, c.bytes = c.samples+other.samples, c.bytes+other.bytes }

// A spot is a line of the source or, if its position has no File, an instruction of IL.
type spot struct {
	position source.Position
	method   *types.Method
	ilOffset int

	cost
	withCalls  int
	lastCharge int                   // which makes a recursive call count once
	baseline   cost                  // the part of that which its own unoptimized code bore
	through    map[*compilation]cost // what passed through it in each
	callees    map[string]int
	types      map[string]int
	remarks    []explanation.Remark
	// urgency is the share of the run that its remarks may stand for.
	urgency float64
}

// spotKey makes one spot of a line, however many instantiations it has.
type spotKey struct {
	path   string
	module *types.Module
	method metadata.Token
	number int // of the line, or the IL offset
}

// A compilation is one piece of machine code.
type compilation struct {
	vm.PlacedCode
	jit.Explanation // if it holds any of the program's own code, and is optimized
	cost
	samplesAt map[int32]int // by the offset of an instruction's last byte, or of its first
}

// A frame is a method on a stack, inlined or not.
type frame struct {
	vm.Frame
	in   *compilation
	spot *spot // nil for the framework's
}

// A tally adds up a run by spot.
type tally struct {
	*Watcher
	cost
	unplaced int // samples
	charges  int

	spots        map[spotKey]*spot
	order        []*spot // in which they were met, so that a report does not depend on a map's
	compilations map[*codeinfo.Code]*compilation
	frames       map[native.Addr][]frame
	stack        []frame
}

func newTally(w *Watcher, run vm.Observed) *tally {
	t := &tally{Watcher: w, spots: map[spotKey]*spot{}, compilations: map[*codeinfo.Code]*compilation{}, frames: map[native.Addr][]frame{}}
	for i := range run.Samples {
		t.addSample(&run.Samples[i])
	}
	for _, a := range run.Allocations {
		t.bytes += a.Bytes
		if stack, at := t.charge(a.Stack, cost{bytes: a.Bytes}); at >= 0 {
			stack[at].spot.types[remark.TypeName(a.Class)] += a.Bytes
		}
	}
	t.addRemarks(run.FailedGuesses)
	return t
}

func (t *tally) addSample(sample *native.Sample) {
	t.samples++
	pcs := slices.Clone(sample.PCs[:sample.Depth])
	if len(pcs) > 0 && sample.Interrupted {
		pcs[0] = t.culprit(pcs[0])
	}
	stack, at := t.charge(pcs, cost{samples: 1})
	if at < 0 {
		t.unplaced++
		return
	}
	s := stack[at].spot
	s.method = stack[at].Method // and not another on its line that never runs for long
	// What the line itself calls says more to its author than what that calls in turn.
	for _, f := range slices.Backward(stack[:at]) {
		if !f.Method.Hidden {
			s.callees[remark.MethodName(f.Method)]++
			break
		}
	}
}

// culprit steps back from where a timer stopped a thread. An interrupt waits for the instruction
// that is taking the time, and so reports the next, unless that is the target of a jump.
func (t *tally) culprit(pc native.Addr) native.Addr {
	c := t.compilationAt(pc)
	if c == nil {
		return pc
	}
	if _, starts := slices.BinarySearch(c.Blocks, int32(pc-1-c.Start)); starts || c.Blocks == nil {
		return pc
	}
	return pc - 1
}

// charge gives a cost to the innermost frame that has a line or, if none has, that is the program's.
// It returns the stack, which is good until the next call, and that frame's index or -1.
func (t *tally) charge(pcs []native.Addr, c cost) (stack []frame, at int) {
	t.stack = t.stack[:0]
	for _, pc := range pcs {
		t.stack = append(t.stack, t.framesAt(pc)...)
	}
	at = innermostSpot(t.stack)
	if at < 0 {
		return nil, at
	}
	t.stack[at].spot.add(c)
	in := t.stack[at].in
	in.add(c)
	if !in.Optimized && in == t.stack[0].in {
		t.stack[at].spot.baseline.add(c)
	}
	for _, pc := range pcs {
		if t.compilationAt(pc) == in {
			in.samplesAt[int32(pc-1-in.Start)] += c.samples
			break
		}
	}
	t.charges++
	for _, f := range t.stack {
		if f.spot != nil && f.spot.lastCharge != t.charges {
			f.spot.lastCharge = t.charges
			through := f.spot.through[f.in]
			through.add(c)
			f.spot.through[f.in] = through
			f.spot.withCalls += c.samples
		}
	}
	return t.stack, at
}

func innermostSpot(stack []frame) int {
	if at := slices.IndexFunc(stack, func(f frame) bool { return f.spot != nil && f.spot.position.File != nil }); at >= 0 {
		return at
	}
	return slices.IndexFunc(stack, func(f frame) bool { return f.spot != nil })
}

func (t *tally) compilationAt(pc native.Addr) *compilation {
	if frames := t.framesAt(pc); len(frames) > 0 {
		return frames[0].in
	}
	return nil
}

// framesAt returns the frames of the code just before pc, innermost first.
func (t *tally) framesAt(pc native.Addr) []frame {
	frames, known := t.frames[pc]
	if known {
		return frames
	}
	if placed := t.program.Runtime.CodeAt(pc); placed.Code != nil {
		span := placed.SpanAt(int32(pc - placed.Start))
		frames = t.inlinedFrames(t.compilationOf(placed), span.Scope, span.ILOffset)
	}
	t.frames[pc] = frames
	return frames
}

func (t *tally) compilationOf(placed vm.PlacedCode) *compilation {
	c := t.compilations[placed.Code]
	if c != nil {
		return c
	}
	c = &compilation{PlacedCode: placed, Explanation: t.explanationOf(placed.Code), samplesAt: map[int32]int{}}
	t.compilations[placed.Code] = c
	return c
}

func (t *tally) inlinedFrames(c *compilation, scope, ilOffset int32) (frames []frame) {
	for ; scope >= 0; scope, ilOffset = c.Scopes[scope].Parent, c.Scopes[scope].ILOffset {
		m := c.Scopes[scope].Method.(*types.Method)
		frames = append(frames, frame{vm.Frame{Method: m, ILOffset: int(ilOffset)}, c, t.spotOf(m, int(ilOffset))})
	}
	return frames
}

func (t *tally) spotOf(m *types.Method, ilOffset int) *spot {
	if !t.isOwn(m) {
		return nil
	}
	key := spotKey{module: m.Owner.Module, method: m.Token, number: ilOffset}
	position, ok := t.sources.Position(m, ilOffset)
	if ok {
		key = spotKey{path: position.File.Path, number: position.Line}
	}
	if t.spots[key] == nil {
		t.spots[key] = &spot{
			position: position, method: m, ilOffset: ilOffset,
			through: map[*compilation]cost{}, callees: map[string]int{}, types: map[string]int{},
		}
		t.order = append(t.order, t.spots[key])
	}
	return t.spots[key]
}

// share returns the larger of a cost's parts of the run's time and allocation. In a run that allocates little, that counts for less.
func (t *tally) share(c cost) float64 {
	const little = 50e6
	return max(percent(c.samples, t.samples), percent(c.bytes, max(t.bytes, little)))
}
