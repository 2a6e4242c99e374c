package crypto

import (
	"crypto/cipher"
	"crypto/subtle"
	"slices"

	"github.com/ilk/ilk/internal/corelib/opaque"
	"github.com/ilk/ilk/internal/vm"
)

// nonceBytes is the only nonce size that AesGcm accepts.
const nonceBytes = 12

// gcmState is AES-GCM. The class library passes each message in one piece.
type gcmState struct {
	algorithm *cipherAlgorithm
	block     cipher.Block
	aead      cipher.AEAD

	encrypting        bool
	nonce, associated []byte
	tag, claimedTag   []byte
}

func bindGCM(b *vm.Bindings) {
	b.Import("CryptoNative_EvpCipherCreatePartial", func(c *vm.Call) {
		c.Return(opaque.New[cipherState](c.Thread, &gcmState{algorithm: algorithmOf(c, 0, ciphers)}))
	})
	b.Import("CryptoNative_EvpCipherSetKeyAndIV", succeeding(setKeyAndNonce))
	b.Import("CryptoNative_EvpCipherSetGcmNonceLength", func(c *vm.Call) { c.ReturnBool(c.Int(1) == nonceBytes) })
	b.Import("CryptoNative_EvpCipherSetGcmTag", succeeding(func(c *vm.Call) {
		cipherOf[*gcmState](c).claimedTag = slices.Clone(span(c, 1))
	}))
	b.Import("CryptoNative_EvpCipherGetGcmTag", func(c *vm.Call) {
		out := span(c, 1)
		c.ReturnBool(copy(out, cipherOf[*gcmState](c).tag) == len(out))
	})
}

// setKeyAndNonce sets those of key, nonce and direction that are given.
func setKeyAndNonce(c *vm.Call) {
	s := cipherOf[*gcmState](c)
	if key := c.Addr(1); key != 0 {
		var err error
		s.block, err = s.algorithm.newBlock(key.Bytes(s.algorithm.keyBytes))
		check(c, err)
		s.aead, err = cipher.NewGCM(s.block)
		check(c, err)
	}
	if nonce := c.Addr(2); nonce != 0 {
		s.nonce = slices.Clone(nonce.Bytes(nonceBytes))
	}
	if direction := c.Int(3); direction >= 0 {
		s.encrypting = direction == 1
	}
	s.associated, s.tag, s.claimedTag = nil, nil, nil
}

func (s *gcmState) update(c *vm.Call, out, in []byte) {
	if s.aead == nil || s.nonce == nil || s.tag != nil {
		fail(c, "AES-GCM needs a key, and a nonce for each message.")
	}
	work(c, len(in), func() {
		// The text is due before the tag to check is known, which rules out Open.
		// Sealing the plaintext again gives the tag that the message should have.
		var sealed []byte
		if s.encrypting {
			sealed = s.aead.Seal(nil, s.nonce, in, s.associated)
			copy(out, sealed)
		} else {
			firstCounter := append(slices.Clip(s.nonce), 0, 0, 0, 2)
			cipher.NewCTR(s.block, firstCounter).XORKeyStream(out, slices.Clone(in))
			sealed = s.aead.Seal(nil, s.nonce, out, s.associated)
		}
		s.tag = slices.Clone(sealed[len(in):])
	})
}

func (s *gcmState) finish(c *vm.Call) bool {
	if s.tag == nil {
		s.update(c, nil, nil)
	}
	n := len(s.claimedTag)
	return s.encrypting || 0 < n && n <= len(s.tag) && subtle.ConstantTimeCompare(s.tag[:n], s.claimedTag) == 1
}
