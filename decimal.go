package ilk

import (
	"encoding/json"
)

// Decimal is a decimal's exact text, such as "9.90", with its trailing zeros.
// The empty one is zero. It has no arithmetic: see [Convert] for types that do.
type Decimal string

// MarshalJSON writes d as a number.
func (d Decimal) MarshalJSON() ([]byte, error) { return json.Marshal(json.Number(d)) }

// UnmarshalJSON reads a number, or a string that holds one.
func (d *Decimal) UnmarshalJSON(text []byte) error { return json.Unmarshal(text, (*json.Number)(d)) }
