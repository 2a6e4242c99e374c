package emit

import (
	"cmp"
	"crypto/rand"
	"sync"

	"github.com/ilk/ilk/internal/corelib/reflection"
	"github.com/ilk/ilk/internal/metadata"
	"github.com/ilk/ilk/internal/types"
	"github.com/ilk/ilk/internal/vm"
)

// A builder is the writing side of a dynamic assembly.
type builder struct {
	target *types.Module
	out    *metadata.Dynamic

	mu         sync.Mutex
	references map[assemblyKey]metadata.Token
}

// entryBytes is about what Go's heap holds for each name, signature or body of a dynamic assembly, with the row that it is in.
const entryBytes = 256

// builders holds a runtime's builders, by the IDs of their modules.
type builders struct{ sync.Map }

func builderOf(c *vm.Call) *builder {
	b, ok := vm.State[builders](c.Guest).Load(int(c.Part(0, 1)))
	if !ok {
		c.Throw("System.InvalidOperationException", "The module is not dynamic.")
	}
	return b.(*builder)
}

// createAssembly makes an assembly that has a name and no types. No name leads to it.
func createAssembly(c *vm.Call) {
	const context, nameParts, hashAlgorithm, access, result = 0, 1, 2, 3, 4
	const sha1, unspecified, collect = 0x8004, 0xFFFF, 8
	name := reflection.AssemblyNameAt(c.Addr(nameParts))
	if name.Name == "" {
		c.Throw("System.ArgumentException", "AssemblyName.Name cannot be null or an empty string.")
	}
	for _, part := range []*uint16{&name.Version.Major, &name.Version.Minor, &name.Version.Build, &name.Version.Revision} {
		if *part == unspecified {
			*part = 0
		}
	}
	var mvid [16]byte
	_, _ = rand.Read(mvid[:]) // never fails
	unit := reflection.UnitOf(c, c.Addr(context).Load())
	if ofContext := unit; c.Int(access)&collect != 0 || ofContext.Collectible() {
		unit = c.NewUnit()
		unit.Keep(ofContext)
	}
	out := metadata.NewDynamic("RefEmit_InMemoryManifestModule", mvid, func(size int) []byte {
		unit.Charge(entryBytes)
		return unit.Alloc(size, 8).Bytes(size)
	})
	out.Add(metadata.TableAssembly, append([]uint32{cmp.Or(uint32(c.Int(hashAlgorithm)), sha1)}, identity(out, name)...)...)

	m := c.Loader.AddPrivate(out.Image, unit)
	all := vm.State[builders](c.Guest)
	all.Store(m.ID, &builder{target: m, out: out, references: map[assemblyKey]metadata.Token{}})
	unit.OnFree(func() { all.Delete(m.ID) })
	reflection.Adopt(c, c.Addr(context).Load(), m)
	c.Heap.WriteRef(c.Addr(result), reflection.AssemblyObject(c, m))
}

// identity returns the cells that an Assembly row and an AssemblyRef row have in common.
func identity(out *metadata.Dynamic, name metadata.AssemblyRef) []uint32 {
	v := name.Version
	return []uint32{
		uint32(v.Major), uint32(v.Minor), uint32(v.Build), uint32(v.Revision),
		uint32(name.Flags), out.Blob(name.PublicKeyOrToken), out.String(name.Name), out.String(name.Culture),
	}
}

// setFlags turns on flags of a row that has some.
func setFlags[F ~uint16 | ~uint32](b *builder, tok metadata.Token, flags F) {
	b.out.SetBits(tok, "Flags", uint32(flags), uint32(flags))
}
