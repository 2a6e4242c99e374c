package read

import "strings"

// Reg is an x86 register, whatever part of it is named: general ones by their
// hardware numbers, then vectors, then masks.
type Reg uint8

// The registers.
const (
	RAX Reg = iota
	RCX
	RDX
	RBX
	RSP
	RBP
	RSI
	RDI
	R8
	R9
	R10
	R11
	R12
	R13
	R14
	R15
	XMM0
	K0       = XMM0 + 32
	RegCount = K0 + 8
)

// register decodes a name in either letter case, and gives its width in bytes.
func register(name string) (r Reg, width uint8, ok bool) {
	if len(name) < 2 || len(name) > 5 {
		return 0, 0, false
	}
	first, last := name[0]|0x20, name[len(name)-1]|0x20
	switch {
	case first == 'r' && isDigit(name[1]):
		digits, width := name[1:], uint8(8)
		if i := strings.IndexByte("bwd", last); i >= 0 {
			digits, width = digits[:len(digits)-1], 1<<i
		}
		n, ok := smallNumber(digits)
		return n, width, ok && n >= R8 && n <= R15
	case len(name) > 3 && first-'x' < 3 && name[1]|0x20 == 'm' && name[2]|0x20 == 'm':
		n, ok := smallNumber(name[3:])
		return XMM0 + n, 16 << (first - 'x'), ok && n < 32
	case first == 'k':
		n, ok := smallNumber(name[1:])
		return K0 + n, 9, ok && n < 8 // a width that no other class has
	case len(name) == 2 && last == 'l':
		i := strings.IndexByte("acdb", first)
		return Reg(i), 1, i >= 0
	case len(name) == 2:
		r, ok = legacy(first, last)
		return r, 2, ok
	case len(name) > 3:
	case first == 'r':
		r, ok = legacy(name[1]|0x20, last)
		return r, 8, ok
	case first == 'e':
		r, ok = legacy(name[1]|0x20, last)
		return r, 4, ok
	case last == 'l':
		r, ok = legacy(first, name[1]|0x20)
		return r, 1, ok && r >= RSP
	}
	return 0, 0, false
}

func legacy(a, b byte) (Reg, bool) {
	const names = "axcxdxbxspbpsidi"
	for r := range R8 {
		if names[2*r] == a && names[2*r+1] == b {
			return r, true
		}
	}
	return 0, false
}

func smallNumber(digits string) (n Reg, ok bool) {
	for i := range len(digits) {
		n = 10*n + Reg(digits[i]-'0')
	}
	return n, len(digits) <= 2 && all(digits, isDigit)
}
