package corelib

import (
	"slices"

	"github.com/ilk/ilk/internal/vm"
)

// hresults lists the codes that .NET turns into each class, whose name is less "System." and "Exception".
var hresults = [...]struct {
	name  string
	codes []uint32
}{
	{"", []uint32{0x80131500}},
	{"Application", []uint32{0x80131600}},
	{"Argument", []uint32{0x80070057, 0x800A01C1, 0x800A01C2}},
	{"ArgumentOutOfRange", []uint32{0x80070459, 0x80131502}},
	{"Arithmetic", []uint32{0x80070216}},
	{"ArrayTypeMismatch", []uint32{0x80131503}},
	{"BadImageFormat", []uint32{
		0x8007000B, 0x800700B6, 0x800700C0, 0x800700C1, 0x800703E6, 0x80070482, 0x80070570, 0x80131018,
		0x8013101B, 0x80131058, 0x80131107, 0x8013110E, 0x80131124, 0x80131192, 0x8013141D,
	}},
	{"DataMisaligned", []uint32{0x80131541}},
	{"Diagnostics.Contracts.Contract", []uint32{0x80131542}},
	{"DivideByZero", []uint32{0x80020012, 0x800A000B}},
	{"DllNotFound", []uint32{0x80131524}},
	{"DuplicateWaitObject", []uint32{0x80131529}},
	{"EntryPointNotFound", []uint32{0x80131523}},
	{"ExecutionEngine", []uint32{0x80131506}},
	{"FieldAccess", []uint32{0x80131507}},
	{"Format", []uint32{0x80131537}},
	{"IO.DirectoryNotFound", []uint32{0x80030003, 0x80070003, 0x800A004C}},
	{"IO.EndOfStream", []uint32{0x80070026, 0x800A003E}},
	{"IO.FileLoad", []uint32{
		0x80070004, 0x80070020, 0x80070021, 0x8007006E, 0x800703ED, 0x800703EE, 0x8007045A, 0x80070571,
		0x80131016, 0x80131040, 0x80131047, 0x80131621,
	}},
	{"IO.FileNotFound", []uint32{
		0x80070002, 0x80070015, 0x80070035, 0x80070043, 0x8007007B, 0x8007007E, 0x80070485, 0x80070574,
		0x800A0035,
	}},
	{"IO.IO", []uint32{0x800A0039, 0x80131620}},
	{"IO.PathTooLong", []uint32{0x800700CE}},
	{"IndexOutOfRange", []uint32{0x800A0009, 0x80131508}},
	{"InsufficientExecutionStack", []uint32{0x80131578}},
	{"InvalidCast", []uint32{0x80004002}},
	{"InvalidOperation", []uint32{0x80131509}},
	{"InvalidProgram", []uint32{0x8013153A}},
	{"MemberAccess", []uint32{0x8013151A}},
	{"MethodAccess", []uint32{0x801311E6, 0x80131510}},
	{"MissingField", []uint32{0x80131511}},
	{"MissingMember", []uint32{0x800A01CD, 0x80131512}},
	{"MissingMethod", []uint32{0x80131513, 0x8013153E, 0x80131602, 0x80131604}},
	{"MulticastNotSupported", []uint32{0x80131514}},
	{"NotFiniteNumber", []uint32{0x80131528}},
	{"NotImplemented", []uint32{0x80004001}},
	{"NotSupported", []uint32{0x800A01B6, 0x800A01BD, 0x800A01CA, 0x800A01CB, 0x80131515}},
	{"NullReference", []uint32{0x80004003}},
	{"ObjectDisposed", []uint32{0x80131622}},
	{"OperationCanceled", []uint32{0x8013153B}},
	{"OutOfMemory", []uint32{0x8007000E, 0x800A0007}},
	{"Overflow", []uint32{0x800A0006, 0x80131516}},
	{"PlatformNotSupported", []uint32{0x80131539}},
	{"Rank", []uint32{0x80131517}},
	{"Reflection.AmbiguousMatch", []uint32{0x8000211D}},
	{"Reflection.CustomAttributeFormat", []uint32{0x80131605}},
	{"Reflection.InvalidFilterCriteria", []uint32{0x80131601}},
	{"Reflection.Target", []uint32{0x80131603}},
	{"Reflection.TargetParameterCount", []uint32{0x8002000E}},
	{"Resources.MissingManifestResource", []uint32{0x80131532}},
	{"Runtime.AmbiguousImplementation", []uint32{0x8013106A}},
	{"Runtime.InteropServices.InvalidOleVariantType", []uint32{0x80131531}},
	{"Runtime.InteropServices.MarshalDirective", []uint32{0x80131535}},
	{"Runtime.Serialization.Serialization", []uint32{0x8013150C}},
	{"Security.Cryptography.Cryptographic", []uint32{0x80131430}},
	{"Security.Security", []uint32{0x800A0046, 0x800A01A3, 0x8013141A, 0x8013141E, 0x80131420, 0x8013150A}},
	{"Security.Verification", []uint32{0x8013150D}},
	{"StackOverflow", []uint32{0x800703E9, 0x800A001C}},
	{"System", []uint32{0x80131501}},
	{"Threading.SynchronizationLock", []uint32{0x80131518}},
	{"Threading.ThreadAbort", []uint32{0x80131530}},
	{"Threading.ThreadInterrupted", []uint32{0x80131519}},
	{"Threading.ThreadStart", []uint32{0x80131525}},
	{"Threading.ThreadState", []uint32{0x80131520}},
	{"TypeAccess", []uint32{0x80131543}},
	{"TypeInitialization", []uint32{0x80131534}},
	{"TypeLoad", []uint32{0x80131522}},
	{"TypeUnloaded", []uint32{0x80131013}},
	{"UnauthorizedAccess", []uint32{0x80070005, 0x800A004B, 0x800A014F}},
}

func exceptionForHResult(c *vm.Call) {
	class := "System.Runtime.InteropServices.COMException"
	for _, row := range hresults {
		if slices.Contains(row.codes, uint32(c.Int(0))) {
			class = "System." + row.name + "Exception"
		}
	}
	exception := c.NewException(class, "")
	setField(c.Guest, exception, "_HResult", int32(c.Int(0)))
	c.Addr(2).Store(exception)
}
