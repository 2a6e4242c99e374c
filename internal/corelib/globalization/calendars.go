package globalization

import (
	"cmp"
	"slices"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/locale"
	"github.com/ilk/ilk/internal/native"
	"github.com/ilk/ilk/internal/vm"
)

// calendarNames has CLDR's name for each CalendarId. The others use the Gregorian calendar's data.
var calendarNames = [24]string{
	1: "gregorian", 3: "japanese", 4: "roc", 5: "dangi", 6: "islamic", 7: "buddhist", 8: "hebrew", 22: "persian", 23: "islamic-umalqura",
}

// The values of CalendarDataType.
const (
	calendarName = iota + 1
	monthDay
	shortDates
	longDates
	yearMonths
	dayNames
	abbreviatedDayNames
	monthNames
	abbreviatedMonthNames
	shortestDayNames
	genitiveMonthNames
	abbreviatedGenitiveMonthNames
	eraNames
	abbreviatedEraNames
)

var namePaths = [...]string{
	dayNames:                      "dayNames/stand-alone/wide",
	abbreviatedDayNames:           "dayNames/stand-alone/abbreviated",
	shortestDayNames:              "dayNames/stand-alone/short",
	monthNames:                    "monthNames/stand-alone/wide",
	abbreviatedMonthNames:         "monthNames/stand-alone/abbreviated",
	genitiveMonthNames:            "monthNames/format/wide",
	abbreviatedGenitiveMonthNames: "monthNames/format/abbreviated",
	eraNames:                      "eras/abbreviated",
}

func bindCalendars(b *vm.Bindings) {
	b.Import(prefix+"GetCalendars", func(c *vm.Call) {
		l, _ := localeAt(c, 0)
		var ids []uint16
		for _, name := range l.Calendars() {
			if id := slices.Index(calendarNames[:], name); id >= 0 {
				ids = append(ids, uint16(id))
			}
		}
		c.ReturnInt(copy(native.Slice[uint16](c.Addr(1), c.Int(2)), ids))
	})
	b.Import(prefix+"GetCalendarInfo", func(c *vm.Call) {
		l, _ := localeAt(c, 0)
		returnText(c, 3, calendarTexts(l, c.Int(1), c.Int(2))[0])
	})
	b.Import(prefix+"EnumCalendarInfo", func(c *vm.Call) {
		l, ok := localeAt(c, 1)
		// The first argument is always this method, as native code would call it.
		callback, context := c.CoreMethod("System.Globalization.CalendarData", "EnumCalendarInfoCallback", 2), c.Addr(4)
		for _, text := range calendarTexts(l, c.Int(2), c.Int(3)) {
			c.Scoped(func() {
				s := c.NewString(text)
				c.Pin(s)
				c.Invoke(callback, s+abi.CharsOffset, context)
			})
		}
		c.ReturnBool(ok)
	})
	b.Import(prefix+"GetLatestJapaneseEra", func(c *vm.Call) { c.ReturnInt(len(locale.JapaneseEras()) - 1) })
	b.Import(prefix+"GetJapaneseEraStartDate", func(c *vm.Call) {
		year, month, day := locale.JapaneseEras()[c.Int(0)].Date()
		putInt(c, 1, year)
		putInt(c, 2, int(month))
		putInt(c, 3, day)
		c.ReturnBool(true)
	})
}

// calendarTexts gives the patterns of the locale's usual calendar whichever is asked for, as .NET does.
func calendarTexts(l locale.Locale, id, kind int) []string {
	calendar := cmp.Or(calendarNames[uint16(id)], "gregorian")
	switch kind {
	case calendarName:
		return []string{(&locale.Namer{Locale: l}).CalendarName(calendar)}
	case monthDay:
		return []string{l.BestPattern("MMMMd")}
	case shortDates:
		return []string{l.DatePattern(locale.Short), l.DatePattern(locale.Medium), l.BestPattern("yMd")}
	case longDates:
		return []string{l.DatePattern(locale.Full), l.DatePattern(locale.Long)}
	case yearMonths:
		return []string{l.BestPattern("yMMMM")}
	case abbreviatedEraNames:
		return l.NarrowEras(calendar)
	}
	return l.CalendarNames(calendar, namePaths[kind])
}
