package emit

import (
	"strings"

	"github.com/ilk/ilk/internal/metadata"
	"github.com/ilk/ilk/internal/types"
)

var referenceEdits = edits{
	"ModuleBuilder_GetTypeRef":           typeRef,
	"ModuleBuilder_GetTokenFromTypeSpec": func(c call) { c.returnToken(c.out.Intern(metadata.TableTypeSpec, c.blob(1))) },
	"TypeBuilder_GetTokenFromSig":        func(c call) { c.returnToken(c.out.Intern(metadata.TableStandAloneSig, c.blob(1))) },
	"TypeBuilder_DefineMethodSpec":       func(c call) { c.returnToken(c.out.Intern(metadata.TableMethodSpec, c.cell(1), c.blob(2))) },
	"ModuleBuilder_GetStringConstant":    func(c call) { c.returnToken(c.out.UserString(c.Addr(1).Bytes(2 * c.Int(2)))) },

	"ModuleBuilder_GetMemberRefFromSignature": spelledMemberRef,
	"ModuleBuilder_GetArrayMethodToken":       spelledMemberRef,
	"ModuleBuilder_GetMemberRef":              func(c call) { c.returnToken(c.memberRef(c.token(2), c.QCallModule(1), c.token(3))) },
	"ModuleBuilder_GetMemberRefOfMethodInfo":  methodRef,
	"ModuleBuilder_GetMemberRefOfFieldInfo":   fieldRef,
}

// unescape undoes what Type.FullName does to the characters that have a meaning in a type's name.
var unescape = strings.NewReplacer(`\,`, ",", `\[`, "[", `\]`, "]", `\&`, "&", `\*`, "*", `\+`, "+", `\\`, `\`).Replace

func typeRef(c call) {
	const fullName, module, enclosing = 1, 2, 3
	scope := c.enclosing(enclosing)
	if scope == 0 {
		scope = c.scopeOf(c.QCallModule(module))
	}
	namespace, name := metadata.SplitName(unescape(c.text(fullName)))
	c.returnToken(c.typeIn(scope, namespace, name))
}

// typeIn returns the token for a type within an assembly, an enclosing type, or this module if scope is 0.
func (b *builder) typeIn(scope metadata.Token, namespace, name string) metadata.Token {
	if scope == 0 || scope.Table() == metadata.TableTypeDef {
		tok := b.out.Image.FindNested(scope, namespace, name)
		if tok == 0 {
			b.out.Image.Failf("the dynamic module has no type %s", name)
		}
		return tok
	}
	return b.out.Intern(metadata.TableTypeRef, uint32(scope), b.out.String(name), b.out.String(namespace))
}

// An assemblyKey stands for an assembly: a loaded one, or else the name of one that is missing.
type assemblyKey struct {
	loaded  *types.Module
	missing string
}

// scopeOf returns an AssemblyRef that leads to m itself, whatever else has its name, or 0 for this module.
func (b *builder) scopeOf(m *types.Module) metadata.Token {
	if m == b.target {
		return 0
	}
	if m.Unit.Collectible() && !b.target.Unit.Collectible() {
		panic(&types.Error{Kind: types.NotSupported, Message: types.CollectibleReference})
	}
	return b.assemblyRef(assemblyKey{loaded: m}, m.Identity())
}

func (b *builder) assemblyRef(key assemblyKey, name metadata.AssemblyRef) metadata.Token {
	b.mu.Lock()
	defer b.mu.Unlock()
	tok, ok := b.references[key]
	if !ok {
		tok = b.out.Add(metadata.TableAssemblyRef, append(identity(b.out, name), 0)...)
		b.references[key] = tok
		if key.loaded != nil {
			b.target.Bind(tok, key.loaded)
		}
	}
	return tok
}

func spelledMemberRef(c call) {
	const parent, name, signature = 1, 2, 3
	c.returnToken(c.out.Intern(metadata.TableMemberRef, c.cell(parent), c.name(name), c.blob(signature)))
}

func methodRef(c call) {
	const parent, method = 1, 2
	m := c.Loader.MethodByID(int(c.Addr(method)))
	if m.Owner.Module == c.target {
		c.returnToken(m.Token)
	} else {
		c.returnToken(c.memberRef(c.token(parent), m.Owner.Module, m.Token))
	}
}

func fieldRef(c call) {
	const parent, declaringType, field = 1, 2, 3
	if c.token(parent).Table() == metadata.TableTypeDef {
		c.returnToken(c.token(field))
	} else {
		c.returnToken(c.memberRef(c.token(parent), c.Loader.TypeOf(c.Part(declaringType, 1)).Module, c.token(field)))
	}
}

// memberRef refers to a member of parent, which is the Field or MethodDef def of source.
func (c call) memberRef(parent metadata.Token, source *types.Module, def metadata.Token) metadata.Token {
	var name string
	var signature []byte
	if def.Table() == metadata.TableField {
		row := source.Image.Field(def.RID())
		name, signature = row.Name, row.Signature
	} else {
		row := source.Image.MethodDef(def.RID())
		name, signature = row.Name, row.Signature
	}
	t := translator{call: c, source: source}
	return c.out.Intern(metadata.TableMemberRef, uint32(parent), c.out.String(name), t.translate(signature, (*translator).member))
}
