package corelib

import (
	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/capacity"
	"github.com/ilk/ilk/internal/heap"
	"github.com/ilk/ilk/internal/native"
	"github.com/ilk/ilk/internal/vm"
)

func bindGCSettings(b *vm.Bindings) {
	b.Import("GCInterface_EnumerateConfigurationValues", enumerateSettings)
	b.Import("GCInterface_RefreshMemoryLimit", func(c *vm.Call) {
		const tooLow = 1
		if !c.Budget().Refresh(*native.At[capacity.Limits](c.Addr(0)), c.Heap.Stats().UsedBytes) {
			c.ReturnInt(tooLow)
		}
		memoryInfosOf(c.Guest).forget()
	})
}

// enumerateSettings gives what is in force, under .NET's names. Those of features that ilk lacks are off.
func enumerateSettings(c *vm.Call) {
	const number, text, flag = 0, 1, 2
	const nameBytes = 64
	terms, callback := c.Budget().Terms(), c.CoreMethod("System.GC", "ConfigCallback", 5)
	buffer := c.NewArray(c.Loader.Known.Byte.Vector(), nameBytes, heap.Pinned)
	c.Keep(&buffer)
	at := abi.Elements(buffer)
	give := func(kind native.Addr, value int, names ...string) {
		for _, name := range names {
			copy(at.Bytes(nameBytes), name+"\x00")
			c.Invoke(callback, c.Addr(0), at, at, kind, native.Addr(value))
		}
	}
	give(flag, 0, "ServerGC", "RetainVM", "NoAffinitize", "GCCpuGroup", "GCLargePages")
	give(flag, int(vm.Bool(!terms.NotConcurrent)), "ConcurrentGC")
	give(text, 0, "GCHeapAffinitizeRanges", "GCName", "GCPath")
	give(number, 0, "MaxHeapCount", "GCHeapAffinitizeMask", "GCDynamicAdaptationMode")
	give(number, 1, "HeapCount")
	give(number, abi.LargeObjectBytes, "LOHThreshold")
	give(number, native.ChunkBytes, "GCRegionSize")
	give(number, int(c.HeapTables().ObjectBytes), "GCRegionRange")
	give(number, c.Heap.Stats().EdenBudget, "GCGen0MaxBudget")
	give(number, terms.HighMemoryPercent, "GCHighMemPercent")
	give(number, terms.ConserveMemory, "GCConserveMem")
	give(number, terms.HardLimit, "GCHeapHardLimit")
	give(number, terms.Percent, "GCHeapHardLimitPercent")
	for i, kind := range capacity.Kinds {
		give(number, terms.KindBytes[i], "GCHeapHardLimit"+kind)
		give(number, terms.KindPercent[i], "GCHeapHardLimit"+kind+"Percent")
	}
}
