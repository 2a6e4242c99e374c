package main

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"golang.org/x/text/language"

	"github.com/ilk/ilk/internal/locale/icudata"
)

// supplements returns the tables that are the same in all locales.
func supplements(library icudata.Library) map[string]map[string]string {
	return map[string]map[string]string{"customs": customs(library), "codes": codes(library), "clocks": clocks(library)}
}

func tableAt(t icudata.Table, path ...string) icudata.Table {
	for _, key := range path {
		t = t[key].(icudata.Table)
	}
	return t
}

func list(r icudata.Resource) []icudata.Resource { return r.([]icudata.Resource) }

// customs holds what regions prefer, and the rest of what the default culture needs. It is small, as many programs read it.
func customs(library icudata.Library) map[string]string {
	values := map[string]string{}
	general, money := library.Bundle("", "supplementalData"), library.Bundle("curr/", "supplementalData")
	for region, currencies := range tableAt(money, "CurrencyMap") {
		values["currency/"+region] = text("", list(currencies)[0].(icudata.Table)["id"])
	}
	for currency, rounding := range tableAt(money, "CurrencyMeta") {
		values["decimals/"+currency] = text("", list(rounding)[0])
	}
	for region, calendars := range tableAt(general, "calendarPreferenceData") {
		values["calendars/"+region] = text("", calendars)
	}
	for region, week := range tableAt(general, "weekData") {
		values["week/"+region] = text("", list(week)[:2]) // the first day, and the fewest days of a first week
	}
	for region, hours := range tableAt(general, "timeData") {
		values["hours/"+region] = text("", hours.(icudata.Table)["preferred"])
	}
	for region, units := range tableAt(general, "measurementData") {
		if system, ok := units.(icudata.Table)["MeasurementSystem"].(int); ok {
			values["units/"+region] = [...]string{"metric", "US", "UK"}[system]
		}
	}
	for name, system := range tableAt(library.Bundle("", "numberingSystems"), "numberingSystems") {
		if system := system.(icudata.Table); system["algorithmic"] == 0 {
			values["digits/"+name] = text("", system["desc"])
		}
	}
	for parent, children := range tableAt(general, "parentLocales") {
		for child := range strings.SplitSeq(text("", children), "\t") {
			values["parent/"+child] = parent
		}
	}
	for name, likely := range library.Bundle("", "likelySubtags") {
		// Like ICU, this leaves out the regions that write a language in Latin letters against its habit.
		if script := strings.Split(text("", likely), "_")[1]; script != "Latn" && !strings.HasPrefix(name, "und") {
			values["script/"+name] = script
		}
	}
	return values
}

// codes holds what is known of the parts of a locale's name.
func codes(library icudata.Library) map[string]string {
	general := library.Bundle("", "supplementalData")
	values := map[string]string{
		"locales": strings.Join(slices.Sorted(maps.Keys(tableAt(library.Bundle("", "res_index"), "InstalledLocales"))), "\t"),
	}
	for name, likely := range library.Bundle("", "likelySubtags") {
		if region := strings.Split(text("", likely), "_")[2]; region != "ZZ" {
			values["region/"+name] = region
		}
	}
	for era, rules := range tableAt(general, "calendarData", "japanese", "eras") {
		values["era/"+era] = text("", rules.(icudata.Table)["start"])
	}
	addISOCodes(values, library)
	addKeywords(values, library.Bundle("", "keyTypeData"))
	return values
}

// addISOCodes pairs each code of three letters with the code that names use, and each old code with its successor.
func addISOCodes(values map[string]string, library icudata.Library) {
	aliases := tableAt(library.Bundle("", "metadata"), "alias")
	for _, kind := range [...]string{"language", "territory"} {
		for code, alias := range tableAt(aliases, kind) {
			alias := alias.(icudata.Table)
			if successor := strings.Fields(text("", alias["replacement"]))[0]; alias["reason"] != "overlong" && !strings.Contains(successor, "_") {
				values["current/"+code] = successor
			}
		}
	}
	add := func(short, long string, named icudata.Table) {
		if named[short] != nil && short != long {
			values["short/"+long] = short
		}
		if named[short] != nil || values["current/"+short] != "" && len(short) == 2 {
			values["long/"+short] = long
		}
	}
	languages, regions := tableAt(library.Bundle("lang/", "en"), "Languages"), tableAt(library.Bundle("region/", "en"), "Countries")
	for _, names := range [...]icudata.Table{languages, tableAt(aliases, "language")} {
		for code := range names {
			if base, err := language.ParseBase(code); err == nil && base.String() == code {
				add(code, base.ISO3(), languages)
			}
		}
	}
	for _, row := range list(library.Bundle("", "supplementalData")["codeMappings"]) {
		if short := text("", list(row)[0]); !slices.Contains([]string{"EU", "QO", "QU", "ZZ"}, short) { // no countries
			add(short, text("", list(row)[2]), regions)
		}
	}
	for short, long := range map[string]string{"DG": "DGA", "EA": "XEA", "IC": "XIC"} { // ISO has only reserved the short ones
		add(short, long, regions)
	}
	values["long/sh"] = values["long/sr"]
}

// addKeywords translates the keys and types of BCP 47's extension u to those of ICU's names.
func addKeywords(values map[string]string, data icudata.Table) {
	for key, short := range tableAt(data, "keyMap") {
		if short != "" {
			values["key/"+text("", short)] = key
		}
		types, _ := tableAt(data, "typeMap")[key].(icudata.Table)
		for name, short := range types {
			if short != "" {
				values["type/"+key+"/"+text("", short)] = name
			}
		}
	}
}

// clocks holds the time zones as they are after their last recorded change.
func clocks(library icudata.Library) map[string]string {
	values := map[string]string{}
	meta := library.Bundle("", "metaZones")
	walk("", tableAt(meta, "mapTimezones"), func(at string, zone icudata.Resource) {
		if zone, ok := zone.(string); ok {
			values["reference/"+at] = zone
		}
	})
	windows := map[string]string{}
	walk("", tableAt(library.Bundle("", "windowsZones"), "mapTimezones"), func(at string, r icudata.Resource) {
		if _, ok := r.(string); ok {
			zones := strings.Fields(text("", r))
			values["iana/"+at] = zones[0]
			for _, zone := range zones {
				windows[zone], _, _ = strings.Cut(at, "/")
			}
		}
	})

	info, types := library.Bundle("", "zoneinfo64"), library.Bundle("", "timezoneTypes")
	var places []string
	byRegion := map[string][]string{}
	for i, name := range list(info["Names"]) {
		id, zone := text("", name), list(info["Zones"])[i]
		target := id
		if link, ok := zone.(int); ok {
			target, zone = text("", list(info["Names"])[link]), list(info["Zones"])[link]
		}
		if canonical := cmp.Or(canonicalZone(types, id), canonicalZone(types, target), target); canonical != id {
			values["canonical/"+id] = canonical
			continue
		}
		region := text("", list(info["Regions"])[i])
		if region != "001" {
			places, byRegion[region] = append(places, id), append(byRegion[region], id)
		}
		fields := []icudata.Resource{region, metazone(meta, id), windows[id]}
		values["zone/"+id] = text("", append(fields, offsets(info, zone.(icudata.Table))...))
	}
	values["places"] = strings.Join(places, "\t")
	for region, zones := range byRegion {
		if primary, ok := tableAt(meta, "primaryZones")[region].(string); ok {
			values["primary/"+region] = primary
		} else if len(zones) == 1 {
			values["primary/"+region] = zones[0]
		}
	}
	return values
}

func zoneKey(id string) string { return strings.ReplaceAll(id, "/", ":") }

// canonicalZone returns CLDR's name for a zone, or "" if it knows none.
func canonicalZone(types icudata.Table, id string) string {
	if tableAt(types, "typeMap", "timezone")[zoneKey(id)] != nil {
		return id
	}
	canonical, _ := tableAt(types, "typeAlias", "timezone")[zoneKey(id)].(string)
	return canonical
}

func metazone(meta icudata.Table, id string) string {
	periods, _ := tableAt(meta, "metazoneInfo")[zoneKey(id)].([]icudata.Resource)
	for _, period := range periods {
		if period := list(period); len(period) == 1 || strings.HasPrefix(text("", period[2]), "9999") {
			return text("", period[0])
		}
	}
	return ""
}

// offsets returns a zone's standard offset and its daylight saving, in seconds, and then the rules that start and end that.
func offsets(info, zone icudata.Table) []icudata.Resource {
	if name, ok := zone["finalRule"].(string); ok {
		rules := list(tableAt(info, "Rules")[name])
		return append([]icudata.Resource{zone["finalRaw"], rules[10]}, rules[:10]...)
	}
	saving := 0
	if zone["transPost32"] != nil { // changes listed beyond 2038 follow no rule: they follow Ramadan
		saving = 3600
	}
	last := 0
	if kinds, ok := zone["typeMap"].([]byte); ok {
		last = int(kinds[len(kinds)-1])
	}
	return []icudata.Resource{list(zone["typeOffsets"])[2*last], saving}
}
