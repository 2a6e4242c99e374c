package main

import (
	"io"
	"os"
	"strings"
	"sync"

	"github.com/ilk/ilk/internal/listing"
)

// lister prints the listings that match a pattern, each in one piece.
type lister struct {
	pattern listing.Pattern
	withIR  bool

	mu     sync.Mutex
	out    io.Writer
	count  int
	err    error
	passed []string // the methods that did not match, while none has
}

func newLister(pattern string, withIR bool, out io.Writer) *lister {
	return &lister{pattern: listing.ParsePattern(pattern), withIR: withIR, out: out}
}

func (l *lister) WantsIR() bool { return l.withIR }

func (l *lister) Wants(method string) bool {
	if l.pattern.Matches(method) {
		return true
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.count == 0 {
		l.passed = append(l.passed, method)
	}
	return false
}

// suggestion continues the message that nothing matched pattern.
func (l *lister) suggestion(pattern string) string {
	l.mu.Lock()
	defer l.mu.Unlock()
	if near := listing.Nearest(pattern, l.passed); len(near) > 0 {
		return "; did you mean " + strings.Join(near, " or ") + "?"
	}
	return ""
}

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
