package gpu_test

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"sync"
	"testing"

	"github.com/ebitengine/purego"

	"github.com/ilk/ilk/gpu"
	"github.com/ilk/ilk/internal/jit/ptx"
	"github.com/ilk/ilk/internal/jit/ptx/sim"
	"github.com/ilk/ilk/internal/native"
)

// mock has the layout of the variable in testdata/libcuda.c.
type mock struct {
	cards, major, maxThreads, stackBytes   int64
	retained, modules, pushed, waits, held int64

	failing   [32]byte
	failure   int64
	complaint [128]byte
	launch    uintptr
	memory    [64]allocation
}

type allocation struct {
	address uint64
	host    native.Addr
	bytes   int
}

func (m *mock) fail(function string, code int64) {
	m.failing, m.failure = [32]byte{}, code
	copy(m.failing[:], function)
}

// allocations counts buffers and modules.
func (m *mock) allocations() int {
	return len(slices.DeleteFunc(slices.Clone(m.memory[:]), func(a allocation) bool { return a.host == 0 }))
}

var mockLibrary = sync.OnceValues(func() ([]byte, error) {
	dir, err := os.MkdirTemp("", "libcuda")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	path := filepath.Join(dir, "libcuda.so")
	if out, err := exec.Command("cc", "-shared", "-fPIC", "-o", path, "testdata/libcuda.c").CombinedOutput(); err != nil {
		return nil, fmt.Errorf("%w\n%s", err, out)
	}
	return os.ReadFile(path)
})

// installMock makes a fresh copy of the mock the driver. The test must keep its rules and leave nothing behind.
func installMock(t testing.TB) *mock {
	if _, err := exec.LookPath("cc"); err != nil {
		t.Skip(err)
	}
	r, path := rig{TB: t}, filepath.Join(t.TempDir(), "libcuda.so.1")
	data, err := mockLibrary()
	r.must(err)
	r.must(os.WriteFile(path, data, 0o755))
	library, err := purego.Dlopen(path, purego.RTLD_NOW)
	r.must(err)
	state, err := purego.Dlsym(library, "mock")
	r.must(err)
	m := native.At[mock](native.Addr(state))
	m.launch = purego.NewCallback(func(text, name, sizes, params native.Addr, fault uint64) int32 {
		if err := m.simulate(text.CString(), name.CString(), native.At[[6]uint32](sizes), params, fault); err != nil {
			t.Log(err)
			return 1
		}
		return 0
	})
	gpu.UseDriver(t, path)
	t.Cleanup(func() {
		if complaint := bytes.TrimRight(m.complaint[:], "\x00"); len(complaint) > 0 {
			t.Errorf("%s", complaint)
		}
		if m.retained != 0 || m.pushed != 0 || m.modules != 0 || m.allocations() != 0 {
			t.Errorf("left %d contexts retained and %d current, %d modules and %d allocations", m.retained, m.pushed, m.modules, m.allocations())
		}
	})
	return m
}

func onMock(t testing.TB) rig {
	installMock(t)
	return open(t, gpu.Config{})
}

var (
	entryPattern = regexp.MustCompile(`\.entry \S+\((.*)\)`)
	paramPattern = regexp.MustCompile(`\.[bsuf](\d+) [^\[,]+(?:\[(\d+)\])?`)
)

// paramSizes reads the kernel's declaration, as the driver does.
func paramSizes(text string) (sizes []int) {
	for _, match := range paramPattern.FindAllStringSubmatch(entryPattern.FindStringSubmatch(text)[1], -1) {
		bits, _ := strconv.Atoi(match[1])
		count, _ := strconv.Atoi(match[2])
		sizes = append(sizes, bits/8*max(count, 1))
	}
	return sizes
}

// simulate runs a launch in the PTX interpreter, on copies of the memory that it is given.
func (m *mock) simulate(text, name string, sizes *[6]uint32, list native.Addr, fault uint64) error {
	machine, err := sim.Load(text)
	if err != nil {
		return err
	}
	var lent [][2][]byte
	lend := func(a allocation, at uint64) {
		inside, _ := machine.Bytes(at, a.bytes)
		copy(inside, a.host.Bytes(a.bytes))
		lent = append(lent, [2][]byte{a.host.Bytes(a.bytes), inside})
	}
	var params [][]byte
	for i, size := range paramSizes(text) {
		params = append(params, slices.Clone(list.Add(8*i).Load().Bytes(size)))
	}
	for _, a := range m.memory {
		if a.address == fault {
			record, _, _ := machine.Global(ptx.FaultName)
			lend(a, record)
		}
		for _, param := range params {
			if a.host != 0 && len(param) >= 8 && binary.LittleEndian.Uint64(param) == a.address {
				at := machine.Alloc(a.bytes)
				binary.LittleEndian.PutUint64(param, at)
				lend(a, at)
			}
		}
	}
	dim := func(s []uint32) [3]int { return [3]int{int(s[0]), int(s[1]), int(s[2])} }
	machine.StackBytes = int(m.stackBytes)
	err = machine.Launch(name, dim(sizes[:3]), dim(sizes[3:]), params)
	for _, pair := range lent {
		copy(pair[0], pair[1])
	}
	return err
}
