package dis

import (
	"fmt"
	"strings"

	"github.com/ilk/ilk/internal/ilasm/keyword"
	"github.com/ilk/ilk/internal/metadata"
)

// globalType is the TypeDef row of <Module>.
const globalType = 1

func (p *printer) types() {
	for rid := range p.img.AllRows(metadata.TableTypeDef).All() {
		p.className(metadata.MakeToken(metadata.TableTypeDef, rid)) // fails on a cycle, which would hide its types
		if rid != globalType {
			enclosing := p.img.EnclosingClass(rid)
			p.nested[enclosing] = append(p.nested[enclosing], rid)
		}
	}
	if p.img.Rows(metadata.TableTypeDef) > 0 {
		p.globals()
	}
	for _, rid := range p.nested[0] {
		p.class(rid)
	}
}

// globals writes the members of <Module>, in a class only if it has something that needs one.
func (p *printer) globals() {
	tok := metadata.MakeToken(metadata.TableTypeDef, globalType)
	if len(p.nested[globalType]) > 0 || p.hasAttributes(tok) || p.img.TypeDef(globalType).Extends != 0 {
		p.class(globalType)
		return
	}
	p.members(globalType)
}

func (p *printer) class(rid uint32) {
	p.descend()
	defer p.ascend()
	tok, def := metadata.MakeToken(metadata.TableTypeDef, rid), p.img.TypeDef(rid)
	p.gap()
	p.line(".class ", typeFlags(def.Flags), typeName(def.Namespace, def.Name), p.genericParams(tok))
	if def.Extends != 0 {
		p.line("  extends ", p.typeRef(def.Extends))
	}
	impls := p.img.InterfaceImpls(rid)
	for impl := range impls.All() {
		head, tail := "             ", ","
		if impl == impls.First {
			head = "  implements "
		}
		if impl == impls.End-1 {
			tail = ""
		}
		p.line(head, p.typeRef(p.img.InterfaceImpl(impl).Interface), tail)
	}
	p.open()
	p.attributes(tok)
	if layout, ok := p.img.ClassLayout(rid); ok {
		p.linef(".pack %d", layout.PackingSize)
		p.linef(".size %d", layout.ClassSize)
	}
	p.genericParamAttributes(tok)
	for impl := range impls.All() {
		directive := ".interfaceimpl type " + p.typeRef(p.img.InterfaceImpl(impl).Interface)
		p.attributesUnder(directive, metadata.MakeToken(metadata.TableInterfaceImpl, impl))
	}
	p.members(rid)
	p.close()
}

func (p *printer) members(class uint32) {
	if fields := p.img.Fields(class); fields.Len() > 0 {
		p.gap()
		for rid := range fields.All() {
			p.field(rid)
		}
	}
	methods := p.img.Methods(class)
	overrides := map[uint32][]metadata.Token{}
	for rid := range p.img.MethodImpls(class).All() {
		impl := p.img.MethodImpl(rid)
		if body := impl.Body.RID(); impl.Body.Table() == metadata.TableMethodDef && methods.Contains(body) {
			overrides[body] = append(overrides[body], impl.Declaration)
		} else {
			p.line(".override method ", p.methodRef(impl.Declaration), " with method ", p.methodRef(impl.Body))
		}
	}
	for rid := range methods.All() {
		p.method(rid, overrides[rid])
	}
	for rid := range p.img.Events(class).All() {
		p.event(rid)
	}
	for rid := range p.img.Properties(class).All() {
		p.property(rid)
	}
	for _, rid := range p.nested[class] {
		p.class(rid)
	}
}

// genericParams returns the declaration of owner's type parameters, if it has any.
func (p *printer) genericParams(owner metadata.Token) string {
	var params []string
	for rid := range p.img.GenericParams(owner).All() {
		param := p.img.GenericParam(rid)
		text := genericParamFlags(param.Flags)
		var constraints []string
		for c := range p.img.Constraints(rid).All() {
			constraints = append(constraints, p.typeRef(p.img.GenericParamConstraint(c).Constraint))
		}
		if constraints != nil {
			text += "(" + strings.Join(constraints, ", ") + ") "
		}
		params = append(params, text+simpleName(param.Name))
	}
	if params == nil {
		return ""
	}
	return "<" + strings.Join(params, ", ") + ">"
}

func (p *printer) genericParamAttributes(owner metadata.Token) {
	params := p.img.GenericParams(owner)
	for rid := range params.All() {
		number := rid - params.First + 1
		p.attributesUnder(fmt.Sprintf(".param type [%d]", number), metadata.MakeToken(metadata.TableGenericParam, rid))
		for c := range p.img.Constraints(rid).All() {
			directive := fmt.Sprintf(".param constraint [%d], %s", number, p.typeRef(p.img.GenericParamConstraint(c).Constraint))
			p.attributesUnder(directive, metadata.MakeToken(metadata.TableGenericParamConstraint, c))
		}
	}
}

func (p *printer) field(rid uint32) {
	tok, field := metadata.MakeToken(metadata.TableField, rid), p.img.Field(rid)
	text := ".field "
	if offset, ok := p.img.FieldOffset(rid); ok {
		text += fmt.Sprintf("[%d] ", offset)
	}
	text += fieldFlags(field.Flags)
	if marshal := p.marshal(tok); marshal != "" {
		text += marshal + " "
	}
	text += p.fieldType(field.Signature) + " " + p.fieldName(rid)
	if rva, ok := p.img.FieldRVA(rid); ok {
		text += " at " + p.dataLabel(rva)
	}
	p.line(text, p.initializer(tok))
	p.indentedAttributes(tok)
}

func (p *printer) event(rid uint32) {
	tok, event := metadata.MakeToken(metadata.TableEvent, rid), p.img.Event(rid)
	head := ".event " + memberFlags(event.Flags)
	if event.Type != 0 {
		head += p.typeRef(event.Type) + " "
	}
	p.gap()
	p.line(head, dottedName(event.Name))
	p.accessors(tok, keyword.EventAccessors)
}

func (p *printer) property(rid uint32) {
	tok, property := metadata.MakeToken(metadata.TableProperty, rid), p.img.Property(rid)
	sig := p.methodSig(property.Signature)
	p.gap()
	p.line(".property ", memberFlags(property.Flags), sig.around(" "+dottedName(property.Name)), p.initializer(tok))
	p.accessors(tok, keyword.PropertyAccessors)
}

// accessors writes the block of a property or event.
func (p *printer) accessors(member metadata.Token, roles []keyword.Word[metadata.Semantics]) {
	p.open()
	p.attributes(member)
	rows := p.img.Accessors(member)
	for _, role := range roles {
		for rid := range rows.All() {
			if s := p.img.MethodSemantics(rid); s.Semantics&role.Value != 0 {
				p.line(role.Text, " ", p.methodRef(metadata.MakeToken(metadata.TableMethodDef, s.Method)))
			}
		}
	}
	p.close()
}
