package main

import (
	"bytes"
	"compress/flate"
	"encoding/binary"
	"fmt"
	"log"
	"maps"
	"slices"
	"strings"

	"github.com/ilk/ilk/internal/locale/icudata"
)

// The bits of an image's options that a tailoring of CLDR sets.
var optionNames = map[uint32]string{0x1: "normalizing", 0x4: "shifted", 0x300: "upperFirst", 0x800: "backwardAccents"}

const defaultOptions = 0x2010

// bundles has the collation bundles by locale.
type bundles map[string]icudata.Table

func writeTailorings(o *output, library icudata.Library, root *root) {
	all := bundles{}
	for file := range library {
		name, isCollation := strings.CutPrefix(file, "coll/")
		name, isBundle := strings.CutSuffix(name, ".res")
		if isCollation && isBundle && name != "res_index" {
			all[name] = library.Bundle("coll/", name)
		}
	}
	var rules bytes.Buffer
	o.printf("\nvar locales = [...]locale{\n")
	for _, name := range slices.Sorted(maps.Keys(all)) {
		collations, _ := all[name]["collations"].(icudata.Table)
		var fields []string
		for field, value := range map[string]any{"alias": all[name]["%%ALIAS"], "parent": all[name]["%%Parent"], "preferred": collations["default"]} {
			if value != nil {
				fields = append(fields, fmt.Sprintf("%s: %q,", field, value))
			}
		}
		slices.Sort(fields)
		var tailorings string
		for _, kind := range slices.Sorted(maps.Keys(collations)) {
			// The others are parts of these, or are for searches that .NET does not make.
			if kind != "default" && !strings.HasPrefix(kind, "private") && !strings.HasPrefix(kind, "search") {
				start, compiled := rules.Len(), collations[kind].(icudata.Table)["%%CollationBin"].([]byte)
				compress(&rules, parseRules(all, root, name, kind))
				tailorings += fmt.Sprintf("\n{name: %q, start: %d, end: %d, %s},", kind, start, rules.Len(), describe(compiled))
			}
		}
		if tailorings != "" {
			fields = append(fields, "tailorings: []tailoring{"+tailorings+"\n}")
		}
		if len(fields) > 0 {
			o.printf("{name: %q, %s},\n", name, strings.Join(fields, " "))
		}
	}
	o.printf("}\n")
	o.files["data/rules.bin"] = rules.Bytes()
}

func compress(out *bytes.Buffer, text string) {
	if text == "" {
		return
	}
	w := must(flate.NewWriter(out, flate.BestCompression))
	must(w.Write([]byte(text)))
	must(0, w.Close())
}

// describe returns the fields of a tailoring that its rules give in brackets. They are taken from its compiled form.
func describe(compiled []byte) string {
	const versionAt, runtimeVersion = 20, 9 << 4
	m := image(compiled[binary.LittleEndian.Uint16(compiled):])
	fields := fmt.Sprintf("version: %#x", binary.LittleEndian.Uint32(compiled[versionAt:])+runtimeVersion)
	var names []string
	options := m.word(optionsWord)&0xFFFF ^ defaultOptions
	for _, bits := range slices.Sorted(maps.Keys(optionNames)) {
		if options&bits == bits {
			names, options = append(names, optionNames[bits]), options-bits
		}
	}
	if options != 0 {
		log.Fatalf("a tailoring has the unknown options %#x", options)
	}
	if names != nil {
		fields += ", flags: " + strings.Join(names, "|")
	}
	if len(m.section(reorderTableSection)) > 0 {
		fields += ", moves: []move{" + moves(m) + "}"
	}
	return fields
}

// moves lists the runs of primary weights whose first byte a reordering of scripts changes by the same amount.
func moves(m image) (list string) {
	table := m.section(reorderTableSection)
	// Scripts that share a first byte have 0 in the table. The codes end with ranges for them: a limit, and the change.
	ranges := slices.DeleteFunc(numbersOf[uint32](m.section(reorderCodesSection)), func(code uint32) bool { return code>>16 == 0 })
	previous := byte(0)
	for weight := uint32(0x100); weight <= 0xFFFF; weight++ {
		change := table[weight>>8] - byte(weight>>8)
		if table[weight>>8] == 0 {
			change = 0
			if i := slices.IndexFunc(ranges, func(r uint32) bool { return weight < r>>16 }); i >= 0 {
				change = byte(ranges[i])
			}
		}
		if change != previous {
			list += fmt.Sprintf("{%#x, %#x},", weight, change)
		}
		previous = change
	}
	return list
}
