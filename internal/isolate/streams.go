package isolate

import (
	"io"
	"syscall"
	"time"

	"github.com/ilk/ilk/internal/channel"
	"github.com/ilk/ilk/internal/corelib/posix"
	"github.com/ilk/ilk/internal/isolate/protocol"
)

// streams relays the standard ones. With their descriptors a guest could
// truncate a log, change a terminal, or stop the host's own writes from blocking.
type streams struct {
	// Each is full during a transfer, and for good once they are closed.
	reading, writing chan struct{}
}

func (s *streams) serve(conn *channel.Conn, system posix.System) {
	s.reading, s.writing = make(chan struct{}, 1), make(chan struct{}, 1)
	transfer := func(busy chan struct{}, granted bool, do func() (int, error)) (int, error) {
		if !granted || conn.Context().Err() != nil {
			return 0, syscall.EBADF
		}
		select {
		case busy <- struct{}{}:
			defer func() { <-busy }()
			return do()
		default:
			return 0, syscall.EBADF
		}
	}
	protocol.ReadInput.Handle(conn, func(most uint32) protocol.Answer[[]byte] {
		buffer := make([]byte, min(most, protocol.MaxTransfer))
		n, err := transfer(s.reading, system.Stdin != nil, func() (int, error) { return io.ReadAtLeast(system.Stdin, buffer, min(len(buffer), 1)) })
		return protocol.AnswerWith(buffer[:n], err)
	})
	protocol.WriteOutput.Handle(conn, func(out protocol.Output) protocol.Answer[int] {
		to := system.Stdout
		if out.ToError {
			to = system.Stderr
		}
		return protocol.AnswerWith(transfer(s.writing, to != nil, func() (int, error) { return to.Write(out.Data) }))
	})
}

// close gives the transfers that are under way a while to finish, and lets no other begin.
func (s *streams) close() {
	deadline := time.Now().Add(posix.TransferGrace)
	for _, busy := range [...]chan struct{}{s.writing, s.reading} {
		select {
		case busy <- struct{}{}:
		case <-time.After(time.Until(deadline)):
		}
	}
}
