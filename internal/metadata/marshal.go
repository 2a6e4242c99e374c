package metadata

// The native types whose marshalling descriptors go on (ECMA-335 II.23.4), and the mark of no type.
const (
	NativePointer     = 0x10
	NativeFixedString = 0x17
	NativeIUnknown    = 0x19
	NativeIDispatch   = 0x1A
	NativeInterface   = 0x1C
	NativeSafeArray   = 0x1D
	NativeFixedArray  = 0x1E
	NativeArray       = 0x2A
	NativeCustom      = 0x2C
	NativeUnspecified = 0x50
)
