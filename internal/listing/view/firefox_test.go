package view

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/ilk/ilk/internal/testenv"
)

// firefoxPreferences keep Firefox on loopback, and have it save without asking.
var firefoxPreferences = map[string]any{
	"marionette.port": 0, "network.dns.disabled": true, "network.trr.mode": 5, "network.proxy.type": 0,
	"network.captive-portal-service.enabled": false, "network.connectivity-service.enabled": false, "dom.push.connection.enabled": false,
	"services.settings.server": "data:,#remote-settings-dummy/v1", "browser.region.network.url": "", "app.normandy.enabled": false,
	"app.update.disabledForTesting": true, "extensions.update.enabled": false, "extensions.systemAddon.update.enabled": false,
	"extensions.getAddons.cache.enabled": false, "media.gmp-manager.updateEnabled": false, "browser.search.update": false,
	"browser.safebrowsing.update.enabled": false, "browser.safebrowsing.downloads.enabled": false,
	"datareporting.policy.dataSubmissionEnabled": false, "datareporting.healthreport.uploadEnabled": false,
	"datareporting.usage.uploadEnabled": false, "toolkit.telemetry.unified": false, "telemetry.fog.test.localhost_port": -1,
	"browser.newtabpage.enabled": false, "browser.startup.page": 0,
	"browser.download.folderList": 2, "browser.download.useDownloadDir": true, "browser.download.alwaysOpenPanel": false,
}

// firefox is driven by Marionette, whose messages are JSON after their length.
type firefox struct {
	*testing.T
	connection *bufio.ReadWriter
}

func startFirefox(t *testing.T, downloads string) firefox {
	path, profile := testenv.Tool(t, "firefox-esr"), t.TempDir()
	settings := fmt.Appendf(nil, "user_pref(\"browser.download.dir\", %q);\n", downloads)
	for name, value := range firefoxPreferences {
		settings = fmt.Appendf(settings, "user_pref(%q, %#v);\n", name, value)
	}
	if err := os.WriteFile(filepath.Join(profile, "user.js"), settings, 0o666); err != nil {
		t.Fatal(err)
	}
	process := exec.CommandContext(t.Context(), path, "--headless", "--marionette", "--no-remote", "--profile", profile)
	process.Env = append(os.Environ(), "HOME="+profile, "MOZ_REMOTE_SETTINGS_DEVTOOLS=1", "MOZ_CRASHREPORTER_DISABLE=1")
	if err := process.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = process.Wait() }) // the context's end has killed it
	var port []byte
	for deadline := time.Now().Add(4 * patience); len(port) == 0 && time.Now().Before(deadline); time.Sleep(50 * time.Millisecond) {
		port, _ = os.ReadFile(filepath.Join(profile, "MarionetteActivePort"))
	}
	if len(port) == 0 {
		t.Fatal("Firefox did not start")
	}
	connection, err := net.Dial("tcp", "127.0.0.1:"+strings.TrimSpace(string(port)))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { connection.Close() })
	f := firefox{t, bufio.NewReadWriter(bufio.NewReader(connection), bufio.NewWriter(connection))}
	f.receive() // its greeting
	f.call("WebDriver:NewSession", map[string]any{})
	return f
}

func (f firefox) receive() []byte {
	f.Helper()
	var length int
	_, err := fmt.Fscanf(f.connection, "%d:", &length)
	message := make([]byte, length)
	if err == nil {
		_, err = io.ReadFull(f.connection, message)
	}
	if err != nil {
		f.Fatal(err)
	}
	return message
}

func (f firefox) call(command string, parameters map[string]any) any {
	f.Helper()
	request, _ := json.Marshal([]any{0, 1, command, parameters})
	fmt.Fprintf(f.connection, "%d:%s", len(request), request)
	var reply [4]any
	if err := f.connection.Flush(); err != nil || json.Unmarshal(f.receive(), &reply) != nil || reply[2] != nil {
		f.Fatalf("%s: %v %v", command, err, reply[2])
	}
	result, _ := reply[3].(map[string]any)
	return result["value"]
}

func (f firefox) click(selector string) {
	f.Helper()
	for _, id := range f.call("WebDriver:FindElement", map[string]any{"using": "css selector", "value": selector}).(map[string]any) {
		f.call("WebDriver:ElementClick", map[string]any{"id": id})
	}
}

// marks waits for the changed words to be shown.
func (f firefox) marks(want string) {
	f.Helper()
	const script = `return document.body.ariaBusy + [...document.querySelectorAll("#code mark")].map(e => " " + e.textContent).join("")`
	for deadline := time.Now().Add(patience); ; time.Sleep(20 * time.Millisecond) {
		got := f.call("WebDriver:ExecuteScript", map[string]any{"script": script, "args": []any{}})
		if got == "false "+want {
			return
		}
		if time.Now().After(deadline) {
			f.Fatalf("whether it is busy, and the marks: %v, want %s", got, want)
		}
	}
}

func TestSavingInFirefox(t *testing.T) {
	base, new := pairOfTexts(t)
	handler, path := Handler(parse("a", base), parse("b", new))
	server := httptest.NewServer(handler)
	defer server.Close()
	saved := filepath.Join(t.TempDir(), savedName)
	f := startFirefox(t, filepath.Dir(saved))
	f.call("WebDriver:Navigate", map[string]any{"url": server.URL + path})
	f.marks("7 9")
	f.click("#save")
	awaitFile(t, saved, savedPage(t, parse("a", base), parse("b", new)))
	f.call("WebDriver:Navigate", map[string]any{"url": "file://" + saved})
	f.marks("7 9")
	f.click("#swap")
	f.marks("9 7")
	f.call("Marionette:Quit", map[string]any{})
}
