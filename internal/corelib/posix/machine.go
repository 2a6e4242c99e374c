package posix

import (
	"crypto/rand"
	"os"
	"strings"
	"time"

	"github.com/ilk/ilk/internal/ilgen"
	"github.com/ilk/ilk/internal/native"
	"github.com/ilk/ilk/internal/target"
	"github.com/ilk/ilk/internal/types"
	"github.com/ilk/ilk/internal/vm"
)

var processStart = time.Now()

// bindMachine adds clocks, randomness, and facts about the machine.
func bindMachine(l library) {
	const wallClock, steadyClock, coarseClock = 0, 1, 6
	l.IL("::"+prefix+"GetSystemTimeAsTicks", readClock(wallClock, 100*time.Nanosecond))
	l.IL("::"+prefix+"GetTimestamp", readClock(steadyClock, time.Nanosecond))
	l.IL("::"+prefix+"GetLowResolutionTimestamp", readClock(coarseClock, time.Millisecond))
	l.plain("GetCpuUtilization", cpuUtilization)
	random := func(c *vm.Call) { _, _ = rand.Read(c.Addr(0).Bytes(c.Int(1))) } // it never fails
	l.plain("GetNonCryptographicallySecureRandomBytes", random)
	l.plain("GetCryptographicallySecureRandomBytes", random)

	const unknownProcessor = -1
	l.Constant("::"+prefix+"GetOSArchitecture", target.ProcessorArchitecture)
	l.Constant("::"+prefix+"SchedGetCpu", unknownProcessor) // the library then goes by thread
	l.plain("SysConf", func(c *vm.Call) {
		const clockTicks, ticksPerSecond = 1, 100
		if c.Int(0) == clockTicks {
			c.ReturnInt(ticksPerSecond)
		} else {
			c.ReturnInt(os.Getpagesize())
		}
	})
	l.plain("GetUnixRelease", func(c *vm.Call) { c.Return(processOf(c).memory.copyString(kernelName()[1])) })
	l.plain("GetUnixVersion", func(c *vm.Call) {
		version, capacity := strings.Join(kernelName(), " "), native.At[int32](c.Addr(1))
		if !putString(c.Addr(0), int(*capacity), version) {
			*capacity = int32(len(version) + 1)
			c.ReturnInt(-1)
		}
	})
	l.call("GetHostName", func(c *vm.Call, p *process) (int, error) {
		name, err := "localhost", error(nil)
		if p.knowsMachine() {
			name, err = hostName()
		}
		putString(c.Addr(0), c.Int(1), name)
		return 0, err
	})

	// Debug and Trace write here, always with the format "%s". An embedded guest is not granted the system's log.
	l.call("SysLog", func(c *vm.Call, p *process) (int, error) {
		if p.System.Own {
			logToSystem(c.Int(0), c.Addr(2).CString())
		}
		return 0, nil
	})

	l.plain("GetPid", func(c *vm.Call) { c.ReturnInt(os.Getpid()) })
	l.plain("GetProcessPath", func(c *vm.Call) {
		if path, err := os.Executable(); err == nil && processOf(c).reaches(path) {
			c.Return(processOf(c).memory.copyString(path))
		}
	})
}

// knowsMachine reports whether the guest may learn the machine's names.
func (p *process) knowsMachine() bool { return p.System.Network != nil }

// reaches reports whether the guest could run or open a file of the host's.
func (p *process) reaches(path string) bool {
	if p.System.Files == nil || p.System.Processes != nil {
		return p.System.Processes != nil
	}
	_, err := p.System.Files.Stat(path)
	return err == nil
}

// readClock stays in native code, since programs read clocks in their hot loops.
func readClock(clock int, unit time.Duration) func(*vm.Guest, *types.Method, *ilgen.Builder) {
	return func(g *vm.Guest, m *types.Method, code *ilgen.Builder) {
		known := &g.Loader.Known
		read := g.NewRoutine(m.Owner, "<Clock>", g.Loader.NewSignature(nil, known.Int64, known.IntPtr, known.Int32),
			func(s *native.Stubs) native.Addr { return s.Clock })
		code.Emit("ldsfld $function; ldc.i4 $clock; call $read; ldc.i8 $unit; div; ret", ilgen.Named{
			"function": g.Address("ClockFunction", native.ClockFunction()), "clock": clock, "read": read, "unit": int64(unit),
		})
	}
}

// cpuUtilization returns the percentage of one processor used since the call that left its figures.
func cpuUtilization(c *vm.Call) {
	type sample struct{ now, kernel, user time.Duration }
	last, next := native.At[sample](c.Addr(0)), sample{now: time.Since(processStart)}
	next.kernel, next.user = processorTime()
	if elapsed := next.now - last.now; elapsed > 0 {
		c.ReturnFloat64(100 * float64(next.kernel-last.kernel+next.user-last.user) / float64(elapsed))
	}
	*last = next
}
