// Package inherited tells which signals the process was started ignoring.
//
// Go's runtime puts its handlers in before any package starts, and os/signal reports
// on SIGHUP and SIGINT alone. So this package takes the hook by which cgo hears of each
// call to sigaction. That is a choice for a whole program: only the command imports it.
package inherited

import "syscall"

// IgnoredSignals has an entry for each signal that Go's runtime has looked at.
// It is empty in a build with cgo, which has the hook itself.
func IgnoredSignals() map[syscall.Signal]bool {
	const ignore = 1
	ignored := map[syscall.Signal]bool{}
	for number, first := range found {
		if first.seen != 0 {
			ignored[syscall.Signal(number)] = first.handler == ignore
		}
	}
	return ignored
}

// An action is the kernel's sigaction, and whether it was read.
type action struct {
	handler uint64
	_       [3]uint64
	seen    uint64
}

// found holds each signal's action from before the first change.
var found [65]action
