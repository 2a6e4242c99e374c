package threading

import (
	"errors"
	"strings"
	"time"
	"unicode/utf16"

	"github.com/ilk/ilk/internal/corelib/posix"
	"github.com/ilk/ilk/internal/native"
	"github.com/ilk/ilk/internal/vm"
)

// A named mutex is two locks. Its waitable keeps the runtime's own threads apart, and
// the thread that gets that one goes on to take the one that processes share.

const (
	errorInvalidParameter = 87
	errorOpenFailed       = 110
	errorInvalidName      = 123
	errorNameTooLong      = 206

	maxNameBytes = 255
)

func bindMutexes(b *vm.Bindings) {
	b.Import("PAL_CreateMutexW", func(c *vm.Call) {
		if c.Addr(1) != 0 && *native.At[uint16](c.Addr(1)) != 0 {
			openNamed(c, 1, true)
			return
		}
		t, w := current(c), &waitable{kind: mutex}
		if c.Bool(0) {
			t.locked(func() { w.acquire(t) })
		}
		create(c, w)
	})
	b.Import("PAL_OpenMutexW", func(c *vm.Call) { openNamed(c, 0, false) })
	b.Import("FormatMessageW", func(c *vm.Call) {
		text, buffer := utf16.Encode([]rune(errorMessages[c.Int(2)])), native.Slice[uint16](c.Addr(4), c.Int(5))
		c.ReturnInt(copy(buffer, text))
	})
}

// errorMessages has those that the library asks for, as it makes an IOException.
var errorMessages = map[int]string{
	errorInvalidHandle:    "The handle is invalid.",
	errorInvalidParameter: "The parameter is incorrect.",
	errorOpenFailed:       "The system cannot open the device or file specified.",
	errorInvalidName:      "The filename, directory name, or volume label syntax is incorrect.",
}

// parseName returns an error code or 0.
func parseName(text string, userOnly bool) (posix.MutexName, int32) {
	name := posix.MutexName{UserOnly: userOnly}
	name.Base, name.Global = strings.CutPrefix(text, `Global\`)
	if !name.Global {
		name.Base = strings.TrimPrefix(text, `Local\`)
	}
	switch {
	case name.Base == "":
		return name, errorInvalidParameter
	case len(name.Base) > maxNameBytes:
		return name, errorNameTooLong
	case strings.ContainsAny(name.Base, `\/`):
		return name, errorInvalidName
	}
	return name, 0
}

// openNamed reads, from the argument first on: the name, whether it is the user's alone, and a buffer for details of a failure.
func openNamed(c *vm.Call, first int, mayCreate bool) {
	name, failure := parseName(c.Addr(first).WideString(), c.Bool(first+1))
	if failure != 0 {
		c.SetErrno(failure)
		return
	}
	t := current(c)
	t.mu.Lock()
	defer t.mu.Unlock()
	w, created, err := t.findNamed(c.Guest, name, mayCreate, mayCreate && c.Bool(0))
	switch {
	case errors.Is(err, posix.ErrNotMutex):
		c.SetErrno(errorInvalidHandle)
	case err != nil:
		c.SetErrno(errorOpenFailed)
		details := c.Addr(first + 2).Bytes(c.Int(first + 3))
		details[copy(details[:len(details)-1], err.Error())] = 0
	case w == nil:
		c.SetErrno(errorFileNotFound)
	default:
		c.SetErrno(errorAlreadyExists * int32(vm.Bool(mayCreate && !created)))
		c.Return(t.newHandle(w))
	}
}

// findNamed needs the lock held. t owns a mutex that it creates, if that is asked for.
func (t *thread) findNamed(g *vm.Guest, name posix.MutexName, mayCreate, owned bool) (w *waitable, created bool, err error) {
	if known := t.named[name]; known != nil {
		return known, false, nil
	}
	w, created = &waitable{kind: mutex, name: name}, mayCreate
	if posix.SharesMutex(g, name) {
		w.shared, created, err = posix.OpenMutex(g, name, mayCreate, owned)
	}
	if w.shared == nil && !created {
		return nil, false, err
	}
	if created && owned {
		w.acquire(t)
	}
	t.named[name] = w
	return w, created, nil
}

func (w *waitable) isNamed() bool { return w.name.Base != "" }

// forgetIfUnused lets a name go once no handle and no owner is left.
func (s *scheduler) forgetIfUnused(w *waitable) {
	if w.isNamed() && w.handles == 0 && w.owner == nil && len(w.waits) == 0 {
		delete(s.named, w.name)
		if w.shared != nil {
			w.shared.Close()
		}
	}
}

// lockShared ends a wait that has just been given a mutex, and so may time out after all.
// It needs the lock held, and lets go of it meanwhile.
func (w *wait) lockShared(host *vm.Thread, timeout time.Duration) outcome {
	m := w.objects[0]
	var locked, abandoned bool
	var err error
	w.unlocked(host, func() { locked, abandoned, err = m.shared.Lock(timeout) })
	switch {
	case !locked:
		w.result = waitTimeout
		m.disown()
	case abandoned:
		w.result = waitAbandoned
	}
	if err != nil {
		return damaged
	}
	return satisfied
}
