package ptx_test

import (
	"encoding/binary"
	"slices"
	"strings"
	"testing"

	"github.com/ilk/ilk/internal/jit/ptx"
)

// A launch runs one kernel of Threads.cs.
type launch struct {
	loaded
	t *testing.T
	// readBack copies the buffers to their slices.
	readBack []func()
}

func prepare(t *testing.T, kernel string) *launch {
	program := open(t, "Threads.cs")
	return &launch{loaded: load(t, program, find(t, program, "Threads:"+kernel)...), t: t}
}

// span returns the parameter for a copy of values.
func span[T any](l *launch, values []T) []byte {
	size := binary.Size(values)
	address := l.Alloc(size)
	must := func(_ int, err error) {
		if err != nil {
			l.t.Fatal(err)
		}
	}
	must(binary.Encode(l.bytes(address, size), binary.LittleEndian, values))
	l.readBack = append(l.readBack, func() { must(binary.Decode(l.bytes(address, size), binary.LittleEndian, values)) })
	return binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(nil, address), uint64(len(values)))
}

func (l *launch) try(grid, block [3]int, params ...[]byte) *ptx.Fault {
	l.t.Helper()
	l.StackBytes = l.Entries[0].StackBytes
	if err := l.Launch(l.Entries[0].Name, grid, block, params); err != nil {
		l.t.Fatal(err)
	}
	for _, read := range l.readBack {
		read()
	}
	return l.takeFault()
}

func (l *launch) run(blocks, threads int, params ...[]byte) {
	l.t.Helper()
	if fault := l.try(line(blocks), line(threads), params...); fault != nil {
		l.t.Fatal(fault)
	}
}

func line(n int) [3]int { return [3]int{n, 1, 1} }

func sequence(n int, element func(i int32) int32) (values []int32) {
	for i := range int32(n) {
		values = append(values, element(i))
	}
	return values
}

func expect[T comparable](t *testing.T, got []T, want ...T) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("got  %v\nwant %v", got, want)
	}
}

func TestPtxasTakesKernels(t *testing.T) {
	program := open(t, "Threads.cs")
	assemble(t, load(t, program, find(t, program, "Indices Scan Join Reverse Shuffles Atomics Fails Recurses Wide Größe")...).Text)
}

func TestIndices(t *testing.T) {
	l, got := prepare(t, "Indices"), make([]int32, 10*12*6)
	if fault := l.try([3]int{2, 3, 2}, [3]int{5, 4, 3}, span(l, got)); fault != nil {
		t.Fatal(fault)
	}
	expect(t, got, sequence(len(got), func(i int32) int32 {
		x, y, z := i%10, i/10%12, i/120
		return (x%5+y%4*5+z%3*20)%32<<24 | z/3<<20 | y/4<<16 | x/5<<12 | z%3<<8 | y%4<<4 | x%5
	})...)
}

func TestCooperation(t *testing.T) {
	for _, test := range []struct {
		kernel                          string
		blocks, threads, length, shared int
		want                            func(i int32) int32
	}{
		{"Scan", 2, 64, 128, 256, func(i int32) int32 { return (i + i&^63) * (i&63 + 1) / 2 }},
		{"Join", 1, 64, 64, 256, func(i int32) int32 { return i | 1 }},
		{"Reverse", 1, 128, 45, 256, func(i int32) int32 { return 44 - i }},
		{"Shuffles", 1, 64, 64, 0, func(i int32) int32 {
			within := func(other int32) int32 { return map[bool]int32{true: other, false: i}[other>>5 == i>>5] }
			return i&32 | 3 | within(i-2)<<8 | within(i+3)<<16 | (i^5)<<24
		}},
	} {
		t.Run(test.kernel, func(t *testing.T) {
			l, values := prepare(t, test.kernel), sequence(test.length, func(i int32) int32 { return i })
			l.run(test.blocks, test.threads, span(l, values))
			expect(t, values, sequence(test.length, test.want)...)
			if e := l.Entries[0]; e.SharedBytes != test.shared || e.StackBytes != 0 {
				t.Errorf("got %d shared bytes and a stack of %d", e.SharedBytes, e.StackBytes)
			}
		})
	}
}

func TestAtomics(t *testing.T) {
	const blocks, threads, all = 2, 40, 80
	l := prepare(t, "Atomics")
	ints, longs, floats, doubles := []int32{6: -1, 8: 0}, make([]int64, 2), make([]float32, 3), make([]float64, 2)
	l.run(blocks, threads, span(l, ints), span(l, longs), span(l, floats), span(l, doubles))
	var squares int32
	for i := range int32(all) {
		squares ^= i * i
	}
	expect(t, ints, blocks*threads*(threads+1)/2, all, 5-(all-1), 5, 1<<20-1, squares, -16, 0, 2*all)
	expect(t, longs, all*(all-1)/2<<32, -(all-1)<<32)
	expect(t, floats, all/2, 2*(all-1), 2)
	expect(t, doubles, all*(all-1)/2, 3*all)
}

func TestFaultEndsOneThread(t *testing.T) {
	l, values := prepare(t, "Fails"), make([]int32, 128)
	fault := l.try(line(2), line(64), span(l, values))
	const spanOfInt = "System.Span`1[int]"
	want := "System.ArgumentOutOfRangeException in thread [6 0 0] of block [1 0 0]\n" +
		"  in " + spanOfInt + ":Slice(int):" + spanOfInt + ":this at IL_0009\n" +
		"  called from Threads:Tail(" + spanOfInt + ",int):int at IL_0003\n" +
		"  called from Threads:Outer(" + spanOfInt + ",int):int at IL_0002\n" +
		"  called from Threads:Fails(" + spanOfInt + ") at IL_0014"
	if fault == nil || fault.Error() != want || fault.Trace.User().Method.Name != "Tail" {
		t.Fatalf("got\n%v\nwant\n%s", fault, want)
	}
	finished := sequence(128, func(i int32) int32 { return 129 - i })
	finished[70] = 0
	expect(t, values, finished...)
}

func TestRecursionStaysWithinItsStack(t *testing.T) {
	l, shallow := prepare(t, "Recurses"), []int32{100, 0}
	l.run(1, 1, span(l, shallow))
	var want int32
	for range 100 {
		want = want*2%1001 + 1
	}
	expect(t, shallow, 100, want)
	if fault := l.try(line(1), line(1), span(l, []int32{-1, 0})); fault == nil || fault.Exception != "System.StackOverflowException" || l.StackBytes == 0 {
		t.Errorf("got %v with a stack of %d bytes", fault, l.StackBytes)
	}
}

func TestAccessesNameTheirSpaceAndAreWide(t *testing.T) {
	for kernel, counts := range map[string]map[string]int{
		"Wide":    {"ld.global.v4.f32": 2, "st.global.v4.f32": 1, "ld.global": 2, "mul.wide": 1, "cvta.global": 0, ".local": 0},
		"Reverse": {"st.shared.u16": 1, "ld.shared.s16": 1, "ld.global.u32": 1, "cvta.shared": 0, "barrier.sync": 1},
	} {
		text := prepare(t, kernel).Text
		for instruction, want := range counts {
			if got := strings.Count(text, instruction); got != want {
				t.Errorf("%s has %d of %s, want %d\n%s", kernel, got, instruction, want, text)
			}
		}
	}
}

func TestParamsAreLaidOutAsInC(t *testing.T) {
	expect(t, prepare(t, "Wide").Entries[0].Params, ptx.Param{Size: 4, Align: 4}, ptx.Param{Offset: 8, Size: 16, Align: 8}, ptx.Param{Offset: 24, Size: 16, Align: 8})
}
