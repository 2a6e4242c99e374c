package compare_test

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/ilk/ilk/internal/listing/compare"
	"github.com/ilk/ilk/internal/listing/read"
	"github.com/ilk/ilk/internal/testenv"
)

func sample(t testing.TB, name string) string {
	t.Helper()
	text, err := os.ReadFile(testenv.Sample(t, name))
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func compareTexts(base, new string, opts compare.Options) *compare.Result {
	return compare.Files([]*read.File{read.Parse("base", base)}, []*read.File{read.Parse("new", new)}, opts)
}

// changes returns the changed lines, each after - or +, with single spaces.
func changes(r *compare.Result) (lines []string) {
	for _, m := range r.Methods {
		for _, p := range m.Pairs {
			d := r.Diff(p)
			for _, row := range d.Rows {
				if row.Op.IsChange() && row.Base >= 0 {
					lines = append(lines, "-"+strings.Join(strings.Fields(d.Base.Lines[row.Base].Text), " "))
				}
				if row.Op.IsChange() && row.New >= 0 {
					lines = append(lines, "+"+strings.Join(strings.Fields(d.New.Lines[row.New].Text), " "))
				}
			}
		}
	}
	return lines
}

func TestCheckedPair(t *testing.T) {
	base, new := sample(t, "ryujit-base.dasm"), sample(t, "ryujit-diff.dasm")
	r := compareTexts(base, new, compare.Options{})
	if r.Base.Bytes() != 1421 || r.New.Bytes() != 1345 || len(r.Methods) != 1 || len(r.Warnings) != 0 {
		t.Fatalf("got %+v", r)
	}
	summary := strings.Join(r.Diff(r.Methods[0].Pairs[0]).Summary(), "\n")
	for _, want := range []string{
		"TryReadIntegerPair is now called in place of two calls to VariableLengthIntegerHelper:TryRead.",
		"Inlined methods go from 44 to 43", "120 to 104 bytes", "1421 to 1345 bytes", "only reweighting",
	} {
		if !strings.Contains(summary, want) {
			t.Errorf("the summary lacks %q:\n%s", want, summary)
		}
	}
	if lines := changes(r); len(lines) > 100 {
		t.Errorf("%d changed lines:\n%s", len(lines), strings.Join(lines, "\n"))
	}
	raw := compareTexts(base, new, compare.Options{Raw: true})
	if said := raw.Diff(raw.Methods[0].Pairs[0]).Summary(); !strings.HasSuffix(summary, said[len(said)-1]) {
		t.Errorf("raw, the summary ends with: %s", said[len(said)-1])
	}
	if n := len(changes(raw)); n < 595 || n > 640 {
		t.Errorf("%d raw changed lines, where a minimal diff has 595", n)
	}
}

func TestProseAboutListings(t *testing.T) {
	text := sample(t, "README.md")
	r := compareTexts(text, strings.Replace(text, "What it is", "What it was", 1), compare.Options{})
	if len(changes(r)) != 2 || r.Base.Listings != 0 || len(r.Warnings) != 0 {
		t.Errorf("got %q, with %d listings and the warnings %v", changes(r), r.Base.Listings, r.Warnings)
	}
}

func TestReleasePair(t *testing.T) {
	r := compareTexts(sample(t, "listings/net10-base.dasm"), sample(t, "listings/net10-diff.dasm"), compare.Options{})
	if r.Base.Listings != 45 || r.New.Listings != 48 || r.Base.Bytes() != 3963 || r.New.Bytes() != 4407 || len(r.Warnings) != 0 {
		t.Errorf("got %+v and %+v, warnings %v", r.Base, r.New, r.Warnings)
	}
	found := 0
	for _, m := range r.Methods {
		if m.Name == "Shop.Till:Tax(int):int" && m.Status == compare.Changed && m.Delta(read.CodeSize) == 0 {
			found++
		}
	}
	if found != 3 {
		t.Errorf("Tax changed and kept its size in %d tiers, want 3", found)
	}
}

func TestRenamedC2(t *testing.T) {
	base := sample(t, "c2-opto-jruby.txt")
	renamed := strings.NewReplacer(" B1", " B91", " B9", " B99", "0x081f", "0x0933", "0x90f1", "0x8a00", "Freq: 9", "Freq: 8").Replace(base)
	if r := compareTexts(base, renamed, compare.Options{}); r.Differs() {
		t.Errorf("changes: %q", changes(r))
	}
}

func TestEditBesideOtherChanges(t *testing.T) {
	base, new := sample(t, "ryujit-base.dasm"), sample(t, "ryujit-diff.dasm")
	known := changes(compareTexts(base, new, compare.Options{}))
	lines, labels := strings.Split(new, "\n"), slices.Compact(slices.Sorted(slices.Values(codeLabel.FindAllString(new, -1))))
	for at, before := range lines {
		if list := edits(before, labels); len(list) > 0 {
			// The first is a new target, if there is one, and the last swaps operands.
			for _, lines[at] = range []string{list[0], list[len(list)-1]} {
				if slices.Equal(changes(compareTexts(base, strings.Join(lines, "\n"), compare.Options{})), known) {
					t.Errorf("line %d: %q in place of %q is not reported", at+1, lines[at], before)
				}
			}
			lines[at] = before
		}
	}
}
