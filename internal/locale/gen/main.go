// Gen writes the tables of package locale, from the CLDR 42 that ICU 72's data library holds.
// The format is described beside their reader, in data.go.
package main

import (
	"bytes"
	"compress/flate"
	"flag"
	"fmt"
	"log"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/ilk/ilk/internal/locale/icudata"
)

// A tree is the part of one of ICU's folders that .NET can ask for.
type tree struct {
	name, folder string
	keep         []string // patterns for whole paths
}

var trees = []tree{
	{"numbers", "", []string{
		`NumberElements/(default|native)`,
		`NumberElements/\w+/patterns/(decimal|percent|currency|accounting)Format`,
		`NumberElements/\w+/symbols/(decimal|group|currencyDecimal|currencyGroup|plusSign|minusSign|percentSign|perMille|infinity|nan)`,
		`layout/characters`,
	}},
	{"calendars", "", []string{
		`calendar(/default)?`,
		`calendar/[\w-]+/(AmPmMarkers|AmPmMarkersAbbr|DateTimePatterns|availableFormats(/([yMLd]+|[hH]+m+s*))?)`,
		`calendar/(gregorian|buddhist|chinese|dangi|hebrew|islamic|islamic-umalqura|japanese|persian|roc)/` +
			`(eras(/(abbreviated|narrow))?|(monthNames|dayNames)(/(format|stand-alone)/(wide|abbreviated))?|dayNames/[\w-]+/(short|narrow))`,
	}},
	{"currencies", "curr/", []string{`Currencies/\w+`}},
	{"languages", "lang/", []string{`Languages/[a-z]+`, `(Scripts|Variants|Keys|Types)/[^%]+`, `localeDisplayPattern/(pattern|separator)`}},
	{"regions", "region/", []string{`Countries/\w+`}},
	{"zones", "zone/", []string{`zoneStrings/([^/]+/(ec|lg|ls|ld)|(fallback|gmt|gmtZero|hour|region)Format)`}},
}

// A bundle holds values by path.
type bundle struct {
	parent string // or "=" and the locale that this is another name of
	values map[string]string
}

func main() {
	source := flag.String("icu", icudata.Debian, "ICU 72's data `library`")
	flag.Parse()
	library, err := icudata.Open(*source)
	if err != nil {
		log.Fatal(err)
	}
	for _, t := range trees {
		write(t.name, t.read(library))
	}
	for name, values := range supplements(library) {
		write(name, map[string]bundle{"root": {"-", values}})
	}
}

func (t tree) read(library icudata.Library) map[string]bundle {
	keep := regexp.MustCompile(`^(` + strings.Join(t.keep, "|") + `)$`)
	isLocale := regexp.MustCompile(`^` + t.folder + `(root|[a-z]{2,3}(_([A-Z0-9]\w*)?)?)\.res$`)
	bundles := map[string]bundle{}
	for file := range library {
		if !isLocale.MatchString(file) {
			continue
		}
		name := strings.TrimSuffix(path.Base(file), ".res")
		table := library.Bundle(t.folder, name)
		b := bundle{parentOf(library, t.folder, name, table), map[string]string{}}
		walk("", table, func(at string, r icudata.Resource) {
			if value := text(at, r); value != "" && keep.MatchString(at) {
				b.values[at] = value
			}
		})
		bundles[name] = b
	}
	return bundles
}

// parentOf names the nearest ancestor that has a bundle.
func parentOf(library icudata.Library, folder, name string, table icudata.Table) string {
	if alias, ok := table["%%ALIAS"].(string); ok {
		return "=" + alias
	}
	if parent, ok := table["%%Parent"].(string); ok {
		return parent
	}
	if name == "root" {
		return "-"
	}
	for strings.Contains(name, "_") {
		name = name[:strings.LastIndex(name, "_")]
		if library[folder+name+".res"] != nil {
			return name
		}
	}
	return "root"
}

// walk visits every resource below r but the elements of arrays, which are inherited as a whole.
func walk(at string, r icudata.Resource, visit func(string, icudata.Resource)) {
	visit(at, r)
	table, _ := r.(icudata.Table)
	for key, child := range table {
		walk(path.Join(at, key), child, visit)
	}
}

// text is the value to store for a resource, or "" for none.
func text(at string, r icudata.Resource) string {
	switch r := r.(type) {
	case icudata.Table:
		if at == "calendar" { // it matters whether a bundle has this table
			return "yes"
		}
		return ""
	case icudata.Alias:
		target := strings.TrimPrefix(string(r), "/LOCALE/")
		if strings.Contains(target, "/latn/") && !strings.Contains(at, "/latn/") { // the reader falls back to that anyway
			return ""
		}
		return ">" + target
	case []icudata.Resource:
		var fields []string
		for _, element := range r {
			if pattern, ok := element.([]icudata.Resource); ok && path.Base(at) == "DateTimePatterns" {
				element = pattern[0] // the rest is a numbering system
			}
			fields = append(fields, text("", element))
		}
		return strings.Join(fields, "\t")
	}
	return fmt.Sprint(r)
}

func write(name string, bundles map[string]bundle) {
	var keys []string
	for _, b := range bundles {
		keys = slices.AppendSeq(keys, maps.Keys(b.values))
	}
	slices.Sort(keys)
	keys = slices.Compact(keys)

	var directory, chunks bytes.Buffer
	deflater, _ := flate.NewWriter(&chunks, flate.BestCompression)
	add := func(name, parent string, lines []string) {
		start := chunks.Len()
		if text := strings.TrimRight(strings.Join(lines, "\n"), "\n"); text != "" {
			deflater.Reset(&chunks)
			_, _ = deflater.Write([]byte(text)) // a buffer cannot fail
			_ = deflater.Close()
		}
		fmt.Fprintf(&directory, "\n%s %s %d %d", name, parent, start, chunks.Len())
	}
	add("/keys", "-", keys)
	for _, locale := range slices.Sorted(maps.Keys(bundles)) {
		var lines []string
		for _, key := range keys {
			lines = append(lines, bundles[locale].values[key])
		}
		add(locale, bundles[locale].parent, lines)
	}
	file := slices.Concat(directory.Bytes(), []byte("\n\x00"), chunks.Bytes())
	if err := os.WriteFile(filepath.Join("data", name+".bin"), file, 0o644); err != nil {
		log.Fatal(err)
	}
}
