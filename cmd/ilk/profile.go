package main

import (
	"time"

	"github.com/google/pprof/profile"

	"github.com/ilk/ilk/internal/native"
	"github.com/ilk/ilk/internal/source"
	"github.com/ilk/ilk/internal/vm"
)

// outsideGuest names the time that is on no method's account: compiling, the collector's own threads and native code.
const outsideGuest = "[ilk runtime]"

// startProfile samples the process until finish writes the profile. With no path it does nothing.
func startProfile(path string, rt *vm.Runtime) (finish func() error, err error) {
	if path == "" {
		return func() error { return nil }, nil
	}
	observation, err := rt.Observe(nil)
	return func() error {
		run := observation.Stop()
		return writeProfile(path, rt, run.Samples, run.CPU)
	}, err
}

// writeProfile writes samples in pprof's format. In a function with no file, a line number is an IL offset.
func writeProfile(path string, rt *vm.Runtime, samples []native.Sample, total time.Duration) error {
	cpu := &profile.ValueType{Type: "cpu", Unit: "nanoseconds"}
	p := &profile.Profile{
		SampleType: []*profile.ValueType{{Type: "samples", Unit: "count"}, cpu},
		PeriodType: cpu,
		Period:     int64(total) / int64(max(len(samples), 1)),
		Mapping:    []*profile.Mapping{{ID: 1, HasFunctions: true, HasFilenames: true, HasLineNumbers: true, HasInlineFrames: true}},
	}
	functions, sources := map[[2]string]*profile.Function{}, source.NewFinder(source.OnDisk)
	line := func(name, file string, number int) profile.Line {
		key := [2]string{name, file}
		if functions[key] == nil {
			functions[key] = &profile.Function{ID: uint64(len(p.Function) + 1), Name: name, Filename: file}
			p.Function = append(p.Function, functions[key])
		}
		return profile.Line{Function: functions[key], Line: int64(number)}
	}
	locations := map[native.Addr]*profile.Location{}
	location := func(pc native.Addr) *profile.Location {
		if locations[pc] == nil {
			l := &profile.Location{ID: uint64(len(p.Location) + 1), Mapping: p.Mapping[0], Address: uint64(pc)}
			for _, frame := range rt.FramesAt(pc) {
				file, number := "", frame.ILOffset
				if position, ok := sources.Position(frame.Method, frame.ILOffset); ok {
					file, number = position.File.Path, position.Line
				}
				l.Line = append(l.Line, line(frame.Method.String(), file, number))
			}
			if l.Line == nil {
				l.Line = append(l.Line, line(outsideGuest, "", 0))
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
	return writeReport(path, p.Compact().Write)
}
