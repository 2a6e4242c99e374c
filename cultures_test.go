package ilk_test

import (
	"testing"

	"github.com/ilk/ilk"
	"github.com/ilk/ilk/internal/testenv"
)

func TestCultureComesFromEnv(t *testing.T) {
	library := testenv.CompileLibrary(t, "testdata/Cultures.cs")
	t.Setenv("LANG", "fr_FR.UTF-8") // the host's, which no guest sees
	for want, env := range map[string][]string{"[] 1,234.5": nil, "[de-DE] 1.234,5": {"LANG=de_DE.UTF-8"}} {
		rt, _ := open(t, ilk.Config{Env: env})
		var got string
		if err := must(rt.Load(library)).Call(t.Context(), "Cultures.Format", &got, 1234.5); err != nil || got != want {
			t.Errorf("with %q: got %q, %v; want %q", env, got, err, want)
		}
	}
}
