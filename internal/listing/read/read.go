// Package read finds the listings of ilk, RyuJIT and HotSpot C2 in a text.
//
// [Parse] only indexes: it reads the first and last lines of each listing. The
// lines and blocks of one listing come from [Listing.Body], when they are needed.
package read

import (
	"fmt"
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
	// Text has line feeds for line ends, and no byte-order mark or no-break space.
	Text     string
	Listings []*Listing
	Warnings []Warning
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
	// Broken marks one that is cut off or mixed with another.
	Broken bool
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

// Parse indexes a UTF-8 text. The path only labels it.
func Parse(path, text string) *File {
	text = strings.TrimPrefix(text, "\uFEFF")
	for _, pair := range [...][2]string{{"\r\r\n", "\n"}, {"\r\n", "\n"}, {"\r", "\n"}, {"\u00A0", " "}, {"\u2007", " "}, {"\u202F", " "}} {
		text = strings.ReplaceAll(text, pair[0], pair[1]) // which, unlike a Replacer, copies no text that is clean
	}
	f := &File{Path: path, Text: text}
	if f.indexRyuJIT(); len(f.Listings) == 0 {
		f.indexC2()
	}
	return f
}

// Plain returns all of f as one listing of plain text.
func (f *File) Plain() *Listing {
	return &Listing{File: f, Name: f.Name, Text: f.Text, Line: 1}
}

// Outside returns what is not in any of f's listings, as plain text. An empty
// line stands for each line of a listing, so that the others keep their numbers.
func (f *File) Outside() *Listing {
	var text strings.Builder
	at := 0
	for _, l := range f.Listings {
		text.WriteString(f.Text[at:l.Offset])
		text.WriteString(strings.Repeat("\n", strings.Count(l.Text, "\n")))
		at = l.Offset + len(l.Text)
	}
	text.WriteString(f.Text[at:])
	return &Listing{File: f, Name: f.Name, Text: text.String(), Line: 1}
}

// Title returns the name with the tier.
func (l *Listing) Title() string {
	if l.Tier == "" {
		return l.Name
	}
	return l.Name + " (" + l.Tier + ")"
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
