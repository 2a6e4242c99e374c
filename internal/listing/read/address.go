package read

import (
	"slices"
	"strconv"
	"strings"
	"sync"
)

// mayBeAddress tells the numbers that could be addresses, by where each runtime puts things.
func (s *scanner) mayBeAddress(start, end int) bool {
	if end-start < len("0x10000") {
		return false
	}
	n, err := strconv.ParseUint(s.text[start+2:end], 16, 47)
	switch {
	case err != nil || s.line.Kind == DataLine:
		return false
	case s.Format == C2:
		return n > 0xFFFF && (start == 0 || s.text[start-1] != '#')
	case s.Format == Ilk:
		return n >= 1<<28 && s.isNamed(start, end)
	case n&0xFFFFFF == 0 || n&0xFFFFF == 0xFFFFF:
		return false // a mask or a limit
	case n >= 0x7000_0000_0000:
		return true
	}
	// Windows puts heaps lower, and macOS everything.
	return strings.Contains(s.Machine, "Windows") && n >= 1<<40 || strings.Contains(s.Machine, "Apple") && n >= 1<<32
}

// isNamed reports whether one of ilk's numbers is an absolute operand, or has a name
// of its own in the comment. That names the memory operand first.
func (s *scanner) isNamed(start, end int) bool {
	_, names, _ := strings.Cut(s.text[end:], "; ")
	for _, t := range Words(s.text[:start], 0) {
		if word := s.text[t.Start:t.End]; strings.HasPrefix(word, "0x") && len(word) >= len("0x10000000") {
			_, names, _ = strings.Cut(names, ", ")
		}
	}
	return names != "" || start > 0 && s.text[start-1] == '['
}

// IsAddress reports whether an Address token is known to be one, and no constant that only looks so.
// RyuJIT's must be used as one, or else lie near one in the file that is, and not be used as a number.
func (b *Body) IsAddress(line int, t Token) bool {
	if b.Format != RyuJIT || b.IsCookie(line, t) {
		return true
	}
	if use := b.useOf(line, t); use != unknownUse {
		return use == asAddress
	}
	return b.File.addresses.hasNear(b.File, b.Value(line, t))
}

// IsCookie reports whether an Address token is the number that guards the frame against overruns.
func (b *Body) IsCookie(line int, t Token) bool { return b.Lines[line].Text[t.Start:t.End] == b.cookie }

// Value returns the number that an Address token spells.
func (b *Body) Value(line int, t Token) uint64 {
	n, _ := strconv.ParseUint(b.Lines[line].Text[t.Start:t.End], 0, 64) // it has been parsed before
	return n
}

type use uint8

const (
	unknownUse use = iota
	asAddress
	asNumber
)

// useOf follows a number from the register that it is loaded into, for as long as control can fall through.
func (b *Body) useOf(line int, t Token) use {
	const farthest = 40 // lines
	l := &b.Lines[line]
	before, tokens := l.Text[l.Start:t.Start], b.Tokens(nil, line)
	if strings.Count(before, "[") > strings.Count(before, "]") || strings.Contains(before, "reloc") || tokens[len(tokens)-1].Kind == Comment {
		return asAddress
	}
	if l.Mnemonic() != "mov" {
		return asNumber
	}
	var holds [RegCount]bool
	holds[tokens[1].Reg] = tokens[1].Kind == Register
	for i := line + 1; i < min(line+farthest, len(b.Lines)); i++ {
		if b.Lines[i].Kind != InstructionLine {
			continue
		}
		if use := b.follow(i, &holds); use != unknownUse || b.Lines[i].Flow != Next && b.Lines[i].Flow != Branch {
			return use
		}
	}
	return unknownUse
}

// follow says what an instruction does with the registers that hold a number, and notes where it goes.
func (b *Body) follow(line int, holds *[RegCount]bool) use {
	l, tokens := &b.Lines[line], b.Tokens(nil, line)
	code, mnemonic, reads := l.Code(), l.Mnemonic(), false
	copies := mnemonic == "mov" || mnemonic == "lea"
	for i, t := range tokens {
		if t.Kind != Register || !holds[t.Reg] || i == 1 && copies {
			continue
		}
		before := l.Text[l.Start:t.Start]
		inMemory := mnemonic != "lea" && strings.Count(before, "[") > strings.Count(before, "]")
		comparesTable := mnemonic == "cmp" && len(tokens) == 8 && tokens[4].Kind == Register // cmp qword ptr [rdi], rax
		if inMemory || comparesTable || l.Flow != Next || strings.Contains(code, "gword ptr") || strings.Contains(code, "bword ptr") {
			return asAddress
		}
		reads = true
	}
	switch {
	case l.Flow == Return && holds[RAX]:
		return useByType(strings.TrimSuffix(b.Name[strings.LastIndexByte(b.Name, ')')+1:], ":this"))
	case l.Flow == Call || l.Flow == Tail:
		if slices.ContainsFunc([]Reg{RDI, RSI, RDX, RCX, R8, R9}, func(r Reg) bool { return holds[r] }) && takesNoNumber(b.Callee(line)) {
			return asAddress
		}
	case reads && slices.Contains(arithmetic, mnemonic):
		return asNumber
	case len(tokens) > 1 && tokens[1].Kind == Register && mnemonic != "cmp" && mnemonic != "test":
		holds[tokens[1].Reg] = reads && (copies || mnemonic == "add" || strings.HasPrefix(mnemonic, "cmov"))
	}
	return unknownUse
}

var arithmetic = []string{"and", "andn", "or", "imul", "mul", "mulx", "div", "idiv", "shl", "shr", "sar", "shlx", "shrx", "sarx", "bt"}

func useByType(typ string) use {
	switch typ = strings.TrimPrefix(typ, ":"); typ {
	case "long", "ulong":
		return asNumber
	case "byref", "ptr", "System.String", "System.Object", "System.Type", "System.__Canon":
		return asAddress
	}
	if strings.HasSuffix(typ, "[]") {
		return asAddress
	}
	return unknownUse
}

// takesNoNumber reports whether no parameter of a callee could be a number of 64 bits.
func takesNoNumber(callee string) bool {
	_, parameters, signed := strings.Cut(callee[:strings.LastIndexByte(callee, ')')+1], "(")
	if !signed {
		return strings.HasPrefix(callee, "CORINFO_HELP_")
	}
	for typ := range strings.SplitSeq(strings.TrimSuffix(parameters, ")"), ",") {
		if useByType(typ) != asAddress && !slices.Contains([]string{"", "bool", "char", "byte", "ubyte", "short", "ushort", "int", "uint"}, typ) {
			return false
		}
	}
	return true
}

// addressSpace holds the places of a file's numbers that are used as addresses, as far as it has been read for them.
type addressSpace struct {
	mu      sync.Mutex
	read    int // listings
	regions []uint64
}

const (
	regionBits = 32
	// nearRegions is how far apart one process's heaps may lie: the collector reserves 256 GB between them.
	nearRegions = 320 << 30 >> regionBits
)

func (s *addressSpace) hasNear(f *File, n uint64) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	near := func(region uint64) bool { return n>>regionBits+nearRegions-region <= 2*nearRegions }
	for !slices.ContainsFunc(s.regions, near) {
		if s.read == len(f.Listings) {
			return false
		}
		s.add(f.Listings[s.read].Body())
		s.read++
	}
	return true
}

func (s *addressSpace) add(b *Body) {
	for i := range b.Lines {
		if !strings.Contains(b.Lines[i].Text, " 0x") {
			continue
		}
		for _, t := range b.Tokens(nil, i) {
			if t.Kind != Address || b.IsCookie(i, t) {
				continue
			}
			if region := b.Value(i, t) >> regionBits; !slices.Contains(s.regions, region) && b.useOf(i, t) == asAddress {
				s.regions = append(s.regions, region)
			}
		}
	}
}
