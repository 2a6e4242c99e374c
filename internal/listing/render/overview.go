package render

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/ilk/ilk/internal/listing/compare"
	"github.com/ilk/ilk/internal/listing/read"
)

// Headline says in a sentence or two how the sides differ.
func Headline(r *compare.Result) string {
	noun, size := "file", ""
	from, to, broken := r.Base.Bytes(), r.New.Bytes(), r.Base.Broken+r.New.Broken
	switch {
	case broken > 0:
		noun, size = "method", fmt.Sprintf(" The size is unknown, with %s cut off or interleaved.", compare.Plural(broken, "listing"))
	case from != to:
		noun, size = "method", fmt.Sprintf(" The code goes from %d to %d bytes (%s).", from, to, compare.Percent(float64(from), float64(to)))
	case r.Base.Listings+r.New.Listings > 0:
		noun, size = "method", fmt.Sprintf(" The code stays at %s.", compare.Plural(to, "byte"))
	}
	if r.Apart != nil {
		size = " Not counted: a difference in " + compare.Series(r.Apart) + "." + size
	}
	switch {
	case r.Differs():
		return countStatuses(r, noun) + size
	case broken > 0:
		return fmt.Sprintf("What is there of %s is the same.%s", compare.Plural(len(r.Methods), noun), size)
	}
	return fmt.Sprintf("No change in %s.%s", compare.Plural(len(r.Methods), noun), size)
}

// countStatuses speaks apart of any text beside the listings, and of methods that are only the same as far as they go.
func countStatuses(r *compare.Result, noun string) string {
	counts, cutOff, text := map[compare.Status]int{}, 0, ""
	for _, m := range r.Methods {
		switch {
		case m.Status == compare.Same && !m.IsSound():
			cutOff++
		case m.Tier != compare.TextTier || noun == "file":
			counts[m.Status]++
		case m.Status != compare.Same:
			text = " Other text differs."
		}
	}
	said := fmt.Sprintf("%s changed, %d added, %d removed, %d the same", compare.Plural(counts[compare.Changed], noun),
		counts[compare.Added], counts[compare.Removed], counts[compare.Same])
	if cutOff > 0 {
		said += fmt.Sprintf(", %d unknown", cutOff)
	}
	return said + "." + text
}

func (p *page) opening(changed []*compare.Method) {
	p.paragraph(Headline(p.Result))
	top := p.top(changed)
	summaries := make([][]string, len(top))
	compare.Parallel(len(top), func(i int) {
		pairs := differing(top[i])
		if len(top[i].Pairs) > 1 {
			summaries[i] = []string{fmt.Sprintf("It is listed %s in the base and %d on the new side.",
				compare.Plural(top[i].Base.Listings, "time"), top[i].New.Listings)}
		}
		for _, pair := range pairs[:min(len(pairs), pairsInOpening)] {
			for _, sentence := range p.Diff(pair).Summary() {
				if !slices.Contains(summaries[i], sentence) {
					summaries[i] = append(summaries[i], sentence)
				}
			}
		}
	})
	for i, m := range top {
		p.heading(m.Title())
		p.sentences(summaries[i])
	}
	p.more(len(changed)-len(top), "changed")
}

func (p *page) more(n int, how string) {
	if n > 0 {
		p.paragraph(fmt.Sprintf("And %d more %s.", n, how))
	}
}

// round drops what summing in binary adds to figures that have two decimals.
func round(v float64) float64 {
	if v = math.Round(v*100) / 100; v == 0 {
		return 0 // and never -0
	}
	return v
}

func number(v float64) string { return strconv.FormatFloat(round(v), 'f', -1, 64) }

// entry is a metric of a method, a file or everything.
type entry struct {
	name     string
	from, to float64
}

// unknown stands for a figure that the listings do not give. No real one is negative.
const unknown = -1

func (e entry) delta() float64 { return round(e.to - e.from) }

func (e entry) ratio() float64 { return (e.to - e.from) / e.from }

func (p *page) entries(title, of string, list []entry) {
	if len(list) == 0 {
		return
	}
	rows := [][]string{{"Base", "New", "Delta", "Percent", of}}
	for _, e := range list {
		if e.from == unknown {
			rows = append(rows, []string{"unknown", "unknown", "", "", e.name})
			continue
		}
		delta := number(e.delta())
		if e.delta() > 0 {
			delta = "+" + delta
		}
		rows = append(rows, []string{number(e.from), number(e.to), delta, compare.Percent(round(e.from), round(e.to)), e.name})
	}
	p.heading(title)
	p.table(rows)
}

// totals leaves out both sides of a method whose figures one side lacks.
func (p *page) totals() {
	list := []entry{{"Listings", float64(p.Base.Listings), float64(p.New.Listings)}}
	sound := slices.DeleteFunc(slices.Clone(p.Methods), func(m *compare.Method) bool { return !m.IsSound() })
	for _, metric := range p.Metrics {
		e := entry{name: metric.String()}
		better, worse, given := 0, 0, false
		for _, m := range sound {
			e.from, e.to = e.from+m.Base.Value[metric], e.to+m.New.Value[metric]
			given = given || m.Base.Has(metric) || m.New.Has(metric)
			if delta := round(m.Delta(metric)); m.Status == compare.Changed && delta < 0 {
				better++
			} else if m.Status == compare.Changed && delta > 0 {
				worse++
			}
		}
		if left := len(p.Methods) - len(sound); left > 0 {
			e.name += ", without " + compare.Plural(left, "damaged method")
		}
		if given {
			e.name += fmt.Sprintf(": %s improved, %d regressed", compare.Plural(better, "method"), worse)
		} else {
			e = entry{e.name + ": these listings do not give it", unknown, unknown}
		}
		list = append(list, e)
	}
	p.entries("Totals", "Metric", list)
}

// extremes lists what grew most and what shrank most, by amount, and also by
// percentage if some do not fit.
func (p *page) extremes(metric read.Metric, of string, all []entry) {
	for _, way := range []struct {
		title string
		sign  float64
	}{{"regressions", 1}, {"improvements", -1}} {
		list := slices.DeleteFunc(slices.Clone(all), func(e entry) bool { return e.delta()*way.sign <= 0 })
		title := fmt.Sprintf("Top %s %s in %s", strings.ToLower(of), way.title, metric)
		slices.SortStableFunc(list, func(a, b entry) int { return cmp.Compare(b.delta()*way.sign, a.delta()*way.sign) })
		p.entries(title, of, list[:min(len(list), p.Top)])
		if len(list) > p.Top {
			slices.SortStableFunc(list, func(a, b entry) int { return cmp.Compare(b.ratio()*way.sign, a.ratio()*way.sign) })
			p.entries(title+", by percentage", of, list[:p.Top])
		}
	}
}

func (p *page) methods(metric read.Metric, changed []*compare.Method) {
	var list []entry
	for _, m := range changed {
		if m.IsSound() && m.Base.Has(metric) && m.New.Has(metric) {
			list = append(list, entry{m.Title(), m.Base.Value[metric], m.New.Value[metric]})
		}
	}
	p.extremes(metric, "Method", list)
}

func (p *page) files(metric read.Metric) {
	sums := map[string]entry{}
	for _, m := range p.Methods {
		for _, pair := range m.Pairs {
			if !m.IsSound() {
				break
			}
			if l := pair.Base; l != nil {
				e := sums[l.File.Name]
				sums[l.File.Name] = entry{l.File.Name, e.from + l.Metrics.Value[metric], e.to}
			}
			if l := pair.New; l != nil {
				e := sums[l.File.Name]
				sums[l.File.Name] = entry{l.File.Name, e.from, e.to + l.Metrics.Value[metric]}
			}
		}
	}
	if len(sums) > 1 && !p.NoFiles {
		p.extremes(metric, "File", slices.SortedFunc(maps.Values(sums), func(a, b entry) int { return strings.Compare(a.name, b.name) }))
	}
}

func (p *page) oneSided(title string, all []*compare.Method) {
	list := all
	if !p.AllOneSided {
		list = p.top(all)
	}
	if len(list) == 0 {
		return
	}
	rows := [][]string{{"Bytes", "Method"}}
	for _, m := range list {
		size := strconv.Itoa(m.Base.Bytes() + m.New.Bytes())
		if m.Tier == compare.TextTier {
			size = ""
		} else if !m.IsSound() {
			size = "unknown"
		}
		rows = append(rows, []string{size, m.Title()})
	}
	p.heading(title)
	p.table(rows)
	p.more(len(all)-len(list), strings.ToLower(title))
}
