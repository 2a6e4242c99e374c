package binding

import (
	"context"
	"errors"
	"iter"
	"math/big"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/ilk/ilk/internal/plain"
)

type (
	object  struct{ handle plain.Handle }
	decimal string
	tree    []tree
	nothing struct{}
)

type everything struct {
	Flat struct {
		B bool
		I int8
		U uint16
		F float32
		S string
	}
	When    time.Time
	Large   *big.Int
	Any     any
	Keys    map[any]decimal
	Set     map[int]struct{}
	Pair    [2]bool
	Tree    tree
	Next    *everything
	Object  *object
	Call    func(int) (string, error)
	Seq     iter.Seq[uint32]
	Stream  iter.Seq2[int, error]
	Nothing []nothing
}

// A liar answers every call with the same data, and counts what becomes of its handles.
type liar struct {
	data  []byte
	owned map[plain.Handle]int
}

func (l *liar) Call(_ context.Context, _, out *plain.Message) error {
	out.Data, out.Handles = append(out.Data, l.data...), append(out.Handles, 1, 2)
	return nil
}

func (l *liar) Release(h plain.Handle) { l.owned[h]++ }
func (*liar) Drop(any)                 {}

func (*liar) Unwrap(o any) (plain.Handle, error) { return o.(*object).handle, nil }

func (l *liar) Wrap(h plain.Handle) any {
	l.owned[h]++
	return &object{h}
}

var testTypes, _ = NewTypes(reflect.TypeFor[*object](), reflect.TypeFor[decimal](), nil)

func lying(data []byte) (*Host, *liar) {
	l := &liar{data, map[plain.Handle]int{}}
	return NewHost(l, testTypes), l
}

// FuzzAnswers holds that no answer makes the host panic, lose a handle, or own one twice.
func FuzzAnswers(f *testing.F) {
	const beforeAny = 4 + 12 + 16 + 1
	f.Add(slices.Concat(make([]byte, beforeAny), []byte{byte(plain.Null), 0}, make([]byte, 8), []byte{3, 0, 0, 0}, make([]byte, 27)))
	f.Add([]byte{0, 0, 0, 0, byte(plain.Map), byte(plain.Any), 2, 0, 0, 0, byte(plain.Slice), byte(plain.Object), 2, 0, 0, 0, 1, 0, 0, 0, byte(plain.Null), 0})
	f.Add([]byte{1, 0, 0, 0, 1, 2, 3, 4, 5, 6, 7, 8, 2, 0, 0, 0, 2, 0, 0, 0, 9, 0, 0, 0, 0})
	f.Fuzz(func(t *testing.T, data []byte) {
		ctx := t.Context()
		for _, use := range []func(h *Host) error{
			func(h *Host) error { return h.Call(ctx, Target{}, new(everything)) },
			func(h *Host) error { return h.Call(ctx, Target{}, new(any), new(int), []byte{0}, nil, [1]int{}) },
			func(h *Host) error {
				_, serve, _ := h.Export(func(*everything, []int16, any) {})
				return serve(ctx, &plain.Message{Data: data, Handles: []plain.Handle{1, 2}}, new(plain.Message))
			},
		} {
			h, l := lying(data)
			_ = use(h) // most are errors
			if l.owned[1] != 1 || l.owned[2] != 1 {
				t.Fatalf("the handles were taken or released %v times", l.owned)
			}
		}
	})
}

func TestClaimedCountsAllocateLittle(t *testing.T) {
	const size = 1 << 16
	var m plain.Message
	m.AppendNil()
	for len(m.Data) < size {
		m.AppendCount(size / 8) // each level claims what only one could have
	}
	h, _ := lying(m.Data)
	for _, result := range []any{new(tree), new([][4096]byte)} {
		var err error
		used := allocatedBy(func() { err = h.Call(t.Context(), Target{}, result) })
		if !errors.Is(err, errMalformed) || used > 100*size {
			t.Errorf("a %T gave %v after allocating %d bytes", result, err, used)
		}
	}
}

func TestManyArraysFitTheBudget(t *testing.T) {
	const count = 10_000
	var m plain.Message
	m.AppendNil()
	m.AppendCount(count)
	for range count {
		m.AppendString("sixteen bytes ID")
	}
	h, _ := lying(m.Data)
	var ids [][16]byte
	if err := h.Call(t.Context(), Target{}, &ids); err != nil || len(ids) != count || string(ids[count-1][:]) != "sixteen bytes ID" {
		t.Errorf("got %d arrays, %v", len(ids), err)
	}
}

func TestDeepErrorsAllocateLittle(t *testing.T) {
	const size, depth = 1 << 16, 400
	var m plain.Message
	m.AppendNil()
	for range depth {
		m.Data = append(m.Data, byte(plain.Slice), byte(plain.Any))
		m.AppendCount(1)
	}
	m.Data = append(m.Data, byte(plain.Map), byte(plain.String))
	m.AppendCount(2)
	for range 2 {
		m.AppendString(strings.Repeat("k", size))
		m.Data = append(m.Data, byte(plain.Null), 0)
	}
	h, _ := lying(m.Data)
	var err error
	used := allocatedBy(func() { err = h.Call(t.Context(), Target{}, new(any)) })
	if err == nil || !strings.Contains(err.Error(), "element 0: the key kkk") || used > 100*size {
		t.Errorf("got %.100v after allocating %d bytes", err, used)
	}
}

func TestCostlyNumbersAreRefused(t *testing.T) {
	for _, c := range []struct {
		result  any
		text    string
		refused bool
	}{
		{new(big.Rat), "1.7976931348623157E+308", false},
		{new(big.Rat), "1e999999", true},
		{new(big.Rat), "1p9_999_999", true},
		{new(big.Int), strings.Repeat("9", 10_000), false},
		{new(big.Int), strings.Repeat("9", 1<<20+1), true},
		{new(big.Float), strings.Repeat("9", 1<<20+1), true},
	} {
		var m plain.Message
		m.AppendNil()
		m.AppendString(c.text)
		h, _ := lying(m.Data)
		if err := h.Call(t.Context(), Target{}, c.result); (err != nil) != c.refused {
			t.Errorf("%.30s as a %T gave %v", c.text, c.result, err)
		}
	}
}

func TestNullEnumeratorIsAnError(t *testing.T) {
	h, _ := lying(make([]byte, 8))
	c := testTypes.of(reflect.TypeFor[iter.Seq2[int, error]]()).codec
	for _, asynchronous := range []bool{false, true} {
		var last error
		for _, err := range h.stream(t.Context(), c, &object{1}, asynchronous).Interface().(iter.Seq2[int, error]) {
			last = err
		}
		if last == nil || !strings.Contains(last.Error(), "null") {
			t.Errorf("got %v", last)
		}
	}
}

func allocatedBy(f func()) uint64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	f()
	runtime.ReadMemStats(&after)
	return after.TotalAlloc - before.TotalAlloc
}
