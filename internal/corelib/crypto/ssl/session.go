package ssl

import (
	"crypto/tls"
	"errors"
	"io"
	"sync"

	"github.com/ilk/ilk/internal/corelib/crypto/pki"
	"github.com/ilk/ilk/internal/corelib/crypto/shim"
)

// A session is one connection, between two buffers that the guest fills and empties.
type session struct {
	options
	in, out    *shim.Buffer
	loggedKeys shim.Buffer

	// mu is also held for an exchange while that runs. Its holder never waits for the guest or its collector.
	mu       sync.Mutex
	conn     *tls.Conn
	exchange *exchange // the handshake under way
	broken   error
	outcome  outcome
	// transcript is kept only until the first handshake ends.
	transcript *transcript

	ticketIdentifies bool
	// A server blanks the suites in offer that it forbids. It puts them back once it has picked, in case the client must repeat them.
	offer, wholeOffer []uint16
	// In a renegotiation, these tell that the server has changed ciphers, and then that its last message has come.
	cipherChanged, finished bool
}

// outcome is what the guest can learn of a handshake.
type outcome struct {
	phase          phase
	version, suite uint16
	protocol       string
	resumed        bool
	unique         []byte
	peer           []*pki.Certificate
	authorities    []shim.Bytes // that the server would take a certificate from
	identified     bool         // this client has shown a certificate
}

type phase int

const (
	starting phase = iota
	established
	renegotiating
)

// A status is one of OpenSSL's SSL_ERROR codes.
type status int

const (
	done             status = 0
	failed           status = 1
	wantsInput       status = 2
	wantsCertificate status = 4
	ended            status = 6
)

type result struct {
	status status
	count  int
	err    error
}

var (
	errOldVersion     = errors.New("ilk does not support versions of TLS before 1.2")
	errNotEstablished = errors.New("the TLS handshake is not complete")
)

// Footprint is about that of the buffers of a busy connection.
func (s *session) Footprint() int { return 64 << 10 }

// Release ends the goroutine of a handshake that was left unfinished.
func (s *session) Release() {
	if s.exchange != nil {
		s.exchange.abandon()
	}
}

// handshake goes as far as the input allows.
func (s *session) handshake() result {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case s.broken != nil:
		return result{status: failed, err: s.broken}
	case s.outcome.phase == established:
		return result{count: 1}
	case s.conn == nil:
		s.transcript = new(transcript)
		s.conn = s.connect()
		s.exchange = newExchange(s.conn.Handshake)
	}
	return s.advance()
}

func (s *session) advance() result {
	if s.outcome.phase == renegotiating {
		s.in.Consume(s.watchForEnd)
	}
	r := s.exchange.resume()
	copy(s.offer, s.wholeOffer)
	if r.status != done && r.status != failed {
		return r
	}
	if r.status == failed {
		r.err = s.fail(r.err)
	} else {
		r.count = 1
		s.establish()
	}
	s.exchange, s.transcript = nil, nil
	return r
}

func (s *session) fail(cause error) error {
	const fatal, protocolVersion = 2, 70
	s.broken = cause
	if s.minVersion > s.maxVersion {
		s.broken = errOldVersion
		if !s.isServer { // Go has sent nothing, and the server would wait
			_, _ = s.out.Write([]byte{alertRecord, 3, 3, 0, 2, fatal, protocolVersion})
		}
	}
	return s.broken
}

func (s *session) establish() {
	state, o := s.conn.ConnectionState(), &s.outcome
	o.phase, o.version, o.suite = established, state.Version, state.CipherSuite
	o.protocol, o.resumed, o.unique = state.NegotiatedProtocol, state.DidResume, state.TLSUnique
	if o.version != tls.VersionTLS13 {
		return
	}
	// As in TLS 1.2, the binding is the client's message, or on resuming the server's.
	records, label := s.transcript.received, "CLIENT_HANDSHAKE_TRAFFIC_SECRET"
	if o.resumed {
		label = "SERVER_HANDSHAKE_TRAFFIC_SECRET"
	}
	if o.resumed == s.isServer {
		records = s.transcript.sent
	}
	o.unique = s.transcript.finished(o.suite, records, label)
}

// read decrypts the one record that has come in.
func (s *session) read(p []byte) result {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.outcome.phase != established {
		return result{status: failed, err: errNotEstablished}
	}
	if !s.isServer && s.outcome.version == tls.VersionTLS12 && s.nextRecordIs(handshakeRecord) {
		return s.renegotiate()
	}
	n, err := s.conn.Read(p)
	switch {
	case n > 0:
		return result{count: n}
	case err == nil || errors.Is(err, errNoInput):
		return result{status: wantsInput}
	case errors.Is(err, io.EOF):
		return result{status: ended}
	}
	return result{status: failed, err: err}
}

func (s *session) write(p []byte) result {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.outcome.phase != established {
		return result{status: failed, err: errNotEstablished}
	}
	n, err := s.conn.Write(p)
	if err != nil {
		return result{status: failed, err: err}
	}
	return result{count: n}
}

func (s *session) closeWrite() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.outcome.phase == established {
		_ = s.conn.CloseWrite() // writing to the buffer cannot fail
	}
}

func (s *session) nextRecordIs(kind byte) (is bool) {
	s.in.Consume(func(unread []byte) int {
		is = len(unread) > 0 && unread[0] == kind
		return 0
	})
	return is
}

// renegotiate answers a server that starts over, as some do to ask for a certificate. Go does that within a Read.
func (s *session) renegotiate() result {
	s.outcome.phase, s.cipherChanged, s.finished = renegotiating, false, false
	s.exchange = newExchange(func() error {
		_, err := s.conn.Read(make([]byte, 1))
		if errors.Is(err, errNoInput) {
			return nil
		}
		return errors.Join(errors.New("the TLS renegotiation failed"), err)
	})
	if r := s.advance(); r.status == failed {
		return r
	}
	return result{status: wantsInput}
}

// watchForEnd looks at records before they are read, since nothing else tells when that Read has finished the handshake.
func (s *session) watchForEnd(records []byte) int {
	for record := range splitRecords(records) {
		s.finished = s.cipherChanged
		s.cipherChanged = s.cipherChanged || record[0] == changeCipherRecord
	}
	return 0
}
