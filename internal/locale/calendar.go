package locale

import (
	"cmp"
	"strconv"
	"strings"
	"time"
)

// Calendars lists the calendars in use in id's region, the commonest first.
func (id ID) Calendars() []string { return fields(id.custom("calendars")) }

// Week returns the first day of a week, and how many days a year's first week has at least.
func (id ID) Week() (first time.Weekday, leastDays int) {
	week := fields(id.custom("week"))
	return time.Weekday(number(week[0]) - 1), number(week[1])
}

func (l Locale) calendar() string { return cmp.Or(l.Keywords["calendar"], l.Calendars()[0]) }

// CalendarNames returns a list by its path in CLDR, such as "monthNames/format/wide" or "eras/abbreviated".
func (l Locale) CalendarNames(calendar, path string) []string {
	b, _ := l.open(&calendars)
	return fields(cmp.Or(b.get("calendar/"+calendar+"/"+path), b.get("calendar/gregorian/"+path)))
}

// DayPeriods returns the words for AM and PM.
func (l Locale) DayPeriods() []string { return l.CalendarNames(l.calendar(), "AmPmMarkers") }

// NarrowEras inherits as .NET does here, and not as CLDR says: from the locales whose names start this one's.
func (l Locale) NarrowEras(calendar string) []string {
	path := "calendar/" + calendar + "/eras/narrow"
	for at := l; ; {
		opened, _ := at.open(&calendars)
		b := opened
		for b.values["calendar"] == "" {
			b = b.parent
		}
		names := b.values[path]
		if strings.HasPrefix(names, ">") {
			names = opened.get(names[1:])
		}
		if names != "" {
			return fields(names)
		}
		if at.Base() == "" {
			return l.CalendarNames(calendar, "eras/abbreviated")
		}
		at.ID, _ = Parse(truncate(at.Base()))
	}
}

// A Length picks one of a locale's standard patterns.
type Length int

// The lengths, from the longest.
const (
	Full Length = iota
	Long
	Medium
	Short
	lengths
)

// DatePattern is like "d MMM y".
func (l Locale) DatePattern(length Length) string {
	return l.CalendarNames(l.calendar(), "DateTimePatterns")[lengths+length]
}

// TimePattern takes Medium, which has seconds, or Short.
func (l Locale) TimePattern(length Length) string {
	b, _ := l.open(&calendars)
	found, _ := Parse(b.name)
	if l.Base() == "" || found.Language == l.Language && (l.Region == "" || found.Region == l.Region) {
		return l.CalendarNames(l.calendar(), "DateTimePatterns")[length]
	}
	// The data is another region's, whose clock may not have as many hours.
	skeleton := l.hourLetter() + "m"
	if length == Medium {
		skeleton += "s"
	}
	return l.CalendarNames(l.skeletonCalendar(), "availableFormats/"+skeleton)[0]
}

func (id ID) hourLetter() string {
	switch id.Keywords["hours"] {
	case "h11", "h12":
		return "h"
	case "h23", "h24":
		return "H"
	}
	region := id.likelyRegion()
	return cmp.Or(customs.get("hours/"+id.Language+"_"+region), customs.get("hours/"+region), "H")
}

// JapaneseEras returns the first day of each era.
func JapaneseEras() (starts []time.Time) {
	for {
		date := fields(codes.get("era/" + strconv.Itoa(len(starts))))
		if date == nil {
			return starts
		}
		starts = append(starts, time.Date(number(date[0]), time.Month(number(date[1])), number(date[2]), 0, 0, 0, 0, time.UTC))
	}
}
