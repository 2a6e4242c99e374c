package dis

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/ilk/ilk/internal/cil"
	"github.com/ilk/ilk/internal/metadata"
)

func (p *printer) method(rid uint32, overrides []metadata.Token) {
	tok, def := metadata.MakeToken(metadata.TableMethodDef, rid), p.img.MethodDef(rid)
	sig := p.methodSig(def.Signature)
	returnFlags := p.describeParams(rid, &sig)
	sig.result = returnFlags + sig.result
	p.gap()
	p.line(".method ", methodFlags(def.Flags), p.pinvoke(tok, def.Flags),
		sig.around(" "+p.methodName(rid)+p.genericParams(tok)), " ", implFlags(def.ImplFlags))
	p.open()
	if p.img.EntryPoint == tok {
		p.line(".entrypoint")
	}
	p.attributes(tok)
	p.genericParamAttributes(tok)
	for row := range p.img.Params(rid).All() {
		param := metadata.MakeToken(metadata.TableParam, row)
		if value := p.initializer(param); value != "" || p.hasAttributes(param) {
			p.linef(".param [%d]%s", p.img.Param(row).Sequence, value)
			p.indentedAttributes(param)
		}
	}
	for _, declaration := range overrides {
		p.line(".override method ", p.methodRef(declaration))
	}
	if def.RVA != 0 {
		if err := p.body(def); err != nil {
			p.img.Failf("method %s: %v", p.methodRef(tok), err)
		}
	}
	p.close()
}

// describeParams adds the attributes, marshalling and names of a method's parameters to sig.
// It returns the attributes of the return value.
func (p *printer) describeParams(method uint32, sig *methodSig) (returnFlags string) {
	for rid := range p.img.Params(method).All() {
		param := p.img.Param(rid)
		if int(param.Sequence) > len(sig.params) {
			p.img.Failf("method %s has no parameter %d", p.methodName(method), param.Sequence)
		}
		suffix := ""
		if marshal := p.marshal(metadata.MakeToken(metadata.TableParam, rid)); marshal != "" {
			suffix = " " + marshal
		}
		if param.Sequence == 0 {
			returnFlags = paramFlags(param.Flags)
			sig.result += suffix
			continue
		}
		if param.Name != "" {
			suffix += " " + simpleName(param.Name)
		}
		text := &sig.params[param.Sequence-1]
		*text = paramFlags(param.Flags) + *text + suffix
	}
	return returnFlags
}

func (p *printer) pinvoke(method metadata.Token, flags metadata.MethodFlags) string {
	binding, ok := p.img.ImplMapOf(method)
	if !ok {
		if flags&metadata.MethodPInvokeImpl != 0 {
			return "pinvokeimpl() "
		}
		return ""
	}
	text := quote(binding.Library, '"') + " "
	if binding.Name != "" && binding.Name != p.img.MethodName(method.RID()) {
		text += "as " + quote(binding.Name, '"') + " "
	}
	return "pinvokeimpl(" + strings.TrimSuffix(text+pinvokeFlags(binding.Flags), " ") + ") "
}

func (p *printer) body(def metadata.MethodDef) error {
	if def.ImplFlags&metadata.ImplCodeTypeMask != metadata.ImplIL {
		return errors.New("its body is native code, which is not supported")
	}
	body, err := cil.ParseBody(p.img.DataAt(def.RVA))
	if err != nil {
		return err
	}
	p.linef(".maxstack %d", body.MaxStack)
	p.locals(body)
	labels := labelSet{starts: make([]bool, len(body.Code)+1)}
	for offset := 0; offset < len(body.Code); {
		labels.starts[offset] = true
		in, err := cil.Decode(body.Code, offset)
		if err != nil { // a runtime rejects only the method, and only when it is called
			p.linef("%s:  .emitbyte  0x%02X // %v", label(offset), body.Code[offset], err)
			offset++
			continue
		}
		operand, err := p.tryOperand(in, body.Code, &labels)
		if damage, ok := errors.AsType[*metadata.FormatError](err); ok {
			return fmt.Errorf("%s: the token %v is bad: %s", label(offset), in.Token(), damage.Problem)
		}
		if operand == "" {
			p.line(label(offset), ":  ", in.Op.String())
		} else {
			const pad = "          "
			name := in.Op.String()
			p.line(label(offset), ":  ", name, pad[min(len(name), len(pad)):], " ", operand)
		}
		offset = in.Next
	}
	p.clauses(body, &labels)
	return labels.check()
}

func (p *printer) locals(body cil.Body) {
	var locals []string
	if body.LocalSig != 0 {
		sig := p.img.Sig(p.img.StandAloneSig(body.LocalSig.RID()))
		locals = p.typeList(&sig, sig.LocalsHeader())
	}
	switch {
	case len(locals) == 0 && body.InitLocals:
		p.line(".zeroinit")
	case len(locals) == 0:
	case body.InitLocals:
		p.line(".locals init (")
	default:
		p.line(".locals (")
	}
	for i, local := range locals {
		tail := ","
		if i == len(locals)-1 {
			tail = ")"
		}
		p.line("  ", local, " V_", strconv.Itoa(i), tail)
	}
}

// clauses writes exception clauses by label, the one form that keeps any order and overlap.
func (p *printer) clauses(body cil.Body, labels *labelSet) {
	end := len(body.Code)
	for _, c := range body.Clauses {
		if !labels.starts[end] && (c.TryEnd == end || c.HandlerEnd == end) {
			labels.starts[end] = true
			p.line(label(end), ":")
		}
	}
	for _, c := range body.Clauses {
		var kind string
		switch c.Kind {
		case cil.ClauseCatch:
			kind = "catch " + p.typeRef(c.Class)
		case cil.ClauseFilter:
			kind = "filter " + labels.use(c.FilterStart)
		case cil.ClauseFinally:
			kind = "finally"
		case cil.ClauseFault:
			kind = "fault"
		}
		p.line(".try ", labels.use(c.TryStart), " to ", labels.use(c.TryEnd), " ", kind,
			" handler ", labels.use(c.HandlerStart), " to ", labels.use(c.HandlerEnd))
	}
}

func (p *printer) tryOperand(in cil.Inst, code []byte, labels *labelSet) (_ string, err error) {
	defer metadata.Catch(&err)
	return p.operand(in, code, labels), nil
}

func (p *printer) operand(in cil.Inst, code []byte, labels *labelSet) string {
	switch in.Op.Operand() {
	case cil.OperandNone:
		return ""
	case cil.OperandFloat32:
		return floatOperand(uint64(in.Arg), 32)
	case cil.OperandFloat64:
		return floatOperand(uint64(in.Arg), 64)
	case cil.OperandBranch8, cil.OperandBranch32:
		return labels.use(in.Target())
	case cil.OperandSwitch:
		targets := make([]string, in.Arg)
		for i := range targets {
			targets[i] = labels.use(in.SwitchTarget(code, i))
		}
		return "(" + strings.Join(targets, ", ") + ")"
	case cil.OperandMethod:
		return p.methodRef(in.Token())
	case cil.OperandField:
		return p.fieldRef(in.Token())
	case cil.OperandType:
		return p.typeRef(in.Token())
	case cil.OperandToken:
		return p.anyRef(in.Token())
	case cil.OperandString:
		return stringLiteral(p.img.UserString(in.Token()))
	case cil.OperandSignature:
		if in.Token().Table() != metadata.TableStandAloneSig {
			p.img.Failf("token %v is not a signature", in.Token())
		}
		return p.methodSig(p.img.StandAloneSig(in.Token().RID())).around("")
	}
	return strconv.FormatInt(in.Arg, 10)
}

// A labelSet checks that the offsets a method refers to are ones that carry a label.
type labelSet struct {
	starts []bool
	used   []int
}

func (s *labelSet) use(offset int) string {
	s.used = append(s.used, offset)
	return label(offset)
}

func (s *labelSet) check() error {
	for _, offset := range s.used {
		if !s.starts[offset] {
			return fmt.Errorf("%s is a target, but lies inside an instruction", label(offset))
		}
	}
	return nil
}

func label(offset int) string {
	digits := strconv.FormatInt(int64(offset), 16)
	return "IL_0000"[:7-min(len(digits), 4)] + digits
}
