package corelib

import "github.com/ilk/ilk/internal/vm"

// exceptionNames holds class names, less "System." and "Exception", by HRESULT.
var exceptionNames = map[uint32]string{
	0x80004001: "NotImplemented", 0x80004002: "InvalidCast", 0x80004003: "NullReference",
	0x8000211D: "Reflection.AmbiguousMatch", 0x8002000E: "Reflection.TargetParameterCount", 0x80020012: "DivideByZero",
	0x80070002: "IO.FileNotFound", 0x80070003: "IO.DirectoryNotFound", 0x80070005: "UnauthorizedAccess",
	0x8007000B: "BadImageFormat", 0x8007000E: "OutOfMemory", 0x80070026: "IO.EndOfStream", 0x80070057: "Argument",
	0x800700CE: "IO.PathTooLong", 0x80070216: "Arithmetic",
	0x80131500: "", 0x80131501: "System", 0x80131502: "ArgumentOutOfRange", 0x80131503: "ArrayTypeMismatch",
	0x80131508: "IndexOutOfRange", 0x80131509: "InvalidOperation", 0x8013150A: "Security.Security",
	0x8013150C: "Runtime.Serialization.Serialization", 0x80131511: "MissingField", 0x80131512: "MissingMember",
	0x80131513: "MissingMethod", 0x80131515: "NotSupported", 0x80131516: "Overflow", 0x80131517: "Rank",
	0x80131518: "Threading.SynchronizationLock", 0x80131519: "Threading.ThreadInterrupted", 0x80131520: "Threading.ThreadState",
	0x80131522: "TypeLoad", 0x80131523: "EntryPointNotFound", 0x80131524: "DllNotFound", 0x80131537: "Format",
	0x80131539: "PlatformNotSupported", 0x8013153A: "InvalidProgram", 0x8013153B: "OperationCanceled",
	0x80131600: "Application", 0x80131620: "IO.IO", 0x80131621: "IO.FileLoad",
}

func exceptionForHResult(c *vm.Call) {
	class := "System.Runtime.InteropServices.COMException"
	if name, ok := exceptionNames[uint32(c.Int(0))]; ok {
		class = "System." + name + "Exception"
	}
	exception := c.NewException(class, "")
	setField(c.Runtime, exception, "_HResult", int32(c.Int(0)))
	c.Addr(2).Store(exception)
}
