package read

import (
	"slices"
	"strings"

	"github.com/ilk/ilk/internal/listing"
)

const (
	headerMark = "; Assembly listing for method "
	footerMark = "; Total bytes of code "
	debugMark  = "Variable debug info: "
)

// indexRyuJIT finds the listings that have RyuJIT's layout, as ilk's do.
func (f *File) indexRyuJIT() {
	text, lines := f.Text, lineCounter{text: f.Text}
	// The semicolon is too common to search by.
	seek := func(mark string, from int) int {
		for at := from; ; at++ {
			if at = find(text, mark[2:], at); at == len(text) {
				return at
			} else if at-2 >= from && text[at-2] == ';' && !isQuoted(text, at-2, mark) {
				return at - 2
			}
		}
	}
	header, footer := seek(headerMark, 0), seek(footerMark, 0)
	for header < len(text) || footer < len(text) {
		if footer < header {
			f.warn(lines.at(footer), "the end of a listing that has no start: the text is cut off or interleaved")
			footer = seek(footerMark, footer+1)
			continue
		}
		l := f.open(header, lines.at(header))
		header = seek(headerMark, header+1)
		if footer < header {
			l.close(footer, header, &lines)
			footer = seek(footerMark, footer+1)
			continue
		}
		l.Text = text[l.Offset:header]
		if header == len(text) {
			l.damage(lines.at(header-1), "the listing of %s, from line %d, is cut off", l.Title(), l.Line)
		} else {
			l.damage(lines.at(header), "another listing starts inside that of %s, from line %d: they are interleaved, or it is cut off", l.Title(), l.Line)
		}
	}
}

// isQuoted reports whether prose only speaks of the mark at an offset. A real one starts its line,
// unless the program's own output left a line open; and then its end is that of the line.
func isQuoted(text string, at int, mark string) bool {
	start := at
	for start > 0 && isBlank(text[start-1]) {
		start--
	}
	if start == 0 || text[start-1] == '\n' {
		return false
	}
	rest, next := lineAt(text, at+len(mark))
	if mark == footerMark {
		size, _, _ := strings.Cut(rest, ", prolog size ")
		return !all(strings.TrimSpace(size), isDigit)
	}
	return !strings.HasPrefix(text[next:], "; Emitting ")
}

func (f *File) open(header, line int) *Listing {
	title, next := lineAt(f.Text, header+len(headerMark))
	l := &Listing{File: f, Format: RyuJIT, Offset: header, Line: line}
	l.Name, l.Tier = SplitTitle(strings.TrimSpace(title))
	if second, _ := lineAt(f.Text, next); strings.Contains(second, "; Emitting code for ") {
		l.Format = Ilk
	}
	f.Listings = append(f.Listings, l)
	return l
}

// close ends l with the footer at an offset, and the rule and blank lines after it.
func (l *Listing) close(footer, limit int, lines *lineCounter) {
	f, m := l.File, &l.Metrics
	text := f.Text[:limit]
	last, end := lineAt(text, footer)
	for end < limit {
		line, next := lineAt(text, end)
		if line = strings.TrimSpace(line); line != "" && !isRule(line) {
			break
		}
		end = next
	}
	l.Text = text[l.Offset:end]

	figures, title, named := strings.Cut(last, " for method ")
	m.take(CodeSize, figures, footerMark)
	if strings.Contains(figures, ",") {
		l.takeFigures(figures)
		if at := find(text, debugMark, l.Offset); at < limit { // it may follow the footer
			line, _ := lineAt(text, at)
			m.take(DebugClauseCount, line, debugMark)
			m.take(DebugVarCount, line, ", ")
		}
	}
	const entryMark = "_IG01:"
	second := find(text[:footer], entryMark, min(find(text[:footer], entryMark, l.Offset)+1, footer))
	switch title = strings.TrimSpace(title); {
	case second < footer:
		l.damage(lines.at(second), "a second first block in the listing of %s, from line %d: two listings are interleaved", l.Title(), l.Line)
	case !m.Has(CodeSize), end == len(f.Text) && !strings.HasSuffix(text, "\n") && !named && strings.Contains(l.Text, "bbWeight="):
		l.damage(lines.at(footer), "the listing of %s, from line %d, is cut off", l.Title(), l.Line)
	case named && !strings.HasPrefix(title, l.Name) && !strings.HasPrefix(l.Name, title):
		l.damage(lines.at(footer), "the listing of %s, from line %d, ends as that of %s: they are interleaved", l.Title(), l.Line, title)
	}
}

func isRule(line string) bool {
	return strings.HasPrefix(line, "; ====") && strings.Trim(line, "; =") == ""
}

func (l *Listing) takeFigures(figures string) {
	m := &l.Metrics
	for _, f := range [...]struct {
		Metric
		phrase string
	}{
		{PrologSize, "prolog size "}, {PerfScore, "PerfScore "}, {InstrCount, "instruction count "},
		{AllocSize, "allocated bytes for code "}, {SpillCount, "SpillCount "}, {SpillWeight, "SpillCountWt "},
		{ResolutionCount, "ResolutionMovs "}, {ResolutionWeight, "ResolutionMovsWt "},
	} {
		m.take(f.Metric, figures, f.phrase)
	}
	if m.Has(AllocSize) {
		m.set(ExtraAllocBytes, m.Value[AllocSize]-m.Value[CodeSize])
	}
}

func (b *Body) readRyuJIT() {
	inData := false
	for i := range b.Lines {
		l := &b.Lines[i]
		l.trim()
		switch code := l.Code(); {
		case code == "":
			l.Kind = Noise
		case isStatistics(code), b.Format == Ilk && strings.HasPrefix(code, listing.SourceMark):
			l.Kind = Noise
			if !inData {
				b.readStatistics(b.extendBlock(i), code)
			}
		case code[0] == ';':
			inData = inData || strings.HasPrefix(code, footerMark)
			if b.readComment(i); !inData {
				b.extendBlock(i)
			}
		case code[0] == 'G' && isLabelLine(code):
			// What follows is the offset, or liveness that the code implies.
			l.Kind, inData = LabelLine, false
			l.cutAt(":")
			b.openBlock(l.Code(), i)
			b.readStatistics(b.extendBlock(i), code[len(l.Code()):])
		case inData || code[0] == 'R' && isDataLabel(code[:wordEnd(code, 0)]):
			l.Kind, inData = DataLine, true
		default:
			if b.Format == Ilk {
				b.readTrap(code)
				l.cutExplanation()
			}
			if l.readInstruction(); l.Flow == Call && strings.HasSuffix(l.Code(), "CORINFO_HELP_FAIL_FAST") {
				b.findCookie(i)
			}
			b.extendBlock(i)
		}
	}
	b.linkRyuJIT()
}

func isStatistics(code string) bool {
	rest, ok := strings.CutPrefix(code, ";;")
	rest = rest[skipBlanks(rest, 0):]
	return ok && slices.ContainsFunc([]string{"size=", "bbWeight=", "offset=", "NOP compensation"}, func(start string) bool { return strings.HasPrefix(rest, start) })
}

func isLabelLine(code string) bool {
	label, rest, _ := strings.Cut(code, ":")
	rest = rest[skipBlanks(rest, 0):]
	return isCodeLabel(label) && (rest == "" || rest[0] == ';')
}

func (b *Body) readTrap(code string) {
	if _, rest, ok := strings.Cut(code, "; trap: "); ok && len(b.Blocks) > 0 && strings.HasPrefix(code, "call") {
		b.Blocks[len(b.Blocks)-1].Trap = strings.TrimSpace(rest[:min(find(rest, "|", 0), find(rest, ";", 0))])
	}
}

// cutExplanation drops the end of one of ilk's comments, which says where the
// instruction came from. That shifts with any edit, and changes no code.
func (l *Line) cutExplanation() {
	afterStrings := l.Start + int32(strings.LastIndexByte(l.Code(), '"')) + 1
	for _, marker := range [...]string{" | ", "; from IG", "; INL", "; IL_", "; implicit null check"} {
		if i := strings.Index(l.Text[afterStrings:l.End], marker); i >= 0 {
			l.End = afterStrings + int32(i)
		}
	}
	l.trim()
}

// findCookie looks at the test that a failure follows: a comparison with the
// cookie, perhaps by way of a register, and a jump.
func (b *Body) findCookie(failure int) {
	for i := failure - 2; i >= max(failure-3, 0); i-- {
		code := b.Lines[i].Code()
		if last := code[strings.LastIndexByte(code, ' ')+1:]; strings.HasPrefix(last, "0x") {
			b.cookie = last
			return
		}
	}
}

func (b *Body) readStatistics(block *Block, text string) {
	if weight, ok := numberAfter(text, "bbWeight="); ok && block != nil {
		block.Weight, b.Weighted = weight, true
		block.PerfScore, _ = numberAfter(text, "PerfScore ")
	}
}

func (b *Body) readComment(i int) {
	l := &b.Lines[i]
	l.Kind = CommentLine
	text := strings.TrimLeft(l.Code(), ";*# \t")
	switch {
	case strings.Trim(text, "=") == "":
		l.Kind = Noise
	case strings.HasPrefix(l.Code(), footerMark):
		l.cutAt("(MethodHash=")
	case len(b.Blocks) > 0 || i == 0:
	case len(text) > 1 && text[0] == 'V' && isDigit(text[1]):
		b.readLocal(i, text)
	case strings.HasPrefix(text, "Emitting "):
		_, b.Machine, _ = strings.Cut(text, " for ")
	case b.Format == Ilk && len(text) > 3 && strings.HasPrefix(text, "INL") && isDigit(text[3]):
		l.Kind = Noise // numbers and IL offsets shift; the calls and the count of inlinees tell the change
	case b.Format == Ilk && strings.HasPrefix(text, "loop at "):
		if at := strings.Index(l.Code(), " IL_"); at >= 0 {
			l.Start += int32(wordEnd(l.Code(), at+1)) // its offset shifts too
		}
	case text == "rbp based frame":
		b.FramePointer = true
	case strings.HasPrefix(text, "Lcl frame size"):
		size, _ := numberAfter(text, "=")
		b.FrameBytes = int(size)
	case strings.Contains(text, "fgCalledCount"):
		l.cutAt("fgCalledCount") // it varies from run to run
	case isDigit(text[0]) && strings.Contains(text, " inlinees"):
		b.Inlinees = 0
		for part := range strings.SplitSeq(text, ";") {
			n, _ := numberAfter(part, "")
			b.Inlinees += int(n)
		}
	}
}

// readLocal reads a row such as "V07 loc6 [V07,T02] (12, 147) struct (16) [rbp-0x48] notes".
func (b *Body) readLocal(i int, text string) {
	l, v := &b.Lines[i], Local{Line: i}
	word := func() string {
		start := skipBlanks(text, 0)
		end := wordEnd(text, start)
		w := text[start:end]
		text = text[end:]
		return w
	}
	word()
	v.Name = word()
	var ok bool
	if _, text, ok = strings.Cut(text, ")"); !ok {
		return
	}
	l.Kind, l.Start = LocalLine, l.End-int32(len(text))
	l.trim()
	if v.Type = word(); strings.HasPrefix(text, " (") {
		size, _ := numberAfter(text, "(")
		v.Bytes = int(size)
		_, text, _ = strings.Cut(text, ")")
	} else {
		word()
	}
	v.Home = word()
	b.Locals = append(b.Locals, v)
}

func (l *Line) readInstruction() {
	l.Kind = InstructionLine
	// Code bytes are in upper case, and mnemonics are not.
	for isUpperHex(l.Text[l.Start]) {
		word := l.Mnemonic()
		if len(word)%2 != 0 || len(word) == len(l.Code()) || !all(word, isUpperHex) {
			break
		}
		l.Start += int32(len(word))
		l.trim()
	}
	if at := strings.IndexByte(l.Code(), ';'); at >= 0 && isStatistics(l.Code()[at:]) {
		l.cutAt(";;")
	}
	switch name := l.Mnemonic(); name {
	case "align", "":
		l.Kind = Noise
	case "call", "bl", "blr":
		l.Flow = Call
	case "jmp", "b", "br":
		l.Flow = Jump
	case "tail.jmp", "rex.jmp":
		l.Flow = Tail
	case "ret":
		l.Flow = Return
	case "int3", "ud2", "brk", "brk_unix", "brk_windows":
		l.Flow = Stop
	case "cbz", "cbnz", "tbz", "tbnz", "beq", "bne", "bhs", "blo", "bmi", "bpl", "bvs", "bvc", "bhi", "bls", "bge", "blt", "bgt", "ble":
		l.Flow = Branch
	default:
		if strings.HasPrefix(name, "j") {
			l.Flow = Branch
		}
	}
}

func isUpperHex(c byte) bool { return isDigit(c) || c-'A' < 6 }

func isCodeLabel(word string) bool {
	rest, ok := strings.CutPrefix(word, "G_M")
	if !ok {
		return false
	}
	hash, number, _ := strings.Cut(rest, "_IG")
	return all(hash, isDigit) && all(number, isDigit)
}

func isDataLabel(word string) bool {
	return strings.HasPrefix(word, "RWD") && all(word[3:], isDigit)
}

// target returns the block that a line names first, or -1.
func (b *Body) target(l *Line) int {
	code := l.Code()
	start := find(code, "G_M", 0)
	return b.BlockNamed(code[start:identifierEnd(code, start)])
}

func (b *Body) linkRyuJIT() {
	var cases Block
	for i := range b.Lines {
		if l := &b.Lines[i]; l.Kind == DataLine {
			cases.link(b.target(l))
		}
	}
	b.Cases = cases.Succs
	for n := range b.Blocks {
		block, open := &b.Blocks[n], true
		for i := block.First; i < block.End; i++ {
			l := &b.Lines[i]
			if l.Kind != InstructionLine {
				continue
			}
			if l.Flow == Branch || l.Flow == Jump {
				l.Target = int32(b.target(l))
				block.link(int(l.Target))
			}
			if l.Flow == Jump && l.Target < 0 {
				l.Flow = Tail
				if len(b.Cases) > 0 && b.Callee(i) == "" {
					l.Flow = Switch
					for _, c := range b.Cases {
						block.link(c)
					}
				}
			}
			open = l.Flow.FallsThrough() && !b.throws(l)
		}
		if open && n+1 < len(b.Blocks) {
			block.link(n + 1)
		}
	}
}

// throws reports whether a line is one of ilk's calls that do not return.
func (b *Body) throws(l *Line) bool {
	return b.Format == Ilk && l.Flow == Call && (strings.Contains(l.Text, "; throw ") || strings.Contains(l.Text, "; trap: "))
}
