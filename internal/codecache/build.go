package codecache

import (
	"bytes"
	"io"
	"os"
	"sync"

	"github.com/ilk/ilk/internal/target"
)

// BuildID returns what tells this executable's compiler from any other's: the hash that
// Go's linker leaves in a note near its start, and the optional instructions that it may use here.
// It is "" if the hash cannot be read.
var BuildID = sync.OnceValue(func() string {
	const note, idBytes, within = "\x04\x00\x00\x00Go\x00\x00", 83, 8 << 10
	file, err := os.Open("/proc/self/exe")
	if err != nil {
		return ""
	}
	defer file.Close()
	start := make([]byte, within)
	if _, err := io.ReadFull(file, start); err != nil {
		return ""
	}
	_, id, _ := bytes.Cut(start, []byte(note))
	if len(id) < idBytes || bytes.Count(id[:idBytes], []byte("/")) != 3 { // one that was set by hand may not change with the code
		return ""
	}
	return string(id[:idBytes]) + target.Extensions()
})
