package metadata

import (
	"hash/maphash"
	"strings"
	"sync"
)

// A typeIndex is a chained hash table of an image's TypeDef and ExportedType rows, by simple name.
// Entries are numbered from 1: first the TypeDef rows, then the ExportedType rows.
type typeIndex struct {
	once  sync.Once
	err   error
	seed  maphash.Seed
	heads []uint32
	next  []uint32
}

func (x *typeIndex) head(name string) *uint32 {
	return &x.heads[uint32(maphash.String(x.seed, name))%uint32(len(x.heads))]
}

func (x *typeIndex) build(img *Image) (err error) {
	defer Catch(&err)
	defs := img.Rows(TableTypeDef)
	count := defs + img.Rows(TableExportedType)
	x.seed, x.heads, x.next = maphash.MakeSeed(), make([]uint32, count+1), make([]uint32, count+1)
	for entry := count; entry > 0; entry-- { // backward, so that chains list earlier rows first
		var head *uint32
		if entry <= defs {
			head = x.head(img.row(TableTypeDef, entry).string(1))
		} else {
			head = x.head(img.row(TableExportedType, entry-defs).string(2))
		}
		x.next[entry], *head = *head, entry
	}
	return nil
}

// JoinName returns a type's qualified name.
func JoinName(namespace, name string) string {
	if namespace == "" {
		return name
	}
	return namespace + "." + name
}

// SplitName divides a type's qualified name at its last dot. Of two dots there, the name keeps one.
func SplitName(qualified string) (namespace, name string) {
	dot := strings.LastIndexByte(qualified, '.')
	if dot <= 0 {
		return "", qualified
	}
	if qualified[dot-1] == '.' {
		dot--
	}
	return qualified[:dot], qualified[dot+1:]
}

// FindType returns the top-level TypeDef or ExportedType with a name, or 0.
// The first search of an image builds an index.
func (img *Image) FindType(namespace, name string) Token { return img.FindNested(0, namespace, name) }

// FindNested is FindType for the types nested directly in a TypeDef or ExportedType.
func (img *Image) FindNested(enclosing Token, namespace, name string) Token {
	if img.dynamic != nil {
		return img.dynamic.findType(typeKey{enclosing, namespace, name})
	}
	x := &img.typeIndex
	x.once.Do(func() { x.err = x.build(img) })
	if x.err != nil {
		panic(x.err)
	}
	defs := img.Rows(TableTypeDef)
	for entry := *x.head(name); entry != 0; entry = x.next[entry] {
		tok := MakeToken(TableTypeDef, entry)
		if entry > defs {
			tok = MakeToken(TableExportedType, entry-defs)
		}
		if ns, n := img.TypeName(tok); n == name && ns == namespace && img.Enclosing(tok) == enclosing {
			return tok
		}
	}
	return 0
}

// Enclosing returns the row of the same table that a TypeDef, TypeRef or ExportedType is nested in, or 0.
func (img *Image) Enclosing(tok Token) Token {
	var outer Token
	switch tok.Table() {
	case TableTypeDef:
		outer = MakeToken(TableTypeDef, img.EnclosingClass(tok.RID()))
	case TableTypeRef:
		outer = img.row(TableTypeRef, tok.RID()).token(0, ResolutionScope)
	case TableExportedType:
		outer = img.row(TableExportedType, tok.RID()).token(4, Implementation)
	}
	if outer.IsNil() || outer.Table() != tok.Table() {
		return 0
	}
	return outer
}
