package ptx

import (
	"strconv"
	"strings"
	"unicode"

	"github.com/ilk/ilk/internal/codeinfo"
	"github.com/ilk/ilk/internal/jit/ir"
	"github.com/ilk/ilk/internal/native"
	"github.com/ilk/ilk/internal/types"
)

// A variable is a named piece of memory: a table of constants, an area of shared memory, or part of a frame.
type variable struct {
	name        string
	space       space
	size, align int
	data        []byte // of a table
	symbol      codeinfo.Symbol
}

func (v *variable) String() string { return v.name }

// variables has those of a module, and the names that are taken.
type variables struct {
	all   []*variable
	byKey map[any]*variable
	names map[string]bool
}

func newVariables() variables {
	return variables{byKey: map[any]*variable{}, names: map[string]bool{FaultName: true, reporterName: true, "WARP_SZ": true}}
}

// newName makes an identifier that nothing else has, of the letters and digits in two words.
func (vs *variables) newName(owner, member string) string {
	separates := func(r rune) bool { return r > unicode.MaxASCII || !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	base := strings.Join(strings.FieldsFunc(owner+" "+member, separates), "_")
	if !strings.Contains(base, "_") || !unicode.IsLetter(rune(base[0])) {
		// A single word could be a keyword.
		base = "ilk_" + base
	}
	name := base
	for n := 2; vs.names[name]; n++ {
		name = base + "_" + strconv.Itoa(n)
	}
	vs.names[name] = true
	return name
}

// variableFor returns the one variable that has the key. A new one is empty.
func (vs *variables) variableFor(key any, in space, owner, member string) *variable {
	if vs.byKey[key] == nil {
		v := &variable{name: vs.newName(owner, member), space: in, align: widestAccess}
		// The optimizer tells symbols apart by address, so they lie far from each other and from the host's.
		v.symbol = codeinfo.Symbol{Kind: codeinfo.SymbolStatic, Addr: native.Addr(1<<56 + len(vs.all)<<32), Of: v}
		vs.all, vs.byKey[key] = append(vs.all, v), v
	}
	return vs.byKey[key]
}

func (vs *variables) tableFor(key any, name string, data []byte) *variable {
	v := vs.variableFor(key, inGlobal, "table", name)
	v.data, v.size = data, len(data)
	return v
}

// variableOf returns what a Symbol is the address of, or nil if that is in the host's memory.
func (vs *variables) variableOf(v *ir.Value) *variable {
	switch of := v.Symbol().Of.(type) {
	case *variable:
		return of
	case *types.Field:
		if v.Symbol().Kind == codeinfo.SymbolStatic && of.HasRVA() {
			// Compilers name such a field by a long hash.
			const longest = 8
			return vs.tableFor(of, of.Name[:min(len(of.Name), longest)], of.Data())
		}
	}
	return nil
}
