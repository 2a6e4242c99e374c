package types

import "github.com/ilk/ilk/internal/metadata"

// A rawSignature is a member's signature with what gives it meaning. Members
// are matched on these, since modifiers count and since M(T) and M(int) differ
// even where T is int.
type rawSignature struct {
	module   *Module
	blob     []byte
	typeArgs []*Type
}

// rawMethod returns the signature of one of t's MethodDef rows.
func (t *Type) rawMethod(rid uint32) rawSignature {
	return rawSignature{t.Module, t.Module.Image.MethodDef(rid).Signature, t.Args}
}

type matcher struct {
	a, b  parser
	depth int
}

func newMatcher(a, b rawSignature) matcher {
	m := matcher{a: a.module.parser(a.blob, Context{TypeArgs: a.typeArgs}), b: b.module.parser(b.blob, Context{TypeArgs: b.typeArgs})}
	m.a.comparing, m.b.comparing = true, true
	return m
}

// sameMethod compares method signatures. Only a may carry variable arguments.
func sameMethod(a, b rawSignature) bool {
	m := newMatcher(a, b)
	return m.method(true)
}

// sameParameters is sameMethod without regard to the results.
func sameParameters(a, b rawSignature) bool {
	m := newMatcher(a, b)
	return m.method(false)
}

func sameField(a, b rawSignature) bool {
	m := newMatcher(a, b)
	m.a.FieldHeader()
	m.b.FieldHeader()
	return m.sameType()
}

// SameSignature reports whether two method or property signatures, each read
// in the context of its declaring type, are the same.
func SameSignature(ownerA *Type, a []byte, ownerB *Type, b []byte) bool {
	return sameMethod(rawSignature{ownerA.Module, a, ownerA.Args}, rawSignature{ownerB.Module, b, ownerB.Args})
}

// SpellsOut reports whether m's signature ends in the parameters of target and, unless that is a constructor,
// has its result: custom modifiers and calling conventions too. Type parameters go by their positions.
func (m *Method) SpellsOut(target *Method) bool {
	mine := m.Owner.rawMethod(m.Token.RID())
	match := newMatcher(mine, rawSignature{target.Owner.Module, target.SignatureBlob(), mine.typeArgs})
	a, b := match.a.MethodHeader(), match.b.MethodHeader()
	if !match.sameResults(!target.IsConstructor()) {
		return false
	}
	for range a.Params - b.Params {
		match.a.SkipType()
	}
	return match.sameTypes(b.Params)
}

func (m *matcher) method(results bool) bool {
	a, b := m.a.MethodHeader(), m.b.MethodHeader()
	if a.Conv != b.Conv || a.GenericParams != b.GenericParams ||
		a.Params < b.Params || a.Params > b.Params && a.Conv.Kind() != metadata.CallVarArg {
		return false
	}
	return m.sameResults(results) && m.sameTypes(b.Params) && (a.Params == b.Params || m.a.Peek() == metadata.ElemSentinel)
}

// sameResults reads past the results, and compares them if they matter.
func (m *matcher) sameResults(matter bool) bool {
	if matter {
		return m.sameType()
	}
	m.a.SkipType()
	m.b.SkipType()
	return true
}

func (m *matcher) sameTypes(n int) bool {
	for range n {
		if !m.sameType() {
			return false
		}
	}
	return true
}

func (m *matcher) sameType() bool {
	if m.depth++; m.depth > metadata.MaxSigDepth {
		m.a.Image().Failf("a signature is nested too deeply")
	}
	same := m.sameElement()
	m.depth--
	return same
}

func (m *matcher) sameElement() bool {
	a, b := m.a.Peek(), m.b.Peek()
	switch {
	case a != b && (isPrefix(a) || isPrefix(b)):
		return false
	case a == metadata.ElemVar, b == metadata.ElemVar:
		return m.a.parse() == m.b.parse()
	case a != b:
		// "class System.String" is another spelling of "string".
		return (isNamed(a) && isBuiltIn(b) || isBuiltIn(a) && isNamed(b)) && m.spelledOut(a)
	}
	m.a.Elem()
	m.b.Elem()
	switch a {
	case metadata.ElemCModReqd, metadata.ElemCModOpt:
		return m.sameToken() && m.sameType()
	case metadata.ElemClass, metadata.ElemValueType:
		return m.sameToken()
	case metadata.ElemMVar:
		return m.a.Uint() == m.b.Uint()
	case metadata.ElemPtr, metadata.ElemByRef, metadata.ElemSZArray, metadata.ElemSentinel:
		return m.sameType()
	case metadata.ElemArray:
		return m.sameType() && m.a.ArrayRank() == m.b.ArrayRank()
	case metadata.ElemGenericInst:
		if !m.sameType() {
			return false
		}
		n := m.a.Count()
		return n == m.b.Count() && m.sameTypes(n)
	case metadata.ElemFnPtr:
		header := m.a.MethodHeader()
		return header == m.b.MethodHeader() && m.sameTypes(header.Params+1)
	}
	return true
}

func isPrefix(e metadata.ElementType) bool {
	return e == metadata.ElemCModReqd || e == metadata.ElemCModOpt || e == metadata.ElemSentinel
}

func isNamed(e metadata.ElementType) bool {
	return e == metadata.ElemClass || e == metadata.ElemValueType
}

func isBuiltIn(e metadata.ElementType) bool { return int(e) < len(elements) && elements[e].name != "" }

// spelledOut compares a named type with a built-in one. First is what a starts with.
func (m *matcher) spelledOut(first metadata.ElementType) bool {
	named, builtIn := &m.a, &m.b
	if !isNamed(first) {
		named, builtIn = builtIn, named
	}
	named.Elem()
	return named.module.namesCore(named.Token(), elements[builtIn.Elem()].name)
}

// sameToken loads types only if their names agree, so that an overload does
// not pull in the assemblies of its siblings.
func (m *matcher) sameToken() bool {
	a, b := m.a.Token(), m.b.Token()
	if a.Table() != metadata.TableTypeSpec && b.Table() != metadata.TableTypeSpec {
		if a == b && m.a.module == m.b.module {
			return true
		}
		namespaceA, nameA := m.a.Image().TypeName(a)
		namespaceB, nameB := m.b.Image().TypeName(b)
		if nameA != nameB || namespaceA != namespaceB {
			return false
		}
	}
	return m.a.token(a) == m.b.token(b)
}
