package corelib

import (
	"slices"

	"github.com/ilk/ilk/internal/vm"
)

// hresults lists the codes that .NET turns into each class, whose name is less "System." and "Exception".
var hresults = map[string][]uint32{
	"":                   {0x80131500},
	"Application":        {0x80131600},
	"Argument":           {0x80070057, 0x800A01C1, 0x800A01C2},
	"ArgumentOutOfRange": {0x80070459, 0x80131502},
	"Arithmetic":         {0x80070216},
	"ArrayTypeMismatch":  {0x80131503},
	"BadImageFormat": {
		0x8007000B, 0x800700B6, 0x800700C0, 0x800700C1, 0x800703E6, 0x80070482, 0x80070570, 0x80131018,
		0x8013101B, 0x80131058, 0x80131107, 0x8013110E, 0x80131124, 0x80131192, 0x8013141D,
	},
	"DataMisaligned":                 {0x80131541},
	"Diagnostics.Contracts.Contract": {0x80131542},
	"DivideByZero":                   {0x80020012, 0x800A000B},
	"DllNotFound":                    {0x80131524},
	"DuplicateWaitObject":            {0x80131529},
	"EntryPointNotFound":             {0x80131523},
	"ExecutionEngine":                {0x80131506},
	"FieldAccess":                    {0x80131507},
	"Format":                         {0x80131537},
	"IO.DirectoryNotFound":           {0x80030003, 0x80070003, 0x800A004C},
	"IO.EndOfStream":                 {0x80070026, 0x800A003E},
	"IO.FileLoad": {
		0x80070004, 0x80070020, 0x80070021, 0x8007006E, 0x800703ED, 0x800703EE, 0x8007045A, 0x80070571,
		0x80131016, 0x80131040, 0x80131047, 0x80131621,
	},
	"IO.FileNotFound": {
		0x80070002, 0x80070015, 0x80070035, 0x80070043, 0x8007007B, 0x8007007E, 0x80070485, 0x80070574,
		0x800A0035,
	},
	"IO.IO":                             {0x800A0039, 0x80131620},
	"IO.PathTooLong":                    {0x800700CE},
	"IndexOutOfRange":                   {0x800A0009, 0x80131508},
	"InsufficientExecutionStack":        {0x80131578},
	"InvalidCast":                       {0x80004002},
	"InvalidOperation":                  {0x80131509},
	"InvalidProgram":                    {0x8013153A},
	"MemberAccess":                      {0x8013151A},
	"MethodAccess":                      {0x801311E6, 0x80131510},
	"MissingField":                      {0x80131511},
	"MissingMember":                     {0x800A01CD, 0x80131512},
	"MissingMethod":                     {0x80131513, 0x8013153E, 0x80131602, 0x80131604},
	"MulticastNotSupported":             {0x80131514},
	"NotFiniteNumber":                   {0x80131528},
	"NotImplemented":                    {0x80004001},
	"NotSupported":                      {0x800A01B6, 0x800A01BD, 0x800A01CA, 0x800A01CB, 0x80131515},
	"NullReference":                     {0x80004003},
	"ObjectDisposed":                    {0x80131622},
	"OperationCanceled":                 {0x8013153B},
	"OutOfMemory":                       {0x8007000E, 0x800A0007},
	"Overflow":                          {0x800A0006, 0x80131516},
	"PlatformNotSupported":              {0x80131539},
	"Rank":                              {0x80131517},
	"Reflection.AmbiguousMatch":         {0x8000211D},
	"Reflection.CustomAttributeFormat":  {0x80131605},
	"Reflection.InvalidFilterCriteria":  {0x80131601},
	"Reflection.Target":                 {0x80131603},
	"Reflection.TargetParameterCount":   {0x8002000E},
	"Resources.MissingManifestResource": {0x80131532},
	"Runtime.AmbiguousImplementation":   {0x8013106A},
	"Runtime.InteropServices.InvalidOleVariantType": {0x80131531},
	"Runtime.InteropServices.MarshalDirective":      {0x80131535},
	"Runtime.Serialization.Serialization":           {0x8013150C},
	"Security.Cryptography.Cryptographic":           {0x80131430},
	"Security.Security":                             {0x800A0046, 0x800A01A3, 0x8013141A, 0x8013141E, 0x80131420, 0x8013150A},
	"Security.Verification":                         {0x8013150D},
	"StackOverflow":                                 {0x800703E9, 0x800A001C},
	"System":                                        {0x80131501},
	"Threading.SynchronizationLock":                 {0x80131518},
	"Threading.ThreadAbort":                         {0x80131530},
	"Threading.ThreadInterrupted":                   {0x80131519},
	"Threading.ThreadStart":                         {0x80131525},
	"Threading.ThreadState":                         {0x80131520},
	"TypeAccess":                                    {0x80131543},
	"TypeInitialization":                            {0x80131534},
	"TypeLoad":                                      {0x80131522},
	"TypeUnloaded":                                  {0x80131013},
	"UnauthorizedAccess":                            {0x80070005, 0x800A004B, 0x800A014F},
}

func exceptionForHResult(c *vm.Call) {
	class := "System.Runtime.InteropServices.COMException"
	for name, codes := range hresults {
		if slices.Contains(codes, uint32(c.Int(0))) {
			class = "System." + name + "Exception"
		}
	}
	exception := c.NewException(class, "")
	setField(c.Runtime, exception, "_HResult", int32(c.Int(0)))
	c.Addr(2).Store(exception)
}
