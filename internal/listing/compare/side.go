package compare

import (
	"hash/maphash"
	"strings"

	"github.com/ilk/ilk/internal/listing/read"
)

var seed = maphash.MakeSeed()

func hash(s string) uint64 { return maphash.String(seed, s) }

func mix(h, x uint64) uint64 {
	h = (h ^ x) * 0x9E3779B97F4A7C15
	return h ^ h>>29
}

// name is something that may be renamed: a label, an address, a variable in the
// frame, or the life of a value in a register.
type name struct {
	spelling uint64
	parent   int32 // names are joined as disjoint sets
	partner  int32 // on the other side, or -1
	// pinned is set if a convention gives the spelling its meaning.
	pinned bool
	read   bool
	// edited is set if a line that the other side lacks has the name.
	edited bool
	// address is set if it is known to be one.
	address bool
}

// word is a token with its name, or with literal or wildcard in place of one.
type word struct {
	read.Token
	name   int32
	within int32 // a slot's offset in its variable, or an address's in its four bytes
}

const (
	literal  = -1
	wildcard = -2
)

// side is a listing that is ready to be compared.
type side struct {
	*read.Body
	// lines has the indices of the lines that count. The aligner's indices are into this.
	lines []int32
	// shapes has a hash of each of those, without the spellings of names.
	shapes []uint64
	words  []word
	starts []int32 // in words, by line, and one more
	names  []name
	pages  []uint64 // that its addresses are in

	// These are here only so that their memory is used again.
	spelled map[string]int32
	runs    []run
	slots   []mention
}

func (s *side) wordsOf(line int32) []word { return s.words[s.starts[line]:s.starts[line+1]] }

// readVerbatim prepares for a comparison of the lines as they are written.
func (s *side) readVerbatim() {
	s.lines, s.shapes = s.lines[:0], s.shapes[:0]
	for i := range s.Lines {
		if l := &s.Lines[i]; l.Kind != read.Noise || s.Format != read.Text {
			s.lines, s.shapes = append(s.lines, int32(i)), append(s.shapes, hash(l.Text))
		}
	}
}

func (s *side) readCode() {
	s.words, s.starts, s.lines, s.names, s.pages = s.words[:0], s.starts[:0], s.lines[:0], s.names[:0], s.pages[:0]
	if clear(s.spelled); s.spelled == nil {
		s.spelled = map[string]int32{}
	}
	tokens, spelled, locals := make([]read.Token, 0, 16), s.spelled, s.Locals
	for i := range s.Lines {
		l := &s.Lines[i]
		s.starts = append(s.starts, int32(len(s.words)))
		if l.Kind == read.LocalLine {
			v := locals[0]
			if locals = locals[1:]; isTemporary(v) && !strings.HasPrefix(v.Home, "[") {
				continue // all that matters of it is in the code
			}
		} else if l.Kind == read.Noise {
			continue
		}
		s.lines = append(s.lines, int32(i))
		tokens = s.Tokens(tokens[:0], i)
		for k := range tokens {
			t := &tokens[k]
			text := l.Text[t.Start:t.End]
			if t.Kind == read.Keyword && text == "SHORT" {
				continue // it follows from the distance
			}
			s.words = append(s.words, word{name: literal})
			w := &s.words[len(s.words)-1]
			switch w.Token = *t; {
			case t.Kind == read.Variable, t.Kind == read.Register && l.Kind == read.LocalLine:
				w.name = wildcard
			case t.Kind == read.Label, t.Kind == read.Address:
				id, ok := spelled[text]
				if !ok {
					id = s.newName(hash(text))
					spelled[text] = id
				}
				w.name = id
				if t.Kind == read.Address && !s.IsCookie(i, *t) {
					s.judgeAddress(i, w)
				}
			}
		}
	}
	s.starts = append(s.starts, int32(len(s.words)))
	if c := conventionOf(s.Body); c != nil {
		s.nameRegisters(c)
		s.nameSlots()
	}
	s.shapes = s.shapes[:0]
	for _, line := range s.lines {
		s.shapes = append(s.shapes, s.shapeOf(line))
	}
}

// judgeAddress pins a number that only looks like an address. A real one keeps its alignment from run to run.
func (s *side) judgeAddress(line int, w *word) {
	n := &s.names[w.name]
	n.address = !n.pinned && s.IsAddress(line, w.Token)
	n.pinned = !n.address
	if s.Format != read.RyuJIT {
		return
	}
	const pageBytes = 4096
	value := s.Value(line, w.Token)
	w.within = int32(value % 4)
	if n.address {
		s.pages = append(s.pages, value/pageBytes)
	}
}

func isTemporary(v read.Local) bool {
	return strings.HasPrefix(v.Name, "tmp") || strings.HasPrefix(v.Name, "cse") || strings.HasPrefix(v.Name, "rat")
}

// shapeOf hashes a line, and replaces each name in it with that of its set.
func (s *side) shapeOf(line int32) uint64 {
	l, words := &s.Lines[line], s.wordsOf(line)
	h := uint64(l.Kind)
	for i := range words {
		w := &words[i]
		if w.name >= 0 {
			w.name = s.root(w.name)
		}
		h = mix(h, w.shape(l))
	}
	return h
}

func (w *word) shape(l *read.Line) uint64 {
	if w.name != literal {
		return uint64(w.Kind)<<56 | uint64(w.Width)<<32 | uint64(uint32(w.within))
	}
	text := l.Text[w.Start:w.End]
	if l.Kind == read.LocalLine && strings.HasPrefix(text, `"CSE #`) {
		text = `"` + strings.TrimLeft(text[len(`"CSE #`):], "0123456789")
	}
	if w.Kind == read.Comment {
		return commentShape(text)
	} else if len(text) > 8 {
		return hash(text)
	}
	var packed uint64
	for i := range len(text) {
		packed = packed<<8 | uint64(text[i])
	}
	return packed
}

// commentShape hashes a comment, whose spacing counts only between its first quote and its last.
func commentShape(text string) uint64 {
	first, end := max(strings.IndexAny(text, `"'`), 0), strings.LastIndexAny(text, `"'`)+1
	h := hash(text[first:end])
	for _, plain := range [...]string{text[:first], text[end:]} {
		for word := range strings.FieldsSeq(plain) {
			h = mix(h, hash(word))
		}
		h = mix(h, 0)
	}
	return h
}

func (s *side) newName(spelling uint64) int32 {
	id := int32(len(s.names))
	s.names = append(s.names, name{spelling: spelling, parent: id, partner: -1})
	return id
}

func (s *side) root(id int32) int32 {
	for s.names[id].parent != id {
		s.names[id].parent = s.names[s.names[id].parent].parent
		id = s.names[id].parent
	}
	return id
}

func (s *side) join(a, b int32) {
	to, from := &s.names[s.root(a)], &s.names[s.root(b)]
	from.parent, to.pinned, to.read = to.parent, to.pinned || from.pinned, to.read || from.read
}

func (s *side) pin(id int32) { s.names[s.root(id)].pinned = true }

// blockShapes returns a hash of each block, and where in lines each starts and the last ends.
func (s *side) blockShapes() (shapes []uint64, starts []int32) {
	for k, line := range s.lines {
		switch l := &s.Lines[line]; {
		case l.Kind == read.LabelLine:
			shapes, starts = append(shapes, s.shapes[k]), append(starts, int32(k))
		case l.Block >= 0:
			shapes[len(shapes)-1] = mix(shapes[len(shapes)-1], s.shapes[k])
		}
	}
	return shapes, append(starts, int32(len(s.lines)))
}
