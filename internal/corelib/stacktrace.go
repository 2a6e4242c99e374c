package corelib

import (
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/corelib/posix"
	"github.com/ilk/ilk/internal/corelib/reflection"
	"github.com/ilk/ilk/internal/metadata"
	"github.com/ilk/ilk/internal/native"
	"github.com/ilk/ilk/internal/types"
	"github.com/ilk/ilk/internal/vm"
)

// stackFrames fills a StackFrameHelper, for an exception or else for this thread.
func stackFrames(c *vm.Call) {
	var frames []vm.Frame
	if exception := c.Addr(2).Load(); exception != 0 {
		frames = c.StackTraceOf(exception)
	} else {
		frames = slices.DeleteFunc(c.CallStack(), func(f vm.Frame) bool { return f.Method.IsPInvoke() })
	}
	helper, known := c.Addr(0), &c.Loader.Known
	column := func(field string, element *types.Type) native.Addr {
		return addColumn(c, helper, field, element, len(frames))
	}
	fill(column("rgMethodHandle", known.IntPtr), frames, func(f vm.Frame) int { return f.Method.ID })
	fill(column("rgiOffset", known.Int32), frames, func(f vm.Frame) int32 { return int32(f.NativeOffset) })
	fill(column("rgiILOffset", known.Int32), frames, func(f vm.Frame) int32 { return int32(f.ILOffset) })
	fill(column("rgiLastFrameFromForeignExceptionStackTrace", known.Boolean), frames, func(f vm.Frame) bool { return f.EndsEarlierThrow })
	for _, field := range [...]string{"rgiMethodToken", "rgiLineNumber", "rgiColumnNumber"} {
		column(field, known.Int32)
	}
	column("rgFilename", known.String)
	keepMethods(c, helper, frames)
	setField(c.Guest, helper.Load(), "iFrameCount", int32(len(frames)))
	if c.Bool(1) && anyHasSymbols(c, frames) {
		locateSymbols(c, helper, frames)
	}
}

func anyHasSymbols(c *vm.Call, frames []vm.Frame) bool {
	var asked *types.Module
	for _, f := range frames {
		if m := f.Method; m.Token != 0 && m.Owner.Module != asked {
			if hasSymbols(c, m) {
				return true
			}
			asked = m.Owner.Module
		}
	}
	return false
}

// keepMethods keeps the frames' methods from being unloaded while the helper has their handles.
func keepMethods(c *vm.Call, helper native.Addr, frames []vm.Frame) {
	kept := addColumn(c, helper, "dynamicMethods", c.Loader.Known.Object, len(frames))
	for i, f := range frames {
		if f.Method.Unit.Collectible() {
			c.Heap.WriteRef(kept.Add(8*i), c.MethodObject(f.Method).Addr)
		}
	}
}

// addColumn gives a field of the StackFrameHelper in a variable a new array, and returns its elements.
func addColumn(c *vm.Call, helper native.Addr, field string, element *types.Type, length int) native.Addr {
	array := c.NewArray(element.Vector(), length, 0)
	c.Heap.WriteRef(c.FieldOf(helper.Load(), field), array)
	return abi.Elements(array)
}

// locateSymbols says where the frames' assemblies and PDBs are. The library then
// finds the source lines of those that have a token.
func locateSymbols(c *vm.Call, helper native.Addr, frames []vm.Frame) {
	known := &c.Loader.Known
	for field, element := range map[string]*types.Type{
		"rgAssembly": c.CoreType("System.Reflection.Assembly"), "rgAssemblyPath": known.String, "rgiIsFileLayout": known.Boolean,
		"rgLoadedPeAddress": known.IntPtr, "rgiLoadedPeSize": known.Int32, "rgInMemoryPdbAddress": known.IntPtr, "rgiInMemoryPdbSize": known.Int32,
	} {
		addColumn(c, helper, field, element, len(frames))
	}
	cell := func(field string, offset int) native.Addr {
		return abi.Elements(c.FieldOf(helper.Load(), field).Load()).Add(offset)
	}
	locate := func(addresses, sizes string, i int, data []byte) {
		if len(data) > 0 {
			cell(addresses, 8*i).Store(native.AddrOfBytes(data))
			*native.At[int32](cell(sizes, 4*i)) = int32(len(data))
		}
	}
	for i, f := range frames {
		if module := f.Method.Owner.Module; hasSymbols(c, f.Method) {
			assembly := reflection.AssemblyObject(c, module)
			c.Heap.WriteRef(cell("rgAssembly", 8*i), assembly)
			if path := reflection.Location(module); path != "" {
				text := c.NewString(path)
				c.Heap.WriteRef(cell("rgAssemblyPath", 8*i), text)
			}
			*native.At[bool](cell("rgiIsFileLayout", i)) = true
			locate("rgLoadedPeAddress", "rgiLoadedPeSize", i, module.Image.Data)
			locate("rgInMemoryPdbAddress", "rgiInMemoryPdbSize", i, reflection.GivenSymbols(c, module))
			*native.At[metadata.Token](cell("rgiMethodToken", 4*i)) = f.Method.Token
		}
	}
}

// hasSymbols reports whether m's assembly has a PDB. Asking the library
// would have it load and compile its metadata reader for every trace.
func hasSymbols(c *vm.Call, m *types.Method) bool {
	if m.Token == 0 {
		return false
	}
	module := m.Owner.Module
	if module.Image.HasEmbeddedPDB() || reflection.GivenSymbols(c, module) != nil {
		return true
	}
	known := &vm.State[symbolFiles](c.Guest).exists
	exists, ok := known.Load(module)
	if !ok {
		exists, _ = known.LoadOrStore(module, hasSymbolFile(c, reflection.Location(module)))
		module.Unit.OnFree(func() { known.Delete(module) })
	}
	return exists.(bool)
}

func hasSymbolFile(c *vm.Call, assemblyPath string) bool {
	files := posix.SystemOf(c.Guest).Files
	if files == nil || assemblyPath == "" {
		return false
	}
	_, err := files.Stat(strings.TrimSuffix(assemblyPath, filepath.Ext(assemblyPath)) + ".pdb")
	return err == nil
}

// symbolFiles remembers whether a PDB lies beside each module.
type symbolFiles struct{ exists sync.Map }

func fill[T any](elements native.Addr, frames []vm.Frame, value func(vm.Frame) T) {
	column := native.Slice[T](elements, len(frames))
	for i, f := range frames {
		column[i] = value(f)
	}
}
