package marshal

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/ilk/ilk/internal/csharp"
	"github.com/ilk/ilk/internal/plain"
	"github.com/ilk/ilk/internal/types"
)

// An enum has the names of an enum type's values.
type enum struct {
	typ   *types.Type
	kind  plain.Kind
	flags bool
	// values is in rising order.
	values []enumValue
}

type enumValue struct {
	name string
	bits uint64
}

func enumOf(t *types.Type) *enum {
	e := &enum{typ: t, kind: scalarKind(t), flags: t.HasAttribute("System", "FlagsAttribute")}
	for _, f := range t.Fields() {
		if constant, ok := t.Module.Image.ConstantOf(f.Token); ok {
			r := plain.Reader{Data: constant.Value}
			e.values = append(e.values, enumValue{f.Name, r.Scalar(e.kind)})
		}
	}
	slices.SortStableFunc(e.values, func(a, b enumValue) int { return cmp.Compare(a.bits, b.bits) })
	return e
}

// parse takes a name in any letter case or, for flags, any number of them between commas.
func (e *enum) parse(text string) (value cell, err error) {
	names := []string{text}
	if e.flags && (text == "" || text == "0") {
		return 0, nil
	} else if e.flags {
		names = strings.Split(text, ",")
	}
	for _, name := range names {
		i := csharp.Match(e.values, strings.TrimSpace(name), func(v enumValue) string { return v.name })
		if i < 0 {
			return 0, fmt.Errorf("the enum %s has no value %.40q", csharp.Name(e.typ), name)
		}
		value |= cell(e.values[i].bits)
	}
	return value, nil
}

func (e *enum) write(c *conversion, value cell) error {
	c.out.AppendString(e.format(e.kind.Extend(uint64(value))))
	return nil
}

// format does as Enum.ToString: a value that has no name is written as a number.
func (e *enum) format(bits uint64) string {
	if i, named := slices.BinarySearchFunc(e.values, bits, func(v enumValue, bits uint64) int { return cmp.Compare(v.bits, bits) }); named {
		return e.values[i].name
	}
	var names []string
	rest := bits
	for _, v := range slices.Backward(e.values) {
		if e.flags && v.bits != 0 && rest&v.bits == v.bits {
			names, rest = append(names, v.name), rest&^v.bits
		}
	}
	if rest != 0 || names == nil {
		return number{e.kind, bits}.String()
	}
	slices.Reverse(names)
	return strings.Join(names, ", ")
}
