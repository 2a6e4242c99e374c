package importer

import (
	"cmp"
	"slices"

	"github.com/ilk/ilk/internal/cil"
	"github.com/ilk/ilk/internal/types"
)

// addressesTaken lists the variables whose address is taken: all of them, or those whose address may be kept.
func (im *reader) addressesTaken(all bool) (variables []int) {
	for offset := 0; offset < len(im.code); {
		in := im.decode(offset)
		if i := im.variableNamed(in); (in.Op == cil.Ldloca || in.Op == cil.Ldarga) && i < len(im.uses) && (all || im.mayKeepAddress(in.Next)) {
			variables = append(variables, i)
		}
		offset = in.Next
	}
	return variables
}

// mayKeepAddress reports whether the address on top of the stack at offset may
// outlive the instruction that consumes it.
func (im *reader) mayKeepAddress(offset int) (kept bool) {
	// The instruction may be one that never runs, with a token that does not load.
	var failure error
	defer func() { kept = kept || failure != nil }()
	defer types.Catch(&failure)

	var constrained *types.Type
	for above := 0; offset < len(im.code) && !im.marks[offset].leads; {
		in := im.decode(offset)
		pops, pushes := int(in.Op.Info().Pops), int(in.Op.Info().Pushes)
		var callee *types.Method
		switch in.Op {
		case cil.Constrained:
			constrained = im.typeAt(in)
		case cil.Call, cil.Callvirt:
			callee, constrained = implementation(constrained, im.methodAt(in)), nil
			if pops, pushes = numParams(callee.Sig()), 1; callee.Sig().Result == im.loader.Known.Void {
				pushes = 0
			}
		}
		switch {
		case pops == cil.Varies:
			return true
		case pops <= above:
			above, offset = above-pops+pushes, in.Next
		case pops > above+1:
			return true
		case callee != nil:
			return !callee.Sig().HasThis || im.mayLeakThis(callee)
		default:
			return in.Op != cil.Ldfld && in.Op != cil.Stfld && in.Op != cil.Initobj
		}
	}
	return true
}

// mayReturnThis reports whether the signature of a struct's method leaves it a
// way to hand the struct's address back.
func (im *reader) mayReturnThis(m *types.Method) bool {
	if m.Owner.IsSpan() {
		return false
	}
	holdsAddress := func(t *types.Type) bool {
		return t.Kind == types.ByRef || t.Kind == types.Pointer || t.IsByRefLike() ||
			t == im.loader.Known.IntPtr || t == im.loader.Known.UIntPtr
	}
	for _, t := range m.Sig().Params {
		if holdsAddress(t) {
			return true
		}
	}
	return holdsAddress(m.Sig().Result)
}

// implementation returns what a call of m reaches if it is constrained to t, which may be nil.
func implementation(t *types.Type, m *types.Method) *types.Method {
	if t == nil || !t.IsValueType() || !m.IsVirtual() {
		return m
	}
	return cmp.Or(t.Resolve(m), m)
}

// mayLeakThis reports whether a struct's method may hand the struct's address back, or store it by unsafe code.
func (im *reader) mayLeakThis(m *types.Method) bool {
	return im.mayReturnThis(m) || im.makesPointers(m, map[*types.Method]bool{})
}

// maxFollowedCallees bounds the methods that makesPointers reads. Past it, the answer is yes.
const maxFollowedCallees = 32

// makesPointers reports whether m, or a method to which it passes an address,
// has a way to turn an address into one that may be stored anywhere.
func (im *reader) makesPointers(m *types.Method, seen map[*types.Method]bool) bool {
	switch {
	case m.Owner.IsCore(compilerServices, "Unsafe"):
		return m.Name == "AsPointer" || m.Name == "AsRef"
	case m.Owner.IsCore(interopServices, "MemoryMarshal"):
		return m.Name == "CreateSpan" || m.Name == "CreateReadOnlySpan"
	case seen[m] || !takesAddress(m.Sig()) || im.intrinsic(m) != nil:
		return false
	}
	seen[m] = true
	body := im.rt.Body(m)
	if body == nil || len(seen) > maxFollowedCallees || slices.ContainsFunc(body.Locals, func(l types.Local) bool { return l.Pinned }) {
		return true
	}
	var before cil.Inst
	for in := range instructions(body.Code) {
		switch in.Op {
		case cil.ConvI, cil.ConvU:
			if before.Op == cil.Ldflda || before.Op == cil.Ldarg && isAddressParam(m.Sig(), int(before.Arg)) {
				return true
			}
		case cil.Call, cil.Callvirt, cil.Newobj:
			callee := body.Tokens.Method(in.Token())
			if before.Op == cil.Constrained {
				callee = implementation(body.Tokens.Type(before.Token()), callee)
			}
			if im.makesPointers(callee, seen) {
				return true
			}
		}
		before = in
	}
	return false
}

func isAddressParam(sig *types.Signature, i int) bool {
	return i < numParams(sig) && paramType(sig, i).Kind == types.ByRef
}

func takesAddress(sig *types.Signature) bool {
	for i := range numParams(sig) {
		if isAddressParam(sig, i) {
			return true
		}
	}
	return false
}
