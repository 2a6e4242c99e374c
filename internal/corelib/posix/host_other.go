//go:build !(linux && amd64)

package posix

import (
	"errors"
	"io/fs"
	"os"
	"syscall"
	"time"

	"github.com/ilk/ilk/internal/native"
	"github.com/ilk/ilk/internal/vm"
)

// No guest code runs on other platforms, so nothing here is called.

const openNoFollow, openDirectory, openPath = 0, 0, 0

// Yield has no effect here.
func Yield() {}

// Poll finds nothing here.
func (*Poller) Poll(*vm.Thread, native.Addr, int) bool { return false }

// HandBack has no effect here.
func (*Poller) HandBack() {}

// Catch has no effect here.
func Catch(syscall.Signal, chan<- os.Signal) {}

// Release has no effect here.
func Release(syscall.Signal) {}

// DieOf has no effect here.
func DieOf(syscall.Signal, func()) {}

// Lock fails here.
func (*SharedMutex) Lock(time.Duration) (locked, abandoned bool, err error) {
	return false, false, errors.ErrUnsupported
}

// Unlock has no effect here.
func (*SharedMutex) Unlock(bool) {}

func processorTime() (kernel, user time.Duration)         { return 0, 0 }
func askKernelName() []string                             { return nil }
func access(string, uint32) error                         { return errors.ErrUnsupported }
func statusOf(fs.FileInfo) fileStatus                     { return fileStatus{} }
func setLinkTimes(string, time.Time, time.Time) error     { return errors.ErrUnsupported }
func closeDescriptor(int) error                           { return errors.ErrUnsupported }
func isOpen(int) bool                                     { return false }
func isTerminal(int) bool                                 { return false }
func inBackground(int) bool                               { return false }
func readKeys(int, uint8, uint8, bool) func()             { return nil }
func bindHost(library)                                    {}
func kill(int, syscall.Signal) error                      { return errors.ErrUnsupported }
func restoreSignals(map[syscall.Signal]bool, bool)        {}
func exitedChild() int                                    { return 0 }
func reapOrphan(int)                                      {}
func setEffectiveUser(int) error                          { return errors.ErrUnsupported }
func logToSystem(int, string)                             {}
func hardwareKind(string) uint16                          { return 0 }
func newPipe() (r, w int, err error)                      { return 0, 0, errors.ErrUnsupported }
func runAs(uint32, uint32, []uint32) *syscall.SysProcAttr { return nil }
func (osNetwork) Socket(int, int, int) (int, error)       { return 0, errors.ErrUnsupported }
func (*process) open(string, int, int, bool) (int, error) { return 0, errors.ErrUnsupported }
func (*process) lockExclusively(*os.File) error           { return errors.ErrUnsupported }
func (*SharedMutex) mapFile(bool, bool) error             { return errors.ErrUnsupported }
func (*SharedMutex) unmap()                               {}
func sessionID() int                                      { return 0 }
func unlockAndClose(*os.File)                             {}
func isLastUser(*os.File) bool                            { return false }
