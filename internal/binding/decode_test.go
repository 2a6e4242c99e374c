package binding

import (
	"context"
	"errors"
	"iter"
	"math/big"
	"reflect"
	"runtime"
	"slices"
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
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		err := h.Call(t.Context(), Target{}, result)
		runtime.ReadMemStats(&after)
		if used := after.TotalAlloc - before.TotalAlloc; !errors.Is(err, errMalformed) || used > 100*size {
			t.Errorf("a %T gave %v after allocating %d bytes", result, err, used)
		}
	}
}
