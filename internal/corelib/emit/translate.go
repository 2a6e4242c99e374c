package emit

import (
	"github.com/ilk/ilk/internal/corelib/reflection"
	"github.com/ilk/ilk/internal/metadata"
	"github.com/ilk/ilk/internal/metadata/write"
	"github.com/ilk/ilk/internal/types"
)

// A translator copies a signature of another module, with this module's tokens.
// It goes by names, because the types may be unfinished.
type translator struct {
	call
	source *types.Module
	depth  int

	sig    metadata.SigReader
	rest   []byte // what follows the last token
	result []byte
}

// translate returns the heap offset of the copy of a blob that read can read. It leaves t as it is.
func (t translator) translate(blob []byte, read func(*translator)) uint32 {
	t.sig, t.rest, t.result = t.source.Image.Sig(blob), blob, nil
	read(&t)
	return t.out.Blob(append(t.result, t.rest...))
}

func (t *translator) descend() {
	t.depth++
	if t.depth > metadata.MaxSigDepth {
		t.source.Image.Failf("a signature is nested more than %d deep", metadata.MaxSigDepth)
	}
}

func (t *translator) member() {
	if metadata.CallConv(t.sig.Peek()).Kind() == metadata.CallField {
		t.sig.FieldHeader()
		t.oneType()
		return
	}
	for range t.sig.MethodHeader().Params + 1 {
		t.oneType()
	}
}

func (t *translator) oneType() {
	t.descend()
	switch t.sig.Elem() {
	case metadata.ElemClass, metadata.ElemValueType:
		t.replaceToken()
	case metadata.ElemCModReqd, metadata.ElemCModOpt:
		t.replaceToken()
		t.oneType()
	case metadata.ElemPtr, metadata.ElemByRef, metadata.ElemSZArray, metadata.ElemSentinel, metadata.ElemPinned:
		t.oneType()
	case metadata.ElemVar, metadata.ElemMVar:
		t.sig.Uint()
	case metadata.ElemArray:
		t.oneType()
		t.sig.ArrayRank()
	case metadata.ElemGenericInst:
		t.oneType()
		for range t.sig.Count() {
			t.oneType()
		}
	case metadata.ElemFnPtr:
		t.member()
	}
	t.depth--
}

func (t *translator) replaceToken() {
	before := t.rest[:len(t.rest)-t.sig.Len()]
	t.result = write.AppendToken(append(t.result, before...), t.own(t.sig.Token()))
	t.rest = t.sig.Rest()
}

// own returns this module's token for a type or a resolution scope of the source.
func (t *translator) own(tok metadata.Token) metadata.Token {
	t.descend()
	defer func() { t.depth-- }()
	img := t.source.Image
	switch {
	case tok.IsNil():
	case tok.Table() == metadata.TableTypeSpec:
		return t.out.Intern(metadata.TableTypeSpec, t.translate(img.TypeSpec(tok.RID()), (*translator).oneType))
	case tok.Table() == metadata.TableTypeDef:
		row := img.TypeDef(tok.RID())
		return t.typeIn(t.own(img.Enclosing(tok)), row.Namespace, row.Name)
	case tok.Table() == metadata.TableTypeRef:
		row := img.TypeRef(tok.RID())
		return t.typeIn(t.own(row.Scope), row.Namespace, row.Name)
	case tok.Table() == metadata.TableAssemblyRef:
		return t.assembly(tok)
	}
	return t.scopeOf(t.source)
}

// assembly follows a reference as the source does, whose load context may not be
// this module's. One that leads nowhere is copied, and fails only if it is needed.
func (t *translator) assembly(tok metadata.Token) metadata.Token {
	var m *types.Module
	if reflection.TryResolving(t.Call, func() { m = t.source.Reference(tok) }) == nil {
		return t.scopeOf(m)
	}
	name := t.source.Image.AssemblyRef(tok.RID())
	return t.assemblyRef(assemblyKey{missing: types.DisplayName(name)}, name)
}
