package importer

import (
	"github.com/ilk/ilk/internal/cil"
	"github.com/ilk/ilk/internal/types"
)

// denies throws, ending the block, if the code may not use the member that in names.
// As on .NET, the instructions before it still run.
func (im *Importer) denies(in cil.Inst, member any) bool {
	switch in.Op {
	case cil.Jmp, cil.Ldobj, cil.Stobj, cil.Cpobj, cil.Initobj, cil.Sizeof, cil.Ldelem, cil.Ldelema, cil.Stelem, cil.Refanyval:
		return false
	}
	denial := im.body.Denial(in.Token(), member)
	if denial != nil {
		im.requireInstance()
		_, name := denial.Kind.Exception()
		im.throwNew(name, denial.Message)
	}
	return denial != nil
}

// requireInstance comes before code that throws a message with the names of types, which a template lacks.
func (im *Importer) requireInstance() {
	if im.method.IsVague() {
		panic(types.NoTemplate("a message may name one"))
	}
}
