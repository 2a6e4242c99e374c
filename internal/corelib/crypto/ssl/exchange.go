package ssl

import "net"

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
