package isolate

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/ilk/ilk/internal/channel"
	"github.com/ilk/ilk/internal/engine"
	"github.com/ilk/ilk/internal/isolate/protocol"
	"github.com/ilk/ilk/internal/plain"
	"github.com/ilk/ilk/internal/vm"
)

// calls are the host's that are in progress.
type calls struct {
	mu     sync.Mutex
	byID   map[uint64]*call
	lastID uint64
	peak   int
	// ranGuest says that one which ran guest code has returned since the judge last timed them.
	ranGuest bool
}

// A call's fields that change are guarded by the lock of its calls.
type call struct {
	id      uint64
	ctx     context.Context
	given   context.Context // to the functions that are called for it
	timeout time.Duration   // or zero
	// passive says that it runs no guest code.
	passive bool
	lateness
}

func (cs *calls) add(c *call) {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	if cs.byID == nil {
		cs.byID = map[uint64]*call{}
	}
	cs.lastID++
	c.id = cs.lastID
	cs.byID[c.id] = c
	cs.peak = max(cs.peak, len(cs.byID))
}

func (cs *calls) remove(c *call) {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	delete(cs.byID, c.id)
	cs.ranGuest = cs.ranGuest || !c.passive
}

func (cs *calls) find(id uint64) *call {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	return cs.byID[id]
}

// request makes a call that runs no guest code.
func request[In, Out any](e *Engine, op channel.Op[In, protocol.Result[Out]], in In) (Out, error) {
	return exchange(e, op, e.beginRequest(), in)
}

func (e *Engine) beginRequest() *call {
	c := &call{ctx: e.life, timeout: e.limits.requestTimeout(), passive: true}
	e.calls.add(c)
	return c
}

// invoke makes a call that has a context.
func invoke[In, Out any](e *Engine, op channel.Op[protocol.Call[In], protocol.Result[Out]], c *call, args In) (Out, error) {
	e.calls.add(c)
	cancellable := c.ctx.Done() != nil
	if cancellable {
		defer context.AfterFunc(c.ctx, func() { e.cancel(c) })()
	}
	handles := e.released.take()
	defer e.released.settle(handles)
	return exchange(e, op, c, protocol.Call[In]{ID: c.id, Cancellable: cancellable, Released: handles, Args: args})
}

// run is invoke for guest code. It takes the arguments only for a call that is made, since they may lend functions.
func run[In, Out any](ctx context.Context, e *Engine, op channel.Op[protocol.Call[In], protocol.Result[Out]], args func() In) (out Out, err error) {
	if err := ctx.Err(); err != nil {
		return out, err
	}
	c := &call{ctx: ctx, given: ctx, timeout: e.limits.patience.Timeout}
	if c.timeout != 0 {
		var cancel context.CancelCauseFunc
		c.given, cancel = engine.WithCancel(ctx)
		defer func() { cancel(err) }()
	}
	return invoke(e, op, c, args())
}

func exchange[In, Out any](e *Engine, op channel.Op[In, protocol.Result[Out]], c *call, in In) (none Out, _ error) {
	defer e.finish(c)
	if err := e.Err(); err != nil {
		return none, err
	}
	result, err := op.Call(e.conn, in)
	if err != nil {
		e.finish(c)
		if c.overran != nil {
			return none, fmt.Errorf("%w: %w", c.overran, e.Err())
		}
		return none, e.Err()
	}
	if result.Ended != nil {
		e.end(result.Ended.Err(e.lent.error))
	}
	err = result.Err.Err(e.lent.error)
	e.lent.forget(result.Forgotten)
	return result.Value, err
}

// finish waits for the reason, if the channel has closed. It is deferred, since a function of the host's may end the goroutine.
func (e *Engine) finish(c *call) {
	e.calls.remove(c)
	if e.conn.Context().Err() != nil {
		<-e.gone
	}
}

// cancel is timed as a request, or a child could leave one waiting for each call.
func (e *Engine) cancel(c *call) {
	cancellation := protocol.Cancellation{ID: c.id, Deadline: errors.Is(c.ctx.Err(), context.DeadlineExceeded)}
	for e.calls.find(c.id) != nil {
		asking := e.beginRequest()
		found, err := protocol.Cancel.Call(e.conn, cancellation)
		e.calls.remove(asking)
		if found || err != nil {
			return
		}
		time.Sleep(time.Millisecond)
	}
}

func (e *Engine) Load(from engine.Source) (int, error) {
	if from.Path == "" {
		return request(e, protocol.Load, protocol.Source{Data: from.Data})
	}
	s, name, err := sourceFor(from, e.files)
	if err != nil {
		return 0, err
	}
	asset := protocol.Asset{Source: e.assets.add(s), Name: name}
	assembly, err := request(e, protocol.Load, protocol.Source{Asset: asset})
	if err != nil {
		e.assets.remove(asset.Source)
	}
	return assembly, err
}

func (e *Engine) Main(ctx context.Context, assembly int, args []string) (int, error) {
	code, err := run(ctx, e, protocol.Main, func() protocol.Program { return protocol.Program{Assembly: assembly, Args: args} })
	if err == nil {
		e.end(&vm.ExitError{Code: code})
	}
	return code, err
}

func (e *Engine) Call(ctx context.Context, in, out *plain.Message) error {
	got, err := run(ctx, e, protocol.Invoke, func() protocol.Message { return e.lent.message(in) })
	out.Data, out.Handles = append(out.Data, got.Data...), append(out.Handles, got.Handles...)
	return err
}

func (e *Engine) Scalar(assembly int, name string, shape engine.Shape) (engine.ScalarFunc, error) {
	number, err := request(e, protocol.FindScalar, protocol.Method{Assembly: assembly, Name: name, Shape: shape})
	if err != nil {
		return nil, err
	}
	return func(ctx context.Context, args engine.Words) (uint64, error) {
		return run(ctx, e, protocol.InvokeScalar, func() protocol.Scalars { return protocol.Scalars{Func: number, Words: args} })
	}, nil
}

func (e *Engine) Register(library, name, signature string, f plain.Func) error {
	_, err := request(e, protocol.Register, protocol.Import{Library: library, Name: name, Signature: signature, Func: e.lent.add(f, 0)})
	return err
}

func (e *Engine) RegisterScalar(library, name string, shape engine.Shape, f engine.ScalarFunc) error {
	_, err := request(e, protocol.Register, protocol.Import{Library: library, Name: name, Shape: &shape, Func: e.lent.add(f, 0)})
	return err
}

// Stats has the kernel's word for the processor time, and the child's for the rest.
func (e *Engine) Stats() engine.Stats {
	stats, err := request(e, protocol.Stats, protocol.None{})
	if err != nil || e.Err() != nil {
		return engine.Stats{}
	}
	stats.CPU = time.Duration(e.cpu.Load())
	return stats
}

func (e *Engine) Profile(ctx context.Context) ([]engine.Sample, error) {
	return invoke(e, protocol.Profile, &call{ctx: ctx, passive: true}, protocol.None{})
}

// released are the handles that go with the next call, or by themselves if none comes soon.
type released struct {
	mu      sync.Mutex
	handles []plain.Handle
	// bytes counts as the runtime's memory until the child has answered, since it can make up handles and take none back.
	bytes atomic.Int64
}

const releaseDelay, bytesPerRelease = 50 * time.Millisecond, 16

// Release does not wait for the child, which could then hold up Go's cleanups.
func (e *Engine) Release(handle plain.Handle) {
	e.released.mu.Lock()
	defer e.released.mu.Unlock()
	e.released.handles = append(e.released.handles, handle)
	e.released.bytes.Add(bytesPerRelease)
	if len(e.released.handles) == 1 {
		time.AfterFunc(releaseDelay, e.sendReleased)
	}
}

func (e *Engine) sendReleased() {
	if handles := e.released.take(); len(handles) > 0 {
		_, _ = request(e, protocol.Release, handles) // an ended runtime frees them all
		e.released.settle(handles)
	}
}

func (r *released) settle(taken []plain.Handle) { r.bytes.Add(-bytesPerRelease * int64(len(taken))) }

func (r *released) take() []plain.Handle {
	r.mu.Lock()
	defer r.mu.Unlock()
	handles := r.handles
	r.handles = nil
	return handles
}
