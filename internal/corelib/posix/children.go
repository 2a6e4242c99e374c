package posix

import (
	"errors"
	"io"
	"os"
	"os/exec"
	"slices"
	"sync"
	"syscall"
	"time"

	"github.com/ilk/ilk/internal/native"
	"github.com/ilk/ilk/internal/vm"
)

// Processes lets a guest start programs and act on those that it did not start.
type Processes interface {
	// Start starts a command, which it may change first. The caller waits for it.
	Start(*exec.Cmd) error
	// Control returns nil if the guest may signal a process that is not its
	// child, and may read and set its priority and affinity.
	Control(pid int) error
}

// osProcesses is the process's own Processes.
type osProcesses struct{}

func (osProcesses) Start(command *exec.Cmd) error { return command.Start() }
func (osProcesses) Control(int) error             { return nil }

// children holds the processes that the guest has started and not yet reaped.
// Each is waited for by its own id, so the host's are left alone.
type children struct {
	mu     sync.Mutex
	byID   map[int]*child
	exits  chan struct{}
	isInit bool // the process is the first of its namespace, and so the parent of every orphan
}

type child struct {
	*os.Process
	exited bool
	code   int
}

// ChildExits delivers a value after one or more of the guest's children have exited.
func ChildExits(g *vm.Guest) <-chan struct{} { return vm.State[process](g).children.exits }

func bindChildren(l library) {
	l.call("ForkAndExecProcess", startChild)
	l.call("WaitIdAnyExitedNoHangNoWait", func(_ *vm.Call, p *process) (int, error) { return p.children.anyExited(), nil })
	l.call("WaitPidExitedNoHang", func(c *vm.Call, p *process) (int, error) { return p.children.reap(c.Int(0), intAt(c, 1)) })
	l.call("Kill", func(c *vm.Call, p *process) (int, error) { return 0, p.signal(c.Int(0), syscall.Signal(c.Int(1))) })
	// The library puts off configuring the terminal only when SIGCHLD tells it of an exit.
	l.Ignore("::" + prefix + "SetDelayedSigChildConsoleConfigurationHandler")
	l.plain("ConfigureTerminalForChildProcess", func(c *vm.Call) { processOf(c).terminal.lend(c.Bool(0)) })
}

// The arguments of ForkAndExecProcess. Those for streams are the first of three.
const (
	argFile, argArguments, argEnvironment, argDirectory = 0, 1, 2, 3
	argRedirect                                         = 4
	argSetUser, argUser, argGroup, argGroups, argCount  = 7, 8, 9, 10, 11
	argChild, argStream                                 = 12, 13
)

func startChild(c *vm.Call, p *process) (int, error) {
	for _, arg := range [...]int{argChild, argStream, argStream + 1, argStream + 2} {
		*intAt(c, arg) = -1
	}
	if p.System.Processes == nil {
		return 0, syscall.EACCES
	}
	command := p.command(c)
	if dir := p.openForChild(command.Dir); dir != nil {
		defer dir.Close()
		command.Dir = pathOf(descriptorOf(dir))
	}
	ours := [...]int{noDescriptor, noDescriptor, noDescriptor}
	var theirs [len(ours)]*os.File
	defer func() {
		closeAll(theirs[:]...)
		for _, fd := range ours {
			_ = p.close(fd) // it may be none
		}
	}()
	for fd := range ours {
		if !c.Bool(argRedirect + fd) {
			continue
		}
		r, w, err := newPipe()
		if err != nil {
			return 0, err
		}
		if fd == 0 {
			r, w = w, r
		}
		ours[fd], theirs[fd] = p.adopt(r, &description{stalls: true}), os.NewFile(uintptr(w), "pipe")
		switch fd {
		case 0:
			command.Stdin = theirs[fd]
		case 1:
			command.Stdout = theirs[fd]
		case 2:
			command.Stderr = theirs[fd]
		}
	}
	if err := p.children.start(p.System.Processes, command); err != nil {
		return 0, err
	}
	for fd := range ours {
		*intAt(c, argStream+fd), ours[fd] = int32(ours[fd]), noDescriptor
	}
	*intAt(c, argChild) = int32(command.Process.Pid)
	return 0, nil
}

func closeAll(files ...*os.File) {
	for _, f := range files {
		_ = f.Close() // it may be nil
	}
}

// command describes a child that inherits the guest's streams.
func (p *process) command(c *vm.Call) *exec.Cmd {
	command := &exec.Cmd{
		Path: c.Addr(argFile).CString(), Args: stringList(c.Addr(argArguments)), Env: stringList(c.Addr(argEnvironment)),
		Stdout: p.writerOf(1, p.System.Stdout), Stderr: p.writerOf(2, p.System.Stderr),
		WaitDelay: time.Second, // for copying to a mere writer, which the child's own children could keep going
	}
	// Of a mere reader the child gets nothing, since what is copied to it is lost to the guest.
	if isOpen(p.systemDescriptor(0)) {
		command.Stdin = p.System.Stdin
	}
	if c.Bool(argSetUser) {
		command.SysProcAttr = runAs(uint32(c.Int(argUser)), uint32(c.Int(argGroup)), slices.Clone(native.Slice[uint32](c.Addr(argGroups), c.Int(argCount))))
	}
	if c.Addr(argDirectory) != 0 {
		command.Dir = c.Addr(argDirectory).CString()
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	for fd, d := range p.descriptors {
		if i := fd - 3; i >= 0 && fd < firstAlias && d.inheritable.Load() {
			command.ExtraFiles = append(command.ExtraFiles, make([]*os.File, max(i+1-len(command.ExtraFiles), 0))...)
			command.ExtraFiles[i] = d.file
		}
	}
	return command
}

// writerOf returns what a child is to have for a standard stream, which the guest may have closed.
func (p *process) writerOf(fd int, stream io.Writer) io.Writer {
	switch d := p.lookUp(fd); {
	case isOpen(d.descriptor()):
		return stream
	case d != nil:
		return d.writer
	}
	return nil
}

// stringList copies a char** that ends with a null. Its result is never nil.
func stringList(list native.Addr) []string {
	texts := []string{}
	for ; list.Load() != 0; list += 8 {
		texts = append(texts, list.Load().CString())
	}
	return texts
}

// start holds the lock throughout, so that a child is never taken for an orphan.
func (all *children) start(processes Processes, command *exec.Cmd) error {
	all.mu.Lock()
	defer all.mu.Unlock()
	if err := processes.Start(command); err != nil {
		return err
	}
	if all.byID == nil {
		all.byID = map[int]*child{}
	}
	started := &child{Process: command.Process}
	all.byID[started.Pid] = started
	go all.watch(command, started)
	return nil
}

// watch outlasts the runtime if the child does, and so leaves no zombie.
func (all *children) watch(command *exec.Cmd, started *child) {
	_ = command.Wait() // the state says all that the guest can be told
	all.mu.Lock()
	started.exited, started.code = true, exitCode(command.ProcessState)
	all.mu.Unlock()
	select {
	case all.exits <- struct{}{}:
	default:
	}
	if all.isInit {
		all.reapOrphans()
	}
}

// SignalChild is SIGCHLD, which package syscall lacks on some platforms.
const SignalChild = syscall.Signal(17)

func (all *children) adoptOrphans() {
	all.isInit = os.Getpid() == 1
	if !all.isInit {
		return
	}
	arrivals := make(chan os.Signal, 1)
	Catch(SignalChild, arrivals)
	go func() {
		for ; ; <-arrivals {
			all.reapOrphans()
		}
	}()
}

// reapOrphans stops at a child of the guest's, which hides the rest until watch has reaped it.
func (all *children) reapOrphans() {
	all.mu.Lock()
	defer all.mu.Unlock()
	for pid := exitedChild(); pid != 0; pid = exitedChild() {
		if c := all.byID[pid]; c != nil && !c.exited {
			return
		}
		reapOrphan(pid)
	}
}

// exitCode is as a shell reports it. A nil state, of a child that the host has reaped, gives -1.
func exitCode(state *os.ProcessState) int {
	if state != nil {
		if status := state.Sys().(syscall.WaitStatus); status.Signaled() {
			return 128 + int(status.Signal())
		}
	}
	return state.ExitCode()
}

func (all *children) anyExited() int {
	all.mu.Lock()
	defer all.mu.Unlock()
	for pid, c := range all.byID {
		if c.exited {
			return pid
		}
	}
	return 0
}

// reap returns pid, or 0 if it still runs.
func (all *children) reap(pid int, code *int32) (int, error) {
	all.mu.Lock()
	defer all.mu.Unlock()
	c := all.byID[pid]
	if c == nil {
		return 0, syscall.ECHILD
	}
	if !c.exited {
		return 0, nil
	}
	delete(all.byID, pid)
	*code = int32(c.code)
	return pid, nil
}

func (all *children) find(pid int) *child {
	all.mu.Lock()
	defer all.mu.Unlock()
	return all.byID[pid]
}

// control says whether the guest may act on a process.
func (p *process) control(pid int) error {
	switch {
	case p.children.find(pid) != nil:
		return nil
	case p.System.Processes == nil:
		return syscall.EPERM
	}
	return p.System.Processes.Control(pid)
}

func (p *process) signal(pid int, signal syscall.Signal) error {
	// A child's id may have been given to another process by now, so go by its handle.
	if c := p.children.find(pid); c != nil {
		if err := c.Signal(signal); !errors.Is(err, os.ErrProcessDone) {
			return err
		}
		return nil
	}
	if signal == 0 && pid == os.Getpid() {
		return nil
	}
	if err := p.control(pid); err != nil {
		return err
	}
	return kill(pid, signal)
}
