// Package dis disassembles an image to IL text that assembles again to an equivalent image.
//
// The text does not depend on row numbers or addresses, so it is the same after a round trip, and two
// builds of an assembly can be compared line by line. Native code, debug information, Win32
// resources, signatures, relocations and the settings of the PE header are left out.
package dis

import (
	"bufio"
	"fmt"
	"io"

	"github.com/ilk/ilk/internal/ilasm/keyword"
	"github.com/ilk/ilk/internal/metadata"
)

// Write writes img as IL text. If img is damaged, it returns a *metadata.FormatError, perhaps after some output.
func Write(w io.Writer, img *metadata.Image) (err error) {
	defer metadata.Catch(&err)
	p := &printer{
		out:    bufio.NewWriterSize(w, 64<<10),
		img:    img,
		refs:   map[metadata.Token]string{},
		nested: map[uint32][]uint32{},
	}
	p.nameAssemblies()
	p.findData()
	p.manifest()
	p.types()
	p.data()
	return p.out.Flush()
}

type printer struct {
	out    *bufio.Writer // keeps the first write error for Flush
	img    *metadata.Image
	indent int
	depth  int  // of the type or class being printed, against cycles
	spaced bool // whether the next line needs no empty line before it

	refs       map[metadata.Token]string // the text of references printed so far
	nested     map[uint32][]uint32       // TypeDef rows by enclosing row; 0 holds the top level
	assemblies []string                  // what references call each AssemblyRef row
	blocks     []dataBlock               // by ascending address
}

// line writes one indented line, made of parts.
func (p *printer) line(parts ...string) {
	for range p.indent {
		_, _ = p.out.WriteString("  ")
	}
	for _, part := range parts {
		_, _ = p.out.WriteString(part)
	}
	_ = p.out.WriteByte('\n')
	p.spaced = false
}

func (p *printer) linef(format string, args ...any) { p.line(fmt.Sprintf(format, args...)) }

// gap writes an empty line, except at the start of a block.
func (p *printer) gap() {
	if !p.spaced {
		_ = p.out.WriteByte('\n')
		p.spaced = true
	}
}

func (p *printer) open() {
	p.line("{")
	p.indent++
	p.spaced = true
}

func (p *printer) close() {
	p.indent--
	p.line("}")
}

// bytes writes head and then b in parentheses, over several lines if it is long.
func (p *printer) bytes(head string, b []byte) {
	const perLine = 32
	if len(b) <= perLine {
		p.line(head, "(", hexBytes(b), ")")
		return
	}
	p.line(head, "(")
	p.indent++
	for ; len(b) > perLine; b = b[perLine:] {
		p.line(hexBytes(b[:perLine]))
	}
	p.line(hexBytes(b), ")")
	p.indent--
}

// descend and ascend bracket a recursion that a damaged image could make endless.
func (p *printer) descend() {
	if p.depth++; p.depth > metadata.MaxSigDepth {
		p.img.Failf("types are nested too deeply, or in a cycle")
	}
}

func (p *printer) ascend() { p.depth-- }

// attributes writes the custom attributes and permission sets of parent.
func (p *printer) attributes(parent metadata.Token) {
	for rid := range p.img.CustomAttributes(parent).All() {
		p.attribute(".custom ", p.img.CustomAttribute(rid))
	}
	for rid := range p.img.PermissionSets(parent).All() {
		set := p.img.DeclSecurity(rid)
		if set.Action == 0 || int(set.Action) >= len(keyword.SecurityActions) {
			p.img.Failf("unknown security action %d", set.Action)
		}
		p.bytes(".permissionset "+keyword.SecurityActions[set.Action]+" = ", set.PermissionSet)
	}
}

func (p *printer) attribute(head string, a metadata.CustomAttribute) {
	head += p.methodRef(a.Constructor)
	if len(a.Value) == 0 {
		p.line(head)
		return
	}
	p.bytes(head+" = ", a.Value)
}

func (p *printer) hasAttributes(parent metadata.Token) bool {
	return p.img.CustomAttributes(parent).Len() > 0
}

// attributesUnder writes the attributes of parent, if any, below the directive that selects it.
func (p *printer) attributesUnder(directive string, parent metadata.Token) {
	if p.hasAttributes(parent) {
		p.line(directive)
		p.indentedAttributes(parent)
	}
}

func (p *printer) indentedAttributes(parent metadata.Token) {
	p.indent++
	p.attributes(parent)
	p.indent--
}
