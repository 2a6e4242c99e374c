package engine

import (
	"context"
	"errors"
)

// WithCancel is context.WithCancelCause, but a cause that is a deadline's error becomes the
// context's own. It is for a deadline that is kept elsewhere, or that compiling can put off.
func WithCancel(parent context.Context) (context.Context, context.CancelCauseFunc) {
	ctx, cancel := context.WithCancelCause(parent)
	return timedContext{ctx}, cancel
}

type timedContext struct{ context.Context }

func (c timedContext) Err() error {
	if errors.Is(context.Cause(c.Context), context.DeadlineExceeded) {
		return context.DeadlineExceeded
	}
	return c.Context.Err()
}
