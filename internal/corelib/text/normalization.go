package text

import (
	"slices"

	"golang.org/x/text/unicode/norm"

	"github.com/ilk/ilk/internal/normalize"
	"github.com/ilk/ilk/internal/vm"
)

// forms has the values of NormalizationForm. The class library refuses any other, and text with lone surrogates.
var forms = [...]norm.Form{1: norm.NFC, 2: norm.NFD, 5: norm.NFKC, 6: norm.NFKD}

func bindNormalization(b *vm.Bindings) {
	b.Import(prefix+"IsNormalized", func(c *vm.Call) {
		form, text := forms[c.Int(0)], units(c, 1)
		inProportion(c, len(text), func() {
			var buffer [256]uint16
			c.ReturnBool(slices.Equal(normalize.Append(buffer[:0], form, text), text))
		})
	})
	// A result that does not fit moves out of the destination, and the caller asks again with enough room.
	b.Import(prefix+"NormalizeString", func(c *vm.Call) {
		form, text, destination := forms[c.Int(0)], units(c, 1), units(c, 3)
		inProportion(c, len(text), func() { c.ReturnInt(len(normalize.Append(destination[:0], form, text))) })
	})
}
