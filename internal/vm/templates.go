package vm

import (
	"errors"

	"github.com/ilk/ilk/internal/codecache"
	"github.com/ilk/ilk/internal/jit"
	"github.com/ilk/ilk/internal/native"
	"github.com/ilk/ilk/internal/types"
)

// templateOf returns nil if m has none.
func templateOf(m *types.Method) *types.Method {
	var tooDeep error // then m has code of its own
	defer types.Catch(&tooDeep)
	return m.Template(new(types.Given))
}

// compileInstance links code for m, once it has compiled m's template. Where that fails, as it does if the
// code would depend on a type argument, it returns 0, and compiling m itself will tell whether anything is wrong.
func (rt *Runtime) compileInstance(m *method, own codecache.Request, began types.Mark) (native.Addr, error) {
	request := codecache.Request{Method: templateOf(m.Method), Probes: own.Probes}
	if request.Method == nil || rt.IsBound(m.Method) {
		return 0, nil
	}
	template := rt.method(request.Method)
	template.compiling.Lock()
	defer template.compiling.Unlock()
	if rt.cache.WantsTemplate(request) {
		rt.Profile(template.Method, request.Probes)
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
	return rt.link(m, own), nil
}
