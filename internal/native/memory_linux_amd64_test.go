package native

import (
	"fmt"
	"os"
	"regexp"
	"testing"
)

// fileAt returns the line that describes the mapping which begins at a, with its file's inode.
func fileAt(t *testing.T, a Addr) string {
	maps, err := os.ReadFile("/proc/self/maps")
	if err != nil {
		t.Fatal(err)
	}
	return string(regexp.MustCompile(fmt.Sprintf(`(?m)^%x-.*ilk-code`, a)).Find(maps))
}

func TestForkedChildGetsItsOwnCode(t *testing.T) {
	arena, err := NewCodeArena()
	if err != nil {
		t.Fatal(err)
	}
	defer arena.Close()
	before := arena.Copy([]byte("before\x00"), 1)
	parents := fileAt(t, arena.space.start)

	unforked.Store(0) // as a fork does
	after := arena.Copy([]byte("after\x00"), 1)
	if own := fileAt(t, arena.space.start); own == "" || own == parents {
		t.Errorf("the code is in %q, and was in %q", own, parents)
	}
	if got := before.CString() + " " + after.CString(); got != "before after" {
		t.Errorf("the code reads %q", got)
	}
}
