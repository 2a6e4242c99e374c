//go:build !cgo

package dynlink

import (
	"debug/elf"
	"slices"

	"github.com/ebitengine/purego"

	"github.com/ilk/ilk/internal/native"
)

// A loadedObject is the public part of glibc's link_map. Its address is also the handle that dlopen gives.
type loadedObject struct{ base, _, dynamic, next native.Addr }

// values lists what the dynamic section has under a tag.
func (o *loadedObject) values(tag elf.DynTag) (list []native.Addr) {
	const entryBytes = 16
	for at := o.dynamic; at != 0 && at.Load() != 0; at += entryBytes {
		if entry := native.At[elf.Dyn64](at); entry.Tag == int64(tag) {
			list = append(list, native.Addr(entry.Val))
		}
	}
	return list
}

// runDestructors does what the dynamic linker leaves to C's start-up code, which a program without cgo lacks.
func (l linker) runDestructors() {
	for _, o := range slices.Backward(l.inDependencyOrder()) {
		const wordBytes = 8
		tables, sizes := o.values(elf.DT_FINI_ARRAY), o.values(elf.DT_FINI_ARRAYSZ)
		if len(tables) == 1 && len(sizes) == 1 {
			for _, function := range slices.Backward(native.Slice[native.Addr](o.base+tables[0], int(sizes[0]/wordBytes))) {
				l.Call(function)
			}
		}
		for _, function := range o.values(elf.DT_FINI) {
			l.Call(o.base + function)
		}
	}
}

// inDependencyOrder lists the loaded objects, each after those that it needs.
func (l linker) inDependencyOrder() (order []*loadedObject) {
	const onlyIfLoaded = 4 // RTLD_NOLOAD
	open := func(name native.Addr) native.Addr {
		return l.Call(l.Function("dlopen"), name, purego.RTLD_LAZY|onlyIfLoaded)
	}
	seen := map[native.Addr]bool{0: true}
	var visit func(handle native.Addr)
	visit = func(handle native.Addr) {
		if seen[handle] {
			return
		}
		seen[handle] = true
		o := native.At[loadedObject](handle)
		for _, offset := range o.values(elf.DT_NEEDED) {
			names := o.values(elf.DT_STRTAB)[0]
			if names < o.base { // the linker relocates it only in a section that is writable
				names += o.base
			}
			visit(open(names + offset))
		}
		order = append(order, o)
	}
	for handle := open(0); handle != 0; handle = native.At[loadedObject](handle).next {
		visit(handle)
	}
	return order
}
