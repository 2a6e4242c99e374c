// Command plugins is a pricing service whose tenants bring their own rules, in C#.
// Each tenant has a runtime of its own, under limits. testdata/Shop.cs is such a plugin.
//
//	PUT  /{tenant}        installs the body, an assembly, also while the tenant is being served
//	POST /{tenant}/quote  prices the order in the body, which is JSON
//	GET  /{tenant}/stats  says what the tenant's runtime uses
package main

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"log"
	"net/http"
	"time"

	"github.com/ilk/ilk"
)

const maxPluginBytes, maxOrderBytes = 16 << 20, 1 << 20

type order struct {
	Placed time.Time `json:"placed"`
	Tier   string    `json:"tier"` // an enum, by name
	Lines  []line    `json:"lines"`
}

type line struct {
	Item     string      `json:"item"`
	Quantity int         `json:"quantity"`
	Price    ilk.Decimal `json:"price"`
}

type quote struct {
	Customer   string      `json:"customer"`
	Total      ilk.Decimal `json:"total"`
	ValidUntil time.Time   `json:"validUntil"`
}

type customerKey struct{}

// customer serves the plugins' [DllImport("host")]. It gets the request's context on any thread, after any await.
func customer(ctx context.Context) string {
	name, _ := ctx.Value(customerKey{}).(string)
	return name
}

func (ts *tenants) put(w http.ResponseWriter, r *http.Request) {
	code, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxPluginBytes))
	if err == nil {
		err = ts.install(r.PathValue("tenant"), code)
	}
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
	}
}

func serveQuote(r *http.Request, p *plugin) (any, error) {
	var o order
	if err := json.NewDecoder(io.LimitReader(r.Body, maxOrderBytes)).Decode(&o); err != nil {
		return nil, err
	}
	// A client that hangs up cancels the context, and with it the method's CancellationToken.
	return p.quote(context.WithValue(r.Context(), customerKey{}, r.Header.Get("Customer")), o)
}

func serveStats(_ *http.Request, p *plugin) (any, error) { return p.runtime.Stats(), nil }

// handle answers with what serve makes of the tenant's plugin, as JSON.
func (ts *tenants) handle(serve func(*http.Request, *plugin) (any, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		p, err := ts.acquire(r.PathValue("tenant"))
		if err != nil {
			http.Error(w, err.Error(), http.StatusNotFound)
			return
		}
		defer p.requests.Done()
		switch answer, err := serve(r, p); {
		case err == nil:
			w.Header().Set("Content-Type", "application/json")
			_ = json.NewEncoder(w).Encode(answer) // the client may have gone
		case p.runtime.Err() != nil || errors.Is(err, context.DeadlineExceeded):
			http.Error(w, err.Error(), http.StatusServiceUnavailable)
		default:
			http.Error(w, err.Error(), http.StatusUnprocessableEntity)
		}
	}
}

func newHandler(limits ilk.Config) http.Handler {
	ts, mux := &tenants{limits: limits}, http.NewServeMux()
	mux.HandleFunc("PUT /{tenant}", ts.put)
	mux.HandleFunc("POST /{tenant}/quote", ts.handle(serveQuote))
	mux.HandleFunc("GET /{tenant}/stats", ts.handle(serveStats))
	return mux
}

func main() {
	const address = "127.0.0.1:8080"
	log.Println("listening on", address)
	log.Fatal(http.ListenAndServe(address, newHandler(ilk.Config{Timeout: 2 * time.Second, MaxMemory: 64 << 20, MaxThreads: 16})))
}
