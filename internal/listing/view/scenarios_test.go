package view

import (
	"fmt"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"golang.org/x/text/encoding/unicode"

	"github.com/ilk/ilk/internal/codeinfo"
	"github.com/ilk/ilk/internal/listing/explanation"
	"github.com/ilk/ilk/internal/listing/read"
)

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
	p.do(chromedp.SendKeys(chromedp.CSS("#filter"), "zer OPT"))
	p.shows(names, zero)
	p.click(names, zero)
	p.shows("#title, #summary li", zero+" opt", "No change.")
	p.do(chromedp.SendKeys(chromedp.CSS("#filter"), " baseline"))
	p.counts(names, 0)
}

func links(p tab) {
	base, new := pairOfTexts(p.T)
	p.visit("file://" + p.write("page.html", savedPage(p.T, parse("a", base), parse("b", new))))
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
	p.shows("#block-counts", "147 blocks, 26 traps")
	p.shows("#legend li", "rare to frequent", "hot path", "trap, with its reason")
	p.counts(".trap .reason", 26)
	p.expect(all(".trap")+`.every(e => !e.querySelector(".reason") || e.querySelector(".reason").getBBox().width < e.querySelector("rect").getBBox().width)`, "true")
	const zoom = `(e => (e.clientWidth / e.viewBox.baseVal.width).toFixed(1))(document.querySelector("#graph svg"))`
	p.click("#zoom-out", "")
	p.expect(zoom, "0.8")
	p.click("#fit", "")
	p.expect(`byId("graph").scrollHeight <= byId("graph").clientHeight`, "true")
	p.click("#fit", "")
	p.click("#zoom-in", "")
	p.click("#zoom-in", "")
	p.expect(zoom, "1.6")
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
	p.visit("file://" + p.write("page.html", savedPage(p.T, sides[0], sides[1])))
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
	p.open(1, "latin.txt", "caf\xe9")
	p.expect(`byId("error").textContent.startsWith("latin.txt cannot be read as UTF-8")`, "true")
	p.counts("#code", 0)
	p.open(1, "b.dasm", fromWindows)
	p.shows("#code mark", "7", "9")
	p.counts("#error", 0)

	saved := p.downloads()
	p.click("#save:enabled", "")
	awaitFile(p.T, saved, savedPage(p.T, parse("a.dasm", base), parse("b.dasm", new)))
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
	server, address := p.serve(parse("a", base), parse("b", new))
	for range keptComparisons {
		reply, err := server.Client().Post(address+"comparisons", "application/json", strings.NewReader("{}"))
		if err != nil {
			p.Fatal(err)
		}
		reply.Body.Close()
	}
	p.click("#table td", "Zero")
	p.shows("#title", "Sums:Zero():int opt")
	server.Close()
	p.shows("#error", "ilk view does not answer. Is it still running?")
	p.counts("#code, #save:enabled", 0)
}

func (p tab) reload() {
	p.Helper()
	p.do(chromedp.Reload())
	p.expect(`document.body.ariaBusy`, "false")
}

func reloading(p tab) {
	_, address := p.serve(nil, nil)
	p.do(chromedp.SendKeys(chromedp.CSS("#text-0"), "old text"), chromedp.SendKeys(chromedp.CSS("#text-1"), "new text"))
	p.shows("#code mark", "old", "new")
	p.click("#unified", "")
	check := func() {
		p.shows("#code.unified mark", "old", "new")
		p.expect(all("textarea")+".map(e => e.value)", "old text,new text")
	}
	p.reload()
	check()
	p.do(chromedp.Navigate(address + "running"))
	p.run("history.back()")
	check()
}

func goingBack(p tab) {
	base, new := pairOfTexts(p.T)
	const target = `#code .target [data-side="1"]`
	p.do(chromedp.EmulateViewport(1400, 500))
	defer p.do(chromedp.EmulateReset())
	check := func() {
		p.click("#unfold", "")
		p.click(`[data-side="1"] .label`, "IG04")
		p.shows(target, "G_M101_IG04:")
		p.click(`[data-side="1"] .name`, "Sums:Step")
		p.shows("#title", "Sums:Step(int):int opt")
		p.reload()
		p.shows("#title", "Sums:Step(int):int opt")
		p.run("history.back()")
		p.shows(target, "call [Sums:Step(int):int]")
		p.expect(`(box => scrollY > 0 && box.top > 0 && box.bottom < innerHeight)(document.querySelector(".target").getBoundingClientRect())`, "true")
		p.run("history.back()")
		p.shows(target, "je SHORT G_M101_IG04")
		p.counts("#code .fold, #back", 0)
		p.run("history.forward()")
		p.shows(target, "call [Sums:Step(int):int]")
	}
	p.serve(parse("a", base), parse("b", new))
	check()
	p.visit("file://" + p.write("page.html", savedPage(p.T, parse("a", base), parse("b", new))))
	check()
}

func restartedServer(p tab) {
	base, new := pairOfTexts(p.T)
	first, path := Handler(parse("a", base), parse("b", new))
	second, _ := Handler(parse("c", strings.ReplaceAll(base, "Zero", "Other")), nil)
	var restarted atomic.Bool
	p.serveWith(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		map[bool]http.Handler{false: first, true: second}[restarted.Load()].ServeHTTP(w, r)
	}), path)
	restarted.Store(true)
	p.click("#table td", "Zero")
	p.shows("#error", "ilk view was restarted, so this page is out of date. Open the address that it printed.")
	p.counts("#code", 0)
}

func savingEarly(p tab) {
	handler, path := Handler(parse("a", "one\n"), parse("b", "two\n"))
	var held sync.RWMutex
	p.serveWith(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		held.RLock()
		defer held.RUnlock()
		handler.ServeHTTP(w, r)
	}), path)
	saved := p.downloads()
	func() {
		held.Lock()
		defer held.Unlock()
		p.click("#swap", "")
		p.shows("#progress", "Comparing…")
		p.click("#save", "")
		p.shows("#progress", "Still comparing. The page is saved when that is done.")
	}()
	awaitFile(p.T, saved, savedPage(p.T, parse("b", "two\n"), parse("a", "one\n")))
}

func savedSwitches(p tab) {
	base, new := pairOfTexts(p.T)
	p.visit("file://" + p.write("page.html", savedPage(p.T, parse("a", base), parse("b", new))))
	p.shows("#actions > :not(span)", "Raw", "Swap")
	p.click("#swap", "")
	p.shows("#code mark", "9", "7")
	p.shows("#counts b", "b", "a")
	p.shows("#summary li:first-child", `"mov edi, 9" becomes "mov edi, 7".`)
	p.click("#raw", "")
	p.counts("#code .text.added", 7)
	p.reload()
	p.counts("#code .text.added", 7)
	p.click("#raw", "")
	p.shows("#code mark", "9", "7")
}

func pairing(p tab) {
	base, new := pairOfTexts(p.T)
	p.serve(parse("a", base), parse("b", strings.NewReplacer("Sums:Total", "Sums:All", "Sums:Zero", "Sums:None").Replace(new)))
	p.click("#table td", "Sums:Total")
	p.shows("#title", "Sums:Total(int[]):int opt")
	p.do(chromedp.SendKeys(chromedp.CSS("#partner"), "Sums:All(int[]):int (opt)"))
	p.shows("#title", "Sums:Total(int[]):int → Sums:All(int[]):int opt")
	p.shows("#code mark", "Total", "All", "7", "9")
	p.click("#swap", "")
	p.shows("#title", "Sums:All(int[]):int → Sums:Total(int[]):int opt")
	p.click("#unpair", "")
	p.counts("#table tbody tr", 5)
}

func keyboard(p tab) {
	base, new := pairOfTexts(p.T)
	p.serve(parse("a", base), parse("b", new))
	press := func(keys ...string) {
		for _, key := range keys {
			p.do(chromedp.KeyEvent(key))
		}
	}
	const line = `document.activeElement.parentElement.textContent.trim().replace(/\s+/g, " ")`
	p.run(`document.querySelector("#code .fold button").focus()`)
	press(kb.Tab)
	p.expect(line, "je SHORT G_M100_IG04")
	press(kb.ArrowDown)
	p.expect(line, "G_M100_IG02:")
	press(kb.ArrowUp)
	p.expect(line, "je SHORT G_M100_IG04")
	press(kb.Enter)
	p.expect(line, "G_M100_IG04:")
	press(kb.Escape)
	p.expect("document.activeElement.id", "graph")
}

func narrowWindow(p tab) {
	p.do(chromedp.EmulateViewport(900, 800))
	defer p.do(chromedp.EmulateReset())
	p.serve(sample(p.T, "ryujit-base.dasm"), sample(p.T, "ryujit-diff.dasm"))
	p.click("#unfold", "")
	p.expect(all("#code td.text")+".filter(e => e.scrollWidth > e.clientWidth || e.clientWidth < 340).length", "0")
	p.expect("document.documentElement.scrollWidth <= innerWidth", "true")
}

func damage(p tab) {
	base, new := pairOfTexts(p.T)
	cut := func(text string) string { return text[:strings.LastIndex(text, "; Total bytes")] }
	p.serve(parse("a", cut(base)), parse("b", cut(new)))
	p.shows("#headline", "1 method changed, 0 added, 0 removed, 1 the same, 1 unknown. The size is unknown, with 2 listings cut off or interleaved.")
	p.expect(all("#table td")+`.filter(e => e.textContent === "unknown").length`, "2")
}

func explaining(p tab) {
	spots := []explanation.Spot{
		{File: "/a/Main.cs", Line: 2, Label: "Main.cs:2", Time: 70}, {File: "/a/Sum.cs", Line: 1, Label: "Sum.cs:1", Time: 20}, {Label: "Library.F IL_0004", Time: 9},
	}
	remark := explanation.NewRemark(codeinfo.RangeCheckLeft, "", "<b>why</b>", "")
	report := &explanation.Report{
		Notices: []string{"Library has no PDB."},
		Lines:   []explanation.Line{{Spot: spots[0], Remarks: []explanation.Remark{remark}}, {Spot: spots[1], Remarks: []explanation.Remark{}}, {Spot: spots[2], Remarks: []explanation.Remark{}}},
		Detail: explanation.Detail{
			Spots: spots, Files: map[string][]string{"/a/Main.cs": {"int s;", "s = Sum(a[i]);"}, "/a/Sum.cs": {"return x + 1;"}},
			Code: []explanation.Code{{Title: "Main (opt)", Rows: []explanation.Row{{Label: "IG01"}, {Mnemonic: "cmp", Spots: []int{0}}, {Mnemonic: "inc", Spots: []int{1, 0}}, {Mnemonic: "ret"}}}},
		},
	}
	var page strings.Builder
	if err := Explanation(&page, report); err != nil {
		p.Fatal(err)
	}
	p.visit("file://" + p.write("explained.html", page.String()))
	const chosen = "#hot .chosen b, #file, #machine .chosen .mnemonic"
	p.shows("#warnings li", "Library has no PDB.")
	p.shows(chosen, "Main.cs:2", "/a/Main.cs", "cmp", "inc")
	p.shows("#source .chosen .remark", "A range check is left in, because <b>why</b>.")
	p.click("#machine tr", "inc")
	p.shows(chosen, "Sum.cs:1", "/a/Sum.cs", "inc")
	p.click("#hot button", "Library.F")
	p.shows(chosen, "Library.F IL_0004", "Library.F IL_0004 has no source to show.")
	p.run("history.back()")
	p.shows("#source .chosen td:last-child", "return x + 1;")
}
