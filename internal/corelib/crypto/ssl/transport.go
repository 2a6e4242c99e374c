package ssl

import (
	"encoding/binary"
	"iter"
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
			if t.transcript != nil {
				t.transcript.received = append(t.transcript.received, p[:n]...)
			}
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

func (t transport) Write(p []byte) (int, error) {
	if t.transcript != nil {
		t.transcript.sent = append(t.transcript.sent, p...)
	}
	return t.out.Write(p)
}

func (transport) RemoteAddr() net.Addr             { return &net.IPAddr{} }
func (transport) SetWriteDeadline(time.Time) error { return nil }

const changeCipherRecord, alertRecord, handshakeRecord, recordHeaderBytes = 20, 21, 22, 5

// splitRecords yields each record with its header.
func splitRecords(data []byte) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		for rest := data; len(rest) >= recordHeaderBytes; {
			size := min(len(rest), recordHeaderBytes+int(binary.BigEndian.Uint16(rest[3:])))
			if !yield(rest[:size]) {
				return
			}
			rest = rest[size:]
		}
	}
}
