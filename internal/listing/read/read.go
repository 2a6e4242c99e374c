// Package read finds the listings of ilk, RyuJIT and HotSpot C2 in a text.
//
// [Parse] only indexes: it reads the first and last lines of each listing. The
// lines and blocks of one listing come from [Listing.Body], when they are needed.
package read

import (
	"fmt"
	"regexp"
	"strings"
)

// Format says which compiler wrote a listing.
type Format uint8

// The formats.
const (
	Text Format = iota // anything else
	RyuJIT
	Ilk
	C2
)

func (f Format) String() string { return [...]string{"text", "RyuJIT", "ilk", "C2"}[f] }

// File is an indexed text.
type File struct {
	Path string
	// Name is what pairs the file with another: its path within a folder, or
	// empty if it was given alone.
	Name string
	// Written has line feeds for line ends, and no byte-order mark.
	Written string
	// Text is Written without no-break spaces and a terminal's colour codes.
	Text string
	// Returns counts the carriage returns that the file had.
	Returns  int
	Listings []*Listing
	Warnings []Warning

	addresses addressSpace
}

// Listing is one compilation of a method, or a whole file of plain text.
type Listing struct {
	File       *File
	Format     Format
	Name, Tier string
	Text       string
	Offset     int // of Text in the file's
	Line       int // the number of its first line in the file, from 1
	Metrics    Metrics
	// Broken marks one that is cut off or mixed with another. It has no metrics.
	Broken bool

	outside bool // it is what [File.Outside] returns
}

// Warning reports damage that did not stop the reading.
type Warning struct {
	Path    string
	Line    int
	Message string
}

func (w Warning) String() string {
	if w.Line == 0 {
		return w.Path + ": " + w.Message
	}
	return fmt.Sprintf("%s:%d: %s", w.Path, w.Line, w.Message)
}

// colorCode matches a terminal's control sequences, and the choice of character set that ends a colour.
var colorCode = regexp.MustCompile(`\x1b(?:\[[0-?]*[ -/]*[@-~]|\(B)`)

// Parse indexes a UTF-8 text. The path only labels it.
func Parse(path, text string) *File {
	f := &File{Path: path, Written: strings.TrimPrefix(text, "\uFEFF"), Returns: strings.Count(text, "\r")}
	// ReplaceAll, unlike a Replacer, copies no text that is clean.
	for _, end := range [...]string{"\r\r\n", "\r\n", "\r"} {
		f.Written = strings.ReplaceAll(f.Written, end, "\n")
	}
	f.Text = f.Written
	for _, space := range [...]string{"\u00A0", "\u2007", "\u202F"} {
		f.Text = strings.ReplaceAll(f.Text, space, " ")
	}
	if strings.Contains(f.Text, "\x1b") {
		f.Text = colorCode.ReplaceAllLiteralString(f.Text, "")
	}
	f.indexRyuJIT()
	if len(f.Listings) == 0 {
		f.indexC2()
	}
	return f
}

// Plain returns all of f as one listing of plain text, either as it was written or as it is read.
func (f *File) Plain(asWritten bool) *Listing {
	l := &Listing{File: f, Name: f.Name, Text: f.Text, Line: 1}
	if asWritten {
		l.Text = f.Written
	}
	return l
}

// Outside returns what is not in any of f's listings, as plain text, or nil if that says nothing.
// An empty line stands for each line of a listing, so that the others keep their numbers.
func (f *File) Outside() *Listing {
	var text strings.Builder
	at, empty := 0, true
	keep := func(between string) {
		for line := range strings.Lines(between) {
			empty = empty && isFiller(line)
		}
		text.WriteString(between)
	}
	for _, l := range f.Listings {
		keep(f.Text[at:l.Offset])
		text.WriteString(strings.Repeat("\n", strings.Count(l.Text, "\n")))
		at = l.Offset + len(l.Text)
	}
	keep(f.Text[at:])
	if empty {
		return nil
	}
	return &Listing{File: f, Name: f.Name, Text: text.String(), Line: 1, outside: true}
}

// IsOutside reports whether l is the text between a file's listings.
func (l *Listing) IsOutside() bool { return l.outside }

// isFiller reports whether a line between listings is blank, or the compiler's own banner or figures.
func isFiller(line string) bool {
	rest := strings.TrimSpace(strings.Trim(line, "-= \t\n"))
	before, id, _ := strings.Cut(rest, " Compile_id = ")
	return rest == "" || rest == "C2-compiled nmethod" || strings.HasPrefix(rest, "; "+debugMark) ||
		(before == "MetaData before" || before == "OptoAssembly for") && all(id, isDigit)
}

// damage marks l as broken, and says why.
func (l *Listing) damage(line int, format string, args ...any) {
	l.Broken, l.Metrics = true, Metrics{}
	l.File.warn(line, format, args...)
}

// Title returns the name with the tier.
func (l *Listing) Title() string { return Title(l.Name, l.Tier) }

// Title returns a name with its tier.
func Title(name, tier string) string {
	if tier == "" {
		return name
	}
	return name + " (" + tier + ")"
}

// SplitTitle is the inverse of Title.
func SplitTitle(title string) (name, tier string) {
	if i := strings.LastIndex(title, " ("); i >= 0 && strings.HasSuffix(title, ")") {
		return title[:i], title[i+2 : len(title)-1]
	}
	return title, ""
}

func (f *File) warn(line int, format string, args ...any) {
	f.Warnings = append(f.Warnings, Warning{f.Path, line, fmt.Sprintf(format, args...)})
}

// lineCounter numbers offsets that are given in rising order.
type lineCounter struct {
	text         string
	offset, feed int
}

func (c *lineCounter) at(offset int) int {
	if offset > c.offset {
		c.feed += strings.Count(c.text[c.offset:offset], "\n")
		c.offset = offset
	}
	return c.feed + 1
}

// find returns the offset of the first s at or after from, or len(text).
func find(text, s string, from int) int {
	if i := strings.Index(text[from:], s); i >= 0 {
		return from + i
	}
	return len(text)
}

// lineAt returns the rest of the line at an offset, and the offset of the next.
func lineAt(text string, offset int) (line string, next int) {
	end := find(text, "\n", offset)
	return text[offset:end], min(end+1, len(text))
}
