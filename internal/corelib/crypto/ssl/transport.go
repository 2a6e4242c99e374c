package ssl

import (
	"net"
	"os"
	"time"
)

// errNoInput counts as temporary, so crypto/tls can read again after it.
var errNoInput = os.ErrDeadlineExceeded

// transport is a session's buffers as a connection. It leaves out the methods that crypto/tls does not call.
type transport struct {
	net.Conn
	*session
}

func (t transport) Read(p []byte) (int, error) {
	for {
		if n := t.in.Fill(p); n > 0 {
			return n, nil
		}
		if t.exchange == nil || t.finished {
			return 0, errNoInput
		}
		if err := t.exchange.pause(wantsInput); err != nil {
			return 0, err
		}
	}
}

func (t transport) Write(p []byte) (int, error)    { return t.out.Write(p) }
func (transport) RemoteAddr() net.Addr             { return &net.IPAddr{} }
func (transport) SetWriteDeadline(time.Time) error { return nil }

// An exchange runs a handshake, which crypto/tls cannot leave halfway, on a goroutine
// that takes turns with its caller. iter.Pull would tie it to the guest thread that started it, if that were locked.
type exchange struct {
	turn    chan struct{} // closed if it is abandoned
	results chan result
}

func newExchange(run func() error) *exchange {
	e := &exchange{make(chan struct{}), make(chan result)}
	go func() {
		if _, ok := <-e.turn; !ok {
			return
		}
		r := result{err: run()}
		if r.err != nil {
			r.status = failed
		}
		e.hand(r)
	}()
	return e
}

// resume runs the handshake until it pauses or ends.
func (e *exchange) resume() result {
	e.turn <- struct{}{}
	return <-e.results
}

func (e *exchange) abandon() { close(e.turn) }

func (e *exchange) hand(r result) {
	select {
	case e.results <- r:
	case <-e.turn:
	}
}

// pause is called within the handshake, and returns when that is resumed.
func (e *exchange) pause(why status) error {
	e.hand(result{status: why})
	if _, ok := <-e.turn; !ok {
		return net.ErrClosed
	}
	return nil
}
