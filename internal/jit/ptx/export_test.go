package ptx

import (
	"strings"

	"github.com/ilk/ilk/internal/jit/isa"
)

// EveryRow returns a kernel that has each row once, except those that only make sense among others.
func EveryRow() string {
	var c code
	for _, r := range instructions().rows {
		if r.Is(isa.Pseudo) || strings.HasPrefix(r.Name, "Call") || strings.Contains(r.Name, ".param") ||
			len(r.Operands) > 0 && r.Operands[len(r.Operands)-1].Form == isa.Label || strings.HasPrefix(r.Name, "Declare") {
			continue
		}
		var operands []operand
		for i, o := range r.Operands {
			switch {
			case o.Form == isa.Memory:
				operands = append(operands, c.newReg(b64))
			case o.Policy == isa.Anywhere:
				operands = append(operands, constant(r.classes[i], 1))
			default:
				operands = append(operands, c.newReg(r.classes[i]))
			}
		}
		c.emit(r.Name, operands...)
	}
	var out strings.Builder
	c.print(&out)
	return header + ".visible .entry rows()\n{\n" + out.String() + "}\n"
}
