// Package jit compiles a method: the importer, then for the optimizing tier the
// passes, then the back end.
package jit

import (
	"errors"
	"fmt"
	"runtime/debug"
	"time"

	"github.com/ilk/ilk/internal/codeinfo"
	"github.com/ilk/ilk/internal/jit/backend"
	"github.com/ilk/ilk/internal/jit/importer"
	"github.com/ilk/ilk/internal/jit/ir"
	"github.com/ilk/ilk/internal/jit/opt"
	"github.com/ilk/ilk/internal/jit/remark"
	"github.com/ilk/ilk/internal/listing"
	"github.com/ilk/ilk/internal/types"
)

// Tier is how much work a compilation does.
type Tier uint8

// The tiers.
const (
	Baseline Tier = iota
	Optimized
)

// Options controls one compilation.
type Options struct {
	Tier Tier
	// Entry, if set, asks for code that takes over a running frame.
	Entry *importer.Entry
	// Speculation says how far optimized code may trust the profiles.
	Speculation importer.Speculation
	// Assumptions, if set, lets optimized code rely on the classes loaded so far, and gathers what it relies on.
	Assumptions *types.Assumptions
	// Draft, if set, asks for optimized code that is quickly made. If that leaves anything out, each call counts this down.
	Draft *codeinfo.Symbol
	// Redirect, if set, gives the method to call in place of the one that an instruction names.
	Redirect func(importer.CallSite) *types.Method
	// ExactThrows gives each failed check its own IL offset, as baseline code does, at the cost of larger code.
	ExactThrows bool
	// ExactSpans says where every instruction came from, for samples that may fall anywhere.
	ExactSpans bool
	// Verify checks the IR after each step, and the register allocation.
	Verify    bool
	Lister    Lister
	Explainer Explainer
	Stats     *Stats
}

// Lister collects listings. Compilations may call it concurrently.
type Lister interface {
	Wants(method string) bool
	// WantsIR says whether to record the IR after each pass too.
	WantsIR() bool
	Add(*listing.Method)
}

// InternalError is a fault in the compiler, as opposed to one in the method.
type InternalError struct {
	Method  string
	Cause   any
	GoStack []byte
}

func (e *InternalError) Error() string {
	return fmt.Sprintf("internal error compiling %s: %v", e.Method, e.Cause)
}

// A JIT compiles methods with one kind of back end. It is safe for concurrent use, by any number of runtimes.
type JIT struct{ spares spares }

// New makes a JIT, which calls newBackEnd for each compilation that it cannot serve with an idle one.
func New(newBackEnd func() backend.Compiler) *JIT { return &JIT{spares{newBackEnd: newBackEnd}} }

// A compiler holds the storage that compilations reuse.
type compiler struct {
	f         ir.Func
	importer  importer.Importer
	optimizer opt.Optimizer
	backEnd   backend.Compiler
	phases    stopwatch
}

// Compile compiles m for rt.
func (j *JIT) Compile(rt importer.Runtime, m *types.Method, opts Options) (code *codeinfo.Code, err error) {
	defer func() {
		if r := recover(); r != nil {
			err = &InternalError{m.String(), r, debug.Stack()}
		}
	}()
	defer types.Catch(&err)
	c := j.spares.take(opts.Tier)
	if c.phases = nil; opts.Stats != nil && opts.Tier == Optimized {
		c.phases = stopwatch{}
	}
	start := time.Now()
	if code, err = c.compile(rt, m, opts); err != nil {
		return nil, err
	}
	if opts.Stats != nil {
		opts.Stats.countCompilation(tierName(opts), len(code.Bytes), time.Since(start), c.phases)
		opts.Stats.countVectorLoops(len(c.f.VectorLoops))
	}
	j.spares.give(c, opts.Tier)
	return code, nil
}

func (c *compiler) compile(rt importer.Runtime, m *types.Method, opts Options) (*codeinfo.Code, error) {
	f, optimize := &c.f, opts.Tier == Optimized
	f.Reset()
	var err error
	c.phases.time("import", func() {
		err = c.importer.Import(f, rt, m, importer.Options{
			Optimize: optimize, Entry: opts.Entry, Speculation: opts.Speculation, Assumptions: opts.Assumptions, Redirect: opts.Redirect,
			Draft: opts.Draft, Processor: c.backEnd,
		})
	})
	if err != nil {
		return nil, err
	}
	code, err := c.generate(rt, m, opts)
	if errors.Is(err, backend.ErrFrameSize) {
		return nil, &types.Error{Kind: types.InvalidProgram, Message: fmt.Sprintf("Cannot compile %v: %v.", m, backend.ErrFrameSize)}
	} else if err != nil {
		return nil, &InternalError{Method: m.String(), Cause: err}
	}
	return code, nil
}

func (c *compiler) generate(rt importer.Runtime, m *types.Method, opts Options) (*codeinfo.Code, error) {
	f := &c.f
	if opts.Verify {
		if err := f.Verify(); err != nil {
			return nil, fmt.Errorf("after importing: %w", err)
		}
	}
	var listed *listing.Method
	if opts.Lister != nil && opts.Lister.Wants(m.String()) {
		listed = &listing.Method{Name: m.String(), Tier: tierName(opts)}
	}
	var after func(pass string, f *ir.Func)
	if listed != nil && opts.Lister.WantsIR() {
		after = func(pass string, f *ir.Func) {
			listed.IR = append(listed.IR, listing.Stage{After: pass, Text: f.String()})
		}
		after("import", f)
	}
	if f.Optimized {
		if err := c.optimizer.Run(f, opt.Options{Inline: c.importer.InlineCalls, Lower: c.backEnd.Lower, Verify: opts.Verify, After: after, Times: c.phases}); err != nil {
			return nil, err
		}
	}
	explained := Explanation{Listing: listed}
	explaining := f.Optimized && opts.Explainer != nil && opts.Explainer.Wants(f.Scopes)
	if explaining {
		explained.Remarks = remark.Find(f, rt)
	}
	if explaining && listed == nil && opts.Explainer.WantsListings() {
		explained.Listing = &listing.Method{Name: m.String(), Tier: tierName(opts)}
	}
	var code *codeinfo.Code
	var err error
	c.phases.time("back end", func() {
		code, err = c.backEnd.Compile(f, backend.Options{
			Verify: opts.Verify, ExactThrows: opts.ExactThrows || opts.Tier == Baseline, ExactSpans: opts.ExactSpans, Listing: explained.Listing,
		})
	})
	if err == nil && listed != nil {
		opts.Lister.Add(listed)
	}
	if err == nil && explaining {
		opts.Explainer.Add(code, explained)
	}
	return code, err
}

func tierName(opts Options) string {
	switch {
	case opts.Entry != nil && opts.Tier == Baseline:
		return "baseline-deopt"
	case opts.Entry != nil:
		return "opt-OSR"
	case opts.Tier == Optimized:
		return "opt"
	}
	return "baseline"
}
