package posix

import (
	"sync"

	"github.com/ilk/ilk/internal/vm"
)

// terminal is the state of standard input, if that is one. From the first time the
// library reads keys it does its own echo and line editing, except while a child has the terminal.
type terminal struct {
	mu           sync.Mutex
	undo         func() // nil while the terminal is as it was found
	input        int    // the system's descriptor, once it is taken
	taken        bool
	keypad       func() // makes the keys send what terminfo says
	breakIsInput bool   // Console.TreatControlCAsInput
	reading      bool
	timed        bool // the terminal ends the present read by itself
	lent, ended  bool
}

// change updates the state, and makes the terminal follow.
func (t *terminal) change(update func()) {
	t.mu.Lock()
	defer t.mu.Unlock()
	update()
	if t.taken && inBackground(t.input) {
		return // the terminal is the shell's, and touching it would stop the process
	}
	if t.taken && !t.ended && (t.reading || !t.lent) {
		t.apply(1, 0)
	} else if t.undo != nil {
		t.undo()
		t.undo = nil
	}
}

func (t *terminal) apply(minChars, deciseconds uint8) {
	t.timed = minChars == 0
	if undo := readKeys(t.input, minChars, deciseconds, t.breakIsInput); t.undo == nil {
		t.undo = undo
	}
}

func (t *terminal) beginRead(input int, minChars, deciseconds uint8) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.input, t.taken, t.reading = input, true, true
	if !t.ended {
		t.apply(minChars, deciseconds)
	}
}

func (t *terminal) endRead() { t.change(func() { t.reading = false }) }
func (t *terminal) restore() { t.change(func() { t.ended = true }) }

func (t *terminal) lend(toChild bool) {
	t.change(func() { t.lent = toChild })
	if !toChild {
		t.retake()
	}
}

// retake renews the settings, which a child or a shell may have changed.
func (t *terminal) retake() {
	var keypad func()
	t.change(func() { keypad = t.keypad })
	if keypad != nil {
		keypad()
	}
}

func (t *terminal) state() (breakIsInput, timed bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.breakIsInput, t.timed
}

// HasTerminal reports whether g's standard input is a terminal.
func HasTerminal(g *vm.Guest) bool { return isTerminal(vm.State[process](g).systemDescriptor(0)) }

// RestoreTerminal leaves the terminal as g found it, for good.
func RestoreTerminal(g *vm.Guest) { vm.State[process](g).terminal.restore() }

// RetakeTerminal gives the terminal g's settings again, after a shell has had it.
func RetakeTerminal(g *vm.Guest) { vm.State[process](g).terminal.retake() }
