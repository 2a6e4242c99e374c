package inprocess

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"runtime"
	"slices"
	"strconv"
	"sync"

	"github.com/ilk/ilk/internal/engine"
	"github.com/ilk/ilk/internal/host"
	"github.com/ilk/ilk/internal/types"
	"github.com/ilk/ilk/internal/vm"
)

// library is what the host has loaded, and the switches that are set.
type library struct {
	mu       sync.Mutex
	programs []*host.Program // by number
	switches map[string]string
	poolSize int // or 0
}

const minThreadsSwitch, maxThreadsSwitch = "System.Threading.ThreadPool.MinThreads", "System.Threading.ThreadPool.MaxThreads"

func (l *library) init(switches map[string]string, maxThreads int) {
	l.switches = map[string]string{}
	if maxThreads != 0 {
		// The library has a thread each for timers, finalizers and the pool's upkeep. Some are left for the guest to start.
		l.poolSize = max((maxThreads-3)*3/4, 1)
	}
	l.addSwitches(switches)
	if l.poolSize != 0 {
		l.addSwitches(map[string]string{maxThreadsSwitch: strconv.Itoa(l.poolSize)})
	}
	if l.poolSize != 0 && l.poolSize < runtime.NumCPU() { // or the least, which is that, would raise the most
		l.addSwitches(map[string]string{minThreadsSwitch: strconv.Itoa(min(l.poolSize, runtime.GOMAXPROCS(0)))})
	}
}

// addSwitches returns those that were not set before.
func (l *library) addSwitches(switches map[string]string) map[string]string {
	l.mu.Lock()
	defer l.mu.Unlock()
	added := map[string]string{}
	for name, value := range switches {
		if n, _ := strconv.Atoi(value); (name == minThreadsSwitch || name == maxThreadsSwitch) && l.poolSize != 0 && n > l.poolSize {
			value = strconv.Itoa(l.poolSize)
		}
		if _, set := l.switches[name]; !set {
			added[name] = value
		}
	}
	maps.Copy(l.switches, added)
	return added
}

// number gives an assembly the same one each time.
func (l *library) number(p *host.Program) int {
	l.mu.Lock()
	defer l.mu.Unlock()
	if i := slices.IndexFunc(l.programs, func(other *host.Program) bool { return other.Module == p.Module }); i >= 0 {
		return i
	}
	l.programs = append(l.programs, p)
	return len(l.programs) - 1
}

// program returns nil for a number that none has.
func (l *library) program(number int) *host.Program {
	l.mu.Lock()
	defer l.mu.Unlock()
	if number < 0 || number >= len(l.programs) {
		return nil
	}
	return l.programs[number]
}

// Load implements engine.Engine.
func (e *Engine) Load(source engine.Source) (int, error) {
	var p *host.Program
	err := e.inspect(func() (err error) {
		if source.Path == "" {
			p, err = e.host.LoadBytes(source.Data)
		} else {
			p, err = e.host.Load(host.File{FS: source.FS, Path: source.Path})
		}
		return err
	})
	if err == nil {
		err = e.setSwitches(e.library.addSwitches(p.Switches()))
	}
	if err != nil {
		return 0, err
	}
	return e.library.number(p), nil
}

func (e *Engine) setSwitches(switches map[string]string) error {
	if len(switches) == 0 {
		return nil
	}
	return e.call(context.Background(), func(t *vm.Thread) (*task, error) {
		for name, value := range switches {
			t.Invoke(t.CoreMethod("System.AppContext", "SetData", 2), t.FrozenString(name), t.FrozenString(value))
		}
		return nil, nil
	})
}

// inspect runs f, which may load types but runs no guest code.
func (e *Engine) inspect(f func() error) (err error) {
	ended := e.vm.WhileAlive(func() {
		defer types.Catch(&err)
		err = f()
	})
	if ended != nil {
		return ended
	}
	return err
}

var errMainStopped = fmt.Errorf("%w, because its Main was stopped", vm.ErrClosed)

// Main implements engine.Engine.
func (e *Engine) Main(ctx context.Context, assembly int, args []string) (int, error) {
	p, ran := e.library.program(assembly), false
	err := e.call(ctx, func(t *vm.Thread) (*task, error) {
		main, err := p.EntryPoint()
		if err == nil {
			ran = true
			t.Abort(p.RunMain(t, main, args))
		}
		return nil, err
	})
	if !ran {
		return 0, err
	}
	e.vm.Terminate(errMainStopped)
	if exit, ok := errors.AsType[*vm.ExitError](err); ok {
		return exit.Code, nil
	}
	return 0, err
}
