package main

import (
	"bytes"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/ilk/ilk/internal/native"
	"github.com/ilk/ilk/internal/testenv"
)

func TestPluginIsReplacedWhileServing(t *testing.T) {
	if err := native.Supported(); err != nil {
		t.Skip(err)
	}
	limits.Timeout = time.Minute // a busy machine must not turn another fault into this one
	server := httptest.NewServer(newHandler())
	defer server.Close()
	send := func(method, path string, body []byte) string {
		request, _ := http.NewRequest(method, server.URL+path, bytes.NewReader(body))
		response, err := server.Client().Do(request)
		if err != nil {
			return err.Error()
		}
		defer response.Body.Close()
		text, _ := io.ReadAll(response.Body)
		return string(text)
	}
	expect := func(got, prefix string) {
		t.Helper()
		if !strings.HasPrefix(got, prefix) || prefix == "" && got != "" {
			t.Errorf("got %q, want %q", got, prefix)
		}
	}
	one, _ := os.ReadFile(testenv.CompileLibrary(t, "testdata/One.cs"))
	two, _ := os.ReadFile(testenv.CompileLibrary(t, "testdata/Two.cs"))

	expect(send("GET", "/a", nil), "there is no plugin")
	expect(send("PUT", "/plugin", one), "")
	expect(send("PUT", "/plugin", []byte("junk")), "the assembly: invalid assembly")
	expect(send("GET", "/recurse", nil), "Stack overflow.")
	expect(send("GET", "/a", nil), "one /a")

	var clients sync.WaitGroup
	for range 4 {
		clients.Go(func() {
			for range 200 {
				if got := send("GET", "/b", nil); got != "one /b" && got != "two /b" {
					t.Errorf("got %q during the change", got)
				}
			}
		})
	}
	expect(send("PUT", "/plugin", two), "")
	clients.Wait()
	expect(send("GET", "/c", nil), "two /c")
}
