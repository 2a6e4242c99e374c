package vm

import (
	"slices"
	"sort"
	"sync"
	"sync/atomic"

	"github.com/ilk/ilk/internal/codeinfo"
	"github.com/ilk/ilk/internal/jit"
	"github.com/ilk/ilk/internal/native"
	"github.com/ilk/ilk/internal/types"
)

// compiled is a method's code at its place in memory.
type compiled struct {
	*codeinfo.Code
	start, end native.Addr
	method     *method
	tier       jit.Tier
	// assumptions must hold for as long as calls can enter the code.
	assumptions *types.Assumptions
	// continuations holds, by safepoint, the code that takes over this code's frames.
	continuations memo[int32, *continuation]
	recompiled    lazy[[]codeinfo.FrameState] // the States, if the code came from a cache
	refuted       atomic.Bool                 // one of its traps has been reached
}

// codeMap finds code by address.
type codeMap struct {
	mu     sync.RWMutex
	sorted []*compiled
}

func (m *codeMap) after(pc native.Addr) int {
	return sort.Search(len(m.sorted), func(i int) bool { return m.sorted[i].start >= pc })
}

func (m *codeMap) add(c *compiled) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.sorted = slices.Insert(m.sorted, m.after(c.start), c)
}

// find returns the code that holds the byte before pc, or nil.
func (m *codeMap) find(pc native.Addr) *compiled {
	m.mu.RLock()
	defer m.mu.RUnlock()
	if i := m.after(pc); i > 0 && pc <= m.sorted[i-1].end {
		return m.sorted[i-1]
	}
	return nil
}
