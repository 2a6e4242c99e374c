package ilk_test

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"runtime"
	"strings"
	"testing"

	"github.com/ilk/ilk"
)

// lineOf returns the number of the line of Service.cs that holds text.
func lineOf(text string) int {
	before, _, _ := strings.Cut(string(must(os.ReadFile("testdata/Service.cs"))), text)
	return strings.Count(before, "\n") + 1
}

func TestExceptionHasItsObjectAndFrames(t *testing.T) {
	s := openService(t, ilk.Config{})
	e, ok := errors.AsType[*ilk.Exception](s.call(t.Context(), "Failing.Apply", 42))
	if !ok || len(e.Frames) == 0 {
		t.Fatalf("got %#v", e)
	}
	var code int
	if err := e.Object.Call(t.Context(), "get_Code", &code); err != nil || code != 42 {
		t.Errorf("its code is %d, %v; want 42", code, err)
	}
	line := lineOf("throw new RuleException")
	if top := e.Frames[0]; top.Method != "Service.Failing.Check" || !strings.HasSuffix(top.File, "Service.cs") || top.Line != line {
		t.Errorf("it was thrown at %+v, want line %d", top, line)
	}
	if !strings.Contains(e.StackTrace, fmt.Sprint("Service.cs:line ", line)) {
		t.Errorf("its trace is %s", e.StackTrace)
	}
}

// Errors that Go has yet to collect are as good as kept.
func TestExceptionsDoNotFillTheGuestsMemory(t *testing.T) {
	s := openService(t, ilk.Config{MaxMemory: 32 << 20})
	var all []error
	for range 1000 {
		err := s.call(t.Context(), "Failing.Burden", 100_000)
		e, ok := errors.AsType[*ilk.Exception](err)
		if !ok || e.Object.Get(t.Context(), "HResult", nil) != nil {
			t.Fatalf("got %v after %d calls", err, len(all))
		}
		all = append(all, err)
	}
	runtime.KeepAlive(all)
}

func TestGoErrorKeepsItsIdentity(t *testing.T) {
	s := openService(t, ilk.Config{})
	refusal := &fs.PathError{Op: "open", Path: "rates", Err: fs.ErrPermission}
	err := s.call(t.Context(), "Failing.Wrap", func() error { return refusal })
	if got, _ := errors.AsType[*fs.PathError](err); got != refusal || !errors.Is(err, fs.ErrPermission) {
		t.Errorf("got %#v", err)
	}
	expectError(t, err, "System.InvalidOperationException: wrapped")
}
