package main

import (
	"fmt"
	"io"
	"os"
	"strings"
	"sync"

	"github.com/spf13/cobra"

	"github.com/ilk/ilk/internal/listing"
	"github.com/ilk/ilk/internal/source"
)

// listingFlags say what goes into a listing besides the code.
type listingFlags struct{ ir, source bool }

func (f *listingFlags) addTo(command *cobra.Command) {
	flags := command.Flags()
	flags.BoolVar(&f.source, "source", false, "put each line of the source before the code that comes from it")
	flags.BoolVar(&f.ir, "ir", false, "put the IR after each pass before each listing")
}

// lister prints the listings that match a pattern, each in one piece.
type lister struct {
	pattern listing.Pattern
	with    listingFlags
	sources *source.Finder

	mu     sync.Mutex
	out    io.Writer
	count  int
	err    error
	told   map[string]bool // why source was not to be had
	passed []string        // the methods that did not match, while none has
}

func newLister(pattern string, with listingFlags, out io.Writer) *lister {
	return &lister{pattern: listing.ParsePattern(pattern), with: with, sources: source.NewFinder(source.OnDisk), out: out, told: map[string]bool{}}
}

func (l *lister) WantsIR() bool { return l.with.ir }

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
	problem := l.sources.Annotate(m, l.with.source)
	l.mu.Lock()
	defer l.mu.Unlock()
	if problem != nil && l.with.source && !l.told[problem.Error()] {
		l.told[problem.Error()] = true
		fmt.Fprintln(os.Stderr, "ilk: the source is not shown:", problem)
	}
	l.count++
	if l.err == nil {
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
