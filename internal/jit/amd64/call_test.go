package amd64_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/codeinfo"
	"github.com/ilk/ilk/internal/jit/ir"
	"github.com/ilk/ilk/internal/native"
	x64 "github.com/ilk/ilk/internal/target/amd64"
)

func hex(a native.Addr) string { return fmt.Sprintf("%#x", uintptr(a)) }

// signature has some words, and then perhaps a value in memory.
func signature(words int, memoryBytes int32) *abi.Call {
	params := slices.Repeat([]*abi.Shape{abi.I64.Shape()}, words)
	if memoryBytes != 0 {
		params = append(params, &abi.Shape{Size: memoryBytes, Align: 8})
	}
	return x64.Convention.NewCall(params, abi.I64.Shape())
}

func withParams(call *abi.Call) (f *ir.Func, b *ir.Block, params []*ir.Value) {
	f = &ir.Func{Call: call}
	b = f.NewBlock(nil)
	for i, l := range call.Args {
		params = append(params, b.Append(f.NewValue(ir.Param, l.Kind)))
		params[i].Int = int64(i)
	}
	return f, b, params
}

func load(f *ir.Func, b *ir.Block, address *ir.Value, offset int32) *ir.Value {
	v := b.Append(f.NewValue(ir.Load, abi.I64, address))
	v.Mem, v.Int = abi.I64, int64(offset)
	return v
}

// digester returns a hash of its words, and of the first and last of a value in memory.
func digester(call *abi.Call) *ir.Func {
	f, b, words := withParams(call)
	if last := len(words) - 1; call.Args[last].Memory != nil {
		words = append(words[:last:last], load(f, b, words[last], 0), load(f, b, words[last], call.Args[last].Memory.Size-8))
	}
	hash := f.Const(abi.I64, 0)
	for _, w := range words {
		hash = b.Append(f.NewValue(ir.Add, abi.I64, b.Append(f.NewValue(ir.Mul, abi.I64, hash, f.Const(abi.I64, 31))), w))
	}
	b.Append(f.NewValue(ir.Return, abi.Void, hash))
	return f
}

// forwarder passes on its own words, in another order, and returns what digester should make of them.
func forwarder(own *abi.Call, args []uint64, callee *ir.Callee, tail bool) (f *ir.Func, hash uint64) {
	f, b, params := withParams(own)
	words := len(params)
	if own.Args[words-1].Memory != nil {
		words--
	}
	var passed []*ir.Value
	for i, l := range callee.Call.Args {
		from := (words - i%words) % words
		if l.Memory == nil {
			passed, hash = append(passed, params[from]), hash*31+args[from]
			continue
		}
		value := f.SlotAddr(f.NewSlot(l.Memory), 0)
		first, last := uint64(5), uint64(6)
		if mine := own.Args[len(params)-1].Memory; mine != nil && mine.Size == l.Memory.Size {
			value, first, last = params[words], args[words], args[words]
		} else {
			b.Append(f.NewValue(ir.Store, abi.Void, value, f.Const(abi.I64, 5))).Mem = abi.I64
			store := b.Append(f.NewValue(ir.Store, abi.Void, value, f.Const(abi.I64, 6)))
			store.Mem, store.Int = abi.I64, int64(l.Memory.Size-8)
		}
		passed, hash = append(passed, value), (hash*31+first)*31+last
	}
	if callee.Dispatch == ir.Indirect {
		passed = append(passed, load(f, b, f.SymbolAddr(callee.Cell), 0))
	}
	if tail {
		b.Append(f.NewValue(ir.TailCall, abi.Void, passed...)).Aux = callee
		return f, hash
	}
	call := b.Append(f.NewValue(ir.Call, abi.Void, passed...))
	call.Aux = callee
	result := b.Append(f.NewValue(ir.Result, abi.I64, call))
	b.Append(f.NewValue(ir.Return, abi.Void, b.Append(f.NewValue(ir.Xor, abi.I64, result, params[words-1]))))
	return f, hash ^ args[words-1]
}

func TestAnySignatureCallsAnyOther(t *testing.T) {
	signatures := []*abi.Call{
		signature(1, 0), signature(8, 0), signature(9, 0), signature(13, 0), signature(30, 0),
		signature(2, 40), signature(11, 1000), signature(1, 70000),
	}
	eachPlace(t, func(m *machine, data native.Addr, tier string) {
		object, table, cell, dispatch := data, native.At[abi.MethodTable](data+64), data+512, data+1024
		object.Store(native.AddrOf(table))
		table.Virtuals, table.Dispatch = cell-3*8, dispatch
		// Two selectors share a bucket, so that the second needs the dispatch stub.
		first, second := abi.ServiceDispatch.With(9), abi.ServiceDispatch.With(9+native.DispatchBuckets)
		entries := native.Slice[native.DispatchEntry](dispatch, native.DispatchBuckets+1)
		for _, to := range signatures {
			target := m.compile(digester(to)).entry
			cell.Store(target)
			entries[9] = native.DispatchEntry{Selector: uint32(first), Next: int32((native.DispatchBuckets - 9) * abi.DispatchEntryBytes), Target: target}
			entries[native.DispatchBuckets] = native.DispatchEntry{Selector: uint32(second), Target: target}
			for _, callee := range []ir.Callee{
				{Dispatch: ir.Direct}, {Dispatch: ir.Indirect}, {Dispatch: ir.Virtual, Slot: 3},
				{Dispatch: ir.Selector, Selector: first}, {Dispatch: ir.Selector, Selector: second},
			} {
				callee.Call, callee.Cell = to, &codeinfo.Symbol{Kind: codeinfo.SymbolCell, Addr: cell}
				for _, from := range signatures {
					args := []uint64{uint64(object)}
					for i := 1; i < len(from.Args); i++ {
						args = append(args, uint64(i)*0x0123456789)
					}
					for _, tail := range []bool{false, true} {
						f, want := forwarder(from, args, &callee, tail)
						f.Optimized = tier != ""
						m.expectResult(m.start(m.compile(f), args...), want)
					}
				}
			}
		}
	})
}

func TestThunks(t *testing.T) {
	eachPlace(t, func(m *machine, cell native.Addr, _ string) {
		request := abi.ServiceCompile.With(0xFFFFFF)
		cell.Store(m.code.Copy(x64.AppendRequest(nil, request), 16))
		x := m.start(&method{call: signature(1, 0), entry: m.code.Copy(x64.AppendJumpThrough(nil, cell), 16)}, 42)
		if x.request() != request || x.PC != m.thread.Stubs.Return || x.Int[x64.IntArgRegs[0]] != 42 {
			m.Errorf("left with request %#x and return address %#x", x.request(), x.PC)
		}
	})
}

func TestSwitchAndLoop(t *testing.T) {
	m := newMachine(t)
	for targets, want := range map[string][]uint64{
		"one, join":                        {1, 9, 9},
		"one, two, join":                   {1, 2, 9},
		"two, join, one, two, join, one":   {2, 9, 1, 2, 9, 1, 1},
		"join, join, join, one, one, join": {9, 9, 9, 1, 1, 9},
	} {
		f := parse(t, `func (i32 -> i32)
entry:
  n = param i32 #0
  switch n -> %s
one:
  jump -> join
two:
  jump -> join
join:
  return 0`, targets)
		f.RemoveUnreachable()
		join := f.Blocks[len(f.Blocks)-1]
		phi := f.NewValue(ir.Phi, abi.I32)
		for _, pred := range join.Preds {
			phi.Args = append(phi.Args, f.Const(abi.I32, []int64{9, 1, 2}[slices.Index(f.Blocks, pred)]))
		}
		join.Values = nil
		join.Append(f.NewValue(ir.Return, abi.Void, join.Append(phi)))
		compiled := m.compile(f)
		for n, result := range want {
			m.expectResult(m.start(compiled, uint64(n)), result)
		}
		m.expectResult(m.start(compiled, 1<<32-1), want[len(want)-1])
	}
	fibonacci := m.compileText(`func (i32 -> i64) optimized
entry:
  n = param i32 #0
  jump -> loop
loop: from entry, loop weight 8
  a = phi i64 0L, b
  b = phi i64 1L, sum
  i = phi i32 n, left
  sum = add i64 a, b
  left = add i32 i, -1
  branch.ge left, 0 -> loop, done
done:
  return a`)
	m.expectResult(m.start(fibonacci, 50), 12586269025)
}
