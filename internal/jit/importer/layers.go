package importer

import (
	"github.com/ilk/ilk/internal/cil"
	"github.com/ilk/ilk/internal/codeinfo"
	"github.com/ilk/ilk/internal/jit/ir"
	"github.com/ilk/ilk/internal/jit/profile"
	"github.com/ilk/ilk/internal/types"
)

// The Importer is built in layers. Each embeds the one before, and so cannot see those after it.
// Each also embeds its state for the current unit, which begin replaces.

// A reader decodes IL, resolves its tokens and finds what holds for a whole body. It emits nothing.
type reader struct {
	f        *ir.Func
	rt       Runtime
	loader   *types.Loader
	opts     Options
	symbols  map[*types.Type]*codeinfo.Symbol
	liveness map[*types.Body][]variableSet
	decoded  []cil.Inst // the storage of findLiveness
	source
}

type source struct {
	method  *types.Method
	sig     *types.Signature
	numArgs int
	body    *types.Body
	code    []byte
	pos     ir.Pos
	survey
}

// An emitter adds values to one block: it keeps the evaluation stack, converts, computes and accesses memory.
type emitter struct {
	reader
	facts      factTable // kept only when optimizing
	valueLists arena[*ir.Value]
	// collectible is set if the method can be unloaded. So can the objects that it names, and a store of one needs the barrier.
	collectible bool
	// alignments has, for a device, what is known of the addresses of fields.
	alignments map[*ir.Value]int32
	// helpers does the little for which the runtime must be called.
	helpers interface {
		callHelper(h Helper, args ...*ir.Value) *ir.Value
	}
	cursor
}

type cursor struct {
	block  *ir.Block // where values go; nil once control has left
	stack  []operand
	prefix prefixes
	// borrows is set once any operand has been left in memory that may change.
	borrows bool
}

// A grapher makes the blocks and the exception regions, and carries the stack along the edges between them.
type grapher struct {
	emitter
	stacks arena[operand]
	// widened holds the kinds that joins turned out to need, for the next attempt.
	widened []widening
	outline
}

type outline struct {
	blocks  []ilBlock
	edges   []edge
	reached []int // indexes in blocks
	pending int   // those reached from here on wait to be imported, and are in order
	layout  layout

	clauses []clause
	zones   []zone // by start, outer first
	// leaving has the clauses whose finally may have gained an end or a target.
	leaving []*clause
	// outer protects the whole body: the region of the inlined call, or the
	// one that releases a synchronized method's monitor.
	outer   *ir.Region
	monitor *ir.Slot

	current *ilBlock
	next    int // the offset of the next instruction
	// initialized is the type whose initializer the current block last ran.
	initialized *types.Type
}

// A framer knows the variables and the profile. It captures frame states, makes traps, and judges what is worth inlining.
type framer struct {
	grapher
	activations   arena[activation]
	variableLists arena[variable]
	capturer      capturer
	// informed is set if the method being compiled has a profile, so that weights mean something.
	informed bool
	// speculating is set while traps can be made. That ends when the optimizer
	// takes over, for a frame state finds the variables in their slots.
	speculating bool
	frame
}

type frame struct {
	site       *site      // nil unless the body is being inlined
	vars       []variable // arguments, locals, then the result buffer's address
	pausedVars []variable
	tooLarge   bool // to leave the baseline tier
	loops      loopCounting
	profile    *profile.Profile // or nil
	// perCount is the weight that one count in the profile stands for.
	perCount float32
}
