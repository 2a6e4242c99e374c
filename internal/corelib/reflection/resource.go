package reflection

import (
	"cmp"

	"github.com/ilk/ilk/internal/metadata"
	"github.com/ilk/ilk/internal/native"
	"github.com/ilk/ilk/internal/types"
)

// findResource returns the assembly that embeds a resource of m, or nil.
func findResource(m *types.Module, name string, hops int) (*types.Module, metadata.ManifestResource) {
	const maxHops = 16
	for rid := range m.Image.AllRows(metadata.TableManifestResource).All() {
		switch row := m.Image.ManifestResource(rid); {
		case row.Name != name:
		case row.Implementation.IsNil():
			return m, row
		case row.Implementation.Table() == metadata.TableAssemblyRef && hops < maxHops:
			return findResource(m.Reference(row.Implementation), name, hops+1)
		}
	}
	return nil, metadata.ManifestResource{}
}

func resourceData(c call) {
	if m, row := findResource(c.module(0), c.Addr(1).WideString(), 0); m != nil {
		data := m.Image.ResourceData(row.Offset)
		c.setInt(2, len(data))
		c.Return(cmp.Or(native.AddrOfBytes(data), c.cString(c.Permanent(), "")))
	}
}

func resourceInfo(c call) {
	const embedded, inOtherAssembly, inManifestFile = 1, 2, 4
	switch m, _ := findResource(c.module(0), c.Addr(1).WideString(), 0); m {
	case nil:
		c.ReturnInt(-1)
	case c.module(0):
		c.ReturnInt(embedded | inManifestFile)
	default:
		c.setAssembly(2, m)
		c.ReturnInt(embedded | inManifestFile | inOtherAssembly)
	}
}

func resourceNames(c call) {
	img := c.module(0).Image
	var names []string
	for rid := range img.AllRows(metadata.TableManifestResource).All() {
		names = append(names, img.ManifestResource(rid).Name)
	}
	c.set(1, c.NewStrings(names))
}
