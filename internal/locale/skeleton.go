package locale

import (
	"slices"
	"strings"
)

// A field is a run of one letter in a pattern, such as MMM.
type field string

// A skeleton says how long a pattern's year, month and day are, and leaves out their order and what is between them.
type skeleton [3]field

// place returns f's index in a skeleton, or -1.
func (f field) place() int {
	return slices.IndexFunc([]string{"y", "ML", "d"}, func(letters string) bool { return strings.Contains(letters, string(f[:1])) })
}

func (f field) isText() bool { return len(f) >= 3 && f.place() == 1 }

// rank puts the forms of a field on a line, with those that are most alike close together.
func (f field) rank() int {
	const numeric, standalone = 256, 16
	rank := numeric + len(f)
	if len(f) == 5 && f.isText() { // the narrow form is nearest to the abbreviated one
		rank = numeric + 1
	}
	if strings.HasPrefix(string(f), "L") {
		rank += standalone
	}
	if f.isText() {
		return -rank
	}
	return rank
}

// rewrite replaces the fields of a pattern.
func rewrite(pattern string, replace func(field) field) string {
	var result strings.Builder
	for quoted := false; pattern != ""; {
		c, n := pattern[0], 1
		if lower := c | 0x20; !quoted && lower >= 'a' && lower <= 'z' {
			n = len(pattern) - len(strings.TrimLeft(pattern, pattern[:1]))
			result.WriteString(string(replace(field(pattern[:n]))))
		} else {
			quoted = quoted != (c == '\'')
			result.WriteByte(c)
		}
		pattern = pattern[n:]
	}
	return result.String()
}

// skeletonOf fails for a pattern that has other fields too.
func skeletonOf(pattern string) (s skeleton, ok bool) {
	ok = true
	rewrite(pattern, func(f field) field {
		if f.place() < 0 {
			ok = false
		} else {
			s[f.place()] = f
		}
		return f
	})
	return s, ok
}

// base drops the padding of numbers.
func (s skeleton) base() skeleton {
	for i, f := range s {
		if f != "" && !f.isText() {
			s[i] = f[:1]
		}
	}
	return s
}

func (s skeleton) distance(other skeleton) (sum int) {
	const missing = 1 << 12
	for i := range s {
		if (s[i] == "") != (other[i] == "") {
			sum += missing
		}
		sum += max(s[i].rank()-other[i].rank(), other[i].rank()-s[i].rank())
	}
	return sum
}

// A format is a pattern that a locale offers.
type format struct {
	skeleton skeleton
	pattern  string
	declared bool // CLDR gives the skeleton, which need not be the pattern's own
}

// skeletonCalendar goes by the language's data, where the standard patterns go by the region.
// If the locale has no bundle of its own, ICU passes over the nearest one too.
func (l Locale) skeletonCalendar() string {
	b, _ := l.open(&calendars)
	if chosen := l.Keywords["calendar"]; b.get("calendar/"+chosen+"/DateTimePatterns") != "" {
		return chosen
	}
	if !l.IsKnown() && b.parent != nil {
		b = b.parent
	}
	return b.get("calendar/default")
}

// formats lists the standard patterns and then the available ones, the locale's own before those that it inherits.
func (l Locale) formats() (formats []format) {
	add := func(f format, overrides bool) {
		same := slices.IndexFunc(formats, func(old format) bool { return old.skeleton == f.skeleton })
		similar := slices.ContainsFunc(formats, func(old format) bool { return old.skeleton.base() == f.skeleton.base() })
		if same >= 0 && overrides && !formats[same].declared {
			formats[same] = f
		} else if same < 0 && (overrides || !similar) {
			formats = append(formats, f)
		}
	}
	for length := range lengths {
		pattern := l.DatePattern(length)
		if s, ok := skeletonOf(pattern); ok {
			add(format{s, pattern, false}, false)
		}
	}
	opened, _ := l.open(&calendars)
	for table := "calendar/" + l.skeletonCalendar() + "/availableFormats/"; table != ""; table = opened.redirect(table) {
		for b := opened; b != nil; b = b.parent {
			for i, pattern := range b.values {
				key, inTable := strings.CutPrefix(b.keys[i], table)
				if !inTable || pattern == "" {
					continue
				}
				if s, ok := skeletonOf(key); ok {
					add(format{s, pattern, true}, b.parent != nil)
				}
			}
		}
	}
	return formats
}

// BestPattern returns the locale's pattern for a skeleton of year, month and day, such as "yMMMM".
func (l Locale) BestPattern(fields string) string {
	want, _ := skeletonOf(fields)
	best := slices.MinFunc(l.formats(), func(a, b format) int { return want.distance(a.skeleton) - want.distance(b.skeleton) })
	return rewrite(best.pattern, func(f field) field {
		i := f.place()
		if i < 0 || want[i] == "" {
			return f
		}
		if offered := best.skeleton[i]; best.declared && (len(offered) == len(want[i]) || offered.isText() != f.isText()) {
			return f
		}
		return field(strings.Repeat(string(f[:1]), len(want[i])))
	})
}
