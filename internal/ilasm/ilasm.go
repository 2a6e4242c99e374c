// Package ilasm assembles IL text, the ILAsm syntax of ECMA-335, into a PE image.
//
// The parser (parse*.go) reads the text once into a module (syntax.go), encoding
// instructions as it goes. The emitter (emit*.go) then resolves names, which may be
// used before they are declared, and writes the tables.
package ilasm

import (
	"path/filepath"
	"strings"
)

// maxSourceBytes keeps every offset within a position.
const maxSourceBytes = 1 << 30

// Assemble returns the PE image that the UTF-8 text src describes. The same
// arguments give the same bytes. name is the file's name: it appears in errors,
// and names the module and assembly if src does not. Any error is an *Error.
func Assemble(name string, src []byte) (image []byte, err error) {
	if len(src) > maxSourceBytes {
		return nil, failure{0, "the file is larger than 1 GiB"}.locate(name, "")
	}
	text := string(src)
	defer func() {
		switch r := recover().(type) {
		case nil:
		case failure:
			image, err = nil, r.locate(name, text)
		default:
			panic(r)
		}
	}()
	stem := strings.TrimSuffix(filepath.Base(name), filepath.Ext(name))
	return emit(parse(text), stem), nil
}
