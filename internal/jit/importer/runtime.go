package importer

import (
	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/codeinfo"
	"github.com/ilk/ilk/internal/jit/profile"
	"github.com/ilk/ilk/internal/native"
	"github.com/ilk/ilk/internal/types"
)

// Runtime is what the importer asks of the runtime that will run the code.
// No method runs guest code, and all are safe for concurrent use.
type Runtime interface {
	// Body returns m's IL, which the runtime may have written itself, or nil
	// if m is implemented in Go or assembly.
	Body(m *types.Method) *types.Body
	// Cell returns the word through which m is called.
	Cell(m *types.Method) *codeinfo.Symbol
	// Entry returns the address that ldftn gives for m.
	Entry(m *types.Method) *codeinfo.Symbol
	// Selector returns the dispatch key of an interface or generic virtual
	// method, or of one whose slot is not below abi.LazyVirtuals.
	Selector(m *types.Method) abi.Request
	// Helper returns a static method that does part of an instruction's work.
	Helper(h Helper) *types.Method
	// DelegateConstructor returns the instance method (object, native int) that
	// fills in a new delegate. target is the method whose Entry is passed, or
	// nil if that is not known.
	DelegateConstructor(delegate *types.Type, target *types.Method) *types.Method
	// UnmanagedCaller returns the method that does the work of a calli in C's convention
	// for a module. It takes the arguments and then the function. If it is nil, the call is an ordinary one.
	UnmanagedCaller(caller *types.Module, sig *types.Signature) *types.Method

	// Static returns the address of a static field, RVA fields included. Such
	// an address is never in the heap, so a store to it needs no barrier.
	Static(f *types.Field) *codeinfo.Symbol
	// ThreadStatic returns a thread-static field's offset from the thread block.
	ThreadStatic(f *types.Field) int32
	// Initialized reports whether t has no type initializer left to run.
	Initialized(t *types.Type) bool

	// StringLiteral returns the interned string or, if that can move, the static that holds it.
	StringLiteral(text []uint16) *codeinfo.Symbol
	// TypeObject returns t's RuntimeType, which never moves. Its symbol's Of is t.
	TypeObject(t *types.Type) *codeinfo.Symbol
	// MethodObject and FieldObject return the object, which never moves, that a
	// RuntimeMethodHandle or RuntimeFieldHandle holds. Its symbol's Of is the member.
	MethodObject(m *types.Method) *codeinfo.Symbol
	FieldObject(f *types.Field) *codeinfo.Symbol

	// Counter returns a new countdown for m's baseline code, of calls or else of
	// turns of its loops. It returns nil if hot code is not to be recompiled.
	Counter(m *types.Method, loops bool) *codeinfo.Symbol
	// Profile returns the counts of m, or nil if none are kept. Baseline code
	// adds to them. With start, it asks for them to be kept from now on.
	Profile(m *types.Method, start bool) *profile.Profile
	// GuessedClass and GuessedTarget return the class of a handle, and the method of
	// an Entry, that a profile holds. They return nil if it could be unloaded before the code.
	GuessedClass(handle native.Addr) *types.Type
	GuessedTarget(entry native.Addr) *types.Method
	// FrozenClass returns the type of the object at o if o never moves, else nil.
	FrozenClass(o native.Addr) *types.Type
}

// Helper names a method that the runtime supplies. A "type" below is a type
// handle, as a native int.
type Helper uint8

// The helpers.
const (
	Throw        Helper = iota // (object); does not return
	Rethrow                    // (object); does not return
	ResumeUnwind               // (object, token): ends a finally entered by an exception; does not return
	EndFilter                  // (int32); does not return

	IsInstance        // (object, type) object: the object or null; a Nullable<T> must be given as T
	CastClass         // (object, type) object
	ThrowCast         // (object, type): throws InvalidCastException; does not return
	Unbox             // (object, type) byref: checks as unbox does, for a type other than Nullable<T>
	CheckStore        // (array, object): throws ArrayTypeMismatchException unless the array can hold the object
	RegisterFinalizer // (object), which is new
	NewMultiArray     // (type, int32 count, int32* arguments) object: an array constructor
	VirtualEntry      // (object, int32 selector) native int: ldvirtftn, given any virtual method's Selector

	MoveBytes    // (byref to, byref from, native int bytes)
	FillBytes    // (byref to, int32 value, native int bytes)
	BarrierRange // (byref start, native int bytes); not a safepoint
	RemFloat32   // (float32, float32) float32
	RemFloat64   // (float64, float64) float64

	// These bracket a synchronized method.
	EnterMonitor // (object)
	ExitMonitor  // (object)

	CountValue // (native int value, native int histogram): enters a value in a profile.Histogram

	HelperCount
)
