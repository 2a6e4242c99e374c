package child

import (
	"context"
	"encoding/json"
	"io"
	"net"
	"net/netip"
	"slices"
	"syscall"

	"github.com/ilk/ilk/internal/channel"
	"github.com/ilk/ilk/internal/corelib/posix"
	"github.com/ilk/ilk/internal/isolate/protocol"
)

// systemFor returns an outside world of which every part asks the parent.
func systemFor(conn *channel.Conn, setup protocol.Setup) posix.System {
	system := posix.System{Environ: setup.Environ, Dir: setup.Dir}
	if setup.Streams[0] {
		system.Stdin = input{conn}
	}
	if setup.Streams[1] {
		system.Stdout = output{conn, false}
	}
	if setup.Streams[2] {
		system.Stderr = output{conn, true}
	}
	if setup.Files {
		system.Files = files{conn}
	}
	if setup.Network {
		system.Network = network{conn}
	}
	return system
}

func ask[In, Out any](conn *channel.Conn, op channel.Op[In, protocol.Answer[Out]], in In) (Out, error) {
	out, _, err := askForFile(conn, op, in)
	return out, err
}

func askForFile[In, Out any](conn *channel.Conn, op channel.Op[In, protocol.Answer[Out]], in In) (_ Out, fd int, _ error) {
	answer, fd, err := op.CallForFile(conn, in)
	switch {
	case answer.Errno != 0:
		err = answer.Errno
	case fd == channel.LostFile:
		err = syscall.EMFILE
	}
	return answer.Value, fd, err
}

type input struct{ conn *channel.Conn }

func (i input) Read(buffer []byte) (int, error) {
	data, err := ask(i.conn, protocol.ReadInput, uint32(min(len(buffer), protocol.MaxTransfer)))
	if err == nil && len(data) == 0 && len(buffer) > 0 {
		return 0, io.EOF
	}
	return copy(buffer, data), err
}

type output struct {
	conn    *channel.Conn
	toError bool
}

func (o output) Write(data []byte) (written int, _ error) {
	for piece := range slices.Chunk(data, protocol.MaxTransfer) {
		n, err := ask(o.conn, protocol.WriteOutput, protocol.Output{ToError: o.toError, Data: piece})
		written += n
		if err != nil || n < len(piece) {
			return written, err
		}
	}
	return written, nil
}

// network implements [posix.Network]. A lookup outlasts its context only while the runtime is ending.
type network struct{ conn *channel.Conn }

func (n network) Socket(family, kind, transport int) (int, error) {
	_, fd, err := askForFile(n.conn, protocol.OpenSocket, [...]int{family, kind, transport})
	return fd, err
}

func (n network) Interfaces() (list []posix.Interface, err error) {
	text, err := ask(n.conn, protocol.Interfaces, protocol.None{})
	if err == nil {
		err = json.Unmarshal(text, &list)
	}
	return list, err
}

func (n network) lookUp(kind, name string) ([]string, error) {
	names, err := protocol.LookUp.Call(n.conn, protocol.Question{Kind: kind, Name: name})
	if names.Failed {
		return nil, &net.DNSError{Name: name, IsNotFound: names.NotFound}
	}
	return names.Found, err
}

func (n network) LookupNetIP(_ context.Context, kind, host string) (addresses []netip.Addr, _ error) {
	found, err := n.lookUp(kind, host)
	for _, text := range found {
		addresses = append(addresses, netip.MustParseAddr(text))
	}
	return addresses, err
}

func (n network) LookupCNAME(_ context.Context, host string) (string, error) {
	found, err := n.lookUp(protocol.CanonicalName, host)
	if err != nil {
		return "", err
	}
	return found[0], nil
}

func (n network) LookupAddr(_ context.Context, address string) ([]string, error) {
	return n.lookUp(protocol.NamesOfAddress, address)
}
