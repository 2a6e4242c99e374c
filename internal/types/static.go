package types

import "github.com/ilk/ilk/internal/metadata"

// NewStatic makes a static field that has no metadata, for IL that the runtime writes.
func (l *Loader) NewStatic(name string, typ *Type) *Field {
	return l.newStatic(&Field{Owner: l.Known.Object, Name: name}, typ)
}

// NewReadOnly is NewStatic for a field that is set before any IL names it, and lasts as long as owner.
func (l *Loader) NewReadOnly(owner *Type, name string, typ *Type) *Field {
	return l.newStatic(&Field{Owner: owner, Name: name, Flags: metadata.FieldInitOnly}, typ)
}

func (l *Loader) newStatic(f *Field, typ *Type) *Field {
	f.Flags |= metadata.FieldStatic | metadata.FieldPublic
	f.typ.Store(typ)
	l.mu.Lock()
	defer l.mu.Unlock()
	l.numberField(f)
	return f
}
