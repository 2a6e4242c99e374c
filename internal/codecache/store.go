package codecache

import (
	"slices"
	"sync"
)

// A Store holds files of code. It need not keep what it is given, nor give back what it kept intact.
type Store interface {
	// Read returns a file, which is empty if there is none.
	Read(name string) File
	Append(name string, data []byte)
	Replace(name string, data []byte)
}

// A File's Data is good until it is closed.
type File struct {
	Data   []byte
	mapped bool
}

// Memory is a Store for the runtimes of one process.
type Memory struct {
	// MaxBytes bounds it. A full one starts again.
	MaxBytes int

	mu    sync.Mutex
	files map[string][]byte
	bytes int
}

func (m *Memory) Read(name string) File {
	m.mu.Lock()
	defer m.mu.Unlock()
	return File{Data: slices.Clip(m.files[name])}
}

func (m *Memory) Append(name string, data []byte) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.put(name, append(m.files[name], data...))
}

func (m *Memory) Replace(name string, data []byte) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.put(name, data)
}

func (m *Memory) put(name string, data []byte) {
	m.bytes += len(data) - len(m.files[name])
	if m.files == nil || m.bytes > m.MaxBytes {
		m.files, m.bytes = map[string][]byte{}, len(data)
	}
	if len(data) > m.MaxBytes {
		m.bytes = 0
		return
	}
	m.files[name] = data
}

// Fixed is a Store that cannot be written to.
type Fixed func(name string) ([]byte, error)

func (f Fixed) Read(name string) File {
	data, _ := f(name) // a missing file is an empty one
	return File{Data: data}
}

func (Fixed) Append(string, []byte)  {}
func (Fixed) Replace(string, []byte) {}
