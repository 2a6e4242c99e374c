package floats

// bothExps leaves in e + el the exponential of |x|, and in d + dl its reciprocal.
const bothExps = `
	w = abs(x)
	wl = 0
	need w < 700` + expCore + `
	scale = frombits(((in >> 7) + 1023) << 52)
	e = s + sl
	el = (s - e + sl) * scale
	e = e * scale
	d = 1 / e
	dl = d * fma(-d, el, fma(-d, e, 1))
	plus = e + d
	plusl = e - plus + d + el + dl
	minus = e - d
	minusl = e - minus - d + el - dl
`

// Near zero the exponentials cancel, and a series takes their place.
const (
	sinhFormula = `
		q = x * x
		when q < 1/64 return fma(x * q, fma(q, fma(q, fma(q, fma(q, 1/39916800, 1/362880), 1/5040), 1/120), 1/6), x)` +
		bothExps + "return copysign(0.5 * (minus + minusl), x)"
	coshFormula = bothExps + "return 0.5 * (plus + plusl)"
	tanhFormula = `
		q = x * x
		when 400 < q return copysign(1, x)
		p = fma(q, fma(q, fma(q, fma(q, 6404582/10854718875, -929569/638512875), 21844/6081075), -1382/155925), 62/2835)
		when q < 1/64 return copysign(fma(x * q, fma(q, fma(q, fma(q, p, -17/315), 2/15), -1/3), x), x)` + bothExps + `
		t = minus / plus
		return copysign(t + (fma(-t, plus, minus) + fma(-t, plusl, minusl)) / plus, x)`
)

// areaKernel leaves in area the logarithm of m + √(m² + one). For a large m that is the logarithm of 2m.
const areaKernel = `
	p = m * m
	e = p + one
	t = e - p
	el = (p - (e - t)) + (one - t) + fma(m, m, -p)
	g = sqrt(e + el)
	v = m + g
	t = v - m
	vl = (m - (v - t)) + (g - t) + (fma(-g, g, e) + el) / (2 * g)
	ishift = 0
	when 1e10 < m ishift = 1
	when 1e10 < m v = m
	when 1e10 < m vl = 0` + logCore + `
	area = g + (gl + vl / v)
`

const (
	asinhFormula = `
		m = abs(x)
		when m < 1e-9 return x
		unless m < 1/0 return x + x
		one = 1` + areaKernel + "return copysign(area, x)"
	acoshFormula = `
		when x < 1 return ` + invalid + `
		when x == 1 return 0
		unless x < 1/0 return x + x
		m = x
		one = -1` + areaKernel + "return area"
	atanhFormula = passNaN + `
		m = abs(x)
		when m < 1e-9 return x
		when m == 1 return x / 0
		when 1 < m return ` + invalid + `
		n = 1 + m
		d = 1 - m
		v = n / d
		vl = (fma(-v, d, n) + (1 - n + m) - v * (1 - d - m)) / d
		ishift = 0` + logCore + `
		return copysign(0.5 * (g + (gl + vl / v)), x)`
)
