package ilfuzz

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime/debug"
	"strings"

	"github.com/ilk/ilk/internal/codecache"
	"github.com/ilk/ilk/internal/corelib"
	"github.com/ilk/ilk/internal/host"
	"github.com/ilk/ilk/internal/jit"
	"github.com/ilk/ilk/internal/vm"
)

// A request asks a worker to run an assembly. It travels as a line of JSON, as the reply does.
type request struct {
	Mode  Mode
	Image []byte
	// Framework is as in host.Options.
	Framework string
}

type reply struct {
	Output string
	// Error says why the program did not end in the ordinary way.
	Error   string
	Reached Reach
}

// Reach says what a program made the runtime do.
type Reach struct {
	// OSR means that optimized code took over a frame, and Trap that baseline code did.
	OSR, Trap bool
	// StackMap means that a collection found references in an optimized frame.
	StackMap bool
	// Vectorized means that a loop was.
	Vectorized bool
}

// workerVariable is set in the environment of a worker.
const workerVariable = "ILFUZZ_WORKER"

// ServeIfWorker returns at once, unless a Judge started this process. Then it runs
// the judge's programs, and exits. Any executable that uses a Judge must call it first.
func ServeIfWorker() {
	if os.Getenv(workerVariable) == "" {
		return
	}
	// Little outlives a program, so Go would otherwise collect several times in each.
	debug.SetGCPercent(800)
	if err := serve(os.Stdin, os.Stdout); !errors.Is(err, io.EOF) {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	os.Exit(0)
}

func serve(in io.Reader, out io.Writer) error {
	for requests, replies := json.NewDecoder(in), json.NewEncoder(out); ; {
		var r request
		if err := requests.Decode(&r); err != nil {
			return err
		}
		if err := replies.Encode(r.answer()); err != nil {
			return err
		}
	}
}

// code lets a program's later modes link what its first has compiled. The reference compiles all its own.
var code = codecache.Memory{MaxBytes: 64 << 20}

func (r request) answer() reply {
	opts := host.Options{Framework: r.Framework}
	opts.JIT, opts.Heap, _ = r.Mode.config()
	opts.JIT.Stats = jit.NewStats()
	if opts.JIT.Mode == vm.Tiered {
		opts.Cache.Stores = []codecache.Store{&code}
	}
	var output strings.Builder
	var args []string
	if r.Mode.brief() {
		args = []string{"brief"}
	}
	err := run(r.Image, opts, args, &output)
	totals := opts.JIT.Stats.Totals()
	answer := reply{Output: output.String(), Reached: Reach{
		OSR: totals.Tiers["opt-OSR"].Methods > 0, Trap: totals.Tiers["baseline-deopt"].Methods > 0, StackMap: totals.StackMaps > 0,
		Vectorized: totals.VectorLoops > 0,
	}}
	if exit, ok := errors.AsType[*vm.ExitError](err); !ok || exit.Code != 0 {
		answer.Error = describe(err)
	}
	return answer
}

// run gives the program a runtime of its own.
func run(image []byte, opts host.Options, args []string, output io.Writer) error {
	h, err := host.New(opts)
	if err != nil {
		return err
	}
	defer h.Runtime.Close()
	program, err := h.LoadBytes(image)
	if err != nil {
		return err
	}
	return program.Run(args, corelib.System{Stdout: output, Stderr: output})
}

func describe(err error) string {
	if internal, ok := errors.AsType[*jit.InternalError](err); ok {
		return fmt.Sprintf("%v\n%s", err, internal.GoStack)
	}
	if internal, ok := errors.AsType[*vm.InternalError](err); ok {
		return fmt.Sprintf("%v\n%s", err, internal.GoStack)
	}
	return err.Error()
}
