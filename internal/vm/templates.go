package vm

import (
	"errors"

	"github.com/ilk/ilk/internal/codecache"
	"github.com/ilk/ilk/internal/jit"
	"github.com/ilk/ilk/internal/native"
	"github.com/ilk/ilk/internal/types"
)

// templateOf returns the request for the code of m's template, whose Method is nil if there is none.
func templateOf(m *types.Method, probes bool, room []*types.Type) (codecache.Request, codecache.Instance) {
	var tooDeep error // then m has code of its own
	defer types.Catch(&tooDeep)
	template, given := m.Template(room)
	return codecache.Request{Method: template, Probes: probes}, codecache.Instance{Method: m, Given: given}
}

// linkInstance returns code for m that is made from its template's, or 0 if there is none yet.
func (rt *Runtime) linkInstance(m *method, probes bool) (linked native.Addr) {
	var room [4]*types.Type
	request, instance := templateOf(m.Method, probes, room[:0])
	if request.Method == nil {
		return 0
	}
	began := rt.config.JIT.Stats.Now()
	rt.cache.LinkInstance(request, instance, func(code codecache.Linked) { linked = rt.placeLinked(placed{method: m, instance: true}, code, began) })
	return linked
}

// compileInstance is linkInstance once m's template has been compiled. Where that fails, as it does
// if the code would depend on a type argument, compiling m itself will tell whether anything is wrong.
func (rt *Runtime) compileInstance(m *method, probes bool, began types.Mark) (native.Addr, error) {
	request, _ := templateOf(m.Method, probes, nil)
	if request.Method == nil || rt.IsBound(m.Method) {
		return 0, nil
	}
	template := rt.method(request.Method)
	template.compiling.Lock()
	defer template.compiling.Unlock()
	if rt.cache.WantsTemplate(request) {
		rt.Profile(template.Method, probes)
		verify := rt.config.JIT.Verify
		code, err := compiler.Compile(rt, template.Method, jit.Options{Verify: verify, Stats: rt.config.JIT.Stats})
		if _, internal := errors.AsType[*jit.InternalError](err); verify && internal {
			return 0, err
		}
		if verify && code != nil && rt.cache.Differs(request, code) {
			return 0, errCacheDiffers(template)
		}
		rt.cache.AddTemplate(request, code, began)
	}
	return rt.linkInstance(m, probes), nil
}
