package ir

// Op says what a Value does.
type Op uint8

// The operations. Below, a, b and c are a value's arguments.
//
// I64, Ref and ByRef are all words: where an operation takes one it takes any,
// and the result's Type alone says whether the collector traces it. Only Cast
// turns a traced address into a number or back.
const (
	Invalid Op = iota

	// These float: they are in no block, and are made anew wherever they are used.
	Const    // Int: an integer, sign-extended, or a float's own 32 or 64 bits; zero for traced and vector types
	Symbol   // the address of Aux (*codeinfo.Symbol) plus Int; I64, or Ref for an object
	SlotAddr // the address of Aux (*Slot) plus Int; I64

	// Param is location Int of Func.Call.Args, first in the entry block. One that
	// is in memory gives its address, good until the first safepoint. First in a
	// handler or filter, Param 0 is the exception and Param 1 the unwinding token.
	Param
	Result // result Int of the Call a, which it directly follows, as its siblings do
	Phi    // one argument per predecessor; first in its block
	Alias  // a; what a replaced value becomes until its uses are redirected
	Thread // the address of the native.Thread

	// Integer or floating-point, by Type.
	Add
	Sub
	Mul
	Div // of integers: signed, and checked beforehand for zero and overflow
	Neg
	// Integer only. A shift count is an I32, taken modulo the width.
	Rem
	DivU
	RemU
	MulHigh
	MulHighU
	And
	Or
	Xor
	Not
	Shl
	Shr
	ShrU
	RotateLeft
	ByteSwap
	PopCount
	LeadingZeros
	TrailingZeros
	// These throw OverflowException.
	AddChecked
	AddCheckedU
	SubChecked
	SubCheckedU
	MulChecked
	MulCheckedU
	// Floating-point only.
	Sqrt
	Abs
	Round  // Int: a Rounding
	MulAdd // a*b + c, rounded once
	// As Math.Min and Math.Max: -0 is less than 0, and the first NaN wins. They are lowered as operations on lanes are.
	Minimum
	Maximum

	Narrow       // I32: the low bits of the I32 a, extended as the small kind Mem
	Extend       // I32 to I64, signed
	ExtendU      // I32 to I64, unsigned
	Truncate     // I64 to I32
	IntToFloat   // from I32 or I64
	UintToFloat  // likewise, unsigned
	FloatToInt   // to I32 or I64; saturates, and NaN gives 0
	FloatToUint  // likewise, unsigned
	FloatToFloat // between F32 and F64
	Bitcast      // between an integer and a float of one size
	Cast         // between I64, Ref and ByRef; stays put, since the collector changes what it gives

	Compare // I32: 1 if a Cond b, else 0
	Select  // the third argument if a Cond b, else the fourth; a and b are integers

	Vector // a constant vector, whose arguments are its words: Consts of type I64

	// The portable operations on vectors, whose lanes are of the kind Mem. The target lowers them to
	// its instructions. Integers are signed unless the name ends in U. A mask has all of a lane's bits set, or none.
	VecAdd
	VecSub
	VecMul
	VecNeg
	VecAbs
	VecAnd
	VecOr
	VecXor
	VecAndNot // a and not b
	VecMin    // a if it is less than b, else b
	VecMax    // a if it is greater than b, else b
	VecMinU
	VecMaxU
	// The count is an I32 or, for lanes that are not small, a vector. It is taken modulo the width.
	VecShl
	VecShr
	VecShrU
	// Of 16 or 32 bits.
	VecMulHigh
	VecMulHighU
	// Of small lanes; these saturate.
	VecAddSat
	VecAddSatU
	VecSubSat
	VecSubSatU
	VecAverageU // of small lanes, rounded up
	// Of floats.
	VecDiv
	VecSqrt
	VecRound
	VecMulAdd
	VecMinimum
	VecMaximum

	VecCompare      // the mask of a Cond b
	VecSelect       // b where the mask a is set, else c
	VecSigns        // I32: the top bit of each lane
	VecSame         // I32: 1 if a and b have the same bits, else 0
	VecSum          // the sum of the lanes: of neighbours first, and of the two halves last
	VecMulAddPairs  // for each two lanes of 16 bits, the sum of their products in 32
	VecSumDistances // for each eight unsigned bytes, the sum of their distances in 64 bits

	VecBroadcast   // the scalar a in every lane
	VecView        // starts as a does, which is a scalar or another type of vector; what that adds is undefined
	VecElement     // lane Int of a
	VecWithElement // a, with b in lane Int
	VecUpperHalf
	VecJoin    // the halves a and b
	VecShuffle // the lanes of a that b names, or zero if out of range; b is constant unless they are bytes
	VecCompose // bytes of its arguments from the third on, as Lanes.Compose puts it

	// In a conversion, Mem is the lane of a. One that widens fills its result from a's first lanes.
	// One that narrows gives a V128 that starts with the results.
	VecExtend // to lanes of Int bytes
	VecExtendU
	VecTruncate       // to lanes of Int bytes
	VecSaturate       // likewise, of 16 or 32 bits, and held to the signed range of the result
	VecSaturateU      // likewise, held to the unsigned range; a is still signed
	VecNarrow         // the lower half of each lane of a, and then of b
	VecToFloat        // from I32; here Mem is the lane of the result
	VecToInt          // to I32, as FloatToInt
	VecToIntUnchecked // likewise, but undefined out of range
	VecFloatToFloat

	VecStoreIf // stores at a+Int the lanes of c, which are not small, where the mask b is set

	// Machine is an instruction of the target that touches no memory. The target
	// says what Int and the arguments mean.
	Machine
	// Intrinsic is like Machine, for an instruction that has an effect or needs
	// its place among the accesses to memory.
	Intrinsic
	// Access is like Intrinsic, for an instruction that touches memory at a, and throws if that faults.
	Access
	// Hint is like Access, for an instruction that changes only how fast others are.
	Hint

	// Memory is addressed as a+Int and accessed as the kind Mem. With the flag
	// Faults, a may be null, and then the access throws NullReferenceException.
	Load
	Store     // of b
	Move      // copies Aux (*abi.Shape) from address b to address a; Int is 0; they are equal or disjoint
	Zero      // clears Aux (*abi.Shape) at address a; Int is 0
	Barrier   // follows a store of a Ref at a+Int, which may be in the heap; no safepoint comes between
	NullCheck // throws if a is null
	AtomicAdd // of b; each atomic gives the old value and is a full fence
	AtomicSwap
	AtomicCompareSwap // stores b if the old value is c
	Fence
	StackAlloc // I64: a (I64) bytes of zeroed stack, kept until the method returns
	KeepAlive  // a use of a, and nothing else

	Check // throws the abi.Failure Int unless a Cond b

	// These have slow paths that keep all registers but may collect.
	New       // Ref: an object of Int bytes, of the type Aux (*codeinfo.Symbol)
	NewArray  // Ref: a vector of a (I64) elements of Int bytes, of the type Aux
	InitType  // runs the initializer of the type Aux unless it has completed
	Poll      // checks for stack overflow and for requests to stop, unless Int is AbortOnly
	Countdown // decrements the counter Aux; below zero, tells the runtime. An a is the State to leave by

	// Call calls Aux (*Callee) with one argument per location of its Call, and
	// then the address, if it is Indirect. Its results are Result values.
	Call

	// State is a frame state: Aux (*Frame) at IL offset Int. It makes no code,
	// and its arguments count as used by the Countdown or Trap that names it.
	State

	// Exactly one of these ends each block.
	Jump
	Branch      // to Succs[0] if a Cond b, else to Succs[1]; Int: the odds of that in Certain, or 0 if unknown
	Switch      // to Succs[a] if the unsigned I32 a is below len(Succs)-1, else to the last
	Return      // one argument per location of Func.Call.Results
	TailCall    // like Call; the callee returns to this method's caller
	Trap        // gives up this code and goes on from the State a
	Unreachable // follows a call that does not return

	OpCount
)

// Certain is what the odds of a Branch are counted in.
const Certain = 1000

// Rounding is the direction of a Round.
type Rounding int64

// The roundings.
const (
	ToEven Rounding = iota
	Down
	Up
	TowardZero
)

// Traits are facts about an operation.
type Traits uint16

// The traits.
const (
	Floats      Traits = 1 << iota // belongs to no block
	Pure                           // depends on its arguments alone
	Guarded                        // safe only after earlier checks, so it must not move up
	Commutative                    // in its first two arguments
	Reads                          // memory
	Writes                         // memory
	Throws
	Safepoint
	Effect     // needed even if its result is unused
	Terminator // ends a block
)

// Variadic is the Args of an operation that takes any number.
const Variadic = -1

// OpInfo describes an operation.
type OpInfo struct {
	Name   string
	Args   int8
	Traits Traits
}

const (
	checked = Throws | Effect
	atomic  = Reads | Writes | Effect
	access  = atomic | Throws
	slow    = Safepoint | Throws | Effect
	opaque  = Reads | Writes | slow
	ends    = Terminator | Effect
)

// Ops has a row for each operation.
var Ops = [OpCount]OpInfo{
	Invalid:  {"invalid", 0, 0},
	Const:    {"const", 0, Floats | Pure},
	Symbol:   {"symbol", 0, Floats | Pure},
	SlotAddr: {"slotaddr", 0, Floats | Pure},
	Param:    {"param", 0, 0},
	Result:   {"result", 1, 0},
	Phi:      {"phi", Variadic, 0},
	Alias:    {"alias", 1, 0},
	Thread:   {"thread", 0, Pure},

	Add:           {"add", 2, Pure | Commutative},
	Sub:           {"sub", 2, Pure},
	Mul:           {"mul", 2, Pure | Commutative},
	Div:           {"div", 2, Pure | Guarded},
	Neg:           {"neg", 1, Pure},
	Rem:           {"rem", 2, Pure | Guarded},
	DivU:          {"divu", 2, Pure | Guarded},
	RemU:          {"remu", 2, Pure | Guarded},
	MulHigh:       {"mulhigh", 2, Pure | Commutative},
	MulHighU:      {"mulhighu", 2, Pure | Commutative},
	And:           {"and", 2, Pure | Commutative},
	Or:            {"or", 2, Pure | Commutative},
	Xor:           {"xor", 2, Pure | Commutative},
	Not:           {"not", 1, Pure},
	Shl:           {"shl", 2, Pure},
	Shr:           {"shr", 2, Pure},
	ShrU:          {"shru", 2, Pure},
	RotateLeft:    {"rotateleft", 2, Pure},
	ByteSwap:      {"byteswap", 1, Pure},
	PopCount:      {"popcount", 1, Pure},
	LeadingZeros:  {"leadingzeros", 1, Pure},
	TrailingZeros: {"trailingzeros", 1, Pure},
	AddChecked:    {"addchecked", 2, checked | Commutative},
	AddCheckedU:   {"addcheckedu", 2, checked | Commutative},
	SubChecked:    {"subchecked", 2, checked},
	SubCheckedU:   {"subcheckedu", 2, checked},
	MulChecked:    {"mulchecked", 2, checked | Commutative},
	MulCheckedU:   {"mulcheckedu", 2, checked | Commutative},
	Sqrt:          {"sqrt", 1, Pure},
	Abs:           {"abs", 1, Pure},
	Round:         {"round", 1, Pure},
	MulAdd:        {"muladd", 3, Pure | Commutative},
	Minimum:       {"minimum", 2, Pure},
	Maximum:       {"maximum", 2, Pure},

	Narrow:       {"narrow", 1, Pure},
	Extend:       {"extend", 1, Pure},
	ExtendU:      {"extendu", 1, Pure},
	Truncate:     {"truncate", 1, Pure},
	IntToFloat:   {"inttofloat", 1, Pure},
	UintToFloat:  {"uinttofloat", 1, Pure},
	FloatToInt:   {"floattoint", 1, Pure},
	FloatToUint:  {"floattouint", 1, Pure},
	FloatToFloat: {"floattofloat", 1, Pure},
	Bitcast:      {"bitcast", 1, Pure},
	Cast:         {"cast", 1, 0},
	Compare:      {"compare", 2, Pure},
	Select:       {"select", 4, Pure},
	Vector:       {"vector", Variadic, Pure},
	Machine:      {"machine", Variadic, Pure | Guarded},
	Intrinsic:    {"intrinsic", Variadic, atomic},
	Access:       {"access", Variadic, access},
	Hint:         {"hint", 1, Effect},

	VecAdd:            {"vecadd", 2, Pure | Commutative},
	VecSub:            {"vecsub", 2, Pure},
	VecMul:            {"vecmul", 2, Pure | Commutative},
	VecNeg:            {"vecneg", 1, Pure},
	VecAbs:            {"vecabs", 1, Pure},
	VecAnd:            {"vecand", 2, Pure | Commutative},
	VecOr:             {"vecor", 2, Pure | Commutative},
	VecXor:            {"vecxor", 2, Pure | Commutative},
	VecAndNot:         {"vecandnot", 2, Pure},
	VecMin:            {"vecmin", 2, Pure},
	VecMax:            {"vecmax", 2, Pure},
	VecMinU:           {"vecminu", 2, Pure | Commutative},
	VecMaxU:           {"vecmaxu", 2, Pure | Commutative},
	VecShl:            {"vecshl", 2, Pure},
	VecShr:            {"vecshr", 2, Pure},
	VecShrU:           {"vecshru", 2, Pure},
	VecMulHigh:        {"vecmulhigh", 2, Pure | Commutative},
	VecMulHighU:       {"vecmulhighu", 2, Pure | Commutative},
	VecAddSat:         {"vecaddsat", 2, Pure | Commutative},
	VecAddSatU:        {"vecaddsatu", 2, Pure | Commutative},
	VecSubSat:         {"vecsubsat", 2, Pure},
	VecSubSatU:        {"vecsubsatu", 2, Pure},
	VecAverageU:       {"vecaverageu", 2, Pure | Commutative},
	VecDiv:            {"vecdiv", 2, Pure},
	VecSqrt:           {"vecsqrt", 1, Pure},
	VecRound:          {"vecround", 1, Pure},
	VecMulAdd:         {"vecmuladd", 3, Pure},
	VecMinimum:        {"vecminimum", 2, Pure},
	VecMaximum:        {"vecmaximum", 2, Pure},
	VecCompare:        {"veccompare", 2, Pure},
	VecSelect:         {"vecselect", 3, Pure},
	VecSigns:          {"vecsigns", 1, Pure},
	VecSame:           {"vecsame", 2, Pure | Commutative},
	VecSum:            {"vecsum", 1, Pure},
	VecMulAddPairs:    {"vecmuladdpairs", 2, Pure | Commutative},
	VecSumDistances:   {"vecsumdistances", 2, Pure | Commutative},
	VecBroadcast:      {"vecbroadcast", 1, Pure},
	VecView:           {"vecview", 1, Pure},
	VecElement:        {"vecelement", 1, Pure},
	VecWithElement:    {"vecwithelement", 2, Pure},
	VecUpperHalf:      {"vecupperhalf", 1, Pure},
	VecJoin:           {"vecjoin", 2, Pure},
	VecShuffle:        {"vecshuffle", 2, Pure},
	VecCompose:        {"veccompose", Variadic, Pure},
	VecExtend:         {"vecextend", 1, Pure},
	VecExtendU:        {"vecextendu", 1, Pure},
	VecTruncate:       {"vectruncate", 1, Pure},
	VecSaturate:       {"vecsaturate", 1, Pure},
	VecSaturateU:      {"vecsaturateu", 1, Pure},
	VecNarrow:         {"vecnarrow", 2, Pure},
	VecToFloat:        {"vectofloat", 1, Pure},
	VecToInt:          {"vectoint", 1, Pure},
	VecToIntUnchecked: {"vectointunchecked", 1, Pure},
	VecFloatToFloat:   {"vecfloattofloat", 1, Pure},
	VecStoreIf:        {"vecstoreif", 3, access},

	Load:              {"load", 1, Reads},
	Store:             {"store", 2, Writes | Effect},
	Move:              {"move", 2, Reads | Writes | Effect},
	Zero:              {"zero", 1, Writes | Effect},
	Barrier:           {"barrier", 1, Effect},
	NullCheck:         {"nullcheck", 1, checked},
	AtomicAdd:         {"atomicadd", 2, atomic},
	AtomicSwap:        {"atomicswap", 2, atomic},
	AtomicCompareSwap: {"atomiccompareswap", 3, atomic},
	Fence:             {"fence", 0, atomic},
	StackAlloc:        {"stackalloc", 1, checked},
	KeepAlive:         {"keepalive", 1, Effect},
	Check:             {"check", 2, checked},

	New:       {"new", 0, Safepoint | Throws},
	NewArray:  {"newarray", 1, slow},
	InitType:  {"inittype", 0, opaque},
	Poll:      {"poll", 0, Safepoint | Effect},
	Countdown: {"countdown", Variadic, Safepoint | Effect},
	Call:      {"call", Variadic, opaque},
	State:     {"state", Variadic, 0},

	Jump:        {"jump", 0, ends},
	Branch:      {"branch", 2, ends},
	Switch:      {"switch", 1, ends},
	Return:      {"return", Variadic, ends},
	TailCall:    {"tailcall", Variadic, ends | Reads | Writes | Throws},
	Trap:        {"trap", 1, ends | opaque},
	Unreachable: {"unreachable", 0, ends},
}

func (op Op) String() string { return Ops[op].Name }

// Is reports whether op has any of the traits.
func (op Op) Is(t Traits) bool { return Ops[op].Traits&t != 0 }

// AbortOnly marks a Poll that checks only whether the thread is being aborted.
const AbortOnly = 1
