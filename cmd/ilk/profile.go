package main

import (
	"bytes"
	"time"

	"github.com/google/pprof/profile"

	"github.com/ilk/ilk/internal/native"
	"github.com/ilk/ilk/internal/vm"
)

// outsideGuest names the time spent compiling, collecting and in other services.
const outsideGuest = "[ilk runtime]"

// startProfile samples the process until finish writes the profile. With no path it does nothing.
func startProfile(path string, rt *vm.Runtime) (finish func() error, err error) {
	if path == "" {
		return func() error { return nil }, nil
	}
	rt.KeepAddresses()
	stop, err := native.StartSampling()
	return func() error {
		samples, total := stop()
		return writeProfile(path, rt, samples, total)
	}, err
}

// writeProfile writes samples in pprof's format. A line number there is an IL offset.
func writeProfile(path string, rt *vm.Runtime, samples []native.Sample, total time.Duration) error {
	cpu := &profile.ValueType{Type: "cpu", Unit: "nanoseconds"}
	p := &profile.Profile{
		SampleType: []*profile.ValueType{{Type: "samples", Unit: "count"}, cpu},
		PeriodType: cpu,
		Period:     int64(total) / int64(max(len(samples), 1)),
		Mapping:    []*profile.Mapping{{ID: 1, HasFunctions: true, HasLineNumbers: true, HasInlineFrames: true}},
	}
	functions := map[string]*profile.Function{}
	line := func(name string, offset int) profile.Line {
		if functions[name] == nil {
			functions[name] = &profile.Function{ID: uint64(len(p.Function) + 1), Name: name}
			p.Function = append(p.Function, functions[name])
		}
		return profile.Line{Function: functions[name], Line: int64(offset)}
	}
	locations := map[native.Addr]*profile.Location{}
	location := func(pc native.Addr) *profile.Location {
		if locations[pc] == nil {
			l := &profile.Location{ID: uint64(len(p.Location) + 1), Mapping: p.Mapping[0], Address: uint64(pc)}
			for _, frame := range rt.FramesAt(pc) {
				l.Line = append(l.Line, line(frame.Method.String(), frame.ILOffset))
			}
			if l.Line == nil {
				l.Line = append(l.Line, line(outsideGuest, 0))
			}
			locations[pc], p.Location = l, append(p.Location, l)
		}
		return locations[pc]
	}
	for i := range samples {
		sample := &profile.Sample{Value: []int64{1, p.Period}}
		for _, pc := range samples[i].PCs[:max(samples[i].Depth, 1)] {
			sample.Location = append(sample.Location, location(pc))
		}
		p.Sample = append(p.Sample, sample)
	}
	var data bytes.Buffer
	if err := p.Compact().Write(&data); err != nil {
		return err
	}
	return replaceFile(path, data.Bytes())
}
