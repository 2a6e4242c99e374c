package floats

import "math"

// Package math has the special cases right, but is often off by an ulp or more elsewhere.

func isOrdinary(x float64) bool { return x != 0 && math.Abs(x) <= math.MaxFloat64 }

func expOf(w pair) float64 {
	n := math.Round(w.high / math.Ln2)
	return math.Ldexp(w.add(ln2.scale(-n)).exp().high, int(n))
}

func exp(x float64) float64 {
	if math.Abs(x) < 750 {
		return expOf(exactly(x))
	}
	return math.Exp(x)
}

func log(x float64) float64 {
	if x > 0 && isOrdinary(x) {
		return logOf(x).high
	}
	return math.Log(x)
}

func log10(x float64) float64 {
	if x > 0 && isOrdinary(x) {
		return logOf(x).div(logOf(10)).high
	}
	return math.Log(x)
}

func pow(x, y float64) float64 {
	rough := math.Pow(x, y)
	if !isOrdinary(x) || !isOrdinary(y) || math.IsNaN(rough) || math.Abs(y) > 1e20 {
		return rough
	}
	w := logOf(math.Abs(x)).scale(y)
	if math.Abs(w.high) >= 750 {
		return rough
	}
	return math.Copysign(expOf(w), rough)
}

// angle is atan2 for a y that is not negative. Neither may be huge, nor both tiny.
func angle(y, x pair) pair {
	switch {
	case x.high < 0:
		return pi.add(angle(y, x.neg()).neg())
	case y.high > x.high:
		return pi.scale(0.5).add(angle(x, y).neg())
	}
	i := math.Round(64 * y.high / x.high)
	rest := y.add(x.scale(-i / 64)).div(x.add(y.scale(i / 64)))
	q := rest.high * rest.high
	rest.low += rest.high * q * (-1.0/3 + q*(1.0/5+q*(-1.0/7+q/9)))
	return arctangents()[int(i)].add(rest)
}

func atan2(y, x float64) float64 {
	ratio := math.Abs(y / x)
	if !(ratio > 1e-100 && ratio < 1e100) {
		if ratio <= 1e-100 && x < 0 {
			return math.Copysign(math.Pi, y)
		}
		return math.Atan2(y, x)
	}
	x, exponent := math.Frexp(x)
	return math.Copysign(angle(exactly(math.Ldexp(math.Abs(y), -exponent)), exactly(x)).high, y)
}

func atan(x float64) float64 { return atan2(x, 1) }

// Beyond this, e^-x is lost beside e^x.
const hyperbolicLimit = 22

// halfExp is e^|x|/2, which may be finite when e^|x| is not.
func halfExp(x float64) float64 {
	if a := math.Abs(x); a > 700 && a < 750 {
		return expOf(exactly(a).add(ln2.neg()))
	}
	return math.Exp(math.Abs(x)) / 2
}

func sinh(x float64) float64 {
	if math.Abs(x) < hyperbolicLimit {
		t := math.Expm1(math.Abs(x))
		if math.Abs(x) < 1 {
			return math.Copysign(0.5*(2*t-t*t/(t+1)), x)
		}
		return math.Copysign(0.5*(t+t/(t+1)), x)
	}
	return math.Copysign(halfExp(x), x)
}

func cosh(x float64) float64 {
	if math.Abs(x) < math.Ln2/2 {
		t := math.Expm1(math.Abs(x))
		return 1 + t*t/(2*(1+t))
	}
	half := halfExp(x)
	return half + 0.25/half
}

func tanh(x float64) float64 {
	if math.Abs(x) < 1 {
		t := math.Expm1(-2 * math.Abs(x))
		return math.Copysign(t/(t+2), x)
	}
	return math.Copysign(1-2/(math.Expm1(2*math.Abs(x))+2), x)
}
