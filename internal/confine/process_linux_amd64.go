package confine

import (
	"context"
	"fmt"
	"io"
	"os"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/ilk/ilk/internal/confine/enter"
)

// A Process is a confined child.
type Process struct {
	child  *os.Process
	meter  meter
	output *os.File // what Go's runtime says as it fails

	// The cause of life is the first reason for which the process was to end.
	life   context.Context
	end    context.CancelCauseFunc
	reaped chan struct{}
}

// Start starts a process. It ends with this one, at the latest.
func Start(config Config) (*Process, error) {
	p := &Process{reaped: make(chan struct{})}
	p.life, p.end = context.WithCancelCause(context.Background())
	files, err := p.makeFiles(config)
	if err == nil {
		started := make(chan error)
		go p.parent(files[:], config.Judge, started)
		err = <-started
	}
	files[MemoryFile] = nil // the meter keeps it
	closeAll(files[:]...)
	if err != nil {
		closeAll(p.output, p.meter.memory)
		return nil, err
	}
	return p, nil
}

// makeFiles returns the child's descriptors, by number.
func (p *Process) makeFiles(config Config) (files [enter.Ruleset + 1]*os.File, err error) {
	copy(files[FirstSocket:], config.Sockets[:])
	files[enter.Ruleset], err = newRuleset(config.Grants)
	if err != nil {
		return files, err
	}
	memory, err := unix.MemfdCreate("ilk-code", unix.MFD_CLOEXEC)
	if err != nil {
		return files, fmt.Errorf("memfd_create: %w", err)
	}
	p.meter.memory = os.NewFile(uintptr(memory), "memory")
	files[MemoryFile] = p.meter.memory
	// The pipe is read only at the end, so a flood fills it and costs nothing more.
	p.output, files[syscall.Stderr], err = os.Pipe()
	files[syscall.Stdout] = files[syscall.Stderr]
	if err == nil {
		files[syscall.Stdin], err = os.Open(os.DevNull)
	}
	return files, err
}

// parent keeps to one thread from start to end, since the kernel kills the child when the thread that made it exits.
func (p *Process) parent(files []*os.File, judge func(Usage) error, started chan<- error) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	var err error
	p.child, err = os.StartProcess(enter.Executable, []string{enter.Name}, &os.ProcAttr{
		Dir: "/", Env: environment(), Files: files,
		Sys: &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}, // Ctrl+C is for the host to answer
	})
	if err != nil {
		started <- err
		return
	}
	err = p.meter.open(p.child.Pid)
	if err != nil {
		p.Kill(err)
		_, _ = p.child.Wait()
		started <- err
		return
	}
	watch(p, judge)
	started <- nil

	state, _ := p.child.Wait() // it is nil if the host has reaped the child itself
	unwatch(p)
	p.end(&ExitError{state.String(), p.lastWords()})
	closeAll(p.output, p.meter.memory, p.meter.status)
	close(p.reaped)
}

// environment holds only what the program needs to start as this one did.
func environment() []string {
	variables := []string{enter.Variable + "=" + enter.Entering, "GOMAXPROCS=" + strconv.Itoa(runtime.GOMAXPROCS(0))}
	if libraries := os.Getenv("LD_LIBRARY_PATH"); libraries != "" && len(programFiles()) > 1 {
		variables = append(variables, "LD_LIBRARY_PATH="+libraries)
	}
	return variables
}

func (p *Process) lastWords() string {
	const most = 1 << 10
	_ = p.output.SetReadDeadline(time.Now().Add(time.Second)) // its other end may be on its way through a socket
	text, _ := io.ReadAll(io.LimitReader(p.output, most))
	return strings.TrimSpace(string(text))
}

// Kill ends the process, and does not wait. With no reason, one that was exiting anyway keeps its status.
func (p *Process) Kill(reason error) {
	if reason != nil {
		p.end(reason)
	}
	_ = p.child.Kill() // it may be gone
}

// Wait returns why the process ended, once nothing is left of it.
func (p *Process) Wait() error {
	<-p.reaped
	return context.Cause(p.life)
}

func closeAll(files ...*os.File) {
	for _, f := range files {
		_ = f.Close() // it may be nil
	}
}
