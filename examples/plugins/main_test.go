package main

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/ilk/ilk"
	"github.com/ilk/ilk/internal/native"
	"github.com/ilk/ilk/internal/testenv"
)

type client struct {
	t      *testing.T
	server *httptest.Server
}

func newClient(t *testing.T) client {
	if err := native.Supported(); err != nil {
		t.Skip(err)
	}
	// The long timeout keeps a busy machine from failing a request.
	server := httptest.NewServer(newHandler(ilk.Config{Timeout: time.Minute, MaxMemory: 64 << 20, MaxThreads: 16}))
	t.Cleanup(server.Close)
	return client{t, server}
}

func (c client) send(ctx context.Context, method, path, customer, body string) string {
	request, _ := http.NewRequestWithContext(ctx, method, c.server.URL+path, strings.NewReader(body))
	request.Header.Set("Customer", customer)
	response, err := c.server.Client().Do(request)
	if err != nil {
		return err.Error()
	}
	defer response.Body.Close()
	text, _ := io.ReadAll(response.Body)
	return strings.TrimSpace(string(text))
}

func (c client) install(tenant, variant string) {
	code, _ := os.ReadFile(testenv.CompileWithPDB(c.t, "testdata/Shop.cs", "embedded", "-target:library", "-define:"+variant))
	if refusal := c.send(c.t.Context(), "PUT", "/"+tenant, "", string(code)); refusal != "" {
		c.t.Fatal(refusal)
	}
}

func (c client) quote(ctx context.Context, tenant, customer, item string) string {
	const order = `{"placed": "2026-01-31T09:30:00+02:00", "tier": "Gold", "lines": [{"item": %q, "quantity": 3, "price": 19.95}]}`
	return c.send(ctx, "POST", "/"+tenant+"/quote", customer, fmt.Sprintf(order, item))
}

// hangUp asks for a quote, and does not wait for it.
func (c client) hangUp(tenant, item string) {
	ctx, cancel := context.WithTimeout(c.t.Context(), 20*time.Millisecond)
	defer cancel()
	c.quote(ctx, tenant, "gone", item)
}

func answer(customer, total string) string {
	return fmt.Sprintf(`{"customer":%q,"total":%s,"validUntil":"2026-02-28T09:30:00+02:00"}`, customer, total)
}

func (c client) expectPart(got, want string) {
	c.t.Helper()
	if !strings.Contains(got, want) {
		c.t.Errorf("got %q, want %q", got, want)
	}
}

func TestPluginIsReplacedWhileServing(t *testing.T) {
	c, ctx := newClient(t), t.Context()
	c.expectPart(c.quote(ctx, "shop", "ann", "tea"), `there is no tenant "shop"`)
	c.install("shop", "USUAL")
	c.expectPart(c.send(ctx, "PUT", "/shop", "", "junk"), "invalid assembly")
	c.expectPart(c.send(ctx, "POST", "/shop/quote", "ann", `{"tier": "Basic"}`), "the order is empty")
	c.expectPart(c.send(ctx, "GET", "/shop/stats", "", ""), `"HeapBytes":`)

	var clients sync.WaitGroup
	for range 4 {
		clients.Go(func() {
			for range 50 {
				if got := c.quote(ctx, "shop", "ann", "tea"); got != answer("ann", "53.87") && got != answer("ann", "52.87") {
					t.Errorf("got %s during the change", got)
				}
			}
		})
	}
	c.install("shop", "SALE")
	clients.Wait()
	c.expectPart(c.quote(ctx, "shop", "ann", "tea"), answer("ann", "52.87"))
}

func TestNoRequestFailsForAnother(t *testing.T) {
	c := newClient(t)
	for tenant, variant := range map[string]string{"shop": "USUAL", "spins": "SPIN", "leaks": "LEAK"} {
		c.install(tenant, variant)
	}
	trouble, calm := context.WithCancel(t.Context())
	var clients, troublemakers sync.WaitGroup
	for i := range 8 {
		clients.Go(func() {
			customer := fmt.Sprint("customer ", i)
			for n := 0; n < 50 || trouble.Err() == nil; n++ {
				c.expectPart(c.quote(t.Context(), "shop", customer, "tea"), answer(customer, "53.87"))
				if i < 6 && n%10 == 0 {
					c.hangUp("shop", "slow")
				}
				time.Sleep(10 * time.Millisecond)
			}
		})
	}
	troublemakers.Go(func() {
		// A slow request of the same tenant learns why its runtime has ended.
		ended := make(chan string, 1)
		go func() { ended <- c.quote(t.Context(), "spins", "bystander", "slow") }()
		for ; len(ended) == 0; time.Sleep(500 * time.Millisecond) {
			c.hangUp("spins", "tea")
		}
		c.expectPart(<-ended, "Shop.cs:line")
	})
	troublemakers.Go(func() {
		got := answer("bob", "53.87")
		for got == answer("bob", "53.87") {
			got = c.quote(t.Context(), "leaks", "bob", "tea")
		}
		c.expectPart(got, "memory limit")
		c.expectPart(c.quote(t.Context(), "leaks", "bob", "tea"), answer("bob", "53.87"))
	})
	troublemakers.Wait()
	calm()
	clients.Wait()
}
