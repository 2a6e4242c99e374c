package ptx

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/jit/ir"
)

func (s *selector) selectTerminator(b, next *ir.Block) {
	for i, succ := range b.Succs {
		if slices.Index(b.Succs, succ) == i {
			s.feedPhis(b, succ)
		}
	}
	switch v := b.Last(); v.Op {
	case ir.Jump:
		s.jump(b.Succs[0], next)
	case ir.Branch:
		p, yes, no := s.compare(v.Cond, v.Args[0], v.Args[1]), b.Succs[0], b.Succs[1]
		if yes == next {
			s.emitIf(p, "bra", named(blockLabel(no))).negated = true
			return
		}
		s.emitIf(p, "bra", named(blockLabel(yes)))
		s.jump(no, next)
	case ir.Switch:
		s.search(s.of(v.Args[0]), b.Succs, 0, next)
	case ir.Return:
		s.selectReturn(v)
	case ir.Unreachable:
		if lastEffect(b).Op != ir.Intrinsic {
			s.emit("exit")
		}
	default:
		panic("no instruction for " + v.Op.String())
	}
}

func (s *selector) jump(to, next *ir.Block) {
	if to != next {
		s.emit("bra", named(blockLabel(to)))
	}
}

// search goes to one of targets, which are those from index first on, by halving them.
func (s *selector) search(index operand, targets []*ir.Block, first int, next *ir.Block) {
	if !slices.ContainsFunc(targets, func(b *ir.Block) bool { return b != targets[0] }) {
		s.jump(targets[0], next)
		return
	}
	half, upper := len(targets)/2, s.newLabel()
	s.emitIf(s.compute("setp.ge.u32", index, number(int64(first+half))), "bra", named(upper))
	s.search(index, targets[:half], first, nil)
	s.label(upper)
	s.search(index, targets[half:], first+half, next)
}

// feedPhis may run for an edge that is then not taken, for it writes only what the phis read.
func (s *selector) feedPhis(from, to *ir.Block) {
	for _, phi := range to.Phis() {
		a := phi.Args[to.PredIndex(from)]
		s.eachPhiRegister(phi, func(r role, i int) {
			if incoming := s.regsFor(role{phi, r.specific, true})[i]; r.specific {
				s.move(incoming, s.specific(a))
			} else {
				s.move(incoming, s.words(a)[i])
			}
		})
	}
}

func (s *selector) eachPhiRegister(phi *ir.Value, do func(r role, i int)) {
	for i := range s.regsFor(role{value: phi}) {
		do(role{value: phi}, i)
	}
	if s.factOf(phi).space.isSpecific() {
		do(role{value: phi, specific: true}, 0)
	}
}

func (s *selector) faultIf(p operand, exception string, pos ir.Pos) {
	s.emitIf(p, "bra", s.faultLabel(exception, pos))
}

// faultLabel returns where to go to report a failure.
func (s *selector) faultLabel(exception string, pos ir.Pos) operand {
	c, trace := s.module, traceOf(s.f, pos)
	known := slices.IndexFunc(s.faults, func(i int) bool { return c.sites[i].Exception == exception && slices.Equal(c.sites[i].Trace, trace) })
	if known < 0 {
		known, s.faults = len(s.faults), append(s.faults, len(c.sites))
		c.sites = append(c.sites, site{Site{exception, trace}, s.function})
	}
	return named(siteLabel(s.faults[known]))
}

func siteLabel(index int) string { return "$fault" + strconv.Itoa(index+1) }

// reporterName is the function that fills in the record, given the number of a fault.
// A trap would be shorter, but the driver answers one by destroying the whole context.
const reporterName = "ilk_report"

// reportFaults ends the function with a call for each fault. If their paths joined, the
// driver would make the join a place where a warp reconverges, at a cost in every loop.
func (s *selector) reportFaults() {
	for _, index := range s.faults {
		s.label(siteLabel(index))
		s.emit("CallStart")
		which := s.declare("$which", s.method.Owner.Loader().Known.Int32)
		s.store(which.place, abi.I32, number(int64(index+1)))
		s.emit("call", named(reporterName), which.address)
		s.emit("CallEnd")
		s.emit("exit")
	}
}

func printReporter(out *strings.Builder) {
	var c code
	which := c.compute("ld.param.u32", named(paramName(0)))
	earlier := c.compute("atom.global.cas.b32", named(FaultName), number(0), which)
	c.emitIf(c.compute("setp.ne.u32", earlier, number(0)), "exit")
	for i, register := range [...]string{"ctaid.x", "ctaid.y", "ctaid.z", "tid.x", "tid.y", "tid.z"} {
		c.emit("st.global.u32", operand{text: FaultName, offset: int64(4 + 4*i)}, c.compute("Read."+register))
	}
	c.emit("exit")
	fmt.Fprintf(out, "\n.func %s(.param .b32 %s)\n{\n", reporterName, paramName(0))
	c.print(out)
	out.WriteString("}\n")
}
