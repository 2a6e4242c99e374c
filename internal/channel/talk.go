package channel

import (
	"context"

	"github.com/ilk/ilk/internal/native"
)

// A talk is a conversation. The two sides take turns in it.
type talk struct {
	link *link
	// These are for the shared socket. The lowest bit of id is the side that began.
	id    uint32
	inbox chan frame
}

// begin returns a conversation for a call. One that is fresh must be ended.
func (c *Conn) begin(nests bool) (t *talk, fresh bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if outer := c.serving[native.Goroutine()]; nests && outer != nil {
		return outer, false
	}
	if c.lane.TryLock() {
		return &talk{link: c.links[c.side]}, true
	}
	c.lastTalk += 2
	for c.shared[c.lastTalk] != nil {
		c.lastTalk += 2
	}
	return c.share(c.lastTalk), true
}

func (c *Conn) share(id uint32) *talk {
	t := &talk{c.links[sharedSocket], id, make(chan frame, 1)}
	c.shared[id] = t
	return t
}

func (c *Conn) end(t *talk) {
	if t.inbox == nil {
		c.lane.Unlock()
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	delete(c.shared, t.id)
}

// enter makes this goroutine's calls part of t, until it leaves.
func (c *Conn) enter(t *talk) (leave func()) {
	goroutine := native.Goroutine()
	c.mu.Lock()
	defer c.mu.Unlock()
	c.serving[goroutine] = t
	return func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		delete(c.serving, goroutine)
	}
}

// receive reads a frame. Its bytes are held until it has been dealt with.
func (c *Conn) receive(l *link) (frame, error) {
	f, err := l.receive()
	if err != nil {
		return f, c.Close(err)
	}
	c.hold(len(f.data))
	if f.op != replyOp {
		c.pay(len(f.data))
	}
	return f, context.Cause(c.life)
}

func (c *Conn) next(t *talk) (frame, error) {
	if t.inbox == nil {
		return c.receive(t.link)
	}
	select {
	case f := <-t.inbox:
		return f, nil
	case <-c.life.Done():
		return frame{}, context.Cause(c.life)
	}
}

// awaitReply serves the calls that come first.
func (c *Conn) awaitReply(t *talk, nests, fresh bool) (frame, error) {
	for {
		f, err := c.next(t)
		if err != nil || f.op == replyOp {
			return f, err
		}
		if !nests {
			return f, c.Close(errOutOfTurn)
		}
		if fresh {
			defer c.enter(t)()
			fresh = false
		}
		if c.count(&c.nested, 1, c.limits.Nested, ErrNesting) {
			c.serve(t, f, true)
		}
		c.nested.Add(-1)
	}
}

func (c *Conn) serveLane(t *talk) {
	for {
		f, err := c.receive(t.link)
		if err != nil {
			return
		}
		c.serve(t, f, false)
	}
}

// deliver hands each frame of the shared socket to its conversation.
func (c *Conn) deliver() {
	for {
		f, err := c.receive(c.links[sharedSocket])
		if err != nil {
			return
		}
		t, fresh := c.talkOf(f)
		switch {
		case t == nil || len(t.inbox) > 0:
			_ = c.Close(errOutOfTurn)
		case !fresh:
			t.inbox <- f
		case c.count(&c.talks, 1, c.limits.Talks, errTalks):
			go func() {
				c.serve(t, f, false)
				c.end(t)
				c.talks.Add(-1)
			}()
		}
	}
}

// talkOf returns nil for a frame that is part of no conversation, and cannot begin one.
func (c *Conn) talkOf(f frame) (t *talk, fresh bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	t = c.shared[f.talk]
	if t != nil || f.talk&1 == c.side || f.op == replyOp {
		return t, false
	}
	return c.share(f.talk), true
}
