package importer

import (
	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/cil"
	"github.com/ilk/ilk/internal/codeinfo"
	"github.com/ilk/ilk/internal/jit/ir"
	"github.com/ilk/ilk/internal/types"
)

func typeIntrinsics() expanderSet {
	return expanderSet{
		"GetTypeFromHandle":     always(func(im *Importer) { im.pushValue(im.popAs(abi.Ref)) }),
		"op_Equality":           compareTypes(ir.Equal),
		"op_Inequality":         compareTypes(ir.NotEqual),
		"get_IsValueType":       typeProperty((*types.Type).IsValueType),
		"get_IsEnum":            typeProperty((*types.Type).IsEnum),
		"get_IsPrimitive":       typeProperty((*types.Type).IsPrimitive),
		"get_IsByRefLike":       typeProperty((*types.Type).IsByRefLike),
		"get_IsGenericType":     (*Importer).isGenericType,
		"get_TypeHandle":        (*Importer).typeHandleOf,
		"GetEnumUnderlyingType": (*Importer).enumUnderlyingType,
		"IsAssignableFrom":      assignable(1, 0),
		"IsAssignableTo":        assignable(0, 1),
	}
}

// namedType returns the type that o is the RuntimeType of, or nil if that is not known.
func namedType(o operand) *types.Type { return symbolOf[*types.Type](o.v, codeinfo.SymbolObject) }

// closedType is namedType for the types that have values.
func closedType(o operand) *types.Type {
	if t := namedType(o); t != nil && !t.IsOpen() && t.Shape() != nil {
		return t
	}
	return nil
}

// compareTypes needs one side to be a RuntimeType, which equals only itself.
func compareTypes(cond ir.Cond) expander {
	return func(im *Importer, _ *types.Method) bool {
		sides := im.top(2)
		switch a, b := namedType(sides[0]), namedType(sides[1]); {
		case a != nil && b != nil && (a == b || !a.MayBe(b)):
			im.popMany(2)
			im.pushBool((a == b) == (cond == ir.Equal))
		case a != nil || b != nil:
			im.pushValue(im.compare(cond, im.popObject(), im.popObject()))
		default:
			return false
		}
		return true
	}
}

func typeProperty(property func(*types.Type) bool) expander {
	return func(im *Importer, _ *types.Method) bool {
		t := closedType(im.top(1)[0])
		if t != nil {
			im.pop()
			im.pushBool(property(t))
		}
		return t != nil
	}
}

func (im *Importer) isGenericType(*types.Method) bool {
	t := closedType(im.top(1)[0])
	if t == nil || t.IsStandIn() {
		return false
	}
	im.pop()
	im.pushBool(len(t.Args) != 0)
	return true
}

func (im *Importer) typeHandleOf(*types.Method) bool {
	if namedType(im.top(1)[0]) == nil {
		return false
	}
	im.pushHandle("RuntimeTypeHandle", im.pop().v)
	return true
}

func (im *Importer) typeHandleValue(*types.Method) bool {
	parts := im.top(1)[0].parts
	if len(parts) != 1 || namedType(scalar(parts[0])) == nil {
		return false
	}
	im.pop()
	im.pushValue(im.handle(namedType(scalar(parts[0]))))
	return true
}

func (im *Importer) enumUnderlyingType(*types.Method) bool {
	t := closedType(im.top(1)[0])
	if t == nil || !t.IsEnum() {
		return false
	}
	im.pop()
	im.pushValue(im.typeObject(t.Underlying()))
	return true
}

// assignable takes the positions of the two types among the arguments.
func assignable(source, target int) expander {
	return func(im *Importer, _ *types.Method) bool {
		from, to := closedType(im.top(2)[source]), closedType(im.top(2)[target])
		isPlain := func(t *types.Type) bool { return t != nil && (t.IsValueType() || t.IsReference()) }
		if !isPlain(from) || !isPlain(to) {
			return false
		}
		passes, known := decideClass(from, to)
		if known {
			im.popMany(2)
			im.pushBool(passes)
		}
		return known
	}
}

// getType expands GetType where the class is known, or where the result is only
// compared with a typeof, which needs no more than the method table.
func (im *Importer) getType(*types.Method) bool {
	if class, exact := im.classOf(im.top(1)[0].v); exact {
		im.nullCheck(im.popObject())
		im.pushValue(im.typeObject(class))
		return true
	}
	var other *types.Type
	in := im.peek(im.next)
	onStack := in.Op != cil.Ldtoken
	if onStack && len(im.stack) >= 2 {
		other = closedType(im.top(2)[0])
	} else if call := im.peek(in.Next); !onStack && im.calledTypeMethod(call) == "GetTypeFromHandle" {
		other, _ = resolve(&im.reader, in.Token(), types.Resolver.Member).(*types.Type)
		in = im.peek(call.Next)
	}
	if other == nil || other.IsOpen() {
		return false
	}
	cond := ir.Equal
	switch im.calledTypeMethod(in) {
	case "op_Inequality":
		cond = ir.NotEqual
	case "op_Equality":
	default:
		return false
	}
	table := im.tableOf(im.popObject())
	if onStack {
		im.pop()
	}
	im.next = in.Next
	im.pushValue(im.compare(cond, table, im.handle(other)))
	return true
}

// calledTypeMethod returns the name of the method of System.Type that in calls, if it does.
func (im *Importer) calledTypeMethod(in cil.Inst) string {
	if in.Op == cil.Call {
		if m := im.methodAt(in); m.Owner.IsCore("System", "Type") {
			return m.Name
		}
	}
	return ""
}

// hasFlag expands the call if both sides were just boxed, from one enum.
func (im *Importer) hasFlag(*types.Method) bool {
	sides := im.top(2)
	t, exact := im.classOf(sides[0].v)
	if flagType, flagExact := im.classOf(sides[1].v); !exact || !flagExact || t != flagType || !t.IsEnum() {
		return false
	}
	flag := im.load(address{base: im.popObject(), offset: abi.FieldsOffset}, t).v
	value := im.load(address{base: im.popObject(), offset: abi.FieldsOffset}, t).v
	im.pushValue(im.compare(ir.Equal, im.binary(ir.And, value, flag), flag))
	return true
}

// createInstance expands `new T()` for a struct that has no constructor to run.
func (im *Importer) createInstance(m *types.Method) bool {
	if len(m.Args) != 1 || !m.Args[0].IsValueType() || m.Args[0].DefaultConstructor() != nil {
		return false
	}
	t := m.Args[0]
	home := im.temporary(t, "new value")
	im.clear(home, t.Shape())
	im.push(im.load(home, t))
	return true
}
