package read

import (
	"strconv"
	"strings"
)

// Metric is a measure of a listing. Lower is better.
type Metric uint8

// The metrics, which are jit-analyze's.
const (
	CodeSize Metric = iota
	PrologSize
	PerfScore
	InstrCount
	AllocSize
	ExtraAllocBytes
	DebugClauseCount
	DebugVarCount
	SpillCount
	SpillWeight
	ResolutionCount
	ResolutionWeight
	MetricCount
)

var metricNames = [MetricCount]string{
	"CodeSize", "PrologSize", "PerfScore", "InstrCount", "AllocSize", "ExtraAllocBytes",
	"DebugClauseCount", "DebugVarCount", "SpillCount", "SpillWeight", "ResolutionCount", "ResolutionWeight",
}

func (m Metric) String() string { return metricNames[m] }

// MetricNamed finds a metric by its name, in any letter case.
func MetricNamed(name string) (Metric, bool) {
	for m := range MetricCount {
		if strings.EqualFold(name, m.String()) {
			return m, true
		}
	}
	return 0, false
}

// Metrics has the measures of one listing, or their sums over several.
type Metrics struct {
	Value [MetricCount]float64
	known uint16
}

// Has reports whether any of the listings gave m.
func (s *Metrics) Has(m Metric) bool { return s.known&(1<<m) != 0 }

// Bytes returns the size of the code.
func (s *Metrics) Bytes() int { return int(s.Value[CodeSize]) }

// Add adds other to s.
func (s *Metrics) Add(other *Metrics) {
	for m, v := range other.Value {
		s.Value[m] += v
	}
	s.known |= other.known
}

func (s *Metrics) set(m Metric, v float64) { s.Value[m], s.known = v, s.known|1<<m }

// take sets m to the number that follows a phrase in text, if it is there.
func (s *Metrics) take(m Metric, text, phrase string) {
	if v, ok := numberAfter(text, phrase); ok {
		s.set(m, v)
	}
}

func numberAfter(text, phrase string) (float64, bool) {
	_, rest, _ := strings.Cut(text, phrase)
	rest = strings.TrimLeft(rest, " \t")
	end := 0
	for end < len(rest) && (isDigit(rest[end]) || strings.IndexByte(".e+-", rest[end]) >= 0) {
		end++
	}
	if end == 0 {
		return 0, false
	}
	v, err := strconv.ParseFloat(rest[:end], 64)
	if err != nil || v < 0 || v > 1e100 { // so that no sum overflows
		return 0, false
	}
	return v, true
}
