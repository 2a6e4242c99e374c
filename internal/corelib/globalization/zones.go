package globalization

import (
	"time"

	"github.com/ilk/ilk/internal/locale"
	"github.com/ilk/ilk/internal/vm"
)

// The values of TimeZoneDisplayNameType.
const (
	genericName = iota
	standardName
	daylightName
	locationName
	exemplarCity
)

func bindZones(b *vm.Bindings) {
	b.Import(prefix+"GetTimeZoneDisplayName", func(c *vm.Call) {
		l, ok := localeAt(c, 0)
		name := zoneName(l, locale.FindZone(c.Addr(1).WideString()), c.Int(2))
		if !ok || name == "" {
			c.ReturnInt(failed)
			return
		}
		returnText(c, 3, name)
	})
	b.Import(prefix+"IanaIdToWindowsId", func(c *vm.Call) { returnID(c, 1, locale.FindZone(c.Addr(0).WideString()).Windows) })
	b.Import(prefix+"WindowsIdToIanaId", func(c *vm.Call) {
		var region string
		if c.Addr(1) != 0 {
			region = c.Addr(1).CString()
		}
		returnID(c, 2, locale.ZoneOfWindows(c.Addr(0).WideString(), region))
	})
}

func zoneName(l locale.Locale, z locale.Zone, kind int) string {
	switch kind {
	case genericName:
		return l.GenericName(z, time.Now())
	case standardName:
		return l.StandardName(z)
	case daylightName:
		return l.DaylightName(z)
	case locationName:
		return l.LocationName(z, time.Now())
	case exemplarCity:
		return l.City(z)
	}
	return ""
}

// returnID returns the length, or 0 for none.
func returnID(c *vm.Call, arg int, id string) {
	if !put(c, arg, id) {
		id = ""
	}
	c.ReturnInt(len(id))
}
