package host

import (
	"fmt"
	"strings"

	"github.com/ilk/ilk/internal/csharp"
	"github.com/ilk/ilk/internal/types"
)

// FindMember splits a name like "Namespace.Type.Member" into the type and the rest.
func (p *Program) FindMember(name string) (class *types.Type, member string, err error) {
	dot := strings.LastIndexByte(name, '.')
	if dot < 0 {
		return p.Module.GlobalType(), name, nil
	}
	class, err = p.FindType(name[:dot])
	return class, name[dot+1:], err
}

// FindType returns the type with a name like "Namespace.Type" or "Namespace.Outer+Inner".
func (p *Program) FindType(name string) (*types.Type, error) {
	class := csharp.FindIn(p.Module, name)
	if class == nil {
		return nil, fmt.Errorf("the assembly %s has no type %s", p.Module.Name, name)
	}
	if class.IsOpen() {
		return nil, fmt.Errorf("the type %s is generic: reach it through a method that names its type arguments", name)
	}
	return class, nil
}
