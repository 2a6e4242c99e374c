package jit

import (
	"sync"
	"time"

	"github.com/ilk/ilk/internal/jit/backend"
)

// spares holds the compilers that are idle.
type spares struct {
	newBackEnd func() backend.Compiler
	baseline   sync.Pool

	// A compiler that has optimized holds megabytes. A sync.Pool would grow one for
	// each processor, and again after Go's collections; this list has no more than
	// have worked at once, and lets them go when there has been no work for keepSpares.
	mu         sync.Mutex
	optimizers []*compiler
	expiry     *time.Timer
}

const keepSpares = time.Second

func (s *spares) take(tier Tier) (c *compiler) {
	if tier == Baseline {
		c, _ = s.baseline.Get().(*compiler)
	} else {
		c = s.takeOptimizer()
	}
	if c == nil {
		c = &compiler{backEnd: s.newBackEnd()}
	}
	return c
}

func (s *spares) takeOptimizer() *compiler {
	s.mu.Lock()
	defer s.mu.Unlock()
	last := len(s.optimizers) - 1
	if last < 0 {
		return nil
	}
	c := s.optimizers[last]
	s.optimizers[last], s.optimizers = nil, s.optimizers[:last]
	return c
}

func (s *spares) give(c *compiler, tier Tier) {
	if tier == Baseline {
		s.baseline.Put(c)
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.optimizers = append(s.optimizers, c)
	if s.expiry != nil {
		s.expiry.Reset(keepSpares)
		return
	}
	s.expiry = time.AfterFunc(keepSpares, func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.optimizers = nil
	})
}
