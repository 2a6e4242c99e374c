package locale

import (
	"flag"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"
)

// TestMain seeds the property. Pass -rapid.seed=0 to try other cases.
func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1")
	m.Run()
}

// With each of these settings .NET fails fast when it first needs a message.
func TestUnusableDefaults(t *testing.T) {
	for setting, want := range map[string]string{
		"ca@valencia": "ca", "de_DE@collation=phonebook": "de_DE", "en_US:en": "en", "de_D!": "", "a": "", "é": "", "/usr/lib/locale/de": "",
	} {
		if got := FromEnvironment([]string{"LANG=" + setting}).String(); got != want {
			t.Errorf("LANG=%s gives %q, want %q", setting, got, want)
		}
	}
}

// Names come from users and from requests, so none may fail to give a usable answer.
func TestAnyNameHasData(t *testing.T) {
	parts := strings.Fields("en zh sr ht xx root und i x u t a US TW 419 Hant Latn POSIX 1996 ca nu cu rg hc default japanese arab dezzzz " +
		"calendar numbers - - - - _ _ @ = ; . keys")
	name := rapid.Map(rapid.SliceOfN(rapid.SampledFrom(parts), 0, 12), func(parts []string) string { return strings.Join(parts, "") })
	tag := rapid.Map(rapid.SliceOfN(rapid.SampledFrom(parts), 0, 8), func(parts []string) string { return strings.Join(parts, "-") })
	rapid.Check(t, func(t *rapid.T) {
		id, ok := Parse(rapid.OneOf(name, tag, rapid.String()).Draw(t, "name"))
		if !ok {
			return
		}
		l := Locale{ID: id, Default: FromEnvironment([]string{"LANG=" + name.Draw(t, "default")})}
		for i, answer := range []string{
			l.Symbol("decimal"), l.Digits()[9], string(l.Money(l.Currency()).Pattern), l.DayPeriods()[1], l.NarrowEras("dangi")[0],
			l.DatePattern(Short), l.TimePattern(Medium), l.BestPattern("yMd"), (&Namer{Locale: l}).FullName(id),
			l.GenericName(FindZone("Asia/Kathmandu"), time.Unix(0, 0)),
		} {
			if answer == "" {
				t.Fatalf("answer %d is empty", i)
			}
		}
	})
}

// The sweep against .NET sees only the day on which it runs.
func TestZoneNameFollowsTheSeason(t *testing.T) {
	english := Locale{ID: ID{Language: "en", Region: "US"}}
	for _, c := range []struct{ zone, at, want string }{
		{"America/Mexico_City", "2022-03-13T07:59:59Z", "Central Time"},
		{"America/Mexico_City", "2022-03-13T08:00:00Z", "Central Time (Mexico)"}, // Chicago has changed its clocks
		{"America/Mexico_City", "2022-04-03T08:00:00Z", "Central Time"},
		{"America/Mexico_City", "2022-10-30T07:00:00Z", "Central Time (Mexico)"},
		{"America/Phoenix", "2022-07-01T00:00:00Z", "Mountain Time"},
	} {
		at, err := time.Parse(time.RFC3339, c.at)
		if got := english.GenericName(FindZone(c.zone), at); err != nil || got != c.want {
			t.Errorf("%s at %s is %q, %v; want %q", c.zone, c.at, got, err, c.want)
		}
	}
}
