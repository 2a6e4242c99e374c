package types_test

import (
	"bytes"
	"runtime"
	"testing"

	"github.com/ilk/ilk/internal/native"
)

// Compiled code knows such data only by its address, which Go's collector does not see.
func TestDataBeyondTheFileLasts(t *testing.T) {
	const size = 4096
	m := load(t, ".class value sequential Big { .size 4096 } .data D = int8(7) .field static valuetype Big f at D")
	at := native.AddrOfBytes(m.GlobalType().Field("f").Data())
	runtime.GC()
	var litter [][]byte
	for range 1000 {
		litter = append(litter, bytes.Repeat([]byte{0xFF}, size))
	}
	if want := append([]byte{7}, make([]byte, size-1)...); !bytes.Equal(at.Bytes(size), want) {
		t.Errorf("after %d allocations the data starts % X", len(litter), at.Bytes(8))
	}
	runtime.KeepAlive(m)
}
