package cil

// The opcodes of ECMA-335 partition III.
const (
	Nop         Opcode = 0x00
	Break       Opcode = 0x01
	Ldarg0      Opcode = 0x02
	Ldarg1      Opcode = 0x03
	Ldarg2      Opcode = 0x04
	Ldarg3      Opcode = 0x05
	Ldloc0      Opcode = 0x06
	Ldloc1      Opcode = 0x07
	Ldloc2      Opcode = 0x08
	Ldloc3      Opcode = 0x09
	Stloc0      Opcode = 0x0A
	Stloc1      Opcode = 0x0B
	Stloc2      Opcode = 0x0C
	Stloc3      Opcode = 0x0D
	LdargS      Opcode = 0x0E
	LdargaS     Opcode = 0x0F
	StargS      Opcode = 0x10
	LdlocS      Opcode = 0x11
	LdlocaS     Opcode = 0x12
	StlocS      Opcode = 0x13
	Ldnull      Opcode = 0x14
	LdcI4M1     Opcode = 0x15
	LdcI40      Opcode = 0x16
	LdcI41      Opcode = 0x17
	LdcI42      Opcode = 0x18
	LdcI43      Opcode = 0x19
	LdcI44      Opcode = 0x1A
	LdcI45      Opcode = 0x1B
	LdcI46      Opcode = 0x1C
	LdcI47      Opcode = 0x1D
	LdcI48      Opcode = 0x1E
	LdcI4S      Opcode = 0x1F
	LdcI4       Opcode = 0x20
	LdcI8       Opcode = 0x21
	LdcR4       Opcode = 0x22
	LdcR8       Opcode = 0x23
	Dup         Opcode = 0x25
	Pop         Opcode = 0x26
	Jmp         Opcode = 0x27
	Call        Opcode = 0x28
	Calli       Opcode = 0x29
	Ret         Opcode = 0x2A
	BrS         Opcode = 0x2B
	BrfalseS    Opcode = 0x2C
	BrtrueS     Opcode = 0x2D
	BeqS        Opcode = 0x2E
	BgeS        Opcode = 0x2F
	BgtS        Opcode = 0x30
	BleS        Opcode = 0x31
	BltS        Opcode = 0x32
	BneUnS      Opcode = 0x33
	BgeUnS      Opcode = 0x34
	BgtUnS      Opcode = 0x35
	BleUnS      Opcode = 0x36
	BltUnS      Opcode = 0x37
	Br          Opcode = 0x38
	Brfalse     Opcode = 0x39
	Brtrue      Opcode = 0x3A
	Beq         Opcode = 0x3B
	Bge         Opcode = 0x3C
	Bgt         Opcode = 0x3D
	Ble         Opcode = 0x3E
	Blt         Opcode = 0x3F
	BneUn       Opcode = 0x40
	BgeUn       Opcode = 0x41
	BgtUn       Opcode = 0x42
	BleUn       Opcode = 0x43
	BltUn       Opcode = 0x44
	Switch      Opcode = 0x45
	LdindI1     Opcode = 0x46
	LdindU1     Opcode = 0x47
	LdindI2     Opcode = 0x48
	LdindU2     Opcode = 0x49
	LdindI4     Opcode = 0x4A
	LdindU4     Opcode = 0x4B
	LdindI8     Opcode = 0x4C
	LdindI      Opcode = 0x4D
	LdindR4     Opcode = 0x4E
	LdindR8     Opcode = 0x4F
	LdindRef    Opcode = 0x50
	StindRef    Opcode = 0x51
	StindI1     Opcode = 0x52
	StindI2     Opcode = 0x53
	StindI4     Opcode = 0x54
	StindI8     Opcode = 0x55
	StindR4     Opcode = 0x56
	StindR8     Opcode = 0x57
	Add         Opcode = 0x58
	Sub         Opcode = 0x59
	Mul         Opcode = 0x5A
	Div         Opcode = 0x5B
	DivUn       Opcode = 0x5C
	Rem         Opcode = 0x5D
	RemUn       Opcode = 0x5E
	And         Opcode = 0x5F
	Or          Opcode = 0x60
	Xor         Opcode = 0x61
	Shl         Opcode = 0x62
	Shr         Opcode = 0x63
	ShrUn       Opcode = 0x64
	Neg         Opcode = 0x65
	Not         Opcode = 0x66
	ConvI1      Opcode = 0x67
	ConvI2      Opcode = 0x68
	ConvI4      Opcode = 0x69
	ConvI8      Opcode = 0x6A
	ConvR4      Opcode = 0x6B
	ConvR8      Opcode = 0x6C
	ConvU4      Opcode = 0x6D
	ConvU8      Opcode = 0x6E
	Callvirt    Opcode = 0x6F
	Cpobj       Opcode = 0x70
	Ldobj       Opcode = 0x71
	Ldstr       Opcode = 0x72
	Newobj      Opcode = 0x73
	Castclass   Opcode = 0x74
	Isinst      Opcode = 0x75
	ConvRUn     Opcode = 0x76
	Unbox       Opcode = 0x79
	Throw       Opcode = 0x7A
	Ldfld       Opcode = 0x7B
	Ldflda      Opcode = 0x7C
	Stfld       Opcode = 0x7D
	Ldsfld      Opcode = 0x7E
	Ldsflda     Opcode = 0x7F
	Stsfld      Opcode = 0x80
	Stobj       Opcode = 0x81
	ConvOvfI1Un Opcode = 0x82
	ConvOvfI2Un Opcode = 0x83
	ConvOvfI4Un Opcode = 0x84
	ConvOvfI8Un Opcode = 0x85
	ConvOvfU1Un Opcode = 0x86
	ConvOvfU2Un Opcode = 0x87
	ConvOvfU4Un Opcode = 0x88
	ConvOvfU8Un Opcode = 0x89
	ConvOvfIUn  Opcode = 0x8A
	ConvOvfUUn  Opcode = 0x8B
	Box         Opcode = 0x8C
	Newarr      Opcode = 0x8D
	Ldlen       Opcode = 0x8E
	Ldelema     Opcode = 0x8F
	LdelemI1    Opcode = 0x90
	LdelemU1    Opcode = 0x91
	LdelemI2    Opcode = 0x92
	LdelemU2    Opcode = 0x93
	LdelemI4    Opcode = 0x94
	LdelemU4    Opcode = 0x95
	LdelemI8    Opcode = 0x96
	LdelemI     Opcode = 0x97
	LdelemR4    Opcode = 0x98
	LdelemR8    Opcode = 0x99
	LdelemRef   Opcode = 0x9A
	StelemI     Opcode = 0x9B
	StelemI1    Opcode = 0x9C
	StelemI2    Opcode = 0x9D
	StelemI4    Opcode = 0x9E
	StelemI8    Opcode = 0x9F
	StelemR4    Opcode = 0xA0
	StelemR8    Opcode = 0xA1
	StelemRef   Opcode = 0xA2
	Ldelem      Opcode = 0xA3
	Stelem      Opcode = 0xA4
	UnboxAny    Opcode = 0xA5
	ConvOvfI1   Opcode = 0xB3
	ConvOvfU1   Opcode = 0xB4
	ConvOvfI2   Opcode = 0xB5
	ConvOvfU2   Opcode = 0xB6
	ConvOvfI4   Opcode = 0xB7
	ConvOvfU4   Opcode = 0xB8
	ConvOvfI8   Opcode = 0xB9
	ConvOvfU8   Opcode = 0xBA
	Refanyval   Opcode = 0xC2
	Ckfinite    Opcode = 0xC3
	Mkrefany    Opcode = 0xC6
	Ldtoken     Opcode = 0xD0
	ConvU2      Opcode = 0xD1
	ConvU1      Opcode = 0xD2
	ConvI       Opcode = 0xD3
	ConvOvfI    Opcode = 0xD4
	ConvOvfU    Opcode = 0xD5
	AddOvf      Opcode = 0xD6
	AddOvfUn    Opcode = 0xD7
	MulOvf      Opcode = 0xD8
	MulOvfUn    Opcode = 0xD9
	SubOvf      Opcode = 0xDA
	SubOvfUn    Opcode = 0xDB
	Endfinally  Opcode = 0xDC
	Leave       Opcode = 0xDD
	LeaveS      Opcode = 0xDE
	StindI      Opcode = 0xDF
	ConvU       Opcode = 0xE0
	Arglist     Opcode = 0x100
	Ceq         Opcode = 0x101
	Cgt         Opcode = 0x102
	CgtUn       Opcode = 0x103
	Clt         Opcode = 0x104
	CltUn       Opcode = 0x105
	Ldftn       Opcode = 0x106
	Ldvirtftn   Opcode = 0x107
	Ldarg       Opcode = 0x109
	Ldarga      Opcode = 0x10A
	Starg       Opcode = 0x10B
	Ldloc       Opcode = 0x10C
	Ldloca      Opcode = 0x10D
	Stloc       Opcode = 0x10E
	Localloc    Opcode = 0x10F
	Endfilter   Opcode = 0x111
	Unaligned   Opcode = 0x112
	Volatile    Opcode = 0x113
	Tail        Opcode = 0x114
	Initobj     Opcode = 0x115
	Constrained Opcode = 0x116
	Cpblk       Opcode = 0x117
	Initblk     Opcode = 0x118
	No          Opcode = 0x119
	Rethrow     Opcode = 0x11A
	Sizeof      Opcode = 0x11C
	Refanytype  Opcode = 0x11D
	Readonly    Opcode = 0x11E

	// NumOpcodes is one more than the largest opcode. Some smaller values are unassigned.
	NumOpcodes = 0x11F
)

var infos = [NumOpcodes]Info{
	Nop:         {"nop", OperandNone, FlowNext, 0, 0},
	Break:       {"break", OperandNone, FlowNext, 0, 0},
	Ldarg0:      {"ldarg.0", OperandNone, FlowNext, 0, 1},
	Ldarg1:      {"ldarg.1", OperandNone, FlowNext, 0, 1},
	Ldarg2:      {"ldarg.2", OperandNone, FlowNext, 0, 1},
	Ldarg3:      {"ldarg.3", OperandNone, FlowNext, 0, 1},
	Ldloc0:      {"ldloc.0", OperandNone, FlowNext, 0, 1},
	Ldloc1:      {"ldloc.1", OperandNone, FlowNext, 0, 1},
	Ldloc2:      {"ldloc.2", OperandNone, FlowNext, 0, 1},
	Ldloc3:      {"ldloc.3", OperandNone, FlowNext, 0, 1},
	Stloc0:      {"stloc.0", OperandNone, FlowNext, 1, 0},
	Stloc1:      {"stloc.1", OperandNone, FlowNext, 1, 0},
	Stloc2:      {"stloc.2", OperandNone, FlowNext, 1, 0},
	Stloc3:      {"stloc.3", OperandNone, FlowNext, 1, 0},
	LdargS:      {"ldarg.s", OperandArg8, FlowNext, 0, 1},
	LdargaS:     {"ldarga.s", OperandArg8, FlowNext, 0, 1},
	StargS:      {"starg.s", OperandArg8, FlowNext, 1, 0},
	LdlocS:      {"ldloc.s", OperandLocal8, FlowNext, 0, 1},
	LdlocaS:     {"ldloca.s", OperandLocal8, FlowNext, 0, 1},
	StlocS:      {"stloc.s", OperandLocal8, FlowNext, 1, 0},
	Ldnull:      {"ldnull", OperandNone, FlowNext, 0, 1},
	LdcI4M1:     {"ldc.i4.m1", OperandNone, FlowNext, 0, 1},
	LdcI40:      {"ldc.i4.0", OperandNone, FlowNext, 0, 1},
	LdcI41:      {"ldc.i4.1", OperandNone, FlowNext, 0, 1},
	LdcI42:      {"ldc.i4.2", OperandNone, FlowNext, 0, 1},
	LdcI43:      {"ldc.i4.3", OperandNone, FlowNext, 0, 1},
	LdcI44:      {"ldc.i4.4", OperandNone, FlowNext, 0, 1},
	LdcI45:      {"ldc.i4.5", OperandNone, FlowNext, 0, 1},
	LdcI46:      {"ldc.i4.6", OperandNone, FlowNext, 0, 1},
	LdcI47:      {"ldc.i4.7", OperandNone, FlowNext, 0, 1},
	LdcI48:      {"ldc.i4.8", OperandNone, FlowNext, 0, 1},
	LdcI4S:      {"ldc.i4.s", OperandInt8, FlowNext, 0, 1},
	LdcI4:       {"ldc.i4", OperandInt32, FlowNext, 0, 1},
	LdcI8:       {"ldc.i8", OperandInt64, FlowNext, 0, 1},
	LdcR4:       {"ldc.r4", OperandFloat32, FlowNext, 0, 1},
	LdcR8:       {"ldc.r8", OperandFloat64, FlowNext, 0, 1},
	Dup:         {"dup", OperandNone, FlowNext, 1, 2},
	Pop:         {"pop", OperandNone, FlowNext, 1, 0},
	Jmp:         {"jmp", OperandMethod, FlowReturn, 0, 0},
	Call:        {"call", OperandMethod, FlowCall, Varies, Varies},
	Calli:       {"calli", OperandSignature, FlowCall, Varies, Varies},
	Ret:         {"ret", OperandNone, FlowReturn, Varies, 0},
	BrS:         {"br.s", OperandBranch8, FlowBranch, 0, 0},
	BrfalseS:    {"brfalse.s", OperandBranch8, FlowCondBranch, 1, 0},
	BrtrueS:     {"brtrue.s", OperandBranch8, FlowCondBranch, 1, 0},
	BeqS:        {"beq.s", OperandBranch8, FlowCondBranch, 2, 0},
	BgeS:        {"bge.s", OperandBranch8, FlowCondBranch, 2, 0},
	BgtS:        {"bgt.s", OperandBranch8, FlowCondBranch, 2, 0},
	BleS:        {"ble.s", OperandBranch8, FlowCondBranch, 2, 0},
	BltS:        {"blt.s", OperandBranch8, FlowCondBranch, 2, 0},
	BneUnS:      {"bne.un.s", OperandBranch8, FlowCondBranch, 2, 0},
	BgeUnS:      {"bge.un.s", OperandBranch8, FlowCondBranch, 2, 0},
	BgtUnS:      {"bgt.un.s", OperandBranch8, FlowCondBranch, 2, 0},
	BleUnS:      {"ble.un.s", OperandBranch8, FlowCondBranch, 2, 0},
	BltUnS:      {"blt.un.s", OperandBranch8, FlowCondBranch, 2, 0},
	Br:          {"br", OperandBranch32, FlowBranch, 0, 0},
	Brfalse:     {"brfalse", OperandBranch32, FlowCondBranch, 1, 0},
	Brtrue:      {"brtrue", OperandBranch32, FlowCondBranch, 1, 0},
	Beq:         {"beq", OperandBranch32, FlowCondBranch, 2, 0},
	Bge:         {"bge", OperandBranch32, FlowCondBranch, 2, 0},
	Bgt:         {"bgt", OperandBranch32, FlowCondBranch, 2, 0},
	Ble:         {"ble", OperandBranch32, FlowCondBranch, 2, 0},
	Blt:         {"blt", OperandBranch32, FlowCondBranch, 2, 0},
	BneUn:       {"bne.un", OperandBranch32, FlowCondBranch, 2, 0},
	BgeUn:       {"bge.un", OperandBranch32, FlowCondBranch, 2, 0},
	BgtUn:       {"bgt.un", OperandBranch32, FlowCondBranch, 2, 0},
	BleUn:       {"ble.un", OperandBranch32, FlowCondBranch, 2, 0},
	BltUn:       {"blt.un", OperandBranch32, FlowCondBranch, 2, 0},
	Switch:      {"switch", OperandSwitch, FlowCondBranch, 1, 0},
	LdindI1:     {"ldind.i1", OperandNone, FlowNext, 1, 1},
	LdindU1:     {"ldind.u1", OperandNone, FlowNext, 1, 1},
	LdindI2:     {"ldind.i2", OperandNone, FlowNext, 1, 1},
	LdindU2:     {"ldind.u2", OperandNone, FlowNext, 1, 1},
	LdindI4:     {"ldind.i4", OperandNone, FlowNext, 1, 1},
	LdindU4:     {"ldind.u4", OperandNone, FlowNext, 1, 1},
	LdindI8:     {"ldind.i8", OperandNone, FlowNext, 1, 1},
	LdindI:      {"ldind.i", OperandNone, FlowNext, 1, 1},
	LdindR4:     {"ldind.r4", OperandNone, FlowNext, 1, 1},
	LdindR8:     {"ldind.r8", OperandNone, FlowNext, 1, 1},
	LdindRef:    {"ldind.ref", OperandNone, FlowNext, 1, 1},
	StindRef:    {"stind.ref", OperandNone, FlowNext, 2, 0},
	StindI1:     {"stind.i1", OperandNone, FlowNext, 2, 0},
	StindI2:     {"stind.i2", OperandNone, FlowNext, 2, 0},
	StindI4:     {"stind.i4", OperandNone, FlowNext, 2, 0},
	StindI8:     {"stind.i8", OperandNone, FlowNext, 2, 0},
	StindR4:     {"stind.r4", OperandNone, FlowNext, 2, 0},
	StindR8:     {"stind.r8", OperandNone, FlowNext, 2, 0},
	Add:         {"add", OperandNone, FlowNext, 2, 1},
	Sub:         {"sub", OperandNone, FlowNext, 2, 1},
	Mul:         {"mul", OperandNone, FlowNext, 2, 1},
	Div:         {"div", OperandNone, FlowNext, 2, 1},
	DivUn:       {"div.un", OperandNone, FlowNext, 2, 1},
	Rem:         {"rem", OperandNone, FlowNext, 2, 1},
	RemUn:       {"rem.un", OperandNone, FlowNext, 2, 1},
	And:         {"and", OperandNone, FlowNext, 2, 1},
	Or:          {"or", OperandNone, FlowNext, 2, 1},
	Xor:         {"xor", OperandNone, FlowNext, 2, 1},
	Shl:         {"shl", OperandNone, FlowNext, 2, 1},
	Shr:         {"shr", OperandNone, FlowNext, 2, 1},
	ShrUn:       {"shr.un", OperandNone, FlowNext, 2, 1},
	Neg:         {"neg", OperandNone, FlowNext, 1, 1},
	Not:         {"not", OperandNone, FlowNext, 1, 1},
	ConvI1:      {"conv.i1", OperandNone, FlowNext, 1, 1},
	ConvI2:      {"conv.i2", OperandNone, FlowNext, 1, 1},
	ConvI4:      {"conv.i4", OperandNone, FlowNext, 1, 1},
	ConvI8:      {"conv.i8", OperandNone, FlowNext, 1, 1},
	ConvR4:      {"conv.r4", OperandNone, FlowNext, 1, 1},
	ConvR8:      {"conv.r8", OperandNone, FlowNext, 1, 1},
	ConvU4:      {"conv.u4", OperandNone, FlowNext, 1, 1},
	ConvU8:      {"conv.u8", OperandNone, FlowNext, 1, 1},
	Callvirt:    {"callvirt", OperandMethod, FlowCall, Varies, Varies},
	Cpobj:       {"cpobj", OperandType, FlowNext, 2, 0},
	Ldobj:       {"ldobj", OperandType, FlowNext, 1, 1},
	Ldstr:       {"ldstr", OperandString, FlowNext, 0, 1},
	Newobj:      {"newobj", OperandMethod, FlowCall, Varies, 1},
	Castclass:   {"castclass", OperandType, FlowNext, 1, 1},
	Isinst:      {"isinst", OperandType, FlowNext, 1, 1},
	ConvRUn:     {"conv.r.un", OperandNone, FlowNext, 1, 1},
	Unbox:       {"unbox", OperandType, FlowNext, 1, 1},
	Throw:       {"throw", OperandNone, FlowThrow, 1, 0},
	Ldfld:       {"ldfld", OperandField, FlowNext, 1, 1},
	Ldflda:      {"ldflda", OperandField, FlowNext, 1, 1},
	Stfld:       {"stfld", OperandField, FlowNext, 2, 0},
	Ldsfld:      {"ldsfld", OperandField, FlowNext, 0, 1},
	Ldsflda:     {"ldsflda", OperandField, FlowNext, 0, 1},
	Stsfld:      {"stsfld", OperandField, FlowNext, 1, 0},
	Stobj:       {"stobj", OperandType, FlowNext, 2, 0},
	ConvOvfI1Un: {"conv.ovf.i1.un", OperandNone, FlowNext, 1, 1},
	ConvOvfI2Un: {"conv.ovf.i2.un", OperandNone, FlowNext, 1, 1},
	ConvOvfI4Un: {"conv.ovf.i4.un", OperandNone, FlowNext, 1, 1},
	ConvOvfI8Un: {"conv.ovf.i8.un", OperandNone, FlowNext, 1, 1},
	ConvOvfU1Un: {"conv.ovf.u1.un", OperandNone, FlowNext, 1, 1},
	ConvOvfU2Un: {"conv.ovf.u2.un", OperandNone, FlowNext, 1, 1},
	ConvOvfU4Un: {"conv.ovf.u4.un", OperandNone, FlowNext, 1, 1},
	ConvOvfU8Un: {"conv.ovf.u8.un", OperandNone, FlowNext, 1, 1},
	ConvOvfIUn:  {"conv.ovf.i.un", OperandNone, FlowNext, 1, 1},
	ConvOvfUUn:  {"conv.ovf.u.un", OperandNone, FlowNext, 1, 1},
	Box:         {"box", OperandType, FlowNext, 1, 1},
	Newarr:      {"newarr", OperandType, FlowNext, 1, 1},
	Ldlen:       {"ldlen", OperandNone, FlowNext, 1, 1},
	Ldelema:     {"ldelema", OperandType, FlowNext, 2, 1},
	LdelemI1:    {"ldelem.i1", OperandNone, FlowNext, 2, 1},
	LdelemU1:    {"ldelem.u1", OperandNone, FlowNext, 2, 1},
	LdelemI2:    {"ldelem.i2", OperandNone, FlowNext, 2, 1},
	LdelemU2:    {"ldelem.u2", OperandNone, FlowNext, 2, 1},
	LdelemI4:    {"ldelem.i4", OperandNone, FlowNext, 2, 1},
	LdelemU4:    {"ldelem.u4", OperandNone, FlowNext, 2, 1},
	LdelemI8:    {"ldelem.i8", OperandNone, FlowNext, 2, 1},
	LdelemI:     {"ldelem.i", OperandNone, FlowNext, 2, 1},
	LdelemR4:    {"ldelem.r4", OperandNone, FlowNext, 2, 1},
	LdelemR8:    {"ldelem.r8", OperandNone, FlowNext, 2, 1},
	LdelemRef:   {"ldelem.ref", OperandNone, FlowNext, 2, 1},
	StelemI:     {"stelem.i", OperandNone, FlowNext, 3, 0},
	StelemI1:    {"stelem.i1", OperandNone, FlowNext, 3, 0},
	StelemI2:    {"stelem.i2", OperandNone, FlowNext, 3, 0},
	StelemI4:    {"stelem.i4", OperandNone, FlowNext, 3, 0},
	StelemI8:    {"stelem.i8", OperandNone, FlowNext, 3, 0},
	StelemR4:    {"stelem.r4", OperandNone, FlowNext, 3, 0},
	StelemR8:    {"stelem.r8", OperandNone, FlowNext, 3, 0},
	StelemRef:   {"stelem.ref", OperandNone, FlowNext, 3, 0},
	Ldelem:      {"ldelem", OperandType, FlowNext, 2, 1},
	Stelem:      {"stelem", OperandType, FlowNext, 3, 0},
	UnboxAny:    {"unbox.any", OperandType, FlowNext, 1, 1},
	ConvOvfI1:   {"conv.ovf.i1", OperandNone, FlowNext, 1, 1},
	ConvOvfU1:   {"conv.ovf.u1", OperandNone, FlowNext, 1, 1},
	ConvOvfI2:   {"conv.ovf.i2", OperandNone, FlowNext, 1, 1},
	ConvOvfU2:   {"conv.ovf.u2", OperandNone, FlowNext, 1, 1},
	ConvOvfI4:   {"conv.ovf.i4", OperandNone, FlowNext, 1, 1},
	ConvOvfU4:   {"conv.ovf.u4", OperandNone, FlowNext, 1, 1},
	ConvOvfI8:   {"conv.ovf.i8", OperandNone, FlowNext, 1, 1},
	ConvOvfU8:   {"conv.ovf.u8", OperandNone, FlowNext, 1, 1},
	Refanyval:   {"refanyval", OperandType, FlowNext, 1, 1},
	Ckfinite:    {"ckfinite", OperandNone, FlowNext, 1, 1},
	Mkrefany:    {"mkrefany", OperandType, FlowNext, 1, 1},
	Ldtoken:     {"ldtoken", OperandToken, FlowNext, 0, 1},
	ConvU2:      {"conv.u2", OperandNone, FlowNext, 1, 1},
	ConvU1:      {"conv.u1", OperandNone, FlowNext, 1, 1},
	ConvI:       {"conv.i", OperandNone, FlowNext, 1, 1},
	ConvOvfI:    {"conv.ovf.i", OperandNone, FlowNext, 1, 1},
	ConvOvfU:    {"conv.ovf.u", OperandNone, FlowNext, 1, 1},
	AddOvf:      {"add.ovf", OperandNone, FlowNext, 2, 1},
	AddOvfUn:    {"add.ovf.un", OperandNone, FlowNext, 2, 1},
	MulOvf:      {"mul.ovf", OperandNone, FlowNext, 2, 1},
	MulOvfUn:    {"mul.ovf.un", OperandNone, FlowNext, 2, 1},
	SubOvf:      {"sub.ovf", OperandNone, FlowNext, 2, 1},
	SubOvfUn:    {"sub.ovf.un", OperandNone, FlowNext, 2, 1},
	Endfinally:  {"endfinally", OperandNone, FlowReturn, 0, 0},
	Leave:       {"leave", OperandBranch32, FlowBranch, 0, 0},
	LeaveS:      {"leave.s", OperandBranch8, FlowBranch, 0, 0},
	StindI:      {"stind.i", OperandNone, FlowNext, 2, 0},
	ConvU:       {"conv.u", OperandNone, FlowNext, 1, 1},
	Arglist:     {"arglist", OperandNone, FlowNext, 0, 1},
	Ceq:         {"ceq", OperandNone, FlowNext, 2, 1},
	Cgt:         {"cgt", OperandNone, FlowNext, 2, 1},
	CgtUn:       {"cgt.un", OperandNone, FlowNext, 2, 1},
	Clt:         {"clt", OperandNone, FlowNext, 2, 1},
	CltUn:       {"clt.un", OperandNone, FlowNext, 2, 1},
	Ldftn:       {"ldftn", OperandMethod, FlowNext, 0, 1},
	Ldvirtftn:   {"ldvirtftn", OperandMethod, FlowNext, 1, 1},
	Ldarg:       {"ldarg", OperandArg16, FlowNext, 0, 1},
	Ldarga:      {"ldarga", OperandArg16, FlowNext, 0, 1},
	Starg:       {"starg", OperandArg16, FlowNext, 1, 0},
	Ldloc:       {"ldloc", OperandLocal16, FlowNext, 0, 1},
	Ldloca:      {"ldloca", OperandLocal16, FlowNext, 0, 1},
	Stloc:       {"stloc", OperandLocal16, FlowNext, 1, 0},
	Localloc:    {"localloc", OperandNone, FlowNext, 1, 1},
	Endfilter:   {"endfilter", OperandNone, FlowReturn, 1, 0},
	Unaligned:   {"unaligned.", OperandUint8, FlowPrefix, 0, 0},
	Volatile:    {"volatile.", OperandNone, FlowPrefix, 0, 0},
	Tail:        {"tail.", OperandNone, FlowPrefix, 0, 0},
	Initobj:     {"initobj", OperandType, FlowNext, 1, 0},
	Constrained: {"constrained.", OperandType, FlowPrefix, 0, 0},
	Cpblk:       {"cpblk", OperandNone, FlowNext, 3, 0},
	Initblk:     {"initblk", OperandNone, FlowNext, 3, 0},
	No:          {"no.", OperandUint8, FlowPrefix, 0, 0},
	Rethrow:     {"rethrow", OperandNone, FlowThrow, 0, 0},
	Sizeof:      {"sizeof", OperandType, FlowNext, 0, 1},
	Refanytype:  {"refanytype", OperandNone, FlowNext, 1, 1},
	Readonly:    {"readonly.", OperandNone, FlowPrefix, 0, 0},
}
