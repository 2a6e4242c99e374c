package crypto

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/subtle"
	"slices"

	"github.com/pion/dtls/v3/pkg/crypto/ccm"
	"golang.org/x/crypto/chacha20poly1305"

	"github.com/ilk/ilk/internal/corelib/crypto/shim"
	"github.com/ilk/ilk/internal/corelib/opaque"
	"github.com/ilk/ilk/internal/vm"
)

type aeadAlgorithm struct {
	entryPoint string
	keyBytes   int
	start      func(key []byte, nonceBytes, tagBytes int) (cipher.AEAD, error)
}

var aeads = []aeadAlgorithm{
	{"CryptoNative_EvpAes128Gcm", 16, newGCM},
	{"CryptoNative_EvpAes192Gcm", 24, newGCM},
	{"CryptoNative_EvpAes256Gcm", 32, newGCM},
	{"CryptoNative_EvpAes128Ccm", 16, newCCM},
	{"CryptoNative_EvpAes192Ccm", 24, newCCM},
	{"CryptoNative_EvpAes256Ccm", 32, newCCM},
	{"CryptoNative_EvpChaCha20Poly1305", chacha20poly1305.KeySize, newChaCha},
}

// usualNonceBytes is the only nonce size outside CCM.
const usualNonceBytes = 12

// A shorter GCM tag is a prefix of the full one, so its size matters only to CCM.
func newGCM(key []byte, _, _ int) (cipher.AEAD, error) {
	block, err := aes.NewCipher(key)
	if err != nil {
		return nil, err
	}
	return cipher.NewGCM(block)
}

func newCCM(key []byte, nonceBytes, tagBytes int) (cipher.AEAD, error) {
	block, err := aes.NewCipher(key)
	if err != nil {
		return nil, err
	}
	return ccm.NewCCM(block, tagBytes, nonceBytes)
}

func newChaCha(key []byte, _, _ int) (cipher.AEAD, error) { return chacha20poly1305.New(key) }

// aeadState is an authenticated cipher. The class library passes each message in one piece.
type aeadState struct {
	algorithm            *aeadAlgorithm
	nonceBytes, tagBytes int
	aead                 cipher.AEAD

	encrypting        bool
	nonce, associated []byte
	tag, claimedTag   []byte
}

func bindAEADs(b *vm.Bindings) {
	for i, a := range aeads {
		b.Constant("::"+a.entryPoint, i+1)
	}
	b.Import("CryptoNative_EvpCipherCreatePartial", func(c *vm.Call) {
		c.Return(opaque.New[cipherState](c.Thread, &aeadState{algorithm: algorithmOf(c, 0, aeads), nonceBytes: usualNonceBytes}))
	})
	b.Import("CryptoNative_EvpCipherSetKeyAndIV", shim.Succeeding(setKeyAndNonce))
	b.Import("CryptoNative_EvpCipherSetGcmNonceLength", func(c *vm.Call) { c.ReturnBool(c.Int(1) == usualNonceBytes) })
	b.Import("CryptoNative_EvpCipherSetCcmNonceLength", shim.Succeeding(func(c *vm.Call) { cipherOf[*aeadState](c).nonceBytes = c.Int(1) }))
	// As a call of EvpCipherUpdate, this would look like an empty message.
	b.Ignore(shim.Library + "Interop+Crypto::EvpCipherSetInputLength")

	setTag := shim.Succeeding(func(c *vm.Call) {
		s := cipherOf[*aeadState](c)
		s.tagBytes = c.Int(2)
		if c.Addr(1) != 0 {
			s.claimedTag = slices.Clone(shim.Span(c, 1))
		}
	})
	getTag := func(c *vm.Call) {
		out := shim.Span(c, 1)
		c.ReturnBool(copy(out, cipherOf[*aeadState](c).tag) == len(out))
	}
	b.Import("CryptoNative_EvpCipherSetGcmTag", setTag)
	b.Import("CryptoNative_EvpCipherSetCcmTag", setTag)
	b.Import("CryptoNative_EvpCipherSetAeadTag", setTag)
	b.Import("CryptoNative_EvpCipherGetGcmTag", getTag)
	b.Import("CryptoNative_EvpCipherGetCcmTag", getTag)
	b.Import("CryptoNative_EvpCipherGetAeadTag", getTag)
}

// setKeyAndNonce sets those of key, nonce and direction that are given.
func setKeyAndNonce(c *vm.Call) {
	s := cipherOf[*aeadState](c)
	if key := c.Addr(1); key != 0 {
		var err error
		s.aead, err = s.algorithm.start(key.Bytes(s.algorithm.keyBytes), s.nonceBytes, s.tagBytes)
		shim.Check(c, err)
	} else {
		s.claimedTag = nil // CCM claims its tag before it has a key
	}
	if nonce := c.Addr(2); nonce != 0 {
		s.nonce = slices.Clone(nonce.Bytes(s.nonceBytes))
	}
	if direction := c.Int(3); direction >= 0 {
		s.encrypting = direction == 1
	}
	s.associated, s.tag = nil, nil
}

func (s *aeadState) update(c *vm.Call, out, in []byte) bool {
	if s.aead == nil || len(s.nonce) != s.aead.NonceSize() || s.tag != nil {
		shim.Fail(c, "The cipher needs a key, and a nonce for each message.")
	}
	if limited, ok := s.aead.(ccm.CCM); ok && len(in) > limited.MaxLength() {
		shim.Fail(c, "The message is too long for a nonce of %d bytes.", len(s.nonce))
	}
	shim.Work(c, len(in), func() {
		// The text is due before the tag to check is known, which rules out Open. But sealing
		// a ciphertext deciphers it, and sealing that gives the tag that the message should have.
		sealed := s.aead.Seal(nil, s.nonce, in, s.associated)
		copy(out, sealed)
		if !s.encrypting {
			sealed = s.aead.Seal(sealed[:0], s.nonce, out, s.associated)
		}
		s.tag = slices.Clone(sealed[len(in):])
	})
	return s.claimedTag == nil || s.finish(c)
}

func (s *aeadState) finish(c *vm.Call) bool {
	if s.tag == nil {
		s.update(c, nil, nil)
	}
	n := len(s.claimedTag)
	return s.encrypting || 0 < n && n <= len(s.tag) && subtle.ConstantTimeCompare(s.tag[:n], s.claimedTag) == 1
}
