package marshal

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ilk/ilk/internal/csharp"
	"github.com/ilk/ilk/internal/plain"
	"github.com/ilk/ilk/internal/types"
)

// A choice holds the overloads that a site's types allow. The values decide among them.
type choice struct {
	site *site
	err  error
	// infers says that there is another choice for each set of classes that the handles have.
	infers bool
	groups [][]*candidate
	named  []overload
}

func isHandle(s *plain.Shape) bool { return s.Kind == plain.Object }

func (s *site) newChoice(class *types.Type, handles []*types.Type) *choice {
	ch := &choice{site: s}
	ch.err = attempt(func() error {
		found, err := s.lookUp(class)
		if err != nil {
			return err
		}
		var refused []*candidate
		for _, overloads := range found.groups {
			var group []*candidate
			for _, o := range overloads {
				ch.named = append(ch.named, o)
				ch.infers = ch.infers || handles == nil && o.IsOpen() && found.typeArgs == nil && slices.ContainsFunc(s.params, isHandle)
				forms := s.candidates(o, found.typeArgs, handles)
				if forms[0].err != nil && forms[len(forms)-1].err != nil {
					refused = append(refused, forms[len(forms)-1])
				}
				group = append(group, slices.DeleteFunc(forms, func(form *candidate) bool { return form.err != nil })...)
			}
			if group != nil {
				ch.groups = append(ch.groups, group)
			}
		}
		if ch.groups == nil {
			return ch.refusal(refused)
		}
		return ch.settle()
	})
	return ch
}

// candidates returns a method's normal form and, if it has params, its expanded one.
func (s *site) candidates(o overload, typeArgs, handles []*types.Type) (forms []*candidate) {
	plan := func(expanded bool) error {
		m, err := s.instantiate(o, typeArgs, handles, expanded)
		if err == nil {
			forms = append(forms, s.newCandidate(m, o.takesReceiver, expanded))
		}
		return err
	}
	for _, expanded := range [...]bool{false, true} {
		err := attempt(func() error {
			if params := csharp.Params(o.Method); expanded && (len(params) == 0 || !params[len(params)-1].Variadic) {
				return nil
			}
			// As in C#, a collection that suits the parameter is not its one element.
			if expanded && forms[0].err == nil && len(s.params) > 0 && s.params[len(s.params)-1].Kind.IsSequence() {
				return nil
			}
			return plan(expanded)
		})
		if err != nil {
			forms = append(forms, &candidate{method: o.Method, err: err})
		}
	}
	return forms
}

// settle does at once what the types allow.
func (ch *choice) settle() error {
	s := ch.site
	if s.Fixed && !slices.ContainsFunc(s.params, func(p *plain.Shape) bool { return isHandle(p) || p.Kind == plain.Any }) {
		best, err := ch.best(func(plan *inbound, _ int) int { return plan.cost })
		if err != nil {
			return err
		}
		ch.groups = [][]*candidate{{best}}
	}
	all := slices.Concat(ch.groups...)
	if slices.ContainsFunc(all, func(c *candidate) bool { return c.result.err == nil }) {
		return nil
	}
	return all[0].result.err
}

func (ch *choice) pick(c *conversion) (*candidate, error) {
	if len(ch.groups) == 1 && len(ch.groups[0]) == 1 {
		return ch.groups[0][0], nil
	}
	args := ch.site.arguments(c)
	return ch.best(func(plan *inbound, i int) int { return plan.costOf(c, args[i]) })
}

func (ch *choice) best(costOf func(plan *inbound, arg int) int) (*candidate, error) {
	for _, group := range ch.groups {
		var best, rival *candidate
		least := noFit
		for _, c := range group {
			cost := 0
			for i, plan := range c.args {
				cost += min(costOf(plan, i), noFit)
			}
			order := cost - least
			if order == 0 && best != nil {
				order = slices.Compare(c.demerits[:], best.demerits[:])
			}
			if order < 0 {
				best, rival, least = c, nil, cost
			} else if order == 0 && best != nil {
				rival = c
			}
		}
		if rival != nil {
			return nil, fmt.Errorf("%s and %s will do equally well for the arguments %s: add the list of one to the name",
				csharp.MethodName(best.method), csharp.MethodName(rival.method), ch.site.argumentList())
		}
		if best != nil {
			return best, nil
		}
	}
	return nil, ch.refusal(nil)
}

func (s *site) argumentList() string {
	names := make([]string, len(s.params))
	for i, param := range s.params {
		names[i] = param.Name
	}
	return "(" + strings.Join(names, ", ") + ")"
}

// refusal gives the reason if just one overload takes as many arguments, and otherwise names a few.
func (ch *choice) refusal(refused []*candidate) error {
	refused = slices.DeleteFunc(refused, func(c *candidate) bool { return c.miscounted && len(ch.named) > 1 })
	if len(refused) == 1 {
		return refused[0].err
	}
	const most = 3
	near := slices.Clone(ch.named)
	distance := func(o overload) int {
		extra := len(o.Sig().Params) + oneIf(o.takesReceiver) - len(ch.site.params)
		return max(extra, -extra)
	}
	slices.SortStableFunc(near, func(a, b overload) int { return distance(a) - distance(b) })
	var lists []string
	for _, o := range near[:min(len(near), most)] {
		lists = append(lists, csharp.ParamList(o.Method, false))
	}
	if len(near) > most {
		lists = append(lists, fmt.Sprint(len(near)-most, " more"))
	}
	return fmt.Errorf("no overload of %s will do for the arguments %s: there are %s", ch.site.Name, ch.site.argumentList(), strings.Join(lists, ", "))
}
