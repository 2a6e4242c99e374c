package codeinfo

// A Remark says why the code for an IL instruction is slower than it might be.
type Remark struct {
	Kind            RemarkKind
	Scope, ILOffset int32
	// Subject names the callee or the object's type, if there is one.
	Subject string
	// Reason is a clause that can follow "because".
	Reason string
	// Weight is how often the instruction runs for each time that the method's hottest does.
	Weight float32
}

// RemarkKind says what did not happen. Its values are part of the JSON that ilk explain writes.
type RemarkKind string

// The kinds of remark.
const (
	NotInlined       RemarkKind = "not-inlined"
	NotDevirtualized RemarkKind = "not-devirtualized"
	ObjectEscapes    RemarkKind = "object-escapes"
	BoxEscapes       RemarkKind = "box-escapes"
	RangeCheckLeft   RemarkKind = "range-check"
	NotVectorized    RemarkKind = "not-vectorized"
	GuessFailed      RemarkKind = "guess-failed"
)
