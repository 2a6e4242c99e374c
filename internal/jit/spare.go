package jit

import (
	"sync"
	"time"
)

var spareBaseline = sync.Pool{New: func() any { return new(compiler) }}

// A compiler that has optimized holds megabytes. A sync.Pool would grow one for
// each processor, and again after Go's collections; this list has no more than
// have worked at once, and lets them go when there has been no work for keepSpares.
var spareOptimizers struct {
	sync.Mutex
	list   []*compiler
	expiry *time.Timer
}

const keepSpares = time.Second

func takeCompiler(tier Tier) *compiler {
	if tier == Baseline {
		return spareBaseline.Get().(*compiler)
	}
	s := &spareOptimizers
	s.Lock()
	defer s.Unlock()
	last := len(s.list) - 1
	if last < 0 {
		return new(compiler)
	}
	c := s.list[last]
	s.list[last], s.list = nil, s.list[:last]
	return c
}

func returnCompiler(c *compiler, tier Tier) {
	if tier == Baseline {
		spareBaseline.Put(c)
		return
	}
	s := &spareOptimizers
	s.Lock()
	defer s.Unlock()
	if s.list = append(s.list, c); s.expiry != nil {
		s.expiry.Reset(keepSpares)
		return
	}
	s.expiry = time.AfterFunc(keepSpares, func() {
		s.Lock()
		defer s.Unlock()
		s.list = nil
	})
}
