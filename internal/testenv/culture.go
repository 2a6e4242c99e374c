package testenv

import (
	"os"
	"testing"

	"github.com/ilk/ilk/internal/locale/icudata"
)

// What a test starts, on ilk or on .NET, has the invariant culture as its default, whatever the developer's is.
func init() {
	for _, name := range [...]string{"LC_ALL", "LC_MESSAGES", "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT"} {
		_ = os.Unsetenv(name) // the names are valid
	}
	_ = os.Setenv("LANG", "C.UTF-8")
	if hasICU() { // .NET would pick the newest that it finds
		_ = os.Setenv("DOTNET_ICU_VERSION_OVERRIDE", "72")
	}
}

func hasICU() bool {
	_, err := os.Stat(icudata.Debian)
	return err == nil
}

// ICU skips a test that needs .NET to run on ICU 72, whose answers are ilk's, if that is not installed.
func ICU(t testing.TB) {
	t.Helper()
	if !hasICU() && os.Getenv(RequireDotnet) != "" {
		t.Fatalf("no %s, and %s is set", icudata.Debian, RequireDotnet)
	}
	if !hasICU() {
		t.Skip("no " + icudata.Debian)
	}
}
