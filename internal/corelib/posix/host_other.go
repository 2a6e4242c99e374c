//go:build !(linux && amd64)

package posix

import (
	"errors"
	"io/fs"
	"os"
	"syscall"
	"time"
)

// No guest code runs on other platforms, so nothing here is called but workingDirectory.

const openNoFollow, openDirectory = 0, 0

// Yield has no effect here.
func Yield() {}

// PhysicalMemory is unknown here.
func PhysicalMemory() (total, free int) { return 0, 0 }

func workingDirectory() (string, error)                   { return os.Getwd() }
func processorTime() (kernel, user time.Duration)         { return 0, 0 }
func kernelName() []string                                { return nil }
func access(string, uint32) error                         { return errors.ErrUnsupported }
func statusOf(fs.FileInfo) fileStatus                     { return fileStatus{} }
func setLinkTimes(string, time.Time, time.Time) error     { return errors.ErrUnsupported }
func setFileTimes(*os.File, [2]timespec) error            { return errors.ErrUnsupported }
func isTerminal(*os.File) bool                            { return false }
func hasInput(*os.File) bool                              { return false }
func readKeys(*os.File, uint8, uint8, bool) func()        { return nil }
func bindHost(library)                                    {}
func kill(int, syscall.Signal) error                      { return errors.ErrUnsupported }
func writeOnce(f *os.File, data []byte) (int, error)      { return f.Write(data) }
func (*process) await(*os.File, int16) error              { return errors.ErrUnsupported }
func newPipe() (r, w *os.File, err error)                 { return nil, nil, errors.ErrUnsupported }
func runAs(uint32, uint32, []uint32) *syscall.SysProcAttr { return nil }
func (osNetwork) Socket(int, int, int) (*os.File, error)  { return nil, errors.ErrUnsupported }

// InheritedFiles finds none here.
func InheritedFiles() map[int]*os.File { return nil }
