package dotnet_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ilk/ilk/internal/testenv"
)

func TestCompileFollowsTheSource(t *testing.T) {
	sdk := testenv.SDK(t)
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	source := filepath.Join(t.TempDir(), "program.cs")
	compile := func(text string) (string, error) {
		if err := os.WriteFile(source, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
		return sdk.Compile(source)
	}

	const good = `System.Console.Write(6 * 7);`
	first, err := compile(good)
	if err != nil {
		t.Fatal(err)
	}
	if out, err := sdk.Command(first).Output(); err != nil || string(out) != "42" {
		t.Errorf("the program gave %q, %v", out, err)
	}
	if _, err := compile(`Missing();`); err == nil || !strings.Contains(err.Error(), "program.cs(1,1)") {
		t.Errorf("a wrong program gave %v, want the compiler's message", err)
	}
	if again, err := compile(good); err != nil || again != first {
		t.Errorf("the same source gave %s, %v, want %s", again, err, first)
	}
}
