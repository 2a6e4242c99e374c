package e2e

import (
	"bufio"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/ilk/ilk/internal/testenv"
)

// compileWithShared compiles a program of testdata/tls with the code that those share.
func compileWithShared(t *testing.T, source string) string {
	joined := filepath.Join(t.TempDir(), filepath.Base(source))
	writeFile(t, joined, []byte(readFile(t, source)+readFile(t, "testdata/tls/lib/Testing.cs")))
	return testenv.Compile(t, joined)
}

// An engine makes the command that runs a program.
type engine func(t *testing.T, assembly string) *exec.Cmd

func onDotnet(t *testing.T, assembly string) *exec.Cmd { return testenv.SDK(t).Command(assembly) }

// These programs spend their time in Go's libraries, so one way of compiling them is enough.
var onIlk engine = config{jit: "tiered", unverified: true}.command

// confine gives a command a folder as its home and its only source of trusted roots.
func confine(cmd *exec.Cmd, folder string, args ...string) *exec.Cmd {
	cmd.Dir, cmd.Args = folder, append(cmd.Args, args...)
	cmd.Env = append(cmd.Environ(), "HOME="+folder, "SSL_CERT_FILE=roots.pem", "SSL_CERT_DIR=roots", "no_proxy=127.0.0.1")
	return cmd
}

func TestCryptography(t *testing.T) {
	t.Parallel()
	forEach(t, "testdata/tls/*.cs", func(t *testing.T, source, outFile string) {
		assembly := compileWithShared(t, source)
		if *update {
			writeFile(t, outFile, []byte(output(t, confine(onDotnet(t, assembly), t.TempDir()))))
		}
		eachEngine(t, func(t *testing.T, run engine) {
			expect(t, confine(run(t, assembly), t.TempDir()), readFile(t, outFile))
		})
	})
}

func eachEngine(t *testing.T, test func(t *testing.T, run engine)) {
	t.Run("dotnet", func(t *testing.T) { test(t, onDotnet) })
	t.Run("ilk", func(t *testing.T) { test(t, onIlk) })
}

// issueCertificate makes a certificate for localhost, which change may spoil. It is a root if there is no issuer.
func issueCertificate(t *testing.T, name string, issuer *tls.Certificate, change func(*x509.Certificate)) *tls.Certificate {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	noError(t, err)
	template := &x509.Certificate{
		Subject: pkix.Name{CommonName: name}, DNSNames: []string{"localhost"}, IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)},
		NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().Add(time.Hour), BasicConstraintsValid: true, IsCA: issuer == nil,
	}
	if change != nil {
		change(template)
	}
	if issuer == nil {
		issuer = &tls.Certificate{Leaf: template, PrivateKey: key}
	}
	encoded, err := x509.CreateCertificate(rand.Reader, template, issuer.Leaf, key.Public(), issuer.PrivateKey)
	noError(t, err)
	leaf, err := x509.ParseCertificate(encoded)
	noError(t, err)
	return &tls.Certificate{Certificate: append([][]byte{encoded}, issuer.Certificate...), PrivateKey: key, Leaf: leaf}
}

func noError(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// saveIdentity writes NAME.pem and NAME.key.
func saveIdentity(t *testing.T, stem string, identity *tls.Certificate) {
	key, err := x509.MarshalPKCS8PrivateKey(identity.PrivateKey)
	noError(t, err)
	writeFile(t, stem+".key", pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key}))
	writeFile(t, stem+".pem", pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: identity.Leaf.Raw}))
}

// A tlsPeer is the program https.cs, in a folder with a root that it trusts and a certificate from that.
type tlsPeer struct {
	assembly, folder string
	root             *tls.Certificate
}

func newTLSPeer(t *testing.T) tlsPeer {
	p := tlsPeer{compileWithShared(t, "testdata/tls/peers/https.cs"), t.TempDir(), issueCertificate(t, "Root", nil, nil)}
	saveIdentity(t, filepath.Join(p.folder, "roots"), p.root)
	saveIdentity(t, filepath.Join(p.folder, "own"), issueCertificate(t, "Guest", p.root, nil))
	return p
}

func (p tlsPeer) command(t *testing.T, run engine, args ...string) *exec.Cmd {
	return confine(run(t, p.assembly), p.folder, args...)
}

// startTLSServer starts a command, and returns the URL of the port that ends the first line to have a prefix.
func startTLSServer(t *testing.T, cmd *exec.Cmd, prefix string) string {
	_, err := cmd.StdinPipe() // which stays open
	noError(t, err)
	printed, err := cmd.StdoutPipe()
	noError(t, err)
	noError(t, cmd.Start())
	t.Cleanup(func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	})
	for lines := bufio.NewScanner(printed); lines.Scan(); {
		if port, ok := strings.CutPrefix(lines.Text(), prefix); ok {
			return "https://localhost:" + port
		}
	}
	t.Fatalf("%s named no port", cmd)
	return ""
}

func startGoServer(t *testing.T, identity *tls.Certificate, maxVersion uint16) string {
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintln(w, r.Proto, tls.VersionName(r.TLS.Version), r.TLS.ServerName, r.TLS.PeerCertificates[0].Subject, "resumed:", r.TLS.DidResume)
	}))
	server.EnableHTTP2, server.Config.ErrorLog = true, log.New(io.Discard, "", 0)
	server.TLS = &tls.Config{Certificates: []tls.Certificate{*identity}, MaxVersion: maxVersion, ClientAuth: tls.RequireAnyClientCert}
	server.StartTLS()
	t.Cleanup(server.Close)
	return strings.Replace(server.URL, "127.0.0.1", "localhost", 1)
}

type spoiltIdentity struct {
	*tls.Certificate
	refusal string
}

func (p tlsPeer) spoiltIdentities(t *testing.T) []spoiltIdentity {
	return []spoiltIdentity{
		{issueCertificate(t, "Host", p.root, func(c *x509.Certificate) { c.DNSNames = []string{"other.example"} }), "RemoteCertificateNameMismatch"},
		{issueCertificate(t, "Host", p.root, func(c *x509.Certificate) { c.NotAfter = time.Now().Add(-time.Minute) }), "NotTimeValid"},
		{issueCertificate(t, "Host", p.root, func(c *x509.Certificate) { c.ExtKeyUsage = []x509.ExtKeyUsage{x509.ExtKeyUsageClientAuth} }), "NotValidForUsage"},
		{issueCertificate(t, "Host", nil, nil), "UntrustedRoot"},
	}
}

func TestHttpClientAgainstGo(t *testing.T) {
	t.Parallel()
	p := newTLSPeer(t)
	eachEngine(t, func(t *testing.T, run engine) {
		args, want := []string{"get"}, ""
		for _, version := range []uint16{tls.VersionTLS12, tls.VersionTLS13} {
			url := startGoServer(t, issueCertificate(t, "Host", p.root, nil), version)
			for _, resumed := range []bool{false, true} {
				args, want = append(args, url), want+fmt.Sprintln("HTTP/2.0", tls.VersionName(version), "localhost CN=Guest resumed:", resumed)
			}
		}
		underLeaf := spoiltIdentity{issueCertificate(t, "Host", issueCertificate(t, "No authority", p.root, nil), nil), "InvalidBasicConstraints"}
		for _, spoilt := range append(p.spoiltIdentities(t), underLeaf) {
			args, want = append(args, startGoServer(t, spoilt.Certificate, 0)), want+"refused: "+spoilt.refusal+"\n"
		}
		expect(t, p.command(t, run, args...), want)
	})
}

func TestHttpClientAgainstOpenSSL(t *testing.T) {
	t.Parallel()
	openssl, p := testenv.Tool(t, "openssl"), newTLSPeer(t)
	writeFile(t, filepath.Join(p.folder, "page"), []byte("served\n"))
	start := func(identity *tls.Certificate, version string) string {
		stem := filepath.Join(t.TempDir(), "host")
		saveIdentity(t, stem, identity)
		cmd := exec.Command(openssl, "s_server", "-WWW", "-accept", "127.0.0.1:0", "-cert", stem+".pem", "-key", stem+".key", version)
		return startTLSServer(t, confine(cmd, p.folder), "ACCEPT 127.0.0.1:") + "/page"
	}
	sound := issueCertificate(t, "Host", p.root, nil)
	args, want := []string{"get", start(sound, "-tls1_2"), start(sound, "-tls1_3")}, "served\nserved\n"
	for _, spoilt := range p.spoiltIdentities(t) {
		args, want = append(args, start(spoilt.Certificate, "-tls1_3")), want+"refused: "+spoilt.refusal+"\n"
	}
	eachEngine(t, func(t *testing.T, run engine) { expect(t, p.command(t, run, args...), want) })
}

// The program also compares the two ends' channel bindings, on a new session and then on a resumed one.
func TestHttpClientAgainstDotnet(t *testing.T) {
	t.Parallel()
	p := newTLSPeer(t)
	usual, renegotiating := startTLSServer(t, p.command(t, onDotnet, "serve"), ""), startTLSServer(t, p.command(t, onDotnet, "serve", "late"), "")
	expect(t, p.command(t, onIlk, "get", usual, usual, renegotiating), "Tls13 http/1.1 CN=Guest\nTls13 http/1.1 CN=Guest\nTls12 http/1.1 CN=Guest\n")
}

func TestClientsAgainstSslStream(t *testing.T) {
	t.Parallel()
	p := newTLSPeer(t)
	url := startTLSServer(t, p.command(t, onIlk, "serve"), "")
	roots := x509.NewCertPool()
	roots.AddCert(p.root.Leaf)
	for name, version := range map[string]uint16{"Tls12": tls.VersionTLS12, "Tls13": tls.VersionTLS13} {
		get := func(identity *tls.Certificate, sessions tls.ClientSessionCache) string {
			client := http.Client{Transport: &http.Transport{ForceAttemptHTTP2: true, TLSClientConfig: &tls.Config{
				RootCAs: roots, Certificates: []tls.Certificate{*identity}, MaxVersion: version, ClientSessionCache: sessions,
			}}}
			response, err := client.Get(url)
			if err != nil {
				return "refused"
			}
			defer response.Body.Close()
			body, _ := io.ReadAll(response.Body)
			return fmt.Sprint(string(body), " resumed: ", response.TLS.DidResume)
		}
		user, sessions := issueCertificate(t, "User", p.root, nil), tls.NewLRUClientSessionCache(1)
		got := strings.Join([]string{get(user, sessions), get(user, sessions), get(issueCertificate(t, "Stranger", nil, nil), nil)}, "; ")
		if want := fmt.Sprintf("%s http/1.1 CN=User resumed: false; %[1]s http/1.1 CN=User resumed: true; refused", name); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	t.Run("curl", func(t *testing.T) {
		// The second makes the server ask for another key share.
		strict := startTLSServer(t, p.command(t, onIlk, "serve", "strict"), "")
		for _, args := range [][]string{{url}, {"--curves", "X448:X25519:P-256", strict}} {
			curl := exec.Command(testenv.Tool(t, "curl"), "--silent", "--show-error", "--noproxy", "*", "--cacert", "roots.pem")
			expect(t, confine(curl, p.folder, args...), "Tls13 http/1.1 anonymous")
		}
	})
}
