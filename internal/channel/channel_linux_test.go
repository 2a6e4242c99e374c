package channel

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"io"
	"os"
	"reflect"
	"runtime"
	"strings"
	"sync"
	"testing"

	"golang.org/x/sys/unix"
	"pgregory.net/rapid"

	"github.com/ilk/ilk/internal/native"
)

var testLimits = Limits{Message: 1 << 20, Held: 4 << 20, Talks: 100, Nested: 100}

// pair returns both ends of a channel, neither of which listens yet.
func pair(t *testing.T, limits Limits) (parent, child *Conn) {
	parent, inherited, err := Pair(limits)
	if err != nil {
		t.Fatal(err)
	}
	var own [sockets]socket
	for i, file := range inherited {
		fd, err := unix.Dup(int(file.Fd()))
		if err != nil {
			t.Fatal(err)
		}
		file.Close()
		own[i] = &receivingSocket{unixSocket: newSocket(fd, true)}
	}
	child = newConn(childsLane, own, unlimited)
	t.Cleanup(func() { _, _ = parent.Close(io.EOF), child.Close(io.EOF) })
	return parent, child
}

type tree struct {
	Flag   bool
	Small  int8
	Large  uint64
	Text   string
	Data   []byte
	Pair   [2]int
	Leaves []struct{ Name string }
	Next   *tree
}

func TestMessagesComeBack(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		sent := rapid.Make[tree]().Draw(t, "message")
		data := appendValue(nil, reflect.ValueOf(sent))
		var got tree
		if _, err := decode(data, &got, 1<<30); err != nil {
			t.Fatal(err)
		}
		if got.Small != sent.Small || got.Pair != sent.Pair || !bytes.Equal(appendValue(nil, reflect.ValueOf(got)), data) {
			t.Fatalf("got %+v", got)
		}
		if _, err := decode(data[:len(data)-1], new(tree), 1<<30); err == nil {
			t.Fatal("a message that was cut short was taken")
		}
	})
}

var countDown = Op[int, int]{Number: 1, Nests: true}

func TestNestedCallsKeepTheirGoroutines(t *testing.T) {
	const callers, depth = 8, 10
	parent, child := pair(t, testLimits)
	for _, c := range []*Conn{parent, child} {
		var seen sync.Map // the goroutine for each caller
		countDown.Handle(c, func(n int) int {
			if first, _ := seen.LoadOrStore(n/100, native.Goroutine()); first != native.Goroutine() {
				t.Errorf("call %d is on another goroutine", n)
			}
			if n%100 == 0 {
				return 0
			}
			below, _ := countDown.Call(c, n-1)
			return below + 1
		})
		c.Listen()
	}
	var all sync.WaitGroup
	for caller := range callers {
		all.Go(func() {
			if got, err := countDown.Call(parent, 100*caller+depth); got != depth || err != nil {
				t.Errorf("got %d, %v", got, err)
			}
		})
	}
	all.Wait()
}

func TestFilesGoToTheChild(t *testing.T) {
	parent, child := pair(t, testLimits)
	open := Op[string, []byte]{Number: 1}
	open.HandleWithFile(parent, func(text string) ([]byte, *os.File) {
		r, w, _ := os.Pipe()
		defer w.Close()
		_, _ = w.WriteString(text)
		return make([]byte, 300<<10), r
	})
	parent.Listen()
	child.Listen()
	var all sync.WaitGroup
	for _, text := range strings.Fields("one two three four five") {
		all.Go(func() {
			_, fd, err := open.CallForFile(child, text)
			file := os.NewFile(uintptr(fd), "")
			defer file.Close()
			if got, _ := io.ReadAll(file); string(got) != text {
				t.Errorf("got %q, %v for %q", got, err, text)
			}
		})
	}
	all.Wait()
}

func TestBadChildren(t *testing.T) {
	wait, grow, fail := Op[[]byte, bool]{Number: 2}, Op[tree, bool]{Number: 3}, Op[bool, bool]{Number: 4}
	each := func(n int, frame func(talk uint32) []byte) (frames []byte) {
		for i := range n {
			frames = append(frames, frame(uint32(2*i+1))...)
		}
		return frames
	}
	waiting := func(size int) func(uint32) []byte {
		return func(talk uint32) []byte { return encode(talk, wait.Number, new(make([]byte, size)), false) }
	}
	deep := new(tree)
	for range maxDepth + 1 {
		deep = &tree{Next: deep}
	}
	for name, c := range map[string]struct {
		sent []byte
		want string
	}{
		"huge":          {append(binary.LittleEndian.AppendUint32(nil, 1<<31), 1, 0, 0, 0, 2, 0), "over the limit"},
		"deep":          {encode(1, grow.Number, deep, false), errTooDeep.Error()},
		"swelling":      {encode(1, grow.Number, &tree{Leaves: make([]struct{ Name string }, 100_000)}, false), errTooLarge.Error()},
		"wrong type":    {encode(1, grow.Number, new("text"), false), errMalformed.Error()},
		"unknown call":  {encode(1, 99, new(true), false), errOutOfTurn.Error()},
		"unasked reply": {encode(1, replyOp, new(true), false), errOutOfTurn.Error()},
		"parent's talk": {encode(2, wait.Number, new([]byte), false), errOutOfTurn.Error()},
		"many calls":    {each(101, waiting(0)), errTalks.Error()},
		"large calls":   {each(5, waiting(1<<20-10)), errHeld.Error()},
		"large replies": {each(5, func(talk uint32) []byte {
			return append(waiting(0)(talk), encode(talk, replyOp, new(make([]byte, 1<<20-10)), false)...)
		}), errHeld.Error()},
		"panic":  {encode(1, fail.Number, new(true), false), "panic in Go: asked to"},
		"Goexit": {encode(1, fail.Number, new(false), false), ErrHandler.Error()},
	} {
		t.Run(name, func(t *testing.T) {
			parent, child := pair(t, testLimits)
			wait.Handle(parent, func([]byte) bool { <-parent.Context().Done(); return true })
			grow.Handle(parent, func(tree) bool { return true })
			fail.Handle(parent, func(panics bool) bool {
				if !panics {
					runtime.Goexit()
				}
				panic("asked to")
			})
			parent.Listen()
			_ = child.links[sharedSocket].send(c.sent, nil) // the parent may hang up first
			<-parent.Context().Done()
			if got := context.Cause(parent.Context()); !strings.Contains(got.Error(), c.want) {
				t.Errorf("got %v, want %s", got, c.want)
			}
		})
	}
}

func TestEndlessNesting(t *testing.T) {
	parent, child := pair(t, testLimits)
	for _, c := range []*Conn{parent, child} {
		countDown.Handle(c, func(int) int { n, _ := countDown.Call(c, 0); return n })
		c.Listen()
	}
	if _, err := countDown.Call(parent, 0); !errors.Is(err, ErrNesting) {
		t.Errorf("got %v", err)
	}
}

func TestLargeCallsUseUpTheRate(t *testing.T) {
	limits := testLimits
	limits.Rate = 10
	parent, child := pair(t, limits)
	take := Op[[]byte, int]{Number: 1}
	take.Handle(parent, func([]byte) int { return int(parent.pace.Tokens()) })
	parent.Listen()
	child.Listen()
	if left, err := take.Call(child, make([]byte, 9*bytesPerCall)); err != nil || left >= limits.Rate {
		t.Errorf("%d calls are left of %d: %v", left, limits.Rate, err)
	}
}
