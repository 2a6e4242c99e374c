// Command plugins serves a C# plugin over HTTP, under limits, and replaces it
// while serving. A plugin is an assembly with a method
//
//	public static class Plugin { public static string Handle(string path) => ...; }
//
// PUT /plugin installs the request's body as the plugin, and any GET goes to it.
package main

import (
	"context"
	"io"
	"log"
	"net/http"
	"sync"
	"time"

	"github.com/ilk/ilk"
)

const maxPluginBytes = 16 << 20

var limits = ilk.Config{Timeout: 2 * time.Second, MaxMemory: 128 << 20, MaxThreads: 16}

type plugin struct {
	code     []byte
	runtime  *ilk.Runtime
	assembly *ilk.Assembly
	requests sync.WaitGroup
}

func start(code []byte) (*plugin, error) {
	rt, err := ilk.New(limits)
	if err != nil {
		return nil, err
	}
	assembly, err := rt.LoadBytes(code)
	if err != nil {
		rt.Close()
		return nil, err
	}
	return &plugin{code: code, runtime: rt, assembly: assembly}, nil
}

type server struct {
	mu      sync.Mutex
	current *plugin
}

// install needs the lock held. The old plugin finishes its requests first.
func (s *server) install(code []byte) error {
	p, err := start(code)
	if err != nil {
		return err
	}
	if old := s.current; old != nil {
		go func() {
			old.requests.Wait()
			old.runtime.Close()
		}()
	}
	s.current = p
	return nil
}

// acquire returns the plugin, started afresh if a fault has ended it, or nil.
func (s *server) acquire() *plugin {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.current == nil || s.current.runtime.Err() != nil && s.install(s.current.code) != nil {
		return nil
	}
	s.current.requests.Add(1)
	return s.current
}

func (s *server) put(w http.ResponseWriter, r *http.Request) {
	code, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxPluginBytes))
	if err == nil {
		s.mu.Lock()
		err = s.install(code)
		s.mu.Unlock()
	}
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
	}
}

func (s *server) get(w http.ResponseWriter, r *http.Request) {
	p := s.acquire()
	if p == nil {
		http.Error(w, "there is no plugin", http.StatusServiceUnavailable)
		return
	}
	defer p.requests.Done()
	// Cancelling a call ends the runtime, which a client that hangs up must not do.
	var reply string
	if err := p.assembly.Call(context.WithoutCancel(r.Context()), "Plugin.Handle", &reply, r.URL.Path); err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	w.Header().Set("Content-Type", "text/plain; charset=utf-8")
	_, _ = io.WriteString(w, reply)
}

func newHandler() http.Handler {
	s, mux := new(server), http.NewServeMux()
	mux.HandleFunc("PUT /plugin", s.put)
	mux.HandleFunc("GET /", s.get)
	return mux
}

func main() {
	const address = "127.0.0.1:8080"
	log.Println("listening on", address)
	log.Fatal(http.ListenAndServe(address, newHandler()))
}
