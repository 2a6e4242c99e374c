package interop

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/metadata"
	"github.com/ilk/ilk/internal/native"
	"github.com/ilk/ilk/internal/types"
	"github.com/ilk/ilk/internal/vm"
)

// A structure is the form of a type's fields.
type structure struct {
	form
	members []member
}

type member struct {
	form
	field         *types.Field
	managedOffset int // from the first field's place
	offset        int
}

func hasLayout(t *types.Type) bool {
	return t.Def != nil && t.Flags&metadata.TypeLayoutMask != metadata.TypeAutoLayout
}

func typeLoadError(format string, args ...any) *types.Error {
	return &types.Error{Kind: types.TypeLoad, Message: fmt.Sprintf(format, args...)}
}

// A layouter finds forms. It runs no guest code, and fails with a TypeLoad error for a field that has none.
type layouter struct {
	*vm.Guest
	verbatim bool // runtime marshalling is disabled
	depth    int
}

type structureKey struct {
	class    *types.Type
	verbatim bool
}

func structureOf(g *vm.Guest, class *types.Type) *structure {
	return layouter{Guest: g}.structure(class)
}

func (l layouter) structure(class *types.Type) *structure {
	return cached(&vm.State[state](l.Guest).structures, class.Unit, structureKey{class, l.verbatim}, func() *structure {
		l.depth++
		if l.depth > types.MaxDepth {
			panic(typeLoadError("Type '%s' cannot be marshaled as an unmanaged structure; "+
				"its native layout contains a recursive definition so no meaningful size can be computed.", class.FullName()))
		}
		return l.layOut(class)
	})
}

func (l layouter) layOut(class *types.Type) *structure {
	s, start := &structure{form: form{align: 1, blittable: true}}, int32(0)
	if class.IsReference() {
		start = abi.FieldsOffset
	}
	if class.IsReference() && class.Base() != l.Loader.Known.Object {
		base := l.structure(class.Base())
		s.size, s.align, s.blittable, s.members = base.size, base.align, base.blittable, slices.Clone(base.members)
		s.include(base.form, 0)
	}
	img, inherited := class.Module.Image, s.size
	declared, _ := img.ClassLayout(class.Token.RID())
	for _, f := range class.Fields() {
		if f.IsStatic() {
			continue
		}
		m := member{form: l.field(f), field: f, managedOffset: int(f.Offset() - start)}
		if class.IsInlineArray() {
			stride := int(f.Type().Shape().Size)
			m.form = repeated(m.form, stride, int(class.Shape().Size)/stride)
		}
		m.align = min(m.align, cmp.Or(int(declared.PackingSize), m.align))
		m.offset = native.AlignUp(s.size, m.align)
		if explicit, ok := img.FieldOffset(f.Token.RID()); ok {
			m.offset = inherited + int(explicit)
		}
		s.members = append(s.members, m)
		s.include(m.form, m.offset)
		s.size, s.align = max(s.size, m.offset+m.size), max(s.align, m.align)
		s.blittable = s.blittable && m.blittable && m.offset == m.managedOffset
	}
	size := max(native.AlignUp(s.size, s.align), 1)
	if declared.ClassSize != 0 {
		size = max(s.size, inherited+int(declared.ClassSize))
	}
	s.passing.Pad(s.size, size)
	s.size, s.steps = size, steps{toNative: s.forMembers(toNative), toManaged: s.forMembers(toManaged), release: s.forMembers(release)}
	if s.blittable && class.IsValueType() && class != l.Loader.Known.Void {
		s.copyWhole(class)
	}
	return s
}

// copyWhole takes a blittable struct's size and alignment from the managed side, which knows those of the wide types.
func (s *structure) copyWhole(class *types.Type) {
	s.size, s.align = int(class.Shape().Size), int(class.Shape().Align)
	s.steps = copyValue(class)
	if isHardwareVector(class) {
		s.passing.KeepInMemory()
	}
	s.hasInt128 = s.hasInt128 || class.IsCore("System", "Int128") || class.IsCore("System", "UInt128")
}

func isHardwareVector(t *types.Type) bool {
	return t.IsCore("System.Numerics", "Vector`1") || t.IsCore("System.Runtime.Intrinsics", t.Name) && len(t.Args) == 1
}

// forMembers is an operation on each member, or nil if none has anything to do.
func (s *structure) forMembers(op operation) step {
	if !slices.ContainsFunc(s.members, func(m member) bool { return m.steps[op] != nil }) {
		return nil
	}
	return func(w *writer, at site) {
		for _, m := range s.members {
			w.run(m.steps[op], at.plus(m.managedOffset, m.offset))
		}
	}
}

func (l layouter) field(f *types.Field) (result form) {
	wide := f.Owner.Flags&metadata.TypeStringFormatMask == metadata.TypeUnicodeClass
	as := marshalAsOf(f.Owner.Module.Image, f.Token)
	if l.verbatim {
		return l.verbatimForm(f.Type())
	}
	if why := refused(func() { result = l.fieldForm(f.Type(), as, wide) }); why != "" {
		panic(typeLoadError("Cannot marshal field '%s' of type '%s': %s", f.Name, f.Owner.Name, why))
	}
	return result
}
