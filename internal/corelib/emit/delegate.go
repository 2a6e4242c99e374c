package emit

import (
	"fmt"
	"strings"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/ilasm"
	"github.com/ilk/ilk/internal/types"
	"github.com/ilk/ilk/internal/vm"
)

const delegateSource = `.assembly extern System.Private.CoreLib {}
.assembly Snippets {}
.class public sealed %s%s extends [System.Private.CoreLib]System.MulticastDelegate {
	.method public hidebysig instance void .ctor(object, native int) runtime managed {}
	.method public hidebysig newslot virtual instance %s Invoke(%s) runtime managed {}
}`

// makeDelegateType serves expression trees and `dynamic` where no Func or Action
// fits. It takes the parameter types and then the result's. The new type is
// generic over them, so its assembly need not refer to theirs.
func makeDelegateType(c *vm.Call) {
	var shape delegateShape
	for _, o := range abi.References(c.Object(0)) {
		if !c.TypeOf(o).IsCore("System", "RuntimeType") {
			c.Throw("System.ArgumentException", "Type must be a type provided by the runtime.")
		}
		shape.signature = append(shape.signature, shape.spell(c.Loader.TypeOf(c.FieldOf(o, "m_handle").Load())))
	}
	name := fmt.Sprint("Delegate", len(shape.signature))
	image, err := ilasm.Assemble(name, shape.source(name))
	if err != nil {
		c.Throw("System.InvalidProgramException", "No delegate type can be made with %d parameters.", len(shape.signature)-1)
	}
	delegate := load(c, image).FindType("", name)
	if len(shape.args) > 0 {
		delegate = delegate.Instantiate(shape.args...)
	}
	c.Return(c.TypeObject(delegate).Addr)
}

// A delegateShape is a signature in IL text, with the type arguments that complete it.
type delegateShape struct {
	signature []string // the result is last
	args      []*types.Type
}

// spell returns the text for t, with a new type parameter for the part that can be a type argument.
func (s *delegateShape) spell(t *types.Type) string {
	switch {
	case t.Kind == types.ByRef:
		return s.spell(t.Elem) + "&"
	case t.Kind == types.Pointer:
		return s.spell(t.Elem) + "*"
	case t == t.Loader().Known.Void:
		return "void"
	}
	s.args = append(s.args, t)
	return fmt.Sprint("!", len(s.args)-1)
}

func (s *delegateShape) source(name string) []byte {
	var generics string
	if parameters := make([]string, len(s.args)); len(parameters) > 0 {
		for i := range parameters {
			parameters[i] = fmt.Sprint("byreflike T", i)
		}
		generics = "<" + strings.Join(parameters, ",") + ">"
	}
	last := len(s.signature) - 1
	return fmt.Appendf(nil, delegateSource, name, generics, s.signature[last], strings.Join(s.signature[:last], ","))
}
