package emit

import (
	"cmp"
	"sync"

	"github.com/ilk/ilk/internal/corelib/reflection"
	"github.com/ilk/ilk/internal/metadata"
	"github.com/ilk/ilk/internal/metadata/write"
	"github.com/ilk/ilk/internal/types"
	"github.com/ilk/ilk/internal/vm"
)

// dynamicModules is the set of a runtime's modules that were made while it ran.
type dynamicModules struct{ sync.Map }

func isDynamic(c *vm.Call) {
	_, found := vm.State[dynamicModules](c.Runtime).Load(c.Loader.ModuleByID(c.Int(0)))
	c.ReturnBool(found)
}

// createAssembly makes an assembly that has a name and no types.
func createAssembly(c *vm.Call) {
	const context, nameParts, hashAlgorithm, result = 0, 1, 2, 4
	const sha1 = 0x8004
	name := reflection.AssemblyNameAt(c.Addr(nameParts))
	if name.Name == "" {
		c.Throw("System.ArgumentException", "AssemblyName.Name cannot be null or an empty string.")
	}
	image, err := emptyAssembly(name, cmp.Or(uint32(c.Int(hashAlgorithm)), sha1))
	if err != nil {
		c.Throw("System.ArgumentException", "%v", err)
	}
	m := load(c, image)
	reflection.Adopt(c, c.Addr(context).Load(), m)
	c.Heap.WriteRef(c.Addr(result), reflection.AssemblyObject(c, m))
}

func emptyAssembly(name metadata.AssemblyRef, hashAlgorithm uint32) ([]byte, error) {
	b, v := write.New("RefEmit_InMemoryManifestModule"), name.Version
	b.Add(metadata.TableTypeDef, 0, b.String("<Module>"), 0, 0, 1, 1)
	b.Add(metadata.TableAssembly, hashAlgorithm, uint32(v.Major), uint32(v.Minor), uint32(v.Build), uint32(v.Revision),
		uint32(name.Flags), b.Blob(name.PublicKeyOrToken), b.String(name.Name), b.String(name.Culture))
	return b.Image()
}

// load adds a dynamic assembly, which cannot be found by its name.
func load(c *vm.Call, image []byte) *types.Module {
	m := c.Loader.AddPrivate(reflection.CopyImage(c, "", image))
	vm.State[dynamicModules](c.Runtime).Store(m, true)
	return m
}
