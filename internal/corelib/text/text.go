// Package text answers what the class library asks of ICU about strings: comparing and searching, sort keys, case,
// normalization, and international domain names.
package text

import (
	"github.com/ilk/ilk/internal/native"
	"github.com/ilk/ilk/internal/vm"
)

const prefix = "GlobalizationNative_"

// Bind adds the functions of System.Globalization.Native that deal with strings.
func Bind(b *vm.Bindings) {
	bindCollation(b)
	bindQuickCompare(b)
	bindCasing(b)
	bindNormalization(b)
	bindDomainNames(b)
}

// units returns the text that an argument points to. The next argument is its length.
func units(c *vm.Call, arg int) []uint16 { return native.Slice[uint16](c.Addr(arg), c.Int(arg+1)) }

// inProportion runs work on pinned text of some length, and lets collections go on meanwhile if that is long.
func inProportion(c *vm.Call, length int, work func()) {
	const long = 1 << 14
	if length < long {
		work()
	} else {
		c.Blocking(work)
	}
}
