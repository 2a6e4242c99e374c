package metadata

import "math"

// BodyRange returns the least and the greatest address of a method's body, or zeros if there is none.
func (img *Image) BodyRange() (first, last uint32) {
	first = math.MaxUint32
	for rid := range img.AllRows(TableMethodDef).All() {
		if rva := img.row(TableMethodDef, rid).uint(0); rva != 0 {
			first, last = min(first, rva), max(last, rva)
		}
	}
	return min(first, last), last
}
