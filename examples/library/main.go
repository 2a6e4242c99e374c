// Command library calls a C# library from Go:
//
//	dotnet build examples/library -o /tmp/pricing
//	go run ./examples/library /tmp/pricing/Pricing.dll
package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"

	"github.com/ilk/ilk"
)

type line struct {
	Item  string
	Count int
	Price float64
}

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: library Pricing.dll")
	}
	if err := run(context.Background(), os.Args[1]); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, path string) error {
	rt, err := ilk.New(ilk.Config{})
	if err != nil {
		return err
	}
	defer rt.Close()
	pricing, err := rt.Load(path)
	if err != nil {
		return err
	}

	discount := func(item string) float64 { return map[string]float64{"tea": 0.5}[item] }
	var invoice string
	if err := pricing.Call(ctx, "Shop.Pricing.Invoice", &invoice, []line{{"tea", 2, 4}, {"pot", 1, 20}}, discount); err != nil {
		return err
	}
	fmt.Println(invoice)

	err = pricing.Call(ctx, "Shop.Pricing.Invoice", &invoice, []line{}, discount)
	if e, ok := errors.AsType[*ilk.Exception](err); ok {
		fmt.Println(e.Type, "says:", e.Message)
		return nil
	}
	return err
}
