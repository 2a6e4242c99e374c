package locale

import (
	"compress/flate"
	_ "embed"
	"io"
	"slices"
	"strconv"
	"strings"
	"sync"
)

//go:generate go run ./gen

// A tree holds a bundle of values for each locale, and is inflated a bundle at a time.
//
// Its file starts with a directory, which ends at a NUL. A line of that has a bundle's name, its parent ("-" for none, or
// "=" and the bundle that it stands for), and where it starts and ends in the rest of the file. A bundle is deflated text.
// The one named /keys lists all paths, and any other has its value for each on the same line, or an empty line. Tabs separate
// the fields of a value. In the root, a value that starts with ">" sends its path, and those below it, to another.
type tree struct {
	file    *string
	mu      sync.Mutex
	keys    []string
	bundles map[string]*bundle
}

type bundle struct {
	name         string
	parent       *bundle
	keys, values []string // the keys are the tree's, and there may be fewer values
}

var (
	//go:embed data/numbers.bin
	numbersFile string
	//go:embed data/calendars.bin
	calendarsFile string
	//go:embed data/currencies.bin
	currenciesFile string
	//go:embed data/languages.bin
	languagesFile string
	//go:embed data/regions.bin
	regionsFile string
	//go:embed data/zones.bin
	zonesFile string
	//go:embed data/customs.bin
	customsFile string
	//go:embed data/codes.bin
	codesFile string
	//go:embed data/clocks.bin
	clocksFile string
)

var (
	numbers    = tree{file: &numbersFile}
	calendars  = tree{file: &calendarsFile}
	currencies = tree{file: &currenciesFile}
	languages  = tree{file: &languagesFile}
	regions    = tree{file: &regionsFile}
	zones      = tree{file: &zonesFile}

	// These have only a root.
	customs = tree{file: &customsFile}
	codes   = tree{file: &codesFile}
	clocks  = tree{file: &clocksFile}
)

// entry finds a bundle in the directory. The parent is empty if there is no such bundle.
func (t *tree) entry(name string) (parent, deflated string) {
	directory, chunks, _ := strings.Cut(*t.file, "\x00")
	_, rest, ok := strings.Cut(directory, "\n"+name+" ")
	if !ok || strings.Contains(name, " ") {
		return "", ""
	}
	line, _, _ := strings.Cut(rest, "\n")
	fields := strings.Fields(line)
	return fields[0], chunks[number(fields[1]):number(fields[2])]
}

func (t *tree) has(name string) bool {
	parent, _ := t.entry(name)
	return parent != ""
}

// bundle returns nil if there is none of that name.
func (t *tree) bundle(name string) *bundle {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.bundles == nil {
		_, keys := t.entry("/keys")
		t.keys, t.bundles = lines(keys), map[string]*bundle{}
	}
	return t.load(name)
}

func (t *tree) load(name string) *bundle {
	if b := t.bundles[name]; b != nil {
		return b
	}
	parent, deflated := t.entry(name)
	if parent == "" {
		return nil
	}
	if target, ok := strings.CutPrefix(parent, "="); ok {
		return t.load(target)
	}
	b := &bundle{name: name, parent: t.load(parent), keys: t.keys, values: lines(deflated)}
	t.bundles[name] = b
	return b
}

func lines(deflated string) []string {
	if deflated == "" {
		return nil
	}
	source, inflater := strings.NewReader(deflated), inflaters.Get().(io.Reader)
	defer inflaters.Put(inflater)
	_ = inflater.(flate.Resetter).Reset(source, nil) // it cannot fail
	text, err := io.ReadAll(inflater)
	if err != nil {
		panic("locale: a damaged table: " + err.Error())
	}
	return strings.Split(string(text), "\n")
}

// An inflater is larger than most bundles.
var inflaters = sync.Pool{New: func() any { return flate.NewReader(nil) }}

// get returns the root's value for a path, or "".
func (t *tree) get(path string) string { return t.bundle("root").own(path) }

func (b *bundle) own(path string) string {
	if i, ok := slices.BinarySearch(b.keys[:len(b.values)], path); ok {
		return b.values[i]
	}
	return ""
}

// get returns the value that b has or inherits, or "".
func (b *bundle) get(path string) string {
	for at := b; at != nil; at = at.parent {
		if value := at.own(path); value != "" && value[0] != '>' {
			return value
		}
	}
	if target := b.redirect(path); target != "" {
		return b.get(target)
	}
	return ""
}

// redirect returns the path where the root says to look next, or "".
func (b *bundle) redirect(path string) string {
	for b.parent != nil {
		b = b.parent
	}
	for end := len(path); end > 0; end = strings.LastIndexByte(path[:end], '/') {
		if target, ok := strings.CutPrefix(b.own(path[:end]), ">"); ok {
			return target + path[end:]
		}
	}
	return ""
}

func fields(value string) []string {
	if value == "" {
		return nil
	}
	return strings.Split(value, "\t")
}

// number reads a field of a table, which the generator has written as one.
func number(field string) int {
	n, _ := strconv.Atoi(field)
	return n
}

// fill puts arguments in the place of {0} and {1}.
func fill(pattern string, arguments ...string) string {
	var pairs []string
	for i, argument := range arguments {
		pairs = append(pairs, "{"+strconv.Itoa(i)+"}", argument)
	}
	return strings.NewReplacer(pairs...).Replace(pattern)
}
