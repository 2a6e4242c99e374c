// Package channel carries calls both ways between a parent and a child that it does not trust.
//
// A call and its reply make a conversation. Whoever serves a call may call back within it, so
// that nested calls stay on one goroutine in each process. Each side has a lane: a socket for one
// conversation at a time, which the caller reads itself, so that no other goroutine need wake.
// Conversations that find it taken share a third socket.
package channel

import (
	"context"
	"errors"
	"fmt"
	"math"
	"sync"
	"sync/atomic"

	"golang.org/x/time/rate"
)

// The sockets. A lane's number also stands for its side.
const (
	parentsLane = iota
	childsLane
	sharedSocket
	sockets
)

// Limits bound what the other side can make this one spend. Going past Rate
// makes it wait, and going past any other closes the channel.
type Limits struct {
	// Message bounds the bytes of one, both as it is sent and as it is decoded.
	Message int
	// Held bounds the bytes of all messages that are under way or being served.
	Held int
	// Talks bounds the conversations that it has open, and Nested the calls that it has within others.
	Talks, Nested int
	// Rate is the calls that are served in a second. Each 2 KiB of one, or of its reply, counts as another.
	Rate int
}

const bytesPerCall = 2 << 10

var unlimited = Limits{Message: math.MaxInt32, Held: math.MaxInt, Talks: math.MaxInt, Nested: math.MaxInt}

// The reasons for which a channel closes that are not the other side's bad messages.
var (
	ErrNesting = errors.New("calls are nested too deeply")
	ErrHandler = errors.New("a Go function that it called ended the goroutine")
)

// A Conn is one end of a channel. It is safe for use by many goroutines.
type Conn struct {
	side     uint32
	links    [sockets]*link
	handlers [math.MaxUint8 + 1]handler
	limits   Limits
	pace     *rate.Limiter // nil for any rate

	life  context.Context
	close context.CancelCauseFunc

	lane                sync.Mutex
	held, talks, nested atomic.Int64

	mu       sync.Mutex
	shared   map[uint32]*talk
	lastTalk uint32
	serving  map[uintptr]*talk // by goroutine
}

func newConn(side uint32, own [sockets]socket, limits Limits) *Conn {
	c := &Conn{side: side, limits: limits, lastTalk: side, shared: map[uint32]*talk{}, serving: map[uintptr]*talk{}}
	c.life, c.close = context.WithCancelCause(context.Background())
	for i, s := range own {
		c.links[i] = newLink(s, limits.Message)
	}
	if limits.Rate > 0 {
		c.pace = rate.NewLimiter(rate.Limit(limits.Rate), limits.Rate)
	}
	return c
}

// Listen starts to serve calls, and to take replies. Every handler must be set before.
func (c *Conn) Listen() {
	go c.serveLane(&talk{link: c.links[1-c.side]})
	go c.deliver()
}

// Close makes every call fail, with the first reason that it was given, and returns that.
func (c *Conn) Close(reason error) error {
	c.close(reason)
	for _, l := range c.links {
		l.socket.shut()
	}
	return context.Cause(c.life)
}

// Context is done once the channel is closed, and its cause is the reason.
func (c *Conn) Context() context.Context { return c.life }

// count changes what is in use, and closes the channel if that is then too much.
func (c *Conn) count(inUse *atomic.Int64, change, limit int, excess error) bool {
	if inUse.Add(int64(change)) > int64(limit) {
		_ = c.Close(excess)
	}
	return c.life.Err() == nil
}

var (
	errHeld      = errors.New("its calls hold too much of the host's memory")
	errTalks     = errors.New("it makes too many calls at once")
	errOutOfTurn = errors.New("a message came out of turn")
)

func (c *Conn) hold(bytes int) bool { return c.count(&c.held, bytes, c.limits.Held, errHeld) }

// pay waits until the rate allows a call of so many bytes.
func (c *Conn) pay(bytes int) {
	if c.pace == nil {
		return
	}
	_ = c.pace.WaitN(c.life, min(1+bytes/bytesPerCall, c.limits.Rate)) // it fails once the channel is closed
}

// serve answers a call, whose bytes are held.
func (c *Conn) serve(t *talk, call frame, nested bool) {
	defer c.hold(-len(call.data))
	h := c.handlers[call.op]
	if h.serve == nil || nested && !h.nests {
		_ = c.Close(errOutOfTurn)
		return
	}
	if h.nests && !nested {
		defer c.enter(t)()
	}
	returned := false
	defer func() {
		if r := recover(); r != nil {
			_ = c.Close(fmt.Errorf("panic in Go: %v", r))
		} else if !returned {
			_ = c.Close(ErrHandler)
		}
	}()
	h.serve(t, call)
	returned = true
}
