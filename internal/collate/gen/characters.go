package main

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/ilk/ilk/internal/collate/layout"
	"github.com/ilk/ilk/internal/normalize"
)

var clusters = map[string]layout.Cluster{
	"CR": layout.Control, "LF": layout.Control, "Control": layout.Control, "Extend": layout.Extend, "ZWJ": layout.Joiner,
	"SpacingMark": layout.SpacingMark, "Prepend": layout.Prepend, "Regional_Indicator": layout.Regional,
	"L": layout.Leading, "V": layout.Vowel, "T": layout.Trailing, "LV": layout.OpenSyllable, "LVT": layout.ClosedSyllable,
}

// conjunctScripts are those in which a virama joins two consonants into one cluster.
var conjunctScripts = []string{"Bengali", "Devanagari", "Gujarati", "Malayalam", "Oriya", "Telugu"}

// writeCharacters writes the characters that have a canonical decomposition, and the runs that play one part in clusters.
func writeCharacters(o *output, ucd string) {
	var composites []rune
	eachProperty(filepath.Join(ucd, "DerivedNormalizationProps.txt"), func(c rune, property string) {
		if _, letters := normalize.Jamo(c); property == "NFD_QC" && letters == 0 {
			composites = append(composites, c)
		}
	})
	o.numbers("composites", composites)

	var runs []uint32
	parts := readClusters(ucd)
	for c, part := range parts {
		if c == 0 || part != parts[c-1] {
			runs = append(runs, uint32(c)<<8|uint32(part))
		}
	}
	o.numbers("clusters", runs)
}

func readClusters(ucd string) []layout.Cluster {
	parts, conjuncts := make([]layout.Cluster, unicode.MaxRune+1), map[rune]bool{}
	eachProperty(filepath.Join(ucd, "auxiliary/GraphemeBreakProperty.txt"), func(c rune, value string) {
		parts[c] = clusters[value]
		if class, _ := normalize.Classes(c); parts[c] == layout.Extend && class != 0 {
			parts[c] = layout.Mark
		}
	})
	eachProperty(filepath.Join(ucd, "emoji/emoji-data.txt"), func(c rune, property string) {
		if property == "Extended_Pictographic" {
			parts[c] = layout.Pictograph
		}
	})
	eachProperty(filepath.Join(ucd, "Scripts.txt"), func(c rune, script string) { conjuncts[c] = slices.Contains(conjunctScripts, script) })
	eachProperty(filepath.Join(ucd, "IndicSyllabicCategory.txt"), func(c rune, category string) {
		switch {
		case conjuncts[c] && category == "Virama":
			parts[c] = layout.Virama
		case conjuncts[c] && category == "Consonant":
			parts[c] = layout.Consonant
		}
	})
	return parts
}

// eachProperty visits each code point that a file of the database lists, with the field that follows it.
func eachProperty(path string, visit func(c rune, field string)) {
	for line := range strings.Lines(string(must(os.ReadFile(path)))) {
		line, _, _ = strings.Cut(line, "#")
		fields := strings.Split(line, ";")
		if len(fields) < 2 {
			continue
		}
		ends := strings.Split(strings.TrimSpace(fields[0]), "..")
		first, last := must(strconv.ParseInt(ends[0], 16, 32)), must(strconv.ParseInt(ends[len(ends)-1], 16, 32))
		for c := first; c <= last; c++ {
			visit(rune(c), strings.TrimSpace(fields[1]))
		}
	}
}
