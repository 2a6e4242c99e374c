package view

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	"github.com/ilk/ilk/internal/listing/compare"
	"github.com/ilk/ilk/internal/listing/read"
	"github.com/ilk/ilk/internal/listing/render"
	"github.com/ilk/ilk/internal/testenv"
)

func readFile(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// pairOfTexts returns a listing, and the same with other labels and one other constant.
func pairOfTexts(t *testing.T) (base, new string) {
	base = readFile(t, "testdata/base.dasm")
	return base, strings.NewReplacer("G_M100", "G_M101", "edi, 7", "edi, 9").Replace(base)
}

func parse(path, text string) []*read.File { return []*read.File{read.Parse(path, text)} }

func sample(t *testing.T, name string) []*read.File {
	return parse(name, readFile(t, testenv.Sample(t, name)))
}

func compared(base, new []*read.File) *comparison {
	return newComparison(compare.Files(base, new, compare.Options{}), render.Options{Context: contextLines})
}

func TestCounts(t *testing.T) {
	c := compared(parse("a", "one two three\nsame\ngone for good\n"), parse("b", "one 2.0 three\nsame\n"))
	want := [2]side{{"a", counts{3, 7}, counts{2, 4}}, {"b", counts{2, 4}, counts{1, 1}}}
	if c.report.Sides != want {
		t.Errorf("got %v, want %v", c.report.Sides, want)
	}
}

func TestEditedLinesFindOneAnother(t *testing.T) {
	for _, length := range []int{2, 500} {
		var base, new strings.Builder
		new.WriteString(strings.Repeat("A line that is quite new.\n", length/2))
		for i := range length {
			fmt.Fprintf(&base, "The quick fox%d jumps over the dog.\n", i)
			fmt.Fprintf(&new, "The quick fox%d leaps over the dog.\n", i)
		}
		sides := compared(parse("a", base.String()), parse("b", new.String())).report.Sides
		if removed, added := sides[0].Changed.Words, sides[1].Changed.Words; removed != length || added != length+6*length/2 {
			t.Errorf("in %d lines, %d words are removed and %d added", length, removed, added)
		}
	}
}

func TestSwappingMirrors(t *testing.T) {
	for _, names := range [][2]string{{"ryujit-base.dasm", "ryujit-diff.dasm"}, {"listings/net10-base.dasm", "listings/net10-diff.dasm"}, {"listings/Shop.cs", "README.md"}} {
		for _, raw := range []bool{false, true} {
			base, new := sample(t, names[0]), sample(t, names[1])
			there := newComparison(compare.Files(base, new, compare.Options{Raw: raw}), render.Options{}).swappedReport()
			back := newComparison(compare.Files(new, base, compare.Options{Raw: raw}), render.Options{}).report
			if there.Sides != back.Sides || there.Headline != back.Headline {
				t.Errorf("%s, raw %v: %v %s\nbut the other way round %v %s", names[0], raw, there.Sides, there.Headline, back.Sides, back.Headline)
			}
		}
	}
}

func TestCountsOfWholeSample(t *testing.T) {
	sides := compared(sample(t, "ryujit-base.dasm"), sample(t, "ryujit-diff.dasm")).report.Sides
	if sides[0].Total != (counts{617, 3784}) || sides[1].Total != (counts{580, 3531}) {
		t.Errorf("got %v", sides)
	}
}

// checkDetails checks that pieces spell their lines, and that no two blocks share a place.
func checkDetails(t *testing.T, c *comparison) {
	t.Helper()
	for i, m := range c.Methods {
		for p, d := range c.details(i) {
			for s, l := range listingsOf(m.Pairs[p]) {
				if l == nil {
					continue
				}
				for n, line := range l.Body().Lines {
					var text strings.Builder
					for _, piece := range d.Sides[s].Lines[n] {
						text.WriteString(piece.Text)
					}
					if text.String() != line.Text {
						t.Fatalf("%q is drawn as %q", line.Text, text.String())
					}
				}
				if g := d.Sides[s].Graph; g != nil {
					taken := map[[2]int]bool{}
					for _, n := range g.Nodes {
						if taken[[2]int{n.Row, n.Column}] {
							t.Fatalf("%s of %s covers another block", n.Label, m.Name)
						}
						taken[[2]int{n.Row, n.Column}] = true
					}
				}
			}
		}
	}
	if err := c.writeSaved(io.Discard); err != nil {
		t.Fatal(err)
	}
}

func TestSamplesAreDrawnWhole(t *testing.T) {
	for _, names := range [][2]string{
		{"ryujit-base.dasm", "ryujit-diff.dasm"},
		{"listings/net10-base.dasm", "listings/net10-diff.dasm"},
		{"listings/net10-codebytes.dasm", "listings/net10-base.dasm"},
		{"c2-opto-jruby.txt", "ryujit-base.dasm"},
		{"listings/java17-print.txt", "listings/java17-opto-empty.txt"},
	} {
		checkDetails(t, compared(sample(t, names[0]), sample(t, names[1])))
	}
}

// A listing is met in every state while it is typed.
func TestDamagedListingsAreDrawnWhole(t *testing.T) {
	base, new := pairOfTexts(t)
	for cut := 0; cut < len(new); cut += 29 {
		checkDetails(t, compared(parse("a", base), parse("b", new[:cut])))
		checkDetails(t, compared(parse("a", base), parse("b", new[:cut]+new[min(cut+7, len(new)):])))
	}
	for _, figure := range []string{"NaN", "Inf", "-1", "1e308", "1e-320", strings.Repeat("9", 400)} {
		odd := strings.NewReplacer("bbWeight=8", "bbWeight="+figure, "66.50", figure).Replace(new)
		checkDetails(t, compared(parse("a", base), parse("b", odd)))
	}
}

func TestHotPathOfC2(t *testing.T) {
	g := compared(sample(t, "c2-opto-jruby.txt"), nil).details(0)[0].Sides[0].Graph
	if len(g.HotPath) < 20 || g.HotPath[0] != 0 {
		t.Fatalf("the hot path is %v", g.HotPath)
	}
	row := -1
	for _, i := range g.HotPath {
		n := g.Nodes[i]
		if n.Column != 0 || n.Row <= row || n.Heat < 0.9 || n.Trap != "" {
			t.Errorf("on the hot path, below row %d: %+v", row, n)
		}
		row = n.Row
	}
	for _, n := range g.Nodes {
		if n.Trap != "" && n.Heat > 0.1 {
			t.Errorf("a trap is not cold: %+v", n)
		}
	}
}

func TestSavedPageLimitsUnchangedMethods(t *testing.T) {
	var filler strings.Builder
	for i := range 3 {
		fmt.Fprintf(&filler, "; Assembly listing for method A:M%d() (opt)\n; %s\n; Total bytes of code 1\n", i, strings.Repeat("x", spareAllowance*2/5))
	}
	base, new := pairOfTexts(t)
	var page strings.Builder
	if err := compared(parse("a", filler.String()+base), parse("b", filler.String()+new)).writeSaved(&page); err != nil {
		t.Fatal(err)
	}
	for i, want := range []bool{true, true, false, true} {
		if got := strings.Contains(page.String(), fmt.Sprintf(`id="data-method-%d"`, i)); got != want {
			t.Errorf("has method %d: %v", i, got)
		}
	}
}

func TestServerRefusals(t *testing.T) {
	handler := (&server{maxBytes: 1000, secret: "S"}).handler()
	ask := func(method, url, body, site string) *httptest.ResponseRecorder {
		request, reply := httptest.NewRequest(method, url, strings.NewReader(body)), httptest.NewRecorder()
		request.Header.Set("Sec-Fetch-Site", site)
		handler.ServeHTTP(reply, request)
		return reply
	}
	const comparisons, texts = "http://localhost/S/comparisons", `{"sources": [{"text": "a"}, {"text": "b"}]}`
	var ids []string
	for range keptComparisons + 1 {
		var reply struct{ ID string }
		if err := json.Unmarshal(ask("POST", comparisons, texts, "same-origin").Body.Bytes(), &reply); err != nil {
			t.Fatal(err)
		}
		ids = append(ids, comparisons+"/"+reply.ID)
	}
	for _, test := range []struct {
		method, url, body, site string
		want                    int
	}{
		{"GET", "http://127.0.0.1:81/S/", "", "none", http.StatusOK},
		{"GET", "http://127.0.0.1:81/", "", "none", http.StatusForbidden},
		{"GET", "http://127.0.0.1:81/T/", "", "none", http.StatusForbidden},
		{"POST", "http://localhost/comparisons", texts, "same-origin", http.StatusForbidden},
		{"GET", strings.Replace(ids[1], "/S/", "/T/", 1) + "/page", "", "same-origin", http.StatusForbidden},
		{"GET", "http://[::1]:81/S/", "", "none", http.StatusOK},
		{"GET", "http://example.test/S/", "", "none", http.StatusForbidden},
		{"GET", "http://localhost.example.test:81/S/", "", "none", http.StatusForbidden},
		{"GET", "http://localhost/S/server.go", "", "none", http.StatusNotFound},
		{"POST", comparisons, texts, "cross-site", http.StatusForbidden},
		{"POST", comparisons, `{"sources": [{"text": "` + strings.Repeat("a", 1000) + `"}]}`, "same-origin", http.StatusRequestEntityTooLarge},
		{"POST", comparisons, `{"sources": `, "same-origin", http.StatusBadRequest},
		{"POST", comparisons, `{"sources": [{"given": 2}]}`, "same-origin", http.StatusBadRequest},
		{"POST", comparisons, `{"sources": [{"text": "a\u0000"}]}`, "same-origin", http.StatusBadRequest},
		{"GET", ids[0] + "/methods/0", "", "same-origin", http.StatusGone},
		{"GET", ids[1] + "/methods/0", "", "same-origin", http.StatusOK},
		{"GET", ids[1] + "/methods/1", "", "same-origin", http.StatusNotFound},
		{"GET", ids[1] + "/methods/-1", "", "same-origin", http.StatusNotFound},
	} {
		if reply := ask(test.method, test.url, test.body, test.site); reply.Code != test.want {
			t.Errorf("%s %s %.40s: got %d, want %d", test.method, test.url, test.body, reply.Code, test.want)
		}
	}
}
