package compare

import (
	"cmp"
	"slices"
	"strings"

	"github.com/ilk/ilk/internal/listing/read"
)

// A variable in the frame may move, but a field may not move within it. So the
// name goes to the variable, and the offset in it is part of a line's shape.

type access uint8

const (
	loaded access = 1 << iota
	stored
	addressed
	declared
	cleared // with its neighbours, by the prolog
)

// mention is a word that names a slot.
type mention struct {
	*word
	bytes int32
	how   access
}

// nameSlots finds the variables. Their bounds come from the variable table if
// there is one, and otherwise from accesses that overlap.
func (s *side) nameSlots() {
	s.slots = s.appendMentions(s.slots[:0])
	mentions := s.slots
	slices.SortFunc(mentions, func(a, b mention) int { return cmp.Or(cmp.Compare(a.Reg, b.Reg), cmp.Compare(a.Offset, b.Offset)) })
	var owner *word // the start of a struct whose address is taken and whose size is unknown
	for len(mentions) > 0 {
		start, n, how := mentions[0].word, 0, access(0)
		for end := start.Offset + 1; n < len(mentions) && mentions[n].Reg == start.Reg && mentions[n].Offset < end; n++ {
			end, how = max(end, mentions[n].Offset+mentions[n].bytes), how|mentions[n].how
		}
		// What is only read or only written has its other end elsewhere.
		halfSeen := how&addressed == 0 && how&(loaded|stored) != loaded|stored
		if owner != nil && owner.Reg == start.Reg && halfSeen && how&declared == 0 && how != cleared {
			start = owner
		} else {
			start.name = s.newName(mix(uint64(start.Reg), uint64(start.Offset)))
			isArgument := start.Reg == read.RSP || start.Offset >= 0
			if halfSeen && (isArgument && how&declared == 0 || how == loaded) || start.Reg == read.RBP && start.Offset >= 0 {
				s.pin(start.name)
			}
			if owner = nil; how&(addressed|declared) == addressed {
				owner = start
			}
		}
		for _, m := range mentions[:n] {
			m.name, m.within = start.name, m.Offset-start.Offset
		}
		mentions = mentions[n:]
	}
}

func (s *side) appendMentions(list []mention) []mention {
	locals := s.Locals
	for _, line := range s.lines {
		l, words := &s.Lines[line], s.wordsOf(line)
		for i := range words {
			if words[i].Kind != read.Slot {
				continue
			}
			m := mention{word: &words[i], how: loaded}
			switch l.Kind {
			case read.LocalLine:
				for locals[0].Line < int(line) {
					locals = locals[1:]
				}
				if locals[0].Name == "OutArgs" {
					continue
				}
				m.how, m.bytes = declared, int32(locals[0].Bytes)
			case read.InstructionLine:
				if !m.readAccess(l, words[:i]) {
					continue
				}
			}
			list = append(list, m)
		}
	}
	return list
}

// readAccess fills in m from the words before it. It reports false if the slot
// is no variable, as when the frame pointer is set.
func (m *mention) readAccess(l *read.Line, before []word) bool {
	isFirst := true
	for _, w := range before {
		switch text := l.Text[w.Start:w.End]; {
		case w.Kind == read.Keyword:
			m.bytes = max(m.bytes, widthOf(text))
		case w.Kind == read.Register && w.name == literal:
			return false
		case w.Kind == read.Comment:
			return true
		case text == ",":
			isFirst = false
		}
	}
	switch mnemonic := l.Mnemonic(); {
	case strings.EqualFold(mnemonic, "lea"):
		m.how, m.bytes = addressed, 0
	case isFirst && l.Block == 0 && m.bytes >= 16:
		m.how, m.bytes = cleared, 0
	case isFirst && (strings.Contains(mnemonic, "mov") || strings.HasPrefix(mnemonic, "MOV")):
		m.how = stored
	}
	return true
}

func widthOf(keyword string) int32 {
	switch keyword {
	case "word":
		return 2
	case "dword":
		return 4
	case "qword":
		return 8
	case "xmmword":
		return 16
	case "ymmword":
		return 32
	case "zmmword":
		return 64
	}
	return 1 // a reference is as wide as the machine's words, and is never accessed in part
}
