package main

import (
	"errors"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/ilk/ilk/internal/testenv"
)

func TestTable(t *testing.T) {
	ran := func(megabytes float64, seconds ...float64) cell {
		return cell{seconds: seconds, megabytes: []float64{megabytes}}
	}
	crashed := cell{failure: &failure{"failed", "exit status 1:\n  no"}}
	got := table{[]string{"ilk", "dotnet", "mono"}, []row{
		{"a", []cell{ran(10, 9, 1, 2), ran(20, 1), ran(40, 3, 5)}},
		{"b", []cell{ran(10, 8), ran(20, 1), crashed}},
	}}.markdown()
	const want = `| Time (s) | ilk | dotnet | mono | ilk / dotnet | ilk / mono |
|---|--:|--:|--:|--:|--:|
| a | 2.000 | 1.000 | 4.000 | 2.00 | 0.50 |
| b | 8.000 | 1.000 | failed | 8.00 | - |
| Geometric mean |  |  |  | 4.00 | 0.50 (1 of 2) |

| Peak memory (MiB) | ilk | dotnet | mono | ilk / dotnet | ilk / mono |
|---|--:|--:|--:|--:|--:|
| a | 10 | 20 | 40 | 0.50 | 0.25 |
| b | 10 | 20 | failed | 0.50 | - |
| Geometric mean |  |  |  | 0.50 | 0.25 (1 of 2) |

- b on mono: failed (exit status 1: no)
`
	if got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestPauses(t *testing.T) {
	if _, err := exec.LookPath("sh"); err != nil {
		t.Skip("no sh")
	}
	script := func(text string) []engine {
		return []engine{{name: "ilk", run: []string{"sh", "-c"}, build: func(workload) (string, error) { return text, nil }}}
	}
	all, err := measurePauses("", script("echo 0.5 $0"), 1)
	const want = `| Pause (ms) | 20 MiB live | 200 MiB live | Growth |
|---|--:|--:|--:|
| Young, ilk | 0.500 | 0.500 | 1.0 |
| Full, ilk | 20.000 | 200.000 | 10.0 |
`
	if got := pauseTable(all); err != nil || got != want {
		t.Errorf("got %v and\n%s\nwant\n%s", err, got, want)
	}
	if _, err := measurePauses("", script("echo broken"), 1); err == nil || !strings.Contains(err.Error(), "broken") {
		t.Errorf("a program that gave no figures gave %v", err)
	}
}

func TestCollector(t *testing.T) {
	if _, err := exec.LookPath("sh"); err != nil {
		t.Skip("no sh")
	}
	script := func(text string) engine { return engine{name: text, run: []string{"sh", "-c", text}} }
	churn, err := selectHabits([]string{"churn"})
	if err != nil {
		t.Fatal(err)
	}
	var rows []row
	for _, h := range churn {
		r, err := h.measure("", []engine{script("echo 7 50"), script("echo 7 $2")}, 1)
		if err != nil {
			t.Fatal(err)
		}
		rows = append(rows, r)
	}
	got := collectorTables(rows)
	for _, want := range []string{"| Churn, 100 MiB live | 50.0 | 100.0 | 0.50 |", "grows 1.0x on ilk and 10.2x on dotnet", "| Peak memory"} {
		if !strings.Contains(got, want) {
			t.Errorf("no %q in\n%s", want, got)
		}
	}
	if _, err := churn[0].measure("", []engine{script("echo 7 1"), script("echo 8 1")}, 1); err == nil || !strings.Contains(err.Error(), "wrong output") {
		t.Errorf("two sums gave %v", err)
	}
	if _, err := selectHabits([]string{"nobody"}); err == nil {
		t.Error("an unknown habit was accepted")
	}
}

func TestMeasureTellsFailuresApart(t *testing.T) {
	if _, err := exec.LookPath("sh"); err != nil {
		t.Skip("no sh")
	}
	script := func(text string, err error) engine {
		return engine{run: []string{"sh", "-c"}, build: func(workload) (string, error) { return text, err }}
	}
	engines := []engine{script("echo 1", nil), script("echo 2", nil), script("echo 1; exit 3", nil), script("", errors.New("no")), {run: []string{"./absent"}}}
	cells := measure(workload{want: "1\n"}, engines, 2).cells
	if cells[0].failure != nil || len(cells[0].seconds) != 2 {
		t.Errorf("a good engine gave %+v", cells[0])
	}
	for i, want := range []string{"wrong output", "failed", "does not compile", "not installed"} {
		if got := cells[i+1].failure; got == nil || got.kind != want {
			t.Errorf("got %v, want %s", got, want)
		}
	}
}

func TestSelectWorkloads(t *testing.T) {
	chosen, err := selectWorkloads(testenv.Root(), nil)
	if err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]bool{"1-hello": true, "nbody": true, "tailcalls": true, "2-json": false} {
		if got := slices.ContainsFunc(chosen, func(w workload) bool { return w.name == name }); got != want {
			t.Errorf("%s is run by default: %v, want %v", name, got, want)
		}
	}
	if chosen, err = selectWorkloads(testenv.Root(), []string{"bench", "1-hello"}); len(chosen) != 14 {
		t.Errorf("a folder and a name gave %d workloads, %v", len(chosen), err)
	}
	if _, err := selectWorkloads(testenv.Root(), []string{"2-json", "nobody"}); err == nil || !strings.Contains(err.Error(), `"nobody"`) {
		t.Errorf("an unknown name gave %v", err)
	}
}
