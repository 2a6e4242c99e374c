package importer

import (
	"slices"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/jit/ir"
	"github.com/ilk/ilk/internal/types"
)

// mayPassBlock reports whether a call's arguments, a value for each location, may
// point into a localloc block. The frame must then outlive the call, tail. or not.
func (im *reader) mayPassBlock(sig *types.Signature, args []*ir.Value) bool {
	if !im.hasLocalloc {
		return false
	}
	known, call := &im.loader.Known, sig.Call()
	for i, first := range call.First {
		t := paramType(sig, i)
		if t.IsReference() || t.Underlying().IsPrimitive() && t != known.IntPtr && t != known.UIntPtr {
			continue
		}
		for _, v := range args[first : int(first)+max(len(t.Shape().Parts), 1)] {
			if im.mayBeInBlock(v, maxAddressSteps) {
				return true
			}
		}
	}
	return false
}

// maxAddressSteps bounds how far back mayBeInBlock follows arithmetic.
const maxAddressSteps = 4

// mayBeInBlock is false for a value that is too narrow, or made only of constants and the method's own arguments.
func (im *reader) mayBeInBlock(v *ir.Value, steps int) bool {
	if v.Type != abi.I64 && v.Type != abi.ByRef {
		return false
	}
	switch v.Op {
	case ir.Const, ir.Symbol, ir.Extend, ir.ExtendU:
		return false
	case ir.Load:
		if v.Args[0].Op != ir.SlotAddr {
			return true
		}
		slot := v.Args[0].Slot()
		return slot.Role != ir.Argument && slot.Role != ir.This || im.uses[slot.Index].stored
	case ir.Add, ir.Sub, ir.Mul, ir.Shl, ir.Cast:
		return steps == 0 || slices.ContainsFunc(v.Args, func(arg *ir.Value) bool { return im.mayBeInBlock(arg, steps-1) })
	}
	return true
}
