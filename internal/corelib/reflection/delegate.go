package reflection

import (
	"cmp"
	"strings"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/types"
	"github.com/ilk/ilk/internal/vm"
)

// bindFlags is the library's DelegateBindingFlags.
type bindFlags int

const (
	staticOnly bindFlags = 1 << iota
	instanceOnly
	openOnly
	closedOnly
	neverCloseOverNull
	caseless
	relaxed
)

func bindDelegates(b binder) {
	multicastInvoker := func(c call) { c.Return(c.Entry(c.MulticastInvoker(c.handleType(0))).Addr) }
	b.facts("System.Delegate", funcs{
		"GetMulticastInvoke": multicastInvoker,
		"GetInvokeMethod":    func(c call) { c.returnMethod(vm.InvokeMethod(c.handleType(0))) },
	})
	b.imports("Delegate_", funcs{
		"GetMulticastInvokeSlow":     multicastInvoker,
		"Construct":                  func(c call) { c.Invoke(c.DelegateConstructor(c.TypeOf(c.get(0)), nil), c.get(0), c.get(1), c.Addr(2)) },
		"FindMethodHandle":           func(c call) { c.setMethod(1, c.delegateMethod(c.get(0))) },
		"InternalEqualMethodHandles": func(c call) { c.ReturnBool(c.delegateMethod(c.get(0)) == c.delegateMethod(c.get(1))) },
		"BindToMethodName":           bindToName,
		"BindToMethodInfo": func(c call) {
			m := seenFrom(c.method(2), c.QCallType(3))
			c.finishDynamic(m)
			c.InitializeModulesOf(m.Owner)
			c.ReturnBool(c.tryBind(m, bindFlags(c.Int(4))))
		},
	})
}

// delegateMethod returns what a delegate calls. For one that calls many, or native code, that is Invoke.
func (c call) delegateMethod(d abi.Object) *types.Method {
	if m := c.MethodAt(cmp.Or((d + abi.DelegateAux).Load(), (d + abi.DelegateCode).Load())); m != nil {
		return m
	}
	return vm.InvokeMethod(c.TypeOf(d))
}

func bindToName(c call) {
	name, flags := c.Addr(3).CString(), bindFlags(c.Int(4))
	for t := c.QCallType(2); t != nil; t = t.Base() {
		for _, m := range t.Methods() {
			if (m.Name == name || flags&caseless != 0 && strings.EqualFold(m.Name, name)) && m.Args == nil && c.tryBind(m, flags) {
				c.ReturnBool(true)
				return
			}
		}
	}
}

// tryBind points the delegate in argument 0 at m and the target in argument 1, if they fit.
func (c call) tryBind(m *types.Method, flags bindFlags) bool {
	d, target := c.get(0), c.get(1)
	var first *types.Type
	if target != 0 {
		first = c.TypeOf(target)
	}
	open, ok := fits(vm.InvokeMethod(c.TypeOf(d)).Sig(), m, first, flags)
	if !ok {
		return false
	}
	if m.IsOpen() {
		c.throwResource("System.ArgumentException", "Arg_UnboundGenParam")
	}
	if virtual := m.IsVirtual() && !m.IsStatic() && !m.Owner.IsValueType(); virtual && open {
		m = c.Dispatching(m)
	} else if virtual && first != nil {
		m = cmp.Or(first.Resolve(m), m)
	}
	c.BindDelegate(d, target, m)
	return true
}

// fits reports whether a delegate with the signature invoke can call m, and
// whether it is then open. First is the type of the target, or nil if that is null.
func fits(invoke *types.Signature, m *types.Method, first *types.Type, flags bindFlags) (open, ok bool) {
	sig := m.Sig()
	takes, passes := sig.Arguments(), invoke.Params
	open = len(takes) == len(passes)
	switch {
	case flags&staticOnly != 0 && sig.HasThis, flags&instanceOnly != 0 && !sig.HasThis, sig.VarArg:
		return open, false
	case open:
		ok = flags&closedOnly == 0 && first == nil
	case len(takes) != len(passes)+1, flags&openOnly != 0:
	case first == nil:
		ok = flags&neverCloseOverNull == 0 && (sig.HasThis || takes[0].IsReference())
	case sig.HasThis:
		ok = first.CanCastTo(m.Owner)
	default:
		ok = takes[0].IsReference() && first.CanCastTo(takes[0])
	}
	for i := 0; ok && i < len(passes); i++ {
		ok = assignable(passes[i], takes[len(takes)-len(passes)+i], flags)
	}
	return open, ok && assignable(sig.Result, invoke.Result, flags)
}

// assignable reports whether a value of one type serves as another with no conversion.
func assignable(from, to *types.Type, flags bindFlags) bool {
	return from.Underlying() == to.Underlying() || flags&relaxed != 0 && from.IsReference() && from.CanCastTo(to)
}
