package ptx

import (
	"slices"

	"github.com/ilk/ilk/internal/cil"
	"github.com/ilk/ilk/internal/types"
)

// Initializer implements importer.Device. A device has no statics, so it works such a value out
// wherever it is read, by the field's own part of the type's initializer. That mostly folds to a constant.
func (d *device) Initializer(f *types.Field) *types.Method {
	m, known := d.initializers[f]
	if !known {
		if body := d.initializerOf(f); body != nil {
			loader := f.Owner.Loader()
			m = loader.NewMethod(f.Owner, f.Name, loader.NewSignature(nil, f.Type()), body)
		}
		d.initializers[f] = m
	}
	return m
}

// initializerOf finds the IL between the store of the field before f and its own. Only where a type has no
// static constructor of the programmer's does each such part stand alone.
func (d *device) initializerOf(f *types.Field) *types.Body {
	t := f.Owner
	if !f.IsInitOnly() || f.IsThreadStatic() || f.HasRVA() || holdsObjects(f.Type()) && !f.Type().IsDelegate() ||
		t.Initializer() == nil || !t.BeforeFieldInit() {
		return nil
	}
	whole := d.Runtime.Body(t.Initializer())
	if whole == nil || len(whole.Clauses) > 0 {
		return nil
	}
	var stored []*types.Field
	start, readsAhead := 0, false
	for in := (cil.Inst{}); in.Next < len(whole.Code); {
		var err error
		if in, err = cil.Decode(whole.Code, in.Next); err != nil {
			return nil
		}
		if in.Op != cil.Stsfld && in.Op != cil.Ldsfld && in.Op != cil.Ldsflda {
			continue
		}
		switch field := whole.Tokens.Field(in.Token()); {
		case field.Owner != t:
		case in.Op != cil.Stsfld:
			readsAhead = readsAhead || !slices.Contains(stored, field)
		case field != f:
			stored, start, readsAhead = append(stored, field), in.Next, false
		case !readsAhead:
			part := *whole
			part.Code = append(slices.Clone(whole.Code[start:in.Offset]), byte(cil.Ret))
			return &part
		}
	}
	return nil
}
