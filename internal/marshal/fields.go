package marshal

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/ilk/ilk/internal/csharp"
	"github.com/ilk/ilk/internal/plain"
	"github.com/ilk/ilk/internal/types"
)

func memberName(m *csharp.Member) string { return m.Name }

func fieldName(f plain.Field) string {
	if f.Shadowed {
		return ""
	}
	return f.Name
}

// fieldsFor lists a Struct's fields under the names that they have for a guest type.
func fieldsFor(s *plain.Shape, guest *types.Type, members []*csharp.Member) (fields []plain.Field, err error) {
	has := func(f plain.Field) bool { return csharp.Match(members, f.Name, memberName) >= 0 }
	fields = flatten(s, has)
	if !csharp.IsTuple(guest) || !slices.ContainsFunc(fields, func(f plain.Field) bool { return !has(f) }) {
		return fields, nil
	}
	if len(fields) != len(csharp.TupleItems(guest)) {
		return nil, fmt.Errorf("%s has %d items, not %d", csharp.Name(guest), len(csharp.TupleItems(guest)), len(fields))
	}
	for i := range fields {
		fields[i].Name, fields[i].Shadowed = "Item"+strconv.Itoa(i+1), false
	}
	if last := csharp.MaxTupleArgs - 1; len(fields) > last {
		rest := &plain.Shape{Kind: plain.Struct, Name: s.Name, Fields: slices.Clone(fields[last:])}
		for i := range rest.Fields {
			rest.Fields[i].Name = ""
		}
		fields = append(fields[:last], plain.Field{Name: "Rest", Shape: rest})
	}
	return fields, nil
}

// flatten puts the fields of each embedded struct in its place, unless the guest has a member for the whole.
func flatten(s *plain.Shape, has func(plain.Field) bool) (fields []plain.Field) {
	var depths []int
	nearest := map[string]int{}
	var add func(s *plain.Shape, depth int)
	add = func(s *plain.Shape, depth int) {
		for _, f := range s.Fields {
			if f.Embedded && !has(f) {
				add(f.Shape, depth+1)
				continue
			}
			fields, depths = append(fields, f), append(depths, depth)
			if other, taken := nearest[f.Name]; !taken || depth < other {
				nearest[f.Name] = depth
			}
		}
	}
	add(s, 0)
	for i, depth := range depths {
		fields[i].Shadowed = depth > nearest[fields[i].Name]
	}
	return fields
}

// itemsShape returns a Struct that is written as the elements of a Slice are, with a field for each item of a tuple.
func itemsShape(s *plain.Shape, tuple *types.Type) *plain.Shape {
	fields := slices.Repeat([]plain.Field{{Shape: s.Elem}}, len(csharp.TupleItems(tuple)))
	return &plain.Shape{Kind: plain.Struct, Name: s.Name, Fields: fields}
}

// isRecord reports whether a Struct can stand for a type.
func isRecord(t *types.Type) bool {
	return t.Def != nil && t != t.Loader().Known.Object && scalarKind(t) == plain.Invalid && !isDecimal(t) && t != t.Loader().Known.String
}
