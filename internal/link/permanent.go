package link

import "github.com/ilk/ilk/internal/native"

// IsPermanentData reports whether an address lies in the permanent unit's data. It does not wait for a collection.
func (s *Set) IsPermanentData(at native.Addr) bool { return s.data.Contains(at) }
