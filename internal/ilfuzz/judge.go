package ilfuzz

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/ilk/ilk/internal/dotnet"
	"github.com/ilk/ilk/internal/ilasm"
)

// A Mode is a way to run a program.
type Mode struct {
	Name  string
	flags []string
	// brief runs only a few turns.
	brief bool
}

var (
	baseline = Mode{Name: "baseline", flags: []string{"--jit", "baseline"}}
	modes    = []Mode{
		{Name: "opt", flags: []string{"--jit", "opt"}, brief: true},
		{Name: "tiered", flags: []string{"--jit-wait"}},
		{Name: "deopt-stress", flags: []string{"--deopt-stress"}, brief: true},
		{Name: "gc-deopt", flags: []string{"--deopt-stress", "--gc-stress"}, brief: true},
		{Name: "gc-baseline", flags: []string{"--jit", "baseline", "--gc-stress"}, brief: true},
		{Name: "gc-opt", flags: []string{"--jit", "opt", "--gc-stress"}, brief: true},
		{Name: "dotnet"},
	}
)

// DefaultModes lists the modes that need only ilk. The other one is dotnet.
const DefaultModes = "opt,tiered,deopt-stress,gc-baseline,gc-opt,gc-deopt"

// ParseModes reads a list like DefaultModes.
func ParseModes(list string) (chosen []Mode, err error) {
	for name := range strings.SplitSeq(list, ",") {
		i := slices.IndexFunc(modes, func(m Mode) bool { return m.Name == strings.TrimSpace(name) })
		if i < 0 {
			return nil, fmt.Errorf("no mode is named %q; the modes are %s,dotnet", name, DefaultModes)
		}
		chosen = append(chosen, modes[i])
	}
	return chosen, nil
}

// A Judge holds what programs print in other modes against what they print in ilk's baseline tier.
type Judge struct {
	Ilk     string        // the command to test
	Dir     string        // a folder for the judge's own files
	Timeout time.Duration // for one run
}

// A Failure is a mode in which a program stopped, or printed something else.
type Failure struct {
	Mode Mode
	// Symptom stays the same while the program is shrunk.
	Symptom string
	Detail  string
}

func (f *Failure) Error() string { return fmt.Sprintf("%s: %s\n%s", f.Mode.Name, f.Symptom, f.Detail) }

// Check runs a program in each mode. The error is a *Failure unless the program could not be tried.
func (j *Judge) Check(text string, in []Mode) error {
	image, err := ilasm.Assemble("fuzz.il", []byte(text))
	if err != nil {
		return err
	}
	if err := os.WriteFile(j.assembly(), image, 0o644); err != nil {
		return err
	}
	wanted := map[bool]string{}
	for _, mode := range in {
		want, known := wanted[mode.brief]
		if !known {
			reference := baseline
			reference.brief = mode.brief
			if want, err = j.run(reference); err != nil {
				return err
			}
			wanted[mode.brief] = want
		}
		got, err := j.run(mode)
		if err != nil {
			return err
		}
		if got != want {
			return &Failure{mode, "wrong output", fmt.Sprintf("baseline:\n%s%s:\n%s", want, mode.Name, got)}
		}
	}
	return nil
}

// Shrink cuts p down for as long as it fails in the same way, or until the time is up.
func (j *Judge) Shrink(p *Program, failure *Failure, limit time.Duration) {
	deadline := time.Now().Add(limit)
	p.Shrink(func(text string) bool {
		var again *Failure
		return time.Now().Before(deadline) && errors.As(j.Check(text, []Mode{failure.Mode}), &again) &&
			again.Mode.Name == failure.Mode.Name && again.Symptom == failure.Symptom
	})
}

func (j *Judge) assembly() string { return filepath.Join(j.Dir, "fuzz.dll") }

func (j *Judge) command(mode Mode) (*exec.Cmd, error) {
	if mode.Name == "dotnet" {
		sdk, err := dotnet.Find()
		if err != nil {
			return nil, err
		}
		return sdk.Command(j.assembly()), dotnet.WriteRuntimeConfig(j.assembly())
	}
	args := slices.Concat([]string{"run", "--framework", "builtin"}, mode.flags, []string{j.assembly()})
	if mode.brief {
		args = append(args, "brief")
	}
	cmd := exec.Command(j.Ilk, args...)
	cmd.Env = append(os.Environ(), "ILK_VERIFY=1")
	return cmd, nil
}

// particulars matches the parts of a message that change as a program shrinks.
var particulars = regexp.MustCompile(`\(.*\)|\S*\d\S*`)

func (j *Judge) run(mode Mode) (string, error) {
	cmd, err := j.command(mode)
	if err != nil {
		return "", err
	}
	var stdout, stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := cmd.Start(); err != nil {
		return "", err
	}
	watchdog := time.AfterFunc(j.Timeout, func() { _ = cmd.Process.Kill() })
	err = cmd.Wait()
	if !watchdog.Stop() {
		return "", &Failure{mode, "timed out", stdout.String()}
	}
	if err != nil {
		first, _, _ := strings.Cut(stderr.String(), "\n")
		return "", &Failure{mode, fmt.Sprintf("%v: %s", err, particulars.ReplaceAllString(first, "_")), stderr.String()}
	}
	return stdout.String(), nil
}
