package types

import (
	"fmt"

	"github.com/ilk/ilk/internal/metadata"
)

// ErrorKind says which managed exception stands for an Error.
type ErrorKind uint8

// The kinds of Error.
const (
	TypeLoad ErrorKind = iota
	MissingMethod
	MissingField
	FileNotFound
	BadImage
	InvalidProgram
	AmbiguousImplementation
	EntryPointNotFound
	Verification // a method's type arguments break its constraints
	TypeAccess
	MethodAccess
	FieldAccess
	InvalidOperation
	NotSupported
	AmbiguousMatch
)

// Exception returns the name of the managed class for k.
func (k ErrorKind) Exception() (namespace, name string) {
	names := [...][2]string{
		TypeLoad:                {"System", "TypeLoadException"},
		MissingMethod:           {"System", "MissingMethodException"},
		MissingField:            {"System", "MissingFieldException"},
		FileNotFound:            {"System.IO", "FileNotFoundException"},
		BadImage:                {"System", "BadImageFormatException"},
		InvalidProgram:          {"System", "InvalidProgramException"},
		AmbiguousImplementation: {"System.Runtime", "AmbiguousImplementationException"},
		EntryPointNotFound:      {"System", "EntryPointNotFoundException"},
		Verification:            {"System.Security", "VerificationException"},
		TypeAccess:              {"System", "TypeAccessException"},
		MethodAccess:            {"System", "MethodAccessException"},
		FieldAccess:             {"System", "FieldAccessException"},
		InvalidOperation:        {"System", "InvalidOperationException"},
		NotSupported:            {"System", "NotSupportedException"},
		AmbiguousMatch:          {"System.Reflection", "AmbiguousMatchException"},
	}
	return names[k][0], names[k][1]
}

// Error is the panic value of a failure to load or bind.
type Error struct {
	Kind    ErrorKind
	Message string
	// Name is that of the type or assembly that did not load, if the message gives one.
	Name string
	// Referrer is set if its AssemblyRef token Reference leads nowhere. Module.Bind can mend that.
	Referrer  *Module
	Reference metadata.Token
}

func (e *Error) Error() string { return e.Message }

// Catch, when deferred directly, stores an *Error or *metadata.FormatError
// panic in *err. Any other panic continues.
func Catch(err *error) {
	switch r := recover().(type) {
	case nil:
	case *Error:
		*err = r
	case *metadata.FormatError:
		*err = r
	default:
		panic(r)
	}
}

func errorf(kind ErrorKind, format string, args ...any) *Error {
	return &Error{Kind: kind, Message: fmt.Sprintf(format, args...)}
}

// typeError words a TypeLoad failure. The format starts with the type's name and its assembly's.
func (m *Module) typeError(name, format string, args ...any) *Error {
	return &Error{Kind: TypeLoad, Name: name, Message: fmt.Sprintf(format, append([]any{name, m.FullName()}, args...)...)}
}

// loadError says why t cannot be loaded. The reason completes "because ...".
func (t *Type) loadError(reason string, args ...any) *Error {
	if t.Def != nil {
		t = t.Def
	}
	return t.Module.typeError(t.FullName(), "Could not load type '%s' from assembly '%s' because %s.", fmt.Sprintf(reason, args...))
}

// Uninstantiated returns the error for using t where it needs type arguments that it lacks.
func (t *Type) Uninstantiated() *Error { return t.loadError("it lacks its type arguments") }

// elementError refuses an array for what its elements are.
func (t *Type) elementError(what string) *Error {
	return t.Module.typeError(t.FullName(), "Could not create array type '%s' from assembly '%s' because the element type is %s.", what)
}

// hint returns what to add to the message about something missing from m.
func (m *Module) hint() string {
	if hint := m.Loader.config.MissingHint; hint != "" && m == m.Loader.Core {
		return " " + hint
	}
	return ""
}
