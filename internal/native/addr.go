// Package native is ilk's contact with the machine: memory outside Go's heap,
// executable code, entering that code, and the faults it takes. It holds the
// only assembly and the only code that depends on the operating system.
package native

import (
	"reflect"
	"sync/atomic"
	"unicode/utf16"
	"unsafe"
)

// Addr is the address of memory that Go's collector does not manage.
type Addr uintptr

// At views the memory at a as a T, which must hold no Go pointers.
func At[T any](a Addr) *T { return (*T)(pointer(a)) }

// Slice views the memory at a as n values of T.
func Slice[T any](a Addr, n int) []T {
	if n == 0 {
		return nil
	}
	return unsafe.Slice(At[T](a), n)
}

// AddrOf is the inverse of At.
func AddrOf[T any](p *T) Addr { return Addr(unsafe.Pointer(p)) }

// AddrOfBytes returns the address of b, which must be part of a mapping.
func AddrOfBytes(b []byte) Addr { return AddrOf(unsafe.SliceData(b)) }

// AddrOfString returns the address of s, which must be part of a mapping.
func AddrOfString(s string) Addr { return AddrOf(unsafe.StringData(s)) }

// BytesOf views a Go variable, which must hold no pointers, as bytes.
func BytesOf[T any](p *T) []byte { return unsafe.Slice((*byte)(unsafe.Pointer(p)), unsafe.Sizeof(*p)) }

// BytesOfSlice is BytesOf for the elements of a slice.
func BytesOfSlice[T any](s []T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(s))), uintptr(len(s))*unsafe.Sizeof(s[0]))
}

// ValueAt is At for a type that is known only by reflection.
func ValueAt(t reflect.Type, a Addr) reflect.Value { return reflect.NewAt(t, pointer(a)).Elem() }

// SliceAt is Slice for such a type.
func SliceAt(t reflect.Type, a Addr, n int) reflect.Value { return reflect.SliceAt(t, pointer(a), n) }

// Add returns the address n bytes on.
func (a Addr) Add(n int) Addr { return a + Addr(n) }

// Load reads the address stored at a.
func (a Addr) Load() Addr { return *At[Addr](a) }

// LoadAtomic is Load for a word that another thread writes.
func (a Addr) LoadAtomic() Addr { return Addr(atomic.LoadUintptr(At[uintptr](a))) }

// Store writes the address v at a, with no write barrier.
func (a Addr) Store(v Addr) { *At[Addr](a) = v }

// Publish is Store with release order: a thread that follows v to other memory finds all that was written there before.
func (a Addr) Publish(v Addr) { atomic.StoreUintptr(At[uintptr](a), uintptr(v)) }

// Bytes views the n bytes at a.
func (a Addr) Bytes(n int) []byte { return Slice[byte](a, n) }

// CString copies the NUL-terminated UTF-8 text at a.
func (a Addr) CString() string { return string(Terminated[byte](a)) }

// WideString decodes the NUL-terminated UTF-16 text at a.
func (a Addr) WideString() string { return string(utf16.Decode(Terminated[uint16](a))) }

// Terminated views the units at a, up to a NUL.
func Terminated[T byte | uint16](a Addr) []T {
	n := 0
	for p := a; *At[T](p) != 0; p += Addr(unsafe.Sizeof(T(0))) {
		n++
	}
	return Slice[T](a, n)
}

// AlignUp rounds n up to a multiple of align, a power of two.
func AlignUp[T ~int | ~int32 | ~int64 | ~uint32 | ~uint64 | ~uintptr](n, align T) T {
	return (n + align - 1) &^ (align - 1)
}

// pointer reinterprets a. Converting it would trip checkptr, and unsafe.Add(nil, a) misleads the compiler.
func pointer(a Addr) unsafe.Pointer { return *(*unsafe.Pointer)(unsafe.Pointer(&a)) }
