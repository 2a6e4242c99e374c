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
	from, to := r.Base.Bytes(), r.New.Bytes()
	noun, size := "file", ""
	if r.Base.Listings+r.New.Listings > 0 {
		noun, size = "method", fmt.Sprintf(" The code stays at %s.", compare.Plural(to, "byte"))
	}
	if from != to {
		size = fmt.Sprintf(" The code goes from %d to %d bytes (%s).", from, to, compare.Percent(float64(from), float64(to)))
	}
	if !r.Differs() {
		return fmt.Sprintf("No change in %s.%s", compare.Plural(len(r.Methods), noun), size)
	}
	return fmt.Sprintf("%s changed, %d added, %d removed, %d the same.%s", compare.Plural(r.Count(compare.Changed), noun),
		r.Count(compare.Added), r.Count(compare.Removed), r.Count(compare.Same), size)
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

func (e entry) delta() float64 { return round(e.to - e.from) }

func (e entry) ratio() float64 { return (e.to - e.from) / e.from }

func (p *page) entries(title, of string, list []entry) {
	if len(list) == 0 {
		return
	}
	rows := [][]string{{"Base", "New", "Delta", "Percent", of}}
	for _, e := range list {
		delta := number(e.delta())
		if e.delta() > 0 {
			delta = "+" + delta
		}
		rows = append(rows, []string{number(e.from), number(e.to), delta, compare.Percent(round(e.from), round(e.to)), e.name})
	}
	p.heading(title)
	p.table(rows)
}

func (p *page) totals() {
	list := []entry{{"Listings", float64(p.Base.Listings), float64(p.New.Listings)}}
	for _, metric := range p.Metrics {
		e := entry{metric.String(), p.Base.Value[metric], p.New.Value[metric]}
		better, worse := 0, 0
		for _, m := range p.Methods {
			if delta := round(m.Delta(metric)); m.Status == compare.Changed && isSound(m) && delta < 0 {
				better++
			} else if m.Status == compare.Changed && isSound(m) && delta > 0 {
				worse++
			}
		}
		if p.Base.Has(metric) || p.New.Has(metric) {
			e.name += fmt.Sprintf(": %s improved, %d regressed", compare.Plural(better, "method"), worse)
		} else {
			e.name += ": these listings do not give it"
		}
		list = append(list, e)
	}
	p.entries("Totals", "Metric", list)
}

func isSound(m *compare.Method) bool { return m.Base.Broken+m.New.Broken == 0 }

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
		if isSound(m) && m.Base.Has(metric) && m.New.Has(metric) {
			list = append(list, entry{m.Title(), m.Base.Value[metric], m.New.Value[metric]})
		}
	}
	p.extremes(metric, "Method", list)
}

func (p *page) files(metric read.Metric) {
	sums := map[string]entry{}
	for _, m := range p.Methods {
		for _, pair := range m.Pairs {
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
		rows = append(rows, []string{strconv.Itoa(m.Base.Bytes() + m.New.Bytes()), m.Title()})
	}
	p.heading(title)
	p.table(rows)
	p.more(len(all)-len(list), strings.ToLower(title))
}
