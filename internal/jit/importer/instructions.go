package importer

import (
	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/cil"
	"github.com/ilk/ilk/internal/jit/ir"
)

// A family is a set of opcodes that differ only in a rule's other fields.
type family uint8

const (
	irregular family = iota
	arithmetic
	shift
	comparison
	branching
	conversion
	checkedConversion
	indirectLoad
	indirectStore
	elementLoad
	elementStore
)

// A rule says how to import an opcode of a regular family.
type rule struct {
	family family
	op     ir.Op
	cond   ir.Cond
	kind   abi.Kind
	// unsigned tells the sign of a conversion's result, and of the operands of arithmetic.
	unsigned bool
	// fromUnsigned tells the sign of a checked conversion's operand.
	fromUnsigned bool
}

var rules = [cil.NumOpcodes]rule{
	cil.Add:      {family: arithmetic, op: ir.Add},
	cil.Sub:      {family: arithmetic, op: ir.Sub},
	cil.Mul:      {family: arithmetic, op: ir.Mul},
	cil.Div:      {family: arithmetic, op: ir.Div},
	cil.DivUn:    {family: arithmetic, op: ir.DivU},
	cil.Rem:      {family: arithmetic, op: ir.Rem},
	cil.RemUn:    {family: arithmetic, op: ir.RemU},
	cil.And:      {family: arithmetic, op: ir.And},
	cil.Or:       {family: arithmetic, op: ir.Or},
	cil.Xor:      {family: arithmetic, op: ir.Xor},
	cil.AddOvf:   {family: arithmetic, op: ir.AddChecked},
	cil.SubOvf:   {family: arithmetic, op: ir.SubChecked},
	cil.MulOvf:   {family: arithmetic, op: ir.MulChecked},
	cil.AddOvfUn: {family: arithmetic, op: ir.AddCheckedU, unsigned: true},
	cil.SubOvfUn: {family: arithmetic, op: ir.SubCheckedU, unsigned: true},
	cil.MulOvfUn: {family: arithmetic, op: ir.MulCheckedU, unsigned: true},
	cil.Shl:      {family: shift, op: ir.Shl},
	cil.Shr:      {family: shift, op: ir.Shr},
	cil.ShrUn:    {family: shift, op: ir.ShrU},

	cil.Ceq:   {family: comparison, cond: ir.Equal},
	cil.Cgt:   {family: comparison, cond: ir.Greater},
	cil.Clt:   {family: comparison, cond: ir.Less},
	cil.CgtUn: {family: comparison, cond: ir.Above},
	cil.CltUn: {family: comparison, cond: ir.Below},
	cil.Beq:   {family: branching, cond: ir.Equal},
	cil.Bge:   {family: branching, cond: ir.GreaterEqual},
	cil.Bgt:   {family: branching, cond: ir.Greater},
	cil.Ble:   {family: branching, cond: ir.LessEqual},
	cil.Blt:   {family: branching, cond: ir.Less},
	cil.BneUn: {family: branching, cond: ir.NotEqual | ir.Unordered, unsigned: true},
	cil.BgeUn: {family: branching, cond: ir.AboveEqual, unsigned: true},
	cil.BgtUn: {family: branching, cond: ir.Above, unsigned: true},
	cil.BleUn: {family: branching, cond: ir.BelowEqual, unsigned: true},
	cil.BltUn: {family: branching, cond: ir.Below, unsigned: true},

	cil.ConvI1: {family: conversion, kind: abi.I8},
	cil.ConvI2: {family: conversion, kind: abi.I16},
	cil.ConvI4: {family: conversion, kind: abi.I32},
	cil.ConvI8: {family: conversion, kind: abi.I64},
	cil.ConvI:  {family: conversion, kind: abi.I64},
	cil.ConvU1: {family: conversion, kind: abi.U8, unsigned: true},
	cil.ConvU2: {family: conversion, kind: abi.U16, unsigned: true},
	cil.ConvU4: {family: conversion, kind: abi.I32, unsigned: true},
	cil.ConvU8: {family: conversion, kind: abi.I64, unsigned: true},
	cil.ConvU:  {family: conversion, kind: abi.I64, unsigned: true},
	cil.ConvR4: {family: conversion, kind: abi.F32},
	cil.ConvR8: {family: conversion, kind: abi.F64},

	cil.ConvOvfI1:   {family: checkedConversion, kind: abi.I8},
	cil.ConvOvfI2:   {family: checkedConversion, kind: abi.I16},
	cil.ConvOvfI4:   {family: checkedConversion, kind: abi.I32},
	cil.ConvOvfI8:   {family: checkedConversion, kind: abi.I64},
	cil.ConvOvfI:    {family: checkedConversion, kind: abi.I64},
	cil.ConvOvfU1:   {family: checkedConversion, kind: abi.U8, unsigned: true},
	cil.ConvOvfU2:   {family: checkedConversion, kind: abi.U16, unsigned: true},
	cil.ConvOvfU4:   {family: checkedConversion, kind: abi.I32, unsigned: true},
	cil.ConvOvfU8:   {family: checkedConversion, kind: abi.I64, unsigned: true},
	cil.ConvOvfU:    {family: checkedConversion, kind: abi.I64, unsigned: true},
	cil.ConvOvfI1Un: {family: checkedConversion, kind: abi.I8, fromUnsigned: true},
	cil.ConvOvfI2Un: {family: checkedConversion, kind: abi.I16, fromUnsigned: true},
	cil.ConvOvfI4Un: {family: checkedConversion, kind: abi.I32, fromUnsigned: true},
	cil.ConvOvfI8Un: {family: checkedConversion, kind: abi.I64, fromUnsigned: true},
	cil.ConvOvfIUn:  {family: checkedConversion, kind: abi.I64, fromUnsigned: true},
	cil.ConvOvfU1Un: {family: checkedConversion, kind: abi.U8, unsigned: true, fromUnsigned: true},
	cil.ConvOvfU2Un: {family: checkedConversion, kind: abi.U16, unsigned: true, fromUnsigned: true},
	cil.ConvOvfU4Un: {family: checkedConversion, kind: abi.I32, unsigned: true, fromUnsigned: true},
	cil.ConvOvfU8Un: {family: checkedConversion, kind: abi.I64, unsigned: true, fromUnsigned: true},
	cil.ConvOvfUUn:  {family: checkedConversion, kind: abi.I64, unsigned: true, fromUnsigned: true},

	cil.LdindI1:  {family: indirectLoad, kind: abi.I8},
	cil.LdindU1:  {family: indirectLoad, kind: abi.U8},
	cil.LdindI2:  {family: indirectLoad, kind: abi.I16},
	cil.LdindU2:  {family: indirectLoad, kind: abi.U16},
	cil.LdindI4:  {family: indirectLoad, kind: abi.I32},
	cil.LdindU4:  {family: indirectLoad, kind: abi.I32},
	cil.LdindI8:  {family: indirectLoad, kind: abi.I64},
	cil.LdindI:   {family: indirectLoad, kind: abi.I64},
	cil.LdindR4:  {family: indirectLoad, kind: abi.F32},
	cil.LdindR8:  {family: indirectLoad, kind: abi.F64},
	cil.LdindRef: {family: indirectLoad, kind: abi.Ref},

	cil.StindI1:  {family: indirectStore, kind: abi.I8},
	cil.StindI2:  {family: indirectStore, kind: abi.I16},
	cil.StindI4:  {family: indirectStore, kind: abi.I32},
	cil.StindI8:  {family: indirectStore, kind: abi.I64},
	cil.StindI:   {family: indirectStore, kind: abi.I64},
	cil.StindR4:  {family: indirectStore, kind: abi.F32},
	cil.StindR8:  {family: indirectStore, kind: abi.F64},
	cil.StindRef: {family: indirectStore, kind: abi.Ref},

	cil.LdelemI1:  {family: elementLoad, kind: abi.I8},
	cil.LdelemU1:  {family: elementLoad, kind: abi.U8},
	cil.LdelemI2:  {family: elementLoad, kind: abi.I16},
	cil.LdelemU2:  {family: elementLoad, kind: abi.U16},
	cil.LdelemI4:  {family: elementLoad, kind: abi.I32},
	cil.LdelemU4:  {family: elementLoad, kind: abi.I32},
	cil.LdelemI8:  {family: elementLoad, kind: abi.I64},
	cil.LdelemI:   {family: elementLoad, kind: abi.I64},
	cil.LdelemR4:  {family: elementLoad, kind: abi.F32},
	cil.LdelemR8:  {family: elementLoad, kind: abi.F64},
	cil.LdelemRef: {family: elementLoad, kind: abi.Ref},

	cil.StelemI1:  {family: elementStore, kind: abi.I8},
	cil.StelemI2:  {family: elementStore, kind: abi.I16},
	cil.StelemI4:  {family: elementStore, kind: abi.I32},
	cil.StelemI8:  {family: elementStore, kind: abi.I64},
	cil.StelemI:   {family: elementStore, kind: abi.I64},
	cil.StelemR4:  {family: elementStore, kind: abi.F32},
	cil.StelemR8:  {family: elementStore, kind: abi.F64},
	cil.StelemRef: {family: elementStore, kind: abi.Ref},
}

// instruction imports in, which is in canonical form.
func (im *Importer) instruction(in cil.Inst) {
	switch r := &rules[in.Op]; r.family {
	case arithmetic:
		im.arithmetic(r.op, r.unsigned)
	case shift:
		count := im.popAs(abi.I32)
		im.pushValue(im.binary(r.op, im.integer(im.pop()), count))
	case comparison:
		im.pushValue(im.compare(im.popComparison(r)))
	case branching:
		cond, a, b := im.popComparison(r)
		im.branch(cond, a, b, in.Target())
	case conversion:
		im.pushValue(im.convertNumber(im.popNumber(), r.kind, r.unsigned))
	case checkedConversion:
		im.convertChecked(r)
	case indirectLoad:
		im.loadIndirect(r.kind)
	case indirectStore:
		im.storeIndirect(r.kind)
	case elementLoad:
		im.loadScalarElement(r.kind)
	case elementStore:
		im.storeScalarElement(r.kind)
	case irregular:
		if in.Op.Operand().IsToken() {
			im.tokenInstruction(in)
		} else if in.Op.Flow().EndsBlock() {
			im.controlInstruction(in)
		} else {
			im.plainInstruction(in)
		}
	}
}

func (im *Importer) plainInstruction(in cil.Inst) {
	switch in.Op {
	case cil.Nop, cil.Break:
	case cil.Ldarg, cil.Ldloc:
		im.push(im.readVariable(im.variableAt(in)))
	case cil.Ldarga, cil.Ldloca:
		im.pushAddress(im.variableAddress(im.variableAt(in)).base)
	case cil.Starg, cil.Stloc:
		i := im.variableAt(in)
		im.store(im.variableAddress(i), im.vars[i].typ, im.pop())
	case cil.Ldnull:
		im.pushValue(im.null())
	case cil.LdcI4:
		im.pushValue(im.int32(in.Arg))
	case cil.LdcI8:
		im.pushValue(im.int64(in.Arg))
	case cil.LdcR4:
		im.pushValue(im.f.Const(abi.F32, in.Arg))
	case cil.LdcR8:
		im.pushValue(im.f.Const(abi.F64, in.Arg))
	case cil.Dup:
		im.push(im.top(1)[0])
	case cil.Pop:
		im.pop()
	case cil.Neg:
		v := im.popNumber()
		im.pushValue(im.unary(ir.Neg, v.Type, v))
	case cil.Not:
		v := im.integer(im.pop())
		im.pushValue(im.unary(ir.Not, v.Type, v))
	case cil.ConvRUn:
		im.convertUnsignedToFloat()
	case cil.Ckfinite:
		im.checkFinite()
	case cil.Ldlen:
		im.loadLength()
	case cil.Localloc:
		im.allocateOnStack()
	case cil.Cpblk:
		im.copyBlock()
	case cil.Initblk:
		im.initBlock()
	case cil.Refanytype:
		im.typedReferenceType()
	default:
		im.fail("%v is not supported", in.Op)
	}
}

func (im *Importer) controlInstruction(in cil.Inst) {
	switch in.Op {
	case cil.Ret:
		im.ret()
	case cil.Br:
		im.jump(in.Target())
	case cil.Brtrue:
		im.branchOnZero(ir.NotEqual, in.Target())
	case cil.Brfalse:
		im.branchOnZero(ir.Equal, in.Target())
	case cil.Switch:
		im.switchOn(in)
	case cil.Leave:
		im.leave(in.Target())
	case cil.Endfinally:
		im.endFinally()
	case cil.Endfilter:
		im.endFilter()
	case cil.Throw:
		im.throwBy(Throw, im.popObject())
	case cil.Rethrow:
		im.rethrow()
	}
}

func (im *Importer) tokenInstruction(in cil.Inst) {
	switch in.Op {
	case cil.Call, cil.Callvirt, cil.Jmp, cil.Newobj, cil.Ldftn, cil.Ldvirtftn:
		im.methodInstruction(in)
	case cil.Ldfld, cil.Ldsfld, cil.Ldflda, cil.Ldsflda, cil.Stfld, cil.Stsfld:
		im.fieldInstruction(in)
	case cil.Calli:
		im.callIndirect(in)
	case cil.Ldstr:
		im.loadString(in)
	case cil.Ldtoken:
		im.loadToken(in)
	default:
		im.typeInstruction(in)
	}
}

func (im *Importer) methodInstruction(in cil.Inst) {
	m := im.methodAt(in)
	if im.denies(in, m) {
		return
	}
	if dispatches := in.Op == cil.Ldvirtftn || in.Op == cil.Callvirt && isOverridable(m); !dispatches {
		m = m.Replacement()
	}
	switch in.Op {
	case cil.Call, cil.Callvirt:
		im.callInstruction(m, in.Op == cil.Callvirt)
	case cil.Jmp:
		im.jumpToMethod(m)
	case cil.Newobj:
		im.checkArguments(m)
		im.newObject(m)
	case cil.Ldftn:
		im.loadFunction(m)
	case cil.Ldvirtftn:
		im.loadVirtualFunction(m)
	}
}

func (im *Importer) fieldInstruction(in cil.Inst) {
	f := im.fieldAt(in)
	if im.denies(in, f) {
		return
	}
	switch in.Op {
	case cil.Ldfld, cil.Ldsfld:
		im.loadField(f, in.Op == cil.Ldfld)
	case cil.Ldflda, cil.Ldsflda:
		im.loadFieldAddress(f, in.Op == cil.Ldflda)
	case cil.Stfld, cil.Stsfld:
		im.storeField(f, in.Op == cil.Stfld)
	}
}

func (im *Importer) typeInstruction(in cil.Inst) {
	t := im.typeAt(in)
	shape := im.shapeOf(t)
	if im.denies(in, t) {
		return
	}
	switch in.Op {
	case cil.Ldobj:
		im.loadObject(t)
	case cil.Stobj:
		im.storeObject(t)
	case cil.Cpobj:
		im.copyObject(t)
	case cil.Initobj:
		im.clear(im.at(im.popPointer()), shape)
	case cil.Sizeof:
		im.pushValue(im.int32(int64(shape.Size)))
	case cil.Newarr:
		im.newArray(t)
	case cil.Ldelem:
		im.push(im.load(im.popElement(shape.Size), t))
	case cil.Ldelema:
		im.loadElementAddress(t)
	case cil.Stelem:
		im.storeElement(t)
	case cil.Box:
		im.boxInstruction(t)
	case cil.Unbox:
		im.pushAddress(im.addressValue(im.unbox(im.popObject(), t)))
	case cil.UnboxAny:
		im.unboxAny(t)
	case cil.Castclass:
		im.pushCast(im.popObject(), t)
	case cil.Isinst:
		im.pushValue(im.isInstance(im.popObject(), t))
	case cil.Mkrefany:
		im.makeTypedReference(t)
	case cil.Refanyval:
		im.typedReferenceValue(t)
	}
}
