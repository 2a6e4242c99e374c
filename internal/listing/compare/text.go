package compare

import (
	"cmp"
	"slices"
	"strings"

	"github.com/ilk/ilk/internal/listing/read"
)

// The names of the rows of plain text, for a file that was given alone.
const (
	wholeFile       = "(file)"
	betweenListings = "(between listings)"
)

func byName(files []*read.File) map[string]*read.File {
	index := make(map[string]*read.File, len(files))
	for _, f := range files {
		index[f.Name] = f
	}
	return index
}

func isPlain(f *read.File) bool { return len(f.Listings) == 0 && strings.TrimSpace(f.Text) != "" }

// listings returns what is to be compared in one side's files.
func (r *Result) listings(files, others []*read.File) (list []*read.Listing) {
	counterpart := byName(others)
	text := func(l *read.Listing) {
		if r.opts.Wants == nil && l != nil {
			list = append(list, l)
		}
	}
	for _, f := range files {
		other := counterpart[f.Name]
		switch {
		case len(f.Listings) > 0 && other != nil && isPlain(other):
			r.Warnings = append(r.Warnings, read.Warning{Path: other.Path, Message: "no listing was found, so both sides are compared as plain text"})
			text(r.plain(f, other))
		case len(f.Listings) > 0:
			for _, l := range f.Listings {
				if r.opts.Wants == nil || r.opts.Wants(l.Name) {
					list = append(list, l)
				}
			}
			text(outside(f))
		case isPlain(f) || other == nil || len(other.Listings) == 0:
			text(r.plain(f, other))
		}
	}
	return list
}

// plain returns all of f as text. Raw, a last line break that the other file lacks shows as an empty line, as in an editor.
func (r *Result) plain(f, other *read.File) *read.Listing {
	l := f.Plain(r.opts.Raw)
	l.Name, l.Tier = cmp.Or(f.Name, wholeFile), TextTier
	if r.opts.Raw && other != nil && strings.HasSuffix(f.Written, "\n") && endsOpen(other.Written) {
		l.Text += "\n"
	}
	return l
}

func endsOpen(text string) bool { return text != "" && !strings.HasSuffix(text, "\n") }

func outside(f *read.File) *read.Listing {
	l := f.Outside()
	if l != nil {
		l.Name, l.Tier = strings.TrimSpace(f.Name+" "+betweenListings), TextTier
	}
	return l
}

// compareForms looks again at each file in which nothing was found. Raw, any difference
// that is left makes it a changed text. Otherwise the result says how plain files differ.
func (r *Result) compareForms() {
	if r.opts.Wants != nil || r.opts.Common {
		return
	}
	changed := map[string]bool{}
	for _, m := range r.Methods {
		for _, p := range m.Pairs {
			if !p.Same {
				changed[cmp.Or(p.Base, p.New).File.Name], changed[cmp.Or(p.New, p.Base).File.Name] = true, true
			}
		}
	}
	counterpart := byName(r.new)
	for _, f := range r.base {
		switch other := counterpart[f.Name]; {
		case other == nil || changed[f.Name]:
		case r.opts.Raw && f.Written != other.Written:
			base, new := r.plain(f, other), r.plain(other, f)
			r.Methods = append(r.Methods, &Method{
				Name: base.Name, Tier: TextTier, NewName: new.Name, NewTier: TextTier, Status: Changed, Pairs: []Pair{{Base: base, New: new}},
			})
		case r.opts.Raw || len(f.Listings) == 0:
			r.Apart = append(r.Apart, formDifferences(f, other)...)
		}
	}
	slices.Sort(r.Apart)
	r.Apart = slices.Compact(r.Apart)
}

// formDifferences names what two files differ in that their lines do not show.
func formDifferences(a, b *read.File) (ways []string) {
	if (a.Returns == 0) != (b.Returns == 0) || a.Returns != b.Returns && a.Written == b.Written {
		ways = append(ways, "line endings")
	}
	if endsOpen(a.Text) != endsOpen(b.Text) {
		ways = append(ways, "the line break at the end")
	}
	sameLines := strings.TrimSuffix(a.Text, "\n") == strings.TrimSuffix(b.Text, "\n")
	if sameLines && strings.TrimSuffix(a.Written, "\n") != strings.TrimSuffix(b.Written, "\n") {
		ways = append(ways, "no-break spaces or colour codes")
	}
	return ways
}
