package e2e

import (
	"bufio"
	"io"
	"net/http"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func TestViewServesOnLoopback(t *testing.T) {
	t.Parallel()
	if err := buildIlk(); err != nil {
		t.Fatal(err)
	}
	server := exec.CommandContext(t.Context(), filepath.Join(binDir, "ilk"), "view", "-")
	server.Stdin = strings.NewReader("piped text\n")
	stdout, err := server.StdoutPipe()
	if err != nil {
		t.Fatal(err)
	}
	if err := server.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = server.Wait() }) // the context's end has killed it

	address, err := bufio.NewReader(stdout).ReadString('\n')
	if !strings.HasPrefix(address, "http://127.0.0.1:") {
		t.Fatalf("printed %q, %v", address, err)
	}
	reply, err := http.Get(strings.TrimSpace(address))
	if err != nil {
		t.Fatal(err)
	}
	defer reply.Body.Close()
	if page, err := io.ReadAll(reply.Body); !strings.Contains(string(page), "piped text") {
		t.Errorf("%s, %v: the page lacks the text", reply.Status, err)
	}
	bare, err := http.Get("http://" + reply.Request.URL.Host)
	if err != nil {
		t.Fatal(err)
	}
	defer bare.Body.Close()
	if bare.StatusCode != http.StatusForbidden {
		t.Errorf("without the secret: %s", bare.Status)
	}
}
