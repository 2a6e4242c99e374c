package listing

import (
	"fmt"
	"math"
	"strings"
)

// String returns the text of the listing, which ends with an empty line.
func (m *Method) String() string {
	var out strings.Builder
	for _, stage := range m.IR {
		fmt.Fprintf(&out, "*** IR of %s (%s) after %s\n%s\n", m.Name, m.Tier, stage.After, stage.Text)
	}
	fmt.Fprintf(&out, "; Assembly listing for method %s (%s)\n", m.Name, m.Tier)
	for _, line := range m.Header {
		fmt.Fprintf(&out, "; %s\n", line)
	}
	out.WriteString("; Final local variable assignments\n;\n")
	for i := range m.Variables {
		m.Variables[i].print(&out, i)
	}
	fmt.Fprintf(&out, ";\n; Lcl frame size = %d\n\n", m.FrameBytes)
	for i := range m.Blocks {
		m.Blocks[i].print(&out)
	}
	for i := range m.Data {
		m.Data[i].print(&out)
	}
	t := m.Totals()
	fmt.Fprintf(&out, "\n; Total bytes of code %d, prolog size %d, PerfScore %.2f, instruction count %d, ",
		t.Bytes, m.PrologBytes, t.PerfScore, t.Instructions)
	fmt.Fprintf(&out, "allocated bytes for code %d (MethodHash=%08x) for method %s (%s)\n",
		max(m.AllocatedBytes, t.Bytes), m.Hash(), m.Name, m.Tier)
	fmt.Fprintf(&out, "; %s\n\n", strings.Repeat("=", 60))
	return out.String()
}

func (v *Variable) print(out *strings.Builder, number int) {
	mark, home := ' ', v.Home
	if home == "" {
		mark, home = '*', "zero-ref"
	}
	tracked, arrow := "    ", " -> "
	if v.Tracked > 0 {
		tracked = fmt.Sprintf(",T%02d", v.Tracked-1)
	}
	if v.StructBytes > 0 {
		arrow = fmt.Sprintf("(%2d)", v.StructBytes)
	}
	id, weight := fmt.Sprintf("V%02d", number), formatWeight(v.WeightedRefs)
	if !strings.Contains(weight, ".") {
		weight += "   " // where a fraction would be
	}
	fmt.Fprintf(out, ";%c %-16s [%s%s] (%3d,%6s) %7s %s %-11s", mark, id+" "+v.Name, id, tracked, v.Refs, weight, v.Type, arrow, home)
	for _, note := range v.Notes {
		out.WriteString(" " + note)
	}
	out.WriteByte('\n')
}

func formatWeight(w float64) string {
	if w == math.Trunc(w) {
		return fmt.Sprintf("%.0f", w)
	}
	return fmt.Sprintf("%.2f", w)
}

func (b *Block) print(out *strings.Builder) {
	fmt.Fprintf(out, "%s:\n", b.Label)
	for _, in := range b.Instructions {
		if in.Source != "" {
			fmt.Fprintf(out, "%s %s\n", SourceMark, in.Source)
		}
		fmt.Fprintf(out, "       %-8s %s", in.Mnemonic, in.Operands)
		if in.Comment != "" {
			fmt.Fprintf(out, "      ; %s", in.Comment)
		}
		out.WriteByte('\n')
	}
	t := b.Totals()
	fmt.Fprintf(out, "\t\t\t\t\t\t;; size=%d bbWeight=%s PerfScore %.2f\n", t.Bytes, formatWeight(b.Weight), t.PerfScore)
}

func (d *Data) print(out *strings.Builder) {
	label := d.Label
	for i, row := range d.Rows {
		fmt.Fprintf(out, "%-7s\t%s\t%s", label, d.Directive, row)
		if i == 0 && d.Comment != "" {
			fmt.Fprintf(out, "\t; %12s", d.Comment)
		}
		out.WriteByte('\n')
		label = ""
	}
}
