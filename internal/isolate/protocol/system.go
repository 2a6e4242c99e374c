package protocol

import (
	"errors"
	"io"
	"io/fs"
	"syscall"
	"time"

	"github.com/ilk/ilk/internal/channel"
	"github.com/ilk/ilk/internal/corelib/posix"
)

// The child's calls for what it was granted. Those that open something reply with its descriptor.
var (
	// ReadInput takes the most bytes that are wanted, and gives none at the end.
	ReadInput   = channel.Op[uint32, Answer[[]byte]]{Number: 10, AtOnce: 1}
	WriteOutput = channel.Op[Output, Answer[int]]{Number: 11, AtOnce: 1}

	OpenFile   = channel.Op[FileCall, Answer[None]]{Number: 20, AtOnce: 1}
	StatFile   = channel.Op[FileCall, Answer[FileInfo]]{Number: 21, AtOnce: 1}
	ReadLink   = channel.Op[string, Answer[string]]{Number: 22, AtOnce: 1}
	ChangeFile = channel.Op[FileCall, Answer[None]]{Number: 23, AtOnce: 1}

	// OpenSocket takes the arguments of the system call.
	OpenSocket = channel.Op[[3]int, Answer[None]]{Number: 30, AtOnce: 1}
	// Interfaces gives JSON, since addresses keep their fields to themselves.
	Interfaces = channel.Op[None, Answer[[]byte]]{Number: 31, AtOnce: 1}
	// LookUp takes descriptors or a thread of the host's.
	LookUp = channel.Op[Question, Names]{Number: 32, AtOnce: 16}

	// OpenAsset and OpenCode give the bytes of what has no descriptor.
	OpenAsset  = channel.Op[Asset, Answer[[]byte]]{Number: 40, AtOnce: 1}
	StatAsset  = channel.Op[Asset, Answer[FileInfo]]{Number: 41, AtOnce: 1}
	ListAssets = channel.Op[Asset, Answer[[]Entry]]{Number: 42, AtOnce: 1}
	OpenCode   = channel.Op[string, []byte]{Number: 43, AtOnce: 1}
)

// MaxTransfer bounds the bytes of a standard stream in one message.
const MaxTransfer = 256 << 10

// An Answer has only a number for its error, since text could tell of the host's paths.
type Answer[T any] struct {
	Value T
	Errno syscall.Errno
}

// AnswerWith returns the answer for what a function has returned.
func AnswerWith[T any](value T, err error) Answer[T] {
	if err == nil || errors.Is(err, io.EOF) {
		return Answer[T]{Value: value}
	}
	return Answer[T]{value, posix.Errno(err)}
}

// Output is for standard output, or else for standard error.
type Output struct {
	ToError bool
	Data    []byte
}

// FileCall holds the arguments of a method of [posix.FileSystem].
type FileCall struct {
	Action      Action
	Name, Other string
	Flags       int
	Mode        fs.FileMode
	// Accessed and Modified are for Chtimes.
	Accessed, Modified Time
}

// An Action tells apart the methods that share a call.
type Action byte

// The actions of StatFile, and then those of ChangeFile.
const (
	Stat Action = iota
	Lstat
	Access
	Mkdir
	Rmdir
	Unlink
	Rename
	Link
	Symlink
	Chmod
	Chtimes
)

// Time has the range of .NET's, which nanoseconds alone do not.
type Time struct{ Seconds, Nanoseconds int64 }

// TimeOf is the inverse of [Time.Time].
func TimeOf(t time.Time) Time { return Time{t.Unix(), int64(t.Nanosecond())} }

// Time returns t as Go's.
func (t Time) Time() time.Time { return time.Unix(t.Seconds, t.Nanoseconds) }

// Entry is a file in a folder.
type Entry struct {
	Name string
	Mode fs.FileMode
}

// FileInfo has a Status only for a granted file.
type FileInfo struct {
	Entry
	Size   int64
	Status *Status
}

// Question is for the addresses of a name in a network such as "ip4", or else of one of the two kinds below.
type Question struct{ Kind, Name string }

// The kinds of question that are not networks.
const (
	CanonicalName  = "cname"
	NamesOfAddress = "ptr"
)

// Names answers a Question.
type Names struct {
	Found            []string
	Failed, NotFound bool
}

// Asset is a file that goes with assemblies, in the source with a number.
type Asset struct {
	Source int
	Name   string
}

// Framework is the number of the first source.
const Framework = 0
