package descriptor_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/ilk/ilk/internal/jit/descriptor"
	"github.com/ilk/ilk/internal/testenv"
)

const rows = `// Instruction descriptors
static const MCOperandInfo OperandInfo2[] = { { -1, 0, MCOI::OPERAND_UNKNOWN, 0 }, };
const MCInstrDesc Insts[] = {
  { 7,	3,	1,	4,	12,	0|(1ULL<<MCID::MayLoad)|(1ULL<<MCID::Commutable), 0x40ULL, nullptr, ImplicitList1, OperandInfo2, -1 ,nullptr },  // Inst #7 = ADDm
  { 8,	0,	0,	2,	0,	1,	0,	ToyImpOpBase + 3,	9,	0|(1ULL<<MCID::Return), 0x0ULL },  // Inst #8 = RET
  { 9,	0,	0,	1,	0,	0,	0,	0,	0,	0, 0x0ULL },  // NOP
};`

func TestParseLLVM(t *testing.T) {
	const want = "[{7 ADDm 3 1 [MayLoad Commutable] [size=4 sched=12 target-flags=0x40 clobbers=ImplicitList1 operands=OperandInfo2]} " +
		"{8 RET 0 0 [Return] [size=2 sched=0 target-flags=0x0 uses=1]} {9 NOP 0 0 [] [size=1 sched=0 target-flags=0x0]}] []"
	for _, text := range []string{rows, strings.NewReplacer("\n", " ", " ", "\u00A0").Replace(rows), strings.ReplaceAll(rows, "\n", "\r\n")} {
		if got := fmt.Sprintln(descriptor.ParseLLVM("f", text)); got != want+"\n" {
			t.Errorf("got  %swant %s", got, want)
		}
	}
}

func TestDamagedRows(t *testing.T) {
	for text, want := range map[string]string{
		strings.Replace(rows, "{ 8,", "{ x,", 1): "[f:5:3: the row of RET is damaged]",
		rows[:strings.Index(rows, "Return")]:     "[f:5:56: the last row is cut off]",
	} {
		if _, got := descriptor.ParseLLVM("f", text); fmt.Sprint(got) != want {
			t.Errorf("got %v, want %s", got, want)
		}
	}
}

func TestSample(t *testing.T) {
	text, err := os.ReadFile(testenv.Sample(t, "llvm-nvptx-instr-desc.txt"))
	if err != nil {
		t.Fatal(err)
	}
	all, warnings := descriptor.ParseLLVM("f", string(text))
	if len(all) != 9 || warnings != nil {
		t.Fatalf("%d rows, warnings %v", len(all), warnings)
	}
	for _, test := range []struct {
		name  string
		flags []string
		want  []int
	}{
		{"", []string{"mayload"}, []int{20, 568}}, {"", []string{"MayLoad", "Pseudo"}, []int{20}},
		{"callseq", nil, []int{391, 392}}, {"Declare*RegInst", nil, []int{413, 416}}, {"Ret*", nil, nil},
	} {
		var got []int
		found, err := descriptor.Filter(all, test.name, test.flags)
		for _, row := range found {
			got = append(got, row.Opcode)
		}
		if err != nil || !slices.Equal(got, test.want) {
			t.Errorf("%q %q gives %v, %v", test.name, test.flags, got, err)
		}
	}
}

func FuzzLLVM(f *testing.F) {
	f.Add(rows)
	f.Fuzz(func(t *testing.T, text string) {
		if found, _ := descriptor.ParseLLVM("f", text); len(found) > strings.Count(text, "{") {
			t.Fatalf("%d rows", len(found))
		}
	})
}
