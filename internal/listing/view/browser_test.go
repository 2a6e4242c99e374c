package view

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/chromedp"

	"github.com/ilk/ilk/internal/listing/compare"
	"github.com/ilk/ilk/internal/listing/read"
	"github.com/ilk/ilk/internal/listing/render"
	"github.com/ilk/ilk/internal/testenv"
)

// patience is how long a page may take to reach a state, on a busy machine.
const patience = 30 * time.Second

// TestBrowser runs each scenario in one tab of headless Chromium.
func TestBrowser(t *testing.T) {
	path := testenv.Tool(t, "chromium")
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
		"reloading": reloading, "going back": goingBack, "restarted server": restartedServer, "saving early": savingEarly, "saved switches": savedSwitches,
		"pairing": pairing, "keyboard": keyboard, "narrow window": narrowWindow, "damage": damage, "explaining": explaining,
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

// serve opens the page of a new server, in a tab that remembers nothing, and returns its address too.
func (p tab) serve(base, new []*read.File) (*httptest.Server, string) {
	p.Helper()
	handler, path := Handler(base, new)
	return p.serveWith(handler, path)
}

func (p tab) serveWith(handler http.Handler, path string) (*httptest.Server, string) {
	p.Helper()
	server := httptest.NewServer(handler)
	p.Cleanup(server.Close)
	p.do(chromedp.Navigate(server.URL + path + "running"))
	p.run("sessionStorage.clear()") // an earlier server may have had the port
	p.visit(server.URL + path)
	return server, server.URL + path
}

func (p tab) run(script string) {
	p.Helper()
	p.do(chromedp.Evaluate[chromedp.Void](script))
}

// downloads returns the path that Save will write.
func (p tab) downloads() string {
	p.Helper()
	folder := p.TempDir()
	allow := browser.SetDownloadBehaviorParams{Behavior: browser.SetDownloadBehaviorBehaviorAllow, DownloadPath: folder}
	if _, err := chromedp.CallBrowser(p.ctx, browser.SetDownloadBehavior, allow); err != nil {
		p.Fatal(err)
	}
	return filepath.Join(folder, savedName)
}

const savedName = "ilk-diff.html"

func awaitFile(t *testing.T, path, want string) {
	t.Helper()
	for deadline := time.Now().Add(patience); ; time.Sleep(20 * time.Millisecond) {
		got, err := os.ReadFile(path)
		if string(got) == want {
			return
		}
		if time.Now().After(deadline) {
			t.Fatalf("saved %d bytes, which are not the %d that HTML writes: %v", len(got), len(want), err)
		}
	}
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
		if time.Now().After(deadline) { // an error may be that of a page that is being left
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

func savedPage(t *testing.T, base, new []*read.File) string {
	t.Helper()
	var page strings.Builder
	if err := HTML(&page, compare.Files(base, new, compare.Options{}), render.Options{Context: contextLines}); err != nil {
		t.Fatal(err)
	}
	return page.String()
}
