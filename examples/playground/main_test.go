package main

import (
	"encoding/json"
	"fmt"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/ilk/ilk/internal/native"
	"github.com/ilk/ilk/internal/testenv"
)

func TestClientsProgramsRun(t *testing.T) {
	if err := native.Supported(); err != nil {
		t.Skip(err)
	}
	t.Setenv("DOTNET_ROOT", testenv.DotnetRoot(t))
	secret := filepath.Join(t.TempDir(), "secret")
	if err := os.WriteFile(secret, []byte("secret"), 0o600); err != nil {
		t.Fatal(err)
	}
	p, err := newPlayground(t.Context(), t.TempDir(), time.Minute)
	if err != nil {
		t.Fatal(err)
	}
	server := httptest.NewServer(p)
	defer server.Close()

	for _, c := range []struct {
		source  string
		timeout time.Duration
		want    result
	}{
		{"Console.WriteLine(x);", time.Minute, result{Error: "source.cs(1,19): error CS0103"}},
		{fmt.Sprintf("Console.Write(1); Console.Write(File.ReadAllText(%q));", secret), time.Minute, result{Output: "1", Error: "UnauthorizedAccessException"}},
		{"while (true) { }", time.Second, result{Error: "ran out of time"}},
		{"Console.WriteLine(6 * 7); return 3;", time.Minute, result{Output: "42\n", ExitCode: 3}},
	} {
		p.program.Timeout = c.timeout
		response, err := server.Client().Post(server.URL, "text/plain", strings.NewReader(c.source))
		if err != nil {
			t.Fatal(err)
		}
		var got result
		err = json.NewDecoder(response.Body).Decode(&got)
		response.Body.Close()
		failedAlike := strings.Contains(got.Error, c.want.Error) && (got.Error == "") == (c.want.Error == "")
		if err != nil || !failedAlike || !strings.HasPrefix(got.Output, c.want.Output) || got.ExitCode != c.want.ExitCode {
			t.Errorf("%s gave %+v, %v", c.source, got, err)
		}
	}
}
