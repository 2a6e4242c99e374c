package main

import (
	"context"
	"fmt"
	"sync"

	"github.com/ilk/ilk"
)

// A plugin is one version of a tenant's rules, running.
type plugin struct {
	code     []byte
	runtime  *ilk.Runtime
	quote    func(context.Context, order) (quote, error)
	requests sync.WaitGroup
}

func start(limits ilk.Config, code []byte) (*plugin, error) {
	rt, err := ilk.New(limits)
	if err != nil {
		return nil, err
	}
	p := &plugin{code: code, runtime: rt}
	if err := p.load(); err != nil {
		rt.Close()
		return nil, err
	}
	return p, nil
}

// load checks the method's signature too, so a plugin that does not fit is refused before it serves.
func (p *plugin) load() error {
	if err := p.runtime.Register("host", "Customer", customer); err != nil {
		return err
	}
	assembly, err := p.runtime.LoadBytes(p.code)
	if err != nil {
		return err
	}
	p.quote, err = ilk.Bind[func(context.Context, order) (quote, error)](assembly, "Rules.Price")
	return err
}

type tenants struct {
	limits ilk.Config
	byName sync.Map // to *tenant
}

// A tenant has a lock of its own, so that starting its plugin holds up no other.
type tenant struct {
	mu      sync.Mutex
	current *plugin
}

// replace needs the lock held. The old plugin finishes its requests first.
func (t *tenant) replace(p *plugin) {
	old := t.current
	t.current = p
	go func() {
		old.requests.Wait()
		old.runtime.Close()
	}()
}

func (ts *tenants) install(name string, code []byte) error {
	p, err := start(ts.limits, code)
	if err != nil {
		return err
	}
	if known, exists := ts.byName.LoadOrStore(name, &tenant{current: p}); exists {
		t := known.(*tenant)
		t.mu.Lock()
		defer t.mu.Unlock()
		t.replace(p)
	}
	return nil
}

// acquire counts a request to a tenant's plugin, which it starts afresh if a fault has ended it.
func (ts *tenants) acquire(name string) (*plugin, error) {
	known, exists := ts.byName.Load(name)
	if !exists {
		return nil, fmt.Errorf("there is no tenant %q", name)
	}
	t := known.(*tenant)
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.current.runtime.Err() != nil {
		p, err := start(ts.limits, t.current.code)
		if err != nil {
			return nil, err
		}
		t.replace(p)
	}
	t.current.requests.Add(1)
	return t.current, nil
}
