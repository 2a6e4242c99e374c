package posix

import (
	"golang.org/x/sys/unix"

	"github.com/ilk/ilk/internal/ilgen"
	"github.com/ilk/ilk/internal/native"
	"github.com/ilk/ilk/internal/types"
	"github.com/ilk/ilk/internal/vm"
)

// A transfer is Send or Receive: a system call, and the flags that it always gets.
type transfer struct{ number, flags int }

func (t transfer) run(c *vm.Call, fd int) error {
	n := 0
	flags, err := linuxFlags(c.Int(3))
	if err == nil {
		n, err = systemCall(uintptr(t.number), fd, c.Addr(1), native.Addr(c.Int(2)), native.Addr(flags|t.flags))
	}
	*intAt(c, 4) = int32(n)
	return err
}

// write keeps a server's commonest calls in native code, if the guest's descriptors are the system's.
func (t transfer) write(g *vm.Guest, m *types.Method, code *ilgen.Builder) {
	if OwnsProcess(g) {
		t.writeDirectly(g, m, code)
	}
	code.Emit("inGo:")
	code.LoadArgs(0, len(m.Sig().Params))
	code.Emit("call $; ret", g.NewFunc(m.Owner, "<Transfer>", m.Sig(), socketFunc(t.run)))
}

func (t transfer) writeDirectly(g *vm.Guest, m *types.Method, code *ilgen.Builder) {
	word, i32 := g.Loader.Known.IntPtr, g.Loader.Known.Int32
	enter := g.NewRoutine(m.Owner, "<SystemCall>", g.Loader.NewSignature(nil, i32, word, word, word, word, word),
		func(*native.Stubs) native.Addr { return native.SystemCallRoutine() })
	fail := g.NewFunc(m.Owner, "<Fail>", g.Loader.NewSignature(nil, i32, i32), func(c *vm.Call) {
		c.SetErrno(int32(c.Int(0)))
		c.ReturnInt(portableError(c.Int(0)))
	})
	code.Locals(i32)
	// Peek is the one flag that is common, and Linux has the same number for it.
	code.Emit(`ldarg.3; ldc.i4 $notPeek; and; brtrue inGo
		again: ldc.i4 $number; conv.i; ldarg.0; ldarg.1; ldarg.2; conv.i; ldarg.3; ldc.i4 $flags; or; conv.i
		call $enter; stloc.0
		ldloc.0; ldc.i4.0; blt failed
		ldarg 4; ldloc.0; stind.i4; ldc.i4.0; ret
		failed: ldloc.0; neg; stloc.0; ldloc.0; ldc.i4 $interrupted; beq again
		ldarg 4; ldc.i4.0; stind.i4
		ldloc.0; ldc.i4 $wouldBlock; beq blocked
		ldloc.0; call $fail; ret
		blocked: ldc.i4 $portableWouldBlock; ret`, ilgen.Named{
		"notPeek": ^unix.MSG_PEEK, "number": t.number, "flags": t.flags, "enter": enter, "fail": fail,
		"interrupted": int(unix.EINTR), "wouldBlock": int(unix.EAGAIN), "portableWouldBlock": portableError(int(unix.EAGAIN)),
	})
}
