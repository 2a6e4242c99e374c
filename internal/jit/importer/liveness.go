package importer

import (
	"slices"

	"github.com/ilk/ilk/internal/cil"
	"github.com/ilk/ilk/internal/types"
)

// A variableSet has a bit for each of the first variables. It holds all later ones.
type variableSet uint64

const allVariables = ^variableSet(0)

func only(variable int) variableSet { return 1 << variable }

func (s variableSet) has(variable int) bool { return variable >= 64 || s&only(variable) != 0 }

// maxCachedBodies bounds how many results of liveness an Importer keeps.
const maxCachedBodies = 2048

// liveAt returns the variables whose values may still matter at an IL offset.
func (im *reader) liveAt(offset int) variableSet {
	if !im.opts.Optimize || im.hasJmp {
		return allVariables
	}
	live := im.liveness[im.body]
	if live == nil {
		if im.liveness == nil || len(im.liveness) == maxCachedBodies {
			im.liveness = map[*types.Body][]variableSet{}
		}
		live = im.findLiveness()
		im.liveness[im.body] = live
	}
	return live[offset]
}

func (im *reader) findLiveness() []variableSet {
	code := im.decoded[:0]
	always := allVariables << len(im.uses) // the result buffer's address
	for offset := 0; offset < len(im.code); offset = code[len(code)-1].Next {
		code = append(code, im.decode(offset))
	}
	im.decoded = code
	for _, variable := range im.addressesTaken(false) {
		always |= only(variable)
	}
	for i, local := range im.body.Locals {
		if local.Pinned {
			always |= only(im.numArgs + i)
		}
	}
	live := make([]variableSet, len(im.code)+1)
	for changed := true; changed; {
		changed = false
		for _, in := range slices.Backward(code) {
			if set := im.liveBefore(in, live); set != live[in.Offset] {
				live[in.Offset], changed = set, true
			}
		}
	}
	// A handler can be entered from anywhere in its try.
	for _, c := range im.body.Clauses {
		if always |= live[c.HandlerStart]; c.Kind == cil.ClauseFilter {
			always |= live[c.FilterStart]
		}
	}
	for i := range live {
		live[i] |= always
	}
	return live
}

func (im *reader) liveBefore(in cil.Inst, live []variableSet) (set variableSet) {
	if in.Op.Flow().FallsThrough() {
		set = live[in.Next]
	}
	switch in.Op {
	case cil.Ldarg, cil.Ldarga, cil.Ldloc, cil.Ldloca:
		set |= only(im.variableNamed(in))
		if im.clearsLocal(in) {
			set &^= only(im.variableNamed(in))
		}
	case cil.Starg, cil.Stloc:
		set &^= only(im.variableNamed(in))
	case cil.Switch:
		for i := range int(in.Arg) {
			set |= live[in.SwitchTarget(im.code, i)]
		}
	default:
		if in.Op.Operand().IsBranch() {
			set |= live[in.Target()]
		}
	}
	return set
}

// clearsLocal reports whether in takes the address of a local for an initobj that covers it all.
func (im *reader) clearsLocal(in cil.Inst) (clears bool) {
	if in.Op != cil.Ldloca || in.Next == len(im.code) || int(in.Arg) >= len(im.body.Locals) {
		return false
	}
	next := im.decode(in.Next)
	return next.Op == cil.Initobj && attempt(func() { clears = im.typeAt(next) == im.body.Locals[in.Arg].Type }) == nil && clears
}

// variableNamed is variableAt without the check that the variable exists.
func (im *reader) variableNamed(in cil.Inst) int {
	if in.Op >= cil.Ldloc {
		return im.numArgs + int(in.Arg)
	}
	return int(in.Arg)
}
