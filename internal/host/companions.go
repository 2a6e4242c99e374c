package host

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/ilk/ilk/internal/metadata"
	"github.com/ilk/ilk/internal/types"
)

// companions finds the files that go with a program's assemblies, for a guest that
// could not open them itself: it may be packed, or have no grant for its own folder.
type companions struct{ *Host }

func (h companions) Satellite(name, culture string) *metadata.Image {
	if strings.ContainsAny(name+culture, `/\`) || strings.Contains(culture, ".") {
		return nil
	}
	h.mu.Lock()
	folders := slices.Clone(h.folders)
	h.mu.Unlock()
	for _, dir := range folders {
		for _, spelling := range [...]string{culture, strings.ToLower(culture)} {
			if img, err := h.images.open(dir.join(spelling).join(name + ".dll")); err == nil {
				return img
			}
		}
	}
	return nil
}

// Symbols returns the PDB that came with an assembly, if the host has it.
func (h *Host) Symbols(m *types.Module) []byte {
	if h.images.embedding != nil {
		return h.images.embedding.symbolsOf(m.Image)
	}
	packed, ok := h.framework.FS.(*Pack)
	if !ok || filepath.Dir(m.Image.Name) != packed.dir {
		return nil
	}
	symbols, _ := packed.inPlace(m.Name + ".pdb") // most assemblies have none
	return symbols
}
