package confine

import (
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"
	"sync"
	"time"

	"golang.org/x/sys/unix"
)

const watchInterval = 4 * time.Millisecond

// watched holds the judge of each process. One goroutine serves them all, while there are any.
var watched struct {
	mu      sync.Mutex
	judges  map[*Process]func(Usage) error
	running bool
}

func watch(p *Process, judge func(Usage) error) {
	watched.mu.Lock()
	defer watched.mu.Unlock()
	if !watched.running {
		watched.running, watched.judges = true, map[*Process]func(Usage) error{}
		go func() {
			for judgeAll() {
				time.Sleep(watchInterval)
			}
		}()
	}
	watched.judges[p] = judge
}

func unwatch(p *Process) {
	watched.mu.Lock()
	defer watched.mu.Unlock()
	delete(watched.judges, p)
}

func judgeAll() (more bool) {
	watched.mu.Lock()
	defer watched.mu.Unlock()
	for p, judge := range watched.judges {
		err := p.meter.update()
		if err != nil {
			p.Kill(nil)
			continue
		}
		err = judge(p.meter.usage)
		if err != nil {
			p.Kill(err)
		}
	}
	watched.running = len(watched.judges) > 0
	return watched.running
}

// A meter measures a process from outside.
type meter struct {
	clock          int32
	status, memory *os.File
	usage          Usage
	text           [8 << 10]byte
}

func (m *meter) open(pid int) (err error) {
	const scheduledTime = 2
	m.clock = ^int32(pid)<<3 | scheduledTime
	dir := "/proc/" + strconv.Itoa(pid)
	m.status, err = os.Open(dir + "/status")
	if err != nil {
		return fmt.Errorf("the limits need /proc: %w", err)
	}
	_ = os.WriteFile(dir+"/oom_score_adj", []byte("1000"), 0) // only a preference, for when the machine runs out
	return nil
}

// errUnmeasured is for a process whose first thread has ended, which hides its memory.
var errUnmeasured = errors.New("the process cannot be measured")

// update reads little of a process that has not run, since that cannot have grown.
func (m *meter) update() error {
	var now unix.Timespec
	if err := unix.ClockGettime(m.clock, &now); err != nil || time.Duration(now.Nano()) == m.usage.CPU {
		return err
	}
	var file unix.Stat_t
	if err := unix.Fstat(int(m.memory.Fd()), &file); err != nil {
		return err
	}
	n, _ := m.status.ReadAt(m.text[:], 0) // a failure leaves no fields
	status := string(m.text[:n])
	if !strings.Contains(status, "\nRssAnon:") {
		return errUnmeasured
	}
	const blockBytes = 512
	kibibytes := field(status, "RssAnon") + field(status, "VmSwap") + field(status, "VmPTE")
	m.usage = Usage{Memory: kibibytes<<10 + int(file.Blocks)*blockBytes, Threads: field(status, "Threads"), CPU: time.Duration(now.Nano())}
	return nil
}

func field(status, name string) int {
	_, rest, _ := strings.Cut(status, "\n"+name+":")
	line, _, _ := strings.Cut(rest, "\n")
	n, _ := strconv.Atoi(strings.TrimSpace(strings.TrimSuffix(line, "kB")))
	return n
}
