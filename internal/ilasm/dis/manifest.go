package dis

import (
	"fmt"

	"github.com/ilk/ilk/internal/metadata"
)

// nameAssemblies gives an alias to each reference that repeats an earlier one's name.
func (p *printer) nameAssemblies() {
	p.assemblies = make([]string, p.img.Rows(metadata.TableAssemblyRef)+1)
	taken := map[string]bool{}
	for rid := range p.img.AllRows(metadata.TableAssemblyRef).All() {
		name := p.img.AssemblyRef(rid).Name
		for taken[name] {
			name += fmt.Sprint("_", rid)
		}
		taken[name], p.assemblies[rid] = true, dottedName(name)
	}
}

func (p *printer) manifest() {
	p.spaced = true
	for rid := range p.img.AllRows(metadata.TableModuleRef).All() {
		p.line(".module extern ", dottedName(p.img.ModuleRef(rid)))
	}
	p.each(metadata.TableAssemblyRef, p.assemblyRef)
	p.assembly()
	p.each(metadata.TableFile, p.file)
	p.each(metadata.TableExportedType, p.exportedType)
	p.each(metadata.TableManifestResource, p.resource)

	p.gap()
	p.line(".module ", dottedName(p.img.Module().Name))
	p.attributes(metadata.MakeToken(metadata.TableModule, 1))
	p.referenceAttributes()
}

func (p *printer) each(t metadata.Table, write func(metadata.Token)) {
	for rid := range p.img.AllRows(t).All() {
		p.gap()
		write(metadata.MakeToken(t, rid))
	}
}

func (p *printer) assemblyRef(tok metadata.Token) {
	ref := p.img.AssemblyRef(tok.RID())
	name := dottedName(ref.Name)
	if alias := p.assemblies[tok.RID()]; alias != name {
		name += " as " + alias
	}
	p.line(".assembly extern ", assemblyFlags(ref.Flags), name)
	p.open()
	p.attributes(tok)
	if ref.Flags&metadata.AssemblyPublicKey != 0 {
		p.optionalBytes(".publickey = ", ref.PublicKeyOrToken)
	} else {
		p.optionalBytes(".publickeytoken = ", ref.PublicKeyOrToken)
	}
	p.optionalBytes(".hash = ", ref.Hash)
	p.identity(ref.Version, ref.Culture)
	p.close()
}

func (p *printer) assembly() {
	asm, ok := p.img.Assembly()
	if !ok {
		return
	}
	p.gap()
	p.line(".assembly ", assemblyFlags(asm.Flags), dottedName(asm.Name))
	p.open()
	p.attributes(metadata.MakeToken(metadata.TableAssembly, 1))
	p.optionalBytes(".publickey = ", asm.PublicKey)
	p.linef(".hash algorithm 0x%08X", asm.HashAlgorithm)
	p.identity(asm.Version, asm.Culture)
	p.close()
}

func (p *printer) identity(v metadata.Version, culture string) {
	p.linef(".ver %d:%d:%d:%d", v.Major, v.Minor, v.Build, v.Revision)
	if culture != "" {
		p.line(".locale ", quote(culture, '"'))
	}
}

func (p *printer) optionalBytes(head string, b []byte) {
	if len(b) > 0 {
		p.bytes(head, b)
	}
}

func (p *printer) file(tok metadata.Token) {
	file := p.img.File(tok.RID())
	head := ".file "
	if file.Flags&metadata.FileNoMetadata != 0 {
		head += "nometadata "
	}
	head += dottedName(file.Name)
	if p.img.EntryPoint == tok {
		head += " .entrypoint"
	}
	if len(file.Hash) == 0 {
		p.line(head)
	} else {
		p.bytes(head+" .hash = ", file.Hash)
	}
	p.indentedAttributes(tok)
}

func (p *printer) exportedType(tok metadata.Token) {
	t := p.img.ExportedType(tok.RID())
	head := ".class extern "
	if t.Flags&metadata.TypeForwarder != 0 {
		head += "forwarder "
	}
	if t.Flags&metadata.TypeVisibilityMask != metadata.TypeNotPublic {
		head += visibility(t.Flags)
	}
	p.line(head, typeName(t.Namespace, t.Name))
	p.open()
	p.attributes(tok)
	switch t.Implementation.Table() {
	case metadata.TableAssemblyRef:
		p.line(".assembly extern ", p.assemblies[t.Implementation.RID()])
	case metadata.TableFile:
		p.line(".file ", dottedName(p.img.File(t.Implementation.RID()).Name))
	case metadata.TableExportedType:
		p.line(".class extern ", p.className(t.Implementation))
	}
	if t.TypeDefID != 0 {
		p.linef(".class 0x%08X", t.TypeDefID)
	}
	p.close()
}

func (p *printer) resource(tok metadata.Token) {
	r := p.img.ManifestResource(tok.RID())
	visibility := "private "
	if r.Flags&metadata.ResourcePublic != 0 {
		visibility = "public "
	}
	p.line(".mresource ", visibility, dottedName(r.Name))
	p.open()
	p.attributes(tok)
	switch r.Implementation.Table() {
	case metadata.TableAssemblyRef:
		p.line(".assembly extern ", p.assemblies[r.Implementation.RID()])
	case metadata.TableFile:
		p.linef(".file %s at 0x%08X", dottedName(p.img.File(r.Implementation.RID()).Name), r.Offset)
	default:
		// An extension of ilk's: other assemblers read the contents from a file beside the text.
		p.bytes(".data = bytearray ", p.img.ResourceData(r.Offset))
	}
	p.close()
}

// referenceAttributes writes the attributes of rows that have no declaration to put them under.
func (p *printer) referenceAttributes() {
	for rid := range p.img.AllRows(metadata.TableCustomAttribute).All() {
		switch a := p.img.CustomAttribute(rid); a.Parent.Table() {
		case metadata.TableTypeRef, metadata.TableTypeSpec, metadata.TableMemberRef, metadata.TableMethodSpec:
			p.attribute(".custom ("+p.anyRef(a.Parent)+") ", a)
		}
	}
}
