package importer

import "github.com/ilk/ilk/internal/cil"

// denies throws, ending the block, if the code may not use the member that in names.
// As on .NET, the instructions before it still run.
func (im *Importer) denies(in cil.Inst, member any) bool {
	switch in.Op {
	case cil.Jmp, cil.Ldobj, cil.Stobj, cil.Cpobj, cil.Initobj, cil.Sizeof, cil.Ldelem, cil.Ldelema, cil.Stelem, cil.Refanyval:
		return false
	}
	denial := im.body.Denial(in.Token(), member)
	if denial != nil {
		_, name := denial.Kind.Exception()
		im.throwNew(name, denial.Message)
	}
	return denial != nil
}
