package asm

import "github.com/ilk/ilk/internal/jit/isa"

// A family is lines that differ only in mnemonic and opcode. Its syntax lacks
// the one and its encoding the other; members lists them as mnemonic=opcode.
// These forms have no constants: Find gives them by name.
type family struct {
	line
	members string
}

const (
	unaryForm      = "=x x/m"
	binaryForm     = "=x xv x/m"
	binaryImmForm  = "=x xv x/m imm8"
	shiftImmForm   = "=xv xr imm8"
	shiftCountForm = "=x xv x/m128"
	fusedForm      = "+x xv x/m"

	singles   = "VEX L 0F"
	doubles   = "VEX L 66 0F"
	integers  = "VEX L 66 0F"
	integers2 = "VEX L 66 0F38"
	integers3 = "VEX L 66 0F3A"
	single    = "VEX F3 0F"
	double    = "VEX F2 0F"
)

var (
	lanewise     = isa.Cost{Latency: 1, Throughput: 0.33}
	crossLane    = isa.Cost{Latency: 3, Throughput: 1}
	laneMultiply = isa.Cost{Latency: 5, Throughput: 0.5}
	horizontal   = isa.Cost{Latency: 6, Throughput: 2}
	laneDivide   = isa.Cost{Latency: 13, Throughput: 5}
	gathering    = isa.Cost{Latency: 22, Throughput: 8}
)

var families = [...]family{
	// Integer lanes.
	{line{binaryForm, integers, symmetric, lanewise}, `vpaddb=FC vpaddw=FD vpaddd=FE vpaddq=D4 vpaddsb=EC vpaddsw=ED
		vpaddusb=DC vpaddusw=DD vpand=DB vpor=EB vpxor=EF vpavgb=E0 vpavgw=E3 vpcmpeqb=74 vpcmpeqw=75 vpcmpeqd=76
		vpmaxsw=EE vpmaxub=DE vpminsw=EA vpminub=DA`},
	{line{binaryForm, integers, 0, lanewise}, `vpsubb=F8 vpsubw=F9 vpsubd=FA vpsubq=FB vpsubsb=E8 vpsubsw=E9
		vpsubusb=D8 vpsubusw=D9 vpandn=DF vpcmpgtb=64 vpcmpgtw=65 vpcmpgtd=66`},
	{line{binaryForm, integers, symmetric, laneMultiply}, "vpmullw=D5 vpmulhw=E5 vpmulhuw=E4 vpmuludq=F4 vpmaddwd=F5 vpsadbw=F6"},
	{line{binaryForm, integers2, symmetric, lanewise}, "vpcmpeqq=29 vpminsb=38 vpminsd=39 vpminuw=3A vpminud=3B vpmaxsb=3C vpmaxsd=3D vpmaxuw=3E vpmaxud=3F"},
	{line{binaryForm, integers2, symmetric, laneMultiply}, "vpmulhrsw=0B vpmuldq=28 vpmulld=40"},
	{line{binaryForm, integers2, 0, laneMultiply}, "vpmaddubsw=04"},
	{line{binaryForm, integers2, 0, horizontal}, "vphaddw=01 vphaddd=02 vphaddsw=03 vphsubw=05 vphsubd=06 vphsubsw=07"},
	{line{binaryForm, integers2, 0, twoPorts}, "vpsignb=08 vpsignw=09 vpsignd=0A vpcmpgtq=37"},
	{line{unaryForm, integers2, 0, twoPorts}, "vpabsb=1C vpabsw=1D vpabsd=1E"},
	{line{"=x x/m128", "VEX 66 0F38", 0, crossLane}, "vphminposuw=41"},
	{line{binaryImmForm, integers3, 0, horizontal}, "vmpsadbw=42"},

	// Shifts.
	{line{shiftCountForm, integers, 0, onePort}, "vpsllw=F1 vpslld=F2 vpsllq=F3 vpsrlw=D1 vpsrld=D2 vpsrlq=D3 vpsraw=E1 vpsrad=E2"},
	{line{shiftImmForm, integers + " /6", 0, twoPorts}, "vpsllw.imm=71 vpslld.imm=72 vpsllq.imm=73"},
	{line{shiftImmForm, integers + " /2", 0, twoPorts}, "vpsrlw.imm=71 vpsrld.imm=72 vpsrlq.imm=73"},
	{line{shiftImmForm, integers + " /4", 0, twoPorts}, "vpsraw.imm=71 vpsrad.imm=72"},
	{line{shiftImmForm, integers + " /7", 0, twoPorts}, "vpslldq=73"},
	{line{shiftImmForm, integers + " /3", 0, twoPorts}, "vpsrldq=73"},
	{line{binaryForm, integers2, 0, twoPorts}, "vpsrlvd=45 vpsravd=46 vpsllvd=47"},
	{line{binaryForm, integers2 + " W1", 0, twoPorts}, "vpsrlvq=45 vpsllvq=47"},

	// Floating-point lanes.
	{line{binaryForm, singles, symmetric, floating}, "vaddps=58 vmulps=59"},
	{line{binaryForm, doubles, symmetric, floating}, "vaddpd=58 vmulpd=59"},
	{line{binaryForm, singles, 0, floating}, "vsubps=5C vminps=5D vmaxps=5F"},
	{line{binaryForm, doubles, 0, floating}, "vsubpd=5C vminpd=5D vmaxpd=5F vaddsubpd=D0"},
	{line{binaryForm, "VEX L F2 0F", 0, floating}, "vaddsubps=D0"},
	{line{binaryForm, "VEX L F2 0F", 0, horizontal}, "vhaddps=7C vhsubps=7D"},
	{line{binaryForm, doubles, 0, horizontal}, "vhaddpd=7C vhsubpd=7D"},
	{line{binaryForm, singles, 0, laneDivide}, "vdivps=5E"},
	{line{binaryForm, doubles, 0, laneDivide}, "vdivpd=5E"},
	{line{unaryForm, singles, 0, laneDivide}, "vsqrtps=51"},
	{line{unaryForm, doubles, 0, laneDivide}, "vsqrtpd=51"},
	{line{unaryForm, singles, 0, floating}, "vrsqrtps=52 vrcpps=53"},
	{line{binaryForm, singles, symmetric, simple}, "vorps=56"},
	{line{binaryForm, singles, 0, simple}, "vandnps=55"},
	{line{binaryImmForm, singles, 0, floating}, "vcmpps=C2"},
	{line{binaryImmForm, doubles, 0, floating}, "vcmppd=C2"},
	{line{"=x x/m imm8", integers3, 0, rounding}, "vroundps=08 vroundpd=09"},
	{line{binaryImmForm, integers3, 0, laneDivide}, "vdpps=40"},
	{line{"=x xv x/m128 imm8", "VEX 66 0F3A", 0, laneDivide}, "vdppd=41"},
	{line{fusedForm, integers2, symmetric, floating}, "vfmaddsub213ps=A6 vfmsubadd213ps=A7 vfmadd213ps=A8 vfmsub213ps=AA vfnmadd213ps=AC vfnmsub213ps=AE"},
	{line{fusedForm, integers2 + " W1", symmetric, floating}, "vfmaddsub213pd=A6 vfmsubadd213pd=A7 vfmadd213pd=A8 vfmsub213pd=AA vfnmadd213pd=AC vfnmsub213pd=AE"},

	// The lowest lane. The others come from the first input, so the inputs cannot be exchanged.
	{line{"=x xv x/m32", single, 0, floating}, "vaddss.low=58 vmulss.low=59 vminss=5D vrsqrtss=52 vrcpss=53"},
	{line{"=x xv x/m64", double, 0, floating}, "vaddsd.low=58 vmulsd.low=59 vminsd=5D"},
	{line{"=x xv x/m32 imm8", single, 0, floating}, "vcmpss=C2"},
	{line{"=x xv x/m64 imm8", double, 0, floating}, "vcmpsd=C2"},
	{line{"+x xv x/m32", "VEX 66 0F38", 0, floating}, "vfmadd213ss.low=A9 vfmsub213ss=AB vfnmadd213ss=AD vfnmsub213ss=AF"},
	{line{"+x xv x/m64", "VEX W1 66 0F38", 0, floating}, "vfmadd213sd.low=A9 vfmsub213sd=AB vfnmadd213sd=AD vfnmsub213sd=AF"},
	{line{"=x xv xr32", single, 0, lanewise}, "vmovss.low=10"},
	{line{"=x xv xr64", double, 0, lanewise}, "vmovsd.low=10"},
	{line{"=x x/m64", single, 0, lanewise}, "vmovq.low=7E"},

	// Conversions.
	{line{"=r x/m32", single + " W", 0, convert}, "vcvtss2si=2D"},
	{line{"=r x/m64", double + " W", 0, convert}, "vcvtsd2si=2D"},
	{line{unaryForm, singles, 0, floating}, "vcvtdq2ps=5B"},
	{line{unaryForm, doubles, 0, floating}, "vcvtps2dq=5B"},
	{line{unaryForm, "VEX L F3 0F", 0, floating}, "vcvttps2dq=5B"},
	{line{"=x x/half", singles, 0, convert}, "vcvtps2pd=5A"},
	{line{"=x x/half", "VEX L F3 0F", 0, convert}, "vcvtdq2pd=E6"},
	{line{"=x128 x/m", doubles, 0, convert}, "vcvtpd2ps=5A vcvttpd2dq=E6"},
	{line{"=x128 x/m", "VEX L F2 0F", 0, convert}, "vcvtpd2dq=E6"},
	{line{"=x x/half", integers2, 0, crossLane}, "vpmovsxbw=20 vpmovsxwd=23 vpmovsxdq=25 vpmovzxbw=30 vpmovzxwd=33 vpmovzxdq=35"},
	{line{"=x x/quarter", integers2, 0, crossLane}, "vpmovsxbd=21 vpmovsxwq=24 vpmovzxbd=31 vpmovzxwq=34"},
	{line{"=x x/eighth", integers2, 0, crossLane}, "vpmovsxbq=22 vpmovzxbq=32"},
	{line{binaryForm, integers, 0, twoPorts}, "vpacksswb=63 vpackssdw=6B vpackuswb=67"},
	{line{binaryForm, integers2, 0, twoPorts}, "vpackusdw=2B"},

	// Rearranging lanes.
	{line{binaryForm, integers, 0, twoPorts}, `vpunpcklbw=60 vpunpcklwd=61 vpunpckldq=62 vpunpcklqdq=6C
		vpunpckhbw=68 vpunpckhwd=69 vpunpckhdq=6A vpunpckhqdq=6D vunpcklpd=14 vunpckhpd=15`},
	{line{binaryForm, singles, 0, twoPorts}, "vunpcklps=14 vunpckhps=15"},
	{line{binaryForm, integers2, 0, twoPorts}, "vpshufb=00 vpermilps=0C vpermilpd=0D"},
	{line{binaryForm, "VEX L1 66 0F38", 0, crossLane}, "vpermd=36"},
	{line{"=x x/m imm8", "VEX L1 W1 66 0F3A", 0, crossLane}, "vpermq=00"},
	{line{binaryImmForm, "VEX L1 66 0F3A", 0, crossLane}, "vperm2i128=46"},
	{line{"=x x/m imm8", integers, 0, twoPorts}, "vpshufd=70"},
	{line{"=x x/m imm8", "VEX L F3 0F", 0, twoPorts}, "vpshufhw=70"},
	{line{"=x x/m imm8", "VEX L F2 0F", 0, twoPorts}, "vpshuflw=70"},
	{line{"=x x/m imm8", integers3, 0, twoPorts}, "vpermilps.imm=04 vpermilpd.imm=05"},
	{line{binaryImmForm, singles, 0, twoPorts}, "vshufps=C6"},
	{line{binaryImmForm, doubles, 0, twoPorts}, "vshufpd=C6"},
	{line{binaryImmForm, integers3, 0, twoPorts}, "vpblendd=02 vblendps=0C vblendpd=0D vpblendw=0E vpalignr=0F"},
	{line{"=x xv x/m xi", integers3, 0, transfer}, "vblendvps=4A vblendvpd=4B vpblendvb=4C"},
	{line{unaryForm, "VEX L F3 0F", 0, twoPorts}, "vmovsldup=12 vmovshdup=16"},
	{line{"=x xr", "VEX L F2 0F", 0, twoPorts}, "vmovddup=12"},
	{line{"=x xv xr64", "VEX 0F", 0, twoPorts}, "vmovhlps=12 vmovlhps=16"},
	{line{"=x x/m8", integers2, 0, crossLane}, "vpbroadcastb=78"},
	{line{"=x x/m16", integers2, 0, crossLane}, "vpbroadcastw=79"},
	{line{"=x x/m32", integers2, 0, crossLane}, "vpbroadcastd=58"},
	{line{"=x x/m64", integers2, 0, crossLane}, "vpbroadcastq=59"},

	// Parts of vectors. A view takes a register as another type, and need not clear what lies above.
	{line{"=x128 xr128", "VEX 0F", isa.Copy, simple}, "vmovaps.view=28"},
	{line{"=x128 xr128", "VEX 0F", 0, simple}, "vmovaps.widen=28"},
	{line{"=xr128 x imm8", "VEX L1 66 0F3A", 0, crossLane}, "vextracti128=39"},
	{line{"=x xv x/m128 imm8", "VEX L1 66 0F3A", 0, crossLane}, "vinserti128=38"},
	{line{"=rr32 x imm8", "VEX 66 0F3A", 0, crossLane}, "vpextrb=14 vpextrw=15 vpextrd=16"},
	{line{"=rr64 x imm8", "VEX W1 66 0F3A", 0, crossLane}, "vpextrq=16"},
	{line{"=x xv rr32 imm8", "VEX 66 0F3A", 0, transfer}, "vpinsrb=20 vpinsrd=22"},
	{line{"=x xv rr32 imm8", "VEX 66 0F", 0, transfer}, "vpinsrw=C4"},
	{line{"=x xv rr64 imm8", "VEX W1 66 0F3A", 0, transfer}, "vpinsrq=22"},
	{line{"=x xv xr32 imm8", "VEX 66 0F3A", 0, twoPorts}, "vinsertps=21"},
	{line{"=r32 xr", singles, 0, crossLane}, "vmovmskps=50"},
	{line{"=r32 xr", doubles, 0, crossLane}, "vmovmskpd=50 vpmovmskb=D7"},
	{line{"x x/m", integers2, flags, crossLane}, "vtestps=0E vtestpd=0F vptest=17"},

	// Memory, by lanes or ahead of need. A gather's three registers must differ.
	{line{"=x xv m", integers2, 0, twoPorts}, "vpmaskmovd=8C"},
	{line{"=x xv m", integers2 + " W1", 0, twoPorts}, "vpmaskmovq=8C"},
	{line{"=m xv x", integers2, 0, horizontal}, "vpmaskmovd.to=8E"},
	{line{"=m xv x", integers2 + " W1", 0, horizontal}, "vpmaskmovq.to=8E"},
	{line{"x128 xr128 <rdi>", "VEX 66 0F", isa.MayStore, gathering}, "vmaskmovdqu=F7"},
	{line{"+x m32[x] +xv", integers2, 0, gathering}, "vpgatherdd=90"},
	{line{"+x m64[x128] +xv", integers2 + " W1", 0, gathering}, "vpgatherdq=90"},
	{line{"+x128 m32[x] +xv128", integers2, 0, gathering}, "vpgatherqd=91"},
	{line{"+x m64[x] +xv", integers2 + " W1", 0, gathering}, "vpgatherqq=91"},
	{line{"m8", "0F fixed /0", 0, free}, "prefetchnta=18"},
	{line{"m8", "0F fixed /1", 0, free}, "prefetcht0=18"},
	{line{"m8", "0F fixed /2", 0, free}, "prefetcht1=18"},
	{line{"m8", "0F fixed /3", 0, free}, "prefetcht2=18"},

	// Rounds of AES, and multiplication without carries.
	{line{binaryForm, integers2, 0, floating}, "vaesenc=DC vaesenclast=DD vaesdec=DE vaesdeclast=DF"},
	{line{"=x128 x/m128", "VEX 66 0F38", 0, horizontal}, "vaesimc=DB"},
	{line{"=x128 x/m128 imm8", "VEX 66 0F3A", 0, horizontal}, "vaeskeygenassist=DF"},
	{line{binaryImmForm, integers3, 0, horizontal}, "vpclmulqdq=44"},

	// Bits in integer registers.
	{line{"=rv r/m", "VEX W 0F38 /1", flags, twoPorts}, "blsr=F3"},
	{line{"=rv r/m", "VEX W 0F38 /2", flags, twoPorts}, "blsmsk=F3"},
	{line{"=rv r/m", "VEX W 0F38 /3", flags, twoPorts}, "blsi=F3"},
	{line{"=r r/m rv", "VEX W 0F38", flags, twoPorts}, "bzhi=F5 bextr=F7"},
	{line{"=r rv r/m", "VEX W F2 0F38", 0, multiply}, "pdep=F5"},
	{line{"=r rv r/m", "VEX W F3 0F38", 0, multiply}, "pext=F5"},
	{line{"+r32 r/m8", "F2 0F38 fixed", 0, multiply}, "crc32.b=F0"},
	{line{"+r32 r/m16", "WORD F2 0F38 fixed", 0, multiply}, "crc32.w=F1"},
	{line{"+r r/m", "F2 0F38", 0, multiply}, "crc32=F1"},
	{line{"=<rax> =<rbx> =<rcx> =<rdx> <rax> <rcx>", "0F fixed", 0, isa.Cost{Latency: 100, Throughput: 100}}, "cpuid=A2"},
}
