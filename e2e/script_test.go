package e2e

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"golang.org/x/text/encoding/unicode"

	"github.com/ilk/ilk/internal/dotnet"
	"github.com/ilk/ilk/internal/testenv"
)

// TestCommand runs the scripts in testdata/script. In them ilk finds no .NET, unless they set
// DOTNET_ROOT to $SDK under the condition [dotnet].
func TestCommand(t *testing.T) {
	t.Parallel()
	if !canRun {
		t.Skip("ilk runs no code on this platform")
	}
	if err := buildIlk(); err != nil {
		t.Fatal(err)
	}
	sdk, _ := dotnet.Find()
	if os.Getenv(testenv.RequireDotnet) != "" {
		sdk = testenv.SDK(t)
	}
	testscript.Run(t, testscript.Params{
		Dir: filepath.Join("testdata", "script"),
		Setup: func(env *testscript.Env) error {
			env.Setenv("PATH", binDir)
			env.Setenv("ILK_VERIFY", "1")
			env.Setenv("ILK_CACHE", "off")
			env.Setenv("DOTNET_ROOT", filepath.Join(env.WorkDir, "no-dotnet"))
			if sdk != nil {
				env.Setenv("SDK", sdk.Root)
			}
			return nil
		},
		Condition: func(name string) (bool, error) {
			if name != "dotnet" {
				return false, errors.New("unknown condition")
			}
			return sdk != nil, nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"exits":   exitsCommand,
			"refuses": refusesCommand,
			"resave":  resaveCommand,
			// resize FILE BYTES cuts a file, or pads it with zeros that take no room. A negative size counts from the end.
			"resize": func(ts *testscript.TestScript, _ bool, args []string) {
				size, err := strconv.ParseInt(args[1], 0, 64)
				if size < 0 {
					size += int64(len(ts.ReadFile(args[0])))
				}
				ts.Check(errors.Join(err, os.Truncate(ts.MkAbs(args[0]), size)))
			},
			// compile SOURCE writes an assembly beside a C# file.
			"compile": func(ts *testscript.TestScript, _ bool, args []string) {
				assembly, err := sdk.Compile(ts.MkAbs(args[0]))
				ts.Check(err)
				ts.Check(os.CopyFS(ts.MkAbs("."), os.DirFS(filepath.Dir(assembly))))
			},
		},
	})
}

var goCrash = regexp.MustCompile(`(?m)^(panic:|fatal error:|goroutine \d+ |SIG[A-Z]+:)|internal error`)

// exitsCommand is "exits CODE PROGRAM ARGS...": exec, with an exact exit code and no crash of ilk's own.
func exitsCommand(ts *testscript.TestScript, _ bool, args []string) {
	code := 0
	err := ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		code = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(code) != args[0] {
		ts.Fatalf("exit code %d, want %s", code, args[0])
	}
	if goCrash.MatchString(ts.ReadFile("stderr")) {
		ts.Fatalf("ilk crashed")
	}
}

// refusesCommand is "refuses PATTERN PROGRAM ARGS...": exit code 1, and one line on standard error that matches.
func refusesCommand(ts *testscript.TestScript, _ bool, args []string) {
	exitsCommand(ts, false, append([]string{"1"}, args[1:]...))
	if message := ts.ReadFile("stderr"); strings.Count(message, "\n") != 1 || !regexp.MustCompile(args[0]).MatchString(message) {
		ts.Fatalf("want one line that matches %s", args[0])
	}
}

var savings = map[string]func(string) (string, error){
	"crlf": func(s string) (string, error) { return strings.ReplaceAll(s, "\n", "\r\n"), nil },
	"nbsp": func(s string) (string, error) { return strings.ReplaceAll(s, "  ", "\u00a0\u00a0"), nil },
	"tabs": func(s string) (string, error) { return strings.ReplaceAll(s, "  ", "\t"), nil },
	"half": func(s string) (string, error) { return s[:len(s)/2], nil },
	"bom":  func(s string) (string, error) { return unicode.UTF8BOM.NewEncoder().String(s) },
	"utf16le": func(s string) (string, error) {
		return unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(s)
	},
	"utf16be": func(s string) (string, error) {
		return unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().String(s)
	},
}

// resaveCommand is "resave FROM TO HOW...": a copy, changed by each of the named savings.
func resaveCommand(ts *testscript.TestScript, _ bool, args []string) {
	text := ts.ReadFile(args[0])
	for _, how := range args[2:] {
		var err error
		text, err = savings[how](text)
		ts.Check(err)
	}
	ts.Check(os.WriteFile(ts.MkAbs(args[1]), []byte(text), 0o644))
}
