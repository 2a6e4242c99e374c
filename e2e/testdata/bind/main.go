// This program calls libraries through the packages that TestBindings generates beside it.
// Its arguments are the framework's folder, that of the libraries, and Shop.dll.
package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/ilk/ilk"
	"github.com/ilk/ilk/e2e/testdata/bind/humanizer"
	"github.com/ilk/ilk/e2e/testdata/bind/markdig"
	"github.com/ilk/ilk/e2e/testdata/bind/newtonsoft"
	"github.com/ilk/ilk/e2e/testdata/bind/shop"
)

var ctx = context.Background()

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func main() {
	rt := must(ilk.New(ilk.Config{Framework: os.DirFS(os.Args[1]), Env: []string{"LANG=en_US.UTF-8"}}))
	defer rt.Close()
	load := func(name string) *ilk.Assembly { return must(rt.Load(filepath.Join(os.Args[2], name+".dll"))) }
	markdown(markdig.Bind(load("Markdig.Signed")))
	words(humanizer.Bind(load("Humanizer")))
	json(newtonsoft.Bind(load("Newtonsoft.Json")))
	business(shop.Bind(must(rt.Load(os.Args[3]))))
}

func markdown(lib *markdig.Library) {
	fmt.Print(must(lib.Markdown.ToHtml(ctx, "# Hello, *Go*")))
	builder := must(lib.MarkdownExtensions.UseEmphasisExtras(ctx, must(lib.MarkdownPipelineBuilder.New(ctx))))
	fmt.Print(must(lib.Markdown.ToHtmlWithPipelineContext(ctx, "~~glue~~", must(builder.Build(ctx)), nil)))
	document := must(lib.Markdown.Parse(ctx, "text\n\n### Title"))
	heading := (*markdig.HeadingBlock)(must(document.Item(ctx, 1)))
	fmt.Println(must(document.Count(ctx)), must(heading.Level(ctx)), must(must(heading.Span(ctx)).Length(ctx)))
}

func words(lib *humanizer.Library) {
	fmt.Println(must(lib.StringHumanizeExtensions.HumanizeWithCasing(ctx, "NoGlueNeeded", humanizer.LetterCasingLowerCase)))
	fmt.Println(must(lib.NumberToWordsExtension.ToWords(ctx, 1204)), must(lib.InflectorExtensions.Pluralize(ctx, "person")))
	fmt.Println(must(lib.TimeSpanHumanizeExtensions.Humanize(ctx, 49*time.Hour)))
	fmt.Println(must(lib.CollectionHumanizeExtensions.Humanize(ctx, []string{"a", "b", "c"})))
	fmt.Println(must(must(lib.ByteSize.FromKilobytes(ctx, 2048)).ToString(ctx)))
}

func json(lib *newtonsoft.Library) {
	fmt.Println(must(lib.JsonConvert.SerializeObject(ctx, struct {
		Price ilk.Decimal
		Tags  []string
	}{"9.90", []string{"tea"}})))
	var counts map[string]int
	check(lib.JsonConvert.DeserializeObjectOf(ctx, "System.Collections.Generic.Dictionary<string, int>", &counts, `{"a": 1}`))
	var second int
	token := must(must(lib.JObject.Parse(ctx, `{"list": [5, 6]}`)).SelectToken(ctx, "list[1]"))
	check(token.ToObjectOf(ctx, "int", &second))
	fmt.Println(counts, second, must(token.Type(ctx)))
	_, err := lib.JObject.Parse(ctx, "{")
	fmt.Println(err)
}

func business(lib *shop.Library) {
	tea := shop.Item{Sku: "tea", Count: 2, Price: "9.99"}
	offer := must(lib.Checkout.Quote(ctx, shop.Basket{
		Id: "00112233-4455-6677-8899-aabbccddeeff", Opened: time.Date(2024, 12, 31, 0, 0, 0, 0, time.UTC), Plan: shop.PlanBusiness, Items: []shop.Item{tea},
	}))
	fmt.Println(offer.Total, offer.Until.Format(time.DateOnly), offer.Notes["voucher"], must(lib.Size.Area(ctx, shop.Size{Width: 2, Height: 3})))

	till := must(lib.Till.New(ctx))
	must(till.OnSold(ctx, func(_ context.Context, _ any, sold shop.Item) error {
		fmt.Println("sold", sold)
		return nil
	}))
	check(till.Sell(ctx, tea))
	var parsed ilk.Decimal
	must(lib.Parameters.TryParse(ctx, "1.50", &parsed))
	fmt.Println(must(till.Cash(ctx)), must(lib.Till.Fee(ctx)), parsed, must(lib.Parameters.Total(ctx)), must(lib.Parameters.Spread(ctx, "n", 1, "a")))
	for n, err := range must(lib.Samples.Ticks(ctx, 1)) {
		fmt.Println(n, err)
	}
}
