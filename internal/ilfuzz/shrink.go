package ilfuzz

import (
	"cmp"
	"slices"
)

// Shrink simplifies p for as long as fails holds for its text. A few attempts are not valid programs,
// such as a rethrow that has lost its handler: fails must tell those from the failure it looks for.
func (p *Program) Shrink(fails func(text string) bool) {
	s := shrinker{program: p, fails: fails, text: p.Text()}
	for before := ""; before != s.text; {
		before = s.text
		// Callers are declared last, and each cut in one may drop whole callees.
		for _, d := range slices.Backward(p.decls) {
			if p.used()[d] != "" {
				s.shrink(d.text)
			}
		}
	}
}

type shrinker struct {
	program *Program
	fails   func(string) bool
	text    string
}

func (s *shrinker) shrink(n *node) {
	if n.sort != "" {
		if n.String() == seq(n.least).String() || s.try(n, []any{n.least}) {
			return
		}
		for _, inner := range n.nearest(n.sort) {
			if len(inner.String()) > len(n.least)+1 && s.try(n, inner.parts) {
				s.shrink(n)
				return
			}
		}
	}
	var children []*node
	for _, part := range n.parts {
		if child, ok := part.(*node); ok {
			children = append(children, child)
		}
	}
	slices.SortStableFunc(children, func(a, b *node) int { return cmp.Compare(len(b.String()), len(a.String())) })
	for _, child := range children {
		s.shrink(child)
	}
}

// try gives n other parts, and keeps them if the program still fails.
func (s *shrinker) try(n *node, parts []any) bool {
	old := n.parts
	n.parts = parts
	text := s.program.Text()
	if text != s.text && !s.fails(text) {
		n.parts = old
		return false
	}
	s.text = text
	return true
}

// nearest returns the outermost nodes of a sort below n.
func (n *node) nearest(sort string) (found []*node) {
	for _, part := range n.parts {
		if child, ok := part.(*node); ok && child.sort == sort {
			found = append(found, child)
		} else if ok {
			found = append(found, child.nearest(sort)...)
		}
	}
	return found
}
