package crypto

import (
	"crypto/cipher"
	"crypto/subtle"
	"slices"
)

// A mode starts a message. Go's library has no ECB, and no CFB by bytes.
type mode func(block cipher.Block, iv []byte, encrypting bool) cipher.BlockMode

func newCBC(block cipher.Block, iv []byte, encrypting bool) cipher.BlockMode {
	if encrypting {
		return cipher.NewCBCEncrypter(block, iv)
	}
	return cipher.NewCBCDecrypter(block, iv)
}

type ecb struct {
	size  int
	crypt func(out, in []byte)
}

func newECB(block cipher.Block, _ []byte, encrypting bool) cipher.BlockMode {
	if encrypting {
		return &ecb{block.BlockSize(), block.Encrypt}
	}
	return &ecb{block.BlockSize(), block.Decrypt}
}

func (m *ecb) BlockSize() int { return m.size }

func (m *ecb) CryptBlocks(out, in []byte) {
	for i := 0; i < len(in); i += m.size {
		m.crypt(out[i:], in[i:])
	}
}

type cfb struct {
	block      cipher.Block
	segment    int
	encrypting bool
	feedback   []byte // the latest block of ciphertext
}

func newByteCFB(block cipher.Block, iv []byte, encrypting bool) cipher.BlockMode {
	return &cfb{block, 1, encrypting, slices.Clone(iv)}
}

func newBlockCFB(block cipher.Block, iv []byte, encrypting bool) cipher.BlockMode {
	return &cfb{block, block.BlockSize(), encrypting, slices.Clone(iv)}
}

func (m *cfb) BlockSize() int { return m.segment }

func (m *cfb) CryptBlocks(out, in []byte) {
	mask := make([]byte, len(m.feedback))
	for i := 0; i < len(in); i += m.segment {
		m.block.Encrypt(mask, m.feedback)
		newest := m.feedback[copy(m.feedback, m.feedback[m.segment:]):]
		copy(newest, in[i:])
		subtle.XORBytes(out[i:], newest, mask)
		if m.encrypting {
			copy(newest, out[i:])
		}
	}
}
