package host

import (
	"fmt"
	"iter"

	"github.com/ilk/ilk/internal/jit"
	"github.com/ilk/ilk/internal/metadata"
	"github.com/ilk/ilk/internal/types"
)

// NumMethods returns how many methods the program defines.
func (p *Program) NumMethods() int { return int(p.Module.Image.Rows(metadata.TableMethodDef)) }

// CompileAll compiles, without running them, the program's methods that have
// IL, are not generic, and have names that are wanted. For each method it yields
// the size of the code, which is 0 for the others, or the failure.
func (p *Program) CompileAll(tier jit.Tier, wanted func(method string) bool) iter.Seq2[int, error] {
	return func(yield func(int, error) bool) {
		for rid := range p.Module.Image.AllRows(metadata.TableMethodDef).All() {
			if !yield(p.compile(metadata.MakeToken(metadata.TableMethodDef, rid), tier, wanted)) {
				return
			}
		}
	}
}

func (p *Program) compile(token metadata.Token, tier jit.Tier, wanted func(string) bool) (size int, err error) {
	defer types.Catch(&err)
	if p.Module.Image.MethodDef(token.RID()).RVA == 0 {
		return 0, nil
	}
	m := p.Module.Method(token, types.Context{})
	if m.IsOpen() || !wanted(m.String()) || p.Runtime.Body(m) == nil {
		return 0, nil
	}
	code, err := p.Runtime.Compile(m, tier)
	if err != nil {
		return 0, fmt.Errorf("%s: %w", m, err)
	}
	return len(code.Bytes), nil
}

// Methods returns the program's methods that have IL and have names that are wanted, generic ones too.
func (p *Program) Methods(wanted func(method string) bool) (methods []*types.Method, err error) {
	defer types.Catch(&err)
	for rid := range p.Module.Image.AllRows(metadata.TableMethodDef).All() {
		if p.Module.Image.MethodDef(rid).RVA == 0 {
			continue
		}
		if m := p.Module.Method(metadata.MakeToken(metadata.TableMethodDef, rid), types.Context{}); wanted(m.String()) {
			methods = append(methods, m)
		}
	}
	return methods, nil
}
