package compare_test

import (
	"flag"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/ilk/ilk/internal/listing/compare"
	"github.com/ilk/ilk/internal/listing/read"
)

// TestMain seeds the properties. Pass -rapid.seed=0 to try other cases.
func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1")
	_ = flag.Set("rapid.nofailfile", "true")
	os.Exit(m.Run())
}

// The renamings and edits work on text, with none of the code under test.
var (
	savedRegister = regexp.MustCompile(`\b(rbx|ebx|bx|bl|r1[2-5][dwb]?)\b`)
	codeLabel     = regexp.MustCompile(`G_M\d+_IG\d+`)
	dataLabel     = regexp.MustCompile(`RWD\d+`)
	frameSlot     = regexp.MustCompile(`\[rbp-0x[0-9A-F]+\]`)
	address       = regexp.MustCompile(`0x7F[0-9A-F]{10}\b`)
	localNumber   = regexp.MustCompile(`\b(V|T|tmp|cse|CSE #)\d+`)
	statistic     = regexp.MustCompile(`(offset=0x|bbWeight=)[0-9A-F]+`)
	instruction   = regexp.MustCompile(`^( {7}(?:[0-9A-F]+ +)?)([a-z]\S*)( *)([^;]*?)( *;.*)?$`)
	constant      = regexp.MustCompile(`, -?\d+$|\[r[^bs]\w*\+0x[0-9A-F]+`)
	dataRow       = regexp.MustCompile(`\td[dq]\t[0-9A-F]+`)
)

// permute exchanges the texts that match among themselves, and then respells them.
func permute(t *rapid.T, text string, expr *regexp.Regexp, respell func(string) string) string {
	names := slices.Compact(slices.Sorted(slices.Values(expr.FindAllString(text, -1))))
	others := rapid.Permutation(names).Draw(t, "names")
	return expr.ReplaceAllStringFunc(text, func(name string) string { return respell(others[slices.Index(names, name)]) })
}

func rename(t *rapid.T, text string) string {
	families := [][]string{{"rbx", "ebx", "bx", "bl"}}
	for _, r := range []string{"r12", "r13", "r14", "r15"} {
		families = append(families, []string{r, r + "d", r + "w", r + "b"})
	}
	others := rapid.Permutation(families).Draw(t, "registers")
	text = savedRegister.ReplaceAllStringFunc(text, func(name string) string {
		i := slices.IndexFunc(families, func(f []string) bool { return slices.Contains(f, name) })
		return others[i][slices.Index(families[i], name)]
	})
	text = permute(t, text, codeLabel, func(s string) string { return strings.Replace(s, "G_M", "G_M7", 1) })
	text = permute(t, text, dataLabel, func(s string) string { return s + "0" })
	text = permute(t, text, address, func(s string) string { return "0x7E" + s[4:] })
	shift := 16 * rapid.Int64Range(0, 20).Draw(t, "shift")
	text = frameSlot.ReplaceAllStringFunc(text, func(s string) string {
		n, _ := strconv.ParseInt(s[len("[rbp-"):len(s)-1], 0, 32)
		return fmt.Sprintf("[rbp-0x%02X]", n+shift)
	})
	text = localNumber.ReplaceAllString(text, "${0}1")
	return statistic.ReplaceAllString(text, "${0}0")
}

// edits returns every way that is tried of really changing a line.
func edits(line string, labels []string) (list []string) {
	if target := codeLabel.FindString(line); target != "" && !strings.HasPrefix(line, target) {
		if other := labels[(slices.Index(labels, target)+1)%len(labels)]; other != target {
			list = append(list, strings.Replace(line, target, other, 1))
		}
	}
	if dataRow.MatchString(line) {
		list = append(list, dataRow.ReplaceAllString(line, "${0}1"))
	}
	m := instruction.FindStringSubmatch(line)
	if m == nil || m[2] == "align" {
		return list
	}
	with := func(mnemonic, operands string) string { return m[1] + mnemonic + m[3] + operands + m[5] }
	list = append(list, "", line+"\n"+line, with(m[2]+"x", m[4]))
	if constant.MatchString(m[4]) {
		list = append(list, with(m[2], constant.ReplaceAllString(m[4], "${0}1")))
	}
	if operands := strings.Split(m[4], ", "); len(operands) == 2 && operands[0] != operands[1] {
		list = append(list, with(m[2], operands[1]+", "+operands[0]))
	}
	return list
}

func checkProperties(t *testing.T, listings *rapid.Generator[string]) {
	t.Run("renaming", rapid.MakeCheck(func(t *rapid.T) {
		base := listings.Draw(t, "base")
		if r := compareTexts(base, rename(t, base), compare.Options{}); r.Differs() || r.Base.Listings != 1 {
			t.Fatalf("changes:\n%s", strings.Join(changes(r), "\n"))
		}
	}))
	t.Run("edit", rapid.MakeCheck(func(t *rapid.T) {
		base := listings.Draw(t, "base")
		renamed := rename(t, base)
		lines, labels := strings.Split(renamed, "\n"), slices.Compact(slices.Sorted(slices.Values(codeLabel.FindAllString(renamed, -1))))
		at := rapid.IntRange(0, len(lines)-1).Draw(t, "line")
		for len(edits(lines[at], labels)) == 0 {
			at = (at + 1) % len(lines)
		}
		before := lines[at]
		for _, lines[at] = range edits(before, labels) {
			r := compareTexts(base, strings.Join(lines, "\n"), compare.Options{})
			if n := len(changes(r)); r.Count(compare.Changed) != 1 || n == 0 {
				t.Fatalf("%q in place of %q is not reported", lines[at], before)
			}
		}
	}))
}

func TestPropertiesOfSamples(t *testing.T) {
	var texts []string
	for _, name := range []string{"listings/net10-codebytes.dasm", "listings/net10-diff.dasm"} {
		for _, l := range read.Parse(name, sample(t, name)).Listings {
			texts = append(texts, l.Text)
		}
	}
	checkProperties(t, rapid.OneOf(rapid.Just(sample(t, "ryujit-base.dasm")), rapid.SampledFrom(texts)))
}

// generated makes a method that loads its values, works on them, and stores them all.
var generated = rapid.Custom(func(t *rapid.T) string {
	registers := []string{"rbx", "r12", "r13", "r14", "r15"}
	register := rapid.SampledFrom(registers)
	blocks := rapid.IntRange(1, 8).Draw(t, "blocks")
	label := func() string { return fmt.Sprintf("G_M000_IG%02d", rapid.IntRange(2, blocks+2).Draw(t, "target")) }
	slot := func() string { return fmt.Sprintf("qword ptr [rbp-0x%02X]", 8*rapid.IntRange(1, 4).Draw(t, "slot")) }
	lines := []string{"G_M000_IG01:"}
	for i, r := range registers {
		lines = append(lines, fmt.Sprintf("mov %s, qword ptr [rdi+0x%02X]", r, 8*i), fmt.Sprintf("mov qword ptr [rbp-0x%02X], %s", 8+8*i, r))
	}
	for block := range blocks {
		lines = append(lines, fmt.Sprintf("G_M000_IG%02d:", block+2))
		for range rapid.IntRange(1, 6).Draw(t, "length") {
			a, b := register.Draw(t, "a"), register.Draw(t, "b")
			lines = append(lines, rapid.SampledFrom([]string{
				"sub " + a + ", " + b, "imul " + a + ", " + b + ", 7", "add " + a + ", " + slot(), "mov " + slot() + ", " + a,
				"cmp " + a + ", " + b, "jl " + label(), "mov " + a + ", 0x7F1234560018 ; T", "mov " + a + ", 0x7F1234560F20 ; U",
				"xor " + a + ", qword ptr [reloc @RWD00]", "lea " + a + ", [reloc @RWD08]", "call [T:F(int)]",
			}).Draw(t, "instruction"))
		}
	}
	lines = append(lines, fmt.Sprintf("G_M000_IG%02d:", blocks+2))
	for i, r := range registers {
		lines = append(lines, fmt.Sprintf("mov qword ptr [rax+0x%02X], %s", 8*i, r))
	}
	return method("T:M()", append(lines, "ret", "RWD00\tdq\t4059000000000000h", "RWD08\tdd\t"+label()+" - G_M000_IG01")...)
})

func TestPropertiesOfGeneratedCode(t *testing.T) { checkProperties(t, generated) }

func TestRowsHoldEveryLineInOrder(t *testing.T) {
	short := rapid.Map(rapid.SliceOfN(rapid.SampledFrom([]string{"a\n", "b\n", "c\n", "\n"}), 1, 400), func(s []string) string { return "x\n" + strings.Join(s, "") })
	rapid.Check(t, func(t *rapid.T) {
		texts := rapid.SampledFrom([]*rapid.Generator[string]{generated, short}).Draw(t, "kind")
		checkRows(t, compareTexts(texts.Draw(t, "base"), texts.Draw(t, "new"), compare.Options{Raw: rapid.Bool().Draw(t, "raw")}))
	})
}

func checkRows(t interface{ Fatalf(string, ...any) }, r *compare.Result) {
	for _, m := range r.Methods {
		for _, p := range m.Pairs {
			d, base, new := r.Diff(p), 0, 0
			for _, row := range d.Rows {
				if row.Base == base {
					base++
				}
				if row.New == new {
					new++
				}
				if row.Base >= base || row.New >= new || row.Op == compare.Equal && d.Base.Lines[row.Base].Text != d.New.Lines[row.New].Text {
					t.Fatalf("row %+v is out of place", row)
				}
				d.Words(row)
			}
			if base != len(d.Base.Lines) || new != len(d.New.Lines) || len(d.Summary()) == 0 != p.Same {
				t.Fatalf("the rows have %d of %d and %d of %d lines; summary %q", base, len(d.Base.Lines), new, len(d.New.Lines), d.Summary())
			}
		}
	}
}

func FuzzCompare(f *testing.F) {
	f.Add(generated.Example(1), generated.Example(2))
	f.Add(generated.Example(3), ilkMethod)
	f.Add(c2Method, strings.ReplaceAll(c2Method, "RBX", "RBP"))
	f.Add(checkedMethod, checkedMethod[:len(checkedMethod)/2])
	f.Fuzz(func(t *testing.T, base, new string) {
		checkRows(t, compareTexts(base, new, compare.Options{}))
		if r := compareTexts(base, base+"\n", compare.Options{}); r.Base.Listings > 0 && r.Base.Broken == 0 && r.Differs() {
			t.Fatalf("a blank line is a change: %q", changes(r))
		}
	})
}
