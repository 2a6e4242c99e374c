package floats

import (
	"math"
	"sync"
)

// A pair is a number to twice the precision: the sum of a float64 and its rounding error.
type pair struct{ high, low float64 }

var (
	ln2 = pair{math.Ln2, 2.3190468138462996e-17}
	pi  = pair{math.Pi, 1.2246467991473532e-16}
)

func exactly(x float64) pair { return pair{x, 0} }

func sum(a, b float64) pair {
	s := a + b
	t := s - a
	return pair{s, (a - (s - t)) + (b - t)}
}

func (a pair) neg() pair { return pair{-a.high, -a.low} }

func (a pair) add(b pair) pair {
	s := sum(a.high, b.high)
	return sum(s.high, s.low+a.low+b.low)
}

func (a pair) mul(b pair) pair {
	p := float64(a.high * b.high)
	return sum(p, math.FMA(a.high, b.high, -p)+a.high*b.low+a.low*b.high)
}

func (a pair) scale(x float64) pair { return a.mul(exactly(x)) }

func (a pair) div(b pair) pair {
	q := a.high / b.high
	return sum(q, a.add(b.scale(-q)).high/b.high)
}

func (a pair) sqrt() pair {
	root := math.Sqrt(a.high)
	if root == 0 {
		return pair{}
	}
	return sum(root, (math.FMA(-root, root, a.high)+a.low)/(2*root))
}

// series sums terms, each of which is the last times ratio over divisor(n).
func series(term, ratio pair, divisor func(n float64) pair) pair {
	total := term
	for n := 1.0; math.Abs(term.high) > 1e-26*math.Abs(total.high); n++ {
		term = term.mul(ratio).div(divisor(n))
		total = total.add(term)
	}
	return total
}

// exp is for a small a.
func (a pair) exp() pair { return series(exactly(1), a, exactly) }

// sin is for a small a.
func (a pair) sin() pair {
	return series(a, a.mul(a).neg(), func(n float64) pair { return exactly(2 * n * (2*n + 1)) })
}

// logOf is for a positive, finite x.
func logOf(x float64) pair {
	fraction, exponent := math.Frexp(x)
	if fraction < math.Sqrt2/2 {
		fraction, exponent = 2*fraction, exponent-1
	}
	s := exactly(fraction - 1).div(sum(fraction, 1))
	return oddSeries(s, s.mul(s)).scale(2).add(ln2.scale(float64(exponent)))
}

// oddSeries is the inverse hyperbolic tangent of x if ratio is x², and the inverse tangent if it is -x².
func oddSeries(x, ratio pair) pair {
	return series(x, ratio, func(n float64) pair { return exactly(2*n + 1).div(exactly(2*n - 1)) })
}

func table(size int, entry func(i float64) pair) func() []pair {
	return sync.OnceValue(func() []pair {
		entries := make([]pair, size)
		for i := range entries {
			entries[i] = entry(float64(i))
		}
		return entries
	})
}

// Only the points from √½ to √2 are used.
func inverse(i float64) float64 { return 128 / max(i, 90) }

// tables are what formulas look up.
var tables = map[string]func() []pair{
	"powers":   table(128, func(i float64) pair { return ln2.scale(i / 128).exp() }),
	"inverses": table(182, func(i float64) pair { return exactly(inverse(i)) }),
	"logarithms": table(182, func(i float64) pair {
		// The high part is short, so that adding a multiple of a short ln 2 is exact.
		l := logOf(inverse(i)).neg()
		high := math.Round(l.high*0x1p42) / 0x1p42
		return pair{high, l.high - high + l.low}
	}),
	"arctangents": arctangents,
	"turns":       turnsPerRadian,
	"sines": table(256, func(i float64) pair {
		return pi.scale((64 - math.Abs(math.Mod(i, 128)-64)) / 128).sin().scale(math.Copysign(1, 127.5-i))
	}),
}

// arctangents has those of i/64, each from that of half the angle, whose series is shorter.
var arctangents = table(65, func(i float64) pair {
	x, one := exactly(i/64), exactly(1)
	half := x.div(one.add(one.add(x.mul(x)).sqrt()))
	return oddSeries(half, half.mul(half).neg()).scale(2)
})
