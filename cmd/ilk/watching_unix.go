//go:build unix

package main

import (
	"os/signal"
	"syscall"
)

// keepWatching keeps the terminal from stopping this process, which would leave an isolated program running with no limits.
func keepWatching() { signal.Ignore(syscall.SIGTSTP, syscall.SIGTTIN, syscall.SIGTTOU) }
