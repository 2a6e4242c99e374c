package explain

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/ilk/ilk/internal/jit/remark"
	"github.com/ilk/ilk/internal/listing"
	"github.com/ilk/ilk/internal/listing/explanation"
	"github.com/ilk/ilk/internal/native"
)

// hottest returns the spots that cost most, or that have a remark in hot code, as the head of a loop may. The slowest come first.
func (t *tally) hottest(most int) []*spot {
	spots := slices.DeleteFunc(slices.Clone(t.order), func(s *spot) bool { return max(t.share(s.cost), s.urgency) < leastShare })
	rank := func(s *spot) float64 { return t.share(s.cost) + s.urgency/4 } // urgency is only an upper bound
	slices.SortStableFunc(spots, func(a, b *spot) int { return cmp.Compare(rank(b), rank(a)) })
	spots = spots[:min(len(spots), most)]
	slices.SortStableFunc(spots, func(a, b *spot) int { return b.samples - a.samples })
	return spots
}

func (t *tally) describe(s *spot) explanation.Spot {
	out := explanation.Spot{
		Method: remark.MethodName(s.method), Time: percent(s.samples, t.samples),
		TimeWithCalls: percent(s.withCalls, t.samples), Allocation: percent(s.bytes, t.bytes),
	}
	if s.position.File == nil {
		out.ILOffset, out.Label = &s.ilOffset, fmt.Sprintf("%s IL_%04x", out.Method, s.ilOffset)
	} else {
		out.File, out.Line, out.Label = s.position.File.Path, s.position.Line, s.position.String()
	}
	return out
}

func (t *tally) line(s *spot) explanation.Line {
	l := explanation.Line{
		Spot: t.describe(s), AllocatedBytes: s.bytes, Baseline: 2*t.share(s.baseline) > t.share(s.cost),
		Callees: largest(s.callees, s.samples, t.samples), Types: largest(s.types, s.bytes, t.bytes), Remarks: append([]explanation.Remark{}, s.remarks...),
	}
	if s.position.File != nil {
		l.Source = strings.TrimSpace(s.position.File.Line(s.position.Line))
	}
	return l
}

// largest returns the few parts that matter to a line's amount, as shares of the whole.
func largest(parts map[string]int, amount, whole int) (shares []explanation.Share) {
	const most, leastPart = 3, 10
	for name, n := range parts {
		if share := percent(n, whole); n*leastPart >= amount && share >= leastShare {
			shares = append(shares, explanation.Share{Name: name, Percent: share})
		}
	}
	slices.SortFunc(shares, func(a, b explanation.Share) int {
		return cmp.Or(cmp.Compare(b.Percent, a.Percent), cmp.Compare(a.Name, b.Name))
	})
	return shares[:min(len(shares), most)]
}

// detail gathers the source and the machine code of some spots.
func (t *tally) detail(spots []*spot) explanation.Detail {
	d := explanation.Detail{Files: map[string][]string{}}
	numbers := map[*spot]int{}
	number := func(s *spot) int {
		if _, known := numbers[s]; !known {
			numbers[s], d.Spots = len(d.Spots), append(d.Spots, t.describe(s))
			if f := s.position.File; f != nil {
				d.Files[f.Path], _ = f.Lines() // a notice tells of any problem
			}
		}
		return numbers[s]
	}
	for _, s := range spots {
		number(s)
	}
	for _, c := range t.byHeat() {
		if c.Listing != nil && slices.ContainsFunc(spots, func(s *spot) bool { return s.speaksThrough(c) }) {
			title := c.Listing.Name + " (" + c.Listing.Tier + ")"
			d.Code = append(d.Code, explanation.Code{Title: title, Time: percent(c.samples, t.samples), Rows: t.rows(c, number)})
		}
	}
	for _, s := range t.order {
		if f := s.position.File; f != nil && s.cost != (cost{}) && d.Files[f.Path] != nil {
			number(s)
		}
	}
	return d
}

func (t *tally) rows(c *compilation, number func(*spot) int) (rows []explanation.Row) {
	var offset int32
	for _, b := range c.Listing.Blocks {
		label := listing.ShortLabel(b.Label)
		rows = append(rows, explanation.Row{Label: label})
		for _, in := range b.Instructions {
			row := explanation.Row{Mnemonic: in.Mnemonic, Operands: strings.ReplaceAll(in.Operands, strings.TrimSuffix(b.Label, label), ""), Comment: in.Comment}
			for _, f := range t.framesAt(c.Start + native.Addr(offset) + 1) {
				if f.spot != nil {
					row.Spots = append(row.Spots, number(f.spot))
				}
			}
			samples := 0
			for range in.Bytes {
				samples += c.samplesAt[offset]
				offset++
			}
			row.Time = percent(samples, t.samples)
			rows = append(rows, row)
		}
	}
	return rows
}
