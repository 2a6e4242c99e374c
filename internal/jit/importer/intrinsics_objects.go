package importer

import (
	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/codeinfo"
	"github.com/ilk/ilk/internal/jit/ir"
	"github.com/ilk/ilk/internal/metadata"
	"github.com/ilk/ilk/internal/types"
)

func (im *Importer) allocateString(m *types.Method) bool {
	v := im.newValue(ir.NewArray, abi.Ref, im.widen(im.popIndex(), false))
	if len(m.Sig().Params) == 2 {
		im.pop() // the method table
	}
	v.Aux, v.Int, v.Flags = im.typeSymbol(m.Owner), 2, ir.NonNull|ir.Text
	im.pushValue(im.emit(v))
	return true
}

func stringIntrinsics() expanderSet {
	return expanderSet{
		"FastAllocateString": (*Importer).allocateString,
		"EqualsHelper":       (*Importer).compareWithLiteral,
		"get_Length":         always(func(im *Importer) { im.pushValue(im.stringLength(im.popObject())) }),
		"get_Chars": always(func(im *Importer) {
			index, text := im.popAs(abi.I32), im.popObject()
			place := im.element(text, im.checkIndex(index, im.stringLength(text)), abi.CharsOffset, 2)
			im.pushValue(im.loadScalar(place, abi.U16))
		}),
	}
}

func (im *Importer) stringLength(text *ir.Value) *ir.Value {
	if text.Op == ir.Symbol {
		if class, _ := im.classOf(text); class == im.loader.Known.String {
			return im.int32(int64(abi.Length(text.Symbol().Addr)))
		}
	}
	return im.lengthOf(text)
}

func spanIntrinsics() expanderSet {
	return expanderSet{
		"get_Length": func(im *Importer, m *types.Method) bool {
			im.pushValue(im.spanLength(im.popPointer(), m.Owner))
			return true
		},
		"get_Item": (*Importer).spanElement,
	}
}

func (im *Importer) spanLength(this *ir.Value, t *types.Type) *ir.Value {
	return im.loadScalar(address{base: this, flags: ir.NonNegative}.plus(coreField(t, "_length").Offset()), abi.I32)
}

func (im *Importer) spanElement(m *types.Method) bool {
	t := m.Owner
	index, this := im.popAs(abi.I32), im.popPointer()
	index = im.checkIndex(index, im.spanLength(this, t))
	first := im.loadScalar(address{base: this, nonNull: true}.plus(coreField(t, "_reference").Offset()), abi.ByRef)
	im.pushAddress(im.displace(ir.Add, first, im.scale(index, im.shapeOf(t.Args[0]).Size), ir.InRange))
	return true
}

func helperIntrinsics() expanderSet {
	return expanderSet{
		"GetMethodTable":  always(func(im *Importer) { im.pushValue(im.tableOf(im.popObject())) }),
		"CreateSpan":      (*Importer).createSpan,
		"InitializeArray": (*Importer).initializeArray,
		"IsKnownConstant": (*Importer).isKnownConstant,
		"IsReferenceOrContainsReferences": withType(func(im *Importer, t *types.Type) {
			im.pushBool(len(im.shapeOf(t).Traced) != 0)
		}),
		"IsBitwiseEquatable": withType(func(im *Importer, t *types.Type) {
			im.pushBool(t.IsValueType() && wordRank[t.Scalar().Widened()] != 0 || t.IsCore("System.Text", "Rune"))
		}),
		"EnumEquals": withType(func(im *Importer, t *types.Type) {
			im.pushValue(im.compare(ir.Equal, im.coerce(im.pop(), t).v, im.coerce(im.pop(), t).v))
		}),
		"EnumCompareTo": withType((*Importer).compareEnums),
	}
}

func (im *Importer) keepAlive() { im.effect(ir.KeepAlive, im.popObject()) }

func (im *Importer) isKnownConstant(*types.Method) bool {
	v := im.pop().v
	im.pushBool(im.opts.Optimize && v != nil && (v.Op == ir.Const || v.Op == ir.Symbol))
	return true
}

// compareEnums gives what the underlying type's CompareTo does.
func (im *Importer) compareEnums(t *types.Type) {
	b, a := im.coerce(im.pop(), t).v, im.coerce(im.pop(), t).v
	if t.Scalar().IsSmall() {
		im.pushValue(im.binary(ir.Sub, a, b))
		return
	}
	var sign ir.Cond
	if e := t.Underlying().Element(); e == metadata.ElemU4 || e == metadata.ElemU8 || e == metadata.ElemU {
		sign = ir.Unsigned
	}
	im.pushValue(im.binary(ir.Sub, im.compare(ir.Greater|sign, a, b), im.compare(ir.Less|sign, a, b)))
}

// topDataField returns the field with data whose handle is on top of the stack, or nil.
func (im *Importer) topDataField() *types.Field {
	if parts := im.top(1)[0].parts; len(parts) == 1 {
		if f := symbolOf[*types.Field](parts[0], codeinfo.SymbolObject); f != nil && f.HasRVA() {
			return f
		}
	}
	return nil
}

func isPlainData(t *types.Type) bool { return t != nil && (t.IsPrimitive() || t.IsEnum()) }

func (im *Importer) createSpan(m *types.Method) bool {
	f, element, t := im.topDataField(), m.Args[0], m.Sig().Result
	if f == nil || !isPlainData(element) {
		return false
	}
	im.pop()
	home := im.temporary(t, "span of constants")
	length := im.shapeOf(f.Type()).Size / element.Shape().Size
	im.storeScalar(home.plus(coreField(t, "_reference").Offset()), abi.ByRef, im.f.SymbolAddr(im.rt.Static(f)))
	im.storeScalar(home.plus(coreField(t, "_length").Offset()), abi.I32, im.int32(int64(length)))
	im.push(im.load(home, t))
	return true
}

// initializeArray expands the call for a vector that has just been made with a constant length.
func (im *Importer) initializeArray(*types.Method) bool {
	f, array := im.topDataField(), im.top(2)[0].v
	if f == nil || array == nil || array.Op != ir.NewArray || array.Args[0].Op != ir.Const {
		return false
	}
	length, size := array.Args[0].Int, int64(im.shapeOf(f.Type()).Size)
	if !isPlainData(im.elementClass(array)) || length <= 0 || length > size/array.Int {
		return false
	}
	im.popMany(2)
	elements := address{base: array, offset: abi.ElementsOffset, noBarrier: true}
	im.move(elements, im.f.SymbolAddr(im.rt.Static(f)), &abi.Shape{Size: int32(length * array.Int), Align: 1})
	return true
}
