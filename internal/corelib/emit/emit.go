// Package emit supplies the assemblies that System.Reflection.Emit builds to run.
// Each is an ordinary module whose image grows. Package reflection has dynamic methods.
package emit

import (
	"github.com/ilk/ilk/internal/metadata"
	"github.com/ilk/ilk/internal/types"
	"github.com/ilk/ilk/internal/vm"
)

// Bind adds the package's bindings to b, which must have those of package reflection.
func Bind(b *vm.Bindings) {
	b.Import("AppDomain_CreateDynamicAssembly", createAssembly)
	b.Internal("System.Reflection.RuntimeAssembly::GetIsDynamic", func(c *vm.Call) {
		c.ReturnBool(c.Loader.ModuleByID(c.Int(0)).Image.IsDynamic())
	})
	for _, area := range []edits{typeEdits, memberEdits, referenceEdits} {
		for entryPoint, edit := range area {
			b.Import(entryPoint, func(c *vm.Call) {
				edit(call{c, builderOf(c)})
				c.CheckMemory()
			})
		}
	}
	resolveAssembly := b.ResolveAssembly
	b.ResolveAssembly = func(t *vm.Thread, m *types.Module, tok metadata.Token) bool {
		if tok.Table() == metadata.TableTypeDef {
			return resolveType(&vm.Call{Thread: t}, m, tok)
		}
		return resolveAssembly(t, m, tok)
	}
	// Reflection's emitted invokers call this only to keep their target's frame in
	// stack traces, which list inlined methods anyway. They drop the result.
	b.Text("System.StubHelpers.StubHelpers::NextCallReturnAddress", "ldc.i4.0; conv.i; ret")
}

// edits are QCalls by entry point. The first argument of each is the module that it changes.
type edits map[string]func(call)

// A call is one of the edits, with its module.
type call struct {
	*vm.Call
	*builder
}

func (c call) token(arg int) metadata.Token { return metadata.Token(c.Int(arg)) }

// cell returns a number or a token as a row holds it.
func (c call) cell(arg int) uint32 { return uint32(c.Int(arg)) }

// text reads a UTF-16 argument, which may be null.
func (c call) text(arg int) string {
	if c.Addr(arg) == 0 {
		return ""
	}
	return c.Addr(arg).WideString()
}

// bytes views a buffer whose length is the next argument.
func (c call) bytes(arg int) []byte { return c.Addr(arg).Bytes(c.Int(arg + 1)) }

// name stores a text argument, and returns its heap offset.
func (c call) name(arg int) uint32 { return c.out.String(c.text(arg)) }

// blob stores a buffer argument, and returns its heap offset.
func (c call) blob(arg int) uint32 { return c.out.Blob(c.bytes(arg)) }

func (c call) returnToken(tok metadata.Token) { c.ReturnInt(int(tok)) }
