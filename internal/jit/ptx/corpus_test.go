package ptx_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/corelib"
	"github.com/ilk/ilk/internal/jit/ptx"
	"github.com/ilk/ilk/internal/metadata"
	"github.com/ilk/ilk/internal/native"
	"github.com/ilk/ilk/internal/types"
	"github.com/ilk/ilk/internal/vm"
)

// TestCorpus holds the simulated PTX against the x86-64 JIT.
func TestCorpus(t *testing.T) {
	for _, class := range []string{"Integers", "Checked", "Floats", "Functions", "Control", "Structs", "Generics", "Memory", "Delegates", "Statics"} {
		t.Run(class, func(t *testing.T) { compareClass(t, "Corpus.cs", class) })
	}
	t.Run("FSharp", func(t *testing.T) { compareClass(t, "Corpus.fs", "Corpus") })
}

const (
	trials       = 400
	bufferLength = 64
)

func compareClass(t *testing.T, source, class string) {
	program := open(t, source)
	methods := slices.DeleteFunc(find(t, program, class+":*"), func(m *types.Method) bool {
		return m.Flags&metadata.MethodAccessMask != metadata.MethodPublic
	})
	module := load(t, program, methods...)
	assemble(t, module.Text)
	done := errors.New("done")
	err := program.Runtime.Run(0, func(thread *vm.Thread) error {
		program.StartLibrary(thread, corelib.System{}, map[string]string{})
		for _, entry := range module.Entries {
			random := rand.New(rand.NewPCG(1, 2))
			for range trials {
				if err := (&trial{loaded: module, Thread: thread, random: random}).run(entry); err != nil {
					t.Errorf("%v: %v", entry.Method, err)
					break
				}
			}
		}
		return done
	})
	if !errors.Is(err, done) {
		t.Fatal(err)
	}
}

// A trial is one call on both machines.
type trial struct {
	loaded
	*vm.Thread
	random  *rand.Rand
	buffers []twins
}

// twins are the same values in the memory of the CPU and in the simulator's.
type twins struct {
	of       *types.Type
	cpu, gpu []byte
}

func (tr *trial) run(entry ptx.Entry) error {
	sig := entry.Method.Sig()
	var addresses []native.Addr
	var params [][]byte
	for _, t := range sig.Params {
		arg := tr.generate(t, make([]byte, t.Shape().Size))
		if kind := t.Scalar(); kind.IsSmall() && !entry.Kernel {
			arg.gpu = extend(arg.gpu, kind)
		}
		addresses, params = append(addresses, native.AddrOfBytes(arg.cpu)), append(params, arg.gpu)
	}
	result := twins{of: sig.Result}
	var want, got string
	if e := tr.Try(func() {
		if box := tr.Apply(tr.Entry(entry.Method).Addr, sig, 0, addresses); box != 0 {
			result.cpu = bytes.Clone(box.Add(abi.FieldsOffset).Bytes(int(sig.Result.Shape().Size)))
		}
	}); e != nil {
		want = tr.TypeOf(e.Object).FullName()
	}
	var err error
	if one := [3]int{1, 1, 1}; entry.Kernel {
		err = tr.Launch(entry.Name, one, one, params)
	} else {
		result.gpu, err = tr.Call(entry.Name, params)
	}
	if fault := tr.takeFault(); fault != nil {
		got = fault.Exception
	}
	if err == nil && got != want {
		err = fmt.Errorf("it throws %q, want %q", got, want)
	}
	for _, pair := range append(tr.buffers, result) {
		if err == nil && pair.cpu != nil {
			err = pair.compare()
		}
	}
	if err != nil {
		return fmt.Errorf("with %x: %w", params, err)
	}
	return nil
}

// extend makes 32 bits of a small integer, as a function's caller must.
func extend(value []byte, kind abi.Kind) []byte {
	var sign byte
	if kind == abi.I8 || kind == abi.I16 {
		sign = byte(int8(value[len(value)-1]) >> 7)
	}
	return append(value, sign, sign, sign)[:4]
}

// generate fills gpu with values of type t, and makes their twin.
func (tr *trial) generate(t *types.Type, gpu []byte) twins {
	all := twins{t, tr.Data(len(gpu), 16).Bytes(len(gpu)), gpu}
	clear(gpu)
	all.each(tr.fill)
	return all
}

// each visits the numbers, pointers and spans.
func (p twins) each(visit func(twins)) {
	size := int(p.of.Shape().Size)
	for at := 0; at < len(p.cpu); at += size {
		if p.of.Scalar() != abi.Void || p.of.Name == "Span`1" || p.of.Name == "ReadOnlySpan`1" {
			visit(twins{p.of, p.cpu[at:][:size], p.gpu[at:][:size]})
			continue
		}
		for _, f := range p.of.Fields() {
			if !f.IsStatic() {
				start, end := at+int(f.Offset()), at+int(f.Offset()+f.Type().Shape().Size)
				twins{f.Type(), p.cpu[start:end], p.gpu[start:end]}.each(visit)
			}
		}
	}
}

func (tr *trial) fill(p twins) {
	var bits uint64
	switch kind := p.of.Scalar(); {
	case p.of.Kind == types.Pointer:
		tr.point(p, p.of.Elem)
		return
	case kind == abi.Void:
		tr.point(p, p.of.Args[0])
		p.cpu[8], p.gpu[8] = bufferLength, bufferLength
		return
	case p.of.Element() == metadata.ElemBoolean:
		bits = tr.random.Uint64N(2)
	case kind == abi.F32:
		bits = uint64(math.Float32bits(float32(tr.float())))
	case kind == abi.F64:
		bits = math.Float64bits(tr.float())
	default:
		bits = tr.integer(8 * len(p.cpu))
	}
	copy(p.cpu, binary.LittleEndian.AppendUint64(nil, bits))
	copy(p.gpu, p.cpu)
}

// point makes p refer to a new buffer, which starts one element into an allocation.
func (tr *trial) point(p twins, element *types.Type) {
	size := int(element.Shape().Size)
	address := tr.Alloc((bufferLength+1)*size) + uint64(size)
	buffer := tr.generate(element, tr.bytes(address, bufferLength*size))
	tr.buffers = append(tr.buffers, buffer)
	binary.LittleEndian.PutUint64(p.cpu, uint64(native.AddrOfBytes(buffer.cpu)))
	binary.LittleEndian.PutUint64(p.gpu, address)
}

func (tr *trial) integer(width int) uint64 {
	r := tr.random
	switch r.IntN(5) {
	case 0, 1:
		return r.Uint64N(12) - 2
	case 2:
		return 1<<(width-1-r.IntN(2)*r.IntN(width)) + r.Uint64N(3) - 1
	case 3:
		return uint64(int64(r.Uint64()) >> r.IntN(64))
	}
	return r.Uint64()
}

var awkwardFloats = []float64{
	0, 0, 1, 1, 0.5, 1.5, 2, 2.5, 3, math.Inf(1), math.NaN(), math.MaxFloat64, math.MaxFloat32, 5e-324, 1e-310, 1e-45, 1e-40,
	1 << 31, 1<<31 - 0.5, 1 << 32, 1 << 53, 1 << 63, 1 << 64, 255.5, 709.5, 710.2, 745, 88.5, 103, math.Pi, math.Pi / 2, 1e22,
}

func (tr *trial) float() float64 {
	r := tr.random
	sign := float64(1 - 2*r.IntN(2))
	switch r.IntN(5) {
	case 0, 1:
		return math.Copysign(awkwardFloats[r.IntN(len(awkwardFloats))], sign)
	case 2:
		return sign * math.Ldexp(r.Float64(), r.IntN(2100)-1075)
	case 3:
		return sign * math.Ldexp(r.Float64(), r.IntN(100)-30)
	}
	return sign * 4 * r.Float64()
}

// compare takes any NaN for any other.
func (p twins) compare() (err error) {
	if len(p.gpu) < len(p.cpu) {
		return errors.New("there is no result")
	}
	p.each(func(p twins) {
		if !bytes.Equal(p.cpu, p.gpu) && (!isNaN(p.of, p.cpu) || !isNaN(p.of, p.gpu)) {
			err = fmt.Errorf("a %v is %x, want %x", p.of, p.gpu, p.cpu)
		}
	})
	return err
}

func isNaN(t *types.Type, value []byte) bool {
	if t.Scalar() == abi.F32 {
		return math.IsNaN(float64(math.Float32frombits(binary.LittleEndian.Uint32(value))))
	}
	return t.Scalar() == abi.F64 && math.IsNaN(math.Float64frombits(binary.LittleEndian.Uint64(value)))
}
