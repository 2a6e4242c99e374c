package amd64_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/native"
)

// text returns the instructions on one line.
func (f *method) text() string {
	var lines []string
	for _, b := range f.listing.Blocks {
		for _, in := range b.Instructions {
			lines = append(lines, in.Mnemonic+" "+in.Operands)
		}
	}
	return strings.Join(lines, "; ")
}

func (m *machine) expectCount(f *method, text string, want int) {
	m.Helper()
	if got := strings.Count(f.text(), text); got != want {
		m.Errorf("%d of %q, want %d, in\n%v", got, text, want, f.listing)
	}
}

func TestStaticsAreReachedByDistance(t *testing.T) {
	m := newMachine(t)
	at := m.data.Alloc(16, 8)
	if !native.NearCode(at) {
		t.Skip("code and data lie far apart")
	}
	at.Add(8).Store(42)
	f := m.compileText("func (-> i64)\nentry:\n x = load.i64 i64 static(\"S\", %#x) #8\n return x", at)
	if len(f.Distances()) != 1 {
		t.Errorf("relocations %+v", f.Relocations)
	}
	m.expectResult(m.start(f), 42)
}

func TestPrologClearsEachWordOnce(t *testing.T) {
	m := newMachine(t)
	dirty := m.compileText(`func (i64) optimized
slot s memory(64, 8){} exposed
entry:
  n = param i64 #0
  store.i64 &s, n #40
  store.i64 &s, n #48
  store.i64 &s, n #56
  return`)
	m.start(dirty, 1<<64-1)
	f := m.compileText(`func (ref -> i64) optimized
slot count i32 exposed
slot local ref exposed
slot argument ref exposed
entry:
  o = param ref #0
  store.ref &argument, o
  store.ref &local, null
  poll
  store.i32 &count, 0
  a = load.i64 i64 &local
  c = load.i32 i32 &count
  w = extendu i64 c
  sum = add i64 a, w
  return sum`)
	m.expectCount(f, "ptr [rbp-0x10], xmm15", 1)
	m.expectCount(f, "], 0", 0)
	m.expectResult(m.start(f, 0), 0)
}

func TestBusiestSlotsAreNearest(t *testing.T) {
	m := newMachine(t)
	text, body := "func (i64 -> i64)\n", ""
	for i := range 64 {
		text, body = text+fmt.Sprintf("slot s%d i64\n", i), body+fmt.Sprintf(" store.i64 &s%d, n\n", i)
	}
	f := m.compileText("%sentry:\n n = param i64 #0\n%s x = load.i64 i64 &s40\n return x", text, body)
	m.expectCount(f, "mov rax, qword ptr [rbp-0x08]", 1)
	m.expectCount(f, "[rsp", 16)
	m.expectResult(m.start(f, 7), 7)
}

func TestSlowPathsStayInReachOfShortJumps(t *testing.T) {
	m := newMachine(t)
	f := m.compileText(`func (i64 -> i64)
slot s i64
entry:
  n = param i64 #0
  poll
  branch.eq n, 0L -> long, short
short:
  return n
long:
%s return 1L`, strings.Join(slices.Repeat([]string{" store.i64 &s, 1L\n"}, 30), ""))
	m.expectCount(f, "jb SHORT", 1)
	m.thread.StackLimit = m.top
	m.expectRequest(m.start(f, 5), abi.ServicePoll.With(0))
	m.expectResult(m.resume(f), 5)
}
