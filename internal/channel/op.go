package channel

import "os"

// An Op is a kind of call.
type Op[Call, Reply any] struct {
	// Number tells it from the others that go the same way. It is not zero.
	Number byte
	// Nests says that it is part of the conversation that its caller is serving, if there is one, and that
	// calls which its handler makes are part of its own. Any other is a conversation by itself.
	Nests bool
	// AtOnce, if it is not zero, is how many of these are served at a time. The rest wait.
	AtOnce int
}

type handler struct {
	serve func(*talk, frame)
	nests bool
}

// Call returns an error only if the channel is closed.
func (op Op[Call, Reply]) Call(c *Conn, call Call) (Reply, error) {
	reply, _, err := op.CallForFile(c, call)
	return reply, err
}

// CallForFile is Call for the child, which also gets the descriptor that came with the reply.
func (op Op[Call, Reply]) CallForFile(c *Conn, call Call) (reply Reply, file int, err error) {
	t, fresh := c.begin(op.Nests)
	if fresh {
		defer c.end(t)
	}
	if err := t.link.send(encode(t.id, op.Number, &call, false), nil); err != nil {
		return reply, NoFile, c.Close(err)
	}
	f, err := c.awaitReply(t, op.Nests, fresh)
	if err == nil {
		_, err = decode(f.data, &reply, c.limits.Message)
		c.hold(-len(f.data))
	}
	if err != nil {
		return *new(Reply), NoFile, c.Close(err)
	}
	return reply, f.file, nil
}

// Handle has f serve these calls. If it panics or ends its goroutine, the channel closes.
func (op Op[Call, Reply]) Handle(c *Conn, f func(Call) Reply) {
	op.HandleWithFile(c, func(call Call) (Reply, *os.File) { return f(call), nil })
}

// HandleWithFile is Handle for the parent, which may send a file too. That is then closed.
func (op Op[Call, Reply]) HandleWithFile(c *Conn, f func(Call) (Reply, *os.File)) {
	turns := make(chan struct{}, op.AtOnce)
	c.handlers[op.Number] = handler{nests: op.Nests, serve: func(t *talk, in frame) {
		if op.AtOnce > 0 {
			select {
			case turns <- struct{}{}:
				defer func() { <-turns }()
			case <-c.life.Done(): // whoever has the turn may never return
				return
			}
		}
		var call Call
		used, err := decode(in.data, &call, c.limits.Message)
		if err != nil {
			_ = c.Close(err)
		}
		defer c.hold(-used)
		if !c.hold(used) {
			return
		}
		reply, file := f(call)
		c.reply(t, encode(t.id, replyOp, &reply, file != nil), file)
	}}
}

func (c *Conn) reply(t *talk, encoded []byte, file *os.File) {
	c.hold(len(encoded))
	err := t.link.send(encoded, file)
	c.hold(-len(encoded))
	_ = file.Close() // it may be nil
	if err != nil {
		_ = c.Close(err)
	} else if len(encoded) >= bytesPerCall {
		c.pay(len(encoded))
	}
}
