package floats

import (
	"math"
	"math/big"
	"sync"
)

// angleBits of fraction leave enough after the largest float64 is divided by π.
const angleBits = 1280

// fixedPi is π times 2^angleBits, by Machin's formula.
var fixedPi = sync.OnceValue(func() *big.Int {
	total := new(big.Int)
	for _, part := range [...]struct{ factor, inverse int64 }{{16, 5}, {-4, 239}} {
		power := new(big.Int).Lsh(big.NewInt(part.factor), angleBits)
		power.Quo(power, big.NewInt(part.inverse))
		for n := int64(1); power.Sign() != 0; n += 2 {
			total.Add(total, new(big.Int).Quo(power, big.NewInt(n)))
			power.Quo(power, big.NewInt(-part.inverse*part.inverse))
		}
	}
	return total
})

// sineOf returns the sine of x, which is large, and some quarter turns.
func sineOf(x float64, quarters int64) pair {
	fixed, _ := new(big.Float).SetMantExp(big.NewFloat(x), angleBits).Int(nil)
	quarter := new(big.Int).Rsh(fixedPi(), 1)
	// Shifting by a quarter before and after leaves the remainder between -π/2 and π/2.
	fixed.Add(fixed, new(big.Int).Mul(quarter, big.NewInt(quarters+1)))
	halves, rest := new(big.Int).DivMod(fixed, fixedPi(), new(big.Int))
	exact := new(big.Float).SetInt(rest.Sub(rest, quarter))
	exact.SetMantExp(exact, -angleBits)
	high, _ := exact.Float64()
	low, _ := exact.Sub(exact, big.NewFloat(high)).Float64()
	return pair{high, low}.sin().scale(1 - 2*float64(halves.Bit(0)))
}

func isLarge(x float64) bool { return math.Abs(x) > 1 && isOrdinary(x) }

func sin(x float64) float64 {
	if isLarge(x) {
		return sineOf(x, 0).high
	}
	return math.Sin(x)
}

func cos(x float64) float64 {
	if isLarge(x) {
		return sineOf(x, 1).high
	}
	return math.Cos(x)
}

func tan(x float64) float64 {
	if isLarge(x) {
		return sineOf(x, 0).div(sineOf(x, 1)).high
	}
	return math.Tan(x)
}
