package ilasm

import (
	"cmp"
	"slices"
	"strings"

	md "github.com/ilk/ilk/internal/metadata"
	"github.com/ilk/ilk/internal/metadata/write"
)

// An emitter resolves the names in a module and writes its rows.
type emitter struct {
	*module
	out *write.Builder

	isCore       bool                // the module defines System.Object
	assemblyRefs map[string]md.Token // by alias
	members      map[memberKey]md.Token
	primitives   [len(primitiveNames)]*typeName
	generics     []genericOwner

	// blob holds the signatures being encoded, innermost last.
	blob []byte
}

// A memberKey identifies a field or method that the module defines.
type memberKey struct {
	name  string
	owner md.Token
	sig   uint32
}

type genericOwner struct {
	token  md.Token
	params []*genericParam
}

// emit returns the image of m. defaultName names the assembly if m does not.
func emit(m *module, defaultName string) []byte {
	if m.assembly == nil {
		m.assembly = &assembly{name: cmp.Or(defaultName, "program")}
	}
	e := &emitter{module: m, out: write.New(cmp.Or(m.name, m.assembly.name+".dll"))}
	if object := m.names[nameKey{name: "System.Object"}]; object != nil && object.class != nil {
		e.isCore = object.class.extends == nil
	}
	e.numberClasses()
	e.declareExterns()
	e.declareMembers()

	e.emitManifest()
	for _, c := range m.classes {
		e.emitClass(c)
	}
	e.emitGenericParams()
	e.emitPermissionSets()
	for _, a := range m.ownedAttributes {
		e.emitAttributes(e.operandToken(a.owner), []attribute{a.attribute})
	}
	e.emitData()
	if m.entryPoint != nil {
		e.out.EntryPoint = m.entryPoint.token
	}
	image, err := e.out.Image()
	if err != nil {
		fail(0, "%v", err)
	}
	return image
}

func (e *emitter) declareExterns() {
	e.assemblyRefs = map[string]md.Token{}
	for _, a := range e.externs {
		e.addAssemblyRef(a)
	}
	for _, name := range e.moduleRefs {
		e.moduleRef(name)
	}
}

func (e *emitter) addAssemblyRef(a *assembly) md.Token {
	v := a.version
	tok := e.out.Add(md.TableAssemblyRef, v[0], v[1], v[2], v[3], uint32(a.flags),
		e.out.Blob(a.key), e.out.String(a.name), e.out.String(a.culture), e.out.Blob(a.hash))
	e.assemblyRefs[a.alias] = tok
	return tok
}

// assemblyRef returns the reference with a name, and declares it if the file does not.
func (e *emitter) assemblyRef(name string) md.Token {
	if tok, ok := e.assemblyRefs[name]; ok {
		return tok
	}
	return e.addAssemblyRef(&assembly{name: name, alias: name})
}

func (e *emitter) moduleRef(name string) md.Token {
	return e.out.Intern(md.TableModuleRef, e.out.String(name))
}

func (e *emitter) emitManifest() {
	e.emitAttributes(md.MakeToken(md.TableModule, 1), e.attributes)
	a, v := e.assembly, e.assembly.version
	e.emitAttributes(e.out.Add(md.TableAssembly, a.hashAlgorithm, v[0], v[1], v[2], v[3], uint32(a.flags),
		e.out.Blob(a.key), e.out.String(a.name), e.out.String(a.culture)), a.attributes)
	for _, extern := range e.externs {
		e.emitAttributes(e.assemblyRefs[extern.alias], extern.attributes)
	}
	files := map[string]md.Token{}
	for _, f := range e.files {
		files[f.name] = e.out.Add(md.TableFile, f.flags, e.out.String(f.name), e.out.Blob(f.hash))
		e.emitAttributes(files[f.name], f.attributes)
	}
	e.emitExports(files)
	e.emitResources(files)
}

// homeToken returns the File or AssemblyRef that h names, or 0 if it names neither.
func (e *emitter) homeToken(h home, files map[string]md.Token) md.Token {
	if h.assembly.name != "" {
		return e.assemblyRef(h.assembly.name)
	}
	tok, ok := files[h.file.name]
	if !ok && h.file.name != "" {
		fail(h.file.pos, "undefined .file %s", h.file.name)
	}
	return tok
}

// emitResources drops a resource whose bytes are in a file beside the text, since no file is read.
func (e *emitter) emitResources(files map[string]md.Token) {
	for _, r := range e.resources {
		offset, home := r.offset, e.homeToken(r.home, files)
		if r.data != nil {
			offset, home = e.out.Resource(r.data), 0
		} else if home == 0 {
			continue
		}
		e.emitAttributes(e.out.Add(md.TableManifestResource, offset, r.flags, e.out.String(r.name), uint32(home)), r.attributes)
	}
}

func (e *emitter) emitExports(files map[string]md.Token) {
	exports := map[string]md.Token{}
	for i, x := range e.exports {
		path := strings.TrimPrefix(x.enclosing.name+"/"+x.name, "/")
		if exports[path] != 0 {
			fail(x.pos, "duplicate .class extern %s", path)
		}
		exports[path] = md.MakeToken(md.TableExportedType, uint32(i+1))
	}
	for _, x := range e.exports {
		home := e.homeToken(x.home, files)
		if x.enclosing.name != "" {
			if home = exports[x.enclosing.name]; home == 0 {
				fail(x.enclosing.pos, "undefined .class extern %s", x.enclosing.name)
			}
		}
		name, namespace := e.splitName(x.name)
		tok := e.out.Add(md.TableExportedType, uint32(x.flags), x.typeDefID, name, namespace, uint32(home))
		e.emitAttributes(tok, x.attributes)
	}
}

func (e *emitter) emitAttributes(owner md.Token, attributes []attribute) {
	for _, a := range attributes {
		e.out.Add(md.TableCustomAttribute, uint32(owner), uint32(e.memberToken(a.constructor)), e.out.Blob(a.value))
	}
}

// emitGenericParams comes after all classes, since its table interleaves their parameters with those of methods.
func (e *emitter) emitGenericParams() {
	slices.SortFunc(e.generics, func(a, b genericOwner) int {
		x, _ := md.TypeOrMethodDef.Encode(a.token)
		y, _ := md.TypeOrMethodDef.Encode(b.token)
		return cmp.Compare(x, y)
	})
	for _, owner := range e.generics {
		for i, g := range owner.params {
			tok := e.out.Add(md.TableGenericParam, uint32(i), uint32(g.flags), uint32(owner.token), e.out.String(g.name))
			e.emitAttributes(tok, g.attributes)
			e.emitAttributedTypes(md.TableGenericParamConstraint, tok, g.constraints)
		}
	}
}

// emitAttributedTypes writes one row for each distinct interface or constraint.
func (e *emitter) emitAttributedTypes(table md.Table, owner md.Token, types []*attributedType) {
	for _, t := range types {
		e.emitAttributes(e.out.Intern(table, owner.RID(), uint32(e.typeToken(t.typ))), t.attributes)
	}
}

func (e *emitter) dataOffset(label ident) uint32 {
	offset, ok := e.dataLabels[label.name]
	if !ok {
		fail(label.pos, "undefined data label %s", label.name)
	}
	return offset
}

func (e *emitter) emitData() {
	for _, pointer := range e.dataPointers {
		le.PutUint32(e.data[pointer.at:], e.dataOffset(pointer.label))
		e.out.DataPointers = append(e.out.DataPointers, pointer.at)
	}
	if e.out.Data = e.data; len(e.dataLabels) > 0 {
		// A last label with few bytes or none still has room for any primitive.
		e.out.Data = le.AppendUint64(e.data, 0)
	}
}
