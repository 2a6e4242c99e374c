package capacity

import (
	"math"
	"testing"
	"testing/fstest"
)

func containerOf(limit int) fstest.MapFS {
	return files{top + "memory.max": mebibytes(limit)}.root("0::/\n", unifiedMount)
}

func TestHardLimit(t *testing.T) {
	for name, test := range map[string]struct {
		container int
		settings  Settings
		want      int
	}{
		"none":                   {},
		"a container":            {container: 400, want: 300},
		"a tiny container":       {container: 24, want: 20},
		"bytes before a percent": {400, Settings{Limits: Limits{Bytes: 8 * mib, Percent: 50}}, 8},
		"a percent":              {400, Settings{Limits: Limits{Percent: 90}}, 360},
		"too high a percent":     {400, Settings{Limits: Limits{Percent: 100}}, 300},
		"bytes for each kind":    {0, Settings{Limits: Limits{Bytes: mib, KindBytes: [3]int{100 * mib, 50 * mib, mib}}}, 151},
		"percents for each kind": {400, Settings{Limits: Limits{KindPercent: [3]int{30, 15, 5}}}, 200},
		"a pretended machine":    {0, Settings{TotalPhysicalMemory: 256 * mib}, 192},
	} {
		if got := NewMachine(containerOf(test.container), physical).ForProgram(test.settings).Terms().HardLimit; got != test.want*mib {
			t.Errorf("%s: the limit is %d bytes, want %d MiB", name, got, test.want)
		}
	}
}

func TestHeapLeavesRoomForTheRestOfItsContainer(t *testing.T) {
	limitWith := func(others int) int {
		root := containerOf(1000)
		root[top+"memory.stat"] = &fstest.MapFile{Data: []byte("anon " + mebibytes(100+others) + "file " + mebibytes(300))}
		return NewMachine(root, physical).ForProgram(Settings{}).HeapLimit(100*mib) / mib
	}
	if alone, crowded, full := limitWith(10), limitWith(500), limitWith(1000); alone != 750 || crowded < 400 || crowded >= 500 || full != 20 {
		t.Errorf("the limits are %d, %d and %d MiB", alone, crowded, full)
	}
	if got := NewMachine(containerOf(0), physical).ForProgram(Settings{}).HeapLimit(physical); got != math.MaxInt {
		t.Errorf("outside a container the limit is %d", got)
	}
}

func TestRefresh(t *testing.T) {
	root := containerOf(400)
	b := NewMachine(root, physical).ForProgram(Settings{})
	root[top+"memory.max"].Data = []byte(mebibytes(800))
	if !b.Refresh(Limits{}, 0) || b.HeapLimit(0) != 600*mib {
		t.Errorf("after the container grew the limit is %d", b.HeapLimit(0))
	}
	if b.Refresh(Limits{Bytes: 30 * mib}, 40*mib) || b.HeapLimit(0) != 600*mib {
		t.Errorf("a limit below what is needed left %d", b.HeapLimit(0))
	}
}

func TestGuestsShareHalfOfTheMachine(t *testing.T) {
	const gib = 1 << 30
	m := NewMachine(containerOf(0), physical)
	first, second := m.ForGuest(), m.ForGuest()
	check := func(what string, got, want int) {
		t.Helper()
		if got != want {
			t.Errorf("%s: the limit is %d MiB, want %d", what, got/mib, want/mib)
		}
	}
	check("alone", first.HeapLimit(5*gib), 6*gib)
	check("beside another", second.HeapLimit(0), 3*gib)
	if !first.Affords(gib) || first.Affords(gib+1) || !first.Charge(gib) {
		t.Error("native memory does not stop at the guest's limit")
	}
	check("with native memory", first.HeapLimit(5*gib), 5*gib)
	check("when all is taken", second.HeapLimit(2*gib), 2*gib)
	check("a newcomer", m.ForGuest().HeapLimit(0), leastHeapBytes)
	if first.Charge(3 * gib) {
		t.Error("a guest was charged for more than the share")
	}
	first.Close()
	check("after the other closed", second.HeapLimit(2*gib), 6*gib)
}
