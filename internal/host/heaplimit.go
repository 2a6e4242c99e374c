package host

import (
	"cmp"
	"os"
	"strconv"
	"strings"

	"github.com/ilk/ilk/internal/corelib/posix"
	"github.com/ilk/ilk/internal/heap"
)

// heapLimit returns the bytes at which the program wants an OutOfMemoryException, or 0.
func (a *application) heapLimit() int {
	limit := a.gcSetting("HeapHardLimit")
	if percent := a.gcSetting("HeapHardLimitPercent"); limit == 0 && percent > 0 && percent < 100 {
		total, _ := posix.PhysicalMemory()
		limit = total / 100 * percent
	}
	if limit == 0 {
		return 0
	}
	return min(max(limit, heap.LeastMaxBytes), heap.MostMaxBytes)
}

// gcSetting reads a number from the environment, where it is hexadecimal, or else from the runtimeconfig.json.
// One that is malformed counts as unset, as on .NET.
func (a *application) gcSetting(name string) int {
	text, base := cmp.Or(os.Getenv("DOTNET_GC"+name), os.Getenv("COMPlus_GC"+name)), 16
	if text != "" {
		text = strings.TrimPrefix(strings.ToLower(text), "0x")
	} else if value, ok := a.config.RuntimeOptions.ConfigProperties["System.GC."+name]; ok {
		text, base = propertyText(value), 0
	}
	n, _ := strconv.ParseUint(text, base, strconv.IntSize-1)
	return int(n)
}
