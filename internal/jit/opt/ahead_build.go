package opt

import (
	"slices"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/jit/ir"
)

// minAheadTurns is how long the latest run or batch must have been for a new batch to begin.
// A profile cannot tell, since the runs that it saw may be nothing like the later ones.
const minAheadTurns = 24

// A batch is being built. Its rows lie in the frame, and have a lane for each run.
//
//	enter:   if a batch has runs left: to resume if the next has these inputs, else to the loop
//	         if the latest run or batch was short: to the loop
//	         forecast the inputs of a new batch
//	resume:  to done, if this run has stopped
//	body:    do a turn in every lane; again, unless that was the last for some run
//	         keep the state that those runs had before it; to resume
//	done:    to the loop, with the state that was kept
type batch struct {
	ir.Builder
	*aheadPlan
	at ir.Appender

	// lane is the offset in a row of the next run's, and turns counts those since the batch, or a run without one, began.
	lane, turns local
	// These are the addresses of rows. A mask has the runs that go on; the others are by input, and by the loop's phi.
	going            *ir.Value
	given, now, kept map[*ir.Value]*ir.Value
}

func (o *Optimizer) buildBatch(p *aheadPlan) {
	b := &batch{aheadPlan: p, at: ir.Appender{Func: o.f, Pos: p.pos}}
	b.Builder = ir.Builder{Func: o.f, Emitter: &b.at}
	b.going, b.given, b.now, b.kept = b.newRow(), b.newRows(p.inputs), b.newRows(p.Header.Phis()), b.newRows(p.Header.Phis())
	rows := len(o.f.Slots)
	b.lane, b.turns = newLocal(b.Func, abi.I64), newLocal(b.Func, abi.I32)
	b.atEndOf(p.graph.Idom(p.outer.Header), func() {
		b.lane.set(b.Builder, b.rowBytes())
		b.turns.set(b.Builder, b.Int32(0))
	})

	before := o.enter(&p.simpleLoop).block
	join := o.f.SplitEdge(before, 0)
	before.RemoveEdge(0)
	before.Values, b.at.Block = before.Values[:0], before
	starts := map[*ir.Value]local{}
	for _, phi := range p.Header.Phis() {
		starts[phi] = newLocal(b.Func, phi.Type)
		starts[phi].set(b.Builder, phi.Args[p.entry])
	}
	b.resume(b.enter(join))
	for _, phi := range p.Header.Phis() {
		starts[phi].set(b.Builder, b.loadLane(b.kept[phi], phi.Type))
	}
	b.lane.set(b.Builder, b.Binary(ir.Add, b.lane.get(b.Builder), b.Int64(int64(p.laneBytes))))
	b.jump(join)
	b.atEndOf(join, func() {
		for _, phi := range p.Header.Phis() {
			phi.Args[p.entry] = starts[phi].get(b.Builder)
		}
	})
	b.atEndOf(p.Header, b.countTurn)
	o.graphChanged()
	o.promote()
	o.f.Slots = o.f.Slots[:rows]
}

func (b *batch) rowBytes() *ir.Value { return b.Int64(int64(b.vectors) * int64(abi.V256.Size())) }

func (b *batch) newRow() *ir.Value {
	slot := b.Func.NewSlot(&abi.Shape{Size: int32(b.rowBytes().Int), Align: abi.V128.Size()})
	slot.Exposed, slot.Note = true, "lanes of a batch"
	return b.Func.SlotAddr(slot, 0)
}

func (b *batch) newRows(values []*ir.Value) map[*ir.Value]*ir.Value {
	rows := map[*ir.Value]*ir.Value{}
	for _, v := range values {
		rows[v] = b.newRow()
	}
	return rows
}

func (b *batch) atEndOf(block *ir.Block, emit func()) {
	last := pop(&block.Values)
	b.at.Block = block
	emit()
	block.Append(last)
}

func (b *batch) newBlock() *ir.Block { return b.Func.NewBlock(b.Header.Region) }

func (b *batch) jump(to *ir.Block) {
	b.Op(ir.Jump, abi.Void)
	b.at.Block.Link(to)
}

// leaveIf goes to a block if x cond y, with the given odds, and otherwise goes on in a new one.
func (b *batch) leaveIf(x *ir.Value, cond ir.Cond, y *ir.Value, odds int64, to *ir.Block) {
	from, next := b.at.Block, b.newBlock()
	b.Test(ir.Branch, abi.Void, cond, x, y).Int = odds
	from.Link(to)
	from.Link(next)
	b.at.Block = next
}

func (b *batch) countTurn() {
	b.turns.set(b.Builder, b.Binary(ir.Add, b.turns.get(b.Builder), b.Int32(1)))
}

func (b *batch) loadLane(row *ir.Value, kind abi.Kind) *ir.Value {
	return b.Load(kind, b.Displace(row, b.lane.get(b.Builder)), 0, 0)
}

// storeLane fills a lane. One of 64 bits has two copies of a value of 32, which operations then keep alike.
func (b *batch) storeLane(row *ir.Value, run int, v *ir.Value) {
	for at := int32(0); at < b.laneBytes; at += v.Type.Size() {
		b.Store(v.Type, row, int64(int32(run)*b.laneBytes+at), 0, v)
	}
}

func (b *batch) loadVector(row *ir.Value, i int) *ir.Value {
	return b.Load(abi.V256, row, int64(i)*int64(abi.V256.Size()), 0)
}

func (b *batch) storeVector(row *ir.Value, i int, v *ir.Value) {
	b.Store(abi.V256, row, int64(i)*int64(abi.V256.Size()), 0, v)
}

// enter returns the block that it leads to if a batch has this run.
func (b *batch) enter(loop *ir.Block) (resume *ir.Block) {
	const even, rarely = ir.Certain / 2, ir.Certain / 32
	resume, fresh, alone := b.newBlock(), b.newBlock(), b.newBlock()
	b.leaveIf(b.lane.get(b.Builder), ir.Equal, b.rowBytes(), even, fresh)
	for _, v := range b.inputs {
		kind, bits := ir.IntegerOfSize(v.Type.Size()), v
		if v.Type.IsFloat() {
			bits = b.Op(ir.Bitcast, kind, v)
		}
		b.leaveIf(b.loadLane(b.given[v], kind), ir.NotEqual, bits, rarely, alone)
	}
	b.jump(resume)

	b.at.Block = fresh
	b.leaveIf(b.turns.get(b.Builder), ir.Below, b.Int32(minAheadTurns), even, alone)
	b.begin()
	b.jump(resume)

	b.at.Block = alone
	b.lane.set(b.Builder, b.rowBytes())
	b.turns.set(b.Builder, b.Int32(0))
	b.jump(loop)
	return resume
}

// begin fills the rows of a new batch.
func (b *batch) begin() {
	known := map[*ir.Value]*ir.Value{}
	for _, v := range slices.Concat(b.inputs, b.outer.Header.Phis()) {
		known[v] = v
	}
	for run := range b.runs() {
		for _, v := range b.inputs {
			b.storeLane(b.given[v], run, b.foresee(v, known))
		}
		next := map[*ir.Value]*ir.Value{}
		for _, v := range b.forecast {
			if isPhi(v) && v.Block == b.outer.Header {
				next[v] = b.foresee(b.sources[v], known)
			}
		}
		known = next
	}
	for i := range b.vectors {
		t := b.newTurn(i)
		for _, phi := range b.Header.Phis() {
			b.storeVector(b.now[phi], i, t.vector(phi.Args[b.entry]))
		}
		b.storeVector(b.going, i, t.all)
	}
	b.lane.set(b.Builder, b.Int64(0))
	b.turns.set(b.Builder, b.Int32(0))
}

// foresee computes v for the turn of the outer loop whose phis are known.
func (b *batch) foresee(v *ir.Value, known map[*ir.Value]*ir.Value) *ir.Value {
	if !slices.Contains(b.forecast, v) {
		return v
	}
	if known[v] == nil && isPhi(v) {
		return b.foresee(b.sources[v], known)
	}
	if known[v] == nil {
		twin := b.Func.NewValue(v.Op, v.Type)
		twin.Mem, twin.Cond, twin.Int = v.Mem, v.Cond, v.Int
		for _, a := range v.Args {
			twin.Args = append(twin.Args, b.foresee(a, known))
		}
		known[v] = b.Emit(twin)
	}
	return known[v]
}

// resume goes on with the batch until the present run has stopped.
func (b *batch) resume(start *ir.Block) {
	done, body := b.newBlock(), b.newBlock()
	b.at.Block = start
	b.leaveIf(b.loadLane(b.going, abi.I32), ir.Equal, b.Int32(0), ir.Certain/2, done)
	turns := make([]*batchTurn, b.vectors)
	for i := range turns {
		turns[i] = b.newTurn(i)
		turns[i].prepare()
	}
	b.jump(body)

	b.at.Block = body
	for _, block := range b.Blocks {
		if poll := firstPoll(block); poll != nil && len(body.Values) == 0 {
			body.Region = block.Region
			b.Op(ir.Poll, abi.Void)
		}
	}
	b.countTurn()
	masks := turns[0].masks
	stopped := turns[0].run()
	for _, t := range turns[1:] {
		stopped = masks.Apply(ir.VecOr, stopped, t.run())
	}
	b.leaveIf(masks.Signs(stopped), ir.Equal, b.Int32(0), ir.Certain-ir.Certain/minAheadTurns, body)
	for _, t := range turns {
		t.keep()
	}
	b.jump(start)
	b.at.Block = done
}
