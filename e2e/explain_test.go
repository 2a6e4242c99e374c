package e2e

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/pprof/profile"

	"github.com/ilk/ilk/internal/codeinfo"
	"github.com/ilk/ilk/internal/listing/explanation"
	"github.com/ilk/ilk/internal/testenv"
)

const (
	planted = "testdata/explain/planted.cs"
	costs   = "testdata/explain/costs.cs"
)

// streamsOf returns what a command printed, and fails unless it exits with the code.
func streamsOf(t *testing.T, cmd *exec.Cmd, code int) (stdout, stderr string) {
	t.Helper()
	if !canRun {
		t.Skip("programs run only on linux/amd64")
	}
	var out, errs bytes.Buffer
	cmd.Stdout, cmd.Stderr = &out, &errs
	if err := cmd.Run(); cmd.ProcessState.ExitCode() != code {
		t.Fatalf("%v: %v\n%s%s", cmd.Args[1:], err, &out, &errs)
	}
	return out.String(), errs.String()
}

// explained runs a program without ilk's self-checks, which would take most of the time.
func explained(t *testing.T, assembly string, flags ...string) (report explanation.Report) {
	t.Helper()
	cmd := ilk(t, slices.Concat([]string{"explain", "--json", "--jit-wait", "--count", "100"}, flags, []string{assembly})...)
	cmd.Env = append(cmd.Env, "ILK_VERIFY=")
	stdout, stderr := streamsOf(t, cmd, 0)
	if err := json.Unmarshal([]byte(stdout), &report); err != nil || stderr != "done\n" {
		t.Fatalf("%v in\n%s\n%s", err, stdout, stderr)
	}
	return report
}

// A mark is a comment such as "// kind: words" at the end of a line.
type mark struct {
	line        int
	kind, words string
}

func marksIn(t *testing.T, source string) (marks []mark) {
	t.Helper()
	text, err := os.ReadFile(source)
	if err != nil {
		t.Fatal(err)
	}
	for i, line := range strings.Split(string(text), "\n") {
		if m := regexp.MustCompile(`\S +// ([a-z-]+): (.*)`).FindStringSubmatch(line); m != nil {
			marks = append(marks, mark{i + 1, m[1], m[2]})
		}
	}
	return marks
}

func lineOf(report explanation.Report, number int) explanation.Line {
	if i := slices.IndexFunc(report.Lines, func(l explanation.Line) bool { return l.Line == number }); i >= 0 {
		return report.Lines[i]
	}
	return explanation.Line{}
}

func TestExplainFindsPlantedProblems(t *testing.T) {
	t.Parallel()
	with := explained(t, testenv.CompileWithPDB(t, planted, "portable"))
	without := explained(t, testenv.CompileWithPDB(t, planted, "embedded", "-define:FIXED"))
	marks := marksIn(t, planted)
	if len(marks) != 7 || len(without.Lines) < len(marks) {
		t.Fatalf("%d marks, and %d lines without the problems", len(marks), len(without.Lines))
	}
	for _, m := range marks {
		remarks := lineOf(with, m.line).Remarks
		if !slices.ContainsFunc(remarks, func(r explanation.Remark) bool { return string(r.Kind) == m.kind && strings.Contains(r.Text, m.words) }) {
			t.Errorf("line %d has %v, want %s with %q", m.line, remarks, m.kind, m.words)
		}
		remarks = lineOf(without, m.line).Remarks
		if slices.ContainsFunc(remarks, func(r explanation.Remark) bool { return string(r.Kind) == m.kind }) {
			t.Errorf("without its problem, line %d has %v", m.line, remarks)
		}
	}
	// The checks that are left for the odd turns of a vectorized loop are no problem.
	for _, l := range without.Lines {
		if slices.ContainsFunc(l.Remarks, func(r explanation.Remark) bool { return r.Kind == codeinfo.RangeCheckLeft }) {
			t.Errorf("with no problems, line %d has %v", l.Line, l.Remarks)
		}
	}
}

func TestExplainChargesTheRightLines(t *testing.T) {
	t.Parallel()
	page := filepath.Join(t.TempDir(), "report.html")
	report := explained(t, testenv.CompileWithPDB(t, costs, "portable"), "--html", page)
	for _, m := range marksIn(t, costs) {
		var least, most float64
		var name string
		if _, err := fmt.Sscanf(m.words, "%g to %g %s", &least, &most, &name); err != nil {
			t.Fatal(err)
		}
		l := lineOf(report, m.line)
		share, parts := l.Time, l.Callees
		if m.kind == "allocation" {
			share, parts = l.Allocation, l.Types
		}
		if name == "itself" && parts != nil || name != "itself" && (parts == nil || parts[0].Name != name) || share < least || share > most {
			t.Errorf("line %d has %g%% of the %s, in %v; want %s", m.line, share, m.kind, parts, m.words)
		}
	}
	if text, err := os.ReadFile(page); !bytes.Contains(text, []byte(`"mnemonic":"div`)) || !bytes.Contains(text, []byte("static class Costs")) {
		t.Errorf("the page lacks the code or the source: %v", err)
	}
}

func TestExplainWithoutPDB(t *testing.T) {
	t.Parallel()
	stdout, _ := streamsOf(t, ilk(t, "explain", testenv.Compile(t, costs), "exit"), 1)
	for _, want := range []string{`\Adone\ncosts took `, "costs has no PDB, so IL offsets stand for its lines", `% +Costs.Allocate IL_[0-9a-f]{4}\n +It allocates`, `\* The new Small escapes`} {
		if !regexp.MustCompile(want).MatchString(stdout) {
			t.Errorf("want %s in\n%s", want, stdout)
		}
	}
}

func TestListingsAndProfilesHaveLines(t *testing.T) {
	t.Parallel()
	assembly, folder := testenv.CompileWithPDB(t, planted, "embedded", "-define:FIXED"), t.TempDir()
	call := marksIn(t, planted)[0].line
	callee := call - 7
	var listings []string
	for i, assembly := range []string{testenv.CompileWithPDB(t, planted, "portable"), assembly} {
		text, _ := streamsOf(t, ilk(t, "jit", "--source", "--method", "Calls", assembly), 0)
		listings = append(listings, filepath.Join(folder, fmt.Sprint(i)))
		if err := os.WriteFile(listings[i], []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	diff, _ := streamsOf(t, ilk(t, "diff", listings[0], listings[1]), 1)
	inlined := fmt.Sprintf("planted.cs:%d < planted.cs:%d", callee, call)
	for _, want := range []string{`; INL01 IL_\w{4} at ` + inlined, fmt.Sprintf(`\n ;> planted.cs:%d  static int Mix`, callee), "The changed code is from .*" + inlined, "@@ .*" + inlined} {
		if !regexp.MustCompile(want).MatchString(diff) {
			t.Errorf("want %s in\n%s", want, diff)
		}
	}
	if _, stderr := streamsOf(t, ilk(t, "jit", "--source", "--method", "Divide", testenv.Compile(t, costs)), 0); !strings.Contains(stderr, "costs: it has no PDB") {
		t.Errorf("with no PDB it says %q", stderr)
	}

	streamsOf(t, ilk(t, "run", "--jit-wait", "--cpu-profile", filepath.Join(folder, "cpu"), assembly), 0)
	data, err := os.ReadFile(filepath.Join(folder, "cpu"))
	if err != nil {
		t.Fatal(err)
	}
	p, err := profile.ParseData(data)
	if err != nil {
		t.Fatal(err)
	}
	if !slices.ContainsFunc(p.Location, func(l *profile.Location) bool {
		return len(l.Line) == 2 && l.Line[0].Line == int64(callee) && l.Line[1].Line == int64(call) && strings.HasSuffix(l.Line[0].Function.Filename, "planted.cs")
	}) {
		t.Errorf("the profile has nothing at %s:\n%v", inlined, p)
	}
}
