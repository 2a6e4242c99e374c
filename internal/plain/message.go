// Package plain is the form in which values pass between a Go program and its
// guest: bytes, with handles and functions beside them. It knows neither side,
// so a message can go to another process as it is.
package plain

import "context"

// A Handle stands for a guest object that is kept for the host. None is zero.
type Handle uint64

// A Func is a function of the host's that the guest calls. It reads its
// arguments from in, which it may not keep, and appends its results to out.
type Func func(ctx context.Context, in, out *Message) error

// A Message holds the arguments or the results of one call. Data refers to the
// other two by position, so whoever carries a message need not understand it.
type Message struct {
	Data []byte
	// Handles are lent on the way to the guest. On the way back they are new,
	// and whoever drops the message must release them.
	Handles []Handle
	// Funcs go only to the guest, which keeps each for as long as it can call it.
	Funcs []Func
}

// Reset empties m, and keeps its storage for data.
func (m *Message) Reset() {
	m.Data, m.Handles = m.Data[:0], m.Handles[:0]
	if m.Funcs != nil {
		m.Funcs = nil
	}
}
