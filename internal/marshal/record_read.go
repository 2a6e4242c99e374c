package marshal

import (
	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/plain"
)

// takeParts reads every part before any guest code of this record's runs. A part that is absent has a zero in given.
func (r *record) takeParts(c *conversion, args []cell) (values, given []cell, err error) {
	values, given = c.cells(len(r.parts)), c.cells(len(r.parts))
	for i := range r.parts {
		p, into := &r.parts[i], &values[i]
		if r.keyed {
			c.Text()
		}
		switch {
		case p.OmitZero && !c.Bool():
			if p.required {
				return nil, nil, r.lacking(p.Name)
			}
			continue
		case p.plan == nil:
			c.skip(&c.Reader, p.Shape)
			continue
		case p.arg > 0:
			into = &args[p.arg]
		}
		value, err := c.take(p.plan)
		if err != nil {
			return nil, nil, plain.Within("field "+p.Name, err)
		}
		c.hold(into, p.plan.variable, value)
		given[i] = 1
	}
	return values, given, nil
}

func (r *record) setParts(c *conversion, o *abi.Object, values, given []cell) {
	for i := range r.parts {
		if p := &r.parts[i]; p.set != nil && given[i] != 0 {
			p.set(c, o, values[i])
		}
	}
}

func (r *record) readDirectly(c *conversion) (cell, error) {
	o := c.keep(c.t.New(r.class))
	for i := range r.parts {
		p := &r.parts[i]
		if r.keyed {
			c.Text()
		}
		if p.move.in(&c.Reader, o.Add(p.offset)) {
			continue
		}
		value, err := c.take(p.plan)
		if err != nil {
			return 0, plain.Within("field "+p.Name, err)
		}
		c.store(p.plan.variable, o.Add(p.offset), value)
	}
	return *o, nil
}

func (r *record) reader() func(*conversion) (cell, error) {
	if r.direct {
		return r.readDirectly
	}
	return r.read
}

func (r *record) read(c *conversion) (cell, error) {
	args := c.cells(1 + len(r.args))
	values, given, err := r.takeParts(c, args)
	if err != nil {
		return 0, err
	}
	for i := range r.args {
		if arg := &r.args[i]; arg.part < 0 || given[arg.part] == 0 {
			c.hold(&args[i+1], arg.variable, arg.otherwise(c))
		}
	}
	o := c.keep(r.create(c, args))
	r.setParts(c, o, values, given)
	return *o, nil
}
