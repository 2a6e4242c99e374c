package vm

import (
	"crypto/sha256"
	"strconv"
	"strings"
	"sync"
	"unicode/utf16"
	"unsafe"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/codeinfo"
	"github.com/ilk/ilk/internal/heap"
	"github.com/ilk/ilk/internal/link"
	"github.com/ilk/ilk/internal/native"
)

// internTable has one string for each text. That is a frozen one, unless the
// program interned a string of its own first: a handle then holds that.
type internTable struct {
	mu      sync.Mutex
	frozen  map[string]*frozenText
	handles map[string]native.Addr
}

// A frozenText that collectible code names first is a unit by itself, which its
// users keep. So it outlasts that code if it must, and keeps none of it.
type frozenText struct {
	symbol codeinfo.Symbol
	unit   *link.Unit
}

// textBytes is about what a frozenText and its entries take of Go's heap.
const textBytes = 128

// StringLiteral returns the interned string with the given text or, if that can move, the word that holds it.
func (rt *Runtime) StringLiteral(text []uint16) *codeinfo.Symbol {
	return rt.literalFor(rt.Permanent(), text)
}

func (g *Guest) literalFor(user *link.Unit, text []uint16) *codeinfo.Symbol {
	table, key := &g.interned, stringKey(text)
	table.mu.Lock()
	defer table.mu.Unlock()
	if handle := table.handles[key]; handle != 0 {
		return &codeinfo.Symbol{Kind: codeinfo.SymbolStatic, Addr: handle, Of: codeinfo.Name(strconv.Quote(string(utf16.Decode(text))))}
	}
	return g.frozenString(user, key, text)
}

// FrozenString returns a string that never moves or dies.
func (g *Guest) FrozenString(text string) abi.Object {
	chars := utf16.Encode([]rune(text))
	g.interned.mu.Lock()
	defer g.interned.mu.Unlock()
	return g.frozenString(g.Permanent(), stringKey(chars), chars).Addr
}

func (g *Guest) frozenString(user *link.Unit, key string, text []uint16) *codeinfo.Symbol {
	table := &g.interned
	if s := table.frozen[key]; s != nil && user.Keep(s.unit) {
		return &s.symbol
	} else if s != nil {
		delete(table.frozen, key) // its key is about to be freed with it
	}
	s, class := &frozenText{unit: user}, g.Loader.Known.String
	if user.Collectible() {
		s.unit = g.units.NewUnit(user)
		s.unit.OnFree(func() { table.remove(s) })
	}
	s.unit.Charge(textBytes)
	o := g.freeze(s.unit, class, class.Table().SizeFor(len(text)))
	*native.At[uint32](o + abi.LengthOffset) = uint32(len(text))
	copy(abi.Chars(o), text)
	if table.frozen == nil {
		table.frozen = map[string]*frozenText{}
	}
	s.symbol = codeinfo.Symbol{Kind: codeinfo.SymbolObject, Addr: o, Of: literal(o)}
	table.frozen[stringKey(abi.Chars(o))] = s
	return &s.symbol
}

// remove drops s, unless its text has been wanted again since it died.
func (table *internTable) remove(s *frozenText) {
	key := stringKey(abi.Chars(s.symbol.Addr))
	table.mu.Lock()
	defer table.mu.Unlock()
	if table.frozen[key] == s {
		delete(table.frozen, key)
	}
}

// Intern returns the interned string that equals s. If there is none, then with add s becomes it, and without the result is null.
func (t *Thread) Intern(s abi.Object, add bool) abi.Object {
	table, key := &t.interned, t.keyOf(s)
	table.mu.Lock()
	defer table.mu.Unlock()
	if handle := table.handles[key]; handle != 0 {
		return handle.Load()
	} else if frozen := table.frozen[key]; frozen != nil && !frozen.unit.Dead() {
		if add {
			t.Permanent().Keep(frozen.unit)
		}
		return frozen.symbol.Addr
	} else if !add {
		return 0
	}
	// t.NewHandle's exception would need the lock for its message.
	handle := t.heap.NewHandle(heap.Strong, s)
	if handle == 0 {
		return t.frozenString(t.Permanent(), key, abi.Chars(s)).Addr
	}
	if table.handles == nil {
		table.handles = map[string]native.Addr{}
	}
	table.handles[strings.Clone(key)] = handle
	t.Charge(len(key))
	return s
}

// keyOf lets collections in while it reads a long string, which stays in place.
func (t *Thread) keyOf(s abi.Object) (key string) {
	text := abi.Chars(s)
	if len(text) <= longText {
		return stringKey(text)
	}
	t.Pin(s)
	t.Blocking(func() { key = stringKey(text) })
	return key
}

// literal names a frozen string in listings.
type literal abi.Object

func (l literal) String() string { return strconv.Quote(GoString(abi.Object(l))) }

// longText is the most characters that are hashed and compared under the table's lock.
const longText = 1 << 19

// stringKey returns a view of text, not a copy. For a long one it is a digest, of an odd length so that it equals no text.
func stringKey(text []uint16) string {
	bytes := native.BytesOfSlice(text)
	if len(text) > longText {
		digest := sha256.Sum256(bytes)
		return string(digest[:]) + "#"
	}
	return unsafe.String(unsafe.SliceData(bytes), len(bytes))
}
