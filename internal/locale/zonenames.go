package locale

import (
	"cmp"
	"strings"
	"time"
	"unicode/utf16"
)

// The keys of a zone's names.
const (
	generic  = "/lg"
	standard = "/ls"
	daylight = "/ld"
	city     = "/ec"
)

func (l Locale) zoneString(path string) string { return l.get(&zones, "zoneStrings/"+path) }

func (l Locale) zoneName(z Zone, kind string) string {
	return cmp.Or(l.zoneString(z.key()+kind), l.zoneString("meta:"+z.metazone+kind))
}

// StandardName is like "Pacific Standard Time".
func (l Locale) StandardName(z Zone) string {
	return cmp.Or(l.zoneName(z, standard), l.offsetName(z.offset))
}

// DaylightName is like "Pacific Daylight Time".
func (l Locale) DaylightName(z Zone) string {
	return cmp.Or(l.zoneName(z, daylight), l.offsetName(z.offset+z.saving))
}

// offsetName is like "GMT-08:00".
func (l Locale) offsetName(seconds int) string {
	if seconds == 0 {
		return l.zoneString("gmtZeroFormat")
	}
	pattern, negative, _ := strings.Cut(l.zoneString("hourFormat"), ";")
	if seconds < 0 {
		pattern, seconds = negative, -seconds
	}
	own := l.Digits()
	return fill(l.zoneString("gmtFormat"), rewrite(pattern, func(f field) field {
		n := seconds / 60 % 60
		if f[0] == 'H' {
			n = seconds / 3600
		}
		return field(own[n/10] + own[n%10])
	}))
}

// City is like "Los Angeles".
func (l Locale) City(z Zone) string {
	if name := l.zoneString(z.key() + city); name != "" {
		return name
	}
	at := strings.LastIndexByte(z.id, '/')
	if at < 0 || strings.HasPrefix(z.id, "Etc/") || strings.HasPrefix(z.id, "SystemV/") {
		return l.City(Zone{id: unknownZone})
	}
	return strings.ReplaceAll(z.id[at+1:], "_", " ")
}

// place names z's region if z is the zone that stands for it, and else z's city.
func (l Locale) place(z Zone, representative string) string {
	if z.id == representative && z.region != world {
		return (&Namer{Locale: l}).RegionName(ID{Region: z.region})
	}
	return l.City(z)
}

// LocationName is like "Los Angeles Time" or "France Time".
func (l Locale) LocationName(z Zone, now time.Time) string {
	if z.region == world {
		return l.offsetName(z.offset + z.savingAt(now))
	}
	return fill(l.zoneString("regionFormat"), l.place(z, clocks.get("primary/"+z.region)))
}

// GenericName is like "Pacific Time". Where CLDR gives the standard name, as a zone has no other time,
// this prefers the shorter name of a neighbour that has, so that lists keep the two together.
func (l Locale) GenericName(z Zone, now time.Time) string {
	name := l.ownGenericName(z, now)
	if name != l.StandardName(z) {
		return name
	}
	length := func(text string) int { return len(utf16.Encode([]rune(text))) }
	for _, id := range fields(clocks.get("places")) {
		other := FindZone(id)
		if other.offset != z.offset || l.StandardName(other) != name {
			continue
		}
		if shared := l.ownGenericName(other, now); length(shared) < length(name) && shared != l.LocationName(other, now) {
			return shared
		}
	}
	return name
}

func (l Locale) ownGenericName(z Zone, now time.Time) string {
	if name := l.zoneString(z.key() + generic); name != "" {
		return name
	}
	shared := l.zoneString("meta:" + z.metazone + generic)
	if name := l.zoneName(z, standard); z.metazone != "" && z.saving == 0 && name != "" && !strings.EqualFold(name, shared) {
		return name
	}
	if shared == "" {
		return l.LocationName(z, now)
	}
	reference := FindZone(z.reference(l.likelyRegion()))
	if reference.offset == z.offset && reference.savingAt(now) == z.savingAt(now) {
		return shared
	}
	return fill(l.zoneString("fallbackFormat"), l.place(z, z.reference(z.region)), shared)
}
