package ilfuzz

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/ilk/ilk/internal/host"
	"github.com/ilk/ilk/internal/ilasm"
)

// A Judge holds what programs print in other modes against what they print in ilk's baseline tier.
// It runs them in copies of this executable: see ServeIfWorker. It must be closed.
type Judge struct {
	Timeout time.Duration // for one run

	Tally Tally

	ilk, dotnet worker
}

// A Failure is a mode in which a program stopped, or printed something else.
type Failure struct {
	Mode Mode
	// Symptom stays the same while the program is shrunk.
	Symptom string
	Detail  string
}

func (f *Failure) Error() string {
	return fmt.Sprintf("%s: %s\n%s", f.Mode.Name, f.Symptom, f.Detail)
}

// Check runs a program in each mode, and counts it in the tally if they agree.
// The error is a *Failure unless the program could not be tried.
func (j *Judge) Check(text string, in []Mode) error {
	image, err := ilasm.Assemble("fuzz.il", []byte(text))
	if err != nil {
		return err
	}
	framework := host.Builtin
	if strings.Contains(text, intrinsics) {
		framework = host.Auto
	}
	verify := slices.ContainsFunc(in, func(m Mode) bool { return m.Verify })
	want, err := j.run(request{Mode{baselineMode, verify}, image, framework})
	if err != nil {
		return err
	}
	reached := map[string]Reach{}
	for _, mode := range in {
		got, err := j.run(request{mode, image, framework})
		if err != nil {
			return err
		}
		firstRound, _, _ := strings.Cut(want.Output, betweenRounds)
		if mode.brief() && got.Output != firstRound || !mode.brief() && got.Output != want.Output {
			return &Failure{mode, "wrong output", fmt.Sprintf("baseline:\n%s%s:\n%s", want.Output, mode.Name, got.Output)}
		}
		reached[mode.Name] = got.Reached
	}
	return j.Tally.add(image, verify, reached)
}

// Shrink cuts p down for as long as it fails in the same way, or until the time is up.
func (j *Judge) Shrink(p *Program, failure *Failure, limit time.Duration) {
	defer func(before Tally) { j.Tally = before }(j.Tally)
	j.Tally = Tally{}
	deadline := time.Now().Add(limit)
	p.Shrink(func(text string) bool {
		if time.Now().After(deadline) {
			return false
		}
		again, ok := errors.AsType[*Failure](j.Check(text, []Mode{failure.Mode}))
		return ok && again.Mode == failure.Mode && again.Symptom == failure.Symptom
	})
}

// Close ends the judge's processes.
func (j *Judge) Close() error { return errors.Join(j.ilk.stop(), j.dotnet.stop()) }

// particulars matches the parts of a message that change as a program shrinks.
var particulars = regexp.MustCompile(`\(.*\)|\S*\d\S*`)

func (j *Judge) run(r request) (reply, error) {
	w, command := &j.ilk, ilkCommand
	if r.Mode.Name == dotnetMode {
		w, command = &j.dotnet, dotnetCommand
	}
	if w.cmd == nil {
		if err := w.start(command); err != nil {
			return reply{}, err
		}
	}
	answer := w.ask(r, j.Timeout)
	if answer.Error != "" {
		first, _, _ := strings.Cut(answer.Error, "\n")
		return answer, &Failure{r.Mode, particulars.ReplaceAllString(first, "_"), answer.Error}
	}
	return answer, nil
}
