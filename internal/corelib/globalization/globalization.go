// Package globalization answers what the class library asks of ICU about cultures, calendars and time zones.
package globalization

import "github.com/ilk/ilk/internal/vm"

const prefix = "GlobalizationNative_"

// icuVersion is 72.1, the release whose answers these are.
const icuVersion = 72<<24 | 1<<16

// Bind adds the functions of System.Globalization.Native that deal with locales.
func Bind(b *vm.Bindings) {
	b.Text("::"+prefix+"LoadICU", "ldc.i4.1; ret")
	b.Constant("::"+prefix+"GetICUVersion", icuVersion)
	// A program that brings its own ICU gets the same cultures as any other.
	b.Text("System.Globalization.GlobalizationMode::TryGetAppLocalIcuSwitchValue", "ldc.i4.0; ret")
	b.Constant("::"+prefix+"GetDefaultLocaleName", 0)
}
