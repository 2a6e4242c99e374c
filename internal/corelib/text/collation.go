package text

import (
	"sync"
	"sync/atomic"

	"github.com/ilk/ilk/internal/collate"
	"github.com/ilk/ilk/internal/native"
	"github.com/ilk/ilk/internal/vm"
)

// A sortHandle is what the class library holds for a culture. It opens one for each name, and keeps it.
type sortHandle struct {
	// pages has the address of a pageTable for each set of options that has been compared with.
	pages   [collate.AllOptions + 1]native.Addr
	culture int
}

// cultures has a runtime's cultures, which readers find without a lock.
type cultures struct {
	adding sync.Mutex
	list   atomic.Pointer[[]*collate.Culture]
}

func bindCollation(b *vm.Bindings) {
	b.Import(prefix+"GetSortHandle", openSortHandle)
	b.Ignore("::" + prefix + "CloseSortHandle")
	b.Import(prefix+"GetSortVersion", func(c *vm.Call) { c.ReturnInt(int(cultureOf(c, c.Addr(0)).Version())) })
	b.Import(prefix+"GetSortKey", func(c *vm.Call) {
		collator, text, key := collatorOf(c), units(c, 1), c.Addr(3).Bytes(c.Int(4))
		inProportion(c, len(text), func() { c.ReturnInt(collator.Key(key, text)) })
	})
	b.Import(prefix+"IndexOf", indexFunc((*collate.Collator).Index))
	b.Import(prefix+"LastIndexOf", indexFunc((*collate.Collator).LastIndex))
	b.Import(prefix+"StartsWith", affixFunc((*collate.Collator).HasPrefix))
	b.Import(prefix+"EndsWith", affixFunc((*collate.Collator).HasSuffix))
}

func openSortHandle(c *vm.Call) {
	culture, err := collate.Open(c.Addr(0).CString())
	if err != nil {
		c.Throw("System.PlatformNotSupportedException", "%s.", err)
	}
	all := vm.State[cultures](c.Guest)
	all.adding.Lock()
	defer all.adding.Unlock()
	var list []*collate.Culture
	if known := all.list.Load(); known != nil {
		list = *known
	}
	handle := vm.NewData[sortHandle](c.Guest)
	handle.culture = len(list)
	all.list.Store(new(append(list, culture)))
	c.Addr(1).Store(native.AddrOf(handle))
}

func cultureOf(c *vm.Call, handle native.Addr) *collate.Culture {
	return (*vm.State[cultures](c.Guest).list.Load())[native.At[sortHandle](handle).culture]
}

// collatorOf returns the collator for a call, whose first argument is a sort handle and whose sixth has the options.
func collatorOf(c *vm.Call) *collate.Collator {
	return cultureOf(c, c.Addr(0)).Collator(collate.Options(c.Int(5)))
}

func compareString(c *vm.Call) {
	collator, a, b := collatorOf(c), units(c, 1), units(c, 3)
	inProportion(c, len(a)+len(b), func() { c.ReturnInt(collator.Compare(a, b)) })
}

func indexFunc(find func(c *collate.Collator, text, pattern []uint16) (start, length int)) vm.Func {
	return func(c *vm.Call) {
		collator, pattern, text := collatorOf(c), units(c, 1), units(c, 3)
		var start, length int
		inProportion(c, len(text)+len(pattern), func() { start, length = find(collator, text, pattern) })
		c.ReturnInt(start)
		reportLength(c, length, start >= 0)
	}
}

func affixFunc(has func(c *collate.Collator, text, pattern []uint16) (length int, found bool)) vm.Func {
	return func(c *vm.Call) {
		collator, pattern, text := collatorOf(c), units(c, 1), units(c, 3)
		var length int
		var found bool
		inProportion(c, len(text)+len(pattern), func() { length, found = has(collator, text, pattern) })
		c.ReturnBool(found)
		reportLength(c, length, found)
	}
}

func reportLength(c *vm.Call, length int, found bool) {
	if found && c.Addr(6) != 0 {
		*native.At[int32](c.Addr(6)) = int32(length)
	}
}
