package globalization

import (
	"cmp"
	"slices"
	"strings"

	"github.com/ilk/ilk/internal/locale"
	"github.com/ilk/ilk/internal/vm"
)

// The texts that the library asks for, by the numbers of Windows's LCTYPE.
const (
	localizedName       = 0x02
	nativeLanguage      = 0x04
	nativeRegion        = 0x08
	decimalSeparator    = 0x0e
	groupSeparator      = 0x0f
	nativeDigits        = 0x13
	currencySymbol      = 0x14
	currencyCode        = 0x15
	moneyDecimal        = 0x16
	moneyGroup          = 0x17
	amDesignator        = 0x28
	pmDesignator        = 0x29
	positiveSign        = 0x50
	negativeSign        = 0x51
	languageCode        = 0x59
	regionCode          = 0x5a
	longLanguageCode    = 0x67
	longRegionCode      = 0x68
	nanSymbol           = 0x69
	infinitySymbol      = 0x6a
	parentName          = 0x6d
	localizedLanguage   = 0x6f
	englishName         = 0x72
	nativeName          = 0x73
	percentSymbol       = 0x76
	perMilleSymbol      = 0x77
	englishLanguage     = 0x1001
	englishRegion       = 0x1002
	englishCurrencyName = 0x1007
	nativeCurrencyName  = 0x1008
)

// The numbers that it asks for.
const (
	measurementSystem = 0x0d
	numberDecimals    = 0x11
	moneyGroups       = 0x18
	moneyDecimals     = 0x19
	positiveMoney     = 0x1b
	negativeMoney     = 0x1c
	readingLayout     = 0x70
	negativePercent   = 0x74
	positivePercent   = 0x75
	firstDayOfWeek    = 0x100c
	firstWeekOfYear   = 0x100d
	negativeNumber    = 0x1010
)

var english = locale.Locale{ID: locale.ID{Language: "en"}}

func bindFormats(b *vm.Bindings) {
	b.Import(prefix+"GetLocaleInfoString", func(c *vm.Call) {
		l, ok := localeAt(c, 0)
		reader := l
		if c.Addr(4) != 0 {
			reader, _ = localeAt(c, 4)
		}
		c.ReturnBool(ok && put(c, 2, textOf(l, reader, c.Int(1))))
	})
	b.Import(prefix+"GetLocaleInfoInt", func(c *vm.Call) {
		l, ok := localeAt(c, 0)
		n, known := numberOf(l, c.Int(1))
		putInt(c, 2, n)
		c.ReturnBool(ok && known)
	})
	b.Import(prefix+"GetLocaleInfoGroupingSizes", func(c *vm.Call) {
		l, ok := localeAt(c, 0)
		pattern := l.DecimalPattern()
		if c.Int(1) == moneyGroups {
			pattern = moneyOf(l).Pattern
		}
		primary, secondary := pattern.Groups()
		putInt(c, 2, primary)
		putInt(c, 3, secondary)
		c.ReturnBool(ok)
	})
	b.Import(prefix+"GetLocaleTimeFormat", func(c *vm.Call) {
		l, ok := localeAt(c, 0)
		length := locale.Medium
		if c.Bool(1) {
			length = locale.Short
		}
		c.ReturnBool(ok && put(c, 2, l.TimePattern(length)))
	})
}

func moneyOf(l locale.Locale) locale.Money { return l.Money(l.Currency()) }

// textOf gives localized names in the reader's language. The library takes "" as it takes a failure.
func textOf(l, reader locale.Locale, kind int) string {
	switch kind {
	case englishName, englishLanguage, englishRegion, englishCurrencyName:
		reader = english
	case nativeName, nativeLanguage, nativeRegion, nativeCurrencyName:
		reader = l
	}
	switch kind {
	case localizedName, englishName, nativeName:
		return nameFor(reader, (*locale.Namer).FullName, l.ID)
	case localizedLanguage, englishLanguage, nativeLanguage:
		return nameFor(reader, (*locale.Namer).LanguageName, l.ID)
	case englishRegion, nativeRegion:
		return nameFor(reader, (*locale.Namer).RegionName, l.ID)
	case englishCurrencyName, nativeCurrencyName:
		return reader.Money(l.Currency()).Name
	case languageCode:
		return l.Language
	case regionCode:
		return l.Region
	case longLanguageCode:
		return locale.LongCode(l.Language)
	case longRegionCode:
		return locale.LongCode(l.Region)
	case parentName:
		return cultureName(l.Parent())
	case amDesignator, pmDesignator:
		return l.DayPeriods()[kind-amDesignator]
	}
	return symbolOf(l, kind)
}

// nameFor resorts to English, so that no name is half translated.
func nameFor(reader locale.Locale, name func(*locale.Namer, locale.ID) string, id locale.ID) string {
	namer := locale.Namer{Locale: reader}
	text := name(&namer, id)
	if namer.Incomplete {
		return name(&locale.Namer{Locale: english}, id)
	}
	return text
}

func symbolOf(l locale.Locale, kind int) string {
	switch kind {
	case nativeDigits:
		return strings.Join(l.Digits(), "\uffff") + "\uffff"
	case currencySymbol:
		return moneyOf(l).Symbol
	case currencyCode:
		return cmp.Or(l.Currency(), "¤¤")
	case moneyDecimal:
		return moneyOf(l).Decimal
	case moneyGroup:
		return moneyOf(l).Group
	}
	return l.Symbol(map[int]string{
		decimalSeparator: "decimal", groupSeparator: "group", positiveSign: "plusSign", negativeSign: "minusSign",
		nanSymbol: "nan", infinitySymbol: "infinity", percentSymbol: "percentSign", perMilleSymbol: "perMille",
	}[kind])
}

func numberOf(l locale.Locale, kind int) (n int, ok bool) {
	switch kind {
	case measurementSystem:
		return int(vm.Bool(l.UsesUSUnits())), true
	case readingLayout:
		return int(vm.Bool(l.IsRightToLeft())), true
	case firstDayOfWeek:
		first, _ := l.Week()
		return int(first), true
	case firstWeekOfYear:
		_, leastDays := l.Week()
		return slices.Index([]int{1, 7, 4}, leastDays), true // as in CalendarWeekRule
	case numberDecimals:
		return l.DecimalPattern().Decimals(), true
	case moneyDecimals:
		return moneyOf(l).Decimals, true
	case negativeNumber:
		return layoutOf(l.DecimalPattern().Negative(), 1, "(n)|-n|- n|n-|n -"), true
	case positiveMoney:
		return layoutOf(moneyOf(l).Pattern.Positive(), 0, "¤n|n¤|¤ n|n ¤"), true
	case negativeMoney:
		return layoutOf(moneyOf(l).Pattern.Negative(), 0, "(¤n)|-¤n|¤-n|¤n-|(n¤)|-n¤|n-¤|n¤-|-n ¤|-¤ n|n ¤-|¤ n-|¤ -n|n- ¤|(¤ n)|(n ¤)|¤- n"), true
	case positivePercent:
		return layoutOf(l.PercentPattern().Positive(), 0, "n %|n%|%n|% n"), true
	case negativePercent:
		return layoutOf(l.PercentPattern().Negative(), 0, "-n %|-n%|-%n|%-n|%n-|n-%|n%-|-% n|n %-|% n-|% -n|n- %"), true
	}
	return 0, false
}

// layoutOf finds a pattern among the layouts that NumberFormatInfo numbers.
func layoutOf(pattern string, otherwise int, layouts string) int {
	var layout string
	for _, c := range strings.NewReplacer("#", "n", "0", "n", "\u00a0", " ").Replace(pattern) {
		if strings.ContainsRune("n¤%-() ", c) && !strings.ContainsRune(layout, c) {
			layout += string(c)
		}
	}
	if i := slices.Index(strings.Split(layouts, "|"), layout); i >= 0 {
		return i
	}
	return otherwise
}
