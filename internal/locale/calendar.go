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
	if id.Keywords["calendar"] == "iso8601" {
		return time.Monday, 4
	}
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

// NarrowEras gives the abbreviated names, as .NET does, unless the nearest bundle with any calendar has narrow ones.
func (l Locale) NarrowEras(calendar string) []string {
	b, _ := l.open(&calendars)
	for b.own("calendar") == "" {
		b = b.parent
	}
	if b.own("calendar/"+calendar+"/eras/narrow") != "" {
		return l.CalendarNames(calendar, "eras/narrow")
	}
	return l.CalendarNames(calendar, "eras/abbreviated")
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
	hour, padded, plain := l.hourLetter(), "mm", "m"
	if length == Medium {
		padded, plain = "mmss", "ms"
	}
	formats := "calendar/" + l.skeletonCalendar() + "/availableFormats/" + hour
	return rewrite(cmp.Or(b.get(formats+padded), b.get(formats+hour+padded), b.get(formats+plain)), func(f field) field {
		return field(strings.ReplaceAll(string(f), "K", hour)) // which would count from 0
	})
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
