package posix

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"io/fs"
	"os"
	"strings"
	"sync"
	"syscall"
	"time"
)

// standardStreams describes the streams that a host has lent.
func standardStreams(system *System) map[int]*description {
	writing := new(sync.Mutex)
	streams := map[int]*description{
		0: {reader: cmp.Or[io.Reader](system.Stdin, strings.NewReader(""))},
		1: {writer: serialWriter{cmp.Or(system.Stdout, io.Discard), writing}},
		2: {writer: serialWriter{cmp.Or(system.Stderr, io.Discard), writing}},
	}
	for fd, stream := range [...]any{system.Stdin, system.Stdout, system.Stderr} {
		d := streams[fd]
		d.raw, d.borrowed, d.users = noDescriptor, true, 1
		if file, ok := stream.(*os.File); ok {
			d.file, d.stalls = file, canStall(file)
		}
	}
	return streams
}

func canStall(f *os.File) bool {
	info, err := f.Stat()
	return err == nil && info.Mode()&(fs.ModeNamedPipe|fs.ModeSocket|fs.ModeCharDevice) != 0
}

// serialWriter lets guest threads share writers that are not made for it. Both
// standard streams may be the same one, so a runtime has one lock.
type serialWriter struct {
	io.Writer
	writing *sync.Mutex
}

func (w serialWriter) Write(data []byte) (int, error) {
	w.writing.Lock()
	defer w.writing.Unlock()
	return w.Writer.Write(data)
}

func (p *process) readStream(r io.Reader, buffer []byte) (int, error) {
	own := make([]byte, len(buffer))
	n, err := p.detached(func() (int, error) { return io.ReadAtLeast(r, own, min(len(own), 1)) })
	if errors.Is(err, io.EOF) {
		return 0, nil
	}
	return copy(buffer, own[:n]), err
}

func (p *process) writeStream(w io.Writer, data []byte) (int, error) {
	own := bytes.Clone(data)
	return p.detached(func() (int, error) { return w.Write(own) })
}

// TransferGrace is how long the runtime's end waits for a transfer, so that a host which
// then reads its buffer does not race with a write that was merely under way.
const TransferGrace = 100 * time.Millisecond

// detached runs a transfer that nothing can interrupt, and leaves it behind if the
// runtime ends. So the transfer must not touch the guest's memory.
func (p *process) detached(transfer func() (int, error)) (int, error) {
	var n int
	var err error
	panicked := make(chan any, 1)
	go func() {
		defer func() { panicked <- recover() }()
		n, err = transfer()
	}()
	var reason any
	select {
	case reason = <-panicked:
	case <-p.done:
		select {
		case reason = <-panicked:
		case <-time.After(TransferGrace):
			return 0, syscall.ECANCELED
		}
	}
	if reason != nil {
		panic(reason) // on the guest's thread it ends only the runtime
	}
	return n, err
}
