package ptx

import (
	"slices"
	"strings"

	"github.com/ilk/ilk/internal/codeinfo"
	"github.com/ilk/ilk/internal/ilgen"
	"github.com/ilk/ilk/internal/types"
)

// A delegate is one whose method needs no object. On a device it is the address of a variable
// of its own, and a call of it tests for each that the module makes. Inlining mostly decides those tests.
type delegate struct {
	of     *types.Type
	target *types.Method
}

// isLambdaHolder reports whether a compiler made t for lambdas that capture nothing, or for their delegates.
func isLambdaHolder(t *types.Type) bool {
	return t.Enclosing() != nil && (strings.HasPrefix(t.Name, "<") || strings.HasPrefix(t.Name, "_Closure$__")) &&
		!slices.ContainsFunc(t.Fields(), func(f *types.Field) bool { return !f.IsStatic() })
}

// CachesDelegate implements importer.Device.
func (*device) CachesDelegate(f *types.Field) bool {
	return isLambdaHolder(f.Owner) && (f.Type() == f.Owner || f.Type().IsDelegate())
}

// Delegate implements importer.Device.
func (d *device) Delegate(of *types.Type, target *types.Method) *codeinfo.Symbol {
	if !target.IsStatic() && !isLambdaHolder(target.Owner) || len(target.Sig().Params) != len(invokeOf(of).Sig().Params) {
		return nil
	}
	made := delegate{of, target}
	if !slices.Contains(d.delegates, made) {
		d.delegates, d.outdated = append(d.delegates, made), d.outdated || d.invokers[of] != nil
	}
	return &d.variables.tableFor(made, target.Name, []byte{0}).symbol
}

func invokeOf(delegate *types.Type) *types.Method {
	methods := delegate.Methods()
	return methods[slices.IndexFunc(methods, func(m *types.Method) bool { return m.Name == "Invoke" })]
}

// Invoker implements importer.Device.
func (d *device) Invoker(of *types.Type) *types.Method {
	if d.invokers[of] != nil {
		return d.invokers[of]
	}
	var b ilgen.Builder
	sig, loader := invokeOf(of).Sig(), of.Loader()
	for _, made := range d.delegates {
		if made.of != of {
			continue
		}
		other := b.Label()
		b.Emit("ldarg.0; ldnull; ldftn $target; newobj $make; bne.un "+other, ilgen.Named{"target": made.target, "make": of.Method(".ctor", 2)})
		if !made.target.IsStatic() {
			b.Emit("ldnull")
		}
		b.LoadArgs(1, 1+len(sig.Params))
		b.Emit("call $; ret; "+other+":", made.target)
	}
	b.Emit("newobj $; throw", loader.CoreType("System", "NullReferenceException").Method(".ctor", 0))
	d.invokers[of] = loader.NewMethod(of, "Invoke", loader.NewSignature(nil, sig.Result, slices.Concat([]*types.Type{of}, sig.Params)...), b.Body())
	return d.invokers[of]
}
