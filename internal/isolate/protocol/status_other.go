//go:build !linux

package protocol

// Status is what the system knows of a file.
type Status struct{}
