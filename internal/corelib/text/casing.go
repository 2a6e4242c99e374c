package text

import (
	"unicode"

	"github.com/ilk/ilk/internal/ilgen"
	"github.com/ilk/ilk/internal/native"
	"github.com/ilk/ilk/internal/normalize"
	"github.com/ilk/ilk/internal/types"
	"github.com/ilk/ilk/internal/vm"
)

// A casing is Unicode's simple case mapping, with exceptions.
type casing struct{ toLower, toUpper map[rune]rune }

// changeCaseIL is ChangeCase(source, length, destination, capacity, toUpper). The class library calls that even for
// one character, so all but surrogates go through a table: the lower case of each unit, and then the upper.
const changeCaseIL = `
	call $tables; stloc $table; ldarg $toUpper; brfalse test
	ldloc $table; ldc.i4 0x20000; add; stloc $table; br test

	unit: ldarg $source; ldloc $offset; add; ldind.u2; stloc $unit
	ldloc $unit; ldc.i4 0xF800; and; ldc.i4 0xD800; beq surrogate
	ldarg $destination; ldloc $offset; add; ldloc $table; ldloc $unit; ldc.i4.2; mul; add; ldind.u2; stind.i2
	ldloc $offset; ldc.i4.2; add; stloc $offset
	test: ldloc $offset; ldarg $length; conv.i; ldc.i4.2; mul; blt unit
	ret

	surrogate: ldarg $source; ldarg $length; ldarg $destination; ldarg $capacity; ldarg $toUpper; call $change; ret`

func bindCasing(b *vm.Bindings) {
	for _, name := range [...]string{"ChangeCase", "ChangeCaseInvariant", "ChangeCaseTurkish"} {
		b.IL("::"+prefix+name, func(g *vm.Guest, m *types.Method, code *ilgen.Builder) {
			casing, known := casingOf(name), &g.Loader.Known
			code.Emit(changeCaseIL, ilgen.Named{
				"source": 0, "length": 1, "destination": 2, "capacity": 3, "toUpper": 4,
				"table": code.Local(known.IntPtr), "offset": code.Local(known.IntPtr), "unit": code.Local(known.Int32),
				"tables": g.Table(name, casing.tables), "change": g.NewFunc(m.Owner, "<"+name+">", m.Sig(), casing.change),
			})
		})
	}
	b.Import(prefix+"InitOrdinalCasingPage", func(c *vm.Call) {
		// An ordinal comparison takes no other letter for an ASCII one.
		page, casing := native.Slice[uint16](c.Addr(1), pageSize), casing{toUpper: map[rune]rune{'ı': 'ı', 'ſ': 'ſ'}}
		for i := range page {
			page[i] = uint16(casing.of(rune(c.Int(0)*pageSize+i), true))
		}
	})
}

func casingOf(function string) casing {
	switch function {
	case "ChangeCaseInvariant":
		return casing{map[rune]rune{'İ': 'İ'}, map[rune]rune{'ı': 'ı'}}
	case "ChangeCaseTurkish":
		return casing{map[rune]rune{'I': 'ı'}, map[rune]rune{'i': 'İ'}}
	}
	return casing{}
}

func (k casing) of(r rune, upper bool) rune {
	exceptions, usual := k.toLower, unicode.ToLower
	if upper {
		exceptions, usual = k.toUpper, unicode.ToUpper
	}
	if changed, found := exceptions[r]; found {
		return changed
	}
	return usual(r)
}

func (k casing) tables() []byte {
	var table [2][1 << 16]uint16
	for unit := range table[0] {
		table[0][unit], table[1][unit] = uint16(unit), uint16(unit)
	}
	for _, cased := range unicode.CaseRanges {
		for r := rune(cased.Lo); r <= min(rune(cased.Hi), 0xFFFF); r++ {
			table[0][r], table[1][r] = uint16(k.of(r, false)), uint16(k.of(r, true))
		}
	}
	return native.BytesOf(&table)
}

func (k casing) change(c *vm.Call) {
	source, out := units(c, 0), units(c, 2)[:0]
	inProportion(c, len(source), func() {
		for i := 0; i < len(source); {
			r, next := normalize.Decode(source, i)
			out, i = normalize.Encode(out, k.of(r, c.Bool(4))), next
		}
	})
}
