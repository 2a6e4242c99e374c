package dis

import (
	"fmt"
	"strings"

	"github.com/ilk/ilk/internal/metadata"
)

const (
	// maxTypeText stops TypeSpecs that refer to one another from growing exponentially.
	maxTypeText  = 1 << 20
	maxArrayRank = 1 << 10
)

var primitives = [...]string{
	metadata.ElemVoid: "void", metadata.ElemBoolean: "bool", metadata.ElemChar: "char",
	metadata.ElemI1: "int8", metadata.ElemI2: "int16", metadata.ElemI4: "int32", metadata.ElemI8: "int64",
	metadata.ElemU1: "uint8", metadata.ElemU2: "uint16", metadata.ElemU4: "uint32", metadata.ElemU8: "uint64",
	metadata.ElemI: "native int", metadata.ElemU: "native uint", metadata.ElemR4: "float32", metadata.ElemR8: "float64",
	metadata.ElemString: "string", metadata.ElemObject: "object", metadata.ElemTypedByRef: "typedref",
}

// sigType reads one type and returns its text.
func (p *printer) sigType(r *metadata.SigReader) string {
	p.descend()
	defer p.ascend()
	switch e := r.Elem(); e {
	case metadata.ElemClass:
		return "class " + p.typeRef(r.Token())
	case metadata.ElemValueType:
		return "valuetype " + p.typeRef(r.Token())
	case metadata.ElemVar:
		return fmt.Sprint("!", r.Uint())
	case metadata.ElemMVar:
		return fmt.Sprint("!!", r.Uint())
	case metadata.ElemPtr:
		return p.sigType(r) + "*"
	case metadata.ElemByRef:
		return p.sigType(r) + "&"
	case metadata.ElemSZArray:
		return p.sigType(r) + "[]"
	case metadata.ElemPinned:
		return p.sigType(r) + " pinned"
	case metadata.ElemArray:
		element := p.sigType(r)
		return element + p.arrayShape(r)
	case metadata.ElemGenericInst:
		generic := p.sigType(r)
		return p.bounded(generic + "<" + strings.Join(p.typeList(r, r.Count()), ", ") + ">")
	case metadata.ElemCModReqd, metadata.ElemCModOpt:
		keyword, modifier := " modopt(", p.typeRef(r.Token())
		if e == metadata.ElemCModReqd {
			keyword = " modreq("
		}
		return p.bounded(p.sigType(r) + keyword + modifier + ")")
	case metadata.ElemFnPtr:
		return p.bounded("method " + p.readMethodSig(r).around(" *"))
	default:
		if int(e) >= len(primitives) || primitives[e] == "" {
			p.img.Failf("a signature has the unexpected element type 0x%02X", uint8(e))
		}
		return primitives[e]
	}
}

func (p *printer) bounded(text string) string {
	if len(text) > maxTypeText {
		p.img.Failf("a type is too large")
	}
	return text
}

func (p *printer) typeList(r *metadata.SigReader, count int) []string {
	types, size := make([]string, count), 0
	for i := range types {
		if r.Accept(metadata.ElemSentinel) {
			types[i] = "..., "
		}
		types[i] += p.sigType(r)
		if size += len(types[i]); size > 16*maxTypeText {
			p.img.Failf("a signature is too large")
		}
	}
	return types
}

func (p *printer) arrayShape(r *metadata.SigReader) string {
	rank := int(r.Uint())
	sizes := make([]int64, r.Count())
	for i := range sizes {
		sizes[i] = int64(r.Uint())
	}
	lows := make([]int64, r.Count())
	for i := range lows {
		lows[i] = int64(r.Int())
	}
	if rank == 0 || rank > maxArrayRank || len(sizes) > rank || len(lows) > rank {
		p.img.Failf("an array type has a malformed shape")
	}
	dimensions := make([]string, rank)
	for i := range dimensions {
		sized, based := i < len(sizes), i < len(lows)
		switch {
		case sized && (!based || lows[i] == 0):
			dimensions[i] = fmt.Sprint(sizes[i])
		case sized && sizes[i] > 0:
			dimensions[i] = fmt.Sprintf("%d...%d", lows[i], lows[i]+sizes[i]-1)
		case based:
			dimensions[i] = fmt.Sprintf("%d...", lows[i])
		case rank == 1:
			dimensions[i] = "..." // [] would be a vector
		}
	}
	return "[" + strings.Join(dimensions, ",") + "]"
}

func (p *printer) fieldType(signature []byte) string {
	r := p.img.Sig(signature)
	r.FieldHeader()
	return p.sigType(&r)
}

// A methodSig is the parts of a method or property signature, as text.
type methodSig struct {
	convention    string
	result        string
	params        []string
	genericParams int
}

// around returns the signature with name between its result and its parameters.
func (s methodSig) around(name string) string {
	return s.convention + s.result + name + "(" + strings.Join(s.params, ", ") + ")"
}

var callKinds = [...]string{
	metadata.CallCdecl: "unmanaged cdecl ", metadata.CallStdcall: "unmanaged stdcall ",
	metadata.CallThiscall: "unmanaged thiscall ", metadata.CallFastcall: "unmanaged fastcall ",
	metadata.CallVarArg: "vararg ", metadata.CallUnmanaged: "unmanaged ",
}

func (p *printer) methodSig(signature []byte) methodSig {
	r := p.img.Sig(signature)
	return p.readMethodSig(&r)
}

func (p *printer) readMethodSig(r *metadata.SigReader) methodSig {
	h := r.MethodHeader()
	sig := methodSig{genericParams: h.GenericParams}
	if h.Conv.HasThis() {
		sig.convention = "instance "
	}
	if h.Conv&metadata.CallExplicitThis != 0 {
		sig.convention += "explicit "
	}
	sig.convention += callKinds[h.Conv.Kind()]
	sig.result = p.sigType(r)
	sig.params = p.typeList(r, h.Params)
	return sig
}
