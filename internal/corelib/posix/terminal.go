package posix

import (
	"fmt"
	"os"
	"strings"
	"sync"
	"syscall"

	"github.com/ilk/ilk/internal/vm"
)

// terminal is the state of standard input, if that is one. From the first time the
// library reads keys it does its own echo and line editing, except while a child has the terminal.
type terminal struct {
	mu           sync.Mutex
	undo         func() // nil while the terminal is as it was found
	taken        *os.File
	breakIsInput bool // Console.TreatControlCAsInput
	reading      bool
	timed        bool // the terminal ends the present read by itself
	lent, ended  bool
}

// change updates the state, and makes the terminal follow.
func (t *terminal) change(update func()) {
	t.mu.Lock()
	defer t.mu.Unlock()
	update()
	if t.taken != nil && !t.ended && (t.reading || !t.lent) {
		t.apply(1, 0)
	} else if t.undo != nil {
		t.undo()
		t.undo = nil
	}
}

func (t *terminal) apply(minChars, deciseconds uint8) {
	t.timed = minChars == 0
	if undo := readKeys(t.taken, minChars, deciseconds, t.breakIsInput); t.undo == nil {
		t.undo = undo
	}
}

func (t *terminal) beginRead(f *os.File, minChars, deciseconds uint8) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.taken, t.reading = f, true; !t.ended {
		t.apply(minChars, deciseconds)
	}
}

func (t *terminal) endRead()          { t.change(func() { t.reading = false }) }
func (t *terminal) lend(toChild bool) { t.change(func() { t.lent = toChild }) }
func (t *terminal) restore()          { t.change(func() { t.ended = true }) }

func (t *terminal) state() (breakIsInput, timed bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.breakIsInput, t.timed
}

// HasTerminal reports whether rt's standard input is a terminal.
func HasTerminal(rt *vm.Runtime) bool { return isTerminal(vm.State[process](rt).fileOf(0)) }

// RestoreTerminal leaves the terminal as rt found it, for good.
func RestoreTerminal(rt *vm.Runtime) { vm.State[process](rt).terminal.restore() }

// RetakeTerminal gives the terminal rt's settings again, after a shell has had it.
func RetakeTerminal(rt *vm.Runtime) { vm.State[process](rt).terminal.change(func() {}) }

func bindTerminal(l library) {
	l.Ignore("::" + prefix + "SetKeypadXmit") // the library knows the keys of either mode
	l.callOr("IsATty", 0, func(c *vm.Call, p *process) (int, error) {
		if !isTerminal(p.fileOf(c.Int(0))) {
			return 0, syscall.ENOTTY
		}
		return 1, nil
	})
	l.plain("InitializeConsoleBeforeRead", func(c *vm.Call) {
		p := processOf(c)
		p.terminal.beginRead(p.fileOf(0), uint8(c.Int(0)), uint8(c.Int(1)))
	})
	l.plain("UninitializeConsoleAfterRead", func(c *vm.Call) { processOf(c).terminal.endRead() })
	l.plain("UninitializeTerminal", func(c *vm.Call) { processOf(c).terminal.restore() })
	l.plain("GetSignalForBreak", func(c *vm.Call) {
		breakIsInput, _ := processOf(c).terminal.state()
		c.ReturnBool(!breakIsInput)
	})
	l.plain("SetSignalForBreak", func(c *vm.Call) {
		t, stdin := &processOf(c).terminal, processOf(c).fileOf(0)
		t.change(func() { t.taken, t.breakIsInput = stdin, !c.Bool(0) })
		c.ReturnBool(true)
	})
	l.call("ReadStdin", func(c *vm.Call, p *process) (int, error) {
		buffer := c.Addr(0).Bytes(c.Int(1))
		if _, timed := p.terminal.state(); timed {
			return p.lookUp(0).read(buffer)
		}
		return p.read(0, buffer)
	})
	l.plain("StdinReady", func(c *vm.Call) {
		p := processOf(c)
		p.terminal.beginRead(p.fileOf(0), 1, 0)
		c.ReturnBool(hasInput(p.fileOf(0)))
		p.terminal.endRead()
	})
	// These expand the parameters of terminfo strings, whose formats Go's fmt shares.
	printf := func(c *vm.Call, arg any) {
		text := fmt.Sprintf(strings.Replace(c.Addr(2).CString(), "%i", "%d", 1), arg)
		putString(c.Addr(0), c.Int(1), text)
		c.ReturnInt(len(text))
	}
	l.plain("SNPrintF_1I", func(c *vm.Call) { printf(c, c.Int(3)) })
	l.plain("SNPrintF_1S", func(c *vm.Call) { printf(c, c.Addr(3).CString()) })
}
