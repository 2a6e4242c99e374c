package floats

import (
	"fmt"
	"strings"
)

// These formulas take whatever the common ones decline: zeros, infinities and
// NaN, subnormal numbers, results near the ends of the range, and huge angles.

// passNaN gives back an argument that is NaN.
const passNaN = `
	unless x == x return x + x
`

// invalid is the NaN that the processor makes, as it does for the C library.
const invalid = "0/0"

// wideExp leaves in e the exponential of w + wl, times 2^ishift, whatever w is.
// Neither half of the power of two is too large or too small.
const wideExp = `
	when 750 < abs(w) wl = 0
	when 750 < w w = 750
	when w < -750 w = -750` + expCore + `
	ik = (in >> 7) + ishift
	ih = ik >> 1
	e = (s + sl) * frombits((ih + 1023) << 52) * frombits((ik - ih + 1023) << 52)
`

// wideLog is logKernel for any positive, finite v.
const wideLog = `
	ishift = 0
	when v < 1e-300 ishift = -54
	when v < 1e-300 v = v * 0x1p54` + logCore

const (
	rareExp = passNaN + "w = x\n wl = 0\n ishift = 0" + wideExp + "return e"
	// Here e^-|x| is lost beside e^|x|, half of which may be finite when it is not.
	halfExp  = passNaN + "w = abs(x)\n wl = 0\n ishift = -1" + wideExp
	rareSinh = halfExp + "return copysign(e, x)"
	rareCosh = halfExp + "return e"

	rareLogKernel = passNaN + `
		when x < 0 return ` + invalid + `
		when x == 0 return -1/0
		when x == 1/0 return x
		v = x` + wideLog

	rareAsin = passNaN + "when abs(x) == 1 return x * 1.5707963267948966\n return " + invalid
	rareAcos = passNaN + "when abs(x) == 1 return (1 - x) * 1.5707963267948966\n return " + invalid
)

const rarePow = `
	when y == 0 return 1
	when x == 1 return 1
	unless x == x return x + y
	unless y == y return x + y
	v = abs(x)
	whole = 0
	when round(y) == y whole = 1
	sign = 1
	when whole == 1 unless round(y / 2) == y / 2 sign = copysign(1, x)
	limit = 0
	when 0 < (v - 1) * copysign(1, y) limit = 1/0
	when v == 0 return sign * limit
	when v == 1/0 return sign * limit
	when x < 0 when whole == 0 return ` + invalid + `
	when v == 1 return sign
	when 1e20 < abs(y) return limit` + wideLog + `
	w = y * g
	wl = fma(y, gl, fma(y, g, -w))
	ishift = 0` + wideExp + `
	return sign * e
`

// rareAtan2 moves the point to one that has the same angle and is neither near nor far.
const rareAtan2 = passNaN + `
	unless y == y return y + y
	u = abs(x)
	v = abs(y)
	scale = 0x1p600
	when 1 < u + v scale = 0x1p-300
	u = u * scale
	v = v * scale
	when u + v == 0 v = 1
	when u + v == 1/0 u = 0
	when abs(x) == 1/0 v = 0
	when abs(x) == 1/0 u = 1
	when abs(y) == 1/0 v = 1` + atan2Kernel

// A huge angle is multiplied by 1/2π in whole digits of this many bits.
const digitBits = 26

// hugeAngle is angleKernel for a finite x of 1e9 or more, which is a whole number
// times a power of two. That power picks seven digits of 1/2π: those before them
// make whole turns, and those after them too little to matter.
func hugeAngle() string {
	var f strings.Builder
	f.WriteString(`
		im = (bits(x) & 0xFFFFFFFFFFFFF) + 0x10000000000000
		ip = (bits(abs(x)) >> 52) - 1023
		iq = integer(real(ip) / 26)
		is = iq * 26 + 26 - ip
		icarry = 0
	`)
	const digits = 7
	for k := digits - 1; k >= 0; k-- {
		fmt.Fprintf(&f, "id%d = (integer(turns(iq + %[1]d)) >> is) & 0x3FFFFFF\n", k)
		if k < digits-1 {
			fmt.Fprintf(&f, "icarry = (icarry >> 26) + (im & 0x3FFFFFF) * id%d + (im >> 26) * id%d\n", k, k+1)
			fmt.Fprintf(&f, "ic%d = icarry & 0x3FFFFFF\n", k)
		}
	}
	f.WriteString(`
		in = (ic0 + 0x20000) >> 18
		a = real(((ic0 - (in << 18)) << 26) + ic1) * 0x1p-52
		b = real((ic2 << 26) + ic3) * 0x1p-104
		u = a + b
		ul = a - u + b + real((ic4 << 26) + ic5) * 0x1p-156
		a = u * 6.283185307179586
		b = fma(u, 6.283185307179586, -a) + fma(u, 2.4492935982947064e-16, ul * 6.283185307179586)
		r = a + b
		rl = a - r + b
		when x < 0 r = -r
		when x < 0 rl = -rl
		when x < 0 in = -in
	`)
	return f.String() + angleSeries
}

// rareAngle gives tiny for a tiny angle, and otherwise ends as the common formula does.
func rareAngle(tiny, ending string) func() string {
	return func() string {
		return "unless abs(x) < 1/0 return x - x\n when abs(x) < 1 return " + tiny + hugeAngle() + ending
	}
}
