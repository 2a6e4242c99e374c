package compress

import (
	"hash"
	"sync"
)

const windowBytes = 1 << maxWindowBits

// An inflater is fed input and can stop anywhere in it, where Go's decompressors
// pull theirs and hold output back. Like zlib's, it stops only for a bit that has
// not arrived or a byte that has no room, so both report the end, or damage, in the same call.
type inflater struct {
	format format
	next   stage
	result status // ok until the stream ends or fails
	bitReader
	sum  hash.Hash32 // of a gzip header, and then of the output
	size uint32      // of the output

	gzipFlags int
	lastBlock bool
	remaining int // bytes of a header's field, a stored block or a match
	distance  int
	literal   byte

	literals, distances *prefixCode
	*workspace
	end, limit int // of the output in the window: where it has come to, and may go to
}

// A stage reads one part of a stream. It returns noProgress if it must be called
// again with more input or room, and ok to go on with whichever stage is next.
type stage func(*inflater) status

// A workspace is the bulk of an inflater. It needs no clearing between streams.
type workspace struct {
	codes dynamicCodes
	// window has the history that matches can reach, and then new output.
	window [2*windowBytes + overshoot]byte
}

var workspaces = sync.Pool{New: func() any { return new(workspace) }}

func newInflater(f format) *inflater {
	return &inflater{format: f, next: f.firstStage(), sum: f.newSum(), workspace: workspaces.Get().(*workspace)}
}

// Release lets another stream have the workspace.
func (z *inflater) Release() {
	workspaces.Put(z.workspace)
	z.workspace = nil
}

func (z *inflater) run(b *buffers, _ flushMode) status {
	z.in = b.in
	for z.result == ok {
		if z.end == 2*windowBytes {
			z.end = copy(z.window[:], z.window[windowBytes:z.end])
		}
		start := z.end
		z.limit = min(start+len(b.out), 2*windowBytes)
		z.result = z.next(z)
		z.deliver(b, z.window[start:z.end])
	}
	b.in, z.in = z.in, nil
	if z.result == noProgress {
		z.result = ok
	}
	return z.result
}

func (z *inflater) deliver(b *buffers, output []byte) {
	if len(output) == 0 {
		return
	}
	b.out = b.out[copy(b.out, output):]
	z.size += uint32(len(output))
	if z.sum != nil {
		z.sum.Write(output)
	}
}

func (z *inflater) then(next stage) status {
	z.next = next
	return ok
}

// require goes on to next, unless the stream has proved damaged.
func (z *inflater) require(holds bool, next stage) status {
	if !holds {
		return dataError
	}
	return z.then(next)
}
