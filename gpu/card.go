package gpu

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"runtime"

	"github.com/ilk/ilk/internal/host"
	"github.com/ilk/ilk/internal/jit/ptx"
	"github.com/ilk/ilk/internal/native"
)

// minComputeMajor is the oldest generation that the PTX is written for, Volta.
const minComputeMajor = 7

// card is an NVIDIA GPU as a backend. It uses the primary context, which it
// shares with any other user of the card in the process.
type card struct {
	cuda    *driver
	device  int32
	context handle
	model   string
}

func openCard(number int) (backend, error) {
	cuda, err := loadDriver()
	c := &card{cuda: cuda}
	if err == nil {
		err = c.find(number)
	}
	if err == nil {
		err = cuda.check(cuda.RetainContext(&c.context, c.device), "opening "+c.model)
	}
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrUnavailable, err)
	}
	return c, nil
}

func (c *card) find(number int) error {
	cuda := c.cuda
	var count, major, minor int32
	r := cuda.Init(0)
	if r == success {
		r = cuda.DeviceCount(&count)
	}
	switch {
	case r == errorNoDevice, r == success && count == 0:
		return errors.New("NVIDIA's driver finds no card")
	case r != success:
		return cuda.check(r, "starting NVIDIA's driver")
	case number < 0 || number >= int(count):
		return fmt.Errorf("there is no card %d: NVIDIA's driver finds %d", number, count)
	}
	name := make([]byte, 256)
	if r = cuda.Device(&c.device, int32(number)); r == success {
		r = cmp.Or(cuda.DeviceName(&name[0], int32(len(name)), c.device),
			cuda.DeviceAttribute(&major, attributeComputeMajor, c.device), cuda.DeviceAttribute(&minor, attributeComputeMinor, c.device))
	}
	if c.model = textOf(name); r == success && major < minComputeMajor {
		return fmt.Errorf("%s has compute capability %d.%d, and kernels need %d.0", c.model, major, minor, minComputeMajor)
	}
	return cuda.check(r, fmt.Sprintf("asking about card %d", number))
}

func textOf(terminated []byte) string {
	text, _, _ := bytes.Cut(terminated, []byte{0})
	return string(bytes.TrimSpace(text))
}

// call runs f with the context current. That is a property of an OS thread, whose earlier context comes back afterwards.
func (c *card) call(doing string, f func() result) error {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	r := c.cuda.PushContext(c.context)
	if r == success {
		r = f()
		r = cmp.Or(r, c.cuda.PopContext(new(handle)))
	}
	return c.cuda.check(r, doing)
}

// pin keeps b, which must not be empty, where it is for the driver, and returns its address.
func pin(pinner *runtime.Pinner, b []byte) native.Addr {
	pinner.Pin(&b[0])
	return native.AddrOf(&b[0])
}

func (c *card) name() string { return c.model }
func (c *card) stop(error)   {}
func (c *card) wait() error  { return c.call("a kernel crashed", c.cuda.Synchronize) }

func (c *card) close() error {
	return c.cuda.check(c.cuda.ReleaseContext(c.device), "closing "+c.model)
}

func (c *card) alloc(bytes int) (memory, error) {
	var address uint64
	err := c.call(fmt.Sprintf("allocating %d bytes", bytes), func() result {
		r := c.cuda.Alloc(&address, uint64(bytes))
		if r != success {
			return r
		}
		if r = c.cuda.Fill(address, 0, uint64(bytes)); r != success {
			c.cuda.Free(address)
		}
		return r
	})
	return memory{address, bytes}, err
}

func (c *card) free(m memory) error {
	return c.call("freeing a buffer", func() result { return c.cuda.Free(m.address) })
}

func (c *card) write(to uint64, from []byte) error {
	var pinner runtime.Pinner
	defer pinner.Unpin()
	pin(&pinner, from)
	return c.call("copying to the card", func() result { return c.cuda.CopyIn(to, &from[0], uint64(len(from))) })
}

func (c *card) read(to []byte, from uint64) error {
	var pinner runtime.Pinner
	defer pinner.Unpin()
	pin(&pinner, to)
	return c.call("copying from the card", func() result { return c.cuda.CopyOut(&to[0], from, uint64(len(to))) })
}

func (c *card) copy(to, from memory) error {
	return c.call("copying on the card", func() result { return c.cuda.CopyWithin(to.address, from.address, uint64(to.bytes)) })
}

type cardKernel struct {
	*card
	program *host.Program // whose methods the module's sites name
	code    *ptx.Module

	module, function handle
	faultRecord      uint64
	maxThreads       int32
}

func (c *card) load(file host.File, opts host.Options, method string) (loaded, *signature, error) {
	program, err := host.Open(file, opts)
	if err != nil {
		return nil, nil, err
	}
	k := &cardKernel{card: c, program: program}
	var sig *signature
	if k.code, sig, err = compile(program, method); err == nil {
		err = k.loadModule(method)
	}
	if err != nil {
		program.Close()
		return nil, nil, err
	}
	if err := c.call("loading "+method, k.link); err != nil {
		return nil, nil, errors.Join(err, k.unload())
	}
	return k, sig, nil
}

// loadModule has the driver compile the PTX for this card.
func (k *cardKernel) loadModule(method string) error {
	var pinner runtime.Pinner
	defer pinner.Unpin()
	log := make([]byte, 16<<10)
	options, values := []int32{jitErrorLog, jitErrorLogBytes}, []native.Addr{pin(&pinner, log), native.Addr(len(log))}
	err := k.call("loading "+method, func() result {
		return k.cuda.LoadModule(&k.module, k.code.Text, uint32(len(options)), &options[0], &values[0])
	})
	if text := textOf(log); err != nil && text != "" {
		return fmt.Errorf("%w\n%s", err, text)
	}
	return err
}

// link finds what a launch needs in the module, and gives a kernel that recurses its stack.
func (k *cardKernel) link() result {
	cuda, entry := k.cuda, k.code.Entries[0]
	if r := cuda.Function(&k.function, k.module, entry.Name); r != success {
		return r
	}
	var stackBytes uint64
	r := cmp.Or(cuda.Global(&k.faultRecord, new(uint64), k.module, ptx.FaultName),
		cuda.FunctionAttribute(&k.maxThreads, functionMaxThreads, k.function), cuda.Limit(&stackBytes, limitStackBytes))
	if r == success && stackBytes < uint64(entry.StackBytes) {
		r = cuda.SetLimit(limitStackBytes, uint64(entry.StackBytes))
	}
	return r
}

func (k *cardKernel) start(grid, block [3]int, params []byte) error {
	entry := &k.code.Entries[0]
	if threads := block[0] * block[1] * block[2]; threads > int(k.maxThreads) {
		return fmt.Errorf("%s has registers for %d threads of %s in a block, not %d", k.model, k.maxThreads, entry.Method, threads)
	}
	// The driver copies the arguments before it returns.
	var pinner runtime.Pinner
	defer pinner.Unpin()
	var list *native.Addr
	if len(entry.Params) > 0 {
		base, addresses := pin(&pinner, params), make([]native.Addr, len(entry.Params))
		for i, p := range entry.Params {
			addresses[i] = base.Add(p.Offset)
		}
		list = &addresses[0]
	}
	return k.call("launching a kernel", func() result {
		return k.cuda.Launch(k.function, uint32(grid[0]), uint32(grid[1]), uint32(grid[2]),
			uint32(block[0]), uint32(block[1]), uint32(block[2]), 0, 0, list, nil)
	})
}

func (k *cardKernel) takeFailure() (failure, err error) {
	if len(k.code.Sites) == 0 {
		return nil, nil
	}
	record := make([]byte, ptx.FaultBytes)
	if err := k.read(record, k.faultRecord); err != nil {
		return nil, err
	}
	fault := k.code.Fault(record)
	if fault == nil {
		return nil, nil
	}
	return detach(fault), k.call("clearing a fault", func() result { return k.cuda.Fill(k.faultRecord, 0, ptx.FaultBytes) })
}

func (k *cardKernel) unload() error {
	k.program.Close()
	return k.call("unloading a kernel", func() result { return k.cuda.UnloadModule(k.module) })
}
