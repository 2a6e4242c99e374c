package codeinfo

import (
	"fmt"

	"github.com/ilk/ilk/internal/native"
)

// SymbolKind says what lies at a runtime address.
type SymbolKind uint8

// The kinds of symbol.
const (
	SymbolType    SymbolKind = iota // a type handle
	SymbolCell                      // the word that holds a method's current code address
	SymbolEntry                     // a method's stable entry point
	SymbolStatic                    // a static field
	SymbolObject                    // an object outside the heap, such as a string literal
	SymbolCounter                   // an int32 that baseline code counts down
	SymbolHandle                    // a method's or field's handle
	// These are no addresses, but numbers that differ between runtimes.
	SymbolSelector     // a virtual method's key in dispatch tables
	SymbolThreadStatic // a field's offset from the thread block
	SymbolKindCount
)

func (k SymbolKind) String() string {
	return [SymbolKindCount]string{"type", "cell", "entry", "static", "object", "counter", "handle", "selector", "threadstatic"}[k]
}

// Symbol is a runtime address that never changes and is never in the heap.
// Two symbols are the same if their addresses are.
type Symbol struct {
	Kind SymbolKind
	Addr native.Addr
	// Of is the type, method, field or text that the address belongs to.
	Of fmt.Stringer
}

// IsVague reports whether s is of a template, so that linking may give it the address of another.
func (s *Symbol) IsVague() bool {
	of, ok := s.Of.(interface{ IsVague() bool })
	return ok && of.IsVague()
}

// Countdown is what the SymbolCounter of a method's calls, or of the turns of its loops, is of.
type Countdown struct {
	Method
	Loops bool
}

// Name is a plain name, for a symbol or method that has nothing behind it.
type Name string

func (n Name) String() string { return string(n) }
