// Package dynlink reaches the process's C library, with no cgo. A program that
// imports it is linked dynamically.
package dynlink
