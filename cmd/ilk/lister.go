package main

import (
	"io"
	"os"
	"sync"

	"github.com/ilk/ilk/internal/listing"
)

// lister prints the listings that match a pattern, each in one piece.
type lister struct {
	pattern listing.Pattern

	mu    sync.Mutex
	out   io.Writer
	count int
	err   error
}

func newLister(pattern string, out io.Writer) *lister {
	return &lister{pattern: listing.ParsePattern(pattern), out: out}
}

func (l *lister) Wants(method string) bool { return l.pattern.Matches(method) }

func (l *lister) Add(m *listing.Method) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.count++; l.err == nil {
		_, l.err = io.WriteString(l.out, m.String())
	}
}

// finish returns how many were listed. A compilation still under way is not.
func (l *lister) finish() (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.out = io.Discard
	return l.count, l.err
}

// lateFile creates its file at the first write, so that a run that fails
// before it lists anything leaves an earlier listing alone.
type lateFile struct {
	path string
	file *os.File
}

func (f *lateFile) Write(p []byte) (n int, err error) {
	if f.file == nil {
		if f.file, err = os.Create(f.path); err != nil {
			return 0, err
		}
	}
	return f.file.Write(p)
}
