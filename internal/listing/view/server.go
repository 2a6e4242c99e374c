package view

import (
	"crypto/rand"
	"crypto/subtle"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/ilk/ilk/internal/listing/compare"
	"github.com/ilk/ilk/internal/listing/read"
	"github.com/ilk/ilk/internal/listing/render"
)

const (
	maxRequestBytes = 256 << 20
	// maxEditableBytes is the longest text that a browser's editor handles well.
	maxEditableBytes = 1 << 20
	// keptComparisons bounds memory. A page whose comparison is gone sends its texts again.
	keptComparisons = 4
	contextLines    = 3
)

// source is one side of a request.
type source struct {
	Path string `json:"path"`
	Text string `json:"text"`
	// Given, if set, stands for that side of the files that the server started with.
	Given *int `json:"given,omitempty"`
}

type server struct {
	given    [2][]*read.File
	maxBytes int64
	// secret is the first part of every path. Only who was told the address knows it.
	secret string

	mu    sync.Mutex
	kept  map[string]*comparison
	order []string
}

// Handler serves the page at a path that cannot be guessed. It starts with the given
// files, and either side may be empty. It answers only requests that are addressed to
// loopback and that come from its own page, and it reads no file.
func Handler(base, new []*read.File) (handler http.Handler, path string) {
	s := &server{given: [2][]*read.File{base, new}, maxBytes: maxRequestBytes, secret: rand.Text()}
	return s.handler(), "/" + s.secret + "/"
}

func (s *server) handler() http.Handler {
	s.kept = map[string]*comparison{}
	mux := http.NewServeMux()
	mux.HandleFunc("GET /{secret}/{$}", s.serveEditor)
	mux.HandleFunc("GET /{secret}/running", func(http.ResponseWriter, *http.Request) {})
	mux.HandleFunc("POST /{secret}/comparisons", s.serveComparison)
	mux.HandleFunc("GET /{secret}/comparisons/{id}/page", s.withComparison(servePage))
	mux.HandleFunc("GET /{secret}/comparisons/{id}/methods/{n}", s.withComparison(serveMethod))
	sameOrigin := http.NewCrossOriginProtection().Handler(mux)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Cache-Control", "no-store")
		w.Header().Set("X-Content-Type-Options", "nosniff")
		w.Header().Set("X-Frame-Options", "DENY")
		w.Header().Set("Referrer-Policy", "no-referrer")
		// Another site could point its own name at this machine, and then read the replies.
		if host := (&url.URL{Host: r.Host}).Hostname(); !strings.EqualFold(host, "localhost") && !net.ParseIP(host).IsLoopback() {
			http.Error(w, "ilk view answers only at localhost", http.StatusForbidden)
			return
		}
		secret, _, _ := strings.Cut(strings.TrimPrefix(r.URL.Path, "/"), "/")
		if subtle.ConstantTimeCompare([]byte(secret), []byte(s.secret)) == 0 {
			http.Error(w, "This address lacks the secret of the ilk view that is running. It may be from an earlier run. Open the address that ilk view printed.", http.StatusForbidden)
			return
		}
		sameOrigin.ServeHTTP(w, r)
	})
}

// The handlers drop errors in writing, which mean that the browser has left.

func (s *server) serveEditor(w http.ResponseWriter, _ *http.Request) {
	var sources [2]source
	for i, files := range s.given {
		if len(files) == 0 {
			continue
		}
		sources[i] = source{Path: compare.Plural(len(files), "file"), Given: &i}
		if f := files[0]; len(files) == 1 {
			sources[i].Path = f.Path
			if len(f.Written) <= maxEditableBytes && utf8.ValidString(f.Written) { // JSON would make all other bytes alike
				sources[i].Text = f.Written
			}
		}
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	_ = writePage(w, comparingPage, "'self'", func(put func(string, any)) {
		put("editor", map[string]any{"sources": sources, "maxLength": maxEditableBytes})
	})
}

func (s *server) serveComparison(w http.ResponseWriter, r *http.Request) {
	var request struct {
		Sources [2]source   `json:"sources"`
		Raw     bool        `json:"raw"`
		Pairs   [][2]string `json:"pairs"`
	}
	err := json.NewDecoder(http.MaxBytesReader(w, r.Body, s.maxBytes)).Decode(&request)
	if _, ok := errors.AsType[*http.MaxBytesError](err); ok {
		http.Error(w, fmt.Sprintf("The texts are over %d MB. Name the files on the command line.", s.maxBytes>>20), http.StatusRequestEntityTooLarge)
		return
	}
	var sides [2][]*read.File
	for i := 0; i < len(sides) && err == nil; i++ {
		sides[i], err = s.files(request.Sources[i])
	}
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	result := compare.Files(sides[0], sides[1], compare.Options{Raw: request.Raw, Pairs: request.Pairs})
	c := newComparison(result, render.Options{Context: contextLines})
	writeJSON(w, map[string]any{"id": s.keep(c), "report": c.report})
}

func (s *server) files(from source) ([]*read.File, error) {
	if from.Given != nil {
		if *from.Given != 0 && *from.Given != 1 {
			return nil, fmt.Errorf("there is no side %d", *from.Given)
		}
		return s.given[*from.Given], nil
	}
	if from.Text == "" {
		return nil, nil
	}
	f := read.Parse(from.Path, from.Text)
	if len(f.Listings) == 0 && strings.Contains(f.Text, "\x00") {
		return nil, fmt.Errorf("%s is not text: it is binary, or UTF-16 without a byte-order mark", from.Path)
	}
	return []*read.File{f}, nil
}

func (s *server) keep(c *comparison) (id string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.order) == keptComparisons {
		delete(s.kept, s.order[0])
		s.order = s.order[1:]
	}
	id = rand.Text()
	s.kept[id], s.order = c, append(s.order, id)
	return id
}

func (s *server) withComparison(serve func(http.ResponseWriter, *http.Request, *comparison)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		c := s.kept[r.PathValue("id")]
		s.mu.Unlock()
		if c == nil {
			http.Error(w, "That comparison is no longer kept.", http.StatusGone)
			return
		}
		serve(w, r, c)
	}
}

func servePage(w http.ResponseWriter, _ *http.Request, c *comparison) {
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	_ = c.writeSaved(w)
}

func serveMethod(w http.ResponseWriter, r *http.Request, c *comparison) {
	n, err := strconv.Atoi(r.PathValue("n"))
	if err != nil || n < 0 || n >= len(c.Methods) {
		http.NotFound(w, r)
		return
	}
	writeJSON(w, c.details(n))
}

func writeJSON(w http.ResponseWriter, value any) {
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(value)
}
