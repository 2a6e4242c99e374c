package shim

import (
	"strings"
	"sync"

	"github.com/ilk/ilk/internal/vm"
)

// A Buffer stands for a BIO: a queue of bytes, or the contents of a file.
type Buffer struct {
	// Path is set for a file that is open for writing.
	Path string

	mu   sync.Mutex
	data []byte
	read int
}

// NewBuffer returns a buffer that holds data.
func NewBuffer(data []byte) *Buffer { return &Buffer{data: data} }

// Footprint is the size of what the buffer starts with.
func (b *Buffer) Footprint() int { return b.Len() }

// Write adds to the queue. It reuses the room of what has all been read.
func (b *Buffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.read == len(b.data) {
		b.data, b.read = b.data[:0], 0
	}
	b.data = append(b.data, p...)
	return len(p), nil
}

// Consume shows f the unread bytes, and skips as many as it returns.
func (b *Buffer) Consume(f func(unread []byte) int) int {
	b.mu.Lock()
	defer b.mu.Unlock()
	n := f(b.data[b.read:])
	b.read += n
	return n
}

// Fill moves unread bytes to p, and returns their number.
func (b *Buffer) Fill(p []byte) int {
	return b.Consume(func(unread []byte) int { return copy(p, unread) })
}

// Len returns the number of unread bytes.
func (b *Buffer) Len() int {
	b.mu.Lock()
	defer b.mu.Unlock()
	return len(b.data) - b.read
}

func bindBuffers(b *vm.Bindings) {
	buffer := func(c *vm.Call) *Buffer { return Get[*Buffer](c, 0) }
	b.Import("CryptoNative_CreateMemoryBio", func(c *vm.Call) { c.Return(Open(c, new(Buffer))) })
	b.Import("CryptoNative_BioNewFile", openFile)
	b.Import("CryptoNative_BioDestroy", Destroy)
	b.Import("CryptoNative_BioWrite", func(c *vm.Call) {
		n, _ := buffer(c).Write(Span(c, 1))
		c.ReturnInt(n)
	})
	b.Import("CryptoNative_BioRead", func(c *vm.Call) { c.ReturnInt(buffer(c).Fill(Span(c, 1))) })
	// The class library only ever joins the lines again, so all come at once.
	b.Import("CryptoNative_BioGets", func(c *vm.Call) {
		out := Span(c, 1)
		c.ReturnInt(buffer(c).Consume(func(unread []byte) int { return PutText(out, string(unread)) }))
	})
	b.Import("CryptoNative_BioCtrlPending", func(c *vm.Call) { c.ReturnInt(buffer(c).Len()) })
	b.Import("CryptoNative_GetMemoryBioSize", func(c *vm.Call) { c.ReturnInt(buffer(c).Len()) })
	b.Import("CryptoNative_BioTell", func(c *vm.Call) { c.ReturnInt(buffer(c).read) })
	b.Import("CryptoNative_BioSeek", func(c *vm.Call) {
		file := buffer(c)
		file.Consume(func([]byte) int { return min(max(c.Int(1), 0), len(file.data)) - file.read })
	})
}

func openFile(c *vm.Call) {
	path := c.Addr(0).CString()
	if strings.HasPrefix(c.Addr(1).CString(), "w") {
		c.Return(Open(c, &Buffer{Path: path}))
		return
	}
	data, err := ReadFile(c, path)
	ReturnOpened(c, NewBuffer(data), err)
}
