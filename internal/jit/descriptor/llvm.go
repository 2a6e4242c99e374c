package descriptor

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// ParseLLVM decodes the MCInstrDesc rows that TableGen writes, each of the form
// "{ fields }, // Inst #N = NAME". Line breaks and other text do not matter.
// The warnings say where a row could not be read.
func ParseLLVM(path, text string) (rows []Row, warnings []error) {
	text = strings.ReplaceAll(text, "\u00A0", " ")
	line, counted := 1, 0
	warn := func(offset int, message string) {
		line, counted = line+strings.Count(text[counted:offset], "\n"), offset
		column := offset - strings.LastIndexByte(text[:offset], '\n')
		warnings = append(warnings, fmt.Errorf("%s:%d:%d: %s", path, line, column, message))
	}
	done := 0
	for _, m := range regexp.MustCompile(`//\s*(?:Inst #\d+ = )?(\w+)`).FindAllStringSubmatchIndex(text, -1) {
		before, comment := text[done:m[0]], text[m[0]:m[1]]
		open := strings.LastIndexByte(before, '{')
		fields, _, closed := strings.Cut(before[open+1:], "}")
		if strings.Contains(fields, "MCID::") || strings.Contains(fields, "ULL") || strings.Contains(comment, "Inst #") {
			if row, ok := decode(fields, text[m[2]:m[3]]); ok && open >= 0 && closed {
				rows = append(rows, row)
			} else {
				warn(done+max(open, 0), "the row of "+text[m[2]:m[3]]+" is damaged")
			}
		}
		done = m[1]
	}
	if i := strings.Index(text[done:], "MCID::"); i >= 0 {
		warn(done+i, "the last row is cut off")
	}
	return rows, warnings
}

// decode reads the fields of a row. Every version of LLVM starts with the same
// five; newer ones put the flags after the implicit operands, and older before.
func decode(text, name string) (row Row, ok bool) {
	fields := strings.Split(text, ",")
	var numbers [5]int
	if len(fields) < len(numbers)+2 {
		return row, false
	}
	for i := range fields {
		fields[i] = strings.TrimSpace(fields[i])
	}
	for i := range numbers {
		var err error
		if numbers[i], err = strconv.Atoi(fields[i]); err != nil {
			return row, false
		}
	}
	row = Row{Opcode: numbers[0], Name: name, Operands: numbers[1], Defs: numbers[2]}
	row.detail("size", fields[3])
	row.detail("sched", fields[4])

	rest := fields[len(numbers):]
	target := 1 // the target's flags follow the common ones, and end in ULL
	for target < len(rest) && (!strings.HasPrefix(rest[target], "0x") || !strings.HasSuffix(rest[target], "ULL")) {
		target++
	}
	if target == len(rest) {
		return row, false
	}
	for _, flag := range strings.Split(rest[target-1], "MCID::")[1:] {
		flag, _, _ = strings.Cut(flag, ")")
		row.Flags = append(row.Flags, flag)
	}
	row.detail("target-flags", strings.TrimSuffix(rest[target], "ULL"))
	others, names := rest[target+1:], []string{"uses", "clobbers", "operands"}
	if target > 1 {
		others, names = rest[:target-1], names[:2]
	}
	for i, field := range others[:min(len(others), len(names))] {
		if field != "nullptr" && field != "NULL" && field != "0" {
			row.detail(names[i], field)
		}
	}
	return row, true
}
