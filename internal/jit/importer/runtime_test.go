package importer_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"unicode/utf16"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/codeinfo"
	"github.com/ilk/ilk/internal/jit/importer"
	"github.com/ilk/ilk/internal/jit/profile"
	"github.com/ilk/ilk/internal/link"
	"github.com/ilk/ilk/internal/metadata"
	"github.com/ilk/ilk/internal/native"
	"github.com/ilk/ilk/internal/testenv"
	"github.com/ilk/ilk/internal/types"
)

// fakeRuntime hands out symbols for code that will never run.
type fakeRuntime struct {
	*types.Loader
	symbols  map[symbolKey]*codeinfo.Symbol
	unit     *link.Unit
	profiles map[*types.Method]*profile.Profile
	helpers  [importer.HelperCount]*types.Method
}

type symbolKey struct {
	kind codeinfo.SymbolKind
	of   fmt.Stringer
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func newRuntime(t testing.TB, core *metadata.Image, find func(string) (*metadata.Image, error)) *fakeRuntime {
	units, err := link.NewSet()
	if err != nil {
		t.Skip(err)
	}
	t.Cleanup(units.Close)
	loader := must(types.NewLoader(types.Config{Unit: units.Permanent, Core: core, Find: find}))
	return &fakeRuntime{Loader: loader, unit: units.Permanent, profiles: map[*types.Method]*profile.Profile{}, symbols: map[symbolKey]*codeinfo.Symbol{}}
}

func frameworkRuntime(t testing.TB) *fakeRuntime {
	dir := testenv.Framework(t)
	find := func(name string) (*metadata.Image, error) {
		data, err := os.ReadFile(filepath.Join(dir, name+".dll"))
		if err != nil {
			return nil, err
		}
		return metadata.Parse(name, data)
	}
	return newRuntime(t, must(find("System.Private.CoreLib")), find)
}

func (rt *fakeRuntime) symbol(kind codeinfo.SymbolKind, of fmt.Stringer) *codeinfo.Symbol {
	key := symbolKey{kind, of}
	if rt.symbols[key] == nil {
		rt.symbols[key] = &codeinfo.Symbol{Kind: kind, Addr: native.Addr(1<<40 + 64*len(rt.symbols)), Of: of}
	}
	return rt.symbols[key]
}

func (rt *fakeRuntime) Body(m *types.Method) *types.Body     { return m.Body() }
func (rt *fakeRuntime) Selector(m *types.Method) abi.Request { return abi.ServiceDispatch.With(m.ID) }
func (rt *fakeRuntime) ThreadStatic(*types.Field) int32      { return abi.ThreadBytes }
func (rt *fakeRuntime) Initialized(t *types.Type) bool {
	return t.Initializer() == nil && t != rt.Known.String
}
func (rt *fakeRuntime) UnmanagedCaller(*types.Module, *types.Signature) *types.Method { return nil }

func (rt *fakeRuntime) FrozenClass(native.Addr) *types.Type { return nil }

func (rt *fakeRuntime) Cell(m *types.Method) *codeinfo.Symbol {
	return rt.symbol(codeinfo.SymbolCell, m)
}
func (rt *fakeRuntime) Entry(m *types.Method) *codeinfo.Symbol {
	return rt.symbol(codeinfo.SymbolEntry, m)
}
func (rt *fakeRuntime) Static(f *types.Field) *codeinfo.Symbol {
	return rt.symbol(codeinfo.SymbolStatic, f)
}

func (rt *fakeRuntime) StringLiteral(text []uint16) *codeinfo.Symbol {
	return rt.symbol(codeinfo.SymbolObject, codeinfo.Name(utf16.Decode(text)))
}

func (rt *fakeRuntime) TypeObject(t *types.Type) *codeinfo.Symbol {
	return rt.symbol(codeinfo.SymbolObject, t)
}

func (rt *fakeRuntime) MethodObject(m *types.Method) *codeinfo.Symbol {
	return rt.symbol(codeinfo.SymbolObject, m)
}

func (rt *fakeRuntime) FieldObject(f *types.Field) *codeinfo.Symbol {
	return rt.symbol(codeinfo.SymbolObject, f)
}

func (rt *fakeRuntime) Counter(m *types.Method, _ bool) *codeinfo.Symbol {
	return rt.symbol(codeinfo.SymbolCounter, m)
}

func (rt *fakeRuntime) Profile(m *types.Method, start bool) *profile.Profile {
	if start && rt.profiles[m] == nil {
		rt.profiles[m] = profile.New(m, rt.unit, 1)
	}
	return rt.profiles[m]
}

func (rt *fakeRuntime) GuessedClass(handle native.Addr) *types.Type { return rt.TypeOf(handle) }

func (rt *fakeRuntime) GuessedTarget(entry native.Addr) *types.Method {
	for key, symbol := range rt.symbols {
		if symbol.Addr == entry {
			return key.of.(*types.Method)
		}
	}
	return nil
}

func (rt *fakeRuntime) DelegateConstructor(delegate *types.Type, _ *types.Method) *types.Method {
	k := &rt.Known
	return rt.NewMethod(delegate, "<Construct>", rt.NewSignature(delegate, k.Void, k.Object, k.IntPtr), nil)
}

func (rt *fakeRuntime) Helper(h importer.Helper) *types.Method {
	if rt.helpers[h] != nil {
		return rt.helpers[h]
	}
	k := &rt.Known
	void, object, word, address := k.Void, k.Object, k.IntPtr, k.Byte.ByRef()
	spec := [importer.HelperCount]struct {
		name  string
		types []*types.Type // the result's, then the parameters'
	}{
		importer.Throw:             {"Throw", []*types.Type{void, object}},
		importer.Rethrow:           {"Rethrow", []*types.Type{void, object}},
		importer.ResumeUnwind:      {"ResumeUnwind", []*types.Type{void, object, word}},
		importer.EndFilter:         {"EndFilter", []*types.Type{void, k.Int32}},
		importer.IsInstance:        {"IsInstance", []*types.Type{object, object, word}},
		importer.CastClass:         {"CastClass", []*types.Type{object, object, word}},
		importer.ThrowCast:         {"ThrowCast", []*types.Type{void, object, word}},
		importer.Unbox:             {"Unbox", []*types.Type{address, object, word}},
		importer.CheckStore:        {"CheckStore", []*types.Type{void, object, object}},
		importer.RegisterFinalizer: {"RegisterFinalizer", []*types.Type{void, object}},
		importer.NewMultiArray:     {"NewMultiArray", []*types.Type{object, word, k.Int32, word}},
		importer.VirtualEntry:      {"VirtualEntry", []*types.Type{word, object, k.Int32}},
		importer.MoveBytes:         {"MoveBytes", []*types.Type{void, address, address, word}},
		importer.FillBytes:         {"FillBytes", []*types.Type{void, address, k.Int32, word}},
		importer.BarrierRange:      {"BarrierRange", []*types.Type{void, address, word}},
		importer.RemFloat32:        {"RemFloat32", []*types.Type{k.Single, k.Single, k.Single}},
		importer.RemFloat64:        {"RemFloat64", []*types.Type{k.Double, k.Double, k.Double}},
		importer.EnterMonitor:      {"EnterMonitor", []*types.Type{void, object}},
		importer.ExitMonitor:       {"ExitMonitor", []*types.Type{void, object}},
		importer.CountValue:        {"CountValue", []*types.Type{void, word, word}},
	}[h]
	rt.helpers[h] = rt.NewMethod(object, spec.name, rt.NewSignature(nil, spec.types[0], spec.types[1:]...), nil)
	rt.helpers[h].Hidden = true
	return rt.helpers[h]
}
