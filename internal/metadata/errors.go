package metadata

import "fmt"

// A FormatError reports a file that is not a well-formed CLI image.
type FormatError struct {
	File    string // the name given to Parse; may be empty
	Problem string
}

// Error names the file and what is wrong with it.
func (e *FormatError) Error() string {
	if e.File == "" {
		return "invalid assembly: " + e.Problem
	}
	return e.File + ": invalid assembly: " + e.Problem
}

// Catch, when deferred directly, stores a *FormatError panic in *err. Any other panic continues.
func Catch(err *error) {
	switch r := recover().(type) {
	case nil:
	case *FormatError:
		*err = r
	default:
		panic(r)
	}
}

// Failf panics with a *FormatError about img, which may be nil.
// It lets callers report damage that only they can see, such as a cycle of base types.
func (img *Image) Failf(format string, args ...any) {
	err := &FormatError{Problem: fmt.Sprintf(format, args...)}
	if img != nil {
		err.File = img.Name
	}
	panic(err)
}
