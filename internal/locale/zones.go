package locale

import (
	"cmp"
	"strings"
	"time"
)

// A Zone is a time zone under the last rules that CLDR knew for it.
type Zone struct {
	id, region string
	// metazone is the group whose names it shares, if any.
	metazone string
	// Windows is its id on Windows, if it has one.
	Windows string
	// offset and saving are in seconds, and saving is 0 where there is no daylight saving time.
	offset, saving int
	start, end     change
}

// A change is the moment of each year when clocks are set.
type change struct {
	month   time.Month
	day     int // it is the first such weekday from this day on or, if this is negative, the last up to that day
	weekday time.Weekday
	seconds int
	clock   int // on which those are counted
}

const (
	wallClock = iota
	standardClock
	universalClock
)

const unknownZone = "Etc/Unknown"

// FindZone takes an IANA id. For one that it does not know, it returns a zone at Greenwich.
func FindZone(id string) Zone {
	id = cmp.Or(clocks.get("canonical/"+id), id)
	row := fields(clocks.get("zone/" + id))
	if row == nil {
		return Zone{id: unknownZone, region: world}
	}
	z := Zone{id: id, region: row[0], metazone: row[1], Windows: row[2], offset: number(row[3]), saving: number(row[4])}
	if rules := row[5:]; len(rules) > 0 {
		z.start, z.end = parseChange(rules), parseChange(rules[5:])
	}
	return z
}

func parseChange(rule []string) change {
	return change{time.Month(number(rule[0]) + 1), number(rule[1]), time.Weekday(-number(rule[2]) - 1), number(rule[3]), number(rule[4])}
}

// ZoneOfWindows returns the IANA id for a Windows id in a region, which may be empty. It returns "" if there is none.
func ZoneOfWindows(id, region string) string {
	return cmp.Or(clocks.get("iana/"+id+"/"+region), clocks.get("iana/"+id+"/"+world))
}

// in returns the moment, for a zone that is so far ahead before it.
func (c change) in(year, offset, saving int) time.Time {
	first := c.day
	if first < 0 {
		first = -first - 6
	}
	day := time.Date(year, c.month, first, 0, 0, 0, 0, time.UTC)
	ahead := [...]int{wallClock: offset + saving, standardClock: offset, universalClock: 0}[c.clock]
	return day.AddDate(0, 0, int(c.weekday-day.Weekday()+7)%7).Add(time.Duration(c.seconds-ahead) * time.Second)
}

func (z Zone) savingAt(now time.Time) int {
	if z.start == z.end {
		return 0
	}
	start, end := z.start.in(now.Year(), z.offset, 0), z.end.in(now.Year(), z.offset, z.saving)
	between := now.Before(start) != now.Before(end)
	if between == start.Before(end) {
		return z.saving
	}
	return 0
}

// reference returns the zone that stands for z's metazone in a region.
func (z Zone) reference(region string) string {
	return cmp.Or(clocks.get("reference/"+z.metazone+"/"+region), clocks.get("reference/"+z.metazone+"/"+world))
}

func (z Zone) key() string { return strings.ReplaceAll(z.id, "/", ":") }
