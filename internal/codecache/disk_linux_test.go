package codecache

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"golang.org/x/sys/unix"
)

func (d Disk) has(name string) bool {
	file := d.Read(name)
	defer file.Close()
	return file.Data != nil
}

func TestDiskDropsWhatWasUsedLongestAgo(t *testing.T) {
	const fileBytes = 8 << 10
	d := Disk{Dir: t.TempDir(), MaxBytes: 4 * fileBytes}
	notes := filepath.Join(d.Dir, "notes.code")
	if err := os.WriteFile(notes, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	for i := range 10 {
		d.has("0") // so it is never the oldest
		d.Append(fmt.Sprint(i), make([]byte, fileBytes))
		if err := os.Chtimes(d.path(fmt.Sprint(i)), time.Time{}, time.Now().Add(time.Duration(i-20)*touchInterval)); err != nil {
			t.Fatal(err)
		}
	}
	if _, bytes := d.Size(); bytes > d.MaxBytes || !d.has("0") || d.has("1") || !d.has("9") {
		t.Errorf("%d bytes are left; of 0, 1 and 9: %v, %v, %v", bytes, d.has("0"), d.has("1"), d.has("9"))
	}
	if err := d.Trim(0); err != nil || d.has("0") || os.Remove(notes) != nil {
		t.Errorf("clearing left code, or took another file: %v", err)
	}
}

func TestFileThatIsCutWhileMappedCausesNoCrash(t *testing.T) {
	d := DiskIn(t.TempDir())
	key := []byte("key")
	d.Append("f", encodeBlock(1, &facts{}, []entry{{record: append(appendCounted(nil, key), make([]byte, 3*diskBlock)...)}}))
	file := d.Read("f")
	defer file.Close()
	blocks, whole := readBlocks(1, file.Data, nil)
	if err := os.Truncate(d.path("f"), diskBlock); err != nil || !whole || len(blocks) != 1 {
		t.Fatal(err, whole, blocks)
	}
	surviveTruncation(func() {
		for range blocks[0].entries() {
			t.Error("a record was read from beyond the end")
		}
	})
}

// The kernel would end the process for writing past it.
func TestDiskKeepsToTheLimitOnFiles(t *testing.T) {
	var limit unix.Rlimit
	if err := unix.Getrlimit(unix.RLIMIT_FSIZE, &limit); err != nil {
		t.Fatal(err)
	}
	d := DiskIn(t.TempDir())
	_ = unix.Setrlimit(unix.RLIMIT_FSIZE, &unix.Rlimit{Cur: diskBlock, Max: limit.Max}) // if it fails, so does the test
	d.Append("f", make([]byte, diskBlock-1))
	d.Append("f", make([]byte, 2))
	d.Replace("f", make([]byte, 2*diskBlock))
	_ = unix.Setrlimit(unix.RLIMIT_FSIZE, &limit)
	if files, bytes := d.Size(); files != 1 || bytes != diskBlock-1 {
		t.Errorf("%d files have %d bytes", files, bytes)
	}
}
