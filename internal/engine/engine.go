// Package engine is the interface between package ilk and a runtime, which may
// be in this process or in another. What passes through it is plain data: no
// guest address, and nothing of Go's reflection. A method is one round trip.
package engine

import (
	"context"
	"io/fs"
	"reflect"

	"github.com/ilk/ilk/internal/plain"
)

// An Engine is one runtime. It is safe for use by many goroutines. Once it has
// ended, every method that can fail gives the reason.
//
// The context of a call reaches the host's functions that the guest calls on its
// behalf, from any thread. When the context is done, the call returns its error
// at once, and leaves what the guest is doing to [Patience]. A call that is made by
// the goroutine on which such a function runs is nested: it has the same managed thread.
type Engine interface {
	// Load returns the number by which messages name an assembly.
	Load(Source) (assembly int, err error)
	// Main runs an assembly as a program, with which the runtime ends.
	Main(ctx context.Context, assembly int, args []string) (exitCode int, err error)

	// Call does what in asks for, awaits the result if it is a task, and appends it to out.
	// Only packages binding and marshal know what the messages say. It keeps neither.
	Call(ctx context.Context, in, out *plain.Message) error
	// Register makes f the function behind a [DllImport]. The signature is for package marshal.
	Register(library, name, signature string, f plain.Func) error
	// Release frees a handle. One that is not in use is ignored.
	Release(plain.Handle)

	// Scalar returns the public static method with a name like "Namespace.Type.Method".
	Scalar(assembly int, name string, shape Shape) (ScalarFunc, error)
	// RegisterScalar is Register for a function of numbers and bools.
	RegisterScalar(library, name string, shape Shape, f ScalarFunc) error

	// Stats is zero once the runtime has ended.
	Stats() Stats
	// Profile samples the threads that run guest code, until ctx is done or the runtime ends.
	Profile(ctx context.Context) ([]Sample, error)

	// Done is closed when the runtime ends, and Err then says why.
	Done() <-chan struct{}
	Err() error
	// Close ends the runtime and releases all that it has.
	Close()
}

// Source is where an assembly is: at Path in FS or, if that is nil, in the operating
// system. All that comes with it is read from the same place. With no Path, it is Data.
type Source struct {
	FS   fs.FS
	Path string
	Data []byte
}

// MaxScalars bounds the arguments of a ScalarFunc.
const MaxScalars = 12

// Words holds a scalar in the low bytes of each word, extended to 32 bits if it is smaller. A float is its bits.
type Words [MaxScalars]uint64

// A ScalarFunc takes and gives only numbers and bools, and allocates nothing.
type ScalarFunc func(ctx context.Context, args Words) (uint64, error)

// Shape lists the arguments of a ScalarFunc, and its result if it has one. Each
// kind has its size spelled out: it is never Int, Uint or Uintptr.
type Shape struct{ Args, Result []reflect.Kind }
