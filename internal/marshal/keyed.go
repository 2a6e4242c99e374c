package marshal

import (
	"cmp"
	"fmt"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/csharp"
	"github.com/ilk/ilk/internal/plain"
	"github.com/ilk/ilk/internal/types"
)

// A map with string keys can stand for a record, and a struct for a dictionary.

// mapAsRecordIn plans anew for each set of keys.
func (b *Binder) mapAsRecordIn(p *inbound, s *plain.Shape, to *types.Type) {
	type outcome struct {
		*record
		err error
	}
	var plans lately[string, outcome]
	value, null := s.Elem.Fields[1].Shape, b.inbound(nullShape, to)
	p.cost = textFit
	p.read = func(c *conversion) (cell, error) {
		count := c.Count()
		if count < 0 {
			return c.take(null)
		}
		keys, ahead := &plain.Shape{Kind: plain.Struct, Name: s.Name}, c.Reader
		var identity plain.Message
		for range count {
			key := string(ahead.Text())
			keys.Fields = append(keys.Fields, plain.Field{Name: key, Shape: value})
			identity.AppendString(key)
			b.skip(&ahead, value)
		}
		plan := plans.get(b, string(identity.Data), func() outcome {
			r, err := b.newRecord(keys, to)
			if err == nil {
				r.keyed = true
			}
			return outcome{r, err}
		})
		if plan.err != nil {
			return 0, plan.err
		}
		return plan.reader()(c)
	}
}

// keyedByName returns the dictionary interface of a framework's collection whose keys are strings, or nil.
func keyedByName(t *types.Type) *types.Type {
	face := cmp.Or(csharp.Implemented(t, csharp.Collections, "IReadOnlyDictionary`2"), csharp.Implemented(t, csharp.Collections, "IDictionary`2"))
	if face == nil || face.Args[0] != t.Loader().Known.String || !csharp.IsFrameworkCollection(t) {
		return nil
	}
	return face
}

// mapAsStructOut looks up the name of each field.
func (b *Binder) mapAsStructOut(fields []plain.Field, dictionary *types.Type) (writer, error) {
	plans := make([]*outbound, len(fields))
	for i, f := range fields {
		plans[i] = b.outbound(f.Shape, dictionary.Args[1])
		if plans[i].err != nil {
			return nil, plain.Within("field "+f.Name, plans[i].err)
		}
	}
	lookUp := b.invoker(dictionary.Method("TryGetValue", 2))
	return func(c *conversion, value cell) error {
		o := c.keep(value)
		found := c.keep(c.t.NewArray(dictionary.Args[1].Vector(), 1, 0))
		for i, f := range fields {
			key := c.t.NewString(f.Name)
			if byte(lookUp.call(c, *o, key, *found)) == 0 {
				return fmt.Errorf("the dictionary has no key %s", f.Name)
			}
			if err := c.give(plans[i], c.load(plans[i].variable, found, abi.ElementsOffset)); err != nil {
				return plain.Within("field "+f.Name, err)
			}
		}
		return nil
	}, nil
}

// structAsMapIn makes a dictionary whose keys are the names of the fields.
func (b *Binder) structAsMapIn(p *inbound, s *plain.Shape, to, entry *types.Type) error {
	fields, _ := fieldsFor(s, to, nil) // only a tuple fails
	plans := make([]*inbound, len(fields))
	for i, f := range fields {
		plans[i] = b.inbound(f.Shape, entry.Args[1])
		if plans[i].err != nil && !f.Shadowed {
			return plain.Within("field "+f.Name, plans[i].err)
		}
	}
	collect, pairs, newPair := b.collector(to, entry), variableOf(entry), b.invoker(entry.Method(".ctor", 2))
	if collect == nil {
		return cannotUse(s, to)
	}
	p.cost = textFit
	p.read = func(c *conversion) (cell, error) {
		array, count := c.keep(c.t.NewArray(entry.Vector(), len(fields), 0)), 0
		for i, f := range fields {
			if f.OmitZero && !c.Bool() {
				continue
			}
			if f.Shadowed {
				c.skip(&c.Reader, f.Shape)
				continue
			}
			value, err := c.take(plans[i])
			if err != nil {
				return 0, plain.Within("field "+f.Name, err)
			}
			args := c.cells(3)
			c.hold(&args[2], plans[i].variable, value)
			c.hold(&args[1], newPair.params[1], c.t.NewString(f.Name))
			made := newPair.construct(c, entry, args)
			c.store(pairs, elementAt(*array, count), made)
			count++
		}
		return collect(c, c.truncated(array, count)), nil
	}
	return nil
}
