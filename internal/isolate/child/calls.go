package child

import (
	"context"
	"fmt"
	"runtime"

	"github.com/ilk/ilk/internal/channel"
	"github.com/ilk/ilk/internal/engine"
	"github.com/ilk/ilk/internal/isolate/protocol"
	"github.com/ilk/ilk/internal/plain"
)

// callKey gives the ID of the call that a context stands for.
type callKey struct{}

func handleCall[In, Out any](s *server, op channel.Op[protocol.Call[In], protocol.Result[Out]], f func(context.Context, In) (Out, error)) {
	handle(s, op, func(c protocol.Call[In]) (Out, error) {
		s.release(c.Released)
		ctx := context.WithValue(context.Background(), callKey{}, c.ID)
		if c.Cancellable {
			var cancel context.CancelCauseFunc
			ctx, cancel = engine.WithCancel(ctx)
			s.cancels.Store(c.ID, cancel)
			defer s.cancels.Delete(c.ID)
		}
		return f(ctx, c.Args)
	})
}

func (s *server) cancel(c protocol.Cancellation) bool {
	reason := context.Canceled
	if c.Deadline {
		reason = context.DeadlineExceeded
	}
	cancel, found := s.cancels.Load(c.ID)
	if found {
		cancel.(context.CancelCauseFunc)(reason)
	}
	return found
}

func (s *server) release(handles []plain.Handle) {
	for _, handle := range handles {
		s.engine.Release(handle)
	}
}

func (s *server) invoke(ctx context.Context, args protocol.Message) (protocol.Message, error) {
	var in, out plain.Message
	s.appendTo(&in, args)
	if err := s.engine.Call(ctx, &in, &out); err != nil {
		return protocol.Message{}, err
	}
	return s.outgoing(&out)
}

func (s *server) appendTo(m *plain.Message, got protocol.Message) {
	if len(m.Data) > 0 {
		got.Data = append(m.Data, got.Data...)
	}
	m.Data, m.Handles = got.Data, append(m.Handles, got.Handles...) // with no copy of what may be large
	for _, number := range got.Funcs {
		m.Funcs = append(m.Funcs, s.function(number))
	}
}

// outgoing refuses values for which the parent would end the runtime.
func (s *server) outgoing(m *plain.Message) (protocol.Message, error) {
	const handleBytes = 10
	if size := len(m.Data) + handleBytes*len(m.Handles); size > protocol.MaxValues {
		s.release(m.Handles)
		return protocol.Message{}, fmt.Errorf("values of %d bytes cannot leave an isolated runtime at once: the limit is %d", size, protocol.MaxValues)
	}
	return protocol.Message{Data: m.Data, Handles: m.Handles}, nil
}

func (s *server) findScalar(m protocol.Method) (uint64, error) {
	f, err := s.engine.Scalar(m.Assembly, m.Name, m.Shape)
	if err != nil {
		return 0, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.scalars = append(s.scalars, f)
	return uint64(len(s.scalars) - 1), nil
}

func (s *server) invokeScalar(ctx context.Context, args protocol.Scalars) (uint64, error) {
	s.mu.Lock()
	f := s.scalars[args.Func]
	s.mu.Unlock()
	return f(ctx, args.Words)
}

func (s *server) register(i protocol.Import) (none protocol.None, _ error) {
	if i.Shape == nil {
		return none, s.engine.Register(i.Library, i.Name, i.Signature, s.function(i.Func))
	}
	return none, s.engine.RegisterScalar(i.Library, i.Name, *i.Shape, func(ctx context.Context, args engine.Words) (uint64, error) {
		return callHost(ctx, s, protocol.CallScalar, protocol.Scalars{Func: i.Func, Words: args})
	})
}

// A hostFunc stands for a function of the host's. The parent keeps that for as long as this is reachable.
type hostFunc struct {
	*server
	number uint64
}

func (s *server) function(number uint64) plain.Func {
	f := &hostFunc{s, number}
	runtime.AddCleanup(f, s.forget, number)
	return f.call
}

func (f *hostFunc) call(ctx context.Context, in, out *plain.Message) error {
	defer runtime.KeepAlive(f)
	args, err := f.outgoing(in)
	if err != nil {
		return err
	}
	got, err := callHost(ctx, f.server, protocol.CallFunc, protocol.FuncCall{Func: f.number, Message: args})
	f.appendTo(out, got)
	return err
}

func callHost[In, Out any](ctx context.Context, s *server, op channel.Op[protocol.Call[In], protocol.Result[Out]], args In) (Out, error) {
	id, _ := ctx.Value(callKey{}).(uint64)
	result, err := op.Call(s.conn, protocol.Call[In]{ID: id, Cancellable: id != 0 && ctx.Done() != nil, Forgotten: s.takeForgotten(), Args: args})
	if err != nil {
		return result.Value, err
	}
	if result.Err == nil {
		return result.Value, nil
	}
	lent := result.Err.Proxy()
	runtime.AddCleanup(lent, s.forget, lent.Number)
	if thrown := result.Err.Exception; thrown != nil {
		return result.Value, &engine.Exception{Object: thrown.Object, Cause: lent}
	}
	return result.Value, lent
}

func (s *server) forget(number uint64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.forgotten = append(s.forgotten, number)
}

func (s *server) takeForgotten() []uint64 {
	s.mu.Lock()
	defer s.mu.Unlock()
	numbers := s.forgotten
	s.forgotten = nil
	return numbers
}
