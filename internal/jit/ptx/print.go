package ptx

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/types"
)

// header asks for Volta, the first GPU whose threads may reach a barrier apart, and the drivers of CUDA 10.
const header = ".version 6.3\n.target sm_70\n.address_size 64\n"

// The names within a function. No name of the module's has a $.
const (
	resultName = "$result"
	floorName  = "$floor"
)

func paramName(i int) string { return "$param" + strconv.Itoa(i) }

func (c *compilation) print(module *Module) string {
	var out strings.Builder
	out.WriteString(header + "\n")
	for i, s := range module.Sites {
		comment(&out, fmt.Sprintf("fault %d: %s in %v", i+1, s.Exception, s.Trace.User()))
	}
	fmt.Fprintf(&out, ".visible .global .align 4 .u32 %s[%d];\n", FaultName, FaultBytes/4)
	for _, v := range c.all {
		if slices.ContainsFunc(c.functions, func(fn *function) bool { return slices.Contains(fn.variables, v) }) {
			v.print(&out)
		}
	}
	for _, fn := range c.functions[len(module.Entries):] {
		out.WriteString(c.signature(fn) + ";\n")
	}
	if len(module.Sites) > 0 {
		printReporter(&out)
	}
	for i, fn := range c.functions {
		out.WriteByte('\n')
		comment(&out, fn.method.String())
		if fn.entry && module.Entries[i].StackBytes != 0 {
			comment(&out, fmt.Sprintf("needs a stack of %d bytes", module.Entries[i].StackBytes))
		}
		out.WriteString(c.signature(fn) + "\n{\n")
		for _, v := range fn.locals {
			out.WriteByte('\t')
			v.print(&out)
		}
		fn.print(&out)
		out.WriteString("}\n")
	}
	return out.String()
}

// comment writes one line. PTX is ASCII, even there.
func comment(out *strings.Builder, text string) {
	quoted := strconv.QuoteToASCII(text)
	out.WriteString("// " + quoted[1:len(quoted)-1] + "\n")
}

func (c *compilation) signature(fn *function) string {
	var params []string
	for i, t := range fn.method.Sig().Arguments() {
		params = append(params, declaration(paramName(i), t, fn.isKernel()))
	}
	head := ".func "
	switch {
	case fn.isKernel():
		head = ".visible .entry "
	case fn.entry:
		head = ".visible .func "
	case c.guardsStack:
		params = append(params, ".param .b64 "+floorName)
	}
	if result := fn.method.Sig().Result; result.Shape() != nil {
		head += "(" + declaration(resultName, result, false) + ") "
	}
	return head + fn.name + "(" + strings.Join(params, ", ") + ")"
}

// declaration follows CUDA C++: between functions, a small integer is extended to 32 bits.
func declaration(name string, t *types.Type, ofKernel bool) string {
	switch kind := t.Scalar(); {
	case kind == abi.Void:
		return fmt.Sprintf(".param .align %d .b8 %s[%d]", t.Shape().Align, name, t.Shape().Size)
	case ofKernel:
		return ".param ." + storedType(kind) + " " + name
	default:
		return ".param ." + classOf(kind).String() + " " + name
	}
}

func (v *variable) print(out *strings.Builder) {
	fmt.Fprintf(out, "%s .align %d .b8 %s[%d]", v.space, v.align, v.name, v.size)
	if v.data != nil {
		const perLine = 32
		separator := " = {\n\t"
		for i, b := range v.data {
			out.WriteString(separator + strconv.Itoa(int(b)))
			if separator = ","; i%perLine == perLine-1 {
				separator = ",\n\t"
			}
		}
		out.WriteString("}")
	}
	out.WriteString(";\n")
}
