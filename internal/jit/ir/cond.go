package ir

// Cond is the set of outcomes for which a comparison holds.
type Cond uint8

// Unsigned asks integers to be compared without sign. For floats the same bit
// is Unordered: the condition also holds if either is NaN. So C's != on floats
// is NotEqual|Unordered, and plain NotEqual is false for NaN.
const (
	Less Cond = 1 << iota
	Equal
	Greater
	Unsigned

	Unordered    = Unsigned
	NotEqual     = Less | Greater
	LessEqual    = Less | Equal
	GreaterEqual = Greater | Equal
	Below        = Less | Unsigned
	BelowEqual   = LessEqual | Unsigned
	Above        = Greater | Unsigned
	AboveEqual   = GreaterEqual | Unsigned
)

// Negated holds exactly when c does not, for operands of type t.
func (c Cond) Negated(t Type) Cond {
	if t.IsFloat() {
		c ^= Unordered
	}
	return c ^ (Less | Equal | Greater)
}

// Swapped is c with its operands exchanged.
func (c Cond) Swapped() Cond { return c&(Equal|Unsigned) | c&Less<<2 | c&Greater>>2 }

func (c Cond) String() string {
	return [...]string{
		"never", "lt", "eq", "le", "gt", "ne", "ge", "always",
		"unever", "ult", "ueq", "ule", "ugt", "une", "uge", "ualways",
	}[c]
}
