// Playground is an HTTP service that compiles and runs the C# that its clients send, which may be hostile.
//
//	go run ./examples/playground
//	curl --data-binary 'Console.WriteLine(6 * 7);' localhost:8080
//
// It needs a .NET 10 SDK. The compiler and the program each get an isolated runtime, with no grants.
package main

import (
	"context"
	"encoding/json"
	"flag"
	"io"
	"log"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"sync"
	"time"

	"github.com/ilk/ilk"
)

const maxSource, maxOutput = 64 << 10, 64 << 10

type playground struct {
	compiler, program ilk.Config
	// turns bounds the requests that are served at once, and so the memory of them all.
	turns chan struct{}
}

type result struct {
	Diagnostics []ilk.Diagnostic `json:"diagnostics,omitempty"`
	Output      string           `json:"output"`
	ExitCode    int              `json:"exit_code"`
	Error       string           `json:"error,omitempty"`
}

func newPlayground(ctx context.Context, cache string, timeout time.Duration) (*playground, error) {
	// An isolated runtime only reads the cache. Compiling something trusted here fills it with the compiler's code.
	_, _, err := ilk.Compile(ctx, ilk.Config{CacheDir: cache}, `foreach (var n in new[] { 1, 2 }.Select(n => n * n)) Console.WriteLine($"{n}");`)
	return &playground{
		compiler: ilk.Config{Isolate: true, CacheDir: cache, Timeout: time.Minute, MaxMemory: 1 << 30},
		program:  ilk.Config{Isolate: true, CacheDir: cache, Timeout: timeout, MaxMemory: 128 << 20, MaxThreads: 32},
		turns:    make(chan struct{}, runtime.GOMAXPROCS(0)),
	}, err
}

func (p *playground) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	source, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxSource))
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	select {
	case p.turns <- struct{}{}:
	case <-r.Context().Done():
		return
	}
	res, err := p.run(r.Context(), string(source))
	<-p.turns
	if err != nil {
		res.Error = err.Error()
	}
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(res) // the client may have gone
}

func (p *playground) run(ctx context.Context, source string) (res result, err error) {
	assembly, diagnostics, err := ilk.Compile(ctx, p.compiler, source)
	res.Diagnostics = diagnostics
	if err != nil {
		return res, err
	}
	config, output := p.program, new(transcript)
	config.Stdout, config.Stderr = output, output
	rt, err := ilk.New(config)
	if err != nil {
		return res, err
	}
	defer rt.Close()
	program, err := rt.LoadBytes(assembly)
	if err == nil {
		res.ExitCode, err = program.Main(ctx)
	}
	res.Output = output.String()
	return res, err
}

// A transcript keeps the start of a program's output.
type transcript struct {
	mu   sync.Mutex
	text []byte
}

func (t *transcript) Write(data []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.text = append(t.text, data[:min(len(data), maxOutput-len(t.text))]...)
	return len(data), nil
}

func (t *transcript) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return string(t.text)
}

func main() {
	address := flag.String("listen", "localhost:8080", "the `address` to serve on")
	flag.Parse()
	cache, err := os.UserCacheDir()
	if err != nil {
		log.Fatal(err)
	}
	p, err := newPlayground(context.Background(), filepath.Join(cache, "ilk-playground"), 5*time.Second)
	if err != nil {
		log.Fatal(err)
	}
	mux := http.NewServeMux()
	mux.Handle("POST /", http.NewCrossOriginProtection().Handler(p))
	log.Printf("serving on %s", *address)
	log.Fatal((&http.Server{Addr: *address, Handler: mux, ReadTimeout: time.Minute}).ListenAndServe())
}
