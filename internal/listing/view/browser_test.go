package view

import (
	"context"
	"fmt"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/chromedp"
	"golang.org/x/text/encoding/unicode"

	"github.com/ilk/ilk/internal/listing/compare"
	"github.com/ilk/ilk/internal/listing/read"
	"github.com/ilk/ilk/internal/listing/render"
)

// patience is how long a page may take to reach a state, on a busy machine.
const patience = 30 * time.Second

// TestBrowser runs each scenario in one tab of headless Chromium.
func TestBrowser(t *testing.T) {
	path, err := exec.LookPath("chromium")
	if err != nil {
		t.Skip("chromium is not on PATH")
	}
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(path), chromedp.DisableGPU,
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0), chromedp.WindowSize(1400, 900), chromedp.StartTimeout(4*patience))
	ctx, stop := chromedp.NewExecAllocator(context.Background(), options...)
	defer stop()
	ctx, stop = chromedp.NewContext(ctx)
	defer stop()
	if err := chromedp.Do(ctx, chromedp.Navigate("about:blank")); err != nil {
		t.Fatal(err)
	}
	for name, scenario := range map[string]func(tab){
		"typing": typing, "layouts": layouts, "table": table, "links": links, "graph": graphOfC2,
		"markup": markup, "opening and saving": openingAndSaving, "long text": longText, "lost server": lostServer,
	} {
		t.Run(name, func(t *testing.T) {
			ctx, stop := context.WithTimeout(ctx, 6*patience)
			defer stop()
			messages := chromedp.Console(ctx)
			scenario(tab{t, ctx})
			tab{t, ctx}.do(chromedp.Evaluate[chromedp.Void](`console.log("done")`))
			for m, err := range messages {
				if err != nil || m.Text == "done" {
					break
				}
				if m.Source != "network" {
					t.Errorf("the console says: %s", m)
				}
			}
		})
	}
}

type tab struct {
	*testing.T
	ctx context.Context
}

func (p tab) do(steps ...chromedp.Action[chromedp.Void]) {
	p.Helper()
	if err := chromedp.Do(p.ctx, steps...); err != nil {
		p.Fatal(err)
	}
}

func (p tab) serve(base, new []*read.File) *httptest.Server {
	p.Helper()
	server := httptest.NewServer(Handler(base, new))
	p.Cleanup(server.Close)
	p.visit(server.URL)
	return server
}

func (p tab) visit(url string) {
	p.Helper()
	p.do(chromedp.Navigate(url))
	p.expect(`document.body.ariaBusy`, "false")
}

// expect waits for an expression to have a value.
func (p tab) expect(expression, want string) {
	p.Helper()
	for deadline := time.Now().Add(patience); ; time.Sleep(20 * time.Millisecond) {
		got, err := chromedp.Run(p.ctx, chromedp.Evaluate[string]("String("+expression+")"))
		if err == nil && got == want {
			return
		}
		if err != nil || time.Now().After(deadline) {
			p.Fatalf("%s\n got %q, %v\nwant %q", expression, got, err, want)
		}
	}
}

func all(selector string) string {
	return fmt.Sprintf(`[...document.querySelectorAll(%q)].filter(e => e.checkVisibility())`, selector)
}

// shows waits for the visible elements that match a selector to hold some texts.
func (p tab) shows(selector string, want ...string) {
	p.Helper()
	p.expect(all(selector)+`.map(e => e.textContent.trim().replace(/\s+/g, " ")).join("|")`, strings.Join(want, "|"))
}

func (p tab) counts(selector string, want int) {
	p.Helper()
	p.expect(all(selector)+".length", fmt.Sprint(want))
}

// click clicks, with the mouse, on the first match that holds some text.
func (p tab) click(selector, text string) {
	p.Helper()
	found := fmt.Sprintf(`%s.find(e => e.textContent.includes(%q))`, all(selector), text)
	p.expect("!!"+found, "true")
	at, err := chromedp.Run(p.ctx, chromedp.Evaluate[[2]float64](`(e => {
		e.scrollIntoView({block: "center", inline: "center"});
		const box = e.getClientRects()[0];
		return [box.x + box.width / 2, box.y + box.height / 2];
	})(`+found+`)`))
	if err != nil {
		p.Fatal(err)
	}
	p.do(chromedp.MouseClickXY(at[0], at[1]))
}

func (p tab) write(name, text string) string {
	p.Helper()
	path := filepath.Join(p.TempDir(), name)
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		p.Fatal(err)
	}
	return path
}

func (p tab) open(side int, name, text string) {
	p.Helper()
	p.do(chromedp.SetUploadFiles(chromedp.CSS(fmt.Sprint("#file-", side)), []string{p.write(name, text)}))
}

func (p tab) page(base, new []*read.File) string {
	p.Helper()
	var page strings.Builder
	if err := HTML(&page, compare.Files(base, new, compare.Options{}), render.Options{Context: contextLines}); err != nil {
		p.Fatal(err)
	}
	return page.String()
}

func typing(p tab) {
	p.serve(nil, nil)
	p.do(chromedp.SendKeys(chromedp.CSS("#text-0"), "naïve old text"))
	p.shows("#code td.text", "naïve old text")
	p.do(chromedp.SendKeys(chromedp.CSS("#text-1"), "naïve new text"))
	p.shows("#code mark", "old", "new")
	p.do(chromedp.SendKeys(chromedp.CSS("#text-1"), " too"))
	p.shows("#code .added mark", "new", "too")
	p.shows("#counts span", "1 line, 3 words", "1 line, 1 word removed", "1 line, 4 words", "1 line, 2 words added")
	p.click("#swap", "")
	p.shows("#code .added mark", "old")
	p.click("#clear-0", "")
	p.click("#clear-1", "")
	p.counts("#code", 0)
}

func layouts(p tab) {
	base, new := pairOfTexts(p.T)
	p.serve(parse("a", base), parse("b", new))
	p.shows("#code tr:has(mark) td", "26", "mov edi, 7", "26", "mov edi, 9")
	p.shows("#code mark", "7", "9")
	p.expect(`new Set(`+all("#code .text span")+`.map(e => getComputedStyle(e).color)).size >= 5`, "true")
	p.click("#unified", "")
	p.shows("#code tr:has(mark) td", "26", "", "mov edi, 7", "", "26", "mov edi, 9")
	p.counts("#code .fold", 2)
	p.click("#code .fold", "22 unchanged lines")
	p.counts("#code .fold", 1)
	p.click("#unfold", "")
	p.counts("#code .fold", 0)
	p.click("#raw", "")
	p.counts("#code .text.added", 7)
}

func table(p tab) {
	base, new := pairOfTexts(p.T)
	p.serve(parse("a", base), parse("b", new))
	const names, total, step, zero = "#table td:first-child", "Sums:Total(int[]):int", "Sums:Step(int):int", "Sums:Zero():int"
	p.shows(names, total, step, zero)
	p.click("#table th", "New bytes")
	p.shows(names, total, zero, step)
	p.click("#table th", "New bytes")
	p.shows(names, step, zero, total)
	p.click("#table th", "Method")
	p.shows(names, step, total, zero)
	p.do(chromedp.SendKeys(chromedp.CSS("#filter"), "zer"))
	p.shows(names, zero)
	p.click(names, zero)
	p.shows("#title, #summary li", zero+" opt", "No change.")
}

func links(p tab) {
	base, new := pairOfTexts(p.T)
	p.visit("file://" + p.write("page.html", p.page(parse("a", base), parse("b", new))))
	const target, uses = `#code .target [data-side="1"]`, "#code td:has(.use)"
	p.click(`[data-side="1"] .label`, "IG04") // its definition is folded
	p.shows(target, "G_M101_IG04:")
	p.shows(uses, "je SHORT G_M101_IG04", "G_M101_IG04:")
	p.shows(".block.current text", "IG04")

	p.click(`[data-side="1"] .local`, "rbp-0x10")
	p.shows("#code .target [data-side='1'] .local", "V01", "rbp-0x10")
	p.shows("#marked", "3 uses of rbp-0x10")
	p.click("#next-use", "")
	p.shows(target, "mov dword ptr [rbp-0x10], 0")
	p.click(`[data-side="1"] .local`, "V02")
	p.shows("#code .use", "V02", "rbp-0x28", "rbp-0x20")
	p.click(`[data-side="1"] .local`, "V00")
	p.shows("#marked", "2 uses of V00")

	p.click("#unfold", "")
	p.click(`[data-side="1"] .label`, "RWD00")
	p.shows(target, "RWD00 dq 3FF0000000000000h ; 1")

	p.click(`[data-side="1"] .name`, "Sums:Step")
	p.shows("#title", "Sums:Step(int):int opt")
	p.click("#back", "")
	p.shows(target, "call [Sums:Step(int):int]")
	p.shows("#code .use", "Sums:Step(int):int")
	p.click(".block", "IG03")
	p.shows(target, "G_M101_IG03:")
}

func graphOfC2(p tab) {
	p.serve(sample(p.T, "c2-opto-jruby.txt"), nil)
	p.shows("#legend", "147 blocks, 26 traps")
	p.counts(".block", 147)
	p.counts("#code .added, #code .removed, #split", 0)
	p.expect(all(".edge.hot")+".length + 1 === "+all(".block.hot")+".length", "true")
	p.expect(`new Set([".hot", ".trap"].map(c => getComputedStyle(document.querySelector(".block" + c + " rect")).fill)).size`, "2")
	p.click(".block", "B147")
	p.shows("#code .target .use", "B147")
}

func markup(p tab) {
	const tags = `</script><!--<script><b>bold</b><img/src=data:,>&amp;`
	base, new := pairOfTexts(p.T)
	spoil := strings.NewReplacer("Sums:Total", tags, "Sums:Fail", tags, "(opt)", "(<b>)", "No PGO data", tags)
	sides := [2][]*read.File{parse(tags, spoil.Replace(base)), parse(tags, strings.Replace(spoil.Replace(new), "Sums:Step", tags, 1)+"; Assembly listing for method "+tags+" (opt)\n")}
	check := func() {
		p.click("#unfold", "")
		for _, part := range []string{"#title", "#table", "#code", "#counts", "#warnings"} {
			p.expect(fmt.Sprintf(`document.querySelector(%q).textContent.includes(%q)`, part, tags), "true")
		}
		p.expect(`document.querySelectorAll("img, b:not(.path, .controls > *)").length`, "0")
	}
	p.serve(sides[0], sides[1])
	check()
	p.expect(`byId("text-0").value.length`, fmt.Sprint(len(sides[0][0].Text)))
	p.visit("file://" + p.write("page.html", p.page(sides[0], sides[1])))
	check()
}

func openingAndSaving(p tab) {
	base, new := pairOfTexts(p.T)
	fromWindows, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.NewReplacer("\n", "\r\n", "  ", "\u00a0\u00a0").Replace(new))
	if err != nil {
		p.Fatal(err)
	}
	p.serve(nil, nil)
	p.open(0, "a.dasm", base)
	p.shows("#headline", "3 listings, with 80 bytes of code.")
	p.open(1, "b.bin", "a\x00")
	p.shows("#error", "b.bin is not text: it is binary, or UTF-16 without a byte-order mark")
	p.open(1, "b.dasm", fromWindows)
	p.shows("#code mark", "7", "9")
	p.counts("#error", 0)

	folder := p.TempDir()
	allow := browser.SetDownloadBehaviorParams{Behavior: browser.SetDownloadBehaviorBehaviorAllow, DownloadPath: folder}
	if _, err := chromedp.CallBrowser(p.ctx, browser.SetDownloadBehavior, allow); err != nil {
		p.Fatal(err)
	}
	p.click("#save:enabled", "")
	want := p.page(parse("a.dasm", base), parse("b.dasm", new))
	for deadline := time.Now().Add(patience); ; time.Sleep(20 * time.Millisecond) {
		got, err := os.ReadFile(filepath.Join(folder, "ilk-diff.html"))
		if string(got) == want {
			return
		}
		if time.Now().After(deadline) {
			p.Fatalf("saved %d bytes, which are not the %d that HTML writes: %v", len(got), len(want), err)
		}
	}
}

func longText(p tab) {
	var text strings.Builder
	for i := range 3000 {
		fmt.Fprintln(&text, i, strings.Repeat("-", maxEditableBytes/3000))
	}
	p.serve(nil, nil)
	p.open(0, "long.txt", text.String())
	p.expect(`byId("text-0").placeholder`, "long.txt is not shown here. Typing replaces it.")
	p.shows("#code .fold", "1000 more lines")
	p.open(1, "longer.txt", text.String()+"end\n")
	p.shows("#code .text.added", "end")
}

func lostServer(p tab) {
	base, new := pairOfTexts(p.T)
	server := p.serve(parse("a", base), parse("b", new))
	for range keptComparisons {
		reply, err := server.Client().Post(server.URL+"/comparisons", "application/json", strings.NewReader("{}"))
		if err != nil {
			p.Fatal(err)
		}
		reply.Body.Close()
	}
	p.click("#table td", "Zero")
	p.shows("#title", "Sums:Zero():int opt")
	server.Close()
	p.click("#swap", "")
	p.shows("#error", "ilk view does not answer. Is it still running?")
}
