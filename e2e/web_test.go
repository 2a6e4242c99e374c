package e2e

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/diff"

	"github.com/ilk/ilk/internal/testenv"
)

// webApps says what to ask of the SDK's templates, and of testdata/server.
var webApps = map[string]func(v *visit){
	"webapi": func(v *visit) { v.get("/weatherforecast", "/missing") },
	"mvc":    func(v *visit) { v.get("/", "/Home/Privacy", "/Home/Error", "/css/site.css", "/missing") },
	"razor":  func(v *visit) { v.get("/", "/Privacy", "/Error", "/favicon.ico"); v.curl("/", "--data", "a=b") },
	"blazor": func(v *visit) { v.get("/", "/counter", "/weather", "/app.css", "/missing") },
	"server": visitServer,
}

func visitServer(v *visit) {
	v.expect("HTTP/2 https", v.curl("/connection"))
	v.expect("HTTP/1.1 https", v.curl("/connection", "--http1.1", "--tls-max", "1.2"))
	for _, encoding := range []string{"br", "gzip"} {
		v.expect("content-encoding: "+encoding, v.curl("/long", "--compressed", "--header", "Accept-Encoding: "+encoding))
	}
	v.expect("Guten Tag 1.234,50 € Freitag, 3. Mai 2024", v.curl("/greeting", "--header", "Accept-Language: de-DE"))
	v.get("/greeting?culture=ja-JP", "/me", "/login?name=Ada")
	v.expect("Ada", v.curl("/me"))
	v.expect(`Item="tea"`, v.curl("/order", "--json", `{"item": "tea", "price": 4.50}`))

	negotiated := v.curl("/chat/negotiate?negotiateVersion=1", "--request", "POST")
	_, token, _ := strings.Cut(negotiated, `"connectionToken":"`)
	token, _, _ = strings.Cut(token, `"`)
	hub := "/chat?id=" + token
	v.curl(hub)
	v.curl(hub, "--data-binary", `{"protocol":"json","version":1}`+"\x1E"+`{"type":1,"invocationId":"1","target":"Say","arguments":["hello"]}`+"\x1E")
	var messages string // how they are split between polls varies
	for polls := 0; polls < 10 && !strings.Contains(messages, `"said"`); polls++ {
		messages += v.fetch(hub)
	}
	v.expect(`{"type":1,"target":"Heard","arguments":["hello",5]}`, messages)
}

// Each application must answer curl over HTTPS as it does on .NET, when run by ilk and when packed.
func TestWebApplications(t *testing.T) {
	t.Parallel()
	testenv.AspNetCore(t)
	testenv.ICU(t)
	testenv.Tool(t, "curl")
	dir := t.TempDir()
	publishWebApps(t, dir)
	for name, ask := range webApps {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			published := filepath.Join(dir, name, "bin", "Release", "net10.0", "publish")
			app := filepath.Join(published, name+".dll")
			expectSame := func(runtime string, want, got []byte) {
				if changes := diff.Diff(".NET", want, runtime, got); changes != nil {
					t.Errorf("%s", abridge(string(changes)))
				}
			}
			want := serve(t, testenv.SDK(t).Command(app), published, ask)
			expectSame("ilk", want, serve(t, asUsersRunIt(t, "run", app), published, ask))

			packed := filepath.Join(published, "packed")
			output(t, ilk(t, "pack", "-o", packed, app))
			assemblies, _ := filepath.Glob(filepath.Join(published, "*.dll"))
			for _, path := range append(assemblies, filepath.Join(published, "de")) {
				os.RemoveAll(path)
			}
			expectSame("packed", want, serve(t, &exec.Cmd{Path: packed, Env: []string{}}, published, ask))
		})
	}
}

func publishWebApps(t *testing.T, dir string) {
	err := os.CopyFS(filepath.Join(dir, "server"), os.DirFS("testdata/server"))
	if err != nil {
		t.Fatal(err)
	}
	writeFile(t, filepath.Join(dir, "nuget.config"), []byte(readFile(t, "testdata/project/nuget.config")))
	solution := "<Solution>"
	for name := range webApps {
		solution += fmt.Sprintf(`<Project Path="%s/%[1]s.csproj"/>`, name)
		if args := []string{name, "--output", name, "--no-restore", "--no-update-check"}; name == "webapi" {
			runSDK(t, testenv.SDK(t).Command("new", append(args, "--no-openapi")...), dir) // that is a package
		} else if name != "server" {
			runSDK(t, testenv.SDK(t).Command("new", args...), dir)
		}
	}
	writeFile(t, filepath.Join(dir, "all.slnx"), []byte(solution+"</Solution>"))
	// Blazor's scripts are a package too, and compressing the templates' own takes long.
	runSDK(t, testenv.SDK(t).Command("publish", "all.slnx", "--disable-build-servers", "-maxcpucount:1",
		"-p:RequiresAspNetWebAssets=false", "-p:CompressionEnabled=false"), dir)
}

// A visit is curl's conversation with one server.
type visit struct {
	t            *testing.T
	url, scratch string
	log          bytes.Buffer
}

// unsteady matches what differs from one run of a server to the next.
var unsteady = regexp.MustCompile(`(?im)^date: .*|CfDJ8[\w+/=%-]+|"connection(Id|Token)":"[^"]*"|<code>00-[^<]*|` +
	`"date":"[^}]*|<td>[^<]*</td>|<!--Blazor[^>]*>|blazor-component-id="\d+"|^ssr-framing: .*|<!--[0-9a-f-]{36}-->`)

func (v *visit) fetch(path string, args ...string) string {
	jar := filepath.Join(v.scratch, "cookies")
	args = append(args, "--silent", "--show-error", "--noproxy", "*", "--cacert", filepath.Join(v.scratch, "host.pem"), "--cookie", jar, "--cookie-jar", jar, v.url+path)
	return output(v.t, exec.Command("curl", args...))
}

func (v *visit) curl(path string, args ...string) string {
	answer := v.fetch(path, append(args, "--include")...)
	fmt.Fprintf(&v.log, "%s\n", unsteady.ReplaceAllString(strings.ReplaceAll(answer, v.url, ""), "..."))
	return answer
}

func (v *visit) get(paths ...string) {
	for _, path := range paths {
		v.curl(path)
	}
}

func (v *visit) expect(part, answer string) {
	if !strings.Contains(answer, part) {
		v.t.Errorf("no %q in:\n%s", part, abridge(answer))
	}
}

// serve starts a server, visits it and stops it, and returns what it answered.
func serve(t *testing.T, cmd *exec.Cmd, dir string, ask func(*visit)) []byte {
	v := &visit{t: t, scratch: t.TempDir()}
	saveIdentity(t, filepath.Join(v.scratch, "host"), issueCertificate(t, "Host", nil, nil))
	cmd.Dir, cmd.Env = dir, append(cmd.Env, "ASPNETCORE_URLS=https://127.0.0.1:0", "HOME="+v.scratch,
		"Kestrel__Certificates__Default__Path="+filepath.Join(v.scratch, "host.pem"),
		"Kestrel__Certificates__Default__KeyPath="+filepath.Join(v.scratch, "host.key"))
	pipe, err := cmd.StdoutPipe()
	cmd.Stderr = cmd.Stdout
	if err = errors.Join(err, cmd.Start()); err != nil {
		t.Fatal(err)
	}
	watchdog := time.AfterFunc(*hang, func() { _ = cmd.Process.Kill() })
	defer watchdog.Reset(0)

	var said bytes.Buffer
	lines := bufio.NewScanner(io.TeeReader(pipe, &said))
	for v.url == "" && lines.Scan() {
		_, v.url, _ = strings.Cut(lines.Text(), "Now listening on: ")
	}
	if v.url == "" {
		t.Fatalf("%s did not listen:\n%s", cmd, &said)
	}
	ended := make(chan error, 1)
	go func() {
		_, err := io.Copy(&said, pipe)
		ended <- errors.Join(err, cmd.Wait())
	}()
	ask(v)
	if err := errors.Join(cmd.Process.Signal(syscall.SIGTERM), <-ended); err != nil || bytes.Contains(said.Bytes(), []byte("fail: ")) {
		t.Errorf("%s: %v\n%s", cmd, err, abridge(said.String()))
	}
	return v.log.Bytes()
}
