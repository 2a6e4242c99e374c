package reflection

import (
	"bytes"
	"strings"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/link"
	"github.com/ilk/ilk/internal/metadata"
	"github.com/ilk/ilk/internal/native"
	"github.com/ilk/ilk/internal/types"
	"github.com/ilk/ilk/internal/vm"
)

func bindLoading(b binder) {
	b.methods(loadContextClass, funcs{"IsTracingEnabled": returnsZero})
	b.imports("AssemblyNative_", funcs{
		"GetLoadContextForAssembly": func(c call) {
			if context := contextsOf(c.Guest).owner(c.module(0)); context != nil {
				c.Return(context.handle)
			}
		},
		"InternalLoad":     loadByName,
		"LoadFromPath":     loadFromPath,
		"LoadFromStream":   loadFromStream,
		"GetAssemblyCount": func(c call) { c.ReturnInt(len(c.Loader.Modules())) },
		"GetLoadedAssemblies": func(c call) {
			modules := c.keepModules(c.Loader.Modules())
			c.set(0, c.newObjects("System.Reflection.Assembly", len(modules), func(i int) abi.Object { return c.objectsOf(modules[i]).assembly }))
		},
	})
	b.imports("", funcs{
		// These record and replay which methods a program compiles, which is only ever a hint.
		"MultiCoreJIT_InternalSetProfileRoot": returnsZero, "MultiCoreJIT_InternalStartProfile": returnsZero,

		"GetFileLoadExceptionMessage":       func(c call) { c.setString(1, "Could not load file or assembly '{0}'. {1}") },
		"FileLoadException_GetMessageForHR": func(c call) { c.setString(1, reasonFor(uint32(c.Int(0)))) },
	})
}

// nameParts mirrors NativeAssemblyNameParts.
type nameParts struct {
	name      native.Addr
	version   [4]uint16
	culture   native.Addr
	key       native.Addr
	keyLength int32
	flags     metadata.AssemblyFlags
}

// AssemblyNameAt reads a NativeAssemblyNameParts.
func AssemblyNameAt(at native.Addr) metadata.AssemblyRef {
	p := native.At[nameParts](at)
	name := metadata.AssemblyRef{
		Flags: p.flags, PublicKeyOrToken: p.key.Bytes(int(p.keyLength)),
		Version: metadata.Version{Major: p.version[0], Minor: p.version[1], Build: p.version[2], Revision: p.version[3]},
	}
	if p.name != 0 {
		name.Name = p.name.WideString()
	}
	if p.culture != 0 {
		name.Culture = p.culture.WideString()
	}
	return name
}

func loadByName(c call) {
	const requester, mark, throwIfMissing, givenContext, result = 1, 2, 3, 4, 5
	r := request{AssemblyRef: AssemblyNameAt(c.Addr(0))}
	if r.Name == "" {
		c.throwResource("System.ArgumentException", "Format_StringZeroLength")
	}
	if o := c.get(requester); o != 0 {
		r.requester = c.assemblyIn(o)
	} else if c.Addr(mark) != 0 && c.get(givenContext) == 0 {
		if m := c.markedMethod(mark); m != nil {
			r.requester = m.Owner.Module
		}
	}
	context := contextsOf(c.Guest).owner(r.requester)
	if o := c.get(givenContext); o != 0 {
		context = c.contextIn(o)
	}
	m := c.resolve(context, r)
	if m == nil && c.Bool(throwIfMissing) {
		c.throwLoadFailure(r.String(), fileNotFound, nil)
	}
	c.setAssembly(result, m)
}

// loadFromPath has the library read the file, so that a guest reaches only what it was granted.
// Like CoreCLR, it does not look again at a file that the context has loaded.
func loadFromPath(c call) {
	context, path := c.contextAt(c.Addr(0)), c.Addr(1).WideString()
	if m := c.loadedFrom(context, path); m != nil {
		c.setAssembly(3, m)
		return
	}
	if c.Invoke(c.CoreMethod("System.IO.File", "Exists", 1), c.NewString(path)) == 0 {
		c.throwLoadFailure(path, fileNotFound, nil)
	}
	data := c.Invoke(c.CoreMethod("System.IO.File", "ReadAllBytes", 1), c.NewString(path))
	c.Keep(&data)
	m := c.addImage(path, func() []byte { return vm.BytesIn(data) }, nil)
	if Location(m) == path {
		contextsOf(c.Guest).cameFrom(m, context, path)
	}
	c.setAssembly(3, m)
}

func loadFromStream(c call) {
	c.setAssembly(5, c.addImage("", func() []byte { return c.Addr(1).Bytes(c.Int(2)) }, c.Addr(3).Bytes(c.Int(4))))
}

// An identity tells whether two files hold the same assembly.
type identity struct {
	metadata.AssemblyRef
	build         [16]byte
	referenceOnly bool // its methods have no real bodies
}

// identify returns nothing that points into data.
func identify(path string, data []byte) identity {
	img, err := metadata.Parse(path, data)
	if err != nil {
		panic(err)
	}
	assembly, ok := img.Assembly()
	if !ok {
		img.Failf("it has no assembly manifest")
	}
	_, referenceOnly := img.FindAttribute(metadata.MakeToken(metadata.TableAssembly, 1), compilerServices, "ReferenceAssemblyAttribute")
	return identity{metadata.AssemblyRef{
		Name: strings.Clone(assembly.Name), Culture: strings.Clone(assembly.Culture), Version: assembly.Version,
		Flags: metadata.AssemblyPublicKey, PublicKeyOrToken: bytes.Clone(assembly.PublicKey),
	}, img.Module().Mvid, referenceOnly}
}

// addImage loads a copy of an assembly into the context that is the first
// argument, unless that has one of the same name. The data may move at a collection.
func (c call) addImage(path string, data func() []byte, symbols []byte) *types.Module {
	all := contextsOf(c.Guest)
	context, id := c.contextAt(c.Addr(0)), identify(path, data())
	m := c.named(context, id.Name, id.Culture)
	if m == nil && id.referenceOnly {
		cause := c.Try(func() { c.Throw("System.BadImageFormatException", "Cannot load a reference assembly for execution.") })
		c.throwLoadFailure(types.DisplayName(id.AssemblyRef), referenceOnly, &cause.Object)
	}
	if m == nil {
		img, err := metadata.Parse(path, copyTo(c.unitOf(context), data()))
		if err != nil {
			c.ThrowError(err)
		}
		if context == nil && id.Culture == "" {
			c.Loader.Add(img)
			m = c.Loader.Loaded(id.Name)
		} else {
			m = c.claim(nameIn(context, id.Name, id.Culture), img)
		}
		all.loadedByCall(m, copyTo(m.Unit, symbols))
	}
	switch name := types.DisplayName(id.AssemblyRef); {
	case m == c.Loader.Core:
		c.throwLoadFailure(name, fileNotFound, nil)
	case m.Image.Module().Mvid == id.build:
	case all.wasLoadedByCall(m):
		c.Throw("System.IO.FileLoadException", "Could not load file or assembly '%s'. Assembly with same name is already loaded", name)
	case !m.Satisfies(id.Version): // or else the host's file stands in
		c.throwLoadFailure(name, manifestMismatch, nil)
	}
	return m
}

func copyTo(u *link.Unit, data []byte) []byte {
	if len(data) == 0 {
		return nil
	}
	return u.Copy(data, native.PageBytes).Bytes(len(data))
}
