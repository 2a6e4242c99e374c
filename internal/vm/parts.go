package vm

import (
	"encoding/binary"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/native"
)

// LoadScalar returns the scalar at the start of from as it is in a register.
func LoadScalar(from []byte, kind abi.Kind) native.Addr {
	switch kind {
	case abi.I8:
		return native.Addr(int8(from[0]))
	case abi.U8:
		return native.Addr(from[0])
	case abi.I16:
		return native.Addr(int16(binary.LittleEndian.Uint16(from)))
	case abi.U16:
		return native.Addr(binary.LittleEndian.Uint16(from))
	case abi.I32, abi.F32:
		return native.Addr(binary.LittleEndian.Uint32(from))
	}
	return native.Addr(binary.LittleEndian.Uint64(from))
}

// StoreScalar is the inverse of LoadScalar.
func StoreScalar(to []byte, kind abi.Kind, word native.Addr) {
	switch kind.Size() {
	case 1:
		to[0] = byte(word)
	case 2:
		binary.LittleEndian.PutUint16(to, uint16(word))
	case 4:
		binary.LittleEndian.PutUint32(to, uint32(word))
	default:
		binary.LittleEndian.PutUint64(to, uint64(word))
	}
}

func bytesOf(base native.Addr, part abi.Part) []byte {
	return base.Add(int(part.Offset)).Bytes(int(part.Kind.Size()))
}

// loadPart gives a vector's address, and any other part's value.
func loadPart(base native.Addr, part abi.Part) native.Addr {
	if part.Kind.IsVector() {
		return base.Add(int(part.Offset))
	}
	return LoadScalar(bytesOf(base, part), part.Kind)
}

func storePart(base native.Addr, part abi.Part, word native.Addr) {
	if to := bytesOf(base, part); part.Kind.IsVector() {
		copy(to, word.Bytes(len(to)))
	} else {
		StoreScalar(to, part.Kind, word)
	}
}

// AppendParts appends the value at an address as Invoke takes it.
func AppendParts(words []native.Addr, shape *abi.Shape, at native.Addr) []native.Addr {
	if shape.InMemory() {
		return append(words, at)
	}
	for _, part := range shape.Parts {
		words = append(words, loadPart(at, part))
	}
	return words
}
