package host

import (
	"cmp"
	"math"
	"os"
	"strconv"
	"strings"

	"github.com/ilk/ilk/internal/capacity"
	"github.com/ilk/ilk/internal/corelib/threading"
	"github.com/ilk/ilk/internal/native"
)

// collectorSettings returns what the program's environment and runtimeconfig.json ask of the collector.
func (a *application) collectorSettings() capacity.Settings {
	named := func(name string) int { return a.setting("GC"+name, "System.GC."+name) }
	concurrent := cmp.Or(environment("gcConcurrent"), a.property("System.GC.Concurrent"))
	s := capacity.Settings{
		Limits:              capacity.Limits{Bytes: named("HeapHardLimit"), Percent: named("HeapHardLimitPercent")},
		TotalPhysicalMemory: named("TotalPhysicalMemory"),
		HighMemoryPercent:   a.setting("GCHighMemPercent", "System.GC.HighMemoryPercent"),
		ConserveMemory:      named("ConserveMemory"),
		NotConcurrent:       concurrent == "0" || concurrent == "false",
	}
	for i, kind := range capacity.Kinds {
		s.KindBytes[i], s.KindPercent[i] = named("HeapHardLimit"+kind), named("HeapHardLimit"+kind+"Percent")
	}
	return s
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
	main, others = native.StackLimit(), a.setting("Thread_DefaultStackSize", "System.Threading.DefaultStackSize")
	if main != math.MaxInt {
		others = cmp.Or(others, main)
	}
	return scaled(main), scaled(others)
}

// setting reads a number from the environment, where it is hexadecimal, or else from the runtimeconfig.json.
// One that is malformed counts as unset, as on .NET.
func (a *application) setting(variable, property string) int {
	text, base := environment(variable), 16
	if text != "" {
		text = strings.TrimPrefix(strings.ToLower(text), "0x")
	} else {
		text, base = a.property(property), 0
	}
	n, _ := strconv.ParseUint(text, base, strconv.IntSize-1)
	return int(n)
}

func environment(name string) string {
	return cmp.Or(os.Getenv("DOTNET_"+name), os.Getenv("COMPlus_"+name))
}

func (a *application) property(name string) string {
	if value, ok := a.config.RuntimeOptions.ConfigProperties[name]; ok {
		return propertyText(value)
	}
	return ""
}
