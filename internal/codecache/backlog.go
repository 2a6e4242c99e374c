package codecache

import (
	"math"
	"slices"
	"sync"
	"time"

	"github.com/ilk/ilk/internal/codeinfo"
	"github.com/ilk/ilk/internal/types"
)

// A backlog is new code that has yet to be made into records. That is done in the background, so that its first call need not wait.
type backlog struct {
	working sync.Mutex // held, before the cache's lock, while some are taken and encoded

	mu   sync.Mutex
	list []compilation
}

type compilation struct {
	Request
	code        *codeinfo.Code
	tables      codeinfo.Packed
	loaded      []*types.Module // while it was compiled
	moduleCount int             // when it had been
}

// Add keeps code that was compiled for a request since a mark was taken, if it can. The code must not change afterwards.
func (c *Cache) Add(r Request, code *codeinfo.Code, tables codeinfo.Packed, began types.Mark) {
	const delay = 5 * time.Millisecond
	loaded, now := c.loader.ModulesAfter(began.Modules), c.loader.Mark()
	if len(c.config.Stores) == 0 || now.Failures != began.Failures { // the code may make do without an assembly that another run has
		return
	}
	b := &c.backlog
	b.mu.Lock()
	defer b.mu.Unlock()
	if len(b.list) == 0 {
		unflushed.Store(c, nil)
		time.AfterFunc(delay, c.clearBacklog)
	}
	b.list = append(b.list, compilation{r, code, tables, loaded, now.Modules})
}

func (c *Cache) clearBacklog() {
	b := &c.backlog
	b.working.Lock()
	defer b.working.Unlock()
	b.mu.Lock()
	list := b.list
	b.list = nil
	b.mu.Unlock()
	for _, x := range list {
		surviveTruncation(func() { c.keep(x) })
	}
}

// keep returns the record, or nil if the code has none. It goes to a store if it can.
func (c *Cache) keep(x compilation) (rec record) {
	c.mu.Lock()
	defer c.mu.Unlock()
	var damaged error // by a write to its file
	defer types.Catch(&damaged)
	k, named := c.keyFor(x.Request)
	if !named {
		return nil
	}
	loaded := c.reachable(k, x.loaded)
	rec = c.encode(k, x.code, x.tables, loaded)
	// Another thread may have been the one to load it. Linking must not then load it for this method.
	doubtful := func(m *types.Module) bool {
		return !slices.Contains(c.encoder.symbol.modules, m) && c.config.Finder.Peek(m.Name) == nil
	}
	if rec != nil && c.hasStores() && !slices.ContainsFunc(loaded, doubtful) {
		c.queue(c.shelfFor(k), draft{rec, slices.Clone(k.modules), x.moduleCount})
	}
	return rec
}

// reachable leaves out the assemblies that compiling a key's method cannot have loaded.
func (c *Cache) reachable(k *key, loaded []*types.Module) []*types.Module {
	if len(loaded) == 0 {
		return nil
	}
	now := newSurvey(&c.assemblies)
	needs, _ := now.needs(k.modules, math.MaxInt)
	return slices.DeleteFunc(loaded, func(m *types.Module) bool {
		a := c.assemblies.of(m)
		return a == nil || !needs.has(slices.Index(now.loaded, a))
	})
}
