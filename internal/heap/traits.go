package heap

import (
	"sync"

	"github.com/ilk/ilk/internal/native"
)

// The traits of regions that only the collector knows, beside those that the barrier tests.
const (
	// condemned is the one trait, during a pause, of a region whose objects may move or die.
	condemned = 1 << 6
	// fresh is added to it if the survivors stay young.
	fresh = 1 << 7

	oldTraits    = native.Old | native.Watched | native.Carded
	handleTraits = native.Watched | native.Carded

	addressBits = 47
)

// generations is the process-wide table that native.Thread.Generations describes.
var generations native.Addr

// Prepare maps what all heaps share, as the first call of New would.
func Prepare() error { return mapGenerations() }

var mapGenerations = sync.OnceValue(func() (err error) {
	generations, err = native.MapTable(1 << (addressBits - native.RegionShift))
	return err
})

func traitsOf(addr native.Addr) *uint8 {
	return native.At[uint8](generations + addr>>native.RegionShift)
}

func hasTrait(addr native.Addr, traits uint8) bool { return *traitsOf(addr)&traits != 0 }

func isYoung(addr native.Addr) bool { return hasTrait(addr, native.Young) }

func isCondemned(addr native.Addr) bool { return hasTrait(addr, condemned) }

// writablePages has the pages of the table that coverOutside has made writable.
var writablePages sync.Map

// coverOutside lets a region outside any heap have traits, and reports whether it can.
func coverOutside(base native.Addr) bool {
	page := native.AddrOf(traitsOf(base)) &^ (native.PageBytes - 1)
	if _, ok := writablePages.Load(page); ok {
		return true
	}
	if native.Commit(page, native.PageBytes) != nil {
		return false
	}
	writablePages.Store(page, true)
	return true
}
