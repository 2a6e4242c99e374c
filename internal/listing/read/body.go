package read

import (
	"regexp"
	"slices"
	"strings"
)

// LineKind says what a line holds.
type LineKind uint8

// The kinds of line.
const (
	// Noise says nothing about the code: it is blank, padding, or a block's statistics.
	Noise LineKind = iota
	PlainLine
	CommentLine // also the header and the footer
	LocalLine   // a row of the variable table
	LabelLine
	InstructionLine
	DataLine
)

// Flow says where control goes after an instruction.
type Flow uint8

// The flows.
const (
	Next   Flow = iota
	Call        // to the next, by way of another method
	Branch      // to a label or to the next
	Jump        // to a label
	Switch      // to any label in the data
	Tail        // to another method
	Return
	Stop
)

// FallsThrough reports whether the next instruction may run.
func (f Flow) FallsThrough() bool { return f <= Branch }

// Line is a line of a listing.
type Line struct {
	Text string
	// Text[Start:End] leaves out offsets, code bytes and statistics.
	Start, End int32
	Kind       LineKind
	Flow       Flow
	Block      int32 // or -1
	Target     int32 // the block that a Branch or Jump goes to, or -1
}

// Code returns the part of the line that says something about the code.
func (l *Line) Code() string { return l.Text[l.Start:l.End] }

// Mnemonic returns the first word of an instruction.
func (l *Line) Mnemonic() string {
	code := l.Code()
	return code[:wordEnd(code, 0)]
}

// Block is the lines under one label.
type Block struct {
	Label      string
	First, End int // indices of lines
	// Weight is how often it runs, in the compiler's own unit, if Body.Weighted.
	Weight    float64
	PerfScore float64
	Succs     []int
	// Trap is the reason for the uncommon trap that ends it, if one does.
	Trap string
}

// Local is a row of the variable table.
type Local struct {
	Line             int
	Name, Type, Home string
	Bytes            int // of a struct
}

// Body is the content of a listing.
type Body struct {
	*Listing
	Lines    []Line
	Blocks   []Block
	Locals   []Local
	Weighted bool
	// FrameBytes and Inlinees are -1 if the listing does not give them.
	FrameBytes, Inlinees int
	// Machine is the header's line on the target, such as "X64 with AVX - Unix".
	Machine string
	// FramePointer says whether rbp holds the frame's address.
	FramePointer bool
	// Cases has the blocks that jump tables name.
	Cases []int

	blockOf map[string]int
	cookie  string // the number that guards the frame against overruns
}

// Body reads the listing. The result is not kept, so that a large file needs
// little more memory than its text.
func (l *Listing) Body() *Body {
	b := new(Body)
	b.Read(l)
	return b
}

// Read makes b the body of l, in the memory that b has.
func (b *Body) Read(l *Listing) {
	clear(b.blockOf)
	*b = Body{Listing: l, FrameBytes: -1, Inlinees: -1, Lines: b.Lines[:0], Blocks: b.Blocks[:0], Locals: b.Locals[:0], blockOf: b.blockOf}
	b.Lines = slices.Grow(b.Lines, strings.Count(l.Text, "\n")+1)
	for text := range strings.Lines(l.Text) {
		text = strings.TrimSuffix(text, "\n")
		b.Lines = append(b.Lines, Line{Text: text, End: int32(len(text)), Kind: PlainLine, Block: -1, Target: -1})
	}
	switch l.Format {
	case RyuJIT, Ilk:
		b.readRyuJIT()
	case C2:
		b.readC2()
	case Text:
		for i := range b.Lines {
			if l.outside && isFiller(b.Lines[i].Text) {
				b.Lines[i].Kind = Noise
			}
		}
	}
}

// BlockNamed returns the index of the block with a label, or -1.
func (b *Body) BlockNamed(label string) int {
	if i, ok := b.blockOf[label]; ok {
		return i
	}
	return -1
}

// SourceOf returns the file and line that an instruction of ilk's came from, through any inlined calls, or "".
func (b *Body) SourceOf(line int) string {
	if b.Format != Ilk || b.Lines[line].Kind != InstructionLine {
		return ""
	}
	for ; line >= 0 && b.Lines[line].Block >= 0; line-- {
		l := &b.Lines[line]
		if m := origin.FindStringSubmatch(l.Text[l.End:]); m != nil {
			return m[1]
		}
	}
	return ""
}

var origin = regexp.MustCompile(`; (?:INL\d+ )?IL_[0-9a-f]+(?: at ([^;]+))?`)

// HotPath returns the blocks that are met by going from the entry to the
// heaviest successor that has not been met yet, for as long as there is one.
func (b *Body) HotPath() []int {
	if !b.Weighted || len(b.Blocks) == 0 {
		return nil
	}
	var path []int
	met := make([]bool, len(b.Blocks))
	for at := 0; at >= 0; {
		path, met[at] = append(path, at), true
		next := -1
		for _, s := range b.Blocks[at].Succs {
			if !met[s] && (next < 0 || b.Blocks[s].Weight > b.Blocks[next].Weight) {
				next = s
			}
		}
		at = next
	}
	return path
}

func (b *Body) openBlock(label string, line int) {
	if b.blockOf == nil {
		b.blockOf = make(map[string]int, len(b.Lines)/10)
	}
	if _, taken := b.blockOf[label]; !taken {
		b.blockOf[label] = len(b.Blocks)
	}
	b.Blocks = append(b.Blocks, Block{Label: label, First: line, End: line})
}

// extendBlock puts a line in the last block, which it returns, if there is one.
func (b *Body) extendBlock(line int) *Block {
	if len(b.Blocks) == 0 {
		return nil
	}
	block := &b.Blocks[len(b.Blocks)-1]
	block.End, b.Lines[line].Block = line+1, int32(len(b.Blocks)-1)
	return block
}

func (b *Block) link(to int) {
	if to >= 0 && !slices.Contains(b.Succs, to) {
		b.Succs = append(b.Succs, to)
	}
}

// trim narrows the line's code to leave out blanks at its ends.
func (l *Line) trim() {
	l.Start = int32(skipBlanks(l.Text[:l.End], int(l.Start)))
	for l.End > l.Start && isBlank(l.Text[l.End-1]) {
		l.End--
	}
}

// cutAt ends the line's code before a marker, if that is in it.
func (l *Line) cutAt(marker string) {
	if i := strings.Index(l.Code(), marker); i >= 0 {
		l.End = l.Start + int32(i)
		l.trim()
	}
}

func isBlank(c byte) bool { return c == ' ' || c == '\t' }
func isDigit(c byte) bool { return c-'0' < 10 }

func isWord(c byte) bool { return c|0x20-'a' < 26 || isDigit(c) || c == '_' || c >= 0x80 }

func skipBlanks(s string, at int) int {
	for at < len(s) && isBlank(s[at]) {
		at++
	}
	return at
}

// wordEnd returns the offset of the first blank at or after at.
func wordEnd(s string, at int) int {
	for at < len(s) && !isBlank(s[at]) {
		at++
	}
	return at
}

func all(s string, is func(byte) bool) bool {
	for i := range len(s) {
		if !is(s[i]) {
			return false
		}
	}
	return s != ""
}
