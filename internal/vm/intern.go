package vm

import (
	"encoding/binary"
	"strconv"
	"sync"
	"unicode/utf16"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/codeinfo"
	"github.com/ilk/ilk/internal/heap"
	"github.com/ilk/ilk/internal/native"
)

// internTable has one string for each text. That is a frozen one, unless the
// program interned a string of its own first: a handle then holds that.
type internTable struct {
	mu      sync.Mutex
	frozen  map[string]*codeinfo.Symbol
	handles map[string]native.Addr
}

// StringLiteral returns the interned string with the given text or, if that can move, the word that holds it.
func (rt *Runtime) StringLiteral(text []uint16) *codeinfo.Symbol {
	table, key := &rt.interned, stringKey(text)
	table.mu.Lock()
	defer table.mu.Unlock()
	if handle := table.handles[key]; handle != 0 {
		return &codeinfo.Symbol{Kind: codeinfo.SymbolStatic, Addr: handle, Of: codeinfo.Name(strconv.Quote(string(utf16.Decode(text))))}
	}
	return rt.frozenString(key, text)
}

// FrozenString returns a string that never moves or dies.
func (rt *Runtime) FrozenString(text string) abi.Object {
	chars := utf16.Encode([]rune(text))
	rt.interned.mu.Lock()
	defer rt.interned.mu.Unlock()
	return rt.frozenString(stringKey(chars), chars).Addr
}

func (rt *Runtime) frozenString(key string, text []uint16) *codeinfo.Symbol {
	table := &rt.interned
	if s := table.frozen[key]; s != nil {
		return s
	}
	class := rt.Loader.Known.String
	o := rt.freeze(class, class.Table().SizeFor(len(text)))
	*native.At[uint32](o + abi.LengthOffset) = uint32(len(text))
	copy(abi.Chars(o), text)
	if table.frozen == nil {
		table.frozen = map[string]*codeinfo.Symbol{}
	}
	s := &codeinfo.Symbol{Kind: codeinfo.SymbolObject, Addr: o, Of: literal(o)}
	table.frozen[key] = s
	return s
}

// Intern returns the interned string that equals s. If there is none, then with add s becomes it, and without the result is null.
func (t *Thread) Intern(s abi.Object, add bool) abi.Object {
	table, key := &t.interned, stringKey(abi.Chars(s))
	table.mu.Lock()
	defer table.mu.Unlock()
	if handle := table.handles[key]; handle != 0 {
		return handle.Load()
	} else if frozen := table.frozen[key]; frozen != nil {
		return frozen.Addr
	} else if !add {
		return 0
	}
	// t.NewHandle's exception would need the lock for its message.
	handle := t.Heap.NewHandle(heap.Strong, s)
	if handle == 0 {
		return t.frozenString(key, abi.Chars(s)).Addr
	}
	if table.handles == nil {
		table.handles = map[string]native.Addr{}
	}
	table.handles[key] = handle
	t.Charge(len(key))
	return s
}

// literal names a frozen string in listings.
type literal abi.Object

func (l literal) String() string { return strconv.Quote(GoString(abi.Object(l))) }

func stringKey(text []uint16) string {
	key, _ := binary.Append(nil, binary.LittleEndian, text)
	return string(key)
}
