// Package explain watches a run, and works out what each line of the source cost and why.
//
// While the program runs it only keeps samples of stacks, and the remarks of each
// optimized compilation that holds some of the program's own code. All the rest is done afterwards.
package explain

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/ilk/ilk/internal/codeinfo"
	"github.com/ilk/ilk/internal/host"
	"github.com/ilk/ilk/internal/jit"
	"github.com/ilk/ilk/internal/listing/compare"
	"github.com/ilk/ilk/internal/listing/explanation"
	"github.com/ilk/ilk/internal/source"
	"github.com/ilk/ilk/internal/types"
	"github.com/ilk/ilk/internal/vm"
)

// A Watcher follows one run of a program.
type Watcher struct {
	program     *host.Program
	sources     *source.Finder
	observation *vm.Observation
	detailed    bool

	mu        sync.Mutex
	own       map[*types.Module]bool
	explained map[*codeinfo.Code]jit.Explanation
}

// Watch must come before the program runs. With detailed, the report has the source and the machine code.
func Watch(program *host.Program, sources *source.Finder, detailed bool) (w *Watcher, err error) {
	w = &Watcher{program: program, sources: sources, detailed: detailed, own: map[*types.Module]bool{}, explained: map[*codeinfo.Code]jit.Explanation{}}
	w.observation, err = program.Runtime.Observe(w)
	return w, err
}

// isOwn reports whether m is the program's, and not the framework's or the runtime's.
func (w *Watcher) isOwn(m *types.Method) bool {
	if m.Hidden || m.Token == 0 {
		return false
	}
	module := m.Owner.Module
	w.mu.Lock()
	defer w.mu.Unlock()
	own, known := w.own[module]
	if !known {
		own = module == w.program.Module || module != module.Loader.Known.Object.Module && !w.program.InFramework(module.Image)
		w.own[module] = own
	}
	return own
}

// Wants is for the compiler.
func (w *Watcher) Wants(scopes []codeinfo.Scope) bool {
	return slices.ContainsFunc(scopes, func(s codeinfo.Scope) bool { return w.isOwn(s.Method.(*types.Method)) })
}

// WantsListings is for the compiler.
func (w *Watcher) WantsListings() bool { return w.detailed }

// Add is for the compiler.
func (w *Watcher) Add(code *codeinfo.Code, e jit.Explanation) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.explained[code] = e
}

func (w *Watcher) explanationOf(code *codeinfo.Code) jit.Explanation {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.explained[code]
}

// fewSamples is how many it takes for a share to be within some five points of the truth.
const fewSamples = 100

// Report ends the watching, and reports on at most so many lines.
func (w *Watcher) Report(most int) *explanation.Report {
	run := w.observation.Stop()
	t := newTally(w, run)
	r := &explanation.Report{
		Program: w.program.Module.Name, CPUSeconds: run.CPU.Seconds(), Samples: t.samples, AllocatedBytes: t.bytes,
		Runtime: percent(t.unplaced, t.samples), Notices: []string{}, Lines: []explanation.Line{},
	}
	hottest := t.hottest(most)
	for _, s := range hottest {
		r.Lines = append(r.Lines, t.line(s))
	}
	if w.detailed {
		r.Detail = t.detail(hottest)
	}
	if t.samples-t.unplaced < fewSamples {
		r.Notices = append(r.Notices, fmt.Sprintf("The shares of time are rough, since they rest on %s. Give the program more to do.", compare.Plural(t.samples-t.unplaced, "sample")))
	}
	r.Notices = append(r.Notices, w.notices(hottest)...)
	return r
}

// notices says why lines lack their place in the source, or its text.
func (w *Watcher) notices(lines []*spot) []string {
	said := map[string]bool{}
	lacks := func(m *types.Module) {
		switch problem := w.sources.Problem(m); {
		case errors.Is(problem, source.ErrNoPDB):
			said[m.Name+" has no PDB, so IL offsets stand for its lines. Build it with DebugType portable or embedded."] = true
		case problem != nil:
			said[fmt.Sprintf("The PDB of %s cannot be used, so IL offsets stand for its lines: %v.", m.Name, problem)] = true
		}
	}
	lacks(w.program.Module)
	for _, s := range lines {
		if s.position.File == nil {
			lacks(s.method.Owner.Module)
		} else if _, problem := s.position.File.Lines(); problem != nil {
			said[fmt.Sprintf("The source is not shown: %v.", problem)] = true
		}
	}
	return slices.Sorted(maps.Keys(said))
}

// percent rounds to hundredths.
func percent(part, whole int) float64 {
	return float64(int(10000*float64(part)/float64(cmp.Or(whole, 1))+0.5)) / 100
}
