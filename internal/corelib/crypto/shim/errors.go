package shim

import (
	"sync"

	"github.com/ilk/ilk/internal/vm"
)

// reports holds, by thread, the error that the class library is about to throw or clear.
type reports struct{ sync.Map }

// Report leaves the cause of a failure for the class library, where that must go
// on before it throws, or may not throw at all. Other failures are thrown at once.
func Report(c *vm.Call, err error) { vm.State[reports](c.Guest).Store(c.Thread, err) }

func bindErrors(b *vm.Bindings) {
	b.Import("CryptoNative_ErrClearError", func(c *vm.Call) { vm.State[reports](c.Guest).Delete(c.Thread) })
	b.Constant("::CryptoNative_ErrPeekLastError", 0)
	b.Constant("::CryptoNative_ErrReasonErrorString", 0)
	b.Import("CryptoNative_ErrGetExceptionError", func(c *vm.Call) {
		const cryptographicHResult = 0x8013_1501
		SetInt(c, 0, 0) // isAllocFailure
		if _, ok := vm.State[reports](c.Guest).Load(c.Thread); ok {
			c.Return(cryptographicHResult)
		}
	})
	b.Import("CryptoNative_ErrErrorStringN", func(c *vm.Call) {
		message := ""
		if err, ok := vm.State[reports](c.Guest).LoadAndDelete(c.Thread); ok {
			message = err.(error).Error()
		}
		PutText(Span(c, 1), message)
	})
}
