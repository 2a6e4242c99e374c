// Package emit supplies dynamic assemblies, which host dynamic methods, and does
// without TypeBuilder where the framework would use it. Package reflection has
// the dynamic methods themselves.
package emit

import (
	"github.com/ilk/ilk/internal/ilgen"
	"github.com/ilk/ilk/internal/types"
	"github.com/ilk/ilk/internal/vm"
)

// Bind adds the package's bindings to b.
func Bind(b *vm.Bindings) {
	b.Import("AppDomain_CreateDynamicAssembly", createAssembly)
	b.Internal("System.Reflection.RuntimeAssembly::GetIsDynamic", isDynamic)
	// Adding to a dynamic assembly starts by defining a type or referring to one.
	b.Import("TypeBuilder_DefineType", refuseTypeBuilder)
	b.Import("ModuleBuilder_GetTypeRef", refuseTypeBuilder)
	// Reflection's emitted invokers call this only to keep their target's frame in
	// stack traces, which list inlined methods anyway. They drop the result.
	b.Text("System.StubHelpers.StubHelpers::NextCallReturnAddress", "ldc.i4.0; conv.i; ret")

	b.Func("[System.Linq.Expressions]System.Linq.Expressions.Compiler.DelegateHelpers::MakeNewCustomDelegate", makeDelegateType)
	const reflectionOnly = 1 // XmlSerializer's mode where no code can be made
	b.Text("[System.Private.Xml]System.Xml.Serialization.XmlSerializer::get_Mode", "ldc.i4 $; ret", reflectionOnly)
	b.IL("[System.Private.Xml]System.Xml.Xsl.IlGen.XmlILModule::CreateLREModule", createStylesheetModule)
}

func refuseTypeBuilder(c *vm.Call) {
	c.Throw("System.PlatformNotSupportedException", "ilk does not implement TypeBuilder: a dynamic assembly can hold only dynamic methods.")
}

// createStylesheetModule makes the host of compiled XSLT. The original also gives
// it an attribute that has no effect, and a dynamic assembly's metadata cannot grow.
func createStylesheetModule(rt *vm.Runtime, m *types.Method, b *ilgen.Builder) {
	const builder, accessRun = "System.Reflection.Emit.AssemblyBuilder", 1
	b.Emit("call $; ldc.i4 $; call $; ldstr $; callvirt $; ret",
		m.Owner.Method("CreateAssemblyName", 0), accessRun, rt.CoreMethod(builder, "DefineDynamicAssembly", 2),
		"CompiledQuery", rt.CoreMethod(builder, "DefineDynamicModule", 1))
}
