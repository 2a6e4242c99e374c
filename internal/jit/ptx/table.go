package ptx

import (
	"fmt"
	"strings"

	"github.com/ilk/ilk/internal/jit/isa"
)

// classOfType returns the registers that hold a PTX type, such as "u8" or "f64".
func classOfType(name string) class {
	switch {
	case name == "f32":
		return f32
	case name == "f64":
		return f64
	case strings.HasSuffix(name, "64"):
		return b64
	}
	return b32
}

// addEach adds an instruction for each name and each type. In operands, T is the class of the type.
func (t *table) addEach(names, types, operands string, effects isa.Effects) {
	for name := range strings.FieldsSeq(names) {
		for typ := range strings.FieldsSeq(types) {
			t.add(name+"."+typ, strings.ReplaceAll(operands, "T", classOfType(typ).String()), effects)
		}
	}
}

func (t *table) addArithmetic() {
	const (
		signed, integers = "s32 s64", "s32 u32 s64 u64"
		bits, floats     = "b32 b64", "f32 f64"
		unary, binary    = "=T T", "=T T? T?"
	)
	t.addEach("mov", bits+" "+floats, "=T T?", isa.Copy)
	t.addEach("add mul.lo", signed, binary, isa.Commutative)
	t.addEach("sub", signed, binary, 0)
	t.addEach("mul.hi min max", integers, binary, isa.Commutative)
	t.addEach("mul.wide", "s32 u32", "=b64 T? T?", isa.Commutative)
	t.addEach("div rem", integers, binary, 0)
	t.addEach("neg", signed+" "+floats, unary, 0)
	t.addEach("and or xor", bits, binary, isa.Commutative)
	t.addEach("not brev", bits, unary, 0)
	t.addEach("popc clz", bits, "=b32 T", 0)
	t.addEach("shl", bits, "=T T? b32?", 0)
	t.addEach("shr", integers, "=T T? b32?", 0)
	t.addEach("shf.l.wrap prmt", "b32", "=T T T T?", 0)

	// Naming the rounding also keeps the driver from fusing a product into a sum.
	t.addEach("add.rn mul.rn", floats, binary, isa.Commutative)
	t.addEach("sub.rn div.rn", floats, binary, 0)
	t.addEach("fma.rn", floats, "=T T? T? T?", isa.Commutative)
	t.addEach("sqrt.rn abs", floats, unary, 0)

	t.addEach("setp.eq setp.ne setp.lt setp.le setp.gt setp.ge", integers+" "+floats, "=pred T T?", 0)
	t.addEach("setp.equ setp.neu setp.ltu setp.leu setp.gtu setp.geu setp.num setp.nan", floats, "=pred T T?", 0)
	t.addEach("selp", bits+" "+floats, "=T T? T? pred", 0)
}

func (t *table) addConversions() {
	convert := func(name, to, from string) {
		for target := range strings.FieldsSeq(to) {
			t.addEach(name+"."+target, from, "="+classOfType(target).String()+" T", 0)
		}
	}
	convert("cvt", "s32", "s8 s16")
	convert("cvt", "s64", "s32")
	convert("cvt", "u64", "u32")
	convert("cvt", "u32", "u64")
	convert("cvt", "f64", "f32")
	convert("cvt.rn", "f32", "f64")
	convert("cvt.rn", "f32 f64", "s32 u32 s64 u64")
	convert("cvt.rzi", "s32 u32 s64 u64", "f32 f64")
	for _, rounding := range roundings {
		convert(rounding, "f32", "f32")
		convert(rounding, "f64", "f64")
	}
	for _, pair := range [...][2]class{{b32, f32}, {f32, b32}, {b64, f64}, {f64, b64}} {
		to, from := pair[0], pair[1]
		r := t.add(fmt.Sprint("Bitcast.", to, ".", from), fmt.Sprint("=", to, " ", from), isa.Copy)
		r.syntax = fmt.Sprintf("mov.b%d #0, #1;", classes[to].bits)
	}
}

func (t *table) addMemory() {
	const (
		stored = "u8 u16 u32 u64 f32 f64"
		loaded = "s8 s16 " + stored
		load   = "=T mem"
		store  = "mem T"
	)
	t.add("AddressOf", "=b64 label", 0).syntax = "mov.u64 #0, #1;"
	t.addEach("cvta.global cvta.shared cvta.local cvta.to.global", "u64", "=T T", 0)
	t.add("isspacep.local", "=pred b64", 0)
	t.addEach("ld ld.global ld.shared ld.local ld.param", loaded, load, isa.MayLoad)
	t.addEach("st st.global st.shared st.local st.param", stored, store, isa.MayStore)
	t.addEach("ld.volatile ld.volatile.global ld.volatile.shared", loaded, load, isa.MayLoad|isa.SideEffects)
	t.addEach("st.volatile st.volatile.global st.volatile.shared", stored, store, isa.MayStore|isa.SideEffects)
	for _, space := range [...]string{"", ".global", ".shared", ".local"} {
		for wide := range strings.FieldsSeq("v2.u32 v2.f32 v2.u64 v2.f64 v4.u32 v4.f32") {
			n, c := int(wide[1]-'0'), classOfType(wide[3:]).String()
			name, lanes := space+"."+wide, "{#0, #1, #2, #3"[:4*n-1]+"}"
			t.add("ld"+name, strings.Repeat("="+c+" ", n)+"mem", isa.MayLoad).syntax = fmt.Sprintf("ld%s %s, #%d;", name, lanes, n)
			t.add("st"+name, strings.Repeat(c+" ", n)+"mem", isa.MayStore).syntax = fmt.Sprintf("st%s #%d, %s;", name, n, lanes)
		}
	}
	const atomic = isa.MayLoad | isa.MayStore | isa.SideEffects
	for _, atom := range [...]string{"atom", "atom.global", "atom.shared"} {
		t.addEach(atom+".add", "u32 u64 f32 f64", "=T mem T?", atomic)
		t.addEach(atom+".min "+atom+".max", "s32 s64", "=T mem T?", atomic)
		t.addEach(atom+".and "+atom+".or "+atom+".xor "+atom+".exch", "b32 b64", "=T mem T?", atomic)
		t.addEach(atom+".cas", "b32 b64", "=T mem T? T?", atomic)
	}
	t.addEach("fence.sc fence.acq_rel", "cta gpu sys", "", atomic)
}

func (t *table) addThreads() {
	for register := range strings.FieldsSeq("tid.x tid.y tid.z ntid.x ntid.y ntid.z ctaid.x ctaid.y ctaid.z nctaid.x nctaid.y nctaid.z laneid") {
		t.add("Read."+register, "=b32", 0).syntax = "mov.u32 #0, %" + register + ";"
	}
	// Unlike bar.sync, this form lets the threads of a warp arrive apart, or have ended.
	t.add("barrier.sync", "", isa.MayLoad|isa.MayStore|isa.SideEffects|isa.Convergent).syntax = "barrier.sync 0;"
	// The third operand is the lane at which the warp ends, and the fourth says that all lanes take part.
	for _, mode := range [...]struct{ name, limit string }{{"idx", "31"}, {"up", "0"}, {"down", "31"}, {"bfly", "31"}} {
		name := "shfl.sync." + mode.name + ".b32"
		t.add(name, "=b32 b32 b32?", isa.SideEffects|isa.Convergent).syntax = name + " #0, #1, #2, " + mode.limit + ", 0xffffffff;"
	}
}

func (t *table) addControl() {
	t.add("Label", "label", isa.SideEffects).syntax = "#0:"
	t.add("bra", "label", isa.Branch|isa.Terminator)
	t.add("ret", "", isa.Return|isa.Terminator)
	t.add("exit", "", isa.Terminator|isa.SideEffects)
	t.add("Fault", "", isa.Pseudo|isa.SideEffects)

	// A call is a scope that declares its parameters and its result.
	t.add("CallStart", "", isa.SideEffects).syntax = "{"
	for _, c := range [...]class{b32, b64, f32, f64} {
		t.add("DeclareScalar."+c.String(), "label", isa.SideEffects).syntax = ".param ." + c.String() + " #0;"
	}
	t.add("DeclareStruct", "label imm imm", isa.SideEffects).syntax = ".param .align #1 .b8 #0[#2];"
	const call = isa.Call | isa.MayLoad | isa.MayStore | isa.SideEffects | isa.Convergent
	t.add("call", "label label", call).syntax = "call #0, (#1);"
	t.add("CallWithResult", "label label label", call).syntax = "call (#0), #1, (#2);"
	t.add("CallEnd", "", isa.SideEffects).syntax = "}"
}
