package ilk_test

import (
	"testing"

	"github.com/ilk/ilk"
	"github.com/ilk/ilk/internal/capacity"
	"github.com/ilk/ilk/internal/testenv"
)

func TestGuestsWithNoLimitShareHalfOfTheMemory(t *testing.T) {
	needNative(t)
	path, half := testenv.CompileLibrary(t, "testdata/Greedy.cs"), capacity.This().ForGuest().Terms().Total/2
	take := func(method string) (taken int) {
		rt := must(ilk.New(ilk.Config{}))
		t.Cleanup(func() { rt.Close() })
		if err := must(rt.Load(path)).Call(t.Context(), "Greedy."+method, &taken); err != nil {
			t.Fatal(err)
		}
		return taken
	}
	first, second := take("TakeNative"), take("TakeArrays")
	if first < half/2 || second == 0 || first+second > half {
		t.Errorf("two guests took %d and %d bytes, of the %d that they share", first, second, half)
	}
}
