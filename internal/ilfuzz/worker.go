package ilfuzz

import (
	"bytes"
	_ "embed"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/ilk/ilk/internal/dotnet"
)

// A worker is a process that runs one program after another. It is started when needed, so a crash costs one run.
type worker struct {
	cmd     *exec.Cmd // nil while there is no process
	stdin   io.Closer
	stderr  bytes.Buffer
	send    *json.Encoder
	receive *json.Decoder
	runs    int
}

// maxRuns bounds what a process gathers: .NET never unloads these assemblies.
const maxRuns = 2000

func ilkCommand() (*exec.Cmd, error) {
	self, err := os.Executable()
	cmd := exec.Command(self)
	// Threads that have nothing to do would spin.
	cmd.Env = append(os.Environ(), workerVariable+"=1", "GOMAXPROCS=1")
	return cmd, err
}

//go:embed worker.cs
var dotnetWorker []byte

func dotnetCommand() (*exec.Cmd, error) {
	sdk, err := dotnet.Find()
	if err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp("", "ilfuzz-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	source := filepath.Join(dir, "worker.cs")
	if err := os.WriteFile(source, dotnetWorker, 0o644); err != nil {
		return nil, err
	}
	assembly, err := sdk.Compile(source)
	return sdk.Command(assembly), err
}

func (w *worker) start(command func() (*exec.Cmd, error)) error {
	cmd, err := command()
	if err != nil {
		return err
	}
	stdin, err := cmd.StdinPipe()
	if err != nil {
		return err
	}
	stdout, err := cmd.StdoutPipe()
	if err != nil {
		return err
	}
	*w = worker{stdin: stdin, send: json.NewEncoder(stdin), receive: json.NewDecoder(stdout)}
	cmd.Stderr = &w.stderr
	if err := cmd.Start(); err != nil {
		return err
	}
	w.cmd = cmd
	return nil
}

// ask has the process run a program. If the process dies or hangs, the reply says so.
func (w *worker) ask(r request, timeout time.Duration) (answer reply) {
	process := w.cmd.Process
	watchdog := time.AfterFunc(timeout, func() { _ = process.Kill() })
	err := w.send.Encode(r)
	if err == nil {
		err = w.receive.Decode(&answer)
	}
	w.runs++
	switch {
	case !watchdog.Stop():
		_ = w.stop()
		answer.Error = "timed out"
	case err != nil:
		status := w.stop()
		answer.Error = fmt.Sprintf("the process ended with %v: %s", status, &w.stderr)
	case answer.Error != "" || w.runs == maxRuns:
		// A faulty program may have damaged the process.
		_ = w.stop()
	}
	return answer
}

// stop ends the process, if there is one, and returns its status.
func (w *worker) stop() error {
	if w.cmd == nil {
		return nil
	}
	defer func() { w.cmd = nil }()
	_ = w.stdin.Close()
	return w.cmd.Wait()
}
