package importer

import (
	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/jit/ir"
	"github.com/ilk/ilk/internal/types"
)

// NativeCallName names the hidden static methods by which IL that the runtime
// writes calls C. The last parameter is the function, and the others must
// already be where C's convention and ilk's agree.
const NativeCallName = "<CallNative>"

func (im *Importer) callNative(m *types.Method) bool {
	sig := m.Sig()
	function := im.convert(scalar(im.popPointer()), abi.I64)
	im.call(ir.Callee{Dispatch: ir.Indirect, Native: true}, im.loader.NewSignature(nil, sig.Result, sig.Params[:len(sig.Params)-1]...), function)
	return true
}

// callUnmanaged imports a calli in C's convention, and reports whether the runtime has a stub for it.
func (im *Importer) callUnmanaged(sig *types.Signature) bool {
	if !sig.Unmanaged || im.opts.Device {
		return false
	}
	stub := im.rt.UnmanagedCaller(im.method.Owner.Module, sig)
	if stub != nil {
		im.callDirect(stub)
	}
	return stub != nil
}
