package crypto

import (
	"cmp"
	"crypto/aes"
	"crypto/cipher"
	"crypto/des"
	"slices"

	"github.com/ilk/ilk/internal/corelib/crypto/shim"
	"github.com/ilk/ilk/internal/corelib/opaque"
	"github.com/ilk/ilk/internal/vm"
)

type cipherAlgorithm struct {
	entryPoint string
	newBlock   func(key []byte) (cipher.Block, error)
	keyBytes   int // 0 if the caller says
	mode       mode
}

var ciphers = []cipherAlgorithm{
	{"CryptoNative_EvpAes128Ecb", aes.NewCipher, 16, newECB},
	{"CryptoNative_EvpAes192Ecb", aes.NewCipher, 24, newECB},
	{"CryptoNative_EvpAes256Ecb", aes.NewCipher, 32, newECB},
	{"CryptoNative_EvpAes128Cbc", aes.NewCipher, 16, newCBC},
	{"CryptoNative_EvpAes192Cbc", aes.NewCipher, 24, newCBC},
	{"CryptoNative_EvpAes256Cbc", aes.NewCipher, 32, newCBC},
	{"CryptoNative_EvpAes128Cfb8", aes.NewCipher, 16, newByteCFB},
	{"CryptoNative_EvpAes192Cfb8", aes.NewCipher, 24, newByteCFB},
	{"CryptoNative_EvpAes256Cfb8", aes.NewCipher, 32, newByteCFB},
	{"CryptoNative_EvpAes128Cfb128", aes.NewCipher, 16, newBlockCFB},
	{"CryptoNative_EvpAes192Cfb128", aes.NewCipher, 24, newBlockCFB},
	{"CryptoNative_EvpAes256Cfb128", aes.NewCipher, 32, newBlockCFB},
	{"CryptoNative_EvpDesEcb", des.NewCipher, 8, newECB},
	{"CryptoNative_EvpDesCbc", des.NewCipher, 8, newCBC},
	{"CryptoNative_EvpDesCfb8", des.NewCipher, 8, newByteCFB},
	{"CryptoNative_EvpDes3Ecb", des.NewTripleDESCipher, 24, newECB},
	{"CryptoNative_EvpDes3Cbc", des.NewTripleDESCipher, 24, newCBC},
	{"CryptoNative_EvpDes3Cfb8", des.NewTripleDESCipher, 24, newByteCFB},
	{"CryptoNative_EvpDes3Cfb64", des.NewTripleDESCipher, 24, newBlockCFB},
	{"CryptoNative_EvpRC2Ecb", newRC2, 0, newECB},
	{"CryptoNative_EvpRC2Cbc", newRC2, 0, newCBC},
}

// A cipherState is a *blockState or a *aeadState.
type cipherState interface {
	// update transforms in to out, which is the same memory or else apart from it.
	// It reports whether the message is sound, as far as is known yet.
	update(c *vm.Call, out, in []byte) bool
	// finish reports whether the message is sound.
	finish(c *vm.Call) bool
}

func bindCiphers(b *vm.Bindings) {
	for i, a := range ciphers {
		b.Constant("::"+a.entryPoint, i+1)
	}
	b.Import("CryptoNative_EvpCipherCreate2", newBlockState)
	b.Import("CryptoNative_EvpCipherDestroy", free[cipherState])
	b.Import("CryptoNative_EvpCipherReset", shim.Succeeding(func(c *vm.Call) { cipherOf[*blockState](c).reset(shim.Span(c, 1)) }))
	b.Import("CryptoNative_EvpCipherCtxSetPadding", shim.Succeeding(func(c *vm.Call) {
		if c.Bool(1) {
			shim.Fail(c, "ilk leaves padding to the class library.")
		}
	}))
	b.Import("CryptoNative_EvpCipherUpdate", func(c *vm.Call) {
		in := shim.Span(c, 3)
		shim.SetInt(c, 2, len(in))
		if c.Addr(1) != 0 || len(in) == 0 {
			c.ReturnBool(stateOf[cipherState](c).update(c, c.Addr(1).Bytes(len(in)), in))
			return
		}
		s := cipherOf[*aeadState](c)
		s.associated = append(s.associated, in...)
		c.ReturnBool(true)
	})
	b.Import("CryptoNative_EvpCipherFinalEx", func(c *vm.Call) {
		shim.SetInt(c, 2, 0)
		c.ReturnBool(stateOf[cipherState](c).finish(c))
	})
	bindAEADs(b)
}

func cipherOf[T cipherState](c *vm.Call) T {
	s, ok := stateOf[cipherState](c).(T)
	if !ok {
		shim.Fail(c, "The operation does not suit the cipher's mode.")
	}
	return s
}

// blockState is a cipher in a mode without authentication.
type blockState struct {
	mode       mode
	block      cipher.Block
	iv         []byte
	encrypting bool
	running    cipher.BlockMode
}

func newBlockState(c *vm.Call) {
	a := algorithmOf(c, 0, ciphers)
	keyBits := cmp.Or(c.Int(2), 8*a.keyBytes)
	if keyBits <= 0 || a.keyBytes != 0 && keyBits != 8*a.keyBytes {
		shim.Fail(c, "The cipher cannot be started with a key of %d bits.", keyBits)
	}
	block, err := a.newBlock(c.Addr(1).Bytes(keyBits / 8))
	shim.Check(c, err)
	s := &blockState{mode: a.mode, block: block, iv: make([]byte, block.BlockSize()), encrypting: c.Bool(4)}
	// ECB has no IV, and what it is given may be too short to read.
	if _, isECB := s.mode(block, s.iv, s.encrypting).(*ecb); !isECB && c.Addr(3) != 0 {
		s.iv = slices.Clone(c.Addr(3).Bytes(len(s.iv)))
	}
	s.reset(nil)
	c.Return(opaque.New[cipherState](c.Thread, s))
}

// reset starts a new message, with the last IV if iv is empty.
func (s *blockState) reset(iv []byte) {
	copy(s.iv, iv)
	s.running = s.mode(s.block, s.iv, s.encrypting)
}

func (s *blockState) update(c *vm.Call, out, in []byte) bool {
	if len(in)%s.running.BlockSize() != 0 {
		shim.Fail(c, "The input data is not a complete block.")
	}
	shim.Work(c, len(in), func() { s.running.CryptBlocks(out, in) })
	return true
}

func (s *blockState) finish(*vm.Call) bool { return true }
