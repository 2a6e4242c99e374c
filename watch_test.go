package ilk_test

import (
	"bytes"
	"context"
	"strings"
	"testing"
	"time"

	"github.com/google/pprof/profile"

	"github.com/ilk/ilk"
)

func TestStatsGrowWithUse(t *testing.T) {
	rt, a := open(t, ilk.Config{})
	before := rt.Stats()
	expect(t, a, "x!", "Values.Later", "x")
	expect(t, a, 100*50*49/2, "Calls.Churn", 50, func(s string) int { return len(s) })
	if err := a.Call(t.Context(), "Guest.Edges.Collect", nil); err != nil {
		t.Fatal(err)
	}
	after := rt.Stats()
	if after.Memory <= before.Memory || after.HeapBytes == 0 || after.AllocatedBytes < 200*50*49/2 || after.Threads == 0 ||
		after.Collections == before.Collections || after.MaxPause == 0 || after.TotalPause < after.MaxPause {
		t.Errorf("the statistics went from %+v to %+v", before, after)
	}
	select {
	case <-rt.Done():
		t.Error("the runtime is done before it was closed")
	default:
	}
	rt.Close()
	<-rt.Done()
	if rt.Stats() != (ilk.Stats{}) {
		t.Errorf("a closed runtime has %+v", rt.Stats())
	}
}

func TestProfileHasTheGuestsFrames(t *testing.T) {
	s := openService(t, ilk.Config{})
	ctx, stop := context.WithCancel(t.Context())
	go func() {
		defer stop()
		for s.Err() == nil && s.Stats().CPU < 200*time.Millisecond {
			s.do("Runaway.Work", 5_000_000)
		}
	}()
	var data bytes.Buffer
	if err := s.ProfileCPU(ctx, &data); err != nil {
		t.Fatal(err)
	}
	var inWork, all int64
	for _, sample := range must(profile.Parse(&data)).Sample {
		all += sample.Value[1]
		at := sample.Location[0].Line[0]
		if at.Function.Name == "Service.Runaway.Work" && strings.HasSuffix(at.Function.Filename, "Service.cs") && int(at.Line) == lineOf("long Work(") {
			inWork += sample.Value[1]
		}
	}
	if inWork <= all/2 {
		t.Errorf("Work has %d of the profile's %d ns", inWork, all)
	}
}
