// Package globalization answers what the class library asks of ICU about cultures, calendars and time zones.
package globalization

import (
	"strings"
	"unicode/utf16"

	"github.com/ilk/ilk/internal/corelib/posix"
	"github.com/ilk/ilk/internal/locale"
	"github.com/ilk/ilk/internal/native"
	"github.com/ilk/ilk/internal/vm"
)

const prefix = "GlobalizationNative_"

// icuVersion is 72.1, the release whose answers these are.
const icuVersion = 72<<24 | 1<<16

// The results of the functions that tell why they failed.
const (
	succeeded = iota
	failed
	bufferTooSmall
)

type state struct{ defaultLocale locale.ID }

// Attach sets g's default culture. As on .NET, what the guest later does to its environment has no effect on it.
func Attach(g *vm.Guest, environment []string) {
	vm.State[state](g).defaultLocale = locale.FromEnvironment(environment)
}

// Bind adds the functions of System.Globalization.Native that deal with locales.
func Bind(b *vm.Bindings) {
	b.Text("::"+prefix+"LoadICU", "ldc.i4.1; ret")
	b.Constant("::"+prefix+"GetICUVersion", icuVersion)
	// A program that brings its own ICU gets the same cultures as any other.
	b.Text("System.Globalization.GlobalizationMode::TryGetAppLocalIcuSwitchValue", "ldc.i4.0; ret")

	b.Import(prefix+"GetDefaultLocaleName", func(c *vm.Call) {
		name := vm.State[state](c.Guest).defaultLocale.Base()
		if name == locale.POSIX.Base() {
			name = "" // the invariant culture
		}
		c.ReturnBool(put(c, 0, cultureName(name)))
	})
	b.Import(prefix+"GetLocaleName", func(c *vm.Call) {
		l, ok := localeAt(c, 0)
		c.ReturnBool(ok && put(c, 1, cultureName(l.Canonical().String())))
	})
	b.Import(prefix+"IsPredefinedLocale", func(c *vm.Call) {
		l, ok := localeAt(c, 0)
		c.ReturnBool(ok && l.IsKnown())
	})
	b.Import(prefix+"GetLocales", listLocales)
	b.Func("[System.Console]System.Text.EncodingHelper::GetCharset", consoleCharset)
	bindFormats(b)
	bindCalendars(b)
	bindZones(b)
}

// consoleCharset returns what follows the dot in the locale's name, or null. As IL, it alone would start up cultures
// in a program that only writes text.
func consoleCharset(c *vm.Call) {
	for _, name := range locale.Settings(posix.SystemOf(c.Guest).Environ) {
		if strings.TrimSpace(name) == "" {
			continue
		}
		if _, charset, ok := strings.Cut(name, "."); ok {
			charset, _, _ = strings.Cut(charset, "@")
			c.Return(c.NewString(strings.ToLower(charset)))
		}
		return
	}
}

func cultureName(name string) string { return strings.ReplaceAll(name, "_", "-") }

// localeAt fails for an argument that is no well-formed name.
func localeAt(c *vm.Call, arg int) (locale.Locale, bool) {
	id, ok := locale.Parse(c.Addr(arg).WideString())
	return locale.Locale{ID: id, Default: vm.State[state](c.Guest).defaultLocale}, ok
}

// put writes text and a NUL to the buffer at an argument, if they fit in the length at the next.
func put(c *vm.Call, arg int, text string) bool {
	wide := utf16.Encode([]rune(text + "\x00"))
	return copy(native.Slice[uint16](c.Addr(arg), c.Int(arg+1)), wide) == len(wide)
}

// returnText is put for a function that tells why it failed.
func returnText(c *vm.Call, arg int, text string) {
	if put(c, arg, text) {
		c.ReturnInt(succeeded)
	} else {
		c.ReturnInt(bufferTooSmall)
	}
}

func putInt(c *vm.Call, arg, n int) { *native.At[int32](c.Addr(arg)) = int32(n) }

// listLocales writes each name after its length. Without a buffer, it returns the size that it needs.
func listLocales(c *vm.Call) {
	var list []uint16
	for _, name := range locale.All() {
		list = append(append(list, uint16(len(name))), utf16.Encode([]rune(cultureName(name)))...)
	}
	if c.Addr(0) != 0 && copy(native.Slice[uint16](c.Addr(0), c.Int(1)), list) < len(list) {
		c.ReturnInt(-1)
		return
	}
	c.ReturnInt(len(list))
}
