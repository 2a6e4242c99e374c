package ilasm

import (
	"fmt"
	"strings"
	"unicode/utf8"
)

// Error is a fault in IL text, with its place.
type Error struct {
	File    string
	Line    int // from 1
	Column  int // from 1, in characters
	Message string
}

// Error returns "file:line:column: message".
func (e *Error) Error() string {
	return fmt.Sprintf("%s:%d:%d: %s", e.File, e.Line, e.Column, e.Message)
}

// position is a byte offset in the source. Lines are counted only for an error.
type position int32

// failure unwinds from the first fault to Assemble, which makes an Error of it.
type failure struct {
	pos     position
	message string
}

func fail(pos position, format string, args ...any) {
	panic(failure{pos, fmt.Sprintf(format, args...)})
}

func (f failure) locate(file, src string) *Error {
	before := src[:f.pos]
	line := before[strings.LastIndexAny(before, "\r\n")+1:]
	breaks := strings.Count(before, "\n") + strings.Count(before, "\r") - strings.Count(before, "\r\n")
	return &Error{
		File:    file,
		Line:    breaks + 1,
		Column:  utf8.RuneCountInString(strings.TrimPrefix(line, byteOrderMark)) + 1,
		Message: f.message,
	}
}
