package view

import (
	"bufio"
	"bytes"
	"cmp"
	"compress/gzip"
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/ilk/ilk/internal/listing/compare"
	"github.com/ilk/ilk/internal/listing/render"
)

//go:embed assets/*.js assets/*.css assets/*.html
var assets embed.FS

// spareAllowance is how many bytes of listings a saved page holds besides those that changed, for each setting of Raw.
const spareAllowance = 4 << 20

// HTML writes a comparison as a page that needs no other file and no server.
func HTML(w io.Writer, r *compare.Result, opts render.Options) error {
	return newComparison(r, opts).writeSaved(w)
}

// writeSaved writes the comparison and, for the page's Raw switch, the other one of the same files.
func (c *comparison) writeSaved(w io.Writer) error {
	changed := map[string]bool{}
	for _, m := range c.Methods {
		changed[m.Title()] = m.Status != compare.Same
	}
	zipper, _ := gzip.NewWriterLevel(nil, gzip.BestSpeed) // only a bad level fails
	return writePage(w, comparingPage, "'none'", func(put func(string, any)) {
		put("report", c.report)
		c.putMethods(put, "", zipper, changed)
		other := newComparison(c.WithRaw(!c.IsRaw()), c.opts)
		put("other-report", packed{zipper, other.report})
		other.putMethods(put, "other-", zipper, changed)
	})
}

func (c *comparison) putMethods(put func(string, any), prefix string, zipper *gzip.Writer, changed map[string]bool) {
	put(prefix+"swapped-report", packed{zipper, c.swappedReport()})
	left := spareAllowance
	for i, m := range c.Methods {
		if !changed[m.Title()] {
			for _, p := range m.Pairs {
				left -= len(cmp.Or(p.New, p.Base).Text)
			}
			if left < 0 {
				continue
			}
		}
		put(fmt.Sprint(prefix, "method-", i), packed{zipper, c.details(i)})
	}
}

// packed is a value that is written as a string: its JSON, in gzip and then base64.
// Unpacked, a method is five times as long as its listings.
type packed struct {
	zipper *gzip.Writer
	value  any
}

func (p packed) MarshalJSON() ([]byte, error) {
	var zipped bytes.Buffer
	p.zipper.Reset(&zipped)
	if err := errors.Join(json.NewEncoder(p.zipper).Encode(p.value), p.zipper.Close()); err != nil {
		return nil, err
	}
	return json.Marshal(zipped.Bytes())
}

// A pageKind names the assets of one kind of page.
type pageKind struct {
	body            string
	styles, scripts []string
}

var comparingPage = pageKind{"body.html", []string{"style.css"}, []string{
	"dom.js", "table.js", "graph.js", "flow.js", "code.js", "method.js", "pairing.js", "report.js", "server.js", "editor.js", "saved.js", "main.js",
}}

// writePage writes the assets around some named pieces of JSON. The page may run
// only its own script, and may connect only to the given source.
func writePage(w io.Writer, kind pageKind, connect string, data func(put func(id string, value any))) (err error) {
	style, script := joinAssets(kind.styles...), joinAssets(kind.scripts...)
	out := bufio.NewWriter(w)
	fmt.Fprintf(out, `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; connect-src %s; style-src %s; script-src %s">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
<title>ilk</title>
<style>%s</style>
%s`, connect, digest(style), digest(script), style, joinAssets(kind.body))
	encoder := json.NewEncoder(out) // it escapes "<", so no text can end the element
	data(func(id string, value any) {
		if err == nil {
			fmt.Fprintf(out, `<script type="application/json" id="data-%s">`, id)
			err = encoder.Encode(value)
			fmt.Fprintln(out, "</script>")
		}
	})
	if err != nil {
		return err
	}
	fmt.Fprintf(out, "<script>%s</script>\n</html>\n", script)
	return out.Flush()
}

func joinAssets(names ...string) string {
	var all strings.Builder
	for _, name := range names {
		text, err := assets.ReadFile("assets/" + name)
		if err != nil {
			panic(err)
		}
		all.Write(text)
	}
	// A browser drops a checkout's carriage returns before it takes the digest.
	return strings.ReplaceAll(all.String(), "\r", "")
}

func digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}
