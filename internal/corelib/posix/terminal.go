package posix

import (
	"fmt"
	"os"
	"strings"
	"sync"
	"syscall"

	"github.com/ilk/ilk/internal/vm"
)

// terminal is how standard input was before the library began to read keys from it.
type terminal struct {
	mu           sync.Mutex
	undo         func()
	breakIsInput bool // Console.TreatControlCAsInput
}

// takeKeys turns off echo and line editing, which the library does itself, until restore.
func (t *terminal) takeKeys(f *os.File, minChars, deciseconds uint8) {
	t.restore()
	t.mu.Lock()
	defer t.mu.Unlock()
	t.undo = readKeys(f, minChars, deciseconds, t.breakIsInput)
}

func (t *terminal) restore() {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.undo != nil {
		t.undo()
		t.undo = nil
	}
}

func bindTerminal(l library) {
	// The terminal is changed only for the length of a read, so there is nothing to set up.
	l.Constant("::"+prefix+"InitializeTerminalAndSignalHandling", 1)
	l.Ignore("::"+prefix+"SetTerminalInvalidationHandler", "::"+prefix+"SetKeypadXmit")
	l.callOr("IsATty", 0, func(c *vm.Call, p *process) (int, error) {
		if !isTerminal(p.fileOf(c.Int(0))) {
			return 0, syscall.ENOTTY
		}
		return 1, nil
	})
	l.plain("InitializeConsoleBeforeRead", func(c *vm.Call) {
		p := processOf(c)
		p.terminal.takeKeys(p.fileOf(0), uint8(c.Int(0)), uint8(c.Int(1)))
	})
	restore := func(c *vm.Call) { processOf(c).terminal.restore() }
	l.plain("UninitializeConsoleAfterRead", restore)
	l.plain("UninitializeTerminal", restore)
	l.plain("GetSignalForBreak", func(c *vm.Call) { c.ReturnBool(!processOf(c).terminal.breakIsInput) })
	l.plain("SetSignalForBreak", func(c *vm.Call) {
		processOf(c).terminal.breakIsInput = !c.Bool(0)
		c.ReturnBool(true)
	})
	l.call("ReadStdin", func(c *vm.Call, p *process) (int, error) { return p.lookUp(0).read(c.Addr(0).Bytes(c.Int(1))) })
	l.plain("StdinReady", func(c *vm.Call) {
		p := processOf(c)
		p.terminal.takeKeys(p.fileOf(0), 1, 0)
		c.ReturnBool(hasInput(p.fileOf(0)))
		p.terminal.restore()
	})
	// These expand the parameters of terminfo strings, whose formats Go's fmt shares.
	printf := func(c *vm.Call, arg any) {
		text := fmt.Sprintf(strings.Replace(c.Addr(2).CString(), "%i", "%d", 1), arg)
		putString(c.Addr(0), c.Int(1), text)
		c.ReturnInt(len(text))
	}
	l.plain("SNPrintF_1I", func(c *vm.Call) { printf(c, c.Int(3)) })
	l.plain("SNPrintF_1S", func(c *vm.Call) { printf(c, c.Addr(3).CString()) })
	bindHostTerminal(l)
}

// lend gives the terminal, as it was, to a child.
func (t *terminal) lend(toChild bool) {
	if toChild {
		t.restore()
	}
}
