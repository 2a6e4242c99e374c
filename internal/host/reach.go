package host

import (
	"errors"
	"io/fs"
	"path"
	"strings"

	"github.com/ilk/ilk/internal/metadata"
	"github.com/ilk/ilk/internal/types"
)

// filesToPack returns what a packed program needs, by its name in the archive.
func (p *Program) filesToPack(include []string) (files map[string][]byte, err error) {
	defer types.Catch(&err)
	loader := p.Runtime.Loader
	for _, own := range p.assets(managedAsset) {
		loader.Load(catalogKey(own.Path))
	}
	p.addNeighbours()
	for _, name := range include {
		loader.Load(name)
	}
	files = map[string][]byte{}
	for id := 1; id <= loader.Mark().Modules; id++ { // each may load more
		m := loader.ModuleByID(id)
		if m == loader.Core {
			if !p.usesBuiltin() {
				files[coreFile] = m.Image.Data
			}
			continue
		}
		files[m.Name+".dll"] = m.Image.Data
		if err := p.addCompanions(files, m); err != nil {
			return nil, err
		}
		p.loadReferences(m)
	}
	p.addFacades(files)
	return files, nil
}

// addCompanions adds m's PDB and satellites.
func (p *Program) addCompanions(files map[string][]byte, m *types.Module) error {
	if p.InFramework(m.Image) {
		return nil
	}
	file, satellite := File{Path: m.Image.Name}, m.Name+".resources.dll"
	wanted := map[string]File{m.Name + ".pdb": file.withSuffix(".pdb")}
	for _, dir := range [...]File{p.file.dir(), file.dir()} {
		for _, culture := range dir.entries() {
			if candidate := dir.join(culture.Name()).join(satellite); candidate.exists() {
				wanted[path.Join(culture.Name(), satellite)] = candidate
			}
		}
	}
	for name, file := range wanted {
		data, err := file.read()
		if err == nil {
			files[name] = data
		} else if !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}

// loadReferences loads the assemblies that define the types that m names. A facade's other targets stay out.
func (p *Program) loadReferences(m *types.Module) {
	loadAccessed(m, func(metadata.Token) bool { return true })
	core, named := m.Loader.Core, map[metadata.Token]bool{}
	for rid := range m.Image.AllRows(metadata.TableTypeRef).All() {
		ifPresent(func() {
			if t := m.Type(metadata.MakeToken(metadata.TableTypeRef, rid), types.Context{}); t.Module == core {
				named[t.Token] = true
			}
		})
	}
	if p.InFramework(m.Image) {
		return
	}
	// All that the core's public types can load by name would double the size of a small program.
	loadAccessed(core, func(owner metadata.Token) bool {
		return named[owner] || core.Image.TypeDef(owner.RID()).Flags&metadata.TypeVisibilityMask != metadata.TypePublic
	})
	loadMentioned(m)
}

// loadAccessed loads the assemblies that the unsafe accessors of some of m's types name in text.
func loadAccessed(m *types.Module, wanted func(owner metadata.Token) bool) {
	img := m.Image
	for rid := range img.AllRows(metadata.TableCustomAttribute).All() {
		attribute := img.CustomAttribute(rid)
		if attribute.Parent.Table() != metadata.TableParam {
			continue
		}
		owner := metadata.MakeToken(metadata.TableTypeDef, img.MethodOwner(img.ParamOwner(attribute.Parent.RID())))
		if _, name := img.AttributeName(rid); name == "UnsafeAccessorTypeAttribute" && wanted(owner) {
			typeName, _ := img.Arguments(attribute).SerString()
			if parts := strings.Split(typeName[strings.LastIndexByte(typeName, ']')+1:], ","); len(parts) > 1 {
				ifPresent(func() { m.Loader.Load(strings.TrimSpace(parts[1])) })
			}
		}
	}
}

// ifPresent passes over an assembly that is missing. That fails only the code that needs it, as it would unpacked.
func ifPresent(load func()) {
	var missing error
	defer types.Catch(&missing)
	load()
}
