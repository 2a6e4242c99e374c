package emit

import (
	"github.com/ilk/ilk/internal/cil"
	"github.com/ilk/ilk/internal/metadata"
	"github.com/ilk/ilk/internal/metadata/write"
	"github.com/ilk/ilk/internal/native"
)

var memberEdits = edits{
	"TypeBuilder_DefineField":          defineField,
	"TypeBuilder_SetFieldLayoutOffset": setFieldOffset,
	"ModuleBuilder_SetFieldRVAContent": setFieldData,
	"TypeBuilder_SetConstantValue":     setConstant,

	"TypeBuilder_DefineMethod":   defineMethod,
	"TypeBuilder_SetMethodImpl":  func(c call) { c.out.Set(c.token(1), "ImplFlags", c.cell(2)) },
	"TypeBuilder_SetParamInfo":   defineParam,
	"TypeBuilder_SetMethodIL":    setBody,
	"TypeBuilder_SetPInvokeData": setImport,

	"TypeBuilder_DefineProperty": func(c call) { c.definePropertyOrEvent(metadata.TableProperty, reservedPropertyFlags, c.blob(4)) },
	"TypeBuilder_DefineEvent":    func(c call) { c.definePropertyOrEvent(metadata.TableEvent, reservedEventFlags, c.cell(4)) },
	"TypeBuilder_DefineMethodSemantics": func(c call) {
		c.out.Add(metadata.TableMethodSemantics, c.cell(2), c.token(3).RID(), c.cell(1))
	},
}

// The flags that only the runtime may set, to say what a row has.
const (
	reservedFieldFlags    = metadata.FieldHasRVA | metadata.FieldRTSpecialName | metadata.FieldHasMarshal | metadata.FieldHasDefault
	reservedMethodFlags   = metadata.MethodRTSpecialName | metadata.MethodHasSecurity | metadata.MethodRequireSecObject
	reservedParamFlags    = 0xF000
	reservedPropertyFlags = 0xF400
	reservedEventFlags    = metadata.MemberRTSpecialName
)

// owner returns the TypeDef row that a member is being added to. The loader counts a type's members once.
func (c call) owner() uint32 {
	rid := c.typeRow(1)
	if !c.out.Image.Unfinished(rid) {
		c.Throw("System.InvalidOperationException", "Unable to change after type has been created.")
	}
	return rid
}

func defineField(c call) {
	const name, signature, attributes = 2, 3, 5
	flags := metadata.FieldFlags(c.Int(attributes)) &^ reservedFieldFlags
	if c.text(name) == "value__" {
		flags |= metadata.FieldSpecialName | metadata.FieldRTSpecialName
	}
	c.returnToken(c.out.AddMember(c.owner(), metadata.TableField, uint32(flags), c.name(name), c.blob(signature)))
}

func setFieldOffset(c call) {
	const field, offset = 1, 2
	if c.Int(offset) == -1 {
		c.Throw("System.ArgumentException", "Value does not fall within the expected range.")
	}
	c.out.Put(metadata.TableFieldLayout, c.cell(offset), c.token(field).RID())
}

func setFieldData(c call) {
	const field, content, size = 1, 2, 3
	var data []byte
	if c.Addr(content) != 0 {
		data = c.bytes(content)
	}
	c.out.Put(metadata.TableFieldRVA, c.out.Data(data, c.Int(size)), c.token(field).RID())
	setFlags(c.builder, c.token(field), metadata.FieldHasRVA)
}

func setConstant(c call) {
	const owner, elementType, value = 1, 2, 3
	element, data := metadata.ElementType(c.Int(elementType)), make([]byte, 4)
	switch at := c.Addr(value); {
	case at == 0:
		element = metadata.ElemClass
	case element == metadata.ElemString:
		data = native.BytesOfSlice(native.Terminated[uint16](at))
	default:
		data = at.Bytes(element.FixedSize())
	}
	tok := c.token(owner)
	c.out.Put(metadata.TableConstant, uint32(element), uint32(tok), c.out.Blob(data))
	if tok.Table() == metadata.TableField {
		setFlags(c.builder, tok, metadata.FieldHasDefault)
	} else {
		setFlags(c.builder, tok, metadata.ParamHasDefault) // the same bit in a property
	}
}

func defineMethod(c call) {
	const name, signature, attributes = 2, 3, 5
	flags := metadata.MethodFlags(c.Int(attributes)) &^ reservedMethodFlags
	if text := c.text(name); text == ".ctor" || text == ".cctor" {
		flags |= metadata.MethodSpecialName | metadata.MethodRTSpecialName
	}
	c.returnToken(c.out.AddMember(c.owner(), metadata.TableMethodDef, 0, 0, uint32(flags), c.name(name), c.blob(signature), 0))
}

func defineParam(c call) {
	const method, sequence, attributes, name = 1, 2, 3, 4
	flags := metadata.ParamFlags(c.Int(attributes)) &^ reservedParamFlags
	c.returnToken(c.out.AddMember(c.token(method).RID(), metadata.TableParam, uint32(flags), c.cell(sequence), c.name(name)))
}

func (c call) definePropertyOrEvent(table metadata.Table, reserved metadata.MemberFlags, signatureOrType uint32) {
	const name, attributes = 2, 3
	flags := metadata.MemberFlags(c.Int(attributes)) &^ reserved
	if c.Int(attributes) == -1 { // which .NET takes for none given
		flags = 0
	}
	c.returnToken(c.out.AddMember(c.owner(), table, uint32(flags), c.name(name), signatureOrType))
}

// exceptionHandler mirrors System.Reflection.Emit.ExceptionHandler.
type exceptionHandler struct {
	class                                                   metadata.Token
	tryStart, tryEnd, filterStart, handlerStart, handlerEnd int32
	kind                                                    int32
}

func setBody(c call) {
	const method, initLocals, code, locals, maxStack, handlers, handlerCount = 1, 2, 3, 5, 7, 8, 9
	body := cil.Body{
		Code: c.bytes(code), MaxStack: c.Int(maxStack), InitLocals: c.Bool(initLocals),
		LocalSig: c.out.Intern(metadata.TableStandAloneSig, c.blob(locals)),
	}
	if len(body.Code) == 0 {
		return
	}
	if c.Int(handlerCount) > write.MaxClauses {
		c.Throw("System.NotSupportedException", "A method cannot have more than %d exception handlers.", write.MaxClauses)
	}
	for _, h := range native.Slice[exceptionHandler](c.Addr(handlers), c.Int(handlerCount)) {
		body.Clauses = append(body.Clauses, cil.Clause{
			Kind: cil.ClauseKind(h.kind), Class: h.class, FilterStart: int(h.filterStart),
			TryStart: int(h.tryStart), TryEnd: int(h.tryEnd), HandlerStart: int(h.handlerStart), HandlerEnd: int(h.handlerEnd),
		})
	}
	data := write.AppendBody(nil, &body)
	c.out.Set(c.token(method), "RVA", c.out.Data(data, len(data)))
}

func setImport(c call) {
	const library, function, method, flags = 1, 2, 3, 4
	c.addImport(c.token(method), c.text(library), c.text(function), metadata.PInvokeFlags(c.Int(flags)))
	c.out.Set(c.token(method), "ImplFlags", uint32(metadata.ImplIL))
}

func (b *builder) addImport(method metadata.Token, library, function string, flags metadata.PInvokeFlags) {
	scope := b.out.Intern(metadata.TableModuleRef, b.out.String(library))
	b.out.Put(metadata.TableImplMap, uint32(flags), uint32(method), b.out.String(function), scope.RID())
	setFlags(b, method, metadata.MethodPInvokeImpl)
}
