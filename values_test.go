package ilk_test

import (
	"context"
	"encoding/json"
	"errors"
	"iter"
	"math"
	"math/big"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/ilk/ilk"
	"github.com/ilk/ilk/internal/native"
	"github.com/ilk/ilk/internal/testenv"
)

// A shop is testdata/Shop.cs, loaded for one test.
type shop struct {
	*ilk.Assembly
	rt *ilk.Runtime
	t  testing.TB
}

func openShop(t testing.TB, config ilk.Config) shop {
	if err := native.Supported(); err != nil {
		t.Skip(err)
	}
	path := testenv.CompileLibrary(t, "testdata/Shop.cs")
	rt := newRuntime(t, config)
	return shop{must(rt.Load(path)), rt, t}
}

// gives compares a result with want, in a variable of want's type.
func (s shop) gives(want any, method string, args ...any) {
	s.t.Helper()
	got := reflect.New(reflect.TypeOf(want))
	if err := s.Call(s.t.Context(), "Shop."+method, got.Interface(), args...); err != nil || !reflect.DeepEqual(got.Elem().Interface(), want) {
		s.t.Errorf("%s%v = %#v, %v; want %#v", method, args, got.Elem(), err, want)
	}
}

// shows checks what the guest makes of a value as a type, and that it comes back the same.
func (s shop) shows(text, guestType string, value any) {
	s.t.Helper()
	s.gives(text, "Show.Text<"+guestType+">", value)
	s.gives(value, "Show.Same<"+guestType+">", value)
}

func (s shop) refuses(want, method string, result any, args ...any) {
	s.t.Helper()
	if err := s.Call(s.t.Context(), "Shop."+method, result, args...); err == nil || !strings.Contains(err.Error(), want) {
		s.t.Errorf("%s gave the error %v, want one with %q", method, err, want)
	}
}

type item struct {
	SKU   string
	Count int
	Price ilk.Decimal
}

type size struct{ Width, Height int }

var guid = [16]byte{0, 0x11, 0x22, 0x33, 0x44, 0x55, 0x66, 0x77, 0x88, 0x99, 0xAA, 0xBB, 0xCC, 0xDD, 0xEE, 0xFF}

const guidText = "00112233-4455-6677-8899-aabbccddeeff"

func TestDecimalsCrossWithoutLoss(t *testing.T) {
	s := openShop(t, ilk.Config{})
	for _, text := range []string{"0", "-12.340", "0.0000000000000000000000000001", "79228162514264337593543950335", "-7.9228162514264337593543950335", "20000000000000000001"} {
		s.shows(text, "decimal", ilk.Decimal(text))
		s.shows(text, "decimal", text)
	}
	s.shows("9.99", "decimal", 9.99)
	s.shows("-7", "decimal", -7)
	s.shows("0.75", "decimal", big.NewRat(3, 4))
	s.gives("0", "Show.Text<decimal>", ilk.Decimal(""))
	s.gives("1500", "Show.Text<decimal>", ilk.Decimal("1.5e3"))
	s.gives("1.0000000000000000000000000000", "Show.Text<decimal>", "1."+strings.Repeat("0", 40))
	s.gives(3, "Show.Same<decimal>", "3.00")
	for _, bad := range []any{"79228162514264337593543950336", "1e-29", "1.2.3", "", "-", "1e", "1,5", "12/25", 1e300, math.NaN(), big.NewRat(1, 3)} {
		s.refuses("as decimal", "Show.Text<decimal>", nil, bad)
	}
	s.refuses("cannot store the decimal 1.5 in an int", "Show.Same<decimal>", new(int), "1.50")
	s.refuses("in a float64", "Show.Same<decimal>", new(float64), "0.12345678901234567890123")

	var prices []ilk.Decimal
	if err := json.Unmarshal([]byte(`[1.10, "2.50"]`), &prices); err != nil || string(must(json.Marshal(append(prices, "")))) != "[1.10,2.50,0]" {
		t.Errorf("got %v, %v", prices, err)
	}
}

func TestTimesAndNamesCross(t *testing.T) {
	s := openShop(t, ilk.Config{})
	evening := time.Date(2024, 2, 29, 23, 30, 0, 1200, time.FixedZone("", -5*3600))
	s.shows("2024-02-29T23:30:00.0000012-05:00", "System.DateTimeOffset", evening)
	s.shows("2024-03-01T04:30:00.0000012Z", "System.DateTime", evening.UTC())
	s.shows("0001-01-01T00:00:00.0000000Z", "System.DateTime", time.Time{})
	s.gives(time.Date(2024, 2, 29, 0, 0, 0, 0, time.UTC), "Show.Same<System.DateOnly>", evening)
	s.shows("1969-12-31", "System.DateOnly", "1969-12-31")
	s.shows("-1.01:00:00", "System.TimeSpan", -25*time.Hour)
	s.shows("01:30:00.0000000", "System.TimeOnly", 90*time.Minute)
	s.shows(guidText, "System.Guid", guid)
	s.shows(guidText, "System.Guid", guidText)
	s.shows("Business", "Shop.Plan", "Business")
	s.shows("Business", "Shop.Plan", 2)
	s.shows("Read, Write, Own", "Shop.Rights", "Read, Write, Own")
	s.gives("Team", "Show.Same<Shop.Plan>", "team")
	s.gives("7", "Show.Same<Shop.Plan>", 7)
	s.shows("é", "char", "é")
	s.gives(new(big.Int).Lsh(big.NewInt(1), 100), "Show.Large", new(big.Int).Sub(new(big.Int).Lsh(big.NewInt(1), 100), big.NewInt(1)))

	s.refuses("as DateTime", "Show.Text<System.DateTime>", nil, evening.AddDate(8000, 0, 0))
	s.refuses("as DateTimeOffset", "Show.Text<System.DateTimeOffset>", nil, evening.In(time.FixedZone("", 30)))
	s.refuses("as TimeOnly", "Show.Text<System.TimeOnly>", nil, 24*time.Hour)
	s.refuses("in a time.Duration", "Samples.Forever", new(time.Duration))
	s.refuses(`"zero" as Guid`, "Show.Text<System.Guid>", nil, "zero")
	s.refuses(`Plan has no value "Gold"`, "Show.Text<Shop.Plan>", nil, "Gold")
}

func TestValuesThatDoNotFitAreErrors(t *testing.T) {
	s := openShop(t, ilk.Config{})
	s.refuses("1e+300 as float", "Show.Text<float>", nil, 1e300)
	s.refuses("1e+300 in a float32", "Show.Same", new(float32), 1e300)
	s.refuses("9007199254740993 in a float64", "Show.Same", new(float64), 1<<53+1)
	s.refuses("-1 as ulong", "Show.Text<ulong>", nil, -1)
	s.refuses("not UTF-8", "Show.Text", nil, "\xff")
	s.refuses("half a surrogate pair", "Samples.HalfPair", new(string))
	s.refuses("null in an int", "Show.Same<int?>", new(int), nil)
	s.refuses("chan int cannot cross", "Show.Text", nil, make(chan int))
	s.gives(float32(0.1), "Show.Same", 0.1)
	s.gives(math.Inf(-1), "Show.Same<float>", math.Inf(-1))

	// What the types show is refused before the method runs.
	s.refuses("cannot store an Item in an int", "Checkout.Counted", new(int), item{})
	s.refuses("no public property or field Colour", "Checkout.Counted", new(struct{ Colour string }), item{})
	s.refuses("field Sku: cannot store a string in a bool", "Checkout.Counted", new(struct{ Sku bool }), item{})
	s.gives(0, "Checkout.get_Calls")

	type link struct{ Left, Right *link }
	ring := new(link)
	ring.Left = ring
	s.refuses("holds a cycle", "Show.Text<Shop.Link>", nil, ring)
	limited := openShop(t, ilk.Config{MaxMemory: 24 << 20})
	if err := limited.Call(t.Context(), "Shop.Samples.Tower", new(link), 100); !errors.Is(err, ilk.ErrMemoryLimit) {
		t.Errorf("a vast copy gave %v", err)
	}
	ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
	defer cancel()
	if err := s.Call(ctx, "Shop.Samples.Tower", new(link), 100); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("a vast copy with a deadline gave %v", err)
	}
	s.gives(0, "Checkout.get_Calls")
}

func checkCollections(s shop) {
	const generic = "System.Collections.Generic."
	s.shows("[[a, 1] [b, 2]]", generic+"Dictionary<string, int>", map[string]int{"b": 2, "a": 1})
	s.shows("[[Team, 1.0]]", generic+"IReadOnlyDictionary<Shop.Plan, decimal>", map[string]ilk.Decimal{"Team": "1.0"})
	s.shows("[[1, a]]", generic+"SortedDictionary<int, string>", map[int]string{1: "a"})
	s.shows("[1 2]", generic+"ISet<int>", map[int]struct{}{2: {}, 1: {}})
	s.shows("[a b]", generic+"HashSet<string>", []string{"a", "b"})
	s.gives(map[int]bool{1: true}, "Show.Same<"+generic+"HashSet<int>>", map[int]bool{1: true, 2: false})
	s.shows("[1 ]", generic+"IList<int?>", []*int{new(1), nil})
	s.shows("null", generic+"List<int>", []int(nil))
	s.gives([]int(nil), "Samples.Unset")
	s.gives("null", "Show.Text<System.Memory<int>?>", []int(nil))
	s.gives([]int{1, 0}, "Samples.Frozen", []int{1})
	s.gives([]int{1, 4, 9}, "Samples.Squares", 3)
	s.gives([]int8{1, 2}, "Samples.Untyped")
	s.gives([3]int{1, 2, 3}, "Samples.Fixed")
	s.gives("[1 2]", "Show.Text<int[]>", slices.Values([]int{1, 2}))

	s.gives(struct {
		Code   int
		Reason string
	}{404, "gone"}, "Samples.Status")
	s.gives([]any{int32(1), int32(2), int32(3), int32(4), int32(5), int32(6), int32(7), int32(8), "nine"}, "Samples.Nine")
	s.shows("(1, 2)", "System.ValueTuple<int, long>", size{1, 2})
	s.shows("(1, 2)", "System.Tuple<int, long>", [2]int{1, 2})
	s.refuses("has 2 items, not 3", "Samples.Status", new(item))
}

func TestCollectionsCross(t *testing.T) { checkCollections(openShop(t, ilk.Config{})) }

func TestMapsAreFilledInOrder(t *testing.T) {
	s := openShop(t, ilk.Config{})
	days, rates, ids, sizes, mixed := map[time.Time]int{}, map[float64]int{}, map[[16]byte]int{}, map[size]int{}, map[any]int{}
	var want []int
	for i := range 20 {
		days[time.Unix(int64(i), 0).UTC()], rates[float64(i)/2], ids[[16]byte{3: byte(i)}], sizes[size{i / 5, i % 5}], mixed[i] = i, i, i, i, i
		want = append(want, i)
	}
	for key, entries := range map[string]any{"System.DateTime": days, "double": rates, "System.Guid": ids, "Shop.Size": sizes, "object": mixed} {
		s.gives(want, "Show.Values<"+key+">", entries)
	}
}

type category struct {
	Name     string
	Branches []branch
}

type branch struct {
	Rank int
	To   category
}

func TestTypesMayHoldEachOther(t *testing.T) {
	tree := category{"food", []branch{{1, category{"tea", []branch{{2, category{Name: "green"}}}}}}}
	openShop(t, ilk.Config{}).gives(tree, "Show.Same<Shop.Category>", tree)
}

func TestResultsGoByTheirOwnClass(t *testing.T) {
	s := openShop(t, ilk.Config{})
	s.gives(map[string]any{"Name": "Ann", "Points": int32(3)}, "Samples.Regular")
	s.gives(map[string]any{"Name": "Bo"}, "Show.Same<Shop.Customer>", map[string]any{"Name": "Bo"})
	s.gives(struct{ Days int }{30}, "Samples.Policy") // whose base is another assembly's
}

func TestAnyHoldsTheNaturalType(t *testing.T) {
	s := openShop(t, ilk.Config{})
	for which, want := range []any{ilk.Decimal("1.50"), "Team", []string{"a"}, map[string]any{"a": []int32{1}}, []any{int32(1), "one"}, 2 * time.Second} {
		s.gives([]any{want}, "Show.Same", []any{boxed(s, which)})
	}
	var copied item
	if err := boxed(s, 6).(*ilk.Object).Copy(t.Context(), &copied); err != nil || copied != (item{"tea", 1, "2"}) || boxed(s, 7) != nil {
		t.Errorf("got %v, %v", copied, err)
	}
	s.gives(map[string]any{"Sku": "tea", "Count": int32(1), "Price": ilk.Decimal("2")}, "Samples.Boxed", 6)
	s.gives(item{"tea", 3, "0"}, "Checkout.Counted", map[string]any{"sku": "tea", "count": 3})
	s.gives(item{"tea", 3, "1.0"}, "Show.Same", item{"tea", 3, "1.0"})
	s.refuses("no key Height", "Show.Same", new(size), map[string]int{"Width": 1})
	for want, value := range map[string]any{
		"Int32": 1, "Int64": 1 << 40, "Decimal": ilk.Decimal("1"), "DateTimeOffset": time.Now(), "TimeSpan": time.Second,
		"Dictionary`2": size{}, "HashSet`1": map[int]struct{}{}, "String[]": []string{}, "null": nil,
	} {
		s.gives(want, "Show.Class", value)
	}
}

func boxed(s shop, which int) (value any) {
	if err := s.Call(s.t.Context(), "Shop.Samples.Boxed", &value, which); err != nil {
		s.t.Fatal(err)
	}
	return value
}

func checkRecords(s shop) {
	type basket struct {
		ID      [16]byte
		At      time.Time `ilk:"Opened"`
		Plan    string
		Items   []item
		Voucher *string
		Local   chan int `ilk:"-"`
	}
	type offer struct {
		Total ilk.Decimal
		Until string
		Notes map[string]string
	}
	s.gives(offer{"17.982", "2025-01-01", map[string]string{"id": guidText, "voucher": "none"}}, "Checkout.Quote",
		basket{ID: guid, At: time.Date(2024, 12, 31, 12, 0, 0, 0, time.UTC), Plan: "Business", Items: []item{{"tea", 2, "9.99"}}})

	type settings struct {
		Name    string `ilk:",omitzero"`
		Percent int
		Tags    []string
	}
	s.gives("default 5 old False", "Show.Text<Shop.Settings>", settings{Percent: 5})
	s.shows("mine 0 a+b False", "Shop.Settings", settings{"mine", 0, []string{"a", "b"}})
	s.gives(struct{ Width, Area int }{2, 0}, "Show.Same<Shop.Size>", struct{ Width, Area int }{2, 9})
	s.refuses("ArgumentException: over 100", "Show.Text<Shop.Settings>", nil, settings{Percent: 101})
	s.refuses("ArgumentOutOfRangeException", "Show.Text<Shop.Quantity>", nil, struct{ Units int }{})
	s.refuses("no public property, field or constructor parameter Trusted", "Show.Text<Shop.Settings>", nil, struct{ Trusted bool }{true})
	s.refuses("Settings.Serial is read-only", "Show.Text<Shop.Settings>", nil, struct{ Serial int }{1})
	s.refuses("requires a value for Town", "Show.Text<Shop.Address>", nil, struct{ Street string }{})
	s.refuses("requires a value for Town", "Show.Text<Shop.Address>", nil, struct {
		Town string `ilk:",omitzero"`
	}{})
	s.refuses("Ledger.Entries is read-only", "Show.Text<Shop.Ledger>", nil, struct{ Entries []int }{[]int{1}})
	s.gives("01:02:00", "Show.Text<System.TimeSpan>", struct{ Hours, Minutes int }{1, 2})

	type shadowing struct {
		SKU string
		item
	}
	s.gives(item{"outer", 1, "2"}, "Checkout.Counted", shadowing{"outer", item{"inner", 1, "2"}})
	s.gives(map[string]any{"SKU": "outer", "Count": int32(1), "Price": ilk.Decimal("2")}, "Show.Same", shadowing{"outer", item{"inner", 1, "2"}})
	s.refuses("field Items: element 0: field Count: cannot use the int 1099511627776 as int", "Checkout.Quote", nil,
		basket{Plan: "Free", Items: []item{{Count: 1 << 40}}})
}

func TestObjectsAreMadeByTheirPublicMembers(t *testing.T) { checkRecords(openShop(t, ilk.Config{})) }

func TestConvertersStandInForTypes(t *testing.T) {
	type cents int64
	toGuest := func(c cents) (ilk.Decimal, error) { return ilk.Decimal(strconv.Itoa(int(c)) + "e-2"), nil }
	errFraction := errors.New("a fraction of a cent")
	fromGuest := func(d ilk.Decimal) (cents, error) {
		exact, _ := new(big.Rat).SetString(string(d))
		if !exact.Mul(exact, big.NewRat(100, 1)).IsInt() {
			return 0, errFraction
		}
		return cents(exact.Num().Int64()), nil
	}
	s := openShop(t, ilk.Config{Converters: []ilk.Converter{ilk.Convert(toGuest, fromGuest)}})
	s.shows("[12.50]", "decimal[]", []cents{1250})
	s.gives("decimal", "Parameters.Pick", cents(1))
	if err := s.Call(t.Context(), "Shop.Show.Same<decimal>", new(cents), "0.001"); !errors.Is(err, errFraction) {
		t.Errorf("got %v", err)
	}
	expectError(t, errorOf(ilk.New(ilk.Config{Converters: []ilk.Converter{ilk.Convert(toGuest, nil), ilk.Convert(fromGuest, nil)}})), "into itself")
}

func checkParameters(s shop) {
	s.gives("1 5 c 1.50 Team 0", "Parameters.Optional", 1)
	s.gives("1 2 x 3  6", "Parameters.Optional", 1, 2, "x", 3, nil, size{2, 3})
	s.gives("a0", "Parameters.Spread", "a")
	s.gives("a3", "Parameters.Spread", "a", 1, "b", nil)
	s.gives("a2", "Parameters.Spread", "a", []any{1, 2})
	s.gives(6, "Parameters.Total", 1, 2, 3)
	s.gives(3, "Parameters.Total", []int{1, 2})
	s.gives("ab", "Samples.Head", "abc")

	price, box, buffer := ilk.Decimal("unread"), size{1, 2}, make([]byte, 2)
	s.gives(true, "Parameters.TryParse", "1.50", &price)
	s.gives(false, "Parameters.TryParse", "x", nil)
	s.gives(2, "Parameters.Fill", buffer, "zy")
	s.gives(1, "Parameters.Fill", slices.Values(buffer), "x")
	if err := s.Call(s.t.Context(), "Shop.Parameters.Grow", nil, &box, 10); err != nil || price != "1.50" || box != (size{11, 12}) || string(buffer) != "zz" {
		s.t.Errorf("got %v, %v, %q and %v", price, box, buffer, err)
	}
	s.refuses("needs a pointer", "Parameters.Grow", nil, box, 1)
	s.gives(4, "Parameters.Later", func(n int) int { return 2 * n })
	s.gives(-1, "Parameters.Later", func(int) (int, error) { return 0, errors.New("no") })
}

func TestEveryKindOfParameter(t *testing.T) { checkParameters(openShop(t, ilk.Config{})) }

func TestGenericsAndOverloads(t *testing.T) {
	s := openShop(t, ilk.Config{})
	s.gives("String", "Show.Of", []string{})
	s.gives("Int16", "Show.Of<short>", []int{1})
	shelf := must(s.New(t.Context(), "Shop.Shelf<Shop.Size>"))
	if err := shelf.Set(t.Context(), "Top", size{2, 3}); err != nil {
		t.Fatal(err)
	}
	expectOf(t, shelf, "2", "Map", func(top size) string { return strconv.Itoa(top.Width) })
	s.gives("Char", "Show.Of", must(s.New(t.Context(), "System.Collections.Generic.List<char>")))
	// Another assembly's types can be arguments, but it does not answer for this one.
	guest := must(s.rt.Load(guestPath(t)))
	expect(t, guest, 3, "Values.Add", 1, 2)
	s.gives("Point", "Show.Of<Guest.Point>", nil)
	expectError(t, s.Call(t.Context(), "Guest.Values.Add", nil, 1, 2), "has no type Guest.Values")
	expectError(t, errorOf(s.New(t.Context(), "Shop.Shelf")), "needs its type arguments")

	for want, arg := range map[string]any{"int": 1, "long": 1 << 40, "decimal": 0.5, "string": "Team"} {
		s.gives(want, "Parameters.Pick", arg)
	}
	s.gives("float", "Parameters.Narrow", 0.5)
	s.gives("decimal", "Parameters.Narrow", 0.1)
	s.gives("Plan", "Parameters.Pick(Plan)", "Team")
	s.gives("long", "Parameters.Pick(long)", 1)
	s.refuses("no overload of Shop.Parameters.Pick will do for the arguments (bool): there are (int), (long), (decimal), 2 more", "Parameters.Pick", nil, true)
}

func TestPropertiesFieldsAndEvents(t *testing.T) {
	s, ctx := openShop(t, ilk.Config{}), t.Context()
	var state struct {
		Fee, Cash       ilk.Decimal
		Cheapest, Maker string
		Number          int
		Closed          string
		Sold            []string
	}
	err := s.Set(ctx, "Shop.Till.Opened", 41)
	till := must(s.New(ctx, "Shop.Till"))
	off := must(till.On(ctx, "Sold", func(sold item) { state.Sold = append(state.Sold, sold.SKU) }))
	err = errors.Join(err,
		till.Set(ctx, "Cash", 10), till.Set(ctx, "Closed", "2024-05-06"),
		till.Call(ctx, "Sell", nil, item{"tea", 1, "0.50"}), off(ctx), s.Call(ctx, "Shop.Till.Sell", nil, till, item{"jam", 1, "1"}),
		s.Get(ctx, "Shop.Till.Fee", &state.Fee), s.Get(ctx, "Shop.Till.Cheapest", &state.Cheapest), s.Get(ctx, "Shop.Till.Maker", &state.Maker),
		till.Get(ctx, "Cash", &state.Cash), till.Get(ctx, "Number", &state.Number), till.Get(ctx, "Closed", &state.Closed))
	const want = `{"Fee":0.30,"Cash":11.50,"Cheapest":"Free","Maker":"ilk","Number":42,"Closed":"2024-05-06","Sold":["tea"]}`
	if got := string(must(json.Marshal(state))); err != nil || got != want {
		t.Errorf("got %s, %v", got, err)
	}
	expectOf(t, till, 3, "get_Item", "tea")
	expectError(t, till.Set(ctx, "Number", 1), "no public instance property or field Number that can be set")
	expectError(t, s.Set(ctx, "Shop.Checkout.Calls", 1), "that can be set")
	expectError(t, errorOf(till.On(ctx, "Bought", func() {})), "no public instance event Bought")
}

// prices has data too, which must not be read.
type prices struct {
	sync.Mutex
	Closed  bool
	Updates chan int
}

func (*prices) Currency() string                           { return "EUR" }
func (*prices) Price(_ string, of size) int                { return of.Width * of.Height }
func (*prices) Tax(_ context.Context, net float64) float64 { return net / 4 }
func (p *prices) Close()                                   { p.Closed = true }

func (*prices) TryStock(sku string, count *int) bool {
	*count = len(sku)
	return true
}

type mute struct{ Name string }

func (mute) Currency() string { return "" }

type miswritten struct{ *prices }

func (miswritten) Greeting(name string) string { return name }

func checkInterfaces(s shop) {
	p := new(prices)
	s.gives("hello 6+1.5 EUR True 3", "Checkout.Price", p)
	if !p.Closed {
		s.t.Error("Dispose did not call Close")
	}
	s.refuses("does not implement IPrices: it has no method for IPrices.Price(string, ref Size)", "Checkout.Price", nil, mute{})
	s.refuses("method Greeting: a func(", "Checkout.Price", nil, miswritten{p})
}

func TestGoValuesImplementInterfaces(t *testing.T) { checkInterfaces(openShop(t, ilk.Config{})) }

func TestConversionSurvivesCollections(t *testing.T) {
	s := openShop(t, ilk.Stressed(ilk.Config{}))
	checkCollections(s)
	checkRecords(s)
	checkParameters(s)
	checkInterfaces(s)
}

func TestSequencesAreIterators(t *testing.T) {
	s := openShop(t, ilk.Config{})
	ticks := must(ilk.Bind[func(context.Context, int, bool) (iter.Seq2[int, error], error)](s.Assembly, "Shop.Samples.Ticks"))
	endless := must(ilk.Bind[func() (iter.Seq2[int, error], error)](s.Assembly, "Shop.Samples.Endless"))
	take := func(most int, sequence iter.Seq2[int, error], each func()) (numbers []int, last error) {
		for n, err := range sequence {
			if err != nil || len(numbers) == most {
				return numbers, err
			}
			numbers = append(numbers, n)
			each()
		}
		return numbers, nil
	}
	for _, sequence := range []iter.Seq2[int, error]{must(endless()), must(ticks(t.Context(), 5, false))} {
		if got, err := take(3, sequence, func() {}); err != nil || !slices.Equal(got, []int{0, 1, 2}) {
			t.Errorf("got %v, %v", got, err)
		}
	}
	s.gives(2, "Samples.get_Finished")
	expectError(t, errorOf(take(9, must(ticks(t.Context(), 2, false)), func() {})), "no more")

	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	if _, err := take(9, must(ticks(ctx, 1, true)), func() { time.AfterFunc(20*time.Millisecond, cancel) }); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	finished := must(ilk.Bind[func() (int, error)](s.Assembly, "Shop.Samples.get_Finished"))
	for must(finished()) < 4 { // the guest's token ends its wait
		time.Sleep(time.Millisecond)
	}

	var squares iter.Seq[int]
	if err := s.Call(t.Context(), "Shop.Samples.Squares", &squares, 2); err != nil || !slices.Equal(slices.Collect(squares), []int{1, 4}) {
		t.Errorf("got %v", err)
	}
}

func TestBindChecksOnce(t *testing.T) {
	s := openShop(t, ilk.Config{})
	a := s.Assembly
	status := must(ilk.Bind[func() (int, string, error)](a, "Shop.Samples.Status"))
	if code, reason, err := status(); code != 404 || reason != "gone" || err != nil {
		t.Errorf("got %v, %v, %v", code, reason, err)
	}
	adder := must(ilk.Bind[func(int) (func(int) (int, error), error)](a, "Shop.Samples.Adder"))
	spread := must(ilk.Bind[func(string, ...any) (string, error)](a, "Shop.Parameters.Spread"))
	pick := must(ilk.Bind[func(any) (string, error)](a, "Shop.Parameters.Pick"))
	index := must(ilk.Bind[func(string) (int, error)](must(a.New(t.Context(), "Shop.Till")), "get_Item"))
	area := must(ilk.Bind[func(size) (int, error)](a, "Shop.Size.get_Area"))
	got := []any{must(must(adder(1))(2)), must(spread("a")), must(spread("a", 1, 2)), must(pick(1)), must(pick("")), must(index("ab")), must(area(size{2, 3}))}
	if want := []any{3, "a0", "a2", "int", "string", 2, 6}; !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}

	type grow struct {
		box *size
		by  int
	}
	box := size{1, 1}
	must(must(ilk.Func[grow, struct{}](a, "Shop.Parameters.Grow"))(t.Context(), grow{&box, 2}))
	weigh := must(ilk.Func[parcel, parcel](a, "Shop.Checkout.Weigh"))
	if got := must(weigh(t.Context(), parcel{"é", -3, 10, 0.5, true})); got != (parcel{"é", -3, 7, 0.5, true}) || box != (size{3, 3}) {
		t.Errorf("got %v and %v", got, box)
	}
	expectError(t, errorOf(weigh(t.Context(), parcel{Count: 1 << 31})), "field Count: cannot use the int 2147483648 as int")

	wait := must(ilk.Bind[func(context.Context) error](a, "Shop.Checkout.Wait"))
	ctx, cancel := context.WithTimeout(t.Context(), 10*time.Millisecond)
	defer cancel()
	if err := wait(ctx); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got %v", err)
	}
	for want, err := range map[string]error{
		"must return an error last":    errorOf(ilk.Bind[func(item) item](a, "Shop.Checkout.Counted")),
		"is no function":               errorOf(ilk.Bind[int](a, "Shop.Checkout.Counted")),
		"cannot use a bool as Item":    errorOf(ilk.Bind[func(bool) error](a, "Shop.Checkout.Counted")),
		"will not do for":              errorOf(ilk.Bind[func() error](a, "Shop.Checkout.Counted")),
		"cannot store an Item in":      errorOf(ilk.Bind[func(item) ([]int, error)](a, "Shop.Checkout.Counted")),
		"cannot use a string as int":   errorOf(ilk.Bind[func(int) (func(string) error, error)](a, "Shop.Samples.Adder")),
		"cannot call ToString on null": errorOf(ilk.Bind[func() error]((*ilk.Object)(nil), "ToString")),
	} {
		expectError(t, err, want)
	}
}

type parcel struct {
	Label   string
	Count   int
	Grams   int64
	Volume  float64
	Fragile bool
}

// BenchmarkRecord sends a record of five fields and, unless it is one way, gets one back. The bare crossing is internal/native's BenchmarkRoundTrip.
func BenchmarkRecord(b *testing.B) {
	s, ctx, sent := openShop(b, ilk.Config{}), context.Background(), parcel{"parcel 17", 3, 1200, 0.5, true}
	b.Run("Func", func(b *testing.B) {
		weigh := must(ilk.Func[parcel, parcel](s.Assembly, "Shop.Checkout.Weigh"))
		b.ReportAllocs()
		for b.Loop() {
			must(weigh(ctx, sent))
		}
	})
	b.Run("Func-one-way", func(b *testing.B) {
		postage := must(ilk.Func[parcel, int](s.Assembly, "Shop.Checkout.Postage"))
		b.ReportAllocs()
		for b.Loop() {
			must(postage(ctx, sent))
		}
	})
	b.Run("Bind", func(b *testing.B) {
		weigh := must(ilk.Bind[func(context.Context, parcel) (parcel, error)](s.Assembly, "Shop.Checkout.Weigh"))
		b.ReportAllocs()
		for b.Loop() {
			must(weigh(ctx, sent))
		}
	})
	b.Run("Call", func(b *testing.B) {
		var got parcel
		b.ReportAllocs()
		for b.Loop() {
			must(0, s.Call(ctx, "Shop.Checkout.Weigh", &got, sent))
		}
	})
}
