// Command gpu checks the kernels of Kernels.cs against plain Go, and times them:
//
//	go run ./examples/gpu        # on the first card
//	go run ./examples/gpu -cpu
//
// It needs the .NET 10 SDK. For a machine that has only NVIDIA's driver, -pack
// writes a folder with this command and all that it needs.
package main

import (
	"cmp"
	"context"
	"flag"
	"fmt"
	"io"
	"log"
	"math"
	"math/rand/v2"
	"os"
	"os/signal"
	"time"

	"github.com/ilk/ilk/examples/gpu/jobs"
	"github.com/ilk/ilk/gpu"
)

const (
	// The default sizes are far beyond any cache of a card, and quick on a CPU.
	cardElements, cpuElements = 1 << 28, 1 << 22
	// maxElements keeps the kernels' indices within an int.
	maxElements = 1 << 30
)

func main() {
	log.SetFlags(0)
	var b bench
	flag.BoolVar(&b.config.CPU, "cpu", false, "run on the CPU")
	flag.IntVar(&b.config.Card, "card", 0, "the card's `number`")
	flag.IntVar(&b.elements, "n", 0, "the `elements` of each long buffer (default 2^28, or 2^22 on the CPU)")
	flag.DurationVar(&b.round, "time", 100*time.Millisecond, "the least `duration` of each round of launches")
	folder := flag.String("pack", "", "run nothing, but write the command and all that it needs to a `folder`")
	if flag.Parse(); flag.NArg() != 0 || b.elements < 0 || b.elements > maxElements {
		log.Fatalf("gpu takes only flags, and an -n of at most %d: see -help", maxElements)
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	var err error
	if *folder != "" {
		err = pack(*folder)
	} else {
		err = b.run(ctx, os.Stdout)
	}
	if stop(); err != nil {
		log.Fatal(err)
	}
}

type bench struct {
	config   gpu.Config
	elements int
	round    time.Duration

	device *gpu.Device
}

func (b *bench) run(ctx context.Context, out io.Writer) (err error) {
	assembly, framework, err := findKernels()
	if err != nil {
		return err
	}
	b.config.Framework = framework
	if b.device, err = gpu.Open(b.config); err != nil {
		return err
	}
	defer b.device.Close()
	if b.elements == 0 {
		if b.elements = cardElements; b.config.CPU {
			b.elements = cpuElements
		}
	}

	copyTime, err := b.timeCopy(ctx)
	if err != nil {
		return err
	}
	const row = "%-11s %-16v %10.3f"
	copyRate := 2 * 4 * float64(b.elements) / copyTime
	fmt.Fprintf(out, "%s\n%-11s %-16s %10s %8s %8s\n", b.device.Name(), "", "size", "ms", "GB/s", "of copy")
	fmt.Fprintf(out, row+" %8.1f\n", "Copy", b.elements, copyTime*1e3, copyRate/1e9)
	for _, example := range jobs.All {
		job, seconds, err := b.measure(ctx, example, assembly)
		if err != nil {
			return fmt.Errorf("%s: %w", example.Name, err)
		}
		fmt.Fprintf(out, row, example.Name, job.Size, seconds*1e3)
		if rate := float64(job.Bytes) / seconds; rate > 0 {
			fmt.Fprintf(out, " %8.1f %7.1f%%", rate/1e9, 100*rate/copyRate)
		}
		fmt.Fprintln(out)
	}
	_, err = fmt.Fprintln(out, "All results are the same as Go's.")
	return err
}

func (b *bench) timeCopy(ctx context.Context) (seconds float64, err error) {
	var buffers [2]*gpu.Buffer[uint32]
	for i := range buffers {
		if buffers[i], err = gpu.Alloc[uint32](ctx, b.device, b.elements); err != nil {
			return 0, err
		}
		defer buffers[i].Close()
	}
	// Zeros could be copied faster than the data that kernels get.
	values := make([]uint32, b.elements)
	for i := range values {
		values[i] = rand.Uint32()
	}
	if err := buffers[0].Write(ctx, 0, values); err != nil {
		return 0, err
	}
	return b.time(ctx, func() error { return buffers[1].CopyFrom(ctx, buffers[0]) })
}

// measure checks an example at sizes that fill no block evenly, and then checks and times it at the full size.
func (b *bench) measure(ctx context.Context, example jobs.Example, assembly string) (job *jobs.Job, seconds float64, err error) {
	kernel, err := b.device.Load(ctx, assembly, "Kernels."+example.Name)
	if err != nil {
		return nil, 0, err
	}
	defer kernel.Close()
	for _, n := range []int{1, 1001, 100_003, b.elements} {
		if job, err = example.Prepare(ctx, b.device, kernel, n); err != nil {
			return nil, 0, err
		}
		defer job.Close()
		if err := job.Check(); err != nil {
			return nil, 0, fmt.Errorf("at size %s: %w", job.Size, err)
		}
	}
	seconds, err = b.time(ctx, job.Start)
	return job, seconds, err
}

// time returns what one start takes in the best of several rounds. A round
// has many starts and one wait, so that the wait's cost is lost among them.
func (b *bench) time(ctx context.Context, start func() error) (seconds float64, err error) {
	seconds = math.Inf(1)
	for count, rounds := 1, 0; rounds < 3; {
		began := time.Now()
		for i := 0; i < count && err == nil; i++ {
			err = start()
		}
		if err = cmp.Or(err, b.device.Wait(ctx)); err != nil {
			return 0, err
		}
		if took := time.Since(began); took < b.round {
			count *= 2
		} else {
			seconds, rounds = min(seconds, took.Seconds()/float64(count)), rounds+1
		}
	}
	return seconds, nil
}
