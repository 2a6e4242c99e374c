// Package descriptor shows instruction descriptors, ilk's and LLVM's, in one table.
package descriptor

import (
	"fmt"
	"io"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/ilk/ilk/internal/jit/isa"
)

// Row describes an instruction.
type Row struct {
	Opcode int
	Name   string
	// Operands counts the explicit ones, of which Defs are results.
	Operands, Defs int
	Flags          []string
	// Details has what only some tables say, as "name=value".
	Details []string
}

var effectNames = [...]struct {
	isa.Effects
	name string
}{
	{isa.MayLoad, "MayLoad"}, {isa.MayStore, "MayStore"}, {isa.ReadsFlags, "ReadsFlags"}, {isa.WritesFlags, "WritesFlags"},
	{isa.Commutative, "Commutative"}, {isa.Copy, "Copy"}, {isa.Call, "Call"}, {isa.Safepoint, "Safepoint"},
	{isa.Branch, "Branch"}, {isa.Return, "Return"}, {isa.Terminator, "Terminator"}, {isa.SideEffects, "SideEffects"},
	{isa.Pseudo, "Pseudo"}, {isa.Convergent, "Convergent"},
}

// Of returns the rows of one of ilk's targets.
func Of(t *isa.Target, encoding func(isa.Opcode) string) []Row {
	rows := make([]Row, len(t.Descs))
	for i := range t.Descs {
		d, row := &t.Descs[i], &rows[i]
		*row = Row{Opcode: i, Name: d.Name, Operands: len(d.Operands)}
		for _, e := range effectNames {
			if d.Is(e.Effects) {
				row.Flags = append(row.Flags, e.name)
			}
		}
		var operands []string
		for _, o := range d.Operands {
			if operands = append(operands, operand(t, o)); o.Form == isa.Register && o.Mode.IsDef() {
				row.Defs++
			}
		}
		row.detail("operands", strings.Join(operands, ","))
		row.detail("uses", registers(t, d.ImplicitUses))
		row.detail("clobbers", registers(t, d.Clobbers))
		if !d.Is(isa.Pseudo) && d.Cost != (isa.Cost{}) {
			row.detail("latency", fmt.Sprint(d.Cost.Latency))
			row.detail("throughput", fmt.Sprint(d.Cost.Throughput))
		}
		if !d.Is(isa.Pseudo) {
			row.detail("encoding", encoding(isa.Opcode(i)))
		}
	}
	return rows
}

func (r *Row) detail(name, value string) {
	if value != "" {
		r.Details = append(r.Details, name+"="+value)
	}
}

func operand(t *isa.Target, o isa.Operand) string {
	text := [...]string{isa.Register: "reg", isa.Memory: "mem", isa.Immediate: "imm", isa.Label: "label"}[o.Form]
	if o.Form == isa.Register && o.Class == isa.Vector {
		text = "vec"
	}
	if o.Bits > 0 {
		text += strconv.Itoa(int(o.Bits))
	}
	if o.Form != isa.Register {
		return text
	}
	switch o.Policy {
	case isa.Fixed:
		text = t.RegNames[o.Arg]
	case isa.Tied:
		text += fmt.Sprintf("(tied:%d)", o.Arg)
	case isa.RegOrMem:
		text += "/mem"
	case isa.Anywhere:
		text += "/imm"
	}
	return [...]string{isa.Use: "", isa.LateUse: "late:", isa.Def: "def:", isa.EarlyDef: "early:"}[o.Mode] + text
}

func registers(t *isa.Target, set isa.RegSet) string {
	var names []string
	for ; set != 0; set = set.Rest() {
		names = append(names, t.RegNames[set.First()])
	}
	return strings.Join(names, ",")
}

// Filter returns the rows that have all the flags and, unless pattern is empty,
// a name that contains it. In a pattern with *, which stands for any text, the
// whole name must match. Letter case does not matter.
func Filter(rows []Row, pattern string, flags []string) ([]Row, error) {
	known := map[string]string{}
	for _, row := range rows {
		for _, flag := range row.Flags {
			known[strings.ToLower(flag)] = flag
		}
	}
	for _, flag := range flags {
		if known[strings.ToLower(flag)] == "" {
			return nil, fmt.Errorf("no row has the flag %s; the flags are %s", flag, strings.Join(slices.Sorted(maps.Values(known)), ", "))
		}
	}
	expr := regexp.QuoteMeta(pattern)
	if strings.Contains(pattern, "*") {
		expr = "^" + strings.ReplaceAll(expr, `\*`, ".*") + "$"
	}
	name, err := regexp.Compile("(?i)" + expr)
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(slices.Clone(rows), func(row Row) bool {
		lacks := func(flag string) bool { return !slices.Contains(row.Flags, known[strings.ToLower(flag)]) }
		return !name.MatchString(row.Name) || slices.ContainsFunc(flags, lacks)
	}), nil
}

// Write prints rows as a table.
func Write(w io.Writer, rows []Row) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "Opcode\tName\tOperands\tDefs\tFlags\tDetails")
	for _, r := range rows {
		fmt.Fprintf(table, "%d\t%s\t%d\t%d\t%s\t%s\n", r.Opcode, r.Name, r.Operands, r.Defs, cell(r.Flags, ","), cell(r.Details, " "))
	}
	return table.Flush()
}

func cell(list []string, separator string) string {
	if len(list) == 0 {
		return "-"
	}
	return strings.Join(list, separator)
}
