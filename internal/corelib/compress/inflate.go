package compress

import (
	"errors"
	"io"
	"iter"
	"runtime/debug"
)

// An inflater turns Go's decompressor, which pulls its input, into zlib's, which
// is fed: decoding runs in a coroutine that yields whenever a buffer runs out.
//
// Go's decompressor gives up its output at each flush point, each 32 KiB and the
// end, so a stream that is cut short elsewhere gives less than it does in zlib.
type inflater struct {
	format format
	buffers
	result status

	resume func() (struct{}, bool)
	stop   func()
	yield  func(struct{}) bool
}

func (z *inflater) run(b *buffers, _ flushMode) status {
	if z.resume == nil {
		z.resume, z.stop = iter.Pull(z.decodeAll)
	}
	z.buffers = *b
	z.resume()
	*b, z.buffers = z.buffers, buffers{}
	return z.result
}

func (z *inflater) decodeAll(yield func(struct{}) bool) {
	debug.SetPanicOnFault(true) // the buffers are the guest's
	z.yield = yield
	switch err := decode(z.format, z, z); {
	case err == nil:
		z.result = streamEnd
	case errors.Is(err, errDictionary):
		z.result = needsDict
	default:
		z.result = dataError
	}
}

// Release ends the coroutine.
func (z *inflater) Release() {
	if z.stop != nil {
		z.stop()
	}
}

// await yields until a buffer is not empty.
func (z *inflater) await(buffer *[]byte) error {
	for len(*buffer) == 0 {
		if !z.yield(struct{}{}) {
			return io.ErrClosedPipe
		}
	}
	return nil
}

// ReadByte keeps the decompressor from reading past the end of its stream.
func (z *inflater) ReadByte() (byte, error) {
	if len(z.in) == 0 {
		if err := z.await(&z.in); err != nil {
			return 0, err
		}
	}
	b := z.in[0]
	z.in = z.in[1:]
	return b, nil
}

func (z *inflater) Read(p []byte) (int, error) {
	err := z.await(&z.in)
	n := copy(p, z.in)
	z.in = z.in[n:]
	return n, err
}

func (z *inflater) Write(p []byte) (written int, err error) {
	for written < len(p) && err == nil {
		err = z.await(&z.out)
		n := copy(z.out, p[written:])
		z.out, written = z.out[n:], written+n
	}
	return written, err
}
