package e2e

import (
	"strings"
	"testing"

	"github.com/ilk/ilk/internal/testenv"
)

const culturesSweep = "testdata/sweep/cultures.cs"

// sweep expects a program to print on ilk what it prints on .NET with ICU 72, which it returns.
func sweep(t *testing.T, source string, environment []string, args ...string) string {
	t.Helper()
	testenv.ICU(t)
	program := testenv.Compile(t, source)
	dotnet, ours := testenv.SDK(t).Command(program, args...), config{jit: "tiered", unverified: true}.command(t, program)
	dotnet.Env, ours.Env = append(dotnet.Env, environment...), append(ours.Env, environment...)
	ours.Args = append(ours.Args, args...)
	want := output(t, dotnet)
	expect(t, ours, want)
	return want
}

func TestCultures(t *testing.T) {
	t.Parallel()
	for _, part := range []string{"known", "odd", "names", "zones"} {
		t.Run(part, func(t *testing.T) {
			t.Parallel()
			t.Log(strings.Count(sweep(t, culturesSweep, nil, part), "\n"), "answers")
		})
	}
}

func TestDefaultCulture(t *testing.T) {
	t.Parallel()
	for _, settings := range []string{
		"LANG=de_DE.UTF-8", "LANG=en_US", "LANG=POSIX", "LANG=", "LANG=de_DE.ISO-8859-1@euro", "LANG=sr_RS@latin", "LANG=no_NO@nynorsk",
		"LANG=ca_ES@valencia", "LANG=zh_TW.UTF-8", "LANG=xx_YY", "LANG=fr_FR LC_MESSAGES=tr_TR LC_NUMERIC=de_CH", "LANG=fr_FR LC_ALL=",
		"LC_MESSAGES=tr_TR LC_ALL=ja_JP.utf8", "LANG=de_DE DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1",
		"LANG=de_DE DOTNET_SYSTEM_GLOBALIZATION_PREDEFINED_CULTURES_ONLY=true",
	} {
		t.Run(settings, func(t *testing.T) {
			t.Parallel()
			sweep(t, culturesSweep, strings.Fields(settings), "default")
		})
	}
}
