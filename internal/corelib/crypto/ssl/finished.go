package ssl

import (
	"bytes"
	"crypto/aes"
	"crypto/cipher"
	"crypto/hkdf"
	"crypto/sha256"
	"crypto/sha512"
	"crypto/tls"
	"encoding/binary"
	"encoding/hex"
	"slices"

	"golang.org/x/crypto/chacha20poly1305"
)

// A transcript holds what passes in a handshake. ChannelBindingKind.Unique is a Finished
// message, which .NET gives for TLS 1.3 too. There Go does not tell it, so it is read from the records.
type transcript struct {
	sent, received []byte
	keyLog         bytes.Buffer
}

// finished returns the body of one side's Finished message in TLS 1.3.
func (t *transcript) finished(suite uint16, records []byte, secretLabel string) []byte {
	newHash, keyBytes := sha256.New, 32
	switch suite {
	case tls.TLS_AES_128_GCM_SHA256:
		keyBytes = 16
	case tls.TLS_AES_256_GCM_SHA384:
		newHash = sha512.New384
	}
	secret := t.secret(secretLabel)
	expand := func(label string, size int) []byte {
		label = "tls13 " + label
		result, _ := hkdf.Expand(newHash, secret, string([]byte{0, byte(size), byte(len(label))})+label+"\x00", size)
		return result
	}
	aead, err := newAEAD(suite, expand("key", keyBytes))
	if err != nil {
		return nil
	}
	messages := decryptRecords(aead, expand("iv", aead.NonceSize()), records)
	return slices.Clone(messages[max(0, len(messages)-newHash().Size()):])
}

func (t *transcript) secret(label string) (secret []byte) {
	for line := range bytes.Lines(t.keyLog.Bytes()) {
		if fields := bytes.Fields(line); string(fields[0]) == label {
			secret, _ = hex.AppendDecode(nil, fields[2])
		}
	}
	return secret
}

func newAEAD(suite uint16, key []byte) (cipher.AEAD, error) {
	if suite == tls.TLS_CHACHA20_POLY1305_SHA256 {
		return chacha20poly1305.New(key)
	}
	block, err := aes.NewCipher(key)
	if err != nil {
		return nil, err
	}
	return cipher.NewGCM(block)
}

// decryptRecords joins the contents of those records that are under a key.
func decryptRecords(aead cipher.AEAD, iv, records []byte) (contents []byte) {
	var sequence uint64
	for record := range splitRecords(records) {
		nonce := binary.BigEndian.AppendUint64(slices.Clone(iv[:4]), binary.BigEndian.Uint64(iv[4:])^sequence)
		plain, err := aead.Open(nil, nonce, record[recordHeaderBytes:], record[:recordHeaderBytes])
		plain = bytes.TrimRight(plain, "\x00")
		if err == nil && len(plain) > 0 {
			contents = append(contents, plain[:len(plain)-1]...) // the last byte is the type
			sequence++
		}
	}
	return contents
}
