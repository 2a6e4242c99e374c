package read

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// indexC2 finds the output of HotSpot's -XX:+PrintOptoAssembly.
func (f *File) indexC2() {
	text, lines := f.Text, lineCounter{text: f.Text}
	if !strings.Contains(text, "Freq: ") {
		if at := find(text, "C2-compiled nmethod", 0); at < len(text) {
			f.warn(lines.at(at), "no C2 blocks follow, so this is read as plain text: PrintOptoAssembly needs a debug build of HotSpot")
		}
		return
	}
	for start := 0; start < len(text); {
		end := nextMethodC2(text, start+1)
		if !strings.HasPrefix(text[start:], methodMark) {
			start += startOfCodeC2(text[start:end])
		}
		l := &Listing{File: f, Format: C2, Tier: "C2", Text: text[start:end], Offset: start, Line: lines.at(start)}
		if b := l.Body(); len(b.Blocks) > 0 && slices.ContainsFunc(b.Lines, func(l Line) bool { return l.Kind == InstructionLine && l.Block >= 0 }) {
			b.finishC2()
			f.Listings = append(f.Listings, l)
		}
		start = end
	}
}

const methodMark = "{method}"

// startOfCodeC2 finds the first block of a listing that was copied without its head.
func startOfCodeC2(text string) int {
	if found := firstBlockC2.FindStringIndex(text); found != nil {
		return found[0]
	}
	return len(text)
}

var firstBlockC2 = regexp.MustCompile(`(?m)^[0-9a-f]{3,}[ \t]+[BN]\d+: .*<-.*Freq: `)

// nextMethodC2 finds the line that heads a listing. Other lines go on after the same word.
func nextMethodC2(text string, from int) int {
	for at := find(text, methodMark, from); at < len(text); at = find(text, methodMark, at+1) {
		if strings.HasPrefix(text[skipBlanks(text, at+len(methodMark)):], "\n") {
			return at
		}
	}
	return len(text)
}

// finishC2 names, measures and checks a listing, and drops the text after its code.
func (b *Body) finishC2() {
	field := func(name string) string {
		_, value, _ := strings.Cut(b.Text, "- "+name+":")
		value, _ = lineAt(value, 0)
		return strings.Trim(value, " \t'")
	}
	b.Name = "(unnamed)"
	if name := field("name"); name != "" {
		b.Name = strings.ReplaceAll(field("method holder"), "/", ".") + "::" + name + field("signature")
	}
	length, instructions := 0, 0
	for i := range b.Lines[:b.Blocks[len(b.Blocks)-1].End] {
		l := &b.Lines[i]
		length += len(l.Text) + 1
		if offset, err := strconv.ParseUint(strings.TrimSpace(l.Text[:l.Start]), 16, 32); err == nil {
			b.Metrics.set(CodeSize, float64(offset))
		}
		if l.Kind == InstructionLine {
			instructions++
		}
	}
	b.Metrics.set(InstrCount, float64(instructions))
	b.Text = b.Text[:min(length, len(b.Text))]

	for n, block := range b.Blocks {
		if b.BlockNamed(block.Label) != n {
			b.damage(b.Line+block.First, "a second block %s in the listing of %s: two listings are interleaved", block.Label, b.Name)
			return
		}
		for _, label := range successorsC2(&b.Lines[block.First]) {
			if b.BlockNamed(label) < 0 {
				b.damage(b.Line+b.Blocks[len(b.Blocks)-1].End-1, "the listing of %s, from line %d, is cut off: it has no block %s", b.Name, b.Line, label)
				return
			}
		}
	}
}

func (b *Body) readC2() {
	offset := -1
	for i := range b.Lines {
		l := &b.Lines[i]
		// An offset is told from a word like "add" by being a little past the last one.
		word := l.Mnemonic()
		n, err := strconv.ParseUint(word, 16, 31)
		placed := err == nil && len(word) >= 3 && (strings.ContainsAny(word, "0123456789") || offset >= 0 && uint(int(n)-offset) < 64)
		if placed {
			offset, l.Start = int(n), int32(len(word))
		}
		l.trim()
		code := l.Code()
		label, rest, _ := strings.Cut(code, ":")
		switch {
		case placed && isBlockC2(label) && strings.Contains(rest, "<-"):
			l.Kind = LabelLine
			b.openBlock(label, i)
			b.Blocks[len(b.Blocks)-1].Weight, _ = numberAfter(rest, "Freq:")
			b.Weighted = true
			l.cutAt("<-")
		case strings.Contains(code, "Framesize:"):
			size, _ := numberAfter(code, "Framesize:")
			l.Kind, b.FrameBytes = CommentLine, int(size)
		case code == "", offset < 0 && strings.IndexByte("-#{", code[0]) >= 0, placed && code[0] == 'N' && strings.Contains(rest, "Freq:"):
			l.Kind = Noise
		case offset < 0, code[0] == '#', strings.HasPrefix(code, "AllocatedObj("), strings.HasPrefix(code, "OopMap"):
			l.Kind = CommentLine
		default:
			l.readInstructionC2()
		}
		// Only these lines are surely the listing's, and not text that follows it.
		if placed || l.Kind == CommentLine || l.Flow != Next {
			if block := b.extendBlock(i); block != nil {
				if _, reason, ok := strings.Cut(code, "uncommon_trap("); ok {
					reason = strings.TrimPrefix(reason, "reason='")
					block.Trap = reason[:max(strings.IndexAny(reason, "')"), 0)]
				}
			}
		}
	}
	for n := range b.Blocks {
		block := &b.Blocks[n]
		for _, label := range successorsC2(&b.Lines[block.First]) {
			block.link(b.BlockNamed(label))
		}
		if n+1 < len(b.Blocks) {
			block.End = b.Blocks[n+1].First
		}
		for i := block.First; i < block.End; i++ {
			b.Lines[i].Block = int32(n)
		}
	}
}

func (l *Line) readInstructionC2() {
	l.Kind = InstructionLine
	name, _, _ := strings.Cut(strings.ToLower(l.Mnemonic()), ",")
	switch {
	case name == "nop":
		l.Kind = Noise
	case strings.HasPrefix(name, "call"):
		l.Flow = Call
	case name == "ret":
		l.Flow = Return
	case name == "jmp":
		l.Flow = Jump
	case strings.HasPrefix(name, "j"):
		l.Flow = Branch
		l.cutAt("P=")
	}
}

func isBlockC2(word string) bool { return len(word) > 1 && word[0] == 'B' && all(word[1:], isDigit) }

func successorsC2(l *Line) (labels []string) {
	for word := range strings.FieldsSeq(l.Code()) {
		if isBlockC2(word) {
			labels = append(labels, word)
		}
	}
	return labels
}
