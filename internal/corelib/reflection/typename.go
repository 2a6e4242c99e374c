package reflection

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/ilk/ilk/internal/types"
)

// A nameParser reads the type names of UnsafeAccessorTypeAttribute. The
// library has a parser, but a compiler cannot run it.
type nameParser struct {
	whole, rest string
	module      *types.Module
	context     types.Context
	depth       int
}

// parseTypeName loads the type with a name such as "N.List`1[[!0]], Assembly".
func parseTypeName(name string, module *types.Module, context types.Context) *types.Type {
	p := nameParser{whole: name, rest: name, module: module, context: context}
	t := p.parse(true)
	if p.rest != "" {
		p.fail()
	}
	return t
}

func (p *nameParser) fail() {
	panic(&types.Error{Kind: types.TypeLoad, Message: "Could not resolve type '" + p.whole + "'."})
}

func (p *nameParser) accept(prefix string) (ok bool) {
	p.rest, ok = strings.CutPrefix(strings.TrimLeft(p.rest, " "), prefix)
	return ok
}

func (p *nameParser) expect(prefix string) {
	if !p.accept(prefix) {
		p.fail()
	}
}

func (p *nameParser) until(stops string) string {
	end := strings.IndexAny(p.rest, stops)
	if end < 0 {
		end = len(p.rest)
	}
	text := p.rest[:end]
	p.rest = p.rest[end:]
	return strings.TrimSpace(text)
}

// parse reads one type, and if qualified is set the name of its assembly, which is optional.
func (p *nameParser) parse(qualified bool) *types.Type {
	if p.depth++; p.depth > types.MaxNesting {
		p.fail()
	}
	name := p.until("[],&*")
	args := p.arguments()
	suffixes := p.suffixes()
	module := p.module
	if qualified && p.accept(",") {
		assembly, _, _ := strings.Cut(p.until("]"), ",")
		module = module.Loader.Load(assembly)
	}
	t := p.named(module, name)
	if args != nil {
		t = t.Instantiate(args...)
	}
	for _, apply := range suffixes {
		t = apply(t)
	}
	return t
}

func (p *nameParser) arguments() (args []*types.Type) {
	if len(p.rest) < 2 || strings.ContainsAny(p.rest[1:2], "],*") || !p.accept("[") {
		return nil
	}
	for more := true; more; more = p.accept(",") {
		bracketed := p.accept("[")
		args = append(args, p.parse(bracketed))
		if bracketed {
			p.expect("]")
		}
	}
	p.expect("]")
	return args
}

func (p *nameParser) suffixes() (list []func(*types.Type) *types.Type) {
	for {
		switch {
		case p.accept("&"):
			list = append(list, (*types.Type).ByRef)
		case p.accept("*"):
			list = append(list, (*types.Type).Pointer)
		case p.accept("[]"):
			list = append(list, (*types.Type).Vector)
		case p.accept("["):
			rank := 1 + strings.Count(p.until("]"), ",")
			p.expect("]")
			list = append(list, func(t *types.Type) *types.Type { return t.Array(rank) })
		default:
			return list
		}
	}
}

func (p *nameParser) named(module *types.Module, name string) *types.Type {
	if number := strings.TrimLeft(name, "!"); number != name {
		args := p.context.TypeArgs
		if strings.HasPrefix(name, "!!") {
			args = p.context.MethodArgs
		}
		index, err := strconv.Atoi(number)
		if err != nil || index < 0 || index >= len(args) {
			p.fail()
		}
		return args[index]
	}
	path := strings.Split(name, "+")
	t := cmp.Or(findType(module, path), findType(module.Loader.Core, path))
	if t == nil {
		p.fail()
	}
	return t
}
