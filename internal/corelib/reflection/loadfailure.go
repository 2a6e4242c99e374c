package reflection

import (
	"fmt"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/native"
)

// The HRESULTs of failures to load.
const (
	fileNotFound     = 0x80070002
	badFormat        = 0x8007000B
	manifestMismatch = 0x80131040
	referenceOnly    = 0x80131058
	invalidOperation = 0x80131509
	notSupported     = 0x80131515
	formatError      = 0x80131537
	fileLoad         = 0x80131621
)

// reasonFor words an HRESULT as the end of a FileLoadException's message.
func reasonFor(code uint32) string {
	var text string
	switch code {
	case fileNotFound:
		return "The system cannot find the file specified.\n"
	case badFormat:
		return "An attempt was made to load a program with an incorrect format.\n"
	case manifestMismatch:
		text = "The located assembly's manifest definition does not match the assembly reference. "
	case referenceOnly:
		text = "Reference assemblies cannot be loaded for execution. "
	case invalidOperation:
		text = "An operation is not legal in the current state. "
	case notSupported:
		text = "Operation is not supported. "
	case formatError:
		text = "The format of one argument does not meet the contract of the method. "
	case fileLoad:
		text = "Could not find or load a specific file. "
	}
	return fmt.Sprintf("%s(0x%08X)", text, code)
}

// throwLoadFailure throws the exception for an HRESULT. The cause may be nil, or else is a root.
func (c call) throwLoadFailure(file string, code uint32, cause *abi.Object) {
	class := "System.IO.FileLoadException"
	switch code {
	case fileNotFound:
		class = "System.IO.FileNotFoundException"
	case badFormat, referenceOnly:
		class = "System.BadImageFormatException"
	}
	known := &c.Loader.Known
	exception := c.Construct(c.CoreType(class).FindMethod(".ctor", known.String, known.Int32), c.NewString(file), native.Addr(code))
	if cause != nil {
		c.setField(exception, "_innerException", *cause)
	}
	c.ThrowObject(exception)
}
