package e2e

import (
	"bytes"
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"text/template"

	"github.com/ilk/ilk/internal/dotnet"
	"github.com/ilk/ilk/internal/ilasm"
)

func TestIL(t *testing.T) {
	t.Parallel()
	forEach(t, "testdata/il/*.il", func(t *testing.T, source, outFile string) {
		dir := *keep
		if dir == "" {
			dir = t.TempDir()
		}
		program, text := filepath.Join(dir, filepath.Base(source)), expand(t, source)
		writeFile(t, program, text)

		want := oracle(t, outFile, func(t *testing.T) string {
			image, err := ilasm.Assemble(program, text)
			if err != nil {
				t.Fatal(err)
			}
			assembly := strings.TrimSuffix(program, ".il") + ".dll"
			writeFile(t, assembly, image)
			if err := dotnet.WriteRuntimeConfig(assembly); err != nil {
				t.Fatal(err)
			}
			return assembly
		})
		expectOnIlk(t, program, want, onBuiltin, onBuiltinStressed, onReal)
	})
}

var caseHeader = regexp.MustCompile(`(?m)^\.method static ([^'\n]+) '([^'\n]+)'\(\)`)

var templateFuncs = template.FuncMap{
	"words": strings.Fields,
	"split": strings.Split,
	"list":  func(items ...any) []any { return items },
	"add":   func(a, b int) int { return a + b },
}

// expand turns a file of cases into a whole program.
func expand(t *testing.T, source string) []byte {
	t.Helper()
	cases, err := template.New(source).Funcs(templateFuncs).Parse(readFile(t, source))
	if err != nil {
		t.Fatal(err)
	}
	text := bytes.NewBufferString(readFile(t, "testdata/prelude.il"))
	if err := cases.Execute(text, nil); err != nil {
		t.Fatal(err)
	}
	headers := caseHeader.FindAllStringSubmatch(text.String(), -1)
	if len(headers) == 0 {
		t.Fatal("no cases")
	}
	text.WriteString("\n.method static void Main() {\n  .entrypoint\n")
	for _, header := range headers {
		result, name := header[1], header[2]
		runner := "Run<" + result + ">"
		if result == "void" {
			runner = "Run"
		}
		fmt.Fprintf(text, "  ldstr %q ldftn %s '%s'() call void Cases::%s(string, native int)\n", name, result, name, runner)
	}
	text.WriteString("  ret\n}\n")
	return text.Bytes()
}
