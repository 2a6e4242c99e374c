package marshal

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/ilk/ilk/internal/cil"
	"github.com/ilk/ilk/internal/csharp"
	"github.com/ilk/ilk/internal/metadata"
	"github.com/ilk/ilk/internal/metadata/write"
	"github.com/ilk/ilk/internal/plain"
	"github.com/ilk/ilk/internal/types"
)

// implementationIn makes an object whose methods are those of a Go value.
func (b *Binder) implementationIn(p *inbound, s *plain.Shape, to *types.Type) error {
	if !to.IsInterface() {
		return cannotUse(s, to)
	}
	callbacks, err := b.implementation(s, to)
	if err != nil {
		return fmt.Errorf("%s does not implement %s: %w", s.Name, csharp.Name(to), err)
	}
	class, handle := b.newProxyClass(to, callbacks), b.inbound(&plain.Shape{Kind: plain.Object, Name: s.Name}, to)
	p.cost = looseFit - len(callbacks)
	p.read = func(c *conversion) (cell, error) {
		place := c.Count()
		if place < 0 {
			return c.take(handle)
		}
		return b.exported.newObject(c.t, class, c.in.Funcs[place]), nil
	}
	return nil
}

// goNames lists the names that a Go method may have in order to implement m.
func goNames(m *types.Method) []string {
	if property, ok := strings.CutPrefix(m.Name, "get_"); ok {
		return []string{property, "Get" + property}
	}
	if strings.TrimSuffix(m.Name, "Async") == "Dispose" {
		return []string{m.Name, "Dispose", "Close"}
	}
	return []string{strings.Replace(m.Name, "_", "", 1), strings.TrimSuffix(m.Name, "Async")}
}

func (b *Binder) implementation(s *plain.Shape, to *types.Type) (callbacks []*callback, err error) {
	misfits := make([]error, len(s.Fields))
	for face := range csharp.Lineage(to) {
		for _, m := range face.Methods() {
			same := func(cb *callback) bool { return cb.method.Name == m.Name && csharp.SameSignature(cb.method, m) }
			if !m.IsVirtual() || !csharp.IsPublic(m) || slices.ContainsFunc(callbacks, same) {
				continue
			}
			switch cb, index, err := b.implementMethod(s, m); {
			case err == nil:
				callbacks = append(callbacks, cb)
			case m.IsAbstract():
				return nil, err
			case index >= 0:
				misfits[index] = err
			}
		}
	}
	// A default must not quietly take the place of a Go method, unless that serves another overload.
	for _, cb := range callbacks {
		misfits[cb.index] = nil
	}
	return callbacks, cmp.Or(misfits...)
}

// implementMethod also returns the index of the Go method that has m's name, or -1.
func (b *Binder) implementMethod(s *plain.Shape, m *types.Method) (*callback, int, error) {
	if m.IsStatic() || m.IsOpen() {
		return nil, -1, fmt.Errorf("%s is static or generic", csharp.MethodName(m))
	}
	for _, name := range goNames(m) {
		index := csharp.Match(s.Fields, name, fieldName)
		if index < 0 {
			continue
		}
		cb, err := b.newCallback(s.Fields[index].Shape, m)
		if err != nil {
			return nil, index, plain.Within("method "+s.Fields[index].Name, err)
		}
		cb.index = index
		return cb, index, nil
	}
	return nil, -1, fmt.Errorf("it has no method for %s", csharp.MethodName(m))
}

// newProxyClass loads an assembly with one class. Each of its methods calls the pointer in a static field.
func (b *Binder) newProxyClass(face *types.Type, callbacks []*callback) *types.Type {
	b.proxies++
	name := "Ilk.Go" + strconv.Itoa(b.proxies)
	w := &proxyWriter{Builder: write.New(name + ".dll"), references: map[metadata.Token]*types.Module{}}
	data, err := w.image(name, face, callbacks)
	var img *metadata.Image
	if err == nil {
		img, err = metadata.Parse("", b.rt.Permanent().Copy(data, 16).Bytes(len(data)))
	}
	if err != nil {
		panic(&types.Error{Kind: types.TypeLoad, Message: err.Error()})
	}
	module := b.rt.Loader.AddPrivate(img, face.Unit)
	for reference, target := range w.references {
		module.Bind(reference, target)
	}
	class := module.FindType("Ilk", "GoValue")
	for i, cb := range callbacks {
		b.rt.Static(class.Fields()[1+i]).Addr.Store(b.rt.Entry(b.methodFor(cb)).Addr)
	}
	return class
}

type proxyWriter struct {
	*write.Builder
	references map[metadata.Token]*types.Module
}

func (w *proxyWriter) image(name string, face *types.Type, callbacks []*callback) ([]byte, error) {
	const sha1, first = 0x8004, 1
	word := w.Blob([]byte{byte(metadata.CallField), byte(metadata.ElemI)})
	w.Add(metadata.TableAssembly, sha1, 0, 0, 0, 0, 0, 0, w.String(name), 0)
	w.Add(metadata.TableTypeDef, 0, w.String("<Module>"), 0, 0, first, first)
	base := w.reference(face.Loader().Known.Object)
	class := w.Add(metadata.TableTypeDef, uint32(metadata.TypePublic|metadata.TypeSealed), w.String("GoValue"), w.String("Ilk"), uint32(base), first, first)
	w.Add(metadata.TableField, uint32(metadata.FieldPrivate), w.String("handle"), word)
	for implemented := range csharp.Lineage(face) {
		token := w.reference(implemented.Def)
		if len(implemented.Args) > 0 {
			token = w.Intern(metadata.TableTypeSpec, w.Blob(w.appendType(nil, implemented)))
		}
		w.Add(metadata.TableInterfaceImpl, class.RID(), uint32(token))
	}
	for i, cb := range callbacks {
		pointer := w.Add(metadata.TableField, uint32(metadata.FieldPrivate|metadata.FieldStatic), w.String("code"+strconv.Itoa(i)), word)
		w.addMethod(cb.method, pointer)
	}
	return w.Image()
}

func (w *proxyWriter) addMethod(m *types.Method, pointer metadata.Token) {
	const flags = metadata.MethodPublic | metadata.MethodVirtual | metadata.MethodFinal | metadata.MethodNewSlot | metadata.MethodHideBySig
	signature, args := w.Blob(w.signature(m)), 1+len(m.Sig().Params)
	var code []byte
	for arg := range args {
		code = binary.LittleEndian.AppendUint16(cil.Ldarg.Append(code), uint16(arg))
	}
	code = binary.LittleEndian.AppendUint32(cil.Ldsfld.Append(code), uint32(pointer))
	code = binary.LittleEndian.AppendUint32(cil.Calli.Append(code), uint32(w.Intern(metadata.TableStandAloneSig, signature)))
	body := w.Body(&cil.Body{Code: cil.Ret.Append(code), MaxStack: args + 1})
	w.Add(metadata.TableMethodDef, body, 0, uint32(flags), w.String(m.Name), signature, 1)
}

// signature repeats the modifiers by which `in` parameters and `init` setters differ from others.
func (w *proxyWriter) signature(m *types.Method) []byte {
	module, sig := m.Owner.Module, m.Sig()
	declared := module.Image.Sig(m.SignatureBlob())
	blob := write.AppendUint([]byte{byte(declared.MethodHeader().Conv)}, uint32(len(sig.Params)))
	for _, t := range slices.Concat([]*types.Type{sig.Result}, sig.Params) {
		for modifier, required, ok := declared.CustomMod(); ok; modifier, required, ok = declared.CustomMod() {
			kind := metadata.ElemCModOpt
			if required {
				kind = metadata.ElemCModReqd
			}
			blob = write.AppendToken(append(blob, byte(kind)), w.reference(module.Type(modifier, types.Context{})))
		}
		declared.SkipType()
		blob = w.appendType(blob, t)
	}
	return blob
}

func (w *proxyWriter) appendType(blob []byte, t *types.Type) []byte {
	element := t.Element()
	switch {
	case t.Kind == types.Array:
		return append(w.appendType(append(blob, byte(element)), t.Elem), byte(t.Rank), 0, 0)
	case t.Elem != nil:
		return w.appendType(append(blob, byte(element)), t.Elem)
	case t.Loader().Primitive(element) == t:
		return append(blob, byte(element))
	case t == t.Loader().Known.Object:
		return append(blob, byte(metadata.ElemObject))
	case t == t.Loader().Known.String:
		return append(blob, byte(metadata.ElemString))
	case t.Def == nil:
		panic(&types.Error{Kind: types.NotSupported, Message: "Go cannot implement a method that has the type " + t.String()})
	case len(t.Args) == 0:
		return write.AppendToken(append(blob, byte(element)), w.reference(t))
	}
	blob = write.AppendToken(append(blob, byte(metadata.ElemGenericInst), byte(element)), w.reference(t.Def))
	blob = write.AppendUint(blob, uint32(len(t.Args)))
	for _, arg := range t.Args {
		blob = w.appendType(blob, arg)
	}
	return blob
}

func (w *proxyWriter) reference(def *types.Type) metadata.Token {
	if outer := def.Enclosing(); outer != nil {
		return w.Intern(metadata.TableTypeRef, uint32(w.reference(outer)), w.String(def.Name), w.String(def.Namespace))
	}
	for scope, module := range w.references {
		if module == def.Module {
			return w.Intern(metadata.TableTypeRef, uint32(scope), w.String(def.Name), w.String(def.Namespace))
		}
	}
	w.references[w.Add(metadata.TableAssemblyRef, 0, 0, 0, 0, 0, 0, w.String(def.Module.Name), 0, 0)] = def.Module
	return w.reference(def)
}
