package types

import (
	"math/bits"
	"slices"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/metadata"
	"github.com/ilk/ilk/internal/native"
)

const (
	wordBytes  = 8
	intrinsics = "System.Runtime.Intrinsics"
	// MaxInstanceBytes is the largest size of a struct or of an object's fields.
	MaxInstanceBytes = 1<<27 - 8
	// MaxStructDepth is the longest chain of structs within structs.
	MaxStructDepth = 512
)

// A layout places a type's instance fields, inherited ones included, from offset 0.
type layout struct {
	abi.Shape
	offsets []int32 // by the type's own Field rows
	hasRefs bool    // byrefs do not count
	// regular is set if the bytes outside the leaf fields are mere padding.
	regular bool
	// ordered is set if the layout is sequential or explicit, not the runtime's choice.
	ordered bool
	// universal is set if no type argument could change it.
	universal bool
}

// A member is an instance field that is being placed.
type member struct {
	rid    uint32
	shape  *abi.Shape
	inner  *layout // nil for a scalar
	offset int
	loaded bool // its signature alone did not tell its shape
}

func (m *member) hasRefs() bool {
	return m.shape == abi.Ref.Shape() || m.inner != nil && m.inner.hasRefs
}

// Shape returns the shape of a variable of type t, or nil for void.
func (t *Type) Shape() *abi.Shape {
	if kind := t.Scalar(); kind != abi.Void || t.element == metadata.ElemVoid {
		return kind.Shape()
	}
	return &t.layoutOf(0).Shape
}

// InstanceSize returns the bytes that an object or box of type t takes, with
// its header. For an array or string, that is without the elements.
func (t *Type) InstanceSize() int {
	const overhead = abi.HeaderBytes + abi.FieldsOffset
	switch {
	case t.Kind == Vector:
		return abi.HeaderBytes + abi.ElementsOffset
	case t.Kind == Array:
		return abi.HeaderBytes + abi.ElementsOffset + 8*t.Rank
	case t.element == metadata.ElemString:
		return abi.HeaderBytes + abi.CharsOffset + 2
	}
	return max(native.AlignUp(overhead+t.FieldBytes(), abi.ObjectAlign), abi.MinObjectBytes)
}

// FieldBytes returns the bytes that t's instance fields span.
func (t *Type) FieldBytes() int { return int(t.layoutOf(0).Size) }

// HasReferences reports whether an instance of t holds object references.
func (t *Type) HasReferences() bool {
	if t.IsArray() {
		return t.Elem.Scalar() == abi.Ref || t.Elem.Kind == Struct && t.Elem.HasReferences()
	}
	return t.layoutOf(0).hasRefs
}

// layoutOf lays t out. Level counts the structs that enclose it.
func (t *Type) layoutOf(level int) *layout {
	if done := t.layout.Load(); done != nil {
		return done
	}
	references := !slices.ContainsFunc(t.Args, func(arg *Type) bool { return !arg.IsReference() })
	if usual := t.usualLayout.Load(); usual != nil && (references || usual.universal) {
		return publish(&t.layout, usual)
	}
	l := t.newLayout(level)
	if t.Args != nil && (references || l.universal) {
		t.usualLayout.Store(l)
	}
	return publish(&t.layout, l)
}

func (t *Type) newLayout(level int) *layout {
	if level >= MaxStructDepth {
		panic(t.loadError("it contains itself, or structs nested more than %d deep", MaxStructDepth))
	}
	inherited := &layout{ordered: true}
	if t.Kind == Class && t.Depth() > 1 {
		inherited = t.Base().layoutOf(level)
	}
	members := make([]member, 0, 16)
	l := &layout{hasRefs: inherited.hasRefs, regular: true, offsets: make([]int32, t.fieldRows.Len())}
	l.universal = t.Kind != Class || t.Depth() <= 1 || inherited.universal || t.Base().Args == nil
	for index := range t.fieldRows.Len() {
		if rid := t.fieldRows.At(index); t.Module.Image.FieldFlags(rid)&metadata.FieldStatic == 0 {
			m := t.instanceField(rid, level)
			members, l.hasRefs = append(members, m), l.hasRefs || m.hasRefs()
			l.universal = l.universal && !m.loaded
		}
	}
	size, align := t.place(l, members, inherited)
	if size > MaxInstanceBytes {
		panic(t.tooLarge())
	}
	l.Size, l.Align = int32(size), int32(align)
	l.Traced = slices.Clip(inherited.Traced)
	for _, m := range members {
		l.offsets[t.fieldRows.Index(m.rid)] = int32(m.offset)
		l.Traced = appendParts(l.Traced, m.shape.Traced, m.offset)
	}
	if len(l.Traced) > len(inherited.Traced) {
		slices.SortFunc(l.Traced, byOffset)
		l.Traced = slices.Compact(l.Traced)
	}
	if t.Kind == Struct {
		if t.IsInlineArray() {
			t.repeat(l, members)
		}
		l.Parts = l.split(members, l.ordered && len(l.Traced) == 0 && !t.nullable)
		if kind := t.vectorKind(); kind != abi.Void {
			l.Size, l.Parts, l.regular = kind.Size(), kind.Shape().Parts, true
		}
	}
	return l
}

func (t *Type) tooLarge() *Error { return t.loadError("its size exceeds %d bytes", MaxInstanceBytes) }

func (t *Type) instanceField(rid uint32, level int) member {
	img := t.Module.Image
	p := t.Module.parser(img.FieldSignature(rid), t.Context())
	p.FieldHeader()
	m, byRefLike := member{rid: rid}, false
	kind := peekScalar(p.SigReader)
	if kind == abi.Void {
		typ := p.parse()
		if typ.element == metadata.ElemVoid {
			panic(t.loadError("its field '%s' has the type System.Void", img.Field(rid).Name))
		}
		kind, m.loaded = typ.Scalar(), true
		if kind == abi.Void {
			m.inner, byRefLike = typ.layoutOf(level+1), typ.IsByRefLike()
			m.shape = &m.inner.Shape
		}
	}
	if kind != abi.Void {
		m.shape = kind.Shape()
	}
	if (byRefLike || kind == abi.ByRef) && !t.IsByRefLike() {
		panic(t.loadError("its field '%s' is a byref or byref-like, and the type is not byref-like", img.Field(rid).Name))
	}
	return m
}

// peekScalar returns the kind of the next type in sig, or abi.Void if that
// takes loading it. So the class of a field need not be loaded, or even exist.
func peekScalar(sig metadata.SigReader) abi.Kind {
	sig.SkipCustomMods()
	sig.Accept(metadata.ElemGenericInst)
	if e := sig.Elem(); int(e) < len(elements) && e != metadata.ElemVar && e != metadata.ElemMVar {
		return elements[e].scalar
	}
	return abi.Void
}

func (t *Type) place(l *layout, members []member, inherited *layout) (size, align int) {
	style := t.Flags & metadata.TypeLayoutMask
	if style != metadata.TypeAutoLayout && t.Kind == Class && t.Depth() > 1 && t.Base().Flags&metadata.TypeLayoutMask == metadata.TypeAutoLayout {
		panic(t.loadError("it has a sequential or explicit layout and its base class has not"))
	}
	switch {
	case style == metadata.TypeLayoutMask:
		panic(t.loadError("the format is invalid"))
	case style == metadata.TypeExplicitLayout && len(t.Args) != 0:
		panic(t.loadError("generic types cannot have explicit layout"))
	case style == metadata.TypeExplicitLayout, style == metadata.TypeSequentialLayout && !l.hasRefs && inherited.ordered:
		size, align = t.placeOrdered(l, members, inherited)
	default:
		size = placeAuto(members, int(inherited.Size))
		if align = wordBytes; t.Kind == Struct {
			size, align = roundAuto(members, size, l.hasRefs)
		}
	}
	return size, max(align, t.hardwareAlignment())
}

// hardwareAlignment returns the alignment that the ABI gives a wide integer or vector, or 0.
func (t *Type) hardwareAlignment() int {
	switch {
	case t.IsCore("System", "Int128"), t.IsCore("System", "UInt128"), t.IsCore(intrinsics, "Vector128`1"):
		return 16
	case t.IsCore(intrinsics, "Vector256`1"):
		return 32
	case t.IsCore(intrinsics, "Vector512`1"):
		return 64
	}
	return 0
}

// vectorKind returns the register that holds the whole of t, if t is one of the
// class library's vectors. Vector<T> is as long as the longest, whatever its fields say.
func (t *Type) vectorKind() abi.Kind {
	const numerics = "System.Numerics"
	switch {
	case t.IsCore(intrinsics, "Vector128`1"), t.IsCore(numerics, "Vector4"), t.IsCore(numerics, "Quaternion"), t.IsCore(numerics, "Plane"):
		return abi.V128
	case t.IsCore(intrinsics, "Vector256`1"), t.IsCore(numerics, "Vector`1"):
		return abi.V256
	}
	return abi.Void
}

// placeAuto orders fields as CoreCLR does: small scalars to fill the gap after
// the base class, references, scalars by falling size, and structs last.
func placeAuto(members []member, end int) int {
	for i := range members {
		members[i].offset = -1
	}
	// take places the next scalar of a size, if there is one.
	take := func(size int, ref bool, from int) (next int, ok bool) {
		for i := from; i < len(members); i++ {
			if m := &members[i]; m.offset < 0 && m.inner == nil && int(m.shape.Size) == size && m.hasRefs() == ref {
				m.offset = native.AlignUp(end, size)
				end = m.offset + size
				return i + 1, true
			}
		}
		return 0, false
	}
	for size := 1; size < wordBytes; size *= 2 {
		for smaller := size; smaller > 0 && end%(2*size) != 0; {
			if end%smaller != 0 {
				smaller /= 2
			} else if _, ok := take(smaller, false, 0); !ok {
				smaller /= 2
			}
		}
	}
	takeAll := func(size int, ref bool) {
		for next, ok := 0, true; ok; {
			next, ok = take(size, ref, next)
		}
	}
	takeAll(wordBytes, true)
	for size := wordBytes; size > 0; size /= 2 {
		takeAll(size, false)
	}
	for i := range members {
		if m := &members[i]; m.inner != nil {
			m.offset = native.AlignUp(end, m.autoAlign())
			end = m.offset + int(m.shape.Size)
		}
	}
	return end
}

func (m *member) autoAlign() int {
	if m.inner == nil || m.inner.hasRefs {
		return wordBytes
	}
	return int(m.shape.Align)
}

// roundAuto gives a struct with automatic layout its size and alignment.
func roundAuto(members []member, end int, hasRefs bool) (size, align int) {
	switch {
	case end <= wordBytes:
		align = 1 << bits.Len(uint(max(end, 1)-1))
	case hasRefs:
		align = wordBytes
	default:
		for i := range members {
			align = max(align, members[i].autoAlign())
		}
	}
	return native.AlignUp(max(end, 1), align), align
}

// placeOrdered honours a sequential or explicit layout, with its packing and size.
func (t *Type) placeOrdered(l *layout, members []member, inherited *layout) (size, align int) {
	img := t.Module.Image
	stated, _ := img.ClassLayout(t.Token.RID())
	pack := int(stated.PackingSize)
	if pack > 128 || pack&(pack-1) != 0 {
		panic(t.loadError("its packing size %d is not a power of two up to 128", pack))
	}
	if pack == 0 {
		pack = 64
	}
	explicit := t.Flags&metadata.TypeLayoutMask == metadata.TypeExplicitLayout
	start := int(inherited.Size)
	size, align = start, max(1, min(pack, int(inherited.Align)))
	for i := range members {
		m := &members[i]
		fieldAlign := min(pack, int(m.shape.Align))
		if len(m.shape.Traced) > 0 {
			fieldAlign = max(fieldAlign, wordBytes)
		}
		m.offset = native.AlignUp(size, fieldAlign)
		if explicit {
			offset, ok := img.FieldOffset(m.rid)
			if !ok {
				panic(t.loadError("field '%s' was not given an explicit offset", img.Field(m.rid).Name))
			}
			if m.offset = start + int(offset); m.offset > MaxInstanceBytes {
				panic(t.tooLarge())
			}
		}
		size, align = max(size, m.offset+int(m.shape.Size)), max(align, fieldAlign)
	}
	natural := native.AlignUp(size, align)
	if stated.ClassSize == 0 {
		size = natural
	} else {
		size = max(size, start+int(stated.ClassSize))
	}
	if slices.ContainsFunc(members, func(m member) bool { return len(m.shape.Traced) > 0 }) {
		size = native.AlignUp(size, wordBytes)
	}
	if explicit {
		t.checkOverlaps(members)
	}
	l.ordered, l.regular = true, !explicit && size <= natural
	if t.Kind == Struct {
		size = max(size, 1)
	}
	return size, align
}

// checkOverlaps requires each reference or byref to be aligned, and to share
// its word only with others of its kind.
func (t *Type) checkOverlaps(members []member) {
	var traced []abi.Part
	for _, m := range members {
		traced = appendParts(traced, m.shape.Traced, m.offset)
	}
	slices.SortFunc(traced, byOffset)
	traced = slices.Compact(traced)
	for _, m := range members {
		first, _ := slices.BinarySearchFunc(traced, abi.Part{Offset: int32(m.offset - wordBytes + 1)}, byOffset)
		for _, part := range traced[first:] {
			inside := part.Offset - int32(m.offset)
			if inside >= m.shape.Size {
				break
			}
			i, found := slices.BinarySearchFunc(m.shape.Traced, abi.Part{Offset: inside}, byOffset)
			if part.Offset%wordBytes != 0 || !found || m.shape.Traced[i].Kind != part.Kind {
				panic(t.loadError("it contains an object field at offset %d that is incorrectly aligned or overlapped by a non-object field", part.Offset))
			}
		}
	}
}

// repeat turns the layout of an inline array's one field into that of them all.
func (t *Type) repeat(l *layout, members []member) {
	length, stride := int(t.traitsOf().inlineLength), int(l.Size)
	switch {
	case len(members) != 1:
		panic(t.loadError("an inline array must have exactly one instance field"))
	case length <= 0:
		panic(t.loadError("an inline array must have a length greater than 0"))
	case t.Flags&metadata.TypeLayoutMask == metadata.TypeExplicitLayout:
		panic(t.loadError("an inline array cannot have an explicit layout"))
	case !l.regular:
		panic(t.loadError("an inline array cannot have an explicit size"))
	case length*stride > MaxInstanceBytes:
		panic(t.tooLarge())
	}
	if first := slices.Clip(l.Traced); len(first) > 0 {
		for i := 1; i < length; i++ {
			l.Traced = appendParts(l.Traced, first, i*stride)
		}
	}
	l.Size, l.regular = int32(length*stride), false
}

// split returns the parts in which a struct travels: its leaf fields if they are few
// and say everything, or else chunks that cover every byte. A struct that programs
// can view as bytes takes its padding along, in parts that cost nothing unless it is copied.
func (l *layout) split(members []member, withPadding bool) []abi.Part {
	leaves := 0
	for _, m := range members {
		l.regular = l.regular && (m.inner == nil || m.inner.regular)
		leaves += len(m.shape.Parts)
	}
	l.regular = l.regular && leaves > 0 && leaves <= abi.MaxParts
	if !l.regular {
		return l.chunks(l.Traced)
	}
	parts := make([]abi.Part, 0, leaves)
	for _, m := range members {
		parts = appendParts(parts, m.shape.Parts, m.offset)
	}
	slices.SortFunc(parts, byOffset)
	if !withPadding {
		return parts
	}
	if padded := l.padded(parts); len(padded) <= abi.MaxParts {
		return padded
	}
	chunks := l.chunks(parts)
	l.regular = chunks != nil
	return chunks
}

var chunkKinds = [...]abi.Kind{abi.I64, abi.I32, abi.U16, abi.U8}

// padded returns leaves with integers for the bytes between and after them.
func (l *layout) padded(leaves []abi.Part) (parts []abi.Part) {
	for offset := int32(0); offset < l.Size && len(parts) <= abi.MaxParts; {
		end := l.Size
		if len(leaves) > 0 {
			end = leaves[0].Offset
		}
		if offset == end {
			parts, leaves = append(parts, leaves[0]), leaves[1:]
		} else {
			fits := slices.IndexFunc(chunkKinds[:], func(k abi.Kind) bool { return offset+k.Size() <= end })
			parts = append(parts, abi.Part{Offset: offset, Kind: chunkKinds[fits]})
		}
		offset += parts[len(parts)-1].Kind.Size()
	}
	return parts
}

// chunks covers every byte with integers, or returns nil if that takes too many.
// One that coincides with a part among typed takes that part's kind.
func (l *layout) chunks(typed []abi.Part) (parts []abi.Part) {
	offset := int32(0)
	for _, kind := range chunkKinds {
		for ; offset+kind.Size() <= l.Size; offset += kind.Size() {
			if len(parts) == abi.MaxParts {
				return nil
			}
			part := abi.Part{Offset: offset, Kind: kind}
			if i, found := slices.BinarySearchFunc(typed, part, byOffset); found && typed[i].Kind.Size() == kind.Size() {
				part = typed[i]
			}
			parts = append(parts, part)
		}
	}
	return parts
}

func appendParts(to, parts []abi.Part, offset int) []abi.Part {
	for _, part := range parts {
		to = append(to, abi.Part{Offset: part.Offset + int32(offset), Kind: part.Kind})
	}
	return to
}

func byOffset(a, b abi.Part) int { return int(a.Offset - b.Offset) }
