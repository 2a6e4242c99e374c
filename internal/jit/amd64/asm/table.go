package asm

import "github.com/ilk/ilk/internal/jit/isa"

// Op is an instruction form: a line of the table.
type Op uint16

// The forms. A suffix tells those of one mnemonic apart: Imm takes an
// immediate, and To has its r/m operand first.
const (
	Mov Op = iota
	MovTo
	MovImm
	MovImm32
	MovImm64
	Movzx8
	Movzx16
	Movsx8
	Movsx16
	Movsxd
	Lea
	Cmov
	Set
	Push
	PushMem
	Pop

	Add
	AddTo
	AddImm
	Sub
	SubTo
	SubImm
	And
	AndTo
	AndImm
	Or
	OrTo
	OrImm
	Xor
	XorTo
	XorImm
	Cmp
	CmpTo
	CmpImm
	Test
	TestImm
	Neg
	Not
	Andn
	Imul
	ImulImm
	ImulWide
	MulWide
	Cdq
	Cqo
	Idiv
	Div

	ShlImm
	ShrImm
	SarImm
	Shlx
	Shrx
	Sarx
	Rol
	Rorx
	Bswap
	Popcnt
	Lzcnt
	Tzcnt

	LockXadd
	Xchg
	LockCmpxchg
	LockOrImm

	Jump
	JumpIf
	JumpIndirect
	Call
	Ret
	RetImm
	Leave
	Int3
	Vzeroupper

	Vmovaps
	Vmovups
	VmovupsTo
	Vmovss
	VmovssTo
	Vmovsd
	VmovsdTo
	Vmovd
	VmovdTo
	Vmovq
	VmovqTo
	Vandps
	Vxorps
	Vaddss
	Vaddsd
	Vsubss
	Vsubsd
	Vmulss
	Vmulsd
	Vdivss
	Vdivsd
	Vmaxss
	Vmaxsd
	Vsqrtss
	Vsqrtsd
	Vroundss
	Vroundsd
	Vfmadd213ss
	Vfmadd213sd
	Vfmadd231ss
	Vfmadd231sd
	Vucomiss
	Vucomisd
	Vcvtsi2ss
	Vcvtsi2sd
	Vcvttss2si
	Vcvttsd2si
	Vcvtss2sd
	Vcvtsd2ss

	// OpCount bounds the forms that have constants.
	OpCount
)

// A line describes a form in the manner of Intel's manual.
//
// The syntax lists the operands, as operandKinds names them. "=" marks one that
// is written and "+" one that is read too; "cc" in a mnemonic is the condition,
// and what follows a dot there only tells forms apart for Find.
//
// The encoding is prefixes, the opcode map, the opcode, and then "/r" or the
// digit that goes in ModRM.reg. Without VEX, the operand size is encoded as
// usual unless "fixed" is given; with it, "W" or "L" is the bit that follows
// the size, and "W1" or "L1" one that is always set. "byte" says that the opcode less one works on bytes, and "short:"
// gives the opcode for an immediate that fits in one.
type line struct {
	syntax, encoding string
	effects          isa.Effects
	cost             isa.Cost // with all operands in registers
}

const (
	flags     = isa.WritesFlags
	symmetric = isa.Commutative
	atomic    = isa.WritesFlags | isa.SideEffects
	leaves    = isa.Branch | isa.Terminator
)

// Costs are typical of cores that have x86-64-v3.
var (
	free     = isa.Cost{}
	simple   = isa.Cost{Latency: 1, Throughput: 0.25}
	twoPorts = isa.Cost{Latency: 1, Throughput: 0.5}
	onePort  = isa.Cost{Latency: 1, Throughput: 1}
	multiply = isa.Cost{Latency: 3, Throughput: 1}
	divide   = isa.Cost{Latency: 18, Throughput: 10}
	locked   = isa.Cost{Latency: 18, Throughput: 18}
	transfer = isa.Cost{Latency: 2, Throughput: 2}
	floating = isa.Cost{Latency: 4, Throughput: 0.5}
	convert  = isa.Cost{Latency: 6, Throughput: 1}
	rounding = isa.Cost{Latency: 8, Throughput: 1}

	loadCost  = isa.Cost{Latency: 4, Throughput: 0.5}
	storeCost = isa.Cost{Latency: 1, Throughput: 1}
)

var table = [OpCount]line{
	Mov:      {"mov =r r/m", "8B /r byte", isa.Copy, simple},
	MovTo:    {"mov =m r", "89 /r byte", 0, free},
	MovImm:   {"mov =r/m imm", "C7 /0 byte", 0, simple},
	MovImm32: {"mov =o32 imm32", "B8 fixed", 0, simple},
	MovImm64: {"mov =o64 imm64", "W1 B8 fixed", 0, simple},
	Movzx8:   {"movzx =r r/m8", "0F B6 /r", 0, simple},
	Movzx16:  {"movzx =r r/m16", "0F B7 /r", 0, simple},
	Movsx8:   {"movsx =r r/m8", "0F BE /r", 0, simple},
	Movsx16:  {"movsx =r r/m16", "0F BF /r", 0, simple},
	Movsxd:   {"movsxd =r64 r/m32", "W1 63 /r fixed", 0, simple},
	Lea:      {"lea =r addr", "8D /r", 0, twoPorts},
	Cmov:     {"cmovcc +r r/m", "0F 40 /r", isa.ReadsFlags, twoPorts},
	Set:      {"setcc =r/m8", "0F 90 /0 fixed", isa.ReadsFlags, twoPorts},
	Push:     {"push o64 <rsp>", "50 fixed", isa.MayStore, storeCost},
	PushMem:  {"push m64 <rsp>", "FF /6 fixed", isa.MayStore, storeCost},
	Pop:      {"pop =o64 <rsp>", "58 fixed", isa.MayLoad, loadCost},

	Add:      {"add +r r/m", "03 /r byte", flags | symmetric, simple},
	AddTo:    {"add +m r", "01 /r byte", flags, simple},
	AddImm:   {"add +r/m imm", "81 /0 byte short:83", flags, simple},
	Sub:      {"sub +r r/m", "2B /r byte", flags, simple},
	SubTo:    {"sub +m r", "29 /r byte", flags, simple},
	SubImm:   {"sub +r/m imm", "81 /5 byte short:83", flags, simple},
	And:      {"and +r r/m", "23 /r byte", flags | symmetric, simple},
	AndTo:    {"and +m r", "21 /r byte", flags, simple},
	AndImm:   {"and +r/m imm", "81 /4 byte short:83", flags, simple},
	Or:       {"or +r r/m", "0B /r byte", flags | symmetric, simple},
	OrTo:     {"or +m r", "09 /r byte", flags, simple},
	OrImm:    {"or +r/m imm", "81 /1 byte short:83", flags, simple},
	Xor:      {"xor +r r/m", "33 /r byte", flags | symmetric, simple},
	XorTo:    {"xor +m r", "31 /r byte", flags, simple},
	XorImm:   {"xor +r/m imm", "81 /6 byte short:83", flags, simple},
	Cmp:      {"cmp r r/m", "3B /r byte", flags, simple},
	CmpTo:    {"cmp m r", "39 /r byte", flags, simple},
	CmpImm:   {"cmp r/m imm", "81 /7 byte short:83", flags, simple},
	Test:     {"test r/m r", "85 /r byte", flags, simple},
	TestImm:  {"test r/m imm", "F7 /0 byte", flags, simple},
	Neg:      {"neg +r/m", "F7 /3 byte", flags, simple},
	Not:      {"not +r/m", "F7 /2 byte", 0, simple},
	Andn:     {"andn =r rv r/m", "VEX W 0F38 F2 /r", flags, twoPorts},
	Imul:     {"imul +r r/m", "0F AF /r", flags | symmetric, multiply},
	ImulImm:  {"imul =r r/m imm", "69 /r short:6B", flags, multiply},
	ImulWide: {"imul =<rax> =<rdx> <rax> r/m", "F7 /5", flags, multiply},
	MulWide:  {"mul =<rax> =<rdx> <rax> r/m", "F7 /4", flags, multiply},
	Cdq:      {"cdq =<rdx> <rax>", "99 fixed", 0, twoPorts},
	Cqo:      {"cqo =<rdx> <rax>", "W1 99 fixed", 0, twoPorts},
	Idiv:     {"idiv =<rax> =<rdx> <rax> <rdx> r/m", "F7 /7", flags, divide},
	Div:      {"div =<rax> =<rdx> <rax> <rdx> r/m", "F7 /6", flags, divide},

	ShlImm: {"shl +r/m imm8", "C1 /4 byte", flags, twoPorts},
	ShrImm: {"shr +r/m imm8", "C1 /5 byte", flags, twoPorts},
	SarImm: {"sar +r/m imm8", "C1 /7 byte", flags, twoPorts},
	Shlx:   {"shlx =r r/m rv", "VEX W 66 0F38 F7 /r", 0, twoPorts},
	Shrx:   {"shrx =r r/m rv", "VEX W F2 0F38 F7 /r", 0, twoPorts},
	Sarx:   {"sarx =r r/m rv", "VEX W F3 0F38 F7 /r", 0, twoPorts},
	Rol:    {"rol +r/m cl", "D3 /0", flags, transfer},
	Rorx:   {"rorx =r r/m imm8", "VEX W F2 0F3A F0 /r", 0, twoPorts},
	Bswap:  {"bswap +o", "0F C8", 0, onePort},
	Popcnt: {"popcnt =r r/m", "F3 0F B8 /r", flags, multiply},
	Lzcnt:  {"lzcnt =r r/m", "F3 0F BD /r", flags, multiply},
	Tzcnt:  {"tzcnt =r r/m", "F3 0F BC /r", flags, multiply},

	LockXadd:    {"xadd +m +r", "LOCK 0F C1 /r byte", atomic, locked},
	Xchg:        {"xchg +m +r", "87 /r byte", isa.SideEffects, locked},
	LockCmpxchg: {"cmpxchg =<rax> +m r <rax>", "LOCK 0F B1 /r byte", atomic, locked},
	LockOrImm:   {"or +m imm", "LOCK 81 /1 short:83", atomic, locked},

	Jump:         {"jmp rel", "E9 fixed short:EB", leaves, transfer},
	JumpIf:       {"jcc rel", "0F 80 fixed short:70", isa.Branch | isa.ReadsFlags, onePort},
	JumpIndirect: {"jmp r/m64", "FF /4 fixed", leaves, transfer},
	Call:         {"call r/m64 <rsp>", "FF /2 fixed", isa.Call | isa.MayStore, isa.Cost{Latency: 3, Throughput: 3}},
	Ret:          {"ret <rsp>", "C3 fixed", isa.Return | isa.Terminator, onePort},
	RetImm:       {"ret imm16 <rsp>", "C2 fixed", isa.Return | isa.Terminator, transfer},
	Leave:        {"leave <rbp>", "C9 fixed", isa.MayLoad, onePort},
	Int3:         {"int3", "CC fixed", isa.Terminator | isa.SideEffects, simple},
	Vzeroupper:   {"vzeroupper", "VEX 0F 77", isa.SideEffects, onePort},

	Vmovaps:     {"vmovaps =x x/m", "VEX L 0F 28 /r", isa.Copy, simple},
	Vmovups:     {"vmovups =x m", "VEX L 0F 10 /r", 0, free},
	VmovupsTo:   {"vmovups =m x", "VEX L 0F 11 /r", 0, free},
	Vmovss:      {"vmovss =x m32", "VEX F3 0F 10 /r", 0, free},
	VmovssTo:    {"vmovss =m32 x", "VEX F3 0F 11 /r", 0, free},
	Vmovsd:      {"vmovsd =x m64", "VEX F2 0F 10 /r", 0, free},
	VmovsdTo:    {"vmovsd =m64 x", "VEX F2 0F 11 /r", 0, free},
	Vmovd:       {"vmovd =x r/m32", "VEX 66 0F 6E /r", 0, multiply},
	VmovdTo:     {"vmovd.to =r/m32 x", "VEX 66 0F 7E /r", 0, multiply},
	Vmovq:       {"vmovq =x r/m64", "VEX W1 66 0F 6E /r", 0, multiply},
	VmovqTo:     {"vmovq.to =r/m64 x", "VEX W1 66 0F 7E /r", 0, multiply},
	Vandps:      {"vandps =x xv x/m", "VEX L 0F 54 /r", symmetric, simple},
	Vxorps:      {"vxorps =x xv x/m", "VEX L 0F 57 /r", symmetric, simple},
	Vaddss:      {"vaddss =x xv x/m32", "VEX F3 0F 58 /r", symmetric, floating},
	Vaddsd:      {"vaddsd =x xv x/m64", "VEX F2 0F 58 /r", symmetric, floating},
	Vsubss:      {"vsubss =x xv x/m32", "VEX F3 0F 5C /r", 0, floating},
	Vsubsd:      {"vsubsd =x xv x/m64", "VEX F2 0F 5C /r", 0, floating},
	Vmulss:      {"vmulss =x xv x/m32", "VEX F3 0F 59 /r", symmetric, floating},
	Vmulsd:      {"vmulsd =x xv x/m64", "VEX F2 0F 59 /r", symmetric, floating},
	Vdivss:      {"vdivss =x xv x/m32", "VEX F3 0F 5E /r", 0, isa.Cost{Latency: 11, Throughput: 3}},
	Vdivsd:      {"vdivsd =x xv x/m64", "VEX F2 0F 5E /r", 0, isa.Cost{Latency: 14, Throughput: 4}},
	Vmaxss:      {"vmaxss =x xv x/m32", "VEX F3 0F 5F /r", 0, floating},
	Vmaxsd:      {"vmaxsd =x xv x/m64", "VEX F2 0F 5F /r", 0, floating},
	Vsqrtss:     {"vsqrtss =x xv x/m32", "VEX F3 0F 51 /r", 0, isa.Cost{Latency: 12, Throughput: 3}},
	Vsqrtsd:     {"vsqrtsd =x xv x/m64", "VEX F2 0F 51 /r", 0, isa.Cost{Latency: 18, Throughput: 6}},
	Vroundss:    {"vroundss =x xv x/m32 imm8", "VEX 66 0F3A 0A /r", 0, rounding},
	Vroundsd:    {"vroundsd =x xv x/m64 imm8", "VEX 66 0F3A 0B /r", 0, rounding},
	Vfmadd213ss: {"vfmadd213ss +x xv x/m32", "VEX 66 0F38 A9 /r", symmetric, floating},
	Vfmadd213sd: {"vfmadd213sd +x xv x/m64", "VEX W1 66 0F38 A9 /r", symmetric, floating},
	Vfmadd231ss: {"vfmadd231ss +x xv x/m32", "VEX 66 0F38 B9 /r", 0, floating},
	Vfmadd231sd: {"vfmadd231sd +x xv x/m64", "VEX W1 66 0F38 B9 /r", 0, floating},
	Vucomiss:    {"vucomiss x x/m32", "VEX 0F 2E /r", flags, multiply},
	Vucomisd:    {"vucomisd x x/m64", "VEX 66 0F 2E /r", flags, multiply},
	Vcvtsi2ss:   {"vcvtsi2ss =x xv r/m", "VEX W F3 0F 2A /r", 0, convert},
	Vcvtsi2sd:   {"vcvtsi2sd =x xv r/m", "VEX W F2 0F 2A /r", 0, convert},
	Vcvttss2si:  {"vcvttss2si =r x/m32", "VEX W F3 0F 2C /r", 0, convert},
	Vcvttsd2si:  {"vcvttsd2si =r x/m64", "VEX W F2 0F 2C /r", 0, convert},
	Vcvtss2sd:   {"vcvtss2sd =x xv x/m32", "VEX F3 0F 5A /r", 0, convert},
	Vcvtsd2ss:   {"vcvtsd2ss =x xv x/m64", "VEX F2 0F 5A /r", 0, convert},
}
