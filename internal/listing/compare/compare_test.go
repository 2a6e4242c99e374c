package compare_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/ilk/ilk/internal/listing/compare"
	"github.com/ilk/ilk/internal/listing/read"
	"github.com/ilk/ilk/internal/listing/render"
)

// method lays out a listing as a release RyuJIT does.
func method(name string, lines ...string) string {
	text := "; Assembly listing for method " + name + " (Tier1)\n; Emitting BLENDED_CODE for generic X64 on Unix\n; rbp based frame\n"
	for _, line := range lines {
		if !strings.HasPrefix(line, "G_M") && !strings.HasPrefix(line, "RWD") {
			text += "       "
		}
		text += line + "\n"
	}
	return text + "\n; Total bytes of code 10\n"
}

const checkedMethod = `; Assembly listing for method T:M(int):int (FullOpts)
; Emitting BLENDED_CODE for X64 - Unix
; rbp based frame
;  V00 arg0 [V00,T00] (  3,  3   )     int  ->  rdi
;  V01 loc0 [V01    ] (  2,  2   )  struct (16) [rbp-0x10]  <Pair>
; Lcl frame size = 16
G_M1_IG01:
       mov      dword ptr [rbp-0x08], edi
			;; size=3 bbWeight=1 PerfScore 1.00
G_M1_IG02:
       dec      edi
       jne      SHORT G_M1_IG02
			;; size=4 bbWeight=8 PerfScore 16.00
G_M1_IG03:
       mov      eax, dword ptr [rbp-0x08]
       ret
			;; size=4 bbWeight=1 PerfScore 2.00
; Total bytes of code 11, prolog size 3, PerfScore 19.00, instruction count 5, allocated bytes for code 11 (MethodHash=1) for method T:M(int):int (FullOpts)
`

const ilkMethod = `; Assembly listing for method T:M(int):int (opt)
; Emitting code for X64 with AVX2 - Unix
; rbp based frame
G_M2_IG01:
       mov      ebx, dword ptr [0x48001000]      ; static T:count
       lea      eax, [rdi+rbx]
       ret
; Total bytes of code 12
`

const c2Method = `{method}
 - method holder: 'p/T'
 - name: 'm'
 - signature: '(I)I'
000   B1: #	B3 B2 <- BLOCK HEAD IS JUNK   Freq: 1
000   	movl    RBX, [RSI + #12 (8-bit)]	# int ! Field: p/T.x
004   	movl    [rsp + #8], RBX	# spill
008   	cmpl    RBX, #7
00b   	je,s   B3  P=0.000001 C=-1.000000
00d   B2: #	N9 <- B1  Freq: 0.999
00d   	movl    RAX, [rsp + #8]	# spill
011   	ret
012   B3: #	N9 <- B1  Freq: 1e-06
012   	call,static  wrapper for: uncommon_trap(reason='unstable_if' action='reinterpret')
        # p.T::m @ bci:4  L[0]=RBX
        # AllocatedObj(0x00007f0012345678)
017   	int3	# ShouldNotReachHere
`

func TestWhatIsAChange(t *testing.T) {
	for _, test := range []struct {
		name, base, new string
		changed         int
	}{
		{"one register becomes two", "mov ecx, 1|add dword ptr [rdi], ecx|mov ecx, 2|add dword ptr [rdi], ecx|ret", "mov ecx, 1|add dword ptr [rdi], ecx|mov r8d, 2|add dword ptr [rdi], r8d|ret", 0},
		{"two values trade registers", "mov ecx, 1|mov edx, 2|cmp ecx, edx", "mov edx, 1|mov ecx, 2|cmp edx, ecx", 0},
		{"swapped operands", "mov ecx, 1|mov edx, 2|cmp ecx, edx", "mov ecx, 1|mov edx, 2|cmp edx, ecx", 2},
		{"swapped values", "mov ecx, 1|mov edx, 2|cmp ecx, edx", "mov edx, 1|mov ecx, 2|cmp ecx, edx", 4},
		{"swapped parameters", "cmp edi, esi", "cmp esi, edi", 2},
		{"swapped arguments", "mov edi, 1|mov esi, 2|call [T:F(int,int)]", "mov esi, 1|mov edi, 2|call [T:F(int,int)]", 4},
		{"a register that is no argument", "mov ecx, 1|mov edi, ecx|call [T:F(int)]", "mov edx, 1|mov edi, edx|call [T:F(int)]", 0},
		{"the result", "mov eax, 1|inc eax|ret", "mov ecx, 1|inc ecx|ret", 4},
		{"a call's result", "call [T:F():long]|test rax, rax", "call [T:F():long]|test rdx, rdx", 2},
		{"a dividend", "mov eax, edi|inc eax|cdq|idiv esi", "mov ecx, edi|inc ecx|cdq|idiv esi", 4},
		{"a restored register", "push rbx|pop rbx|ret", "push rbx|pop r12|ret", 2},
		{"a width", "mov ecx, 1|inc ecx", "mov ecx, 1|inc rcx", 2},
		{"a value from a loop", "mov ecx, 1|G_M000_IG02:|push rcx|mov ecx, 2|test ecx, ecx|jne G_M000_IG02", "mov ecx, 1|G_M000_IG02:|push rcx|mov edx, 2|test edx, edx|jne G_M000_IG02", 4},
		{"a jump's reach", "jmp SHORT G_M000_IG01", "jmp G_M000_IG01|align [3 bytes]", 0},
		{"a jump's target", "je G_M000_IG02|G_M000_IG02:|nop|G_M000_IG03:|ret", "je G_M000_IG03|G_M000_IG02:|nop|G_M000_IG03:|ret", 2},
		{"slots trade places", "mov [rbp-0x08], rdi|mov [rbp-0x10], rsi|push [rbp-0x08]|push [rbp-0x10]", "mov [rbp-0x10], rdi|mov [rbp-0x08], rsi|push [rbp-0x10]|push [rbp-0x08]", 0},
		{"another slot", "mov [rbp-0x08], rdi|mov [rbp-0x10], rsi|push [rbp-0x08]|push [rbp-0x10]", "mov [rbp-0x08], rdi|mov [rbp-0x10], rsi|push [rbp-0x10]|push [rbp-0x10]", 2},
		{"a field of a struct", "mov byte ptr [rbp-0x0C], 0|lea rdi, [rbp-0x10]|call [T:F(byref)]", "mov byte ptr [rbp-0x0B], 0|lea rdi, [rbp-0x10]|call [T:F(byref)]", 2},
		{"a half of a slot", "mov qword ptr [rbp-0x10], rdi|mov eax, dword ptr [rbp-0x10]", "mov qword ptr [rbp-0x10], rdi|mov eax, dword ptr [rbp-0x0C]", 2},
		{"a parameter on the stack", "push qword ptr [rbp+0x10]", "push qword ptr [rbp+0x18]", 2},
		{"an argument on the stack", "mov qword ptr [rsp], rdi", "mov qword ptr [rsp+0x08], rdi", 2},
		{"a helper's address", "mov rdi, 0x7F1234560018|call CORINFO_HELP_NEWSFAST", "mov rdi, 0x7A99AB000420|call CORINFO_HELP_NEWSFAST", 0},
		{"an address that is read", "mov rax, 0x7F1234560018|add rax, rdi|mov eax, dword ptr [rax]", "mov rax, 0x7A99AB000420|add rax, rdi|mov eax, dword ptr [rax]", 0},
		{"a class", "mov rax, 0x7F1234560018|cmp qword ptr [rdi], rax", "mov rax, 0x7A99AB000420|cmp qword ptr [rdi], rax", 0},
		{"a literal", "mov rdi, 0x7F1234560018|call [T:F(System.String,int)]", "mov rdi, 0x7A99AB000420|call [T:F(System.String,int)]", 0},
		{"a number near an address", "mov rax, 0x7F1200000018|cmp rax, rsi|mov rdi, 0x7F1234560018|inc dword ptr [rdi]", "mov rax, 0x7A9900000018|cmp rax, rsi|mov rdi, 0x7A99AB000420|inc dword ptr [rdi]", 0},
		{"a factor near an address", "mov rax, 0x7F1200000018|imul rax, rsi|mov rdi, 0x7F1234560018|inc dword ptr [rdi]", "mov rax, 0x7A9900000018|imul rax, rsi|mov rdi, 0x7A99AB000420|inc dword ptr [rdi]", 2},
		{"a number that looks like an address", "mov rdi, 0x7ABC12345678|call [T:F(long)]", "mov rdi, 0x7BBC12345678|call [T:F(long)]", 2},
		{"a last digit", "mov rax, 0x7ABC12345678|ret", "mov rax, 0x7ABC12345679|ret", 2},
		{"an address's alignment", "mov rax, 0x7F1234560018|inc byte ptr [rax]", "mov rax, 0x7A99AB000419|inc byte ptr [rax]", 2},
		{"an address within its page", "mov rax, 0x7F1234560018|inc byte ptr [rax]", "mov rax, 0x7F1234560020|inc byte ptr [rax]", 2},
		{"one address of two", "mov rax, 0x7F1234560018 ; A|mov rax, 0x7F1234570018 ; B", "mov rax, 0x7F1234560018 ; A|mov rax, 0x7F1234580018 ; B", 2},
		{"two addresses become one", "mov rax, 0x7F1234560018 ; A|mov rax, 0x7F1234560020 ; A", "mov rax, 0x7A99AB000420 ; A|mov rax, 0x7A99AB000420 ; A", 2},
		{"semicolons in a literal", "mov rax, 1 ; 'a;;b'", "mov rax, 1 ; 'a;;c'", 2},
		{"a comment that is no statistic", ";; one|; INLINE one|; = one", ";; two|; INLINE two|; = two", 6},
		{"code after a label", "G_M000_IG02: inc eax", "G_M000_IG02: dec eax", 2},
		{"a stack guard", "mov qword ptr [rbp-0x08], 0x6AA0FE|cmp qword ptr [rbp-0x08], 0x6AA0FE|je G_M000_IG01|call CORINFO_HELP_FAIL_FAST", "mov qword ptr [rbp-0x08], 0x6AAE9E|cmp qword ptr [rbp-0x08], 0x6AAE9E|je G_M000_IG01|call CORINFO_HELP_FAIL_FAST", 0},
		{"a large constant", "mov rax, 0x5AF3107A4000", "mov rax, 0x5AF3107A4008", 2},
		{"a mask", "mov rax, 0x7FFFFFFFFFFF", "mov rax, 0x7EFFFFFFFFFF", 2},
		{"what an address names", "mov rax, 0x7F1234560018 ; 'a b'", "mov rax, 0x7F1234560018 ; 'a  b'", 2},
		{"a callee's signature", "call [T:F(int)]", "call [T:F(long)]", 2},
	} {
		list := func(code string) string { return method("T:M():int", strings.Split("G_M000_IG01:|"+code, "|")...) }
		r := compareTexts(list(test.base), list(test.new), compare.Options{})
		if got := changes(r); len(got) != test.changed || r.Differs() != (test.changed > 0) {
			t.Errorf("%s: got %q, want %d lines", test.name, got, test.changed)
		}
	}
}

func TestOtherCompilers(t *testing.T) {
	for _, test := range []struct {
		text    string
		edit    []string
		changed int
	}{
		{ilkMethod, []string{"0x48001000", "0x48002040", "ebx", "r15d", "rbx", "r15"}, 0},
		{ilkMethod, []string{"T:count", "T:total"}, 2},
		{strings.Replace(ilkMethod, "ebx, dword ptr [0x48001000]", "dword ptr [0x48001000], 0x12345678", 1), []string{"5678", "5670"}, 2},
		{strings.Replace(ilkMethod, "ebx, dword ptr [0x48001000]      ; static T:count", "qword ptr [0x48001000], 0x48003000 ; static T:t, type T", 1), []string{"0x4800", "0x4900"}, 0},
		{ilkMethod, []string{"rbx]", "rbx]      ; IL_0002 at T.cs:9", "       ret", ";> T.cs:9  return n;\n       ret"}, 0},
		{strings.Replace(ilkMethod, "rbp based frame", "loop at IL_0004 vectorized", 1), []string{"IL_0004", "INL01 IL_0009"}, 0},
		{strings.Replace(ilkMethod, "rbp based frame", "loop at IL_0004 vectorized", 1), []string{"vectorized", "not vectorized"}, 2},
		{ilkMethod, []string{"rdi+", "rsi+"}, 2},
		{checkedMethod, []string{"0x10]", "0x30]", "0x08]", "0x28]", "V0", "V4"}, 0},
		{checkedMethod, []string{"0x08]", "0x0C]"}, 4},
		{c2Method, []string{"RBX", "R13", "B2", "B7", "N9", "N40", "rsp + #8", "rsp + #16", "0012345678", "0055555550", "0.999", "0.5", "P=0.000001", "P=0.2"}, 0},
		{c2Method, []string{"#7", "#8"}, 2},
		{c2Method, []string{"L[0]=RBX", "L[0]=R13"}, 2},
		{c2Method, []string{"je,s   B3", "je,s   B2"}, 2},
		{c2Method, []string{"unstable_if", "null_check"}, 2},
	} {
		got := changes(compareTexts(test.text, strings.NewReplacer(test.edit...).Replace(test.text), compare.Options{}))
		if len(got) != test.changed {
			t.Errorf("%q: got %q, want %d lines", test.edit, got, test.changed)
		}
	}
}

func TestSavedListingsAreTheSame(t *testing.T) {
	data := method("Größe:計算()", `mov rdi, 0x7F9876543210      ; "two  words"`, "RWD00  \tdq\t4059000000000000h\t;          100")
	for _, text := range []string{checkedMethod + data, ilkMethod, c2Method + strings.Replace(c2Method, "'m'", "'n'", 1)} {
		want := rows(compareTexts(text, text, compare.Options{}))
		for _, edit := range [][]string{
			{"\n", "\r\n"}, {"\n", "\r"}, {"\n", "\r\r\n"}, {"\n", " \t\n"}, {"\t", "    "},
			{"two  ", "two  ", "   ", "\t", "  ", "\t"}, {" ", "\u00A0"}, {" ", "\u202F"},
			{"\n", "\x1b[0m\n\x1b[1;32m", ",", "\x1b(B\x1b[m,\x1b[K"},
		} {
			r := compareTexts(text, "\uFEFF"+strings.NewReplacer(edit...).Replace(text), compare.Options{})
			if got := rows(r); r.Differs() || !slices.Equal(got, want) {
				t.Errorf("%q: got %q with changes %q, want %q", edit, got, changes(r), want)
			}
		}
	}
	for _, edit := range [][2]string{{"two  words", "two words"}, {"計算", "計画"}, {" 100", " 1 00"}} {
		if !compareTexts(data, strings.Replace(data, edit[0], edit[1], 1), compare.Options{}).Differs() {
			t.Errorf("%q is no change", edit)
		}
	}
}

func rows(r *compare.Result) (list []string) {
	for _, m := range r.Methods {
		list = append(list, fmt.Sprintf("%s %s %d %d", m.Title(), m.Status, m.Base.Bytes(), m.New.Bytes()))
	}
	return list
}

func TestPairing(t *testing.T) {
	a, a2, b, c := method("T:A()", "nop"), method("T:A()", "ret"), method("T:B()", "nop"), method("T:C()", "nop")
	for _, test := range []struct {
		base, new string
		opts      compare.Options
		want      []string
	}{
		{a + b, c + a, compare.Options{}, []string{"T:A() (Tier1) same 10 10", "T:B() (Tier1) removed 10 0", "T:C() (Tier1) added 0 10"}},
		{a + b, c + a, compare.Options{Common: true}, []string{"T:A() (Tier1) same 10 10"}},
		{a + a2, a2 + a, compare.Options{}, []string{"T:A() (Tier1) same 20 20"}},
		{a, a + a, compare.Options{}, []string{"T:A() (Tier1) changed 10 20"}},
		{"", a, compare.Options{}, []string{"T:A() (Tier1) added 0 10"}},
		{"one\n" + a, "two\n" + a, compare.Options{}, []string{"T:A() (Tier1) same 10 10", "(between listings) (text) changed 0 0"}},
		{"one\n" + a, a + "\none\n", compare.Options{}, []string{"T:A() (Tier1) same 10 10"}},
		{"one\n" + a, "two\n" + a, compare.Options{Wants: func(string) bool { return true }}, []string{"T:A() (Tier1) same 10 10"}},
		{"one\n" + c2Method, c2Method, compare.Options{}, []string{"p.T::m(I)I (C2) same 23 23", "(between listings) (text) removed 0 0"}},
		{a + b, b + a, compare.Options{Raw: true}, []string{"T:A() (Tier1) same 10 10", "T:B() (Tier1) same 10 10", "(file) (text) changed 0 0"}},
		{a, b, compare.Options{}, []string{"T:A() → T:B() (Tier1) changed 10 10"}},
		{a, strings.Replace(a, "Tier1", "Tier0", 1), compare.Options{}, []string{"T:A() (Tier1 → Tier0) changed 10 10"}},
		{a + b, c + a, compare.Options{Pairs: [][2]string{{"B", "C (tier1)"}}}, []string{"T:A() (Tier1) same 10 10", "T:B() → T:C() (Tier1) changed 10 10"}},
		{a + b, a + b, compare.Options{Pairs: [][2]string{{"A", "T:B() (Tier1)"}}}, []string{"T:A() → T:B() (Tier1) changed 10 10", "T:B() (Tier1) removed 10 0", "T:A() (Tier1) added 0 10"}},
		{"words\n", a, compare.Options{}, []string{"(file) (text) changed 0 0"}},
		{"a b\r\n", "\uFEFFa\u00A0b\n", compare.Options{}, []string{"(file) (text) same 0 0"}},
		{b + checkedMethod, ilkMethod, compare.Options{}, []string{"T:B() (Tier1) removed 10 0", "T:M(int):int (FullOpts → opt) changed 11 12"}},
	} {
		if got := rows(compareTexts(test.base, test.new, test.opts)); !slices.Equal(got, test.want) {
			t.Errorf("got %q, want %q", got, test.want)
		}
	}
}

func TestNothingUnreadCountsAsEqual(t *testing.T) {
	const prose = "It opens with `; Assembly listing for method NAME (TIER)`, and ends with `; Total bytes of code N`.\n"
	cut := checkedMethod[:strings.Index(checkedMethod, "G_M1_IG03")]
	for _, test := range []struct {
		base, new string
		raw       bool
		want      string
	}{
		{prose + "one\n", prose + "two\n", false, "1 file changed, 0 added, 0 removed, 0 the same."},
		{"Freq: one\nB1: a <- x\n", "Freq: two\nB1: a <- y\n", false, "1 file changed, 0 added, 0 removed, 0 the same."},
		{c2Method, strings.Replace(c2Method, " - name", "a word\n - name", 1), false, "1 method changed"},
		{"one\n" + ilkMethod, "two\n" + ilkMethod, false, "0 methods changed, 0 added, 0 removed, 1 the same. Other text differs."},
		{"a\n", "a", true, "1 file changed"},
		{"a b\n", "a\u00A0b\n", true, "1 file changed"},
		{ilkMethod, strings.Replace(ilkMethod, "ebx, ", "ebx,\u00A0", 1), true, "0 methods changed, 0 added, 0 removed, 1 the same. Other text differs."},
		{"a\n", "a\r\n", true, "No change in 1 file. Not counted: a difference in line endings."},
		{"a b\n", "a\u00A0b", false, "No change in 1 file. Not counted: a difference in no-break spaces or colour codes and the line break at the end."},
		{"caf\xe9\n", "caf\xe8\n", false, "1 file changed"},
		{cut, cut, false, "What is there of 1 method is the same. The size is unknown, with 2 listings cut off or interleaved."},
		{cut, strings.ReplaceAll(cut, "bbWeight=8", "bbWeight=9"), false, "1 method changed, 0 added, 0 removed, 0 the same. The size is unknown"},
	} {
		r := compareTexts(test.base, test.new, compare.Options{Raw: test.raw})
		if got := render.Headline(r); !strings.HasPrefix(got, test.want) || r.Differs() != (len(changes(r)) > 0) {
			t.Errorf("%q and %q: got %s with the changes %q, want %s", test.base, test.new, got, changes(r), test.want)
		}
	}
}

func TestSummary(t *testing.T) {
	for _, test := range []struct {
		text string
		edit []string
		want string
	}{
		{checkedMethod, []string{"bbWeight=8 PerfScore 16", "bbWeight=2 PerfScore 4", "19.00", "7.00"}, "all of that is only reweighting: with the base's block weights it would be 19.00"},
		{checkedMethod, []string{"bbWeight=8 PerfScore 16", "bbWeight=4 PerfScore 4", "19.00", "7.00"}, "33% of that is only reweighting"},
		{checkedMethod, []string{"16.00", "24.00", "19.00", "27.00"}, "from 19.00 to 27.00, with the same block weights"},
		{checkedMethod, []string{"dec ", "inc "}, `"dec edi" becomes "inc edi".`},
		{checkedMethod, []string{"dec      edi", "mov dword ptr [rbp-0x04], edi"}, "to the frame go from 0 to 1"},
		{checkedMethod, []string{"dec      edi", "call [N.T:F(int)]\ncall [N.T:F(long)]\ntail.jmp [N.T:G()]"}, "It gains a call to N.T:F(int), a call to N.T:F(long) and a call to T:G."},
		{strings.Replace(ilkMethod, "T:count", "T:count; INL01 IL_0002 at U.cs:3 < T.cs:9", 1), []string{"lea ", "add "}, "The changed code is from U.cs:3 < T.cs:9."},
		{ilkMethod, []string{"ret", "call [r14+0x40] ; trap: class never seen | T:M IL_0003"}, "Uncommon traps for class never seen go from 0 to 1."},
		{c2Method, []string{"unstable_if", "null_check"}, "Uncommon traps for null_check go from 0 to 1."},
	} {
		r := compareTexts(test.text, strings.NewReplacer(test.edit...).Replace(test.text), compare.Options{})
		if got := strings.Join(r.Diff(r.Methods[0].Pairs[0]).Summary(), "\n"); !strings.Contains(got, test.want) {
			t.Errorf("%q gives\n%s\nwant %s", test.edit, got, test.want)
		}
	}
}

func TestWordsLeaveOutRenaming(t *testing.T) {
	r := compareTexts(method("T:M()", "mov ecx, 1", "add ecx, 19"), method("T:M()", "mov edx, 1", "add edx, 21"), compare.Options{})
	d := r.Diff(r.Methods[0].Pairs[0])
	row := d.Rows[d.Hunks(0)[0].Start]
	if _, new := d.Words(row); len(new) != 1 || d.New.Lines[row.New].Text[new[0].Start:new[0].End] != "21" {
		t.Errorf("got %v in %q", new, d.New.Lines[row.New].Text)
	}
}

func TestLongPlainText(t *testing.T) {
	var base, new strings.Builder
	for i := range 30000 {
		fmt.Fprintln(&base, "line", i)
		if i%10 != 0 && i/1000 != 7 {
			fmt.Fprintln(&new, "line", i)
		}
	}
	r := compareTexts(base.String(), new.String(), compare.Options{})
	if d := r.Diff(r.Methods[0].Pairs[0]); d.ChangedLines() != 3900 || d.Base.Format != read.Text {
		t.Errorf("%d lines changed, want 3900", d.ChangedLines())
	}
}
