package isolate

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/ilk/ilk/internal/engine"
	"github.com/ilk/ilk/internal/isolate/protocol"
	"github.com/ilk/ilk/internal/plain"
)

// lent holds the functions and errors that the child knows by number.
type lent struct {
	mu       sync.Mutex
	byNumber map[uint64]loan // nil once the runtime has ended
	last     uint64
	// bytes counts as the runtime's memory, since it is the child that says when to forget.
	bytes atomic.Int64
}

type loan struct {
	value any
	bytes int64
}

// loanBytes is an estimate of what a function or an error keeps alive.
const loanBytes = 256

func (l *lent) add(value any, extraBytes int) uint64 {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.byNumber == nil {
		return 0
	}
	l.last++
	l.byNumber[l.last] = loan{value, int64(loanBytes + extraBytes)}
	l.bytes.Add(int64(loanBytes + extraBytes))
	return l.last
}

func (l *lent) find(number uint64) any {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.byNumber[number].value
}

func (l *lent) error(number uint64) error {
	err, _ := l.find(number).(error)
	return err
}

func (l *lent) forget(numbers []uint64) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, number := range numbers {
		l.bytes.Add(-l.byNumber[number].bytes)
		delete(l.byNumber, number)
	}
}

func (l *lent) close() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.byNumber = nil
}

func (l *lent) message(m *plain.Message) protocol.Message {
	sent := protocol.Message{Data: m.Data, Handles: m.Handles}
	for _, f := range m.Funcs {
		sent.Funcs = append(sent.Funcs, l.add(f, 0))
	}
	return sent
}

func (l *lent) failure(err error) *protocol.Failure {
	f := protocol.FailureOf(err)
	if f != nil {
		f.Number = l.add(err, len(f.Text))
	}
	return f
}

func (e *Engine) serveFunctions() {
	protocol.CallFunc.Handle(e.conn, func(c protocol.Call[protocol.FuncCall]) protocol.Result[protocol.Message] {
		return callLent(e, c, c.Args.Func, func(ctx context.Context, f plain.Func) (protocol.Message, error) {
			var out plain.Message
			if err := f(ctx, &plain.Message{Data: c.Args.Data, Handles: c.Args.Handles}, &out); err != nil {
				return protocol.Message{}, err
			}
			return e.lent.message(&out), nil
		})
	})
	protocol.CallScalar.Handle(e.conn, func(c protocol.Call[protocol.Scalars]) protocol.Result[uint64] {
		return callLent(e, c, c.Args.Func, func(ctx context.Context, f engine.ScalarFunc) (uint64, error) { return f(ctx, c.Args.Words) })
	})
}

var errNoFunction = errors.New("the host has no such function")

// callLent applies the function with a number, if it is of the type F.
func callLent[F, In, Out any](e *Engine, c protocol.Call[In], number uint64, apply func(context.Context, F) (Out, error)) (result protocol.Result[Out]) {
	e.lent.forget(c.Forgotten)
	defer func() {
		if r := recover(); r != nil {
			result.Err = e.lent.failure(fmt.Errorf("panic in Go: %v", r))
		}
	}()
	err := errNoFunction
	if f, ok := e.lent.find(number).(F); ok && e.Err() == nil {
		result.Value, err = apply(e.contextOf(c.ID, c.Cancellable), f)
	}
	result.Err = e.lent.failure(err)
	return result
}

// contextOf returns that of the call on whose behalf a function runs.
func (e *Engine) contextOf(id uint64, cancellable bool) context.Context {
	if c := e.calls.find(id); c != nil && !c.passive {
		return c.given
	}
	if !cancellable {
		return e.life
	}
	// The call was let go while this one was on its way.
	ctx, cancel := context.WithCancel(context.Background())
	cancel()
	return ctx
}
