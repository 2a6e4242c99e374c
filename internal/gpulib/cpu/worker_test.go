package cpu

import (
	"reflect"
	"testing"

	"github.com/ilk/ilk/internal/gpulib"
	"github.com/ilk/ilk/internal/host"
	"github.com/ilk/ilk/internal/testenv"
)

func TestThreadLayoutIsTheSameInIL(t *testing.T) {
	h, err := host.New(host.Options{Framework: testenv.Framework(t)})
	if err != nil {
		t.Fatal(err)
	}
	defer h.Runtime.Close()
	guest := h.Runtime.Loader.Load(gpulib.Name).FindType(gpulib.Name, "CpuThread")
	if guest.FieldBytes() != threadBytes() {
		t.Errorf("the size is %d in IL and %d in Go", guest.FieldBytes(), threadBytes())
	}
	for _, f := range guest.Fields() {
		if own, ok := reflect.TypeFor[blockThread]().FieldByName(f.Name); !ok || int32(own.Offset) != f.Offset() {
			t.Errorf("%s is at %d in IL and %d in Go", f.Name, f.Offset(), own.Offset)
		}
	}
}
