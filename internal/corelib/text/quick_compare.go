package text

import (
	"strings"
	"sync/atomic"

	"github.com/ilk/ilk/internal/collate"
	"github.com/ilk/ilk/internal/ilgen"
	"github.com/ilk/ilk/internal/native"
	"github.com/ilk/ilk/internal/types"
	"github.com/ilk/ilk/internal/vm"
)

// A crossing to Go costs more than most comparisons, so CompareString is IL that reads the collator's summaries of
// characters. It asks Go for a page of those when it first needs one, and for the answer if they do not give it.

const pageSize = 256

// A pageTable has the addresses of the pages of summaries that a collator has needed.
type pageTable struct {
	pages   [1 << 16 / pageSize]native.Addr
	handle  native.Addr
	options collate.Options
}

// summaryIL returns the summary of the unit at an address.
const summaryIL = `
	ldarg $table; ldarg $at; ldind.u2; ldc.i4 $pageSize; div.un; ldc.i4.8; mul; add; ldind.i; stloc $page
	ldloc $page; brtrue loaded
	ldarg $table; ldarg $at; call $addPage; stloc $page
	loaded: ldloc $page; ldarg $at; ldind.u1; ldc.i4.8; mul; add; ldind.i8; ret`

// readIL moves the position of the text X past the next unit that is not ignored, and leaves its summary, or 0 at the end.
const readIL = `
	readX: ldc.i8 0; stloc $XSummary; ldloc $XAt; ldloc $XEnd; bge.un doneX
	ldloc $pages; ldloc $XAt; call $summary; stloc $XSummary
	ldloc $XAt; ldc.i4.2; add; stloc $XAt
	ldloc $XSummary; conv.i4; ldc.i4 $unusual; and; brfalse doneX
	ldloc $XSummary; conv.i4; ldc.i4 $opaque; and; brtrue slow
	ldloc $XSummary; conv.i4; ldc.i4 $starts; and; brfalse aloneX
	ldloc $XAt; ldloc $XEnd; bge.un aloneX
	ldloc $pages; ldloc $XAt; call $summary; conv.i4; ldc.i4 $continues; and; brtrue slow
	aloneX: ldloc $XSummary; conv.i4; ldc.i4 $ignored; and; brtrue readX
	doneX:`

// startIL passes what the texts a and b have in common, up to a place where a comparison can start.
const startIL = `
	ldarg $handle; ldarg $options; ldc.i4 $allOptions; and; ldc.i4.8; mul; add; ldind.i; stloc $pages
	ldloc $pages; brtrue opened
	ldarg $handle; ldarg $options; call $addPageTable; stloc $pages
	opened: ldarg $a; stloc $aAt; ldarg $a; ldarg $aLength; conv.i; ldc.i4.2; mul; add; stloc $aEnd
	ldarg $b; stloc $bAt; ldarg $b; ldarg $bLength; conv.i; ldc.i4.2; mul; add; stloc $bEnd

	same: ldloc $aAt; ldloc $aEnd; bge.un differ; ldloc $bAt; ldloc $bEnd; bge.un differ
	ldloc $aAt; ldind.u2; ldloc $bAt; ldind.u2; bne.un differ
	ldloc $aAt; ldc.i4.2; add; stloc $aAt; ldloc $bAt; ldc.i4.2; add; stloc $bAt; br same

	back: ldloc $aAt; ldc.i4.2; sub; stloc $aAt; ldloc $bAt; ldc.i4.2; sub; stloc $bAt
	differ: ldloc $aAt; ldarg $a; beq next
	ldloc $aAt; ldloc $aEnd; bge.un second
	ldloc $pages; ldloc $aAt; call $summary; conv.i4; ldc.i4 $continues; and; brtrue back
	second: ldloc $bAt; ldloc $bEnd; bge.un next
	ldloc $pages; ldloc $bAt; call $summary; conv.i4; ldc.i4 $continues; and; brtrue back
	next:`

// decideIL compares the two summaries. The first difference of accent, or else of variant, decides if no letter does.
const decideIL = `
	ldloc $aSummary; ldloc $bSummary; xor; ldc.i4 $primaryShift; shr.un; brfalse tie
	ldloc $aSummary; ldloc $bSummary; cgt.un; ldc.i4.2; mul; ldc.i4.1; sub; ret

	tie: ldloc $aSummary; brfalse end
	ldloc $aAt; ldc.i4.2; sub; ldind.u2; ldloc $bAt; ldc.i4.2; sub; ldind.u2; beq next
	ldloc $aSummary; ldloc $bSummary; or; conv.i4; ldc.i4 $partial; and; brtrue slow
	ldloc $accents; brtrue next
	ldloc $aSummary; ldc.i4 $accentShift; shr.un; conv.u2; ldloc $bSummary; ldc.i4 $accentShift; shr.un; conv.u2; sub; stloc $accents
	ldloc $variants; brtrue next
	ldloc $aSummary; ldc.i4 $variantShift; shr.un; conv.u1; ldloc $bSummary; ldc.i4 $variantShift; shr.un; conv.u1; sub; stloc $variants
	br next

	end: ldloc $accents; brtrue sign; ldloc $variants; stloc $accents
	sign: ldloc $accents; ldc.i4.0; cgt; ldloc $accents; ldc.i4.0; clt; sub; ret

	slow: ldarg $handle; ldarg $a; ldarg $aLength; ldarg $b; ldarg $bLength; ldarg $options; call $compare; ret`

func bindQuickCompare(b *vm.Bindings) { b.IL("::"+prefix+"CompareString", writeCompare) }

func writeCompare(g *vm.Guest, m *types.Method, code *ilgen.Builder) {
	known, signature := &g.Loader.Known, g.Loader.NewSignature
	word := known.IntPtr

	var lookup ilgen.Builder
	lookup.Emit(summaryIL, ilgen.Named{
		"table": 0, "at": 1, "page": lookup.Local(word), "pageSize": pageSize,
		"addPage": g.NewFunc(m.Owner, "<AddPage>", signature(nil, word, word, word), addPage),
	})
	code.Emit(startIL+strings.ReplaceAll(readIL, "X", "a")+strings.ReplaceAll(readIL, "X", "b")+decideIL, ilgen.Named{
		"handle": 0, "a": 1, "aLength": 2, "b": 3, "bLength": 4, "options": 5,

		"aAt": code.Local(word), "aEnd": code.Local(word), "aSummary": code.Local(known.Int64),
		"bAt": code.Local(word), "bEnd": code.Local(word), "bSummary": code.Local(known.Int64),
		"pages": code.Local(word), "accents": code.Local(known.Int32), "variants": code.Local(known.Int32),

		"opaque": int(collate.Opaque), "ignored": int(collate.Ignored), "continues": int(collate.Continues), "starts": int(collate.Starts),
		"partial": int(collate.Partial), "unusual": int(collate.Opaque | collate.Ignored | collate.Starts), "allOptions": int(collate.AllOptions),
		"primaryShift": collate.PrimaryShift, "accentShift": collate.AccentShift, "variantShift": collate.VariantShift,

		"summary":      g.NewStub(m.Owner, "<Summary>", signature(nil, known.Int64, word, word), lookup.Body()),
		"addPageTable": g.NewFunc(m.Owner, "<AddPageTable>", signature(nil, word, word, known.Int32), addPageTable),
		"compare":      g.NewFunc(m.Owner, "<CompareString>", m.Sig(), compareString),
	})
}

// Threads that race to add a table or a page each make one, and the last stays.

func addPageTable(c *vm.Call) {
	table := vm.NewData[pageTable](c.Guest)
	table.handle, table.options = c.Addr(0), collate.Options(c.Int(1))&collate.AllOptions
	publish(c, &native.At[sortHandle](table.handle).pages[table.options], native.AddrOf(table))
}

func addPage(c *vm.Call) {
	table, number := native.At[pageTable](c.Addr(0)), *native.At[uint16](c.Addr(1))/pageSize
	page := vm.NewData[[pageSize]collate.Summary](c.Guest)
	cultureOf(c, table.handle).Collator(table.options).Summarize(page[:], number*pageSize)
	publish(c, &table.pages[number], native.AddrOf(page))
}

func publish(c *vm.Call, slot *native.Addr, filled native.Addr) {
	atomic.StoreUintptr((*uintptr)(slot), uintptr(filled))
	c.Return(filled)
}
