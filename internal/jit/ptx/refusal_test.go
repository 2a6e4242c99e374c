package ptx_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/ilk/ilk/internal/jit/ptx"
)

func TestRefusals(t *testing.T) {
	program := open(t, "Refused.cs")
	for method, want := range map[string]string{
		"Allocates": "allocate an object, here of type int[]\n" +
			"  in Refused:Inner(int):int at IL_0001\n" +
			"  called from Refused:Middle(int):int at IL_0002\n" +
			"  called from Refused:Outer(int):int at IL_0002\n" +
			"  called from Refused:Allocates(System.Span`1[int]) at IL_0011",
		"Catches":       "catch exceptions\n  in Refused:Catches(int):int at IL_0006",
		"Virtual":       "make a virtual call of Refused+IShape:Area()",
		"Indirect":      "call through a function pointer",
		"Captures":      "allocate an object, here of type Refused+<>c__DisplayClass",
		"Started":       "call ",
		"Ahead":         "use the static field Refused:early",
		"Mutable":       "use the static field Refused:counter",
		"Table":         "use the static field Refused:table",
		"ThreadStatic":  "use a thread-static field",
		"Initializer":   "run the static constructor of Refused+Eager",
		"Text":          `use an object, here "text"`,
		"Array":         "be passed an array; take a Span<float> in place of the float[]",
		"Object":        "be passed objects, as in System.Span`1[System.String]",
		"Result":        "return objects, as in System.Object",
		"Generic":       "run a generic method without its type arguments",
		"TooManyBytes":  "be passed 4400 bytes of arguments",
		"Stack":         "stackalloc a size that is not constant",
		"StackInLoop":   "stackalloc in a loop",
		"Shared":        "set aside shared memory unless its length is a positive constant",
		"TooMuchShared": "give a block 52768 bytes of shared memory",
		"SmallAtomic":   "exchange fewer than 4 bytes atomically",
		"Clock":         "call ",
		"Prints":        "use the static field System.Console",
	} {
		methods := find(t, program, "Refused:"+method)
		_, err := ptx.Compile(program.Runtime, methods, ptx.Options{Verify: true})
		refusal, _ := errors.AsType[*ptx.Refusal](err)
		if refusal == nil || !strings.HasPrefix(err.Error(), "a GPU cannot "+want) || refusal.Trace[len(refusal.Trace)-1].Method != methods[0] {
			t.Errorf("%s: got %v\nwant %s", method, err, want)
		}
	}
}
