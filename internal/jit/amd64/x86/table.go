package x86

import (
	"github.com/ilk/ilk/internal/jit/amd64/lower"
	"github.com/ilk/ilk/internal/jit/ir"
)

// requiredSets are the classes in System.Runtime.Intrinsics.X86 that x86-64-v3
// includes. Every method of these, and of the X64 within them, is implemented.
var requiredSets = []string{
	"X86Base", "Sse", "Sse2", "Sse3", "Ssse3", "Sse41", "Sse42", "Avx", "Avx2", "Fma", "Bmi1", "Bmi2", "Lzcnt", "Popcnt",
}

// optionalSets are those that nearly every such processor has as well.
var optionalSets = []string{"Aes", "Pclmulqdq"}

// methods gives the instructions for each method, whatever its class and the length in its name. An
// overload takes the first that exists and whose inputs suit its parameters,
// once the placeholders are filled in for the lane of its first parameter:
//
//	{lane}    b w d q ps pd     {size}    b w d q
//	{packed}  dq ps pd          {scalar}  ss sd
//	{su}      s or u            {u}       nothing or u      {sz}  s or z
//
// A prefix such as "w:" limits a choice to one {lane}, and "!" exchanges the first
// two arguments. A suffix such as "#8" is a last argument: an immediate, or the
// condition code that a test reads. A pointer is loaded from.
var methods = [...]struct{ name, choices string }{
	{"Add", "vpadd{lane} vadd{lane}"},
	{"AddSaturate", "vpadd{u}s{lane}"},
	{"AddScalar", "vadd{scalar}.low"},
	{"AddSubtract", "vaddsub{lane}"},
	{"Subtract", "vpsub{lane} vsub{lane}"},
	{"SubtractSaturate", "vpsub{u}s{lane}"},
	{"SubtractScalar", "vsub{scalar}"},
	{"Multiply", "vmul{lane} vpmul{u}dq"},
	{"MultiplyScalar", "vmul{scalar}.low"},
	{"MultiplyLow", "vpmull{lane}"},
	{"MultiplyHigh", "vpmulh{u}w"},
	{"MultiplyHighRoundScale", "vpmulhrsw"},
	{"MultiplyAddAdjacent", "b:vpmaddubsw vpmaddwd"},
	{"Divide", "vdiv{lane}"},
	{"DivideScalar", "vdiv{scalar}"},
	{"Sqrt", "vsqrt{lane}"},
	{"SqrtScalar", "vsqrt{scalar}"},
	{"Reciprocal", "vrcpps"},
	{"ReciprocalScalar", "vrcpss"},
	{"ReciprocalSqrt", "vrsqrtps"},
	{"ReciprocalSqrtScalar", "vrsqrtss"},
	{"Max", "vpmax{su}{lane} vmax{lane}"},
	{"MaxScalar", "vmax{scalar}"},
	{"Min", "vpmin{su}{lane} vmin{lane}"},
	{"MinScalar", "vmin{scalar}"},
	{"MinHorizontal", "vphminposuw"},
	{"Abs", "vpabs{lane}"},
	{"Sign", "vpsign{lane}"},
	{"Average", "vpavg{lane}"},
	{"DotProduct", "vdp{lane}"},
	{"SumAbsoluteDifferences", "vpsadbw"},
	{"MultipleSumAbsoluteDifferences", "vmpsadbw"},
	{"HorizontalAdd", "vphadd{lane} vhadd{lane}"},
	{"HorizontalAddSaturate", "vphaddsw"},
	{"HorizontalSubtract", "vphsub{lane} vhsub{lane}"},
	{"HorizontalSubtractSaturate", "vphsubsw"},

	{"MultiplyAdd", "vfmadd213{lane}"},
	{"MultiplyAddScalar", "vfmadd213{scalar}.low"},
	{"MultiplyAddNegated", "vfnmadd213{lane}"},
	{"MultiplyAddNegatedScalar", "vfnmadd213{scalar}"},
	{"MultiplyAddSubtract", "vfmaddsub213{lane}"},
	{"MultiplySubtract", "vfmsub213{lane}"},
	{"MultiplySubtractScalar", "vfmsub213{scalar}"},
	{"MultiplySubtractNegated", "vfnmsub213{lane}"},
	{"MultiplySubtractNegatedScalar", "vfnmsub213{scalar}"},
	{"MultiplySubtractAdd", "vfmsubadd213{lane}"},

	{"And", "ps:vandps pd:vandps vpand"},
	{"AndNot", "ps:vandnps pd:vandnps vpandn andn"},
	{"Or", "ps:vorps pd:vorps vpor"},
	{"Xor", "ps:vxorps pd:vxorps vpxor"},
	{"ShiftLeftLogical128BitLane", "vpslldq"},
	{"ShiftRightLogical128BitLane", "vpsrldq"},
	{"ShiftLeftLogicalVariable", "vpsllv{lane}"},
	{"ShiftRightLogicalVariable", "vpsrlv{lane}"},
	{"ShiftRightArithmeticVariable", "vpsravd"},

	{"Compare", "vcmp{lane}"},
	{"CompareScalar", "vcmp{scalar}"},
	{"TestZ", "vtest{lane}#4 vptest#4"},
	{"TestC", "vtest{lane}#2 vptest#2"},
	{"TestNotZAndNotC", "vtest{lane}#7 vptest#7"},
	{"MoveMask", "vmovmsk{lane} vpmovmskb"},

	{"ConvertScalarToVectorSingle", "vcvtsi2ss vcvtsd2ss"},
	{"ConvertScalarToVectorDouble", "vcvtsi2sd vcvtss2sd"},
	{"ConvertScalarToVectorInt32", "vmovd"},
	{"ConvertScalarToVectorUInt32", "vmovd"},
	{"ConvertScalarToVectorInt64", "vmovq"},
	{"ConvertScalarToVectorUInt64", "vmovq"},
	{"ConvertToInt32", "vcvt{scalar}2si vmovd.to"},
	{"ConvertToUInt32", "vmovd.to"},
	{"ConvertToInt64", "vcvt{scalar}2si vmovq.to"},
	{"ConvertToUInt64", "vmovq.to"},
	{"ConvertToInt32WithTruncation", "vcvtt{scalar}2si"},
	{"ConvertToInt64WithTruncation", "vcvtt{scalar}2si"},
	{"ConvertToVectorSingle", "vcvt{packed}2ps"},
	{"ConvertToVectorDouble", "vcvt{packed}2pd"},
	{"ConvertToVectorInt16", "vpmov{sz}x{lane}w"},
	{"ConvertToVectorInt32", "vpmov{sz}x{lane}d vcvt{packed}2dq"},
	{"ConvertToVectorInt64", "vpmov{sz}x{lane}q"},
	{"ConvertToVectorInt32WithTruncation", "vcvtt{packed}2dq"},
	{"PackSignedSaturate", "w:vpacksswb vpackssdw"},
	{"PackUnsignedSaturate", "w:vpackuswb vpackusdw"},

	{"UnpackLow", "vunpckl{lane} b:vpunpcklbw w:vpunpcklwd d:vpunpckldq vpunpcklqdq"},
	{"UnpackHigh", "vunpckh{lane} b:vpunpckhbw w:vpunpckhwd d:vpunpckhdq vpunpckhqdq"},
	{"Shuffle", "vshuf{lane} vpshuf{lane}"},
	{"ShuffleLow", "vpshuflw"},
	{"ShuffleHigh", "vpshufhw"},
	{"Permute", "vpermil{lane}.imm"},
	{"PermuteVar", "vpermil{lane}"},
	{"Permute2x128", "vperm2i128"},
	{"Permute4x64", "vpermq"},
	{"PermuteVar8x32", "!vpermd"},
	{"AlignRight", "vpalignr"},
	{"Blend", "vblend{lane} vpblend{lane}"},
	{"BlendVariable", "vblendv{lane} vpblendvb"},
	{"Extract", "vpextr{size}"},
	{"ExtractVector", "vextracti128"},
	{"Insert", "vpinsr{lane} vinsertps"},
	{"InsertVector", "vinserti128"},
	{"BroadcastScalarToVector", "vpbroadcast{size}"},
	{"LoadAndDuplicateToVector", "vpbroadcastq"},
	{"MoveAndDuplicate", "vmovddup"},
	{"MoveLowAndDuplicate", "vmovsldup"},
	{"MoveHighAndDuplicate", "vmovshdup"},
	{"DuplicateEvenIndexed", "ps:vmovsldup vmovddup"},
	{"DuplicateOddIndexed", "vmovshdup"},
	{"MoveHighToLow", "vmovhlps"},
	{"MoveLowToHigh", "vmovlhps"},
	{"MoveScalar", "vmov{scalar}.low vmovq.low"},
	{"LoadLow", "vmovsd.low"},
	{"LoadHigh", "vmovlhps"},
	{"LoadScalarVector", "ps:vmovd d:vmovd vmovq"},

	{"Encrypt", "vaesenc"},
	{"EncryptLast", "vaesenclast"},
	{"Decrypt", "vaesdec"},
	{"DecryptLast", "vaesdeclast"},
	{"InverseMixColumns", "vaesimc"},
	{"KeygenAssist", "vaeskeygenassist"},
	{"CarrylessMultiply", "vpclmulqdq"},

	{"ExtractLowestSetBit", "blsi"},
	{"GetMaskUpToLowestSetBit", "blsmsk"},
	{"ResetLowestSetBit", "blsr"},
	{"ZeroHighBits", "bzhi"},
	{"ParallelBitDeposit", "pdep"},
	{"ParallelBitExtract", "pext"},
}

// predicates has the comparisons of floats, by the name after "Compare" or "CompareScalar".
var predicates = [...]string{
	0: "Equal", 1: "LessThan", 2: "LessThanOrEqual", 3: "Unordered", 4: "NotEqual", 5: "NotLessThan",
	6: "NotLessThanOrEqual", 7: "Ordered", 9: "NotGreaterThanOrEqual", 10: "NotGreaterThan",
	13: "GreaterThanOrEqual", 14: "GreaterThan",
}

// roundings has the methods that round, each of which has a Scalar twin.
var roundings = [...]struct {
	name string
	mode int
}{
	{"RoundCurrentDirection", 4}, {"RoundToNearestInteger", lower.Roundings[ir.ToEven]}, {"RoundToZero", lower.Roundings[ir.TowardZero]},
	{"RoundToNegativeInfinity", lower.Roundings[ir.Down]}, {"Floor", lower.Roundings[ir.Down]},
	{"RoundToPositiveInfinity", lower.Roundings[ir.Up]}, {"Ceiling", lower.Roundings[ir.Up]},
}
