package floats

// A formula has a statement a line: "name = value", "return value", "need TEST",
// which declines the arguments unless it holds, or "when TEST" or "unless TEST"
// and another statement. A test is a < b or a == b. Names that begin with i are
// 64-bit integers. A name that ends in l is the rounding error of its namesake.

// expCore splits the exponential of w + wl into 2^(in/128) and that of the small
// remainder, and leaves in s + sl all of it but the whole powers of two.
const expCore = `
	n = round(w * 184.6649652337873)
	r = fma(n, -0.0054152123481245725, w) + fma(n, -1.8117553233174215e-19, wl)
	in = integer(n)
	s = powers(in & 127)
	p = fma(r * r, fma(r, fma(r, fma(r, fma(r, 1/720, 1/120), 1/24), 1/6), 0.5), r)
	sl = fma(s, p, powersLow(in & 127))
`

// expKernel leaves in e the exponential of w + wl.
const expKernel = `
	need abs(w) < 700` + expCore + `
	e = (s + sl) * frombits(((in >> 7) + 1023) << 52)
`

const expFormula = "w = x\n wl = 0" + expKernel + "return e"

// logCore leaves in g + gl the logarithm of v times 2^ishift. The normal number v is 2^ik times a table's point times 1 + r.
const logCore = `
	ik = (bits(v) - 0x3FE6A00000000000) >> 52
	z = frombits(bits(v) - (ik << 52))
	ij = integer(round(z * 128))
	c = inverses(ij)
	r = z * c - 1
	rl = fma(z, c, -(z * c))
	k = real(ik + ishift)
	a = fma(k, 0x1.62e42fefa38p-1, logarithms(ij))
	b = a + r
	q = -0.5 * r * r
	h = b + q
	p = fma(r, fma(r, fma(r, fma(r, fma(r, fma(r, 1/9, -1/8), 1/7), -1/6), 1/5), -1/4), 1/3)
	hl = (a - b + r) + (b - h + q) + fma(-0.5 * r, r, -q) + fma(k, 0x1.ef35793c7673p-45, logarithmsLow(ij))
	hl = fma(r * r * r, p, fma(rl, fma(r, r, 1 - r), hl))
	g = h + hl
	gl = h - g + hl
`

// logKernel leaves in g + gl the logarithm of v.
const logKernel = `
	need 2.3e-308 < v
	need v < 1.7e308
	ishift = 0` + logCore

const (
	logEnding   = "return g"
	log2Ending  = "return fma(g, 1.4426950408889634, fma(gl, 1.4426950408889634, g * 2.0355273740931033e-17))"
	log10Ending = "return fma(g, 0.4342944819032518, fma(gl, 0.4342944819032518, g * 1.098319650216765e-17))"
)

// In powFormula, a negative x needs a whole y, whose last bit then gives the sign.
const powFormula = `
	need abs(y) < 1e15
	inegative = bits(x) >> 63
	need abs(real(inegative) * (y - round(y))) < 5e-324
	v = abs(x)` + logKernel + `
	w = y * g
	wl = fma(y, gl, fma(y, g, -w))` + expKernel + `
	return frombits(bits(e) + ((inegative & integer(y)) << 63))
`

// cbrtFormula divides the exponent by three, which is right to 6%. Two of Halley's steps and one of Newton's do the rest.
const cbrtFormula = `
	a = abs(x)
	when a == 0 return x
	unless a < 1/0 return x + x
	scale = 1
	when a < 1e-200 scale = 0x1p-200
	when 1e200 < a scale = 0x1p200
	when a < 1e-200 a = a * 0x1p600
	when 1e200 < a a = a * 0x1p-600
	t = frombits(integer(real(bits(a)) / 3 + 682 * 0x1p52))
	c = t * t * t
	t = t * (c + 2 * a) / (2 * c + a)
	c = t * t * t
	t = t * (c + 2 * a) / (2 * c + a)
	q = t * t
	return copysign(scale * (t + fma(-t, fma(t, t, -q), fma(-t, q, a)) / (3 * q)), x)
`

// angleKernel splits x into in steps of π/128 and r + rl.
const angleKernel = `
	need abs(x) < 1e9
	need 1e-150 < abs(x)
	n = round(x * 40.74366543152521)
	a = fma(n, -0.02454369260617026, x)
	b = n * -9.567553118338697e-19
	r = a + b
	t = r - a
	rl = (a - (r - t)) + (b - t) + fma(n, 2.339663913842453e-35, fma(n, -9.567553118338697e-19, -b))
	in = integer(n)` + angleSeries

// angleSeries takes the series of the sine and cosine of r + rl, less their first terms.
const angleSeries = `
	q = r * r
	ds = fma(r * q, fma(q, fma(q, -1/5040, 1/120), -1/6), rl)
	dc = fma(q, fma(q, fma(q, fma(q, 1/40320, -1/720), 1/24), -0.5), -r * rl)
`

// sineKernel leaves in h + hl the sine of in steps and the small part, then turns a quarter on.
const sineKernel = `
	s = sines(in & 255)
	c = sines((in + 64) & 255)
	p = c * r
	h = s + p
	hl = (s - h + p) + fma(c, r, -p) + fma(r, sinesLow((in + 64) & 255), sinesLow(in & 255))
	hl = fma(s, dc, fma(c, ds, hl))
	in = in + 64
`

const (
	sinEnding = sineKernel + "return h + hl"
	cosEnding = "in = in + 64" + sineKernel + "return h + hl"
	// bothEnding leaves the sine in u, and the cosine in d.
	bothEnding = sineKernel + "u = h + hl" + sineKernel + "d = h + hl"
	tanEnding  = sineKernel + `
		u = h + hl
		ul = h - u + hl` + sineKernel + `
		d = h + hl
		t = u / d
		return t + (fma(-t, d, u) + fma(-t, h - d + hl, ul)) / d`
)

// arcKernel leaves in angle that of the point (v + vl, u + ul), neither of which
// is negative, mirrored to the left if left is 1. It folds the point into the first
// octant (if f is 1), and turns it back by the nearest angle whose tangent is j/64.
const arcKernel = `
	f = -real(bits(v - u) >> 63)
	k = 1 - f
	n = k * u + f * v
	nl = k * ul + f * vl
	d = k * v + f * u
	dl = k * vl + f * ul
	j = round(64 * n / d)
	c = j * 0.015625
	a = n - c * d
	al = nl - fma(c, d, -(c * d)) - c * dl
	b = d + c * n
	bl = d - b + c * n + fma(c, n, -(c * n)) + fma(c, nl, dl)
	w = 1 / b
	r = a * w
	rl = (fma(-r, b, a) + fma(-r, bl, al)) * w
	q = r * r
	rl = fma(r * q, fma(q, fma(q, fma(q, 1/9, -1/7), 1/5), -1/3), rl - rl * q)
	t = arctangents(integer(j))
	h = t + r
	hl = t - h + r + rl + arctangentsLow(integer(j))
	quarters = f + 2 * left * k
	sense = (k - f) * (1 - 2 * left)
	o = quarters * 1.5707963267948966
	z = o + sense * h
	angle = z + (o - z + sense * h + fma(sense, hl, quarters * 6.123233995736766e-17))
`

// legKernel leaves in g + gl the root of 1 - x².
const legKernel = `
	need abs(x) < 1
	p = x * x
	e = 1 - p
	el = 1 - e - p - fma(x, x, -p)
	g = sqrt(e + el)
	gl = (fma(-g, g, e) + el) / (2 * g)
`

// In these x is the first argument, which is the point's height.
const (
	atan2Kernel = `
		ul = 0
		vl = 0
		left = -real(bits(y) >> 63)` + arcKernel + "return copysign(angle, x)"
	atan2Formula = `
		u = abs(x)
		v = abs(y)
		need 1e-100 < u + v
		need u + v < 1e100` + atan2Kernel
)

const (
	asinFormula = legKernel + "u = abs(x)\n ul = 0\n v = g\n vl = gl\n left = 0" + arcKernel + "return copysign(angle, x)"
	acosFormula = legKernel + "u = g\n ul = gl\n v = abs(x)\n vl = 0\n left = -real(bits(x) >> 63)" + arcKernel + "return angle"
)
