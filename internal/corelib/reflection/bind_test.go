package reflection

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/ilk/ilk/internal/link"
	"github.com/ilk/ilk/internal/metadata"
	"github.com/ilk/ilk/internal/testenv"
	"github.com/ilk/ilk/internal/types"
	"github.com/ilk/ilk/internal/vm"
)

func coreLoader(t *testing.T) *types.Loader {
	data, err := os.ReadFile(filepath.Join(testenv.Framework(t), "System.Private.CoreLib.dll"))
	if err != nil {
		t.Fatal(err)
	}
	img, err := metadata.Parse("core", data)
	if err != nil {
		t.Fatal(err)
	}
	units, err := link.NewSet()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(units.Close)
	l, err := types.NewLoader(types.Config{Unit: units.Permanent, Core: img})
	if err != nil {
		t.Fatal(err)
	}
	return l
}

// Every binding must serve a method, and reflection's classes must lack none that can be reached.
func TestBindingsMatchCoreLibrary(t *testing.T) {
	classes := []string{
		"RuntimeTypeHandle", "RuntimeMethodHandle", "RuntimeFieldHandle", "ModuleHandle", "Signature", "MetadataImport", "CustomAttribute",
		"RuntimeModule", "RuntimeAssembly", "AssemblyLoadContext", "Delegate", "Enum", "MethodTable", "TypeHandle", "ValueType",
	}
	unreached := []string{
		"Delegate.AdjustTarget", "Delegate.InitializeVirtualCallStub", // for constructors that only CoreCLR's compiler picks
		"RuntimeAssembly.GetIsDynamic", // package emit has it
		"RuntimeMethodHandle.Destroy",  // a dynamic method's resolver is never collected
		"AssemblyLoadContext.<Trace",   // tracing is off
		"Signature.GetParameterOffsetInternal", "Signature.GetTypeParameterOffsetInternal", "Signature.GetCallingConventionFrom",
	}
	l, b := coreLoader(t), new(vm.Bindings)
	Bind(b)
	used := map[*vm.Binding]bool{}
	for rid := range l.Core.Image.AllRows(metadata.TableMethodDef).All() {
		m := l.Core.Method(metadata.MakeToken(metadata.TableMethodDef, rid), types.Context{})
		binding, name := b.Find(l, m), m.Owner.Name+"."+m.Name
		used[binding] = true
		if binding == nil && (m.IsInternalCall() || m.IsPInvoke()) && slices.Contains(classes, m.Owner.Name) &&
			!slices.ContainsFunc(unreached, func(prefix string) bool { return strings.HasPrefix(name, prefix) }) {
			t.Errorf("%v is not bound", m)
		}
	}
	for _, binding := range b.All() {
		if !used[binding] {
			t.Errorf("%s::%s binds nothing", binding.Type, binding.Name)
		}
	}
}

func TestParseTypeName(t *testing.T) {
	l := coreLoader(t)
	context := types.Context{TypeArgs: []*types.Type{l.Known.Byte}, MethodArgs: []*types.Type{l.Known.Char}}
	for name, want := range map[string]string{
		"System.Int32&": "int&",
		"!0*[][,]":      "byte*[][,]",
		"System.String, System.Private.CoreLib, Version=10.0.0.0":                                        "System.String",
		"System.Collections.Generic.Dictionary`2+Entry[[System.Int64[], System.Private.CoreLib], !!0][]": "System.Collections.Generic.Dictionary`2+Entry[long[],char][]",
		"Gone": "", "": "", "!1": "", "System.Int32[": "", "System.Int32]": "", "System.Nullable`1[[!0]": "", "System.Int32[!0]": "",
	} {
		got := ""
		if err := try(func() { got = parseTypeName(name, l.Core, context).String() }); got != want {
			t.Errorf("%q: got %q (%v), want %q", name, got, err, want)
		}
	}
}
