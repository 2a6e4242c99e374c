package dis

import (
	"fmt"
	"strings"

	"github.com/ilk/ilk/internal/metadata"
)

// className returns the qualified name of a TypeDef, TypeRef or ExportedType.
func (p *printer) className(tok metadata.Token) string {
	if text, ok := p.refs[tok]; ok {
		return text
	}
	p.descend()
	defer p.ascend()
	text := typeName(p.img.TypeName(tok))
	if outer := p.img.Enclosing(tok); outer != 0 {
		text = p.className(outer) + "/" + text
	} else if tok.Table() == metadata.TableTypeRef {
		text = p.scope(p.img.TypeRef(tok.RID()).Scope) + text
	}
	p.refs[tok] = text
	return text
}

func (p *printer) scope(tok metadata.Token) string {
	switch {
	case tok == 0:
		return "[*]"
	case tok.Table() == metadata.TableAssemblyRef:
		return "[" + p.assemblies[tok.RID()] + "]"
	case tok.Table() == metadata.TableModuleRef:
		return "[.module " + dottedName(p.img.ModuleRef(tok.RID())) + "]"
	}
	return ""
}

// typeRef returns the text for a TypeDef, TypeRef or TypeSpec.
func (p *printer) typeRef(tok metadata.Token) string {
	switch tok.Table() {
	case metadata.TableTypeDef, metadata.TableTypeRef:
		return p.className(tok)
	case metadata.TableTypeSpec:
		text, ok := p.refs[tok]
		if !ok {
			sig := p.img.Sig(p.img.TypeSpec(tok.RID()))
			text = p.sigType(&sig)
			p.refs[tok] = text
		}
		return text
	}
	p.img.Failf("token %v is not a type", tok)
	return ""
}

// anyRef returns the text for a type, field or method, as ldtoken takes it.
func (p *printer) anyRef(tok metadata.Token) string {
	switch tok.Table() {
	case metadata.TableField:
		return "field " + p.fieldRef(tok)
	case metadata.TableMethodDef, metadata.TableMethodSpec:
		return "method " + p.methodRef(tok)
	case metadata.TableMemberRef:
		if p.img.MemberRef(tok.RID()).IsField() {
			return "field " + p.fieldRef(tok)
		}
		return "method " + p.methodRef(tok)
	}
	return p.typeRef(tok)
}

// owner returns what goes before the name of a member of parent.
func (p *printer) owner(parent metadata.Token) string {
	switch {
	case parent == 0 || parent == metadata.MakeToken(metadata.TableTypeDef, globalType):
		return ""
	case parent.Table() == metadata.TableModuleRef:
		return p.scope(parent) + "::"
	}
	return p.typeRef(parent) + "::"
}

func (p *printer) fieldRef(tok metadata.Token) string {
	switch tok.Table() {
	case metadata.TableField:
		parent := metadata.MakeToken(metadata.TableTypeDef, p.img.FieldOwner(tok.RID()))
		return p.fieldType(p.img.Field(tok.RID()).Signature) + " " + p.owner(parent) + p.fieldName(tok.RID())
	case metadata.TableMemberRef:
		ref := p.img.MemberRef(tok.RID())
		return p.fieldType(ref.Signature) + " " + p.owner(ref.Parent) + dottedName(ref.Name)
	}
	p.img.Failf("token %v is not a field", tok)
	return ""
}

func (p *printer) methodRef(tok metadata.Token) string {
	method, instantiation := tok, ""
	switch tok.Table() {
	case metadata.TableMethodDef, metadata.TableMemberRef, metadata.TableMethodSpec:
		if text, ok := p.refs[tok]; ok {
			return text
		}
	default:
		p.img.Failf("token %v is not a method", tok)
	}
	if tok.Table() == metadata.TableMethodSpec {
		spec := p.img.MethodSpec(tok.RID())
		args := p.img.Sig(spec.Instantiation)
		method, instantiation = spec.Method, "<"+strings.Join(p.typeList(&args, args.InstantiationHeader()), ", ")+">"
	}
	name, blob := p.methodTarget(method)
	sig := p.methodSig(blob)
	if instantiation == "" && sig.genericParams > 0 {
		instantiation = fmt.Sprintf("<[%d]>", sig.genericParams)
	}
	p.refs[tok] = sig.around(" " + name + instantiation)
	return p.refs[tok]
}

// methodTarget returns the qualified name and the signature of a MethodDef or MemberRef.
func (p *printer) methodTarget(tok metadata.Token) (name string, signature []byte) {
	if tok.Table() == metadata.TableMethodDef {
		parent := metadata.MakeToken(metadata.TableTypeDef, p.img.MethodOwner(tok.RID()))
		return p.owner(parent) + p.methodName(tok.RID()), p.img.MethodDef(tok.RID()).Signature
	}
	ref := p.img.MemberRef(tok.RID())
	if ref.Parent.Table() == metadata.TableMethodDef { // a vararg call site
		name, _ = p.methodTarget(ref.Parent)
		return name, ref.Signature
	}
	return p.owner(ref.Parent) + methodName(ref.Name), ref.Signature
}

// Members with private scope may share a name and signature, so each gets a suffix that assemblers
// strip. Its number is the member's place in its class, which survives a round trip.
const privateScopeSuffix = "%s$PST%02X%06X"

func (p *printer) methodName(rid uint32) string {
	name := p.img.MethodName(rid)
	if p.img.MethodFlags(rid)&metadata.MethodAccessMask == metadata.MethodPrivateScope {
		place := rid - p.img.Methods(p.img.MethodOwner(rid)).First + 1
		name = fmt.Sprintf(privateScopeSuffix, name, uint8(metadata.TableMethodDef), place)
	}
	return methodName(name)
}

func (p *printer) fieldName(rid uint32) string {
	field := p.img.Field(rid)
	if field.Flags&metadata.FieldAccessMask == metadata.FieldPrivateScope {
		place := rid - p.img.Fields(p.img.FieldOwner(rid)).First + 1
		field.Name = fmt.Sprintf(privateScopeSuffix, field.Name, uint8(metadata.TableField), place)
	}
	return dottedName(field.Name)
}
