package isolate

import (
	"context"
	"encoding/json"
	"errors"
	"net"
	"os"
	"syscall"

	"github.com/ilk/ilk/internal/channel"
	"github.com/ilk/ilk/internal/corelib/posix"
	"github.com/ilk/ilk/internal/isolate/protocol"
)

func serveNetwork(conn *channel.Conn, network posix.Network) {
	protocol.OpenSocket.HandleWithFile(conn, func(args [3]int) (protocol.Answer[protocol.None], *os.File) {
		socket, err := openSocket(network, args[0], args[1], args[2])
		return protocol.AnswerWith(protocol.None{}, err), socket
	})
	protocol.Interfaces.Handle(conn, func(protocol.None) protocol.Answer[[]byte] {
		interfaces, err := network.Interfaces()
		text, _ := json.Marshal(interfaces) // numbers and addresses always marshal
		return protocol.AnswerWith(text, err)
	})
	protocol.LookUp.Handle(conn, func(q protocol.Question) protocol.Names {
		found, err := lookUp(conn.Context(), network, q)
		failure, ok := errors.AsType[*net.DNSError](err)
		return protocol.Names{Found: found, Failed: err != nil, NotFound: !ok || failure.IsNotFound}
	})
}

// openSocket makes only those of TCP and UDP. One of the Unix domain would reach into the file system.
func openSocket(network posix.Network, family, kind, transport int) (*os.File, error) {
	internet := family == syscall.AF_INET || family == syscall.AF_INET6
	tcp := kind == syscall.SOCK_STREAM && (transport == 0 || transport == syscall.IPPROTO_TCP)
	udp := kind == syscall.SOCK_DGRAM && (transport == 0 || transport == syscall.IPPROTO_UDP)
	if !internet || !tcp && !udp {
		return nil, syscall.EACCES
	}
	fd, err := network.Socket(family, kind, transport)
	if err != nil {
		return nil, err
	}
	return os.NewFile(uintptr(fd), "socket"), nil
}

func lookUp(ctx context.Context, network posix.Network, q protocol.Question) (found []string, err error) {
	switch q.Kind {
	case protocol.CanonicalName:
		name, err := network.LookupCNAME(ctx, q.Name)
		return []string{name}, err
	case protocol.NamesOfAddress:
		return network.LookupAddr(ctx, q.Name)
	}
	addresses, err := network.LookupNetIP(ctx, q.Kind, q.Name)
	for _, address := range addresses {
		found = append(found, address.String())
	}
	return found, err
}
