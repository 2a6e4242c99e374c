package cpu

import (
	"sync"

	"github.com/ilk/ilk/internal/gpulib"
	"github.com/ilk/ilk/internal/ilgen"
	"github.com/ilk/ilk/internal/jit/importer"
	"github.com/ilk/ilk/internal/metadata"
	"github.com/ilk/ilk/internal/types"
)

const (
	// sharedBytes is the most shared memory that a kernel can have. Each site gets
	// that much for each worker, since its length is not known until it runs.
	sharedBytes = 48 << 10
	cacheLine   = 64
	// garbage fills new shared memory, which a card does not clear either.
	garbage = 0xCD
)

// sites holds the method that stands for each call of Block.Barrier or Block.Shared.
type sites struct {
	mu      sync.Mutex
	methods map[importer.CallSite]*types.Method
}

func (k *Kernel) redirect(site importer.CallSite) *types.Method {
	callee := site.Callee
	if callee.Owner.Name != "Block" || callee.Owner.Module.Name != gpulib.Name {
		return callee
	}
	s := &k.sites
	s.mu.Lock()
	defer s.mu.Unlock()
	if m := s.methods[site]; m != nil {
		return m
	}
	var code ilgen.Builder
	if callee.Name == "Barrier" {
		code.Emit("ldc.i4 $; call $; ret", len(s.methods), k.scheduler.Method("Wait", 1))
	} else {
		k.writeShared(&code, callee.Sig().Result)
	}
	if s.methods == nil {
		s.methods = map[importer.CallSite]*types.Method{}
	}
	m := k.rt.NewStub(k.scheduler, "<"+callee.Name+">", callee.Sig(), code.Body())
	m.ImplFlags |= metadata.ImplAggressiveInlining
	s.methods[site] = m
	return m
}

func (k *Kernel) writeShared(code *ilgen.Builder, span *types.Type) {
	area := k.rt.Data(len(k.workers)*sharedBytes, cacheLine)
	bytes := area.Bytes(len(k.workers) * sharedBytes)
	for i := range bytes {
		bytes[i] = garbage
	}
	known := &k.rt.Loader.Known
	code.Emit("ldsfld $area; ldsfld $offset; add; ldarg.0; newobj $span; ret", ilgen.Named{
		"area": k.rt.Address("Shared", area), "offset": k.scheduler.Field("SharedOffset"),
		"span": span.FindMethod(".ctor", known.Void.Pointer(), known.Int32),
	})
}
