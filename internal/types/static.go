package types

import "github.com/ilk/ilk/internal/metadata"

// NewStatic makes a static field that has no metadata, for IL that the runtime writes.
func (l *Loader) NewStatic(name string, typ *Type) *Field {
	f := &Field{Owner: l.Known.Object, Name: name, Flags: metadata.FieldStatic | metadata.FieldPublic}
	f.typ.Store(typ)
	l.mu.Lock()
	defer l.mu.Unlock()
	l.numberField(f)
	return f
}
