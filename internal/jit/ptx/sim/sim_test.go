package sim

import (
	"strings"
	"testing"
)

// run launches a block of 40 threads on a body that finds its index in %r0 and a buffer of 64 bytes at %rd0 (generic) and %rd1.
func run(body string) (word uint64, err error) {
	m, err := Load(`.version 6.3 .target sm_70 .address_size 64
		.shared .align 4 .b8 area[16];
		.func (.param .b32 out) twice(.param .b32 in) {
			.reg .b32 %r<1>; ld.param.u32 %r0, [in]; add.s32 %r0, %r0, %r0; st.param.u32 [out], %r0; ret;
		}
		.visible .entry k(.param .u64 buffer) {
			.reg .pred %p<2>; .reg .b32 %r<3>; .reg .b64 %rd<3>; .reg .f32 %f<2>; .reg .f64 %fd<1>;
			.local .align 4 .b8 own[8];
			mov.u32 %r0, %tid.x; ld.param.u64 %rd0, [buffer]; cvta.to.global.u64 %rd1, %rd0; setp.lt.u32 %p0, %r0, 7;
			` + body + `
			ret;
		}`)
	if err != nil {
		return 0, err
	}
	buffer := m.Alloc(64)
	data, _ := m.Bytes(buffer, 8)
	param := make([]byte, 8)
	clear(data)
	write(param, buffer)
	err = m.Launch("k", [3]int{1, 1, 1}, [3]int{40, 1, 1}, [][]byte{param})
	return read(data), err
}

func TestWhatDiffersFromTheCPU(t *testing.T) {
	const keep32, keep64 = " st.u32 [%rd0], %r1;", " st.u64 [%rd0], %rd2;"
	for body, want := range map[string]uint64{
		"shl.b32 %r1, 1, 33;" + keep32:                            0,
		"shr.s32 %r1, -8, 70;" + keep32:                           0xFFFFFFFF,
		"cvt.rzi.s32.f32 %r1, 0f7FC00000;" + keep32:               0,
		"cvt.rzi.s32.f64 %r1, 0d7FF8000000000000;" + keep32:       0x80000000,
		"cvt.rzi.u64.f32 %rd2, 0f7FC00000;" + keep64:              1 << 63,
		"cvt.rzi.u32.f32 %r1, 0fBF800000;" + keep32:               0,
		"atom.global.add.f32 %f0, [%rd1], 0f00000001;":            0,
		"ld.shared.u32 %r1, [area];" + keep32:                     0xCDCDCDCD,
		"@%p0 exit; barrier.sync 0; atom.add.u32 %r1, [%rd0], 1;": 33,
		// The second warp has only 8 lanes, and lane 31 of the first keeps its own value.
		"shfl.sync.down.b32 %r1, %r0, 1, 31, 0xffffffff; setp.eq.u32 %p1, %r0, 31; @%p1" + keep32:                                         31,
		"shfl.sync.down.b32 %r1, %r0, 1, 31, 0xffffffff; setp.eq.u32 %p1, %r0, 39; @%p1" + keep32:                                         0xCDCDCDCD,
		"{ .param .b32 a; .param .b32 b; mov.b32 %r1, 21; st.param.u32 [a], %r1; call (b), twice, (a); ld.param.u32 %r1, [b]; }" + keep32: 42,
	} {
		if got, err := run(body); err != nil || got != want {
			t.Errorf("%s: got %#x, %v; want %#x", body, got, err, want)
		}
	}
}

func TestMistakesAreErrors(t *testing.T) {
	for body, want := range map[string]string{
		"add.s32 %r1, %r2, 1;":                   "%r2 has not been written",
		"add.s32 %r1, %rd0, 1;":                  "%rd0 is no register for a s32",
		"add.rn.f32 %f0, %f0, 1;":                "no constant of type f32",
		"add.f32 %f0, 0f00000000, 0f00000000;":   "add needs one of these",
		"cvt.f32.f64 %f0, %fd0;":                 "wrong rounding",
		"div.s32 %r1, 1, %r0;":                   "division by zero",
		"ld.global.u32 %r1, [%rd1+2];":           "not aligned",
		"ld.local.u64 %rd2, [own];":              "not aligned",
		"ld.global.v2.u32 {%r1, %r2}, [%rd1+4];": "not aligned",
		"ld.global.u32 %r1, [%rd1+64];":          "not in global memory",
		"ld.global.u32 %r1, [%rd0];":             "not in global memory",
		"ld.u32 %r1, [%rd1];":                    "no generic address",
		"ld.global.u32 %r1, [area];":             "area is in shared memory",
		"st.param.u32 [buffer], %r0;":            "not allowed",
		"mov.u64 %rd2, own; cvta.local.u64 %rd2, %rd2; atom.add.u32 %r1, [%rd2], 1;": "no atomics",
		"{ .param .b64 a; .param .b32 b; call (b), twice, (a); }":                    "with those parameters",
		"@%p0 barrier.sync 0; @!%p0 barrier.sync 0;":                                 "wait elsewhere",
		"@%p0 shfl.sync.idx.b32 %r1, %r0, 0, 31, 0xffffffff; barrier.sync 0;":        "wait elsewhere",
		"bra nowhere;": "no label nowhere",
		"// größe":     "not ASCII",
	} {
		if _, err := run(body); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", body, err, want)
		}
	}
}
