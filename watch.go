package ilk

import (
	"context"
	"io"
	"time"

	"github.com/google/pprof/profile"

	"github.com/ilk/ilk/internal/engine"
)

// Stats says what a runtime uses now, and has used since it started.
type Stats struct {
	// Memory is what counts against [Config.MaxMemory]. HeapBytes is the
	// size of the objects, dead ones too, and AllocatedBytes that of all there have been.
	Memory, HeapBytes, AllocatedBytes int64
	// Collections counts the guest's garbage collections, which pause only its own threads.
	Collections          int
	TotalPause, MaxPause time.Duration
	// CPU is the time that threads have spent running guest code. It is estimated from samples 2 ms apart.
	CPU time.Duration
	// CompiledMethods counts the methods that a first call found no code for, and Compiling is the time that they took.
	CompiledMethods int
	Compiling       time.Duration
	// Threads counts those that [Config.MaxThreads] bounds.
	Threads int
}

// Stats returns the runtime's statistics. They are zero once it has ended.
func (rt *Runtime) Stats() Stats { return Stats(rt.engine.Stats()) }

// ProfileCPU samples the guest's stacks until ctx is done or the runtime ends, and then writes
// a profile for go tool pprof. Runtimes can be profiled at once, and beside Go's own profiler.
func (rt *Runtime) ProfileCPU(ctx context.Context, w io.Writer) error {
	began := time.Now()
	samples, err := rt.engine.Profile(ctx)
	if err != nil {
		return rt.publicError(err)
	}
	cpu := &profile.ValueType{Type: "cpu", Unit: "nanoseconds"}
	p := &profile.Profile{
		SampleType: []*profile.ValueType{{Type: "samples", Unit: "count"}, cpu}, PeriodType: cpu,
		TimeNanos: began.UnixNano(), DurationNanos: int64(time.Since(began)),
		Mapping: []*profile.Mapping{{ID: 1, HasFunctions: true, HasFilenames: true, HasLineNumbers: true}},
	}
	locations := map[engine.Frame]*profile.Location{}
	for _, sample := range samples {
		s := &profile.Sample{Value: []int64{int64(sample.Count), int64(sample.Time)}}
		for _, f := range sample.Stack {
			if locations[f] == nil {
				id := uint64(len(locations) + 1)
				function := &profile.Function{ID: id, Name: f.Method, Filename: f.File}
				locations[f] = &profile.Location{ID: id, Mapping: p.Mapping[0], Line: []profile.Line{{Function: function, Line: int64(f.Line)}}}
				p.Function, p.Location = append(p.Function, function), append(p.Location, locations[f])
			}
			s.Location = append(s.Location, locations[f])
		}
		p.Sample = append(p.Sample, s)
	}
	return p.Compact().Write(w)
}
