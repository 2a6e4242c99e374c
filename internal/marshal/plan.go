package marshal

import (
	"errors"
	"fmt"
	"strings"
	"sync/atomic"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/csharp"
	"github.com/ilk/ilk/internal/plain"
	"github.com/ilk/ilk/internal/types"
	"github.com/ilk/ilk/internal/vm"
)

// The costs of conversions, by which overloads are ranked. Within a rank the
// widest number and the most derived class win.
const (
	exactFit   = 0
	resizeFit  = 32 // to another size of the same sort of number
	resignFit  = 64
	floatFit   = 96
	decimalFit = 112
	roundedFit = 120
	arrayFit   = 128 // plus the cost for an element
	looseFit   = 1024
	textFit    = 2048 // a string that is parsed
	noFit      = 1 << 20
)

type pair struct {
	shape *plain.Shape
	typ   *types.Type
}

// An inbound makes guest values of one type from values of one shape.
type inbound struct {
	*variable
	// err is set instead of the rest if no value can do.
	err  error
	cost int
	// judge, if set, gives the cost for the value that r starts with.
	judge func(c *conversion, r plain.Reader) int
	read  func(c *conversion) (cell, error)
	// update, which only some structs have, is read for a box that has a value already. It keeps what the shape lacks.
	update func(c *conversion, box *abi.Object) error
	// leaf says that read makes no roots, and uses no other plan.
	leaf bool
}

func (p *inbound) costOf(c *conversion, r plain.Reader) int {
	switch {
	case p.err != nil:
		return noFit
	case p.judge != nil:
		return p.judge(c, r)
	}
	return p.cost
}

// take reads the next value. The cell is good until the next allocation.
func (c *conversion) take(p *inbound) (value cell, err error) {
	switch {
	case p.err != nil:
		return 0, p.err
	case p.leaf:
		return p.read(c)
	}
	if tooDeep := c.nested(func() { value, err = p.read(c) }); tooDeep != nil {
		return 0, tooDeep
	}
	return value, err
}

// An outbound writes guest values of one type as values of one shape.
type outbound struct {
	*variable
	err   error
	write func(c *conversion, value cell) error
	leaf  bool
}

// give writes a value.
func (c *conversion) give(p *outbound, value cell) (err error) {
	switch {
	case p.err != nil:
		return p.err
	case p.leaf:
		return p.write(c, value)
	}
	if len(c.out.Data) >= c.paused+step {
		value, err = c.pause(p.variable, value)
		if err != nil {
			return err
		}
	}
	if tooDeep := c.nested(func() { err = p.write(c, value) }); tooDeep != nil {
		return tooDeep
	}
	return err
}

// remember adds a plan to a cache, for as long as its type is loaded.
func remember[K comparable, P any](b *Binder, cache map[K]*P, key K, t *types.Type) *P {
	plan := new(P)
	cache[key] = plan
	t.Unit.OnFree(func() {
		b.mu.Lock()
		defer b.mu.Unlock()
		delete(cache, key)
	})
	return plan
}

// A stubKey names a method that is written for a type, a method or a field.
type stubKey struct {
	subject any
	purpose string
}

// once returns the method that write gave the first time. It needs the lock.
// A plan that fails is made again, and no method is ever freed.
func (b *Binder) once(subject any, purpose string, owner *types.Type, write func() *types.Method) *types.Method {
	key := stubKey{subject, purpose}
	if b.stubs[key] == nil {
		m := write()
		*remember(b, b.stubs, key, owner) = m
	}
	return *b.stubs[key]
}

// attempt turns a failure to load a type into an error.
func attempt(f func() error) (err error) {
	defer types.Catch(&err)
	return f()
}

// inbound needs the lock. Within a recursive type, it gives a plan that is not filled in yet.
func (b *Binder) inbound(s *plain.Shape, to *types.Type) *inbound {
	p := b.inbounds[pair{s, to}]
	if p == nil {
		p = remember(b, b.inbounds, pair{s, to}, to)
		p.err = attempt(func() error {
			p.variable = variableOf(to)
			return b.planInbound(p, s, to)
		})
	}
	return p
}

// outbound is like inbound.
func (b *Binder) outbound(s *plain.Shape, from *types.Type) *outbound {
	p := b.outbounds[pair{s, from}]
	if p == nil {
		p = remember(b, b.outbounds, pair{s, from}, from)
		p.err = attempt(func() error {
			p.variable = variableOf(from)
			return b.planOutbound(p, s, from)
		})
	}
	return p
}

// planned runs plan with the lock, for what is known only once a value is at hand.
func planned[P any](b *Binder, plan func() P) P {
	b.mu.Lock()
	defer b.mu.Unlock()
	return plan()
}

// lately remembers the last plan that depended on a value, which is usually the next one too.
type lately[K comparable, P any] struct{ last atomic.Pointer[keyed[K, P]] }

type keyed[K comparable, P any] struct {
	key  K
	plan P
}

func (l *lately[K, P]) get(b *Binder, key K, plan func() P) P {
	last := l.last.Load()
	if last == nil || last.key != key {
		last = &keyed[K, P]{key, planned(b, plan)}
		l.last.Store(last)
	}
	return last.plan
}

// shape needs the lock.
func (b *Binder) shape(description string) *plain.Shape {
	s := b.shapes[description]
	if s == nil && description != "" {
		s = plain.ParseShape([]byte(description))
		b.shapes[description] = s
	}
	return s
}

// dynamicShape reads the start of an Any.
func (b *Binder) dynamicShape(r *plain.Reader) *plain.Shape {
	description := r.Text()
	b.mu.RLock()
	s := b.shapes[string(description)]
	b.mu.RUnlock()
	if s == nil {
		s = planned(b, func() *plain.Shape { return b.shape(string(description)) })
	}
	return s
}

// skip passes over a value.
func (b *Binder) skip(r *plain.Reader, s *plain.Shape) {
	switch k := s.Kind; {
	case k.IsScalar():
		r.Scalar(k)
	case k == plain.String || k == plain.Decimal:
		r.Text()
	case k == plain.Time:
		r.Instant()
	case k.IsSequence():
		for range r.Count() {
			b.skip(r, s.Elem)
		}
	case k == plain.Struct:
		for _, f := range s.Fields {
			if !f.OmitZero || r.Bool() {
				b.skip(r, f.Shape)
			}
		}
	case k == plain.Pointer && r.Bool():
		b.skip(r, s.Elem)
	case k == plain.Any:
		b.skip(r, b.dynamicShape(r))
	case k == plain.Object || k == plain.Function || k == plain.Methods && r.Count() < 0:
		r.Count()
	}
}

func cannotUse(s *plain.Shape, to *types.Type) error {
	if s.Kind == plain.Null {
		return errors.New("cannot use nil as " + csharp.Name(to))
	}
	return fmt.Errorf("cannot use %s as %s", withArticle(s.Name), csharp.Name(to))
}

func cannotStore(from *types.Type, s *plain.Shape) error {
	return fmt.Errorf("cannot store %s in %s", withArticle(csharp.Name(from)), withArticle(s.Name))
}

func withArticle(noun string) string {
	if strings.ContainsAny(noun[:1], "aeioAEIO") {
		return "an " + noun
	}
	return "a " + noun
}

func oneIf(b bool) int { return int(vm.Bool(b)) }
