package compare

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/ilk/ilk/internal/listing/read"
)

// facts is what a summary counts in a listing.
type facts struct {
	calls, traps         map[string]int
	instructions, spills int
}

func factsOf(b *read.Body) facts {
	f := facts{calls: map[string]int{}, traps: map[string]int{}}
	tokens := make([]read.Token, 0, 16)
	for i := range b.Lines {
		l := &b.Lines[i]
		if l.Kind != read.InstructionLine {
			continue
		}
		f.instructions++
		if callee := b.Callee(i); callee != "" && !strings.HasPrefix(callee, "uncommon_trap") {
			f.calls[callee]++
		}
		if l.Flow == read.Next && l.Block > 0 && strings.Contains(l.Text, "],") {
			if tokens = b.Tokens(tokens[:0], i); isSpill(l, tokens) {
				f.spills++
			}
		}
	}
	for _, block := range b.Blocks {
		if block.Trap != "" {
			f.traps[block.Trap]++
		}
	}
	return f
}

// isSpill reports whether an instruction moves a register to the frame.
func isSpill(l *read.Line, tokens []read.Token) bool {
	i := slices.IndexFunc(tokens, func(t read.Token) bool { return t.Kind == read.Slot || t.Kind == read.Register })
	return i >= 0 && tokens[i].Kind == read.Slot && strings.Contains(strings.ToLower(l.Mnemonic()), "mov") &&
		slices.ContainsFunc(tokens[i:], func(t read.Token) bool { return t.Kind == read.Register })
}

// Summary says what changed, in sentences. It is empty if nothing did.
func (d *Diff) Summary() []string {
	a, b := d.Base, d.New
	switch {
	case d.ChangedLines() == 0 && a.Broken && b.Broken:
		return []string{"The listing is cut off or interleaved on both sides. What is there is the same, and the rest is unknown."}
	case d.ChangedLines() == 0 && a.Metrics == b.Metrics:
		return nil
	case a.Format == read.Text:
		return append([]string{d.countLines()}, d.describeForm()...)
	case len(a.Lines) == 0:
		return []string{"Only the new side has this listing, of " + sizeOf(b) + "."}
	case len(b.Lines) == 0:
		return []string{"Only the base has this listing, of " + sizeOf(a) + "."}
	case a.Broken || b.Broken:
		return []string{"The listing is cut off or interleaved, so its figures cannot be compared.", d.countLines()}
	}
	was, is := factsOf(a), factsOf(b)
	said := describeCalls(was.calls, is.calls)
	if said == nil {
		said = d.describeLoneEdit()
	}
	say := func(from, to int, format string) {
		if from != to && from >= 0 && to >= 0 {
			said = append(said, fmt.Sprintf(format, from, to))
		}
	}
	if a.Format == b.Format {
		say(a.Inlinees, b.Inlinees, "Inlined methods go from %d to %d.")
	}
	for _, reason := range keysOfBoth(was.traps, is.traps) {
		say(was.traps[reason], is.traps[reason], "Uncommon traps for "+strings.ReplaceAll(reason, "%", "%%")+" go from %d to %d.")
	}
	say(frameBytes(a), frameBytes(b), "The frame goes from %d to %d bytes.")
	say(was.spills, is.spills, "Spills and other stores of a register to the frame go from %d to %d.")
	said = append(said, d.describeSize(was, is))
	if score := d.describeScore(); score != "" {
		said = append(said, score)
	}
	if places := d.Sources(d.Rows); places != nil {
		said = append(said, "The changed code is from "+Series(places)+".")
	}
	return said
}

func sizeOf(b *read.Body) string {
	if b.Broken {
		return "unknown size"
	}
	return Plural(b.Metrics.Bytes(), "byte")
}

// describeForm points out changes to a text that cannot be seen in its lines.
func (d *Diff) describeForm() []string {
	a, b := d.Base, d.New
	if differences := formDifferences(a.File, b.File); differences != nil && a.Text != "" && b.Text != "" {
		return []string{"The files differ in " + Series(differences) + "."}
	}
	return nil
}

func (d *Diff) countLines() string {
	removed, added := 0, 0
	for _, row := range d.Rows {
		if row.Op.IsChange() && row.Base >= 0 {
			removed++
		}
		if row.Op.IsChange() && row.New >= 0 {
			added++
		}
	}
	return fmt.Sprintf("%s removed and %d added.", Plural(removed, "line"), added)
}

// frameBytes finds the size in the prolog if the header does not give it.
func frameBytes(b *read.Body) int {
	if b.FrameBytes >= 0 || len(b.Blocks) == 0 {
		return b.FrameBytes
	}
	for _, l := range b.Lines[b.Blocks[0].First:b.Blocks[0].End] {
		switch words := strings.Fields(l.Code()); {
		case len(words) == 3 && words[0] == "sub" && words[1] == "rsp,":
			if n, err := strconv.ParseInt(words[2], 0, 32); err == nil {
				return int(n)
			}
		case len(words) == 2 && words[0] == "push" && words[1] == "rax":
			return 8
		case l.Flow == read.Call:
			return -1 // a large frame is probed
		}
	}
	return 0
}

func keysOfBoth(a, b map[string]int) []string {
	keys := slices.AppendSeq(slices.Collect(maps.Keys(a)), maps.Keys(b))
	slices.Sort(keys)
	return slices.Compact(keys)
}

func describeCalls(was, is map[string]int) []string {
	var gained, lost []string
	all := keysOfBoth(was, is)
	short := map[string]int{}
	for _, callee := range all {
		short[shortName(callee)]++
	}
	isNew := true
	for _, callee := range all {
		name, more := shortName(callee), is[callee]-was[callee]
		if short[name] > 1 {
			name = callee
		}
		switch {
		case more > 0:
			gained, isNew = append(gained, calls(more, name)), isNew && more == 1 && was[callee] == 0
		case more < 0:
			lost = append(lost, calls(-more, name))
		}
	}
	if isNew && len(gained) == 1 && len(lost) > 0 {
		return []string{strings.TrimPrefix(gained[0], calls(1, "")) + " is now called in place of " + list(lost) + "."}
	}
	var said []string
	if len(gained) > 0 {
		said = append(said, "It gains "+list(gained)+".")
	}
	if len(lost) > 0 {
		said = append(said, "It loses "+list(lost)+".")
	}
	return said
}

func calls(n int, callee string) string {
	if n == 1 {
		return "a call to " + callee
	}
	if words := [...]string{2: "two", "three", "four", "five", "six", "seven", "eight", "nine"}; n < len(words) {
		return words[n] + " calls to " + callee
	}
	return fmt.Sprintf("%d calls to %s", n, callee)
}

// shortName leaves out the namespace and the signature.
func shortName(callee string) string {
	name, _, _ := strings.Cut(callee, "(")
	if end := strings.IndexAny(name, ":["); end > 0 {
		return name[strings.LastIndexByte(name[:end], '.')+1:]
	}
	return name
}

func list(items []string) string {
	const most = 6
	if len(items) > most+1 {
		items = append(items[:most:most], fmt.Sprintf("calls to %d other methods", len(items)-most))
	}
	return Series(items)
}

// Series joins items with commas and "and".
func Series(items []string) string {
	if last := len(items) - 1; last > 0 {
		return strings.Join(items[:last], ", ") + " and " + items[last]
	}
	return items[0]
}

func (d *Diff) describeSize(was, is facts) string {
	from, to := d.Base.Metrics.Bytes(), d.New.Metrics.Bytes()
	if from == to {
		return fmt.Sprintf("The code keeps its size of %s, with %s", Plural(to, "byte"), d.countLines())
	}
	verb := "grows"
	if to < from {
		verb = "shrinks"
	}
	// The compiler's own count may take in padding.
	if a, b := &d.Base.Metrics, &d.New.Metrics; a.Has(read.InstrCount) && b.Has(read.InstrCount) {
		was.instructions, is.instructions = int(a.Value[read.InstrCount]), int(b.Value[read.InstrCount])
	}
	said := fmt.Sprintf("The code %s from %d to %d bytes (%s)", verb, from, to, Percent(float64(from), float64(to)))
	if was.instructions == is.instructions {
		return said + "."
	}
	return fmt.Sprintf("%s, and goes from %d to %s.", said, was.instructions, Plural(is.instructions, "instruction"))
}

// describeLoneEdit quotes the changed instruction or data row, if there is just one.
func (d *Diff) describeLoneEdit() (said []string) {
	quote := func(l *read.Line) string { return `"` + strings.Join(strings.Fields(l.Code()), " ") + `"` }
	isCode := func(b *read.Body, line int) bool { return line >= 0 && b.Lines[line].Kind >= read.InstructionLine }
	for _, row := range d.Rows {
		switch {
		case !row.Op.IsChange() || !isCode(d.Base, row.Base) && !isCode(d.New, row.New):
		case row.Op != Replace || said != nil:
			return nil
		default:
			said = []string{quote(&d.Base.Lines[row.Base]) + " becomes " + quote(&d.New.Lines[row.New]) + "."}
		}
	}
	return said
}

// describeScore splits a change of PerfScore in two: what remains when the new
// blocks are given the weights that they had in the base, and the rest.
func (d *Diff) describeScore() string {
	a, b := d.Base, d.New
	from, to := a.Metrics.Value[read.PerfScore], b.Metrics.Value[read.PerfScore]
	if from == to || a.Format != b.Format || !a.Metrics.Has(read.PerfScore) || !b.Metrics.Has(read.PerfScore) {
		return ""
	}
	said := fmt.Sprintf("PerfScore goes from %.2f to %.2f", from, to)
	reweighting := 0.0
	for n, old := range d.blockPairs() {
		if old < 0 {
			continue
		}
		if was, is := &a.Blocks[old], &b.Blocks[n]; is.Weight > 0 {
			reweighting += is.PerfScore / is.Weight * (is.Weight - was.Weight)
		} else if was.Weight > 0 {
			reweighting -= was.PerfScore
		}
	}
	if math.Abs(reweighting) < 0.005 {
		return said + ", with the same block weights."
	}
	verdict := "reweighting hides part of the change"
	if share := reweighting / (to - from); share > 0.995 {
		verdict = "all of that is only reweighting"
	} else if share > 0 {
		verdict = fmt.Sprintf("%.0f%% of that is only reweighting", 100*share)
	}
	return fmt.Sprintf("%s, but %s: with the base's block weights it would be %.2f.", said, verdict, to-reweighting)
}

// Plural writes a count with its noun.
func Plural(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return strconv.Itoa(n) + " " + noun + "s"
}

// Percent writes a relative change.
func Percent(from, to float64) string {
	switch from {
	case to:
		return "0.00%"
	case 0:
		return "from 0"
	}
	return fmt.Sprintf("%+.2f%%", 100*(to-from)/from)
}
