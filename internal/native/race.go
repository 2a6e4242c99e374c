//go:build race

package native

import "sync/atomic"

var guestOrder atomic.Int64

// orderWithGuests tells the race detector that guest code may have synchronized, which it cannot see.
func orderWithGuests() { guestOrder.Add(1) }
