package importer_test

import (
	"errors"
	"flag"
	"fmt"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"testing"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/codeinfo"
	"github.com/ilk/ilk/internal/jit/importer"
	"github.com/ilk/ilk/internal/jit/ir"
	"github.com/ilk/ilk/internal/metadata"
	"github.com/ilk/ilk/internal/native"
	"github.com/ilk/ilk/internal/testenv"
	"github.com/ilk/ilk/internal/types"
)

var (
	assemblies = flag.String("assemblies", "System.Private.CoreLib", "a pattern for the framework assemblies to import")
	every      = flag.Int("every", 5, "import one in so many of their methods")
	damage     = flag.Int("damage", 1, "how many damaged copies of each method to import")
)

// closedMethods lists a module's methods that have IL. Generic ones are
// instantiated with the first of the candidates that their constraints allow.
func closedMethods(module *types.Module, candidates ...*types.Type) (methods []*types.Method) {
	for rid := range module.Image.Rows(metadata.TableMethodDef) {
		for _, arg := range candidates {
			if m, err := instantiate(module, rid+1, arg); err == nil {
				if m.Body() != nil {
					methods = append(methods, m)
				}
				break
			}
		}
	}
	return methods
}

func instantiate(module *types.Module, rid uint32, arg *types.Type) (m *types.Method, err error) {
	defer types.Catch(&err)
	m = module.Method(metadata.MakeToken(metadata.TableMethodDef, rid), types.Context{})
	if n := len(m.Owner.Args); n != 0 {
		m = m.On(m.Owner.Instantiate(slices.Repeat([]*types.Type{arg}, n)...))
		m.Owner.CheckConstraints()
	}
	if n := len(m.Args); n != 0 {
		m = m.Instantiate(slices.Repeat([]*types.Type{arg}, n)...)
		m.CheckConstraints()
	}
	return m, nil
}

// compiler imports methods and verifies the result.
type compiler struct {
	importer.Importer
	f ir.Func
}

func (c *compiler) run(rt importer.Runtime, m *types.Method, opts importer.Options) (err error) {
	defer func() {
		if r := recover(); r != nil {
			err = fmt.Errorf("panic: %v\n%s", r, debug.Stack())
		}
	}()
	c.f.Reset()
	if err := c.Import(&c.f, rt, m, opts); err != nil {
		return err
	}
	if err := c.f.Verify(); err != nil {
		return err
	}
	if c.f.RemoveUnreachable() {
		return errors.New("unreachable blocks or regions are left")
	}
	if opts.Optimize && c.InlineCalls(&c.f) {
		return c.f.Verify()
	}
	return nil
}

// entries lists the ways to take over from the code last imported, as if all its slots were in the frame.
func (c *compiler) entries() (entries []*importer.Entry) {
	for _, b := range c.f.Blocks {
		for _, v := range b.Values {
			if v.Op != ir.State {
				continue
			}
			state, frameBytes := &codeinfo.FrameState{ILOffset: int32(v.Int), Resume: v.Frame().Resume}, int32(0)
			for i, piece := range v.Frame().Pieces {
				if piece.Part.Kind == abi.Void {
					frameBytes += native.AlignUp(v.Args[i].Slot().Shape.Size, 16)
				}
				state.Pieces = append(state.Pieces, codeinfo.Piece{Variable: piece.Variable, Part: piece.Part, Value: -int64(frameBytes)})
			}
			entries = append(entries, importer.NewEntry(state, frameBytes))
		}
	}
	return entries
}

// runAll imports m for each tier, and goes on from its loops and from a few of its traps.
func (c *compiler) runAll(rt importer.Runtime, m *types.Method) error {
	rt.Profile(m, true)
	if err := c.run(rt, m, importer.Options{}); err != nil {
		return fmt.Errorf("baseline: %w", err)
	}
	for _, entry := range append(c.entries(), nil) {
		if err := c.run(rt, m, importer.Options{Optimize: true, Entry: entry}); err != nil {
			return fmt.Errorf("optimized, entering at %v: %w", entry, err)
		}
	}
	if err := c.run(rt, m, importer.Options{Optimize: true, Speculation: importer.Reckless}); err != nil {
		return fmt.Errorf("speculating: %w", err)
	}
	traps := c.entries()
	for _, trap := range traps[:min(len(traps), 2)] {
		if err := c.run(rt, m, importer.Options{Entry: trap}); err != nil {
			return fmt.Errorf("after a trap: %w", err)
		}
		for _, entry := range c.entries() {
			if err := c.run(rt, m, importer.Options{Optimize: true, Entry: entry}); err != nil {
				return fmt.Errorf("in a loop after a trap: %w", err)
			}
		}
	}
	return nil
}

func TestFrameworkImports(t *testing.T) {
	rt := frameworkRuntime(t)
	large := rt.CoreType("System", "Tuple`1").Instantiate(rt.Known.Int32)
	large = rt.CoreType("System", "ValueTuple`6").Instantiate(large, large, large, large, large, rt.Known.Double)
	var c compiler
	failures, count := 0, 0
	for _, path := range must(filepath.Glob(filepath.Join(testenv.Framework(t), *assemblies+".dll"))) {
		module := rt.Load(strings.TrimSuffix(filepath.Base(path), ".dll"))
		seen := map[*types.Method]bool{}
		for _, m := range slices.Concat(
			closedMethods(module, rt.Known.Int32, rt.Known.String, rt.Known.Char, rt.Known.Double),
			closedMethods(module, large, rt.CoreType("System", "DayOfWeek")),
		) {
			if seen[m] || int(m.Token.RID())%*every != 0 {
				continue
			}
			seen[m] = true
			count++
			if err := c.runAll(rt, m); err != nil {
				t.Errorf("%v: %v", m, err)
				if failures++; failures == 30 {
					t.FailNow()
				}
			}
		}
	}
	if t.Logf("%d methods", count); count == 0 {
		t.Error("no methods were found")
	}
}

func BenchmarkBaseline(b *testing.B) {
	rt := frameworkRuntime(b)
	methods := closedMethods(rt.Core, rt.Known.Int32)
	var c compiler
	importAll := func() {
		for _, m := range methods {
			c.f.Reset()
			if err := c.Import(&c.f, rt, m, importer.Options{}); err != nil {
				b.Fatal(err)
			}
		}
	}
	importAll()
	b.ReportAllocs()
	for b.Loop() {
		importAll()
	}
	b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*len(methods)), "ns/method")
}
