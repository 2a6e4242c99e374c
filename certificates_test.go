package ilk_test

import (
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/ilk/ilk"
	"github.com/ilk/ilk/internal/native"
	"github.com/ilk/ilk/internal/testenv"
)

// certificateGuest calls the methods of testdata/Certificates.cs.
type certificateGuest struct {
	*ilk.Runtime
	t        *testing.T
	assembly *ilk.Assembly
}

func openCertificateGuest(t *testing.T, config ilk.Config) certificateGuest {
	if err := native.Supported(); err != nil {
		t.Skip(err)
	}
	path := testenv.CompileLibrary(t, "testdata/Certificates.cs")
	rt := must(ilk.New(config))
	t.Cleanup(func() { rt.Close() })
	return certificateGuest{rt, t, must(rt.Load(path))}
}

func (g certificateGuest) try(method string, result any, args ...any) error {
	return g.assembly.Call(g.t.Context(), "Certificates."+method, result, args...)
}

func (g certificateGuest) call(method string, result any, args ...any) {
	g.t.Helper()
	if err := g.try(method, result, args...); err != nil {
		g.t.Fatal(err)
	}
}

func TestCertificatesObeyGrants(t *testing.T) {
	home := t.TempDir()
	roots := filepath.Join(home, "roots.pem")
	env := []string{"HOME=" + home, "SSL_CERT_FILE=" + roots}
	for _, c := range []struct {
		name                  string
		config                ilk.Config
		downloads, readsFiles int
	}{
		{"nothing", ilk.Config{}, 0, 0},
		{"variables", ilk.Config{Env: env}, 0, 0},
		{"network", ilk.Config{Network: true}, 1, 0},
		{"files", ilk.Config{Env: env, Dirs: []ilk.Dir{{Path: home, Root: must(os.OpenRoot(home))}}}, 0, 1},
	} {
		t.Run(c.name, func(t *testing.T) {
			g := openCertificateGuest(t, c.config)
			var root string
			g.call("RootPem", &root)
			if err := os.WriteFile(roots, []byte(root), 0o600); err != nil {
				t.Fatal(err)
			}
			var downloads atomic.Int32
			server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
				downloads.Add(1)
				_, _ = io.WriteString(w, root)
			}))
			defer server.Close()

			var length, trusted int
			g.call("ChainLength", &length, server.URL)
			g.call("SystemRoots", &trusted)
			if int(downloads.Load()) != c.downloads || trusted != c.readsFiles || length != 1+c.downloads+c.readsFiles {
				t.Errorf("%d downloads, %d trusted roots and a chain of %d", downloads.Load(), trusted, length)
			}
			loading, storing := g.try("Load", nil, roots), g.try("Store", nil)
			_, looking := os.Stat(filepath.Join(home, ".dotnet"))
			for _, err := range []error{loading, storing, looking} {
				if (err == nil) != (c.readsFiles == 1) {
					t.Errorf("loading gave %v, storing %v, and looking for the store %v", loading, storing, looking)
				}
			}
		})
	}
}

func TestUnfinishedHandshakesEnd(t *testing.T) {
	await := func(want int, when string) {
		t.Helper()
		stacks, got := make([]byte, 1<<20), 0
		for range 1000 {
			got = strings.Count(string(stacks[:runtime.Stack(stacks, true)]), "crypto/tls.(*Conn).clientHandshake(")
			if got == want {
				return
			}
			time.Sleep(10 * time.Millisecond)
		}
		t.Fatalf("%d goroutines are in a handshake %s, want %d", got, when, want)
	}
	g := openCertificateGuest(t, ilk.Config{})
	g.call("StartHandshakes", nil, 20)
	await(20, "at first")
	g.call("Forget", nil)
	await(0, "after their streams are collected")
	g.call("StartHandshakes", nil, 20)
	g.Close()
	await(0, "after their runtime is closed")
}

func TestCertificatesCountAsMemoryUntilDisposed(t *testing.T) {
	g := openCertificateGuest(t, ilk.Config{MaxMemory: 64 << 20})
	g.call("LoadMany", nil, 1000, false)
	if err := g.try("LoadMany", nil, 1000, true); !errors.Is(err, ilk.ErrMemoryLimit) {
		t.Errorf("got %v, want ErrMemoryLimit", err)
	}
}
