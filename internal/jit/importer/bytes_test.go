package importer_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/ilk/ilk/internal/ilgen"
	"github.com/ilk/ilk/internal/jit/importer"
)

func TestFewBytesNeedNoCall(t *testing.T) {
	rt := frameworkRuntime(t)
	bytes, helpers := rt.Known.Byte.ByRef(), rt.CoreType("System", "SpanHelpers")
	for name, inLine := range map[string][]int{"Memmove": {1, 18, 64}, "SequenceEqual": {1, 18}} {
		callee := helpers.FindMethod(name, bytes, bytes, rt.Known.UIntPtr)
		for _, n := range []int{1, 18, 64, 65} {
			var b ilgen.Builder
			b.Emit("ldarg.0; ldarg.1; ldc.i4 $; conv.u; call $; ret", n, callee)
			m := rt.NewMethodIn(helpers.Unit, helpers, "Caller", rt.NewSignature(nil, callee.Sig().Result, bytes, bytes), b.Body())
			var c compiler
			if err := c.Import(&c.f, rt, m, importer.Options{Optimize: true}); err != nil {
				t.Fatal(err)
			}
			if text := c.f.String(); strings.Contains(text, name) == slices.Contains(inLine, n) {
				t.Errorf("%s of %d bytes gives\n%s", name, n, text)
			}
		}
	}
}
