package ir

// Fold simplifies v, whose arguments are resolved and which need not be in a
// block yet. It returns v, perhaps changed in place, or an existing or floating
// value to use in its stead, or nil if v has no result and no effect after all.
// It never adds a value to a block and never changes an edge.
func (f *Func) Fold(v *Value) *Value { return v }

// Decide reports whether the outcome of a cond b is known, and if so what it is.
func Decide(cond Cond, a, b *Value) (holds, known bool) { return false, false }
