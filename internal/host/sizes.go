package host

import (
	"cmp"
	"math"
	"os"
	"strconv"
	"strings"

	"github.com/ilk/ilk/internal/corelib/posix"
	"github.com/ilk/ilk/internal/corelib/threading"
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

// stacks returns the bytes of stack for Main's thread and for the others, or 0 where the default is enough.
func (a *application) stacks() (main, others int) {
	const usual, most = 8 << 20, 1 << 30
	scaled := func(bytes int) int {
		if bytes <= usual {
			return 0
		}
		return threading.StackScale * min(bytes, most)
	}
	main, others = posix.StackLimit(), a.setting("Thread_DefaultStackSize", "System.Threading.DefaultStackSize")
	if main != math.MaxInt {
		others = cmp.Or(others, main)
	}
	return scaled(main), scaled(others)
}

func (a *application) gcSetting(name string) int { return a.setting("GC"+name, "System.GC."+name) }

// setting reads a number from the environment, where it is hexadecimal, or else from the runtimeconfig.json.
// One that is malformed counts as unset, as on .NET.
func (a *application) setting(variable, property string) int {
	text, base := cmp.Or(os.Getenv("DOTNET_"+variable), os.Getenv("COMPlus_"+variable)), 16
	if text != "" {
		text = strings.TrimPrefix(strings.ToLower(text), "0x")
	} else if value, ok := a.config.RuntimeOptions.ConfigProperties[property]; ok {
		text, base = propertyText(value), 0
	}
	n, _ := strconv.ParseUint(text, base, strconv.IntSize-1)
	return int(n)
}
