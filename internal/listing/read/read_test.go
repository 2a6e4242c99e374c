package read_test

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/ilk/ilk/internal/listing"
	"github.com/ilk/ilk/internal/listing/read"
	"github.com/ilk/ilk/internal/testenv"
)

func sample(t *testing.T, name string) *read.File {
	t.Helper()
	text, err := os.ReadFile(testenv.Sample(t, name))
	if err != nil {
		t.Fatal(err)
	}
	return read.Parse(name, string(text))
}

func TestSampleTotals(t *testing.T) {
	for name, want := range map[string][3]int{
		"ryujit-base.dasm": {1, 1421, 0}, "ryujit-diff.dasm": {1, 1345, 0},
		"listings/net10-base.dasm": {45, 3963, 0}, "listings/net10-diff.dasm": {48, 4407, 0}, "listings/net10-codebytes.dasm": {18, 1296, 0},
		"listings/java17-print.txt": {0, 0, 1}, "listings/java17-opto-empty.txt": {0, 0, 1}, "listings/Shop.cs": {},
	} {
		f, bytes := sample(t, name), 0
		for _, l := range f.Listings {
			bytes += l.Metrics.Bytes()
		}
		if got := [3]int{len(f.Listings), bytes, len(f.Warnings)}; got != want {
			t.Errorf("%s: listings, bytes and warnings are %v, want %v", name, got, want)
		}
	}
}

func TestCheckedSample(t *testing.T) {
	b := sample(t, "ryujit-base.dasm").Listings[0].Body()
	score, calls := 0.0, 0
	for _, block := range b.Blocks {
		score += block.PerfScore
	}
	for i := range b.Lines {
		if b.Callee(i) != "" {
			calls++
		}
	}
	got := fmt.Sprintf("%s %d %d %d %d %.2f %v", b.Tier, len(b.Blocks), len(b.Locals), b.FrameBytes, calls, score, b.Metrics.Value[:read.DebugClauseCount])
	if want := "FullOpts 51 132 120 28 4013.58 [1421 52 4013.58 367 1421 0]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestC2Sample(t *testing.T) {
	f := sample(t, "c2-opto-jruby.txt")
	if len(f.Listings) != 1 || len(f.Warnings) != 0 {
		t.Fatalf("%d listings, warnings %v", len(f.Listings), f.Warnings)
	}
	b, traps := f.Listings[0].Body(), 0
	for _, block := range b.Blocks {
		if block.Trap != "" {
			traps++
		}
	}
	if len(b.Blocks) != 147 || traps != 26 || b.FrameBytes != 80 || !strings.HasPrefix(b.Name, "ruby.__dash_e__::") {
		t.Errorf("%s has %d blocks, %d traps and a frame of %d", b.Name, len(b.Blocks), traps, b.FrameBytes)
	}
	if last := b.Lines[len(b.Lines)-1]; last.Kind != read.Noise {
		t.Errorf("it ends with %q", last.Text)
	}
	path := b.HotPath()
	for _, n := range path {
		if block := b.Blocks[n]; block.Weight < 9000 {
			t.Errorf("the hot path has %s, of weight %g", block.Label, block.Weight)
		}
	}
	if end := b.Blocks[path[len(path)-1]]; !slices.ContainsFunc(b.Lines[end.First:end.End], func(l read.Line) bool { return l.Flow == read.Return }) {
		t.Errorf("the hot path ends at %s, which does not return", end.Label)
	}
	if cut := read.Parse("cut", f.Text[:len(f.Text)/2]); len(cut.Warnings) != 1 || !strings.Contains(cut.Warnings[0].Message, "cut off") {
		t.Errorf("half of it gives the warnings %v", cut.Warnings)
	}
}

const release = `; Assembly listing for method N.T` + "`" + `1[int]:M(int):int (Instrumented Tier0)
; rbp based frame

G_M000_IG01:                ;; offset=0x0000
       83FF01               cmp      edi, 1
       7705                 ja       SHORT G_M000_IG04
       FFE1                 jmp      rcx
 
G_M000_IG02:                ;; offset=0x0007
       8B45FC               mov      eax, dword ptr [rbp-0x04]
       48BF10325476987F0000 mov      rdi, 0x7F9876543210      ; 'rax'
 
G_M000_IG03:
       FF2500000000         tail.jmp [N.T:F[int,long](int[],byref):int]
 
G_M000_IG04:
       C3                   ret
 
RWD00  	dd	G_M000_IG02 - G_M000_IG01
       	dd	G_M000_IG03 - G_M000_IG01

; Total bytes of code 27

`

const c2 = `{method}
 - method holder: 'p/T'
 - name: 'm'
000     B1: #	out( B3 B2 ) <- BLOCK HEAD IS JUNK  Freq: 1
000     movq    RAX, [rsp + #16 (8-bit)]	# spill
add     RAX, #-1
004     jne,s   B3  P=0.1 C=5.0
006     B2: #	out( N1 ) <- in( B1 )  Freq: 0.9
006     ret
007     B3: #	out( N1 ) <- in( B1 )  Freq: 1e-01
007     call,static  wrapper for: uncommon_trap(reason='range_check' action='none')
00c
program output
`

func describe(b *read.Body) string {
	var out strings.Builder
	fmt.Fprintf(&out, "%s|%s|%s|%d", b.Format, b.Name, b.Tier, b.Metrics.Bytes())
	for _, block := range b.Blocks {
		fmt.Fprintf(&out, "|%g%v%s", block.Weight, block.Succs, block.Trap)
	}
	return out.String()
}

func TestFormats(t *testing.T) {
	m := &listing.Method{Name: "T:M()", Tier: "opt", Header: []string{"Emitting code for X64"}}
	m.Blocks = []listing.Block{
		{Label: m.Label(0), Weight: 1, Instructions: []listing.Instruction{{Mnemonic: "je", Operands: m.Label(2), Bytes: []byte{0x74, 4}}}},
		{Label: m.Label(1), Instructions: []listing.Instruction{{Mnemonic: "call", Operands: "[r14+0x30]", Comment: "throw index"}}},
		{Label: m.Label(2), Weight: 0.5, Instructions: []listing.Instruction{{Mnemonic: "ret", Bytes: []byte{0xc3}}}},
	}
	for text, want := range map[string]string{
		release:    "RyuJIT|N.T`1[int]:M(int):int|Instrumented Tier0|27|0[3 1 2]|0[2]|0[]|0[]",
		c2:         "C2|p.T::m|C2|12|1[2 1]|0.9[]|0.1[]range_check",
		m.String(): "ilk|T:M()|opt|3|1[2 1]|0[]|0.5[]",
	} {
		pasted := "\uFEFF" + strings.NewReplacer("\n", "\r\n", " ", "\u00A0").Replace(text)
		for _, text := range []string{text, pasted, "before\n" + text + "after\n"} {
			f := read.Parse("f", text)
			if len(f.Listings) != 1 || len(f.Warnings) != 0 {
				t.Fatalf("%d listings and the warnings %v in\n%s", len(f.Listings), f.Warnings, text)
			}
			if got := describe(f.Listings[0].Body()); got != want {
				t.Errorf("got %s, want %s", got, want)
			}
		}
	}
}

func TestTokens(t *testing.T) {
	found := map[read.TokenKind][]string{}
	b := read.Parse("f", release).Listings[0].Body()
	for i := b.Blocks[1].First; i < b.Blocks[2].End; i++ {
		for _, token := range b.Tokens(nil, i) {
			found[token.Kind] = append(found[token.Kind], b.Lines[i].Text[token.Start:token.End])
		}
	}
	for kind, want := range map[read.TokenKind]string{
		read.Mnemonic: "mov mov tail.jmp", read.Register: "eax rdi", read.Slot: "rbp-0x04", read.Address: "0x7F9876543210",
		read.Label: "G_M000_IG02 G_M000_IG03", read.Symbol: "N.T:F[int,long](int[],byref):int", read.Comment: "; 'rax'", read.Keyword: "dword ptr",
	} {
		if got := strings.Join(found[kind], " "); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestEveryMetric(t *testing.T) {
	f := read.Parse("f", "; Assembly listing for method M (FullOpts)\n"+
		"; Total bytes of code 1, prolog size 2, PerfScore 3.5, instruction count 4, allocated bytes for code 7, "+
		"SpillCount 9 SpillCountWt 10.5, ResolutionMovs 11 ResolutionMovsWt 12 (MethodHash=1) for method M (FullOpts)\n"+
		"; Variable debug info: 5 live ranges, 8 vars for method M\n")
	if got, want := fmt.Sprint(f.Listings[0].Metrics.Value), "[1 2 3.5 4 7 6 5 8 9 10.5 11 12]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestWarnings(t *testing.T) {
	const (
		a, b = "; Assembly listing for method A (Tier0)\n", "; Assembly listing for method B (Tier0)\n"
		code = "G_M000_IG01:\n ret\n"
		end  = "; Total bytes of code 1\n"
	)
	for text, want := range map[string][]string{
		a + code + end + b + code:                         {"f:7: the listing of B (Tier0), from line 5, is cut off"},
		a + code + "; Total bytes of code ":               {"f:4: the listing of A (Tier0), from line 1, is cut off"},
		a + code + ";; bbWeight=1\n" + end[:len(end)-1]:   {"f:5: the listing of A (Tier0), from line 1, is cut off"},
		code + end + a + code + end:                       {"f:3: the end of a listing that has no start"},
		a + code + b + code + end + end:                   {"f:4: another listing starts inside that of A", "f:8: the end of a listing"},
		a + "; Total bytes of code 1, for method B (x)\n": {"f:2: the listing of A (Tier0), from line 1, ends as that of B"},
		a + code + code + end:                             {"f:4: a second first block in the listing of A"},
		c2[:strings.Index(c2, "007 ")]:                    {"f:9: the listing of p.T::m, from line 1, is cut off: it has no block B3"},
		c2 + "00d B1: # N1 <- B2 Freq: 1\n":               {"f:14: a second block B1"},
		a + code + end[:len(end)-1]:                       nil,
	} {
		got := read.Parse("f", text).Warnings
		if !slices.EqualFunc(got, want, func(w read.Warning, prefix string) bool { return strings.HasPrefix(w.String(), prefix) }) {
			t.Errorf("%q gives %v, want %q", text, got, want)
		}
	}
}

func FuzzListing(f *testing.F) {
	f.Add(c2)
	f.Add("000 B1: # N1 <- B0 Freq: 1\n000 call,static f#1 #-1\n") // not comments, and not names either
	f.Add(release)
	f.Add("; Assembly listing for method M\n; Total bytes of code 1, prolog size 2, PerfScore 3.5, instruction count 4 (MethodHash=1) for method M (Tier1)\n")
	f.Add("; Assembly listing for method M\n; Emitting code for X\n;  V00 a [V00] (1, 1) struct (8) [rsp+0x08] \"V01\"\nG_M1_IG01:\n call [rax]F ; \"x\" rsi\n;; bbWeight=2")
	f.Fuzz(checkReading)
}

func checkReading(t *testing.T, text string) {
	f := read.Parse("f", text)
	for _, l := range append(f.Listings, f.Plain(false), cmp.Or(f.Outside(), f.Plain(true))) {
		b := l.Body()
		for i, line := range b.Lines {
			at := line.Start
			for _, token := range b.Tokens(nil, i) {
				if token.Start < at || token.End <= token.Start || token.End > line.End {
					t.Fatalf("token %+v is out of place in %q", token, line.Text)
				}
				at = token.End
				if token.Kind == read.Address {
					b.IsAddress(i, token)
				}
			}
		}
		if len(b.HotPath()) > len(b.Blocks) {
			t.Fatal("the hot path repeats a block")
		}
	}
}
