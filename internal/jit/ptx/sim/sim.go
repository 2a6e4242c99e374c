// Package sim runs PTX text, so that tests can judge the back end without a GPU.
//
// It shares nothing with the compiler, and knows the part of PTX that the
// compiler writes. Where hardware forgives, it does not: a register that was
// never written, an access that is not aligned or leaves its variable, an address
// of the wrong state space, and threads that wait at different barriers are all
// errors. Memory that PTX leaves undefined holds rubbish.
package sim

import (
	"fmt"
	"slices"
)

// Machine is a loaded module and the global memory of its device.
type Machine struct {
	// StackBytes, if not 0, is the most that a thread's frames may take.
	StackBytes int

	functions      map[string]*function
	variables      map[string]*variable
	global, shared memory
}

// failure is what the parser and the threads panic with.
type failure struct{ error }

func failf(format string, args ...any) { panic(failure{fmt.Errorf(format, args...)}) }

// catch turns a failure into an error that says where it arose.
func catch(err *error, where func() string) {
	switch cause := recover().(type) {
	case nil:
	case failure:
		*err = fmt.Errorf("%s: %w", where(), cause.error)
	default:
		panic(cause)
	}
}

// Load parses a module and checks its types.
func Load(text string) (_ *Machine, err error) {
	m := &Machine{functions: map[string]*function{}, variables: map[string]*variable{}}
	p := &parser{Machine: m}
	defer catch(&err, func() string { return fmt.Sprint("line ", p.line) })
	p.parseModule(text)
	return m, nil
}

// Alloc returns the generic address of n new bytes of global memory, a multiple of 256.
func (m *Machine) Alloc(n int) uint64 { return windows[global] + m.global.add(global, n, 256) }

// Bytes returns the global memory at a generic address, which the caller may change.
func (m *Machine) Bytes(address uint64, n int) (data []byte, err error) {
	defer catch(&err, func() string { return "the host" })
	return m.global.bytes(global, address-windows[global], n), nil
}

// Global returns the generic address and the size of a visible variable.
func (m *Machine) Global(name string) (address uint64, size int, ok bool) {
	v := m.variables[name]
	if v == nil || v.space != global || !v.visible {
		return 0, 0, false
	}
	return windows[global] + v.address, v.size, true
}

// maxThreads is the size of the largest block.
const maxThreads = 1024

// Launch runs a kernel, one block after another. Params has the bytes of each parameter.
func (m *Machine) Launch(kernel string, grid, block [3]int, params [][]byte) error {
	fn := m.functions[kernel]
	if fn == nil || !fn.kernel {
		return fmt.Errorf("there is no kernel %s", kernel)
	}
	if slices.Min(grid[:]) < 1 || slices.Min(block[:]) < 1 || volume(block) > maxThreads {
		return fmt.Errorf("cannot launch %v blocks of %v threads", grid, block)
	}
	for i := range volume(grid) {
		if _, err := m.runBlock(fn, params, grid, block, i); err != nil {
			return err
		}
	}
	return nil
}

// Call runs a visible device function on one thread. The result is nil if the thread exits within it.
func (m *Machine) Call(function string, params [][]byte) (result []byte, err error) {
	fn := m.functions[function]
	if fn == nil || fn.kernel || !fn.visible {
		return nil, fmt.Errorf("there is no visible function %s", function)
	}
	one := [3]int{1, 1, 1}
	threads, err := m.runBlock(fn, params, one, one, 0)
	if err != nil {
		return nil, err
	}
	return threads[0].result, nil
}

func volume(size [3]int) int { return size[0] * size[1] * size[2] }

func coordinates(index int, size [3]int) [3]int {
	return [3]int{index % size[0], index / size[0] % size[1], index / size[0] / size[1]}
}
