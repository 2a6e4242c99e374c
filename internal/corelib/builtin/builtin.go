// Package builtin is a small core library, written in IL, that stands in for
// .NET's where none is installed. It has primitives, strings, arrays,
// delegates, exceptions, Console, Math and Environment.Exit, and is not meant to grow.
package builtin

import (
	"embed"
	"io/fs"
	"slices"
	"strings"
	"sync"

	"github.com/ilk/ilk/internal/ilasm"
)

// Hint follows any message about something that the built-in core lacks.
const Hint = "The built-in core library is small: for the whole class library, install .NET 10 and put dotnet on PATH or set DOTNET_ROOT."

// StandsFor reports whether the built-in core answers for the named assembly.
func StandsFor(name string) bool {
	return slices.ContainsFunc([]string{"System.Private.CoreLib", "mscorlib", "netstandard", "System.Runtime", "System.Runtime.Extensions", "System.Console"},
		func(known string) bool { return strings.EqualFold(known, name) })
}

var (
	//go:embed il/*.il
	sources embed.FS
	//go:embed il/primitive.il.in
	primitiveTemplate string
	//go:embed il/exception.il.in
	exceptionTemplate string
)

var primitives = [][2]string{
	{"Boolean", "bool"}, {"Char", "char"}, {"SByte", "int8"}, {"Byte", "uint8"}, {"Int16", "int16"}, {"UInt16", "uint16"},
	{"Int32", "int32"}, {"UInt32", "uint32"}, {"Int64", "int64"}, {"UInt64", "uint64"},
	{"IntPtr", "native int"}, {"UIntPtr", "native uint"}, {"Single", "float32"}, {"Double", "float64"},
}

// exceptions has each class's name, base and default message.
var exceptions = [][3]string{
	{"SystemException", "Exception", "System error."},
	{"ApplicationException", "Exception", "Error in the application."},
	{"ArgumentException", "SystemException", "Value does not fall within the expected range."},
	{"ArgumentNullException", "ArgumentException", "Value cannot be null."},
	{"ArgumentOutOfRangeException", "ArgumentException", "Specified argument was out of the range of valid values."},
	{"ArithmeticException", "SystemException", "Overflow or underflow in the arithmetic operation."},
	{"DivideByZeroException", "ArithmeticException", "Attempted to divide by zero."},
	{"OverflowException", "ArithmeticException", "Arithmetic operation resulted in an overflow."},
	{"ArrayTypeMismatchException", "SystemException", "Attempted to access an element as a type incompatible with the array."},
	{"BadImageFormatException", "SystemException", "Format of the executable (.exe) or library (.dll) is invalid."},
	{"FormatException", "SystemException", "One of the identified items was in an invalid format."},
	{"IndexOutOfRangeException", "SystemException", "Index was outside the bounds of the array."},
	{"InvalidCastException", "SystemException", "Specified cast is not valid."},
	{"InvalidOperationException", "SystemException", "Operation is not valid due to the current state of the object."},
	{"InvalidProgramException", "SystemException", "Common Language Runtime detected an invalid program."},
	{"MemberAccessException", "SystemException", "Cannot access member."},
	{"FieldAccessException", "MemberAccessException", "Attempted to access a field that is not accessible by the caller."},
	{"MethodAccessException", "MemberAccessException", "Attempt to access the method failed."},
	{"MissingMemberException", "MemberAccessException", "Attempted to access a missing member."},
	{"MissingFieldException", "MissingMemberException", "Attempted to access a non-existing field."},
	{"MissingMethodException", "MissingMemberException", "Attempted to access a missing method."},
	{"NotImplementedException", "SystemException", "The method or operation is not implemented."},
	{"NotSupportedException", "SystemException", "Specified method is not supported."},
	{"PlatformNotSupportedException", "NotSupportedException", "Operation is not supported on this platform."},
	{"NullReferenceException", "SystemException", "Object reference not set to an instance of an object."},
	{"OutOfMemoryException", "SystemException", "Insufficient memory to continue the execution of the program."},
	{"StackOverflowException", "SystemException", "Operation caused a stack overflow."},
	{"TypeLoadException", "SystemException", "Failure has occurred while loading a type."},
	{"TypeAccessException", "TypeLoadException", "Attempt to access the type failed."},
	{"EntryPointNotFoundException", "TypeLoadException", "Entry point was not found."},
	{"IO.IOException", "SystemException", "I/O error occurred."},
	{"IO.FileNotFoundException", "IO.IOException", "Unable to find the specified file."},
	{"Runtime.AmbiguousImplementationException", "Exception", "Ambiguous implementation found."},
	{"Threading.SynchronizationLockException", "SystemException", "Object synchronization method was called from an unsynchronized block of code."},
}

// Assembly returns the built-in core's PE image.
func Assembly() ([]byte, error) { return assembly() }

var assembly = sync.OnceValues(func() ([]byte, error) {
	var text []byte
	names, _ := fs.Glob(sources, "il/*.il")
	for _, name := range names {
		source, _ := sources.ReadFile(name)
		text = append(text, source...)
	}
	for _, p := range primitives {
		text = append(text, strings.NewReplacer("$Name", "System."+p[0], "$Type", p[1]).Replace(primitiveTemplate)...)
	}
	for _, e := range exceptions {
		text = append(text, strings.NewReplacer("$Name", "System."+e[0], "$Base", "System."+e[1], "$Message", e[2]).Replace(exceptionTemplate)...)
	}
	return ilasm.Assemble("built-in core", text)
})
