package floats

import "math/big"

// turnDigits is how many digits of 1/2π the largest float64 needs, with two zeros before them.
const turnDigits = 48

// turnsPerRadian has, at each index, that digit of 1/2π and the next as one number.
func turnsPerRadian() []pair {
	const bits = digitBits * (turnDigits + 2)
	// This is π times 2^bits, by Machin's formula.
	fixedPi := new(big.Int)
	for _, part := range [...]struct{ factor, inverse int64 }{{16, 5}, {-4, 239}} {
		power := new(big.Int).Lsh(big.NewInt(part.factor), bits)
		power.Quo(power, big.NewInt(part.inverse))
		for n := int64(1); power.Sign() != 0; n += 2 {
			fixedPi.Add(fixedPi, new(big.Int).Quo(power, big.NewInt(n)))
			power.Quo(power, big.NewInt(-part.inverse*part.inverse))
		}
	}
	turns := new(big.Int).Lsh(big.NewInt(1), 2*bits-1)
	turns.Quo(turns, fixedPi)
	entries := make([]pair, turnDigits)
	for i := range entries {
		window := new(big.Int).Rsh(turns, uint(bits-digitBits*i))
		entries[i].high = float64(window.And(window, big.NewInt(1<<(2*digitBits)-1)).Int64())
	}
	return entries
}
