package csharp

import (
	"cmp"
	"encoding/binary"
	"slices"
	"strconv"
	"strings"

	"github.com/ilk/ilk/internal/metadata"
	"github.com/ilk/ilk/internal/types"
)

// An Enum has the names of an enum type's values.
type Enum struct {
	Flags, Signed bool
	// Values is in rising order of bits.
	Values []EnumValue
}

// An EnumValue's Bits are extended by their sign, if the enum has one.
type EnumValue struct {
	Name string
	Bits uint64
}

// EnumOf describes the enum t.
func EnumOf(t *types.Type) *Enum {
	signed := []metadata.ElementType{metadata.ElemI1, metadata.ElemI2, metadata.ElemI4, metadata.ElemI8, metadata.ElemI}
	e := &Enum{Flags: t.HasAttribute("System", "FlagsAttribute"), Signed: slices.Contains(signed, t.Underlying().Element())}
	spare := 64 - 8*t.Underlying().Shape().Size
	for _, f := range t.Fields() {
		constant, ok := t.Module.Image.ConstantOf(f.Token)
		if !ok {
			continue
		}
		var word [8]byte
		copy(word[:], constant.Value)
		bits := binary.LittleEndian.Uint64(word[:])
		if e.Signed {
			bits = uint64(int64(bits<<spare) >> spare)
		}
		e.Values = append(e.Values, EnumValue{f.Name, bits})
	}
	slices.SortStableFunc(e.Values, func(a, b EnumValue) int { return cmp.Compare(a.Bits, b.Bits) })
	return e
}

// Parse takes a name in any letter case or, for flags, any number of them between commas.
func (e *Enum) Parse(text string) (bits uint64, ok bool) {
	names := []string{text}
	if e.Flags && (text == "" || text == "0") {
		return 0, true
	} else if e.Flags {
		names = strings.Split(text, ",")
	}
	for _, name := range names {
		i := Match(e.Values, strings.TrimSpace(name), func(v EnumValue) string { return v.Name })
		if i < 0 {
			return 0, false
		}
		bits |= e.Values[i].Bits
	}
	return bits, true
}

// Number writes a value in digits.
func (e *Enum) Number(bits uint64) string {
	if e.Signed {
		return strconv.FormatInt(int64(bits), 10)
	}
	return strconv.FormatUint(bits, 10)
}

// Format does as Enum.ToString: a value that has no name is written as a number.
func (e *Enum) Format(bits uint64) string {
	i, named := slices.BinarySearchFunc(e.Values, bits, func(v EnumValue, bits uint64) int { return cmp.Compare(v.Bits, bits) })
	if named {
		return e.Values[i].Name
	}
	var names []string
	rest := bits
	for _, v := range slices.Backward(e.Values) {
		if e.Flags && v.Bits != 0 && rest&v.Bits == v.Bits {
			names, rest = append(names, v.Name), rest&^v.Bits
		}
	}
	if rest != 0 || names == nil {
		return e.Number(bits)
	}
	slices.Reverse(names)
	return strings.Join(names, ", ")
}
