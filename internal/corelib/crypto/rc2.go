package crypto

import (
	"crypto/cipher"
	"errors"
	_ "unsafe" // for linkname

	_ "golang.org/x/crypto/pkcs12" // links the cipher
)

// Older PKCS#12 files need RC2. Go has it only inside its own reader of those,
// a frozen package that does not export it.
//
//go:linkname newRC2Block golang.org/x/crypto/pkcs12/internal/rc2.New
func newRC2Block(key []byte, effectiveBits int) (cipher.Block, error)

func newRC2(key []byte) (cipher.Block, error) {
	if len(key) == 0 || len(key) > 128 {
		return nil, errors.New("an RC2 key has from 1 to 128 bytes")
	}
	return newRC2Block(key, 8*len(key))
}
