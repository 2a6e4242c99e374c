package host

import (
	"maps"
	"slices"
	"strings"
	"unicode/utf16"

	"github.com/ilk/ilk/internal/metadata"
	"github.com/ilk/ilk/internal/types"
)

// loadMentioned loads the assemblies that m's string literals name, alone or after a type.
func loadMentioned(m *types.Module) {
	for literal := range m.Image.UserStrings() {
		text := string(utf16.Decode(literal.Units()))
		for _, name := range strings.FieldsFunc(text, func(r rune) bool { return r == '[' || r == ']' }) {
			parts := strings.SplitN(name, ",", 3)
			if len(parts) == 1 || strings.Contains(parts[1], "=") {
				ifPresent(func() { m.Loader.Load(parts[0]) })
				continue
			}
			outer, _, _ := strings.Cut(parts[0], "+")
			dot := strings.LastIndexByte(outer, '.')
			ifPresent(func() { m.Loader.Load(strings.TrimSpace(parts[1])).FindType(outer[:max(dot, 0)], outer[dot+1:]) })
		}
	}
}

// addFacades adds the assemblies, such as mscorlib, that only give other names to types that are packed.
// Serialized data and settings use those names.
func (p *Program) addFacades(files map[string][]byte) {
	for _, key := range slices.Sorted(maps.Keys(p.catalog)) {
		if p.catalog[key].dir().Path != p.framework.Path {
			continue
		}
		img, _ := p.find(key) // one that is damaged is of no use unpacked either
		if img != nil && img.Rows(metadata.TableMethodDef) == 0 && forwardsTo(img, p.Runtime.Loader) {
			assembly, _ := img.Assembly()
			files[assembly.Name+".dll"] = img.Data
		}
	}
}

// forwardsTo reports whether an image forwards a type to an assembly that is loaded.
func forwardsTo(img *metadata.Image, loader *types.Loader) bool {
	for rid := range img.AllRows(metadata.TableExportedType).All() {
		home := img.ExportedType(rid).Implementation
		if home.Table() != metadata.TableAssemblyRef {
			continue
		}
		if loader.Loaded(img.AssemblyRef(home.RID()).Name) != nil {
			return true
		}
	}
	return false
}
