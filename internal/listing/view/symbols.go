package view

import "github.com/ilk/ilk/internal/listing/read"

// symbol is something that a click can follow.
type symbol struct {
	Name string `json:"name"`
	// Line defines it, and Method is its listing. Either may be -1.
	Line   int `json:"line"`
	Method int `json:"method"`
	// Homes has the register or the slots of a variable, whose uses are marked with its own.
	Homes []int `json:"homes,omitempty"`
}

// symbols numbers the symbols of a listing, from 1.
type symbols struct {
	*read.Body
	list     []symbol
	index    map[symbolKey]int
	frame    []frameLocal
	methodOf func(name string) int
}

type symbolKey struct {
	kind   read.TokenKind
	name   string
	reg    read.Reg
	offset int32
}

// frameLocal is a variable that lives in the frame.
type frameLocal struct {
	variable int
	home     read.Token
	bytes    int
}

func newSymbols(b *read.Body, methodOf func(string) int) *symbols {
	s := &symbols{Body: b, list: []symbol{{Line: -1, Method: -1}}, index: map[symbolKey]int{}, methodOf: methodOf}
	for _, local := range b.Locals {
		number, ok := variableOf(&b.Lines[local.Line])
		if !ok {
			continue
		}
		variable := s.of(local.Line, number)
		s.list[variable].Line = local.Line
		for _, t := range b.Tokens(nil, local.Line) {
			if t.Kind == read.Slot {
				s.frame = append(s.frame, frameLocal{variable, t, max(local.Bytes, 1)})
				break
			}
			if t.Kind == read.Register {
				home := s.of(local.Line, t)
				s.list[variable].Homes = []int{home}
				break
			}
		}
	}
	return s
}

// variableOf finds the number, such as V07, that opens a row of the variable table.
func variableOf(l *read.Line) (read.Token, bool) {
	if l.Kind == read.LocalLine {
		for _, t := range read.Words(l.Text, 0) {
			if l.Text[t.Start] == 'V' {
				t.Kind = read.Variable
				return t, true
			}
		}
	}
	return read.Token{}, false
}

// of returns the symbol that a token names, or 0.
func (s *symbols) of(line int, t read.Token) int {
	l := &s.Lines[line]
	name, key := l.Text[t.Start:t.End], symbolKey{kind: t.Kind}
	switch t.Kind {
	case read.Label, read.Variable, read.Symbol:
		key.name = name
	case read.Register, read.Slot:
		key.reg, key.offset = t.Reg, t.Offset
	default:
		return 0
	}
	id, known := s.index[key]
	if !known {
		id = len(s.list)
		s.index[key] = id
		s.list = append(s.list, symbol{Name: name, Line: -1, Method: -1})
		s.define(id, t)
	}
	if t.Kind == read.Label && l.Kind == read.DataLine && t.Start == l.Start && s.list[id].Line < 0 {
		s.list[id].Line = line
	}
	return id
}

func (s *symbols) define(id int, t read.Token) {
	sym := &s.list[id]
	switch t.Kind {
	case read.Label:
		if block := s.BlockNamed(sym.Name); block >= 0 {
			sym.Line = s.Blocks[block].First
		}
	case read.Symbol:
		sym.Method = s.methodOf(sym.Name)
	case read.Slot:
		// A promoted field lies inside its struct, and is the better answer.
		smallest := 0
		for _, local := range s.frame {
			if within := int(t.Offset - local.home.Offset); t.Reg == local.home.Reg && within >= 0 && within < local.bytes {
				variable := &s.list[local.variable]
				variable.Homes = append(variable.Homes, id)
				if smallest == 0 || local.bytes < smallest {
					sym.Line, smallest = variable.Line, local.bytes
				}
			}
		}
	}
}
