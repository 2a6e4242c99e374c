package sim

import (
	"bytes"
	"slices"
	"sort"
)

// A space is a state space, by its qualifier.
type space string

const (
	generic space = ""
	global  space = "global"
	shared  space = "shared"
	local   space = "local"
	param   space = "param"
)

// Each space has addresses that no other has, and a window among the generic
// ones. So an address that lacks a conversion, or has one too many, refers to nothing.
var (
	origins = map[space]uint64{shared: 1 << 16, local: 1 << 24, global: 1 << 32}
	windows = map[space]uint64{shared: 1 << 44, local: 2 << 44, global: 3 << 44}
)

// spaceOf returns the space in whose window a generic address lies, if any.
func spaceOf(address uint64) space {
	if window := address >> 44; window <= 3 {
		return [...]space{generic, shared, local, global}[window]
	}
	return generic
}

// rubbish fills what is undefined.
const rubbish = 0xCD

func undefined(n int) []byte { return bytes.Repeat([]byte{rubbish}, n) }

// An extent is the memory of one variable or buffer.
type extent struct {
	start uint64
	data  []byte
}

// memory has extents in rising order, with gaps between them.
type memory []extent

// add places n bytes at an odd multiple of align, so that nothing can count on more.
func (m *memory) add(in space, n, align int) uint64 {
	end, step := origins[in], uint64(2*align)
	if len(*m) > 0 {
		last := (*m)[len(*m)-1]
		end = last.start + uint64(len(last.data))
	}
	start := (end+step)/step*step + uint64(align)
	*m = append(*m, extent{start, undefined(n)})
	return start
}

// push is add for a stack, which grows down from top. It returns the new top.
func (m *memory) push(top uint64, n, align int) uint64 {
	step := uint64(2 * align)
	start := (top-uint64(n))/step*step - uint64(align)
	*m = slices.Insert(*m, 0, extent{start, undefined(n)})
	return start
}

func (m memory) bytes(in space, address uint64, n int) []byte {
	if i := sort.Search(len(m), func(i int) bool { return m[i].start > address }) - 1; i >= 0 {
		if offset, size := address-m[i].start, uint64(len(m[i].data)); offset <= size && uint64(n) <= size-offset {
			return m[i].data[offset:][:n]
		}
	}
	failf("%d bytes at %#x are not in %s memory", n, address, in)
	return nil
}

// resolve returns the n bytes at an address, and the space that they are really in.
func (t *thread) resolve(in space, address uint64, n int) ([]byte, space) {
	if address%uint64(n) != 0 {
		failf("the address %#x is not aligned to %d bytes", address, n)
	}
	if in == generic {
		if in = spaceOf(address); in == generic {
			failf("%#x is no generic address", address)
		}
		address -= windows[in]
	}
	switch in {
	case global:
		return t.machine.global.bytes(in, address, n), in
	case shared:
		return t.machine.shared.bytes(in, address, n), in
	}
	return t.stack.bytes(in, address, n), in
}

func read(data []byte) (bits uint64) {
	for i, b := range data {
		bits |= uint64(b) << (8 * i)
	}
	return bits
}

func write(data []byte, bits uint64) {
	for i := range data {
		data[i] = byte(bits >> (8 * i))
	}
}
