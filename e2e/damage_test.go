package e2e

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/ilk/ilk/internal/ilasm"
)

var damages = flag.Int("damages", 25, "how many damaged copies to make of each assembly")

// Whatever bytes are wrong in an assembly, reading and compiling it ends in a result or a message.
func TestDamagedAssemblies(t *testing.T) {
	t.Parallel()
	if !canRun {
		t.Skip("ilk compiles no code on this platform")
	}
	for _, source := range []string{"testdata/il/dispatch.il", "testdata/il/exceptions.il"} {
		image, err := ilasm.Assemble(source, expand(t, source))
		if err != nil {
			t.Fatal(err)
		}
		path := filepath.Join(t.TempDir(), "damaged.dll")
		for seed := range uint64(*damages) {
			random, damaged := rand.New(rand.NewPCG(seed, 0)), slices.Clone(image)
			for range 20 {
				damaged[random.IntN(len(damaged))] = byte(random.Uint32())
			}
			writeFile(t, path, damaged)
			for _, args := range [][]string{{"dis", path}, {"jit", "--framework", "builtin", "--summary", path}} {
				cmd := ilk(t, args...)
				out, _ := cmd.CombinedOutput()
				if code := cmd.ProcessState.ExitCode(); code != 0 && code != 1 {
					t.Errorf("%s, seed %d: %s exits with %d\n%s", source, seed, args[0], code, abridge(string(out)))
				} else if at := goCrash.FindIndex(out); at != nil {
					t.Errorf("%s, seed %d: %s crashes\n%s", source, seed, args[0], abridge(string(out[max(0, at[0]-100):])))
				}
			}
		}
	}
}

// attributeProgram prints, for each class named C, whether its attributes can be made.
const attributeProgram = `
.assembly attributes {}
.class public enum E { .field public int16 value__ }
.class public A extends [mscorlib]System.Attribute {
  .field public object F
  .method public void .ctor(string, class [mscorlib]System.Type, int32[], object) { ret }
}
.method static void Try(valuetype [mscorlib]System.RuntimeTypeHandle) {
  .try {
    ldarg.0 call class [mscorlib]System.Type [mscorlib]System.Type::GetTypeFromHandle(valuetype [mscorlib]System.RuntimeTypeHandle)
    ldc.i4.0 callvirt instance object[] [mscorlib]System.Reflection.MemberInfo::GetCustomAttributes(bool)
    pop ldstr "+" call void [mscorlib]System.Console::Write(string) leave done
  } catch [mscorlib]System.Exception { pop ldstr "-" call void [mscorlib]System.Console::Write(string) leave done }
done: ret
}
`

// A damaged attribute is an exception that the program can catch.
func TestDamagedAttributes(t *testing.T) {
	t.Parallel()
	// [A("s", typeof(E), new[] { 7 }, new object[] { (E)1 }, F = true)]
	good := []byte("\x01\x00\x01s\x01E\x01\x00\x00\x00\x07\x00\x00\x00\x1D\x51\x01\x00\x00\x00\x55\x01E\x01\x00\x01\x00\x53\x51\x01F\x02\x01")
	blobs := [][]byte{good}
	for i := range good {
		blobs = append(blobs, good[:i])
		for _, b := range []byte{0x00, 0x01, 0x16, 0x1C, 0x1D, 0x50, 0x7F, 0xFF} {
			blobs = append(blobs, slices.Concat(good[:i], []byte{b}, good[i+1:]))
		}
	}
	classes, calls := attributeProgram, ""
	for i, blob := range blobs {
		classes += fmt.Sprintf(".class C%d { .custom void A::.ctor(string, class [mscorlib]System.Type, int32[], object) = (% X) }\n", i, blob)
		calls += fmt.Sprintf("ldtoken C%d call void Try(valuetype [mscorlib]System.RuntimeTypeHandle)\n", i)
	}
	path := filepath.Join(t.TempDir(), "attributes.il")
	writeFile(t, path, []byte(classes+".method static void Main() { .entrypoint "+calls+" ret }"))
	got := output(t, config{jit: "baseline"}.command(t, path))
	if len(got) != len(blobs) || got[0] != '+' || strings.Count(got, "-") < len(blobs)/2 {
		t.Errorf("got %s for %d attributes", got, len(blobs))
	}
}
