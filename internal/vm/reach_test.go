package vm

import (
	"reflect"
	"testing"

	"github.com/ilk/ilk/internal/codecache"
	"github.com/ilk/ilk/internal/heap"
	"github.com/ilk/ilk/internal/jit"
	"github.com/ilk/ilk/internal/native"
	"github.com/ilk/ilk/internal/tier"
)

// reach has, for each type that exported fields and methods lead to, one way there.
type reach map[reflect.Type]string

func (r reach) follow(t reflect.Type, way string) {
	if _, seen := r[t]; seen {
		return
	}
	r[t] = way
	for i := range t.NumMethod() {
		if m := t.Method(i); m.IsExported() {
			r.follow(m.Type, way+"."+m.Name)
		}
	}
	switch t.Kind() {
	case reflect.Pointer, reflect.Slice, reflect.Array, reflect.Map, reflect.Chan:
		r.follow(t.Elem(), way)
	case reflect.Struct:
		for _, f := range reflect.VisibleFields(t) {
			if f.IsExported() {
				r.follow(f.Type, way+"."+f.Name)
			}
		}
	case reflect.Func:
		// A binding also receives what is passed to the functions that it supplies.
		for i := range t.NumIn() {
			r.follow(t.In(i), way)
		}
		for i := range t.NumOut() {
			r.follow(t.Out(i), way)
		}
	}
}

func TestBindingsReachOnlyTheGuest(t *testing.T) {
	r := reach{}
	r.follow(reflect.TypeFor[*Bindings](), "Bindings")
	if r[reflect.TypeFor[Guest]()] == "" {
		t.Fatal("found no way to the Guest")
	}
	for _, hidden := range []reflect.Type{
		reflect.TypeFor[Runtime](), reflect.TypeFor[jit.JIT](), reflect.TypeFor[codecache.Cache](),
		reflect.TypeFor[tier.Queue](), reflect.TypeFor[heap.Heap](), reflect.TypeFor[native.Thread](),
	} {
		if way, found := r[hidden]; found {
			t.Errorf("%s leads to %v", way, hidden)
		}
	}
}
