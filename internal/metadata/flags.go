package metadata

// CLIFlags are the flags of the CLI header.
type CLIFlags uint32

// Values of CLIFlags.
const (
	CLIILOnly           CLIFlags = 0x0001
	CLI32BitRequired    CLIFlags = 0x0002
	CLIILLibrary        CLIFlags = 0x0004
	CLIStrongNameSigned CLIFlags = 0x0008
	CLINativeEntryPoint CLIFlags = 0x0010
	CLI32BitPreferred   CLIFlags = 0x20000
)

// TypeFlags are the attributes of a TypeDef or ExportedType.
type TypeFlags uint32

// Values of TypeFlags.
const (
	TypeVisibilityMask    TypeFlags = 0x0007
	TypeNotPublic         TypeFlags = 0x0000
	TypePublic            TypeFlags = 0x0001
	TypeNestedPublic      TypeFlags = 0x0002
	TypeNestedPrivate     TypeFlags = 0x0003
	TypeNestedFamily      TypeFlags = 0x0004
	TypeNestedAssembly    TypeFlags = 0x0005
	TypeNestedFamAndAssem TypeFlags = 0x0006
	TypeNestedFamOrAssem  TypeFlags = 0x0007

	TypeLayoutMask       TypeFlags = 0x0018
	TypeAutoLayout       TypeFlags = 0x0000
	TypeSequentialLayout TypeFlags = 0x0008
	TypeExplicitLayout   TypeFlags = 0x0010

	TypeStringFormatMask TypeFlags = 0x30000
	TypeAnsiClass        TypeFlags = 0x0000
	TypeUnicodeClass     TypeFlags = 0x10000
	TypeAutoClass        TypeFlags = 0x20000

	TypeInterface       TypeFlags = 0x0020
	TypeAbstract        TypeFlags = 0x0080
	TypeSealed          TypeFlags = 0x0100
	TypeSpecialName     TypeFlags = 0x0400
	TypeRTSpecialName   TypeFlags = 0x0800
	TypeImport          TypeFlags = 0x1000
	TypeSerializable    TypeFlags = 0x2000
	TypeWindowsRuntime  TypeFlags = 0x4000
	TypeHasSecurity     TypeFlags = 0x40000
	TypeBeforeFieldInit TypeFlags = 0x100000
	TypeForwarder       TypeFlags = 0x200000
)

// FieldFlags are the attributes of a Field.
type FieldFlags uint16

// Values of FieldFlags.
const (
	FieldAccessMask   FieldFlags = 0x0007
	FieldPrivateScope FieldFlags = 0x0000
	FieldPrivate      FieldFlags = 0x0001
	FieldFamAndAssem  FieldFlags = 0x0002
	FieldAssembly     FieldFlags = 0x0003
	FieldFamily       FieldFlags = 0x0004
	FieldFamOrAssem   FieldFlags = 0x0005
	FieldPublic       FieldFlags = 0x0006

	FieldStatic        FieldFlags = 0x0010
	FieldInitOnly      FieldFlags = 0x0020
	FieldLiteral       FieldFlags = 0x0040
	FieldNotSerialized FieldFlags = 0x0080
	FieldHasRVA        FieldFlags = 0x0100
	FieldSpecialName   FieldFlags = 0x0200
	FieldRTSpecialName FieldFlags = 0x0400
	FieldHasMarshal    FieldFlags = 0x1000
	FieldPInvokeImpl   FieldFlags = 0x2000
	FieldHasDefault    FieldFlags = 0x8000
)

// MethodFlags are the attributes of a MethodDef.
type MethodFlags uint16

// Values of MethodFlags.
const (
	MethodAccessMask   MethodFlags = 0x0007
	MethodPrivateScope MethodFlags = 0x0000
	MethodPrivate      MethodFlags = 0x0001
	MethodFamAndAssem  MethodFlags = 0x0002
	MethodAssembly     MethodFlags = 0x0003
	MethodFamily       MethodFlags = 0x0004
	MethodFamOrAssem   MethodFlags = 0x0005
	MethodPublic       MethodFlags = 0x0006

	MethodUnmanagedExport  MethodFlags = 0x0008
	MethodStatic           MethodFlags = 0x0010
	MethodFinal            MethodFlags = 0x0020
	MethodVirtual          MethodFlags = 0x0040
	MethodHideBySig        MethodFlags = 0x0080
	MethodNewSlot          MethodFlags = 0x0100
	MethodStrict           MethodFlags = 0x0200
	MethodAbstract         MethodFlags = 0x0400
	MethodSpecialName      MethodFlags = 0x0800
	MethodRTSpecialName    MethodFlags = 0x1000
	MethodPInvokeImpl      MethodFlags = 0x2000
	MethodHasSecurity      MethodFlags = 0x4000
	MethodRequireSecObject MethodFlags = 0x8000
)

// ImplFlags say how a MethodDef is implemented.
type ImplFlags uint16

// Values of ImplFlags.
const (
	ImplCodeTypeMask ImplFlags = 0x0003
	ImplIL           ImplFlags = 0x0000
	ImplNative       ImplFlags = 0x0001
	ImplOPTIL        ImplFlags = 0x0002
	ImplRuntime      ImplFlags = 0x0003

	ImplUnmanaged              ImplFlags = 0x0004
	ImplNoInlining             ImplFlags = 0x0008
	ImplForwardRef             ImplFlags = 0x0010
	ImplSynchronized           ImplFlags = 0x0020
	ImplNoOptimization         ImplFlags = 0x0040
	ImplPreserveSig            ImplFlags = 0x0080
	ImplAggressiveInlining     ImplFlags = 0x0100
	ImplAggressiveOptimization ImplFlags = 0x0200
	ImplInternalCall           ImplFlags = 0x1000
	ImplAsync                  ImplFlags = 0x2000
)

// ParamFlags are the attributes of a Param.
type ParamFlags uint16

// Values of ParamFlags.
const (
	ParamIn         ParamFlags = 0x0001
	ParamOut        ParamFlags = 0x0002
	ParamOptional   ParamFlags = 0x0010
	ParamHasDefault ParamFlags = 0x1000
	ParamHasMarshal ParamFlags = 0x2000
)

// MemberFlags are the attributes of a Property or Event.
type MemberFlags uint16

// Values of MemberFlags.
const (
	MemberSpecialName   MemberFlags = 0x0200
	MemberRTSpecialName MemberFlags = 0x0400
	MemberHasDefault    MemberFlags = 0x1000
)

// Semantics is the role of an accessor.
type Semantics uint16

// Values of Semantics.
const (
	SemanticsSetter   Semantics = 0x0001
	SemanticsGetter   Semantics = 0x0002
	SemanticsOther    Semantics = 0x0004
	SemanticsAddOn    Semantics = 0x0008
	SemanticsRemoveOn Semantics = 0x0010
	SemanticsFire     Semantics = 0x0020
)

// GenericParamFlags are the variance and special constraints of a GenericParam.
type GenericParamFlags uint16

// Values of GenericParamFlags.
const (
	GenericVarianceMask  GenericParamFlags = 0x0003
	GenericCovariant     GenericParamFlags = 0x0001
	GenericContravariant GenericParamFlags = 0x0002

	GenericReferenceType      GenericParamFlags = 0x0004
	GenericValueType          GenericParamFlags = 0x0008
	GenericDefaultConstructor GenericParamFlags = 0x0010
	GenericAllowByRefLike     GenericParamFlags = 0x0020
)

// PInvokeFlags are the attributes of an ImplMap.
type PInvokeFlags uint16

// Values of PInvokeFlags.
const (
	PInvokeNoMangle        PInvokeFlags = 0x0001
	PInvokeBestFitOn       PInvokeFlags = 0x0010
	PInvokeBestFitOff      PInvokeFlags = 0x0020
	PInvokeLastError       PInvokeFlags = 0x0040
	PInvokeCharMapErrorOn  PInvokeFlags = 0x1000
	PInvokeCharMapErrorOff PInvokeFlags = 0x2000

	PInvokeCharSetMask PInvokeFlags = 0x0006
	PInvokeAnsi        PInvokeFlags = 0x0002
	PInvokeUnicode     PInvokeFlags = 0x0004
	PInvokeAutoChar    PInvokeFlags = 0x0006

	PInvokeCallConvMask PInvokeFlags = 0x0700
	PInvokeWinapi       PInvokeFlags = 0x0100
	PInvokeCdecl        PInvokeFlags = 0x0200
	PInvokeStdcall      PInvokeFlags = 0x0300
	PInvokeThiscall     PInvokeFlags = 0x0400
	PInvokeFastcall     PInvokeFlags = 0x0500
)

// AssemblyFlags are the attributes of an Assembly or AssemblyRef.
type AssemblyFlags uint32

// Values of AssemblyFlags.
const (
	AssemblyPublicKey      AssemblyFlags = 0x0001
	AssemblyNoPlatform     AssemblyFlags = 0x0070 // a reference assembly
	AssemblyRetargetable   AssemblyFlags = 0x0100
	AssemblyWindowsRuntime AssemblyFlags = 0x0200
)

// Flags of a ManifestResource and of a File.
const (
	ResourcePublic  = 1
	ResourcePrivate = 2
	FileNoMetadata  = 1
)
