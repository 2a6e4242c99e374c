package explanation

import (
	"bufio"
	"fmt"
	"io"
	"strings"

	"github.com/ilk/ilk/internal/listing/render"
)

// Headline gives the totals in a sentence or two.
func (r *Report) Headline() string {
	return fmt.Sprintf("%s took %.2f s of processor time and allocated %s. %.0f%% of the time is on no line: compiling, collecting or native code.",
		r.Program, r.CPUSeconds, size(r.AllocatedBytes), r.Runtime)
}

func size(bytes int) string {
	if bytes < 1e6 {
		return fmt.Sprintf("%d kB", bytes/1e3)
	}
	return fmt.Sprintf("%.0f MB", float64(bytes)/1e6)
}

// Facts says where a line's time and allocation went, in sentences.
func (l *Line) Facts() (said []string) {
	list := func(shares []Share) string {
		parts := make([]string, len(shares))
		for i, s := range shares {
			parts[i] = fmt.Sprintf("%s %.1f%%", s.Name, s.Percent)
		}
		return strings.Join(parts, ", ")
	}
	if l.TimeWithCalls >= l.Time+1 {
		said = append(said, fmt.Sprintf("With the lines that it calls, it takes %.1f%%.", l.TimeWithCalls))
	}
	if l.Callees != nil {
		said = append(said, "Its time is in "+list(l.Callees)+".")
	}
	if l.Types != nil {
		said = append(said, "It allocates "+size(l.AllocatedBytes)+": "+list(l.Types)+".")
	}
	if l.Baseline {
		said = append(said, "It ran mostly in baseline code: the method was not hot for long enough to be optimized, or is too large.")
	}
	return said
}

// Text writes a report for a terminal.
func Text(w io.Writer, r *Report) error {
	const indent = "                "
	out := bufio.NewWriter(w)
	say := func(format string, args ...any) { fmt.Fprintln(out, render.Printable(fmt.Sprintf(format, args...))) }
	say("%s", r.Headline())
	for _, notice := range r.Notices {
		say("%s", notice)
	}
	if len(r.Lines) > 0 {
		fmt.Fprint(out, "\n  Time   Alloc  Line\n")
	}
	for _, l := range r.Lines {
		where := l.Label
		if l.File != "" {
			where += " in " + l.Method
		}
		say("%5.1f%%  %5.1f%%  %s", l.Time, l.Allocation, where)
		if l.Source != "" {
			say(indent+"| %s", l.Source)
		}
		for _, fact := range l.Facts() {
			say(indent+"%s", fact)
		}
		for _, remark := range l.Remarks {
			say(indent+"* %s", remark.Text)
		}
		say("")
	}
	return out.Flush()
}
