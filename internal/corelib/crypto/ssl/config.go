package ssl

import (
	"crypto/tls"
	"fmt"
	"slices"

	"github.com/ilk/ilk/internal/corelib/crypto/pki"
	"github.com/ilk/ilk/internal/corelib/crypto/shim"
)

// defaultSuites is those of .NET's defaults for TLS 1.2 that Go has.
var defaultSuites = []uint16{
	tls.TLS_ECDHE_ECDSA_WITH_AES_256_GCM_SHA384, tls.TLS_ECDHE_ECDSA_WITH_AES_128_GCM_SHA256,
	tls.TLS_ECDHE_RSA_WITH_AES_256_GCM_SHA384, tls.TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256,
	tls.TLS_ECDHE_ECDSA_WITH_AES_128_CBC_SHA256, tls.TLS_ECDHE_RSA_WITH_AES_128_CBC_SHA256,
}

// connect makes the connection. Its callbacks run within the handshake.
func (s *session) connect() *tls.Conn {
	config := &tls.Config{
		MinVersion: s.minVersion, MaxVersion: s.maxVersion, CipherSuites: defaultSuites, NextProtos: s.protocols,
		DynamicRecordSizingDisabled: true, SessionTicketsDisabled: s.tickets == nil, VerifyConnection: s.meetPeer,
		KeyLogWriter: keyLog{s},
	}
	if s.suites12 != nil {
		config.CipherSuites = s.suites12
	}
	if s.isServer {
		s.configureServer(config)
		return tls.Server(transport{session: s}, config)
	}
	config.InsecureSkipVerify = true // SslStream verifies, with the program's callback and policy
	config.ServerName, config.Renegotiation = s.serverName, tls.RenegotiateFreelyAsClient
	config.GetClientCertificate = s.chooseCertificate
	if s.tickets != nil && s.serverName != "" {
		config.ClientSessionCache = ticketCache{s}
	}
	return tls.Client(transport{session: s}, config)
}

func (s *session) configureServer(config *tls.Config) {
	config.Certificates = []tls.Certificate{s.identity}
	if s.asksClient {
		config.ClientAuth, config.ClientCAs = tls.RequestClientCert, s.issuers
	}
	if s.ticketKeys != nil {
		config.WrapSession, config.UnwrapSession = s.ticketKeys.EncryptTicket, s.ticketKeys.DecryptTicket
	}
	config.GetConfigForClient = func(hello *tls.ClientHelloInfo) (*tls.Config, error) {
		// Go has no setting for the suites of TLS 1.3, but picks from this very list. meetPeer makes sure.
		s.offer, s.wholeOffer = hello.CipherSuites, slices.Clone(hello.CipherSuites)
		for i, suite := range s.offer {
			if s.forbids(suite) {
				s.offer[i] = 0
			}
		}
		// Go lets a client with only http/1.1 in to a server with only h2. No client can offer an empty name.
		isOffered := func(protocol string) bool { return slices.Contains(hello.SupportedProtos, protocol) }
		if s.protocols != nil && !slices.ContainsFunc(s.protocols, isOffered) {
			config.NextProtos = []string{""}
		}
		return nil, nil
	}
}

// forbids reports whether a suite is one of TLS 1.3 that the program's policy leaves out.
func (o *options) forbids(suite uint16) bool {
	return o.suites13 != nil && suite>>8 == tls.TLS_AES_128_GCM_SHA256>>8 && !slices.Contains(o.suites13, suite)
}

// meetPeer runs before a client picks its own certificate, for which the program may look at the server's.
func (s *session) meetPeer(state tls.ConnectionState) error {
	if s.forbids(state.CipherSuite) {
		return fmt.Errorf("the peer chose %s, which the CipherSuitesPolicy forbids: ilk cannot limit what a client offers for TLS 1.3",
			tls.CipherSuiteName(state.CipherSuite))
	}
	var peer []*pki.Certificate
	for _, sent := range state.PeerCertificates {
		certificate, err := pki.ParseCertificate(sent.Raw)
		if err != nil {
			return err
		}
		peer = append(peer, certificate)
	}
	if peer != nil {
		peer[0].Staple = state.OCSPResponse
	}
	s.outcome.peer, s.outcome.identified = peer, state.DidResume && s.ticketIdentifies
	return nil
}

func (s *session) chooseCertificate(request *tls.CertificateRequestInfo) (*tls.Certificate, error) {
	s.outcome.authorities = nil
	for _, name := range request.AcceptableCAs {
		s.outcome.authorities = append(s.outcome.authorities, shim.Bytes(name))
	}
	if s.choosesLater {
		if err := s.exchange.pause(wantsCertificate); err != nil {
			return nil, err
		}
	}
	s.outcome.identified = s.leaf != nil
	return &s.identity, nil
}

// ticketCache marks each ticket with whether the client showed a certificate.
type ticketCache struct{ *session }

func (c ticketCache) Get(key string) (*tls.ClientSessionState, bool) {
	ticket, ok := c.tickets.Get(key)
	if ok {
		_, state, err := ticket.ResumptionState()
		c.ticketIdentifies = err == nil && state != nil && state.Extra != nil
	}
	return ticket, ok
}

func (c ticketCache) Put(key string, ticket *tls.ClientSessionState) {
	if _, state, err := ticket.ResumptionState(); err == nil && state != nil && c.outcome.identified {
		state.Extra = [][]byte{{1}}
	}
	c.tickets.Put(key, ticket)
}

// keyLog passes a handshake's secrets to its transcript, and to SSLKEYLOGFILE if the program has asked for that.
type keyLog struct{ *session }

func (l keyLog) Write(line []byte) (int, error) {
	if l.transcript != nil {
		l.transcript.keyLog.Write(line)
	}
	if l.logsKeys {
		return l.loggedKeys.Write(line)
	}
	return len(line), nil
}
