package vm

import (
	"sync"
	"time"

	"github.com/ilk/ilk/internal/types"
)

// Compiled adds up the compilations that first calls have waited for.
type Compiled struct {
	Methods, ILBytes int64
	Time             time.Duration
}

type compileCounter struct {
	mu    sync.Mutex
	total Compiled
}

func (c *compileCounter) add(body *types.Body, began time.Time) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.total.Methods++
	c.total.ILBytes += int64(len(body.Code))
	c.total.Time += time.Since(began)
}

// Compiled returns the totals so far.
func (g *Guest) Compiled() Compiled {
	g.firstCompiles.mu.Lock()
	defer g.firstCompiles.mu.Unlock()
	return g.firstCompiles.total
}
