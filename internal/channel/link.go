package channel

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"reflect"
	"sync"
)

// A frame is a message's bytes, after a header: their count, the conversation, the operation and whether a file comes too.
type frame struct {
	talk uint32
	op   byte
	data []byte
	file int
}

// In place of a descriptor, these say that none was sent, and that there was no room for one.
const NoFile, LostFile = -1, -2

const (
	headerBytes = 10
	// replyOp is the operation of every reply.
	replyOp = 0
)

// A socket carries bytes, and files from the parent to the child.
type socket interface {
	io.Reader
	// send writes all of data. The file may be nil.
	send(data []byte, file *os.File) error
	// received returns the next descriptor that came with what has been read.
	received() int
	// shut wakes whoever is reading or sending.
	shut()
}

// A link carries frames. Any goroutine may send, and one at a time may receive.
type link struct {
	socket   socket
	reader   *bufio.Reader
	header   [headerBytes]byte
	maxBytes int
	sending  sync.Mutex
}

func newLink(s socket, maxBytes int) *link {
	return &link{socket: s, reader: bufio.NewReader(s), maxBytes: maxBytes}
}

// ErrHungUp means that the other process has closed its sockets, as it does when it ends.
var ErrHungUp = errors.New("the other process has hung up")

// encode returns the frame for the message that it is given a pointer to.
func encode(talk uint32, op byte, message any, withFile bool) []byte {
	b := binary.LittleEndian.AppendUint32(make([]byte, 4, 128), talk)
	b = appendValue(appendBool(append(b, op), withFile), reflect.ValueOf(message).Elem())
	binary.LittleEndian.PutUint32(b, uint32(len(b)-headerBytes))
	return b
}

func (l *link) send(encoded []byte, file *os.File) error {
	l.sending.Lock()
	defer l.sending.Unlock()
	if l.socket.send(encoded, file) != nil {
		return ErrHungUp
	}
	return nil
}

func (l *link) receive() (frame, error) {
	if _, err := io.ReadFull(l.reader, l.header[:]); err != nil {
		return frame{}, ErrHungUp
	}
	size := int(binary.LittleEndian.Uint32(l.header[:]))
	if size > l.maxBytes {
		return frame{}, fmt.Errorf("a message of %d bytes is over the limit of %d", size, l.maxBytes)
	}
	f := frame{talk: binary.LittleEndian.Uint32(l.header[4:]), op: l.header[8], data: make([]byte, size), file: NoFile}
	if _, err := io.ReadFull(l.reader, f.data); err != nil {
		return frame{}, ErrHungUp
	}
	if l.header[9] != 0 {
		f.file = l.socket.received()
	}
	return f, nil
}
