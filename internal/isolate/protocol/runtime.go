// Package protocol lists the calls between a host and the process of an isolated runtime.
package protocol

import (
	"github.com/ilk/ilk/internal/channel"
	"github.com/ilk/ilk/internal/confine"
	"github.com/ilk/ilk/internal/corelib/posix"
	"github.com/ilk/ilk/internal/engine"
	"github.com/ilk/ilk/internal/plain"
	"github.com/ilk/ilk/internal/vm"
)

// MaxMessage bounds the bytes of one from the child, and MaxValues those of the values in it.
const (
	MaxValues  = 64 << 20
	MaxMessage = MaxValues + 1<<20
)

// The parent's calls, which are an engine's methods. Start comes first.
var (
	Start    = channel.Op[Setup, Result[None]]{Number: 1}
	Load     = channel.Op[Source, Result[int]]{Number: 2, Nests: true}
	Main     = channel.Op[Call[Program], Result[int]]{Number: 3, Nests: true}
	Invoke   = channel.Op[Call[Message], Result[Message]]{Number: 4, Nests: true}
	Register = channel.Op[Import, Result[None]]{Number: 5, Nests: true}
	Release  = channel.Op[[]plain.Handle, Result[None]]{Number: 6}
	// FindScalar gives the number by which InvokeScalar knows a method.
	FindScalar   = channel.Op[Method, Result[uint64]]{Number: 7, Nests: true}
	InvokeScalar = channel.Op[Call[Scalars], Result[uint64]]{Number: 8, Nests: true}
	Stats        = channel.Op[None, Result[engine.Stats]]{Number: 9, Nests: true}
	Profile      = channel.Op[Call[None], Result[[]engine.Sample]]{Number: 10}
	// Cancel reports whether it found the call, which it can overtake.
	Cancel = channel.Op[Cancellation, bool]{Number: 11}
)

// The child's calls about the runtime.
var (
	CallFunc   = channel.Op[Call[FuncCall], Result[Message]]{Number: 1, Nests: true}
	CallScalar = channel.Op[Call[Scalars], Result[uint64]]{Number: 2, Nests: true}
	Ended      = channel.Op[Failure, None]{Number: 3, AtOnce: 1}
)

// None is a message that says nothing.
type None struct{}

// Setup is all that the child is told of its host.
type Setup struct {
	confine.Grants
	// Builtin is for the built-in core, in place of the framework's source.
	Builtin bool
	// CacheSettings count only if Cached is set.
	Cached        bool
	CacheSettings string

	Limits   vm.Limits
	Patience engine.Patience
	Testing  Testing
	Switches [][2]string

	Environ []string
	Dir     string
	Names   posix.Names
	Memory  int // of the machine
	// Streams says which of the standard three are granted.
	Streams [3]bool
	Files   bool
}

// Testing holds the settings by which the compiler and the collector are put to the test.
type Testing struct {
	Mode                                                  vm.Mode
	Verify, Foreground, DeoptStress, HeapStress, Restless bool
}

// A Call is one that has a context. The child names the one that a function is called for in the same way.
type Call[T any] struct {
	ID          uint64
	Cancellable bool
	// Released are handles that were freed since the last call.
	Released []plain.Handle
	// Forgotten is as in a Result.
	Forgotten []uint64
	Args      T
}

// Cancellation says that a call's context is done.
type Cancellation struct {
	ID       uint64
	Deadline bool
}

// Result is a reply.
type Result[T any] struct {
	Value T
	Err   *Failure
	// Ended is set once the runtime has.
	Ended *Failure
	// Forgotten are the numbers of the host's functions and errors that the child holds no longer.
	Forgotten []uint64
}

// Source is an engine's, with a number for its file system.
type Source struct {
	Asset
	Data []byte
}

// Program is an assembly to run.
type Program struct {
	Assembly int
	Args     []string
}

// Message is a plain one, with numbers for its functions.
type Message struct {
	Data    []byte
	Handles []plain.Handle
	Funcs   []uint64
}

// FuncCall is a call to a function of the host's.
type FuncCall struct {
	Func uint64
	Message
}

// Import is a function to register. A scalar one has a shape in place of a signature.
type Import struct {
	Library, Name, Signature string
	Shape                    *engine.Shape
	Func                     uint64
}

// Method is a scalar one to find.
type Method struct {
	Assembly int
	Name     string
	Shape    engine.Shape
}

// Scalars is a call to a scalar function.
type Scalars struct {
	Func  uint64
	Words engine.Words
}
