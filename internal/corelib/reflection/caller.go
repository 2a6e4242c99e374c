package reflection

import (
	"slices"
	"strings"

	"github.com/ilk/ilk/internal/metadata"
	"github.com/ilk/ilk/internal/types"
)

// markedMethod returns the method that a StackCrawlMarkHandle argument asks
// for, or nil. The mark counts callers from the method that made it, which is
// the innermost one that is flagged as needing its frame.
func (c call) markedMethod(arg int) *types.Method {
	steps, counting := intAt(c.Addr(arg)), false
	for _, frame := range c.CallStack() {
		m := frame.Method
		if !counting && m.Flags&metadata.MethodRequireSecObject == 0 || counting && isInvocationFrame(m) {
			continue
		}
		if steps == 0 {
			return m
		}
		steps, counting = steps-1, true
	}
	return nil
}

// isInvocationFrame reports whether m only passes on a call, for reflection or the runtime.
func isInvocationFrame(m *types.Method) bool {
	if m.Hidden || m.Token == 0 && strings.HasPrefix(m.Name, "InvokeStub_") {
		return true
	}
	return m.Owner.Module == m.Owner.Loader().Core && slices.Contains([]string{
		"MethodBase", "MethodBaseInvoker", "MethodInvoker", "ConstructorInvoker", "ConstructorInfo", "RuntimeMethodInfo",
		"RuntimeConstructorInfo", "RuntimeMethodHandle", "PropertyInfo", "RuntimePropertyInfo", "Delegate",
	}, m.Owner.Name)
}
